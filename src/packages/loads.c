#include "packages/loads.h"

/* One entry, as it is taken. */
struct taking {
    struct model m;
    struct query *q;
    struct build *build;
    const struct node *entry;
    const struct module *module; /* whose function it stands in for, or NULL */
    struct str function;
    bool importing; /* the scan stands at a statement, where a failure raises */
    struct object *caller;
    enum reachability reachability;
};

static enum reachability reachability_of(const char *failure)
{
    return text_eq(failure, "warning")   ? REACH_MAYBE
           : text_eq(failure, "ignored") ? REACH_CAUGHT
           : text_eq(failure, "note")    ? REACH_DEFERRED
                                         : REACH_FATAL;
}

static unsigned dll_flags(const struct taking *t)
{
    const char *search = t->m.fs->windows ? node_text(t->entry, "dll_search") : NULL;
    return !search                      ? 0
           : text_eq(search, "altered") ? DLL_ALTERED_PATH
           : text_eq(search, "safe")    ? DLL_OWN_DIRECTORY | DLL_DEFAULT_DIRECTORIES
                                        : DLL_OWN_DIRECTORY | DLL_DEFAULT_DIRECTORIES | DLL_THEN_STANDARD;
}

static struct step *open_quietly(const struct taking *t, const char *name, enum reachability reachability)
{
    return dll_flags(t) ? run_open_dll(t->m.run, t->m.mark, name, dll_flags(t), reachability)
                        : model_open(&t->m, name, t->caller, reachability, query_flag(t->q, t->entry, "global"));
}

static void open_one(const struct taking *t, const char *name)
{
    if (!t->importing || t->reachability != REACH_FATAL) {
        open_quietly(t, name, t->reachability);
    } else if (!t->m.scan->raising) {
        struct event *event = dll_flags(t)
                                  ? scan_open_dll(t->m.scan, name, dll_flags(t), t->m.mark.says)
                                  : scan_open_library(t->m.scan, name, query_flag(t->q, t->entry, "global"), false);
        event->logged->mark.says = t->m.mark.says ? t->m.mark.says : event->logged->mark.says;
        event->logged->mark.purpose = t->m.mark.purpose;
    }
}

static bool is_shipped(const struct taking *t, const char *name)
{
    listed_files natives = t->build->package ? package_natives(t->m.fs, t->build->package) : (listed_files){0};
    vec_each (file, natives)
        if (text_eq(path_name(file->path), path_name(name)))
            return true;
    return run_finds(t->m.run, name, t->caller);
}

/* A library that asks by name never means a file at the top of the package. */
static names libraries_under(const struct taking *t, const char *key)
{
    if (!node_get(t->entry, "search"))
        return query_list(t->q, t->entry, key, t->caller ? AS_NAME : AS_LIBRARY);
    names found = {0}, directories = query_list(t->q, t->entry, "search", AS_PATH),
          patterns = query_list(t->q, t->entry, key, AS_PATTERN);
    vec_each (pattern, patterns) {
        names matches = query_search(t->q, directories, (names){pattern, 1, 1});
        if (matches.len)
            vec_push(t->m.arena, &found, matches.items[0]);
    }
    return found;
}

static void take_open(const struct taking *t)
{
    names libraries = libraries_under(t, "open");
    vec_each (name, libraries)
        if (!query_flag(t->q, t->entry, "shipped") || is_shipped(t, *name))
            open_one(t, *name);
}

/* The nearer an alternative comes to loading, the more its failure says. */
static unsigned progress_of(const struct step *step)
{
    if (!step->failed)
        return 3;
    return load_error(step->load)->kind != FAILURE_NOT_FOUND ? 2 : load_error(step->load)->need != &step->load->need;
}

static void take_one_of(const struct taking *t)
{
    names alternatives = libraries_under(t, "one_of");
    const char *best = NULL;
    unsigned furthest = 0;
    for (size_t i = 0; i < alternatives.len && furthest < 3; i++) {
        struct step *trial = open_quietly(t, alternatives.items[i], REACH_DEFERRED);
        trial->superseded = true;
        if (!trial->failed)
            process_undo(t->m.run->process, trial->load);
        if (!best || progress_of(trial) > furthest) {
            best = alternatives.items[i];
            furthest = progress_of(trial);
        }
    }
    /* What the scan has made of the package's own attempts is settled by this one. */
    vec_each (event, t->m.scan->events)
        if ((*event)->failed && (*event)->reachability != REACH_FATAL && names_has(&alternatives, (*event)->name))
            (*event)->superseded = true;
    if (best)
        open_one(t, best);
}

/* What that import loads is needed when the entry is. */
static void import_late(const struct taking *t, const char *module)
{
    const step_list *steps = &t->m.run->log.steps;
    size_t before = steps->len;
    scan_module(t->m.scan, module);
    vec_push(t->m.arena, &t->build->late_imports, module);
    for (size_t i = before; i < steps->len; i++) {
        steps->items[i]->mark.later = t->m.mark.later;
        steps->items[i]->mark.any_device = t->m.mark.any_device;
    }
}

static void take_import(const struct taking *t)
{
    names modules = query_list(t->q, t->entry, "import", AS_TEXT);
    vec_each (module, modules) {
        names parts = names_split(t->m.arena, *module, ".");
        struct module_file file = {.directories = t->q->sys_path};
        vec_each (part, parts)
            file = finder_find(t->m.plan->python, file.directories, str_of(*part));
        const struct module *imported = scan_find(t->m.scan, *module);
        if (file.kind != MODULE_ABSENT || (imported && !imported->failed)) {
            if (reachability_of(node_text(t->entry, "failure")) == REACH_FATAL && !t->importing)
                import_late(t, *module);
            continue;
        }
        struct step *step = arena_new(t->m.arena, struct step);
        *step = (struct step){.kind = STEP_NO_MODULE,
                              .source = STEP_MODELLED,
                              .reachability = t->reachability,
                              .name = *module,
                              .mark = t->m.mark,
                              .failed = true};
        step->mark.says = node_text(t->entry, "error");
        vec_push(t->m.arena, &t->build->absent_modules, step);
    }
}

static void take_dll_directories(const struct taking *t)
{
    names directories = t->m.fs->windows ? query_list(t->q, t->entry, "dll_directories", AS_PATH) : (names){0};
    vec_each (directory, directories)
        scan_add_dll_directory(t->m.scan, *directory);
}

static void take_set_dll_directory(const struct taking *t)
{
    const char *directory = t->m.fs->windows ? query_path(t->q, t->entry, "set_dll_directory") : NULL;
    if (directory)
        run_step(t->m.run,
                 (struct step){
                     .kind = STEP_SET_DLL_DIRECTORY, .source = STEP_MODELLED, .name = directory, .mark = t->m.mark});
}

static void take_prepend_path(const struct taking *t)
{
    names directories = query_list(t->q, t->entry, "prepend_path", AS_PATH), entries = {0};
    vec_each (directory, directories)
        if (fs_is_directory(t->m.fs, *directory))
            names_add_once(t->m.arena, &entries, fs_spelt(t->m.fs, *directory));
    if (!entries.len)
        return;
    if (run_getenv(t->m.run, "PATH"))
        vec_push(t->m.arena, &entries, run_getenv(t->m.run, "PATH"));
    run_step(t->m.run, (struct step){.kind = STEP_VARIABLE,
                                     .source = STEP_MODELLED,
                                     .name = "PATH",
                                     .value = names_join(t->m.arena, entries, t->m.fs->windows ? ";" : ":"),
                                     .mark = t->m.mark});
}

static void take_pathfinder(const struct taking *t)
{
    names stems = query_list(t->q, t->entry, "pathfinder", AS_TEXT);
    const char *otherwise = query_text(t->q, t->entry, "otherwise");
    vec_each (stem, stems)
        if (!pathfinder_open(&t->m, *stem, otherwise ? NULL : t->build->toolkit, t->reachability) && otherwise)
            model_open(&t->m, otherwise, NULL, t->reachability, false);
}

/* The source runs from the function that lists the wheels to the first statement after the one that is called. */
static void take_retry_after_preload(const struct taking *t)
{
    const char *path = query_path(t->q, t->entry, "retry_after_preload"), *lister = node_text(t->entry, "listed_in");
    if (!path || !lister || !t->module || !t->module->file.path)
        return;
    struct str source = str_find(query_source(t->q, t->module->file.path), text_format(t->m.arena, "def %s", lister));
    struct str called = str_find(source, text_format(t->m.arena, "def %.*s", STR_ARG(t->function)));
    size_t beyond = str_find(called, "\nif ").len;
    retry_after_preload(&t->m, t->build, path, str_take(source, source.len - beyond),
                        str_take(called, called.len - beyond));
}

static void take_rocm_sdk(const struct taking *t)
{
    if (t->importing)
        rocm_sdk_preload(&t->m, query_list(t->q, t->entry, "rocm_sdk", AS_TEXT));
}

static bool is_done(const struct build *build, const struct node *entry)
{
    vec_each (done, build->done)
        if (*done == entry)
            return true;
    return false;
}

/* Without the program's text there is no knowing whether it makes the call, so it is taken to. */
static void take_assume_call(const struct taking *t)
{
    const struct framework *framework = t->build->framework;
    const char *function = node_text(t->entry, "assume_call");
    vec_each (stand_in, framework->stand_ins)
        if (str_is(stand_in->function, function) && is_done(t->build, stand_in->entry))
            return;
    if (plan_has_script(t->m.plan, NULL) && !plan_has_script(t->m.plan, function))
        return;
    if (loads_call(&t->m, t->build, NULL, str_of(function), NULL))
        t->build->relies_on = text_format(t->m.arena, "%s.%s()", framework->module, function);
}

static void take_compiler(const struct taking *t)
{
    const struct node *node = node_get(t->entry, "compiler");
    struct query *q = t->q;
    const char *search = query_text(q, node, "xla"), *from = query_text(q, node, "newer_from");
    t->build->compiler = (struct compiler){
        .roots = query_list(q, node, "roots", AS_PATH),
        .libdevice = query_path(q, node, "libdevice"),
        .ptxas = query_path(q, node, "ptxas"),
        .newer_ptxas = query_path(q, node, "newer_ptxas"),
        .newer_from = from ? (unsigned)version_field(from, 0) : 0,
        .wants_libdevice = node_get(node, "libdevice"),
        .wants_ptxas = node_get(node, "ptxas"),
        .essential = query_flag(q, node, "essential"),
        .driver_assembles = query_flag(q, node, "driver_assembles"),
        .hands_ptx = query_flag(q, node, "driver_links"),
        .shipped = query_flag(q, node, "shipped"),
    };
    if (search && t->build->compiler.roots.len)
        xla_find_compiler(&t->m, t->build,
                          text_eq(search, "path-first")   ? PTXAS_PATH_FIRST
                          : text_eq(search, "root-first") ? PTXAS_ROOT_FIRST
                                                          : PTXAS_FLAG_FIRST);
}

static void take_stop(const struct taking *t)
{
    t->build->switched_off |= query_flag(t->q, t->entry, "stop");
}

static const struct {
    const char *key;
    void (*take)(const struct taking *t);
} actions[] = {
    {"open", take_open},
    {"one_of", take_one_of},
    {"import", take_import},
    {"dll_directories", take_dll_directories},
    {"set_dll_directory", take_set_dll_directory},
    {"prepend_path", take_prepend_path},
    {"pathfinder", take_pathfinder},
    {"retry_after_preload", take_retry_after_preload},
    {"rocm_sdk", take_rocm_sdk},
    {"assume_call", take_assume_call},
    {"compiler", take_compiler},
    {"stop", take_stop},
};

/* False if its conditions do not hold. */
static bool take(struct taking t, const struct node *entry)
{
    query_forget(t.q);
    if (!query_applies(t.q, entry))
        return false;
    names callers = query_list(t.q, entry, "from", AS_PATTERN);
    vec_each (pattern, callers)
        t.caller = t.caller ? t.caller : run_object(t.m.run, *pattern);
    if (node_get(entry, "from") && !t.caller)
        return false;
    t.entry = entry;
    t.reachability = reachability_of(node_text(entry, "failure"));
    /* Its libraries for the GPU count whoever imports it, since that is why it is imported. */
    if (t.reachability == REACH_FATAL && t.m.mark.later && !t.build->wanted &&
        (t.m.mark.any_device || node_get(entry, "import")))
        t.reachability = REACH_MAYBE;
    t.m.mark.says = node_text(entry, "error") ? node_text(entry, "error") : t.m.mark.says;
    struct purpose *purpose = arena_new(t.m.arena, struct purpose);
    *purpose = (struct purpose){node_text(entry, "for"), query_text(t.q, entry, "install"),
                                query_text(t.q, entry, "index"), t.reachability == REACH_MAYBE};
    t.m.mark.purpose = purpose;
    if (!is_done(t.build, entry))
        vec_push(t.m.arena, &t.build->done, entry);
    for (size_t i = 0; i < countof(actions); i++)
        if (node_get(entry, actions[i].key))
            actions[i].take(&t);
    return true;
}

static struct query query_for(const struct model *m, const struct build *build)
{
    struct query q = query_start(m->arena, m->plan, build, m->run);
    q.sys_path = scan_sys_path(m->scan);
    return q;
}

bool stand_in_fits(const struct stand_in *stand_in, const struct module *module, struct str function)
{
    return (str_eq(stand_in->function, function) || str_is(stand_in->function, "*")) &&
           (!stand_in->module.len || !module || str_is(stand_in->module, module->name));
}

bool loads_call(const struct model *m, struct build *build, const struct module *module, struct str function,
                const char *argument)
{
    struct query q = query_for(m, build);
    struct taking t = {.m = *m, .q = &q, .build = build, .module = module, .function = function, .importing = module};
    bool taken = false;
    if (argument)
        q.bindings = names_of(m->arena, text_format(m->arena, "argument=%s", argument));
    vec_each (stand_in, build->framework->stand_ins)
        if (stand_in_fits(stand_in, module, function) && (module || !node_get(stand_in->entry, "assume_call")))
            taken |= take(t, stand_in->entry);
    return taken;
}

static bool is_at_import(const struct node *entry, const char *module)
{
    node_list moments = node_items(node_get(entry, "at"));
    vec_each (at, moments)
        if (text_starts(at->text, "import ") && text_matches(module, at->text + strlen("import ")))
            return true;
    return false;
}

void loads_importing(const struct model *m, struct build *build, const char *module)
{
    node_list entries = node_items(node_get(build->framework->file, "loads"));
    vec_each (entry, entries) {
        if (!is_at_import(entry, module) || is_done(build, entry))
            continue;
        struct query q = query_for(m, build);
        if (!take((struct taking){.m = *m, .q = &q, .build = build, .importing = true}, entry))
            vec_push(m->arena, &build->done, entry);
    }
}

void loads_at(const struct model *m, struct build *build, const char *moment)
{
    struct query q = query_for(m, build);
    node_list entries = node_items(node_get(build->framework->file, "loads"));
    vec_each (entry, entries) {
        names moments = node_texts(m->arena, node_get(entry, "at"));
        if (!build->switched_off && (moments.len ? names_has(&moments, moment) : text_eq(moment, "first-gpu-use")))
            take((struct taking){.m = *m, .q = &q, .build = build}, entry);
    }
}
