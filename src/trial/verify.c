/* Whether a change has cost anything, by real imports before and after it. */
#include "host/thread.h"
#include "trial/trial.h"

/* Dependents that share a process import what they share only once. */
enum { DEPENDENTS_FOR_A_PROCESS = 6, PROCESS_LIMIT = 4 };

struct trial trial_without_variables(struct diagnosis *d)
{
    struct trial trial = {.environment = environment_set(d->arena, NULL, "PATH", "/usr/local/bin:/usr/bin:/bin"),
                          .title = "with no variables set"};
    names kept = list_of(d->arena, "bare");
    task_list tasks = trial_tasks(d);
    vec_each (name, kept)
        trial.environment =
            environment_set(d->arena, trial.environment, *name, environment_get(d->plan->environment, *name));
    /* Work on the GPU may rightly depend on the user's settings. */
    vec_each (task, tasks)
        if (!text_eq(task->kind, "gpu"))
            vec_push(d->arena, &trial.tasks, *task);
    return trial;
}

bool error_is_the_loaders(const char *error)
{
    return text_has(error, ".so") || text_has(error, ".dylib") || text_has(error, ".dll") || text_has(error, "DLL");
}

/* A program may catch an ImportError and carry on. It cannot catch a crash or a hang. */
static const char *loss_in(struct arena *arena, const char *title, const struct task *task, const struct task *earlier)
{
    enum task_state before = earlier ? earlier->state : TASK_NOT_RUN;
    const char *what = title ? text_format(arena, "%s, %s,", path_name(task->what), title) : path_name(task->what);
    if (task->state > TASK_PASSED && before == TASK_PASSED)
        return text_format(arena, "%s worked before, and would now fail: %s", what, task->error);
    if (task->state > TASK_FAILED && before <= TASK_FAILED)
        return text_format(arena, "%s would now %s: %s", what, task->state == TASK_HUNG ? "hang" : "crash Python",
                           task->error);
    return NULL;
}

static const char *name_of(struct arena *arena, const struct trial *trial, const struct task *task)
{
    return text_format(arena, "%s\n%s %s", trial->title ? trial->title : "-", task->kind, path_name(task->what));
}

struct loss trials_loss(struct arena *arena, trial_list before, trial_list after)
{
    struct map earlier = {0};
    vec_each (trial, before)
        vec_each (task, trial->tasks)
            *map_at(arena, &earlier, str_of(name_of(arena, trial, task))) = task;
    vec_each (trial, after) {
        const char *text = trial->problem;
        vec_each (task, trial->tasks)
            text = text ? text
                        : loss_in(arena, trial->title, task, map_get(&earlier, str_of(name_of(arena, trial, task))));
        if (text)
            return (struct loss){text};
    }
    return (struct loss){0};
}

static void add_trial(const struct plan *plan, trial_list *trials)
{
    vec_push(plan->machine->arena, trials, {.environment = plan->environment, .title = "", .aloof = true});
}

/* After a failed "import" the probe stops, and after a failed "part" it goes on. */
static trial_list trials_for(const struct plan *plan, dependent_list dependents)
{
    struct arena *arena = plan->machine->arena;
    trial_list trials = {0};
    size_t sharing = 0, placed = 0, processes = thread_capacity() < PROCESS_LIMIT ? thread_capacity() : PROCESS_LIMIT;
    vec_each (dependent, dependents)
        sharing += !dependent->alone;
    while (trials.len < processes &&
           (trials.len ? (trials.len + 1) * DEPENDENTS_FOR_A_PROCESS <= sharing : sharing > 0))
        add_trial(plan, &trials);
    processes = trials.len;
    vec_each (dependent, dependents) {
        if (dependent->alone)
            add_trial(plan, &trials);
        task_list *tasks = &trials.items[dependent->alone ? trials.len - 1 : placed++ * processes / sharing].tasks;
        vec_push(arena, tasks, {.kind = dependent->alone ? "import" : "part", .what = dependent->module});
        vec_each (part, dependent->parts)
            vec_push(arena, tasks, {.kind = "part", .what = *part});
    }
    return trials;
}

/* The other dependents of a process that has died. */
static task_list left_undone(struct arena *arena, const struct trial *trial)
{
    task_list rest = {0};
    const char *fatal = NULL;
    vec_each (task, trial->tasks)
        if (task->state > TASK_FAILED)
            fatal = module_top_name(arena, task->what);
        else if (fatal && task->state == TASK_NOT_RUN && !text_eq(module_top_name(arena, task->what), fatal))
            vec_push(arena, &rest, *task);
    return rest;
}

static trial_list try_dependents(const struct plan *plan, struct trial_setup setup, dependent_list dependents)
{
    struct arena *arena = plan->machine->arena;
    trial_list all = {0};
    for (trial_list trials = trials_for(plan, dependents); trials.len;) {
        trial_list ended = trials;
        trials_run_with(plan, ended, setup);
        trials = (trial_list){0};
        vec_each (trial, ended) {
            task_list rest = trial->problem ? (task_list){0} : left_undone(arena, trial);
            vec_push(arena, &all, *trial);
            if (rest.len) {
                add_trial(plan, &trials);
                vec_last(trials).tasks = rest;
            }
        }
    }
    return all;
}

void dependents_note(const struct plan *plan, struct trial_setup setup, dependent_list dependents, struct map *states)
{
    struct arena *arena = plan->machine->arena;
    dependent_list unknown = {0};
    vec_each (dependent, dependents)
        if (!map_get(states, str_of(dependent->parts.len ? dependent->parts.items[0] : dependent->module)))
            vec_push(arena, &unknown, *dependent);
    trial_list trials = try_dependents(plan, setup, unknown);
    vec_each (trial, trials)
        vec_each (task, trial->tasks)
            *map_at(arena, states, str_of(task->what)) = task;
}

static bool has_passed(const struct map *states, const char *module)
{
    const struct task *task = map_get(states, str_of(module));
    return task && task->state == TASK_PASSED;
}

/* Another version may drop a part, or make it optional. Only a name that another package lacks shows it broken. */
static bool may_be_intended(dependent_list dependents, const struct task *task)
{
    if (task->state != TASK_FAILED || text_has(task->error, "cannot import name") ||
        text_has(task->error, "has no attribute") || text_has(task->error, "undefined symbol"))
        return false;
    vec_each (dependent, dependents)
        if (dependent->changes && names_has(&dependent->parts, task->what))
            return true;
    return false;
}

struct loss dependents_loss(const struct plan *plan, struct trial_setup setup, dependent_list dependents,
                            const struct map *states)
{
    struct arena *arena = plan->machine->arena;
    dependent_list worked = {0};
    vec_each (dependent, dependents) {
        vec_push(arena, &worked, {.module = dependent->module, .alone = dependent->alone});
        vec_each (part, dependent->parts)
            if (has_passed(states, dependent->module) && has_passed(states, *part))
                vec_push(arena, &vec_last(worked).parts, *part);
    }
    trial_list trials = try_dependents(plan, setup, worked);
    vec_each (trial, trials) {
        if (trial->problem)
            return (struct loss){trial->problem};
        vec_each (task, trial->tasks) {
            const char *text = loss_in(arena, NULL, task, map_get(states, str_of(task->what)));
            if (text && !may_be_intended(dependents, task))
                return (struct loss){text, task->what};
        }
    }
    return (struct loss){0};
}
