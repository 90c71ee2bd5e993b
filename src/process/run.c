#include "process/run.h"

#include "binary/soname.h"

static enum when when_of(const struct step *step)
{
    if (step->mark.delayed)
        return WHEN_LATER;
    return step->reachability != REACH_FATAL ? WHEN_OPTIONAL : step->mark.later ? WHEN_LATER : WHEN_IMPORT;
}

static const char *dll_error(const struct run *run, const char *module)
{
    if (!python_at_least(run->plan.python, "3.8"))
        return "ImportError: DLL load failed: {error}";
    return text_format(run->arena, "ImportError: DLL load failed while importing %s: {error}",
                       strrchr(module, '.') ? strrchr(module, '.') + 1 : module);
}

/* Native code calls plain LoadLibrary, whatever Python does. */
static unsigned dll_flags(const struct run *run, const struct step *step)
{
    const struct python *python = run->plan.python;
    bool by_python = !step->caller || step->caller == run->ctypes || step->caller == run->interpreter;
    if (!run_on_windows(run) || step->has_dll_flags || !by_python)
        return step->dll_flags;
    unsigned flags = python ? windows_python_flags(python, run->plan.environment) : DLL_ALTERED_PATH;
    return python && step->kind == STEP_LIBRARY ? flags & ~(unsigned)DLL_ALTERED_PATH : flags;
}

static struct load_request request_for(const struct run *run, const struct step *step)
{
    return (struct load_request){.name = step->name,
                                 .caller = step->caller,
                                 .global = step->global,
                                 .lazy = step->lazy,
                                 .when = when_of(step),
                                 .dll_flags = dll_flags(run, step)};
}

/* A fatal failure is kept in the process, to find the problems behind it. */
static void load(struct run *run, struct step *step)
{
    step->load = process_open(run->process, request_for(run, step));
    if (!load_error(step->load))
        run_look_up(run, step);
    step->failed = load_error(step->load) != NULL;
    step->image = step->load->tree.len ? step->load->need.to->image : NULL;
    if (step->failed && step->reachability != REACH_FATAL)
        process_undo(run->process, step->load);
    if (step->module_name && run_on_windows(run) && !(step->failed && load_error(step->load)->looked_up))
        step->mark.says = dll_error(run, step->module_name);
    else if (step->failed && !step->mark.says && step->caller && step->caller == run->ctypes && run_on_windows(run) &&
             python_at_least(run->plan.python, "3.8") && load_error(step->load)->kind == FAILURE_NOT_FOUND)
        step->mark.says = "FileNotFoundError: Could not find module '{name}' (or one of its dependencies). Try using "
                          "the full path with constructor syntax.";
    vec_push(run->arena, &run->log.loads, step);
    size_t before = step->load->objects_before, now = run->process->objects.len;
    process_forget_tables((object_list){run->process->objects.items + before, now - before, 0});
}

/* Windows reads PATH at each search. A change that may be made there is taken to be. */
static void set_variable(struct run *run, const struct step *step)
{
    run->variables = environment_set(run->arena, run->variables, step->name, step->doubtful ? NULL : step->value);
    if (run_on_windows(run) && step->value && soname_same_but_case(str_of(step->name), str_of("PATH")))
        run->process->dlls.path = step->value;
}

struct step *run_step(struct run *run, struct step step)
{
    struct step *logged = arena_new(run->arena, struct step);
    *logged = step;
    vec_push(run->arena, &run->log.steps, logged);
    switch (step.kind) {
    case STEP_EXTENSION:
    case STEP_LIBRARY: load(run, logged); break;
    case STEP_SOUGHT: run_seek(run, logged); break;
    case STEP_VARIABLE: set_variable(run, logged); break;
    case STEP_ADD_DLL_DIRECTORY: names_add_once(run->arena, &run->process->dlls.added, step.name); break;
    case STEP_SET_DLL_DIRECTORY: run->process->dlls.directory = step.name; break;
    case STEP_NO_SUBMODULE:
    case STEP_NO_NAME:
    case STEP_NO_ATTRIBUTE:
    case STEP_REFUSAL:
    case STEP_NO_MODULE: logged->failed = true; break;
    case STEP_ASKED:
    case STEP_NO_FILE:
    case STEP_OPAQUE_LOAD:
    case STEP_RAISE:
    case STEP_PASSED_OVER:
    case STEP_UNREAD: break;
    }
    return logged;
}

struct step *run_open(struct run *run, struct mark mark, const char *name, struct object *caller,
                      enum reachability reachability, bool global)
{
    return run_step(run, (struct step){.kind = STEP_LIBRARY,
                                       .source = STEP_MODELLED,
                                       .reachability = reachability,
                                       .name = name,
                                       .mark = mark,
                                       .caller = caller ? caller : run->ctypes,
                                       .global = global});
}

struct step *run_open_dll(struct run *run, struct mark mark, const char *name, unsigned flags,
                          enum reachability reachability)
{
    return run_step(run, (struct step){.kind = STEP_LIBRARY,
                                       .source = STEP_MODELLED,
                                       .reachability = reachability,
                                       .name = name,
                                       .mark = mark,
                                       .has_dll_flags = true,
                                       .dll_flags = flags});
}

bool run_finds(struct run *run, const char *name, struct object *caller)
{
    struct step step = {
        .kind = STEP_LIBRARY, .reachability = REACH_CAUGHT, .name = name, .caller = caller ? caller : run->ctypes};
    return process_finds(run->process, request_for(run, &step));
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
    return environment_nonempty(run->variables, name);
}

/* Python loads python3.dll from beside itself, so that extensions for the stable ABI always find it. */
static void start_windows_python(struct run *run)
{
    const char *stable = path_join(run->arena, run->plan.python->image->file->parent->path, "python3.dll");
    run->process->dlls.added = windows_python_directories(run->plan.python);
    if (fs_exists(run->plan.machine->fs, stable))
        process_open(run->process, (struct load_request){.name = stable, .when = WHEN_OPTIONAL});
}

static void start_python(struct run *run)
{
    vec_each (object, run->process->objects)
        python_learn_builtins(run->plan.python, (*object)->image);
    run->interpreter = run_object(run, "libpython*.so*");
    if (run_on_windows(run))
        start_windows_python(run);
    run_fire_preload_rules(run, NULL);
}

struct run *run_start(struct arena *arena, struct plan plan)
{
    struct run *run = arena_new(arena, struct run);
    const struct target *first = plan.targets.items;
    const char *program = plan.python ? plan.python->executable : first->kind == TARGET_PROGRAM ? first->name : NULL;
    if (plan.python && plan.python->image->pe)
        program = plan.python->image->file->path;
    *run = (struct run){.arena = arena, .plan = plan, .variables = plan.environment};
    run->process =
        process_start(arena, plan_loader(&plan), plan.environment, program, plan.substitutes, !plan.no_symbols);
    struct step *start = arena_new(arena, struct step);
    *start = (struct step){
        .kind = STEP_LIBRARY, .source = STEP_MODELLED, .name = program, .load = run->process->loads.items[0]};
    start->failed = load_error(start->load) != NULL;
    vec_push(arena, &run->log.steps, start);
    vec_push(arena, &run->log.loads, start);
    if (plan.python)
        start_python(run);
    return run;
}
