/* What python/embedded/pins.py does in a real process. */
#include "process/run.h"

/* A preload rule's directory goes on PATH as well, for the DLLs that native code opens by itself. */
static void add_directory(struct run *run, struct mark mark, const char *directory)
{
    const char *path = run->process->dlls.path ? run->process->dlls.path : run_getenv(run, "PATH");
    run_step(run,
             (struct step){.kind = STEP_ADD_DLL_DIRECTORY, .source = STEP_MODELLED, .name = directory, .mark = mark});
    run_step(run, (struct step){.kind = STEP_VARIABLE,
                                .source = STEP_MODELLED,
                                .name = "PATH",
                                .value = text_format(run->arena, "%s;%s", directory, path ? path : ""),
                                .mark = mark});
}

/* A preload rule whose files fail to load only warns. */
static void fire(struct run *run, const struct preload_rule *rule)
{
    struct mark mark = {.rule = rule};
    vec_push(run->arena, &run->fired, rule);
    vec_each (directory, rule->directories)
        add_directory(run, mark, *directory);
    vec_each (path, rule->libraries) {
        struct step *step = run_on_windows(run) && python_at_least(run->plan.python, "3.8")
                                ? run_open_dll(run, mark, *path, DLL_ALTERED_PATH, REACH_CAUGHT)
                                : run_open(run, mark, *path, NULL, REACH_CAUGHT, false);
        if (!step->failed)
            step->load->need.how.via = VIA_PRELOAD_RULE;
    }
}

void run_fire_preload_rules(struct run *run, const char *module)
{
    vec_each (rule, run->plan.rules) {
        bool fired = false;
        vec_each (earlier, run->fired)
            fired |= *earlier == rule;
        if (!fired && !rule->aside && (module ? names_has(&rule->triggers, module) : !rule->triggers.len))
            fire(run, rule);
    }
}
