#include "simulate/run.h"

#include "cuda/catalog.h"
#include "frameworks/framework.h"

enum { LARGE_FILE = 4 << 20 };

static enum when when_of(const struct run *run, enum fate fate)
{
    return fate != FATE_FATAL ? WHEN_OPTIONAL : run->current.later ? WHEN_LATER : WHEN_IMPORT;
}

static bool on_windows(const struct run *run)
{
    return run->process->loader->kind == LOADER_WINDOWS;
}

static const char *dll_error(const struct run *run, const char *module)
{
    if (!python_at_least(run->plan.python, "3.8"))
        return "ImportError: DLL load failed: {error}";
    return text_format(run->arena, "ImportError: DLL load failed while importing %s: {error}",
                       strrchr(module, '.') ? strrchr(module, '.') + 1 : module);
}

static void add_use(struct run *run, struct event *event)
{
    struct use *use = arena_new(run->arena, struct use);
    *use = run->current;
    use->event = event;
    if (event->kind == EVENT_EXTENSION && event->module_name && on_windows(run))
        use->says = dll_error(run, event->module_name);
    vec_push(run->arena, &run->uses, use);
}

/* Native code calls plain LoadLibrary, whatever Python does. */
static unsigned dll_flags(const struct run *run, const struct event *event, const struct object *caller)
{
    const struct python *python = run->plan.python;
    if (!on_windows(run) || event->has_dll_flags || (caller && caller != run->ctypes && caller != run->interpreter))
        return event->dll_flags;
    unsigned flags = python ? windows_python_flags(python, run->plan.environment) : DLL_ALTERED_PATH;
    return python && event->kind == EVENT_LIBRARY ? flags & ~(unsigned)DLL_ALTERED_PATH : flags;
}

/* The scan keeps the state of the search once it has begun. */
static struct dll_search *dll_search(struct run *run)
{
    return run->scan ? &run->scan->dlls : &run->process->dlls;
}

static struct load_request request_for(struct run *run, const struct event *event, struct object *caller)
{
    run->process->dlls = *dll_search(run);
    return (struct load_request){.name = event->name,
                                 .caller = caller,
                                 .global = event->global,
                                 .lazy = event->lazy,
                                 .when = run->current.delayed ? WHEN_LATER : when_of(run, event->fate),
                                 .dll_flags = dll_flags(run, event, caller)};
}

static void load(struct run *run, struct event *event, struct object *caller)
{
    event->load = process_open(run->process, request_for(run, event, caller));
    event->failed = load_error(event->load) != NULL;
    event->crashes = event->failed && text_has(load_error(event->load)->message, "(Python crashes)");
    event->image = event->load->tree.len ? event->load->need.to->image : NULL;
    if (event->failed && event->fate != FATE_FATAL)
        process_undo(run->process, event->load);
    add_use(run, event);
    /* The symbol tables of a framework's libraries would otherwise stay resident, 100 MB of them. */
    vec_each (object, event->load->tree)
        if ((*object)->load == event->load && (*object)->image->file->mapping.len > LARGE_FILE)
            os_forget((*object)->image->file->mapping);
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

struct event *run_open_dll(struct run *run, const char *name, unsigned flags, enum fate fate)
{
    struct event *event = arena_new(run->arena, struct event);
    *event =
        (struct event){.kind = EVENT_LIBRARY, .fate = fate, .name = name, .has_dll_flags = true, .dll_flags = flags};
    load(run, event, NULL);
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

/* A pin's folder goes on PATH as well, for the DLLs that native code opens by itself. */
static void add_pinned_folder(struct run *run, const char *folder)
{
    struct dll_search *dlls = dll_search(run);
    const char *path = dlls->path ? dlls->path : environment_get(run->plan.environment, "PATH");
    vec_push(run->arena, &dlls->added, folder);
    dlls->path = text_format(run->arena, "%s;%s", folder, path ? path : "");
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
        vec_each (folder, pin->folders)
            add_pinned_folder(run, *folder);
        vec_each (path, pin->libraries) {
            struct event *event = on_windows(run) && python_at_least(run->plan.python, "3.8")
                                      ? run_open_dll(run, *path, DLL_ALTERED_PATH, FATE_CAUGHT)
                                      : run_open(run, *path, NULL, FATE_CAUGHT, false);
            if (event->load && !event->failed)
                event->load->need.how.via = VIA_PIN;
        }
        run->current = outer;
    }
}

static void on_importing(void *context, const char *name)
{
    fire_pins(context, name);
    frameworks_importing(context, name);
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

/* Python loads python3.dll from beside itself, so that extensions for the stable ABI always find it. */
static void start_windows_python(struct run *run)
{
    const char *stable = path_join(run->arena, run->plan.python->image->file->parent->path, "python3.dll");
    run->process->dlls.added = windows_python_folders(run->plan.python);
    if (fs_exists(run->plan.machine->fs, stable))
        process_open(run->process, (struct load_request){.name = stable, .when = WHEN_OPTIONAL});
}

static void start_python(struct run *run)
{
    const struct plan *plan = &run->plan;
    vec_each (object, run->process->objects)
        python_learn_builtins(plan->python, (*object)->image);
    run->interpreter = run_object(run, "libpython*.so*");
    if (on_windows(run))
        start_windows_python(run);
    fire_pins(run, NULL);
    struct dll_search dlls = run->process->dlls;
    struct scan_hooks hooks = {.context = run, .load = on_load, .importing = on_importing, .call = on_call};
    run->scan =
        scan_start(run->arena, plan->python, plan->environment, hooks, first_path_entry(plan), plan->hidden_entry);
    names_extend(run->arena, &dlls.added, run->scan->dlls.added);
    run->scan->dlls.added = dlls.added;
    run->scan->dlls.path = run->scan->dlls.path ? run->scan->dlls.path : dlls.path;
}

static void start_process(struct run *run)
{
    const struct plan *plan = &run->plan;
    const struct target *first = plan->targets.items;
    const char *program = plan->python ? plan->python->executable : first->kind == TARGET_PROGRAM ? first->name : NULL;
    if (plan->python && plan->python->image->pe)
        program = plan->python->image->file->path;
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

/* Most delay loads serve a feature that few programs use, so only NVIDIA's libraries are counted on. */
static void open_delayed(struct run *run)
{
    for (size_t i = 0; i < run->process->objects.len; i++) {
        struct object *object = run->process->objects.items[i];
        if (object->when == WHEN_OPTIONAL || object->first_need->how.via == VIA_DEFAULT)
            continue;
        vec_each (import, object->image->pe->delay_imports) {
            if (loader_owns(import->name))
                continue;
            struct build *build = run_build_of(run, object->path);
            bool needed = build && text_among(catalog_product(run->plan.machine, import->name), "CUDA cuDNN");
            run->current = (struct use){
                .build = build, .later = needed, .delayed = true, .says = "{name}, loaded at its first call: {error}"};
            run_open(run, import->name, object, needed ? FATE_MAYBE : FATE_DEFERRED, false);
        }
    }
    run->current = (struct use){0};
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
    if (on_windows(run))
        open_delayed(run);
    if (run->scan)
        scan_finish(run->scan);
    return run;
}
