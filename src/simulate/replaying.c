#include "simulate/replaying.h"

static const struct import *importer_of(struct run *run, const struct replay *replay)
{
    const char *name = replay->module_name ? replay->module_name : replay->importer;
    const char *path = replay->module_name ? replay->name : replay->path;
    if (!run->plan.python || (!name && replay->kind != STEP_NO_MODULE))
        return NULL;
    struct import *module = arena_new(run->arena, struct import);
    *module = (struct import){.name = name ? name : "__main__",
                              .file = {.kind = replay->module_name ? MODULE_EXTENSION : MODULE_SOURCE, .path = path},
                              .in_stdlib = path && python_in_stdlib(run->plan.python, path),
                              .reached = true,
                              .needed = replay->fatal};
    return module;
}

static struct object *caller_of(struct run *run, const struct replay *replay)
{
    if (replay->caller)
        return process_find(run->process, replay->caller);
    run->ctypes = run->ctypes ? run->ctypes : run_object(run, "_ctypes.*");
    return replay->kind != STEP_EXTENSION && run->ctypes ? run->ctypes : run->interpreter;
}

static void fire_preload_rules_up_to(struct run *run, const char *module)
{
    for (size_t len = 1; module && module[len - 1]; len++)
        if (!module[len] || module[len] == '.')
            run_fire_preload_rules(run, text_copy(run->arena, (struct str){module, len}));
}

/* Where only the loader was heard, what the interpreter itself opens is an extension, which is named after its place.
 */
static struct replay as_extension(struct run *run, struct replay heard)
{
    const struct python *python = run->plan.python;
    const char *caller = heard.caller ? path_name(heard.caller) : NULL;
    if (!python || !caller || (*caller && !text_starts(caller, "libpython") && !text_starts(caller, "python")))
        return heard;
    const char *below = path_in_site(heard.name) == heard.name ? path_name(heard.name) : path_in_site(heard.name);
    struct str name = finder_extension_name(python, path_name(below));
    heard.kind = STEP_EXTENSION;
    heard.module_name =
        name.len
            ? text_replace(run->arena,
                           text_copy(run->arena, (struct str){below, (size_t)(name.ptr + name.len - below)}), "/", ".")
            : NULL;
    fire_preload_rules_up_to(run, heard.module_name);
    return heard;
}

static void replay_step(struct run *run, struct replay *original)
{
    struct replay named = as_extension(run, *original), *replay = &named;
    bool needed = replay->fatal || replay->blamed || replay->for_gpu ||
                  (replay->worked && (!replay->caller || replay->module_name));
    struct step *step = run_step(
        run, (struct step){.kind = replay->kind,
                           .source = STEP_OBSERVED,
                           .reachability = needed || replay->kind == STEP_VARIABLE ? REACH_FATAL : REACH_CAUGHT,
                           .name = replay->name,
                           .module_name = replay->module_name,
                           .symbol = replay->symbol,
                           .value = replay->value,
                           .said = replay->said,
                           .at = {.module = importer_of(run, replay), .path = replay->path, .number = replay->line},
                           .mark.later = replay->for_gpu && !replay->fatal,
                           .replay = original,
                           .caller = caller_of(run, replay),
                           .global = replay->global,
                           .lazy = replay->lazy,
                           .blamed = replay->blamed,
                           .superseded = replay->trusted});
    /* The program has been seen to go on, so the steps after this one must find the process as they really did. */
    if (step->blamed && step->failed)
        process_undo(run->process, step->load);
}

void replaying_run(struct run *run)
{
    /* An old Python tells nothing of its imports, so when each was asked for is not known. */
    vec_each (target, run->plan.targets)
        if (run->plan.replays.len && target->kind == TARGET_MODULE && !python_at_least(run->plan.python, "3.5"))
            fire_preload_rules_up_to(run, target->name);
    vec_each (replay, run->plan.replays) {
        if (replay->kind == STEP_ASKED)
            run_fire_preload_rules(run, replay->name);
        else if ((replay->kind != STEP_NO_MODULE || replay->fatal) && !replay->by_preload_rule && *replay->name)
            replay_step(run, replay);
    }
}

void replaying_guide(struct run *run, struct scan *scan)
{
    vec_each (replay, run->plan.replays)
        if (replay->kind == STEP_ASKED && replay->fatal && !scan_find(scan, module_top_name(run->arena, replay->name)))
            scan_module(scan, module_top_name(run->arena, replay->name));
}

static struct str key_of(struct run *run, const struct step *step)
{
    bool path = step->load && strchr(step->name, '/');
    return str_of(text_format(run->arena, "%d %s", step->kind == STEP_NO_MODULE || step->kind == STEP_NO_FILE,
                              path ? fs_real(run->plan.machine->fs, step->name) : step->name));
}

static bool lies_in_imported(const struct map *imported, const struct step *step)
{
    for (const struct import *module = step->at.module; module; module = module->by)
        if (map_get(imported, str_of(module->name)))
            return true;
    return step->kind == STEP_NO_MODULE && map_get(imported, str_of(step->name));
}

/* The scan knows the statement's text and the models know the framework, so the observed step takes those over. */
static void merge(struct step *observed, struct step *foreseen)
{
    foreseen->superseded = foreseen->failed || foreseen->kind == STEP_NO_FILE;
    if (foreseen->at.line && (foreseen->reachability == REACH_FATAL || !observed->at.line))
        observed->at = foreseen->at;
    observed->mark.build = foreseen->mark.build ? foreseen->mark.build : observed->mark.build;
    observed->searched = foreseen->searched.len ? foreseen->searched : observed->searched;
}

static void refute(struct step *step)
{
    step->superseded |= !step->load && step->kind != STEP_VARIABLE && step->kind != STEP_ASKED;
    step->reachability = step->failed ? REACH_DEFERRED : step->reachability;
}

static names directories_searched(struct run *run, const char *name)
{
    names directories = names_of(run->arena, run->plan.machine->fs->cwd);
    names_extend(run->arena, &directories, run->plan.python->path);
    for (struct str rest = str_of(name); str_has(rest, ".");)
        directories = finder_find(run->plan.python, directories, str_cut(&rest, '.')).directories;
    return directories;
}

void replaying_settle(struct run *run)
{
    struct map observed = {0}, imported = {0}, entered = {0};
    vec_each (replay, run->plan.replays)
        if (replay->kind == STEP_ASKED && replay->worked)
            map_add(run->arena, &imported, replay->name);
        else if (replay->kind == STEP_ASKED && replay->fatal)
            map_add(run->arena, &entered, module_top_name(run->arena, replay->name));
    vec_each (each, run->log.steps) {
        struct step *step = *each;
        bool may_fail = step->name && (step->load || step->kind == STEP_NO_MODULE || step->kind == STEP_NO_FILE);
        if (step->source == STEP_OBSERVED && step->kind == STEP_NO_MODULE)
            step->searched = directories_searched(run, step->name);
        if (step->source == STEP_OBSERVED && may_fail) {
            struct step **known = (struct step **)map_at(run->arena, &observed, key_of(run, step));
            *known = *known && (*known)->failed && (*known)->reachability == REACH_FATAL ? *known : step;
        }
        if (step->source == STEP_OBSERVED || step->mark.later || step->mark.rule || step == run->log.steps.items[0])
            continue;
        struct step *twin = may_fail ? map_get(&observed, key_of(run, step)) : NULL;
        if (twin)
            merge(twin, step);
        /* The program has found it in a way of its own, as an application does a plug-in. */
        else if (step->kind == STEP_NO_MODULE && map_get(&entered, str_of(step->name)))
            refute(step);
        else if (step->at.module ? lies_in_imported(&imported, step)
                                 : run->plan.all_imported && step->source == STEP_MODELLED)
            refute(step);
    }
}
