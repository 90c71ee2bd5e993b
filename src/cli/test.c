#include "cli/cli.h"
#include "report/trials.h"

enum status command_test(struct session *s)
{
    verdict_list verdicts = {0};
    trial_list trials = {0};
    if (s->options.root)
        return session_refuse(s, "test must start the interpreter, so run it on that machine itself");
    if (!session_check_all(s, s->options.words, &verdicts))
        return STATUS_UNABLE;
    vec_each (verdict, verdicts) {
        struct diagnosis *d = verdict->diagnosis;
        if (!d->plan->python)
            return session_refuse(s, "test tries an import; to try a program, use `whyload run`");
        struct trial trial = trial_run(d->plan, d->plan->environment, trial_steps(d), session_seconds(s));
        if (trial.problem)
            return session_refuse(s, trial.problem);
        trial_judge(d, &trial);
        *verdict = verdict_of(d);
        verdict->really_loaded = listed_paths(s->arena, trial.objects);
        if (trial.steps.len && vec_last(trial.steps).state == STEP_PASSED &&
            text_among(vec_last(trial.steps).kind, "gpu driver"))
            verdict->gpu_state = text_eq(vec_last(trial.steps).kind, "gpu") ? "the GPU works" : "the driver starts";
        vec_push(s->arena, &trials, trial);
    }
    report_trials(&s->printer, verdicts, trials);
    return verdicts_ok(&s->printer, verdicts) ? STATUS_OK : STATUS_FOUND;
}
