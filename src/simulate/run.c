#include "simulate/run.h"

#include "frameworks/framework.h"

static enum when when_of(const struct run *run, enum fate fate)
{
    return fate != FATE_FATAL ? WHEN_OPTIONAL : run->current.later ? WHEN_LATER : WHEN_IMPORT;
}

static void add_use(struct run *run, struct event *event)
{
    struct use *use = arena_new(run->arena, struct use);
    *use = run->current;
    use->event = event;
    vec_push(run->arena, &run->uses, use);
}

static void load(struct run *run, struct event *event, struct object *caller)
{
    event->load = process_open(run->process, (struct load_request){.name = event->name,
                                                                   .caller = caller,
                                                                   .global = event->global,
                                                                   .lazy = event->lazy,
                                                                   .when = when_of(run, event->fate)});
    event->failed = load_error(event->load) != NULL;
    event->image = event->load->tree.len ? event->load->need.to->image : NULL;
    if (event->failed && event->fate != FATE_FATAL)
        process_undo(run->process, event->load);
    add_use(run, event);
}

/* dlopen searches the run path of the object that calls it, which for an extension is the interpreter's library. */
static void on_load(void *context, struct event *event)
{
    struct run *run = context;
    if (!run->ctypes && event->kind == EVENT_LIBRARY)
        run->ctypes = run_object(run, "_ctypes.*");
    load(run, event, event->kind == EVENT_LIBRARY && run->ctypes ? run->ctypes : run->interpreter);
}

struct event *run_open(struct run *run, const char *name, struct object *caller, enum fate fate, bool global)
{
    struct event *event = arena_new(run->arena, struct event);
    *event = (struct event){.kind = EVENT_LIBRARY, .fate = fate, .name = name, .global = global};
    load(run, event, caller ? caller : run->ctypes);
    return event;
}

bool run_finds(struct run *run, const char *name, struct object *caller)
{
    struct load_request request = {.name = name, .caller = caller ? caller : run->ctypes, .when = WHEN_OPTIONAL};
    return process_finds(run->process, request);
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

/* `module` is NULL at start-up. A pin whose files fail to load only warns. */
static void fire_pins(struct run *run, const char *module)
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
        vec_each (path, pin->libraries) {
            struct event *event = run_open(run, *path, NULL, FATE_CAUGHT, false);
            if (event->load && !event->failed)
                event->load->need.how.via = VIA_PIN;
        }
        run->current = outer;
    }
}

static void on_importing(void *context, const char *name)
{
    fire_pins(context, name);
}

static bool on_call(void *context, struct scan *scan, struct module *module, struct str function, const char *argument)
{
    struct run *run = context;
    run->scan = scan;
    return frameworks_call(run, module, function, argument);
}

static const char *first_path_entry(const struct plan *plan)
{
    struct fs *fs = plan->machine->fs;
    if (environment_nonempty(plan->environment, "PYTHONSAFEPATH") && python_at_least(plan->python, "3.11"))
        return NULL;
    vec_each (target, plan->targets)
        if (target->kind == TARGET_SCRIPT)
            return path_folder(fs->arena, fs_real(fs, target->name));
    return fs->cwd;
}

static void start_python(struct run *run)
{
    const struct plan *plan = &run->plan;
    vec_each (object, run->process->objects)
        python_learn_builtins(plan->python, (*object)->image);
    run->interpreter = run_object(run, "libpython*.so*");
    fire_pins(run, NULL);
    struct scan_hooks hooks = {.context = run, .load = on_load, .importing = on_importing, .call = on_call};
    run->scan =
        scan_start(run->arena, plan->python, plan->environment, hooks, first_path_entry(plan), plan->hidden_entry);
}

static void start_process(struct run *run)
{
    const struct plan *plan = &run->plan;
    const struct target *first = plan->targets.items;
    const char *program = plan->python ? plan->python->executable : first->kind == TARGET_PROGRAM ? first->name : NULL;
    run->process = process_start(run->arena, plan_loader(plan), plan->environment, program, plan->substitutes);
    struct event *start = arena_new(run->arena, struct event);
    *start = (struct event){.kind = EVENT_LIBRARY, .name = program, .load = run->process->loads.items[0]};
    start->failed = load_error(start->load) != NULL;
    add_use(run, start);
}

/* The log does not say which loads were global, so those that worked are taken at their most generous. */
static void replay_load(struct run *run, const struct replay *replay)
{
    struct event *event = arena_new(run->arena, struct event);
    *event = (struct event){.kind = text_has(replay->caller, "python") && !text_has(replay->caller, "_ctypes")
                                        ? EVENT_EXTENSION
                                        : EVENT_LIBRARY,
                            .fate = replay->fatal || replay->for_gpu ? FATE_FATAL : FATE_CAUGHT,
                            .name = replay->name,
                            .global = !replay->failed,
                            .lazy = !replay->failed};
    run->current = (struct use){.later = replay->for_gpu && !replay->fatal};
    load(run, event, process_find(run->process, replay->caller));
    event->superseded = !replay->failed;
}

struct run *run_plan(struct arena *arena, struct plan plan)
{
    struct run *run = arena_new(arena, struct run);
    run->arena = arena;
    run->plan = plan;
    start_process(run);
    if (plan.python)
        start_python(run);
    vec_each (target, plan.targets) {
        if (target->kind == TARGET_MODULE)
            scan_module(run->scan, target->name);
        else if (target->kind == TARGET_SCRIPT)
            scan_script(run->scan, target->script);
        else if (target->kind == TARGET_LIBRARY)
            run_open(run, target->name, NULL, FATE_FATAL, false);
    }
    vec_each (replay, plan.replays)
        replay_load(run, replay);
    if (!plan.replays.len)
        frameworks_first_use(run);
    if (run->scan)
        scan_finish(run->scan);
    return run;
}
