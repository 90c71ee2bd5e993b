/* What to try. */
#include "trial/trial.h"

struct agenda {
    struct diagnosis *d;
    task_list tasks;
    struct map seen;
};

static void add_task(struct agenda *a, const char *kind, const char *what)
{
    if (map_add(a->d->arena, &a->seen, what))
        vec_push(a->d->arena, &a->tasks, {.kind = kind, .what = what});
}

static void add_asked(struct agenda *a, const struct step *step)
{
    const struct import *module = log_module(&a->d->run->log, step->name);
    if (!module || import_is_users(module) || !module->needed || text_eq(module->name, "__main__"))
        return;
    if (!step->symbol)
        add_task(a, "import", module->name);
    else if (!module->in_stdlib)
        add_task(a, step->lazy ? "attribute" : "from", text_format(a->d->arena, "%s %s", module->name, step->symbol));
}

/* A script is never run: only the installed modules and the native code that it surely loads are, in its order. */
static void add_steps_of(struct agenda *a, const struct target *script)
{
    struct arena *arena = a->d->arena;
    add_task(a, "path", target_directory(a->d->fs, script));
    if ((script->script->flaw || script->script->unreadable) && script->script->numbered)
        add_task(a, "compile", script->name);
    vec_each (each, a->d->run->log.steps) {
        const struct step *step = *each;
        bool sure = step->at.module && import_is_users(step->at.module) && step->reachability == REACH_FATAL &&
                    !step->at.module->at_startup;
        if (step->kind == STEP_ASKED)
            add_asked(a, step);
        else if (sure && step->kind == STEP_LIBRARY)
            add_task(a, step->has_dll_flags ? "open" : "ctypes", step->name);
        else if (sure && step->name && (step->kind == STEP_ADD_DLL_DIRECTORY || step->kind == STEP_SET_DLL_DIRECTORY))
            add_task(a, "folder", step->name);
        else if (sure && step->kind == STEP_VARIABLE && step->value && *step->value && *step->name &&
                 !strpbrk(step->name, " =\t\n"))
            vec_push(arena, &a->tasks, {.kind = "set", .what = step->name, .value = step->value});
    }
}

/* ctypes has not the framework's run path, so what that finds is opened by path; the rest must be found by name. */
static void add_later(struct agenda *a, bool has_driver)
{
    struct diagnosis *d = a->d;
    vec_each (build, d->run->all_builds)
        vec_each (module, (*build)->late_imports)
            add_task(a, "part", *module);
    vec_each (each, d->run->log.loads) {
        const struct step *step = *each;
        const struct need *need = &step->load->need;
        bool needs_driver = false;
        vec_each (failure, step->load->failures)
            needs_driver |= failure->need && vendor_is_driver(d->machine, failure->need->name);
        if (!step->mark.later || step->kind == STEP_EXTENSION || step->reachability == REACH_DEFERRED ||
            (step->failed && step->reachability != REACH_FATAL) || (needs_driver && !has_driver) ||
            vendor_is_driver(d->machine, step->name))
            continue;
        bool by_run_path = need->how.via == VIA_RPATH || need->how.via == VIA_RUNPATH;
        add_task(a, "later", by_run_path ? need->how.path : step->name);
    }
}

static void add_test(struct agenda *a, const char *kind, const struct build *build, const char *word,
                     const char *source)
{
    vec_push(
        a->d->arena, &a->tasks,
        {.kind = kind, .what = text_format(a->d->arena, "%s %s", build->framework->module, word), .value = source});
}

/* Only Apple silicon has MPS, and a Python under Rosetta does not reach it. */
static bool has_mps(const struct diagnosis *d)
{
    const struct macho *python = d->plan->python->image->macho;
    return python && python->cpu == MACHO_ARM64;
}

static void add_tests(struct agenda *a, bool has_gpu)
{
    struct diagnosis *d = a->d;
    gpu_list gpus = run_hardware(d->run)->gpus;
    const char *target = gpus.len && gpus.items[0].target ? gpus.items[0].target : "-";
    bool builds = false;
    vec_each (each, d->run->all_builds) {
        const struct build *build = *each;
        bool has_device = has_gpu || (build->framework->needs_no_gpu && run_getenv(d->run, "OCL_ICD_FILENAMES"));
        test_list tests = build_tests(d->run, build);
        builds |= build->compiler.essential;
        vec_each (test, tests) {
            builds |= test->needs == NEEDS_COMPILERS;
            if (test->needs == NEEDS_COMPILERS && d->plan->compiles)
                add_test(a, "build", build, target, test->source);
            else if (!build->wanted && !build->framework->project)
                continue;
            else if (test->needs == NEEDS_NOTHING)
                add_test(a, "call", build, test->name, test->source);
            else if (test->needs == NEEDS_MPS
                         ? has_mps(d)
                         : test->needs == NEEDS_GPU && has_device && build->vendor && !d->plan->python->image->macho)
                add_test(a, "gpu", build, test->name, test->source);
        }
    }
    if (d->plan->compiles && !builds)
        add_task(a, "build", "python -");
}

task_list trial_tasks(struct diagnosis *d)
{
    struct agenda a = {.d = d};
    const struct hardware *hardware = run_hardware(d->run);
    const char *driver = vendor_driver_name(d->machine, d->run->vendor);
    bool has_gpu = hardware_has_gpu(hardware) && !hardware->assumed && d->uses_gpu;
    bool has_driver = has_gpu || (hardware_has_gpu(hardware) && driver && process_find(d->run->process, driver));
    vec_each (target, d->plan->targets) {
        if (target->kind == TARGET_SCRIPT)
            add_steps_of(&a, target);
        else if (target->kind != TARGET_PACKAGE)
            add_task(&a, target->kind == TARGET_MODULE ? "import" : "open", target->name);
    }
    add_later(&a, has_driver);
    if (has_driver && driver)
        add_task(&a, "driver", driver);
    add_tests(&a, has_gpu);
    return a.tasks;
}

bool task_is_import(const struct task *task)
{
    return text_among(task->kind, "import from attribute open ctypes folder path set compile");
}

/* Until the probe runs, nothing can stop Python from importing a script that lies on its path. */
const char *trial_obstacle(struct diagnosis *d)
{
    const struct python *python = d->plan->python;
    vec_each (target, d->plan->targets) {
        struct file *script = target->kind == TARGET_SCRIPT ? fs_find(d->fs, target->name, NULL) : NULL;
        const char *name = module_top_name(d->arena, path_name(target->name));
        const char *found = script ? finder_find(python, python->path, str_of(name)).path : NULL;
        bool early = text_ends(name, "customize") || finder_find(python, python->stdlib_directories, str_of(name)).path;
        vec_each (module, d->run->log.imports)
            early |= (*module)->at_startup && text_eq((*module)->name, name);
        if (found && early && fs_find(d->fs, found, NULL) == script)
            return text_format(d->arena,
                               "Python could run %s as it starts, by taking it for its module %s; rename the script",
                               target->name, name);
    }
    return NULL;
}

const char *task_title(struct arena *arena, const struct task *task)
{
    if (text_among(task->kind, "from attribute"))
        return text_format(arena, "%s%s", *task->kind == 'f' ? "from " : "",
                           text_replace(arena, task->what, " ", *task->kind == 'f' ? " import " : "."));
    if (text_eq(task->kind, "build"))
        return text_format(arena, "compile for %.*s", (int)strcspn(task->what, " "), task->what);
    const char *verb = text_among(task->kind, "import compile") ? task->kind
                       : text_eq(task->kind, "driver")          ? "start"
                       : text_eq(task->kind, "gpu")             ? "on the GPU:"
                       : text_eq(task->kind, "call")            ? "call"
                                                                : "load";
    return text_format(arena, "%s %s", verb, path_name(task->what));
}

task_rows trial_rows(struct arena *arena, trial_list trials)
{
    task_rows rows = {0};
    vec_each (trial, trials)
        vec_each (task, trial->tasks)
            if (!text_among(task->kind, "path set folder"))
                vec_push(
                    arena, &rows,
                    {task_title(arena, task), task->error, task->state, text_among(task->kind, "later attribute")});
    return rows;
}
