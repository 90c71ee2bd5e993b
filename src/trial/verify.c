/* Whether a change did what it should, by trials before and after it. */
#include "trial/trial.h"

static const struct environment *bare_environment(const struct plan *plan)
{
    struct arena *arena = plan->machine->arena;
    const struct environment *bare = environment_set(arena, NULL, "PATH", "/usr/local/bin:/usr/bin:/bin");
    names kept =
        names_words(arena, "HOME USERPROFILE APPDATA SYSTEMROOT PYTHONUSERBASE TMPDIR TEMP CUDA_VISIBLE_DEVICES");
    vec_each (name, kept)
        bare = environment_set(arena, bare, *name, environment_get(plan->environment, *name));
    return bare;
}

struct baseline trial_baseline(struct diagnosis *d, unsigned seconds)
{
    step_list steps = trial_steps(d);
    struct baseline baseline = {.here = trial_run(d->plan, d->plan->environment, steps, seconds), .seconds = seconds};
    baseline.bare = trial_run(d->plan, bare_environment(d->plan), steps, seconds);
    return baseline;
}

static bool fails_by(struct arena *arena, const struct trial_step *step, const struct finding *cause)
{
    if (!cause || !cause->cause.faults.len)
        return false;
    vec_each (library, cause->libraries)
        if (text_has(step->error, text_format(arena, "%s:", *library)))
            return true;
    return text_has(step->error, cause->cause.faults.items[0]->failure->message);
}

static const struct trial_step *find_step(const struct trial *trial, const struct trial_step *like)
{
    vec_each (step, trial->steps)
        if (text_eq(step->kind, like->kind) && text_eq(path_name(step->what), path_name(like->what)))
            return step;
    return NULL;
}

/* A step that fails before and after alike, for another reason, is not held against the change. */
static struct verification compare(struct arena *arena, const struct finding *cause, const struct trial *before,
                                   struct trial after)
{
    struct verification result = {.problem = after.problem};
    vec_each (step, after.steps) {
        const struct trial_step *earlier = find_step(before, step);
        if (result.problem || step->state <= STEP_PASSED)
            continue;
        if (earlier && earlier->state == STEP_PASSED)
            result.problem = text_format(arena, "%s worked before, and now fails: %s", step->what, step->error);
        else if (fails_by(arena, step, cause))
            result.problem = text_format(arena, "the real import still fails: %s", step->error);
        else if (!result.unverified)
            result.unverified = step;
    }
    return result;
}

struct verification trial_verify(struct diagnosis *now, const struct baseline *before, const struct finding *cause)
{
    const struct plan *plan = now->plan;
    step_list steps = trial_steps(now);
    struct verification result =
        compare(now->arena, cause, &before->here, trial_run(plan, plan->environment, steps, before->seconds));
    if (!result.problem)
        result.problem =
            compare(now->arena, NULL, &before->bare, trial_run(plan, bare_environment(plan), steps, before->seconds))
                .problem;
    return result;
}
