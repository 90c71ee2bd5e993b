/* One load in a run, as the scan or a framework's model asks for it. */
#include "run/run.h"

static enum when when_of(const struct run *run, enum fate fate)
{
    return fate != FATE_FATAL ? WHEN_OPTIONAL : run->current.later ? WHEN_LATER : WHEN_IMPORT;
}

static const char *dll_error(const struct run *run, const char *module)
{
    if (!python_at_least(run->plan.python, "3.8"))
        return "ImportError: DLL load failed: {error}";
    return text_format(run->arena, "ImportError: DLL load failed while importing %s: {error}",
                       strrchr(module, '.') ? strrchr(module, '.') + 1 : module);
}

void run_note(struct run *run, struct event *event)
{
    struct use *use = arena_new(run->arena, struct use);
    *use = run->current;
    use->event = event;
    if (event->kind == EVENT_EXTENSION && event->module_name && run_on_windows(run))
        use->says = dll_error(run, event->module_name);
    vec_push(run->arena, &run->uses, use);
}

/* Native code calls plain LoadLibrary, whatever Python does. */
static unsigned dll_flags(const struct run *run, const struct event *event, const struct object *caller)
{
    const struct python *python = run->plan.python;
    if (!run_on_windows(run) || event->has_dll_flags || (caller && caller != run->ctypes && caller != run->interpreter))
        return event->dll_flags;
    unsigned flags = python ? windows_python_flags(python, run->plan.environment) : DLL_ALTERED_PATH;
    return python && event->kind == EVENT_LIBRARY ? flags & ~(unsigned)DLL_ALTERED_PATH : flags;
}

/* The scan keeps the state of the search once it has begun. */
struct dll_search *run_dlls(struct run *run)
{
    return run->scan ? &run->scan->dlls : &run->process->dlls;
}

static struct load_request request_for(struct run *run, const struct event *event, struct object *caller)
{
    run->process->dlls = *run_dlls(run);
    return (struct load_request){.name = event->name,
                                 .caller = caller,
                                 .global = event->global,
                                 .lazy = event->lazy,
                                 .when = run->current.delayed ? WHEN_LATER : when_of(run, event->fate),
                                 .dll_flags = dll_flags(run, event, caller)};
}

void run_load(struct run *run, struct event *event, struct object *caller)
{
    event->load = process_open(run->process, request_for(run, event, caller));
    event->failed = load_error(event->load) != NULL;
    event->crashes = event->failed && failure_crashes(load_error(event->load));
    event->image = event->load->tree.len ? event->load->need.to->image : NULL;
    if (event->failed && event->fate != FATE_FATAL)
        process_undo(run->process, event->load);
    run_note(run, event);
    size_t before = event->load->objects_before, now = run->process->objects.len;
    process_forget_tables((object_list){run->process->objects.items + before, now - before, 0});
}

struct event *run_open(struct run *run, const char *name, struct object *caller, enum fate fate, bool global)
{
    struct event *event = arena_new(run->arena, struct event);
    *event = (struct event){.kind = EVENT_LIBRARY, .fate = fate, .name = name, .global = global};
    run_load(run, event, caller ? caller : run->ctypes);
    return event;
}

struct event *run_open_dll(struct run *run, const char *name, unsigned flags, enum fate fate)
{
    struct event *event = arena_new(run->arena, struct event);
    *event =
        (struct event){.kind = EVENT_LIBRARY, .fate = fate, .name = name, .has_dll_flags = true, .dll_flags = flags};
    run_load(run, event, NULL);
    return event;
}

bool run_finds(struct run *run, const char *name, struct object *caller)
{
    struct event wanted = {.kind = EVENT_LIBRARY, .fate = FATE_CAUGHT, .name = name};
    return process_finds(run->process, request_for(run, &wanted, caller ? caller : run->ctypes));
}

struct object *run_object(const struct run *run, const char *pattern)
{
    vec_each (object, run->process->objects)
        if (text_matches(path_name((*object)->path), pattern) || text_matches(object_name(*object), pattern))
            return *object;
    return NULL;
}

const char *run_getenv(const struct run *run, const char *name)
{
    const char *value = run->scan ? scan_getenv(run->scan, name) : environment_get(run->plan.environment, name);
    return value && *value ? value : NULL;
}
