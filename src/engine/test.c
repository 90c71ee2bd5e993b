/* `test`: the real import, and real work on the GPU. */
#include "engine/engine.h"
#include "remedy/remedy.h"

bool engine_try(struct engine *e, struct request request, verdict_list verdicts, trial_list *trials)
{
    vec_each (verdict, verdicts) {
        struct diagnosis *d = verdict->diagnosis;
        if (!d->plan->targets.len && !d->plan->compiles)
            continue;
        if (!d->plan->python)
            return engine_refuse(e, "test tries an import; to try a program, use `whyload run`");
        struct trial trial = {
            .environment = d->plan->environment, .tasks = trial_tasks(d), .problem = trial_obstacle(d)};
        if (!trial.problem)
            trials_run(d->plan, (trial_list){&trial, 1, 1}, request.seconds);
        if (trial.problem)
            return !os_interrupted() && engine_refuse(e, "%s", trial.problem);
        const char *arguments = d->arguments;
        d = trial_judge(d, &trial);
        remedy_all(d, d->arguments = arguments);
        const char *last =
            trial.tasks.len && vec_last(trial.tasks).state == TASK_PASSED ? vec_last(trial.tasks).kind : NULL;
        *verdict = verdict_of(d, text_eq(last, "build") ? "a small build works"
                                 : text_eq(last, "gpu")
                                     ? hardware_has_gpu(run_hardware(d->run)) ? "the GPU works" : "its device works"
                                 : text_eq(last, "driver") ? "the driver starts"
                                                           : "");
        if (trial.objects.len)
            verdict->objects = listed_paths(e->arena, trial.objects);
        vec_push(e->arena, trials, trial);
    }
    return true;
}
