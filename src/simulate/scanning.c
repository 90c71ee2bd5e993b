#include "simulate/scanning.h"

static struct import *import_of(struct run *run, struct module *module)
{
    if (module && !module->logged) {
        module->logged = arena_new(run->arena, struct import);
        *module->logged = (struct import){.name = module->name, .file = module->file, .in_stdlib = module->in_stdlib};
        module->logged->by = import_of(run, module->imported_at.module);
    }
    return module ? module->logged : NULL;
}

/* dlopen searches the run path of the object that calls it, which for an extension is the interpreter's library. */
static struct object *caller_of(struct run *run, const struct event *event)
{
    if (!run->ctypes && event->kind == STEP_LIBRARY)
        run->ctypes = run_object(run, "_ctypes.*");
    return event->kind == STEP_LIBRARY && run->ctypes ? run->ctypes : run->interpreter;
}

static void on_event(void *context, struct event *event)
{
    struct run *run = context;
    struct step *step =
        run_step(run, (struct step){
                          .kind = event->kind,
                          .source = STEP_SCANNED,
                          .reachability = event->reachability,
                          .name = event->name,
                          .module_name = event->module_name,
                          .value = event->value,
                          .symbol = event->symbol,
                          .at = {import_of(run, event->site.module), event->site.file, event->site.line},
                          .mark.says = event->says,
                          .caller = caller_of(run, event),
                          .global = event->global,
                          .lazy = event->lazy,
                          .has_dll_flags = event->has_dll_flags,
                          .dll_flags = event->dll_flags,
                          .doubtful = event->doubtful,
                          .unsure = event->unsure,
                      });
    event->logged = step;
    event->image = step->image;
    event->found = step->value;
    event->failed = step->failed;
    event->crashes = step->load && step->failed && failure_crashes(load_error(step->load));
}

static void on_importing(void *context, struct scan *scan, const char *name)
{
    struct model model = model_of(context, scan);
    run_fire_preload_rules(context, name);
    frameworks_importing(&model, name);
}

static bool on_call(void *context, struct scan *scan, struct module *module, struct str function, const char *argument)
{
    struct model model = model_of(context, scan);
    return frameworks_call(&model, module, function, argument);
}

static bool is_lost(void *context, const struct module *top, names directories, struct str name)
{
    const struct run *run = context;
    struct fs *fs = run->plan.machine->fs;
    const struct package *package = packages_distribution(run->plan.packages, top->file.path);
    if (!package || !package_natives(fs, package).len)
        return false;
    vec_each (suffix, run->plan.python->suffixes) {
        const char *path =
            text_format(run->arena, "%s/%.*s%s", fs_real(fs, directories.items[0]), STR_ARG(name), *suffix);
        if (package_lists(fs, package, path) && packages_entry(run->plan.packages, path))
            return true;
    }
    return false;
}

static const char *version_of(void *context, const char *key)
{
    const struct run *run = context;
    const struct package *package = run->plan.packages ? packages_named(run->plan.packages->python, key) : NULL;
    return package ? package->version : NULL;
}

/* The linker may have made it the tail of a longer string. */
static bool holds_string(struct str data, const char *text)
{
    size_t len = strlen(text);
    for (; (data = str_find(data, text)).ptr; data = str_drop(data, 1))
        if (data.len > len && !data.ptr[len])
            return true;
    return false;
}

/* Cython's modules name all that they import, and add to no module but their own. */
static bool natives_hold(void *context, const char *directory, const char *first, const char *second)
{
    const struct run *run = context;
    directory = fs_real(run->plan.machine->fs, directory);
    vec_each (object, run->process->objects) {
        const struct image *image = (*object)->image;
        if (!path_below(image->file->path, directory) || !image_may_import(image, "PyImport_"))
            continue;
        struct str data = bytes_str(image_constants(image));
        bool holds = second ? holds_string(data, first) && holds_string(data, second) : str_has(data, first);
        holds = holds && !str_has(data, "cython_runtime");
        image_forget(image);
        if (holds)
            return true;
    }
    return false;
}

static const char *first_path_entry(const struct plan *plan)
{
    struct fs *fs = plan->machine->fs;
    if (fs->windows && windows_python_path_file(plan->python))
        return NULL;
    if (environment_nonempty(plan->environment, "PYTHONSAFEPATH") && python_at_least(plan->python, "3.11"))
        return NULL;
    vec_each (target, plan->targets)
        if (target->kind == TARGET_SCRIPT)
            return target_directory(fs, target);
    return fs->cwd;
}

struct scan *scanning_start(struct run *run)
{
    const struct plan *plan = &run->plan;
    struct scan_hooks hooks = {.context = run,
                               .event = on_event,
                               .importing = on_importing,
                               .call = on_call,
                               .is_lost = is_lost,
                               .version_of = version_of,
                               .natives_hold = natives_hold};
    struct scan *scan =
        scan_start(run->arena, plan->python, plan->environment, hooks, first_path_entry(plan), plan->hidden_entry);
    scan->digests = plan->digests;
    return scan;
}

static void log_modules(struct run *run, const struct scan *scan)
{
    for (size_t i = 0; i < scan->modules.len; i++) {
        struct module *module = scan->modules.items[i];
        struct import *import = import_of(run, module);
        import->at_startup = i < scan->startup_modules;
        import->reached = module->escapes & 1u << EXCEPTION_OTHER;
        import->needed = module->escapes & 1u << EXCEPTION_IMPORT;
        vec_push(run->arena, &run->log.imports, import);
    }
    map_reserve(run->arena, &run->log.modules, scan->by_name.len);
    for (uint32_t i = 0; i < scan->by_name.cap; i++) {
        const struct map_slot *slot = &scan->by_name.slots[i];
        const struct value *value = slot->key ? slot->value : NULL;
        if (value && value->kind == VALUE_MODULE && !value->module->failed)
            *map_at(run->arena, &run->log.modules, (struct str){slot->key, slot->key_len}) =
                import_of(run, value->module);
    }
}

/* One of the builds is surely loaded. This one stands for it, and what it shares with the others is in the process. */
static void count_as_loaded(struct event *event)
{
    struct load *load = event->logged->load;
    event->reachability = REACH_FATAL;
    vec_each (object, load->tree)
        if ((*object)->load != load && (*object)->when == WHEN_OPTIONAL)
            (*object)->when = WHEN_IMPORT;
}

/* A handler that raises again makes a caught failure fatal after the event. */
void scanning_finish(struct run *run, struct scan *scan)
{
    scan_finish(scan);
    vec_each (event, scan->events) {
        if ((*event)->last_resort)
            count_as_loaded(*event);
        (*event)->logged->reachability = (*event)->reachability;
        (*event)->logged->superseded = (*event)->superseded;
        (*event)->logged->unsure = (*event)->unsure;
        (*event)->logged->searched = (*event)->searched;
    }
    log_modules(run, scan);
    if (scan->digests)
        scan_leave_digests(scan);
}
