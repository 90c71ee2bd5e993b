/* What python/embedded/pins.py does in a real process. */
#include "run/run.h"

/* A pin's folder goes on PATH as well, for the DLLs that native code opens by itself. */
static void add_pinned_folder(struct run *run, const char *folder)
{
    struct dll_search *dlls = run_dlls(run);
    const char *path = dlls->path ? dlls->path : environment_get(run->plan.environment, "PATH");
    vec_push(run->arena, &dlls->added, folder);
    dlls->path = text_format(run->arena, "%s;%s", folder, path ? path : "");
}

/* A pin whose files fail to load only warns. */
void run_fire_pins(struct run *run, const char *module)
{
    vec_each (pin, run->plan.pins) {
        bool fired = false;
        vec_each (earlier, run->fired)
            fired |= *earlier == pin;
        if (fired || pin->aside || (module ? !names_has(&pin->triggers, module) : pin->triggers.len != 0))
            continue;
        struct use outer = run->current;
        vec_push(run->arena, &run->fired, pin);
        run->current = (struct use){.pin = pin};
        vec_each (folder, pin->folders)
            add_pinned_folder(run, *folder);
        vec_each (path, pin->libraries) {
            struct event *event = run_on_windows(run) && python_at_least(run->plan.python, "3.8")
                                      ? run_open_dll(run, *path, DLL_ALTERED_PATH, FATE_CAUGHT)
                                      : run_open(run, *path, NULL, FATE_CAUGHT, false);
            if (event->load && !event->failed)
                event->load->need.how.via = VIA_PIN;
        }
        run->current = outer;
    }
}
