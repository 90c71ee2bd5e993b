/* `test`: the real import, and real work on the GPU. */
#include "engine/test.h"

#include "remedy/remedy.h"

static void correct_verdict(struct engine *e, struct verdict *verdict, const struct trial *trial)
{
    const char *arguments = verdict->diagnosis->arguments;
    struct diagnosis *d = trial_judge(verdict->diagnosis, trial);
    remedy_all(d, d->arguments = arguments);
    const char *last =
        trial->tasks.len && vec_last(trial->tasks).state == TASK_PASSED ? vec_last(trial->tasks).kind : NULL;
    *verdict = verdict_of(d, text_eq(last, "build") ? "a small build works"
                             : text_eq(last, "gpu")
                                 ? hardware_has_gpu(run_hardware(d->run)) ? "the GPU works" : "its device works"
                             : text_eq(last, "driver") ? "the driver starts"
                                                       : "");
    if (trial->objects.len)
        verdict->objects = listed_paths(e->arena, trial->objects);
}

static bool can_be_tried(const struct verdict *verdict)
{
    return verdict->diagnosis->plan->targets.len || verdict->diagnosis->plan->compiles;
}

static struct trial trial_of(struct diagnosis *d, bool only_imports)
{
    struct trial trial = {.environment = d->plan->environment, .problem = trial_obstacle(d)};
    task_list tasks = trial_tasks(d);
    vec_each (task, tasks)
        if (!only_imports || task_is_import(task))
            vec_push(d->arena, &trial.tasks, *task);
    return trial;
}

/* Plain imports under one Python run side by side. Work on the GPU has it to itself. */
static bool runs_beside(const struct plan *first, const struct verdict *verdict, const struct trial *trial)
{
    const struct plan *plan = verdict->diagnosis->plan;
    bool plain = can_be_tried(verdict) && plan->machine == first->machine &&
                 text_eq(plan->python->executable, first->python->executable);
    vec_each (task, trial->tasks)
        plain &= text_among(task->kind, "import later");
    return plain;
}

bool engine_try_with(struct engine *e, struct trial_setup setup, verdict_list verdicts, trial_list *trials)
{
    vec_each (verdict, verdicts) {
        if (can_be_tried(verdict) && !verdict->diagnosis->plan->python)
            return engine_refuse(e, "test tries an import; to try a program, use `whyload run`");
        vec_push(e->arena, trials,
                 can_be_tried(verdict) ? trial_of(verdict->diagnosis, setup.staged.len) : (struct trial){0});
        if (vec_last(*trials).problem)
            return engine_refuse(e, "%s", vec_last(*trials).problem);
    }
    for (size_t first = 0, end = 1; first < verdicts.len; first = end++) {
        const struct plan *plan = verdicts.items[first].diagnosis->plan;
        if (!can_be_tried(&verdicts.items[first]))
            continue;
        while (end < verdicts.len && runs_beside(plan, &verdicts.items[first], &trials->items[first]) &&
               runs_beside(plan, &verdicts.items[end], &trials->items[end]))
            end++;
        trials_run_with(plan, (trial_list){trials->items + first, end - first, end - first}, setup);
        for (size_t i = first; i < end; i++) {
            if (trials->items[i].problem)
                return !os_interrupted() && engine_refuse(e, "%s", trials->items[i].problem);
            correct_verdict(e, &verdicts.items[i], &trials->items[i]);
        }
    }
    return true;
}

bool engine_try(struct engine *e, struct request request, verdict_list verdicts, trial_list *trials)
{
    return engine_try_with(e, (struct trial_setup){.seconds = request.seconds}, verdicts, trials);
}
