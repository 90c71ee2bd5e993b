/* A job script as a target: each Python that it starts is checked as it would be started. */
#include "engine/engine.h"

static const char *script_among(struct fs *fs, names arguments)
{
    vec_each (argument, arguments)
        if (text_ends(*argument, ".py") && **argument != '-' && fs_is_file(fs, *argument))
            return *argument;
    return NULL;
}

/* An installed command or a module, such as a framework's launcher, goes on to start the script that it is given. */
names job_targets(struct engine *e)
{
    struct fs *fs = e->machine->fs;
    struct python_work work = launch_work(e->launch.arguments);
    bool usable = work.word && !work.is_text && (!e->launch.guessed || work.is_module || fs_is_file(fs, work.word));
    const char *script = usable && !text_ends(work.word, ".py") ? script_among(fs, work.rest) : NULL;
    names targets = usable ? names_of(e->arena, work.is_module ? work.word : fs_absolute(fs, work.word)) : (names){0};
    if (script)
        vec_push(e->arena, &targets, fs_absolute(fs, script));
    return targets;
}

static void leave_open(struct engine *e, const struct plan *plan, verdict_list *verdicts, const char *message)
{
    const struct environment *place = &e->launch.place;
    const char *subject = text_format(e->arena, "line %zu of %s", place->line, path_name(place->file));
    vec_push(e->arena, verdicts, engine_remark(*plan, subject, CAUSE(undecided, 0), message));
    struct finding *finding = vec_last(*verdicts).findings.items[0];
    finding_show(e->arena, finding, EVIDENCE_AT, place->statement, place->file);
    vec_last(finding->evidence).line = place->line;
}

static bool check_step(struct engine *e, struct request request, verdict_list *verdicts)
{
    struct python_work work = launch_work(e->launch.arguments);
    names targets = job_targets(e);
    struct plan plan;
    if (work.is_text && !text_has(work.word, "$(...)")) {
        if (!engine_plan(e, request_for(request, targets), &plan))
            return false;
        plan_add_text(&plan, work.word);
        vec_push(e->arena, verdicts, engine_check_plan(e, request_for(request, targets), plan));
        return true;
    }
    if (!targets.len) {
        if (!engine_check_targets(e, request_for(request, targets), verdicts) ||
            !engine_plan(e, request_for(request, targets), &plan))
            return false;
        leave_open(e, &plan, verdicts,
                   "whyload cannot tell what this Python is given to run, so it checked what is installed");
    }
    vec_each (target, targets)
        if (!engine_check_targets(e, request_for(request, names_of(e->arena, *target)), verdicts))
            return false;
    return true;
}

static bool is_followed(const struct engine *e, const struct launch *step)
{
    return !step->unfollowed || e->choice.python;
}

bool job_check(struct engine *e, struct request request, struct assumed_hardware assumed, verdict_list *verdicts)
{
    const struct job *job = e->launch.job;
    struct launch first = e->launch;
    size_t before = verdicts->len;
    if (!job->steps.len)
        return engine_refuse(
            e,
            "%s starts no Python that whyload can find%s; to check one under its variables, give "
            "--env-from slurm:%s",
            e->choice.job,
            first.mishaps ? text_format(e->arena, ", perhaps because its line %zu fails", first.mishaps->place.line)
                          : "",
            e->choice.job);
    request.may_be_empty = true;
    vec_each (step, job->steps) {
        if (!is_followed(e, step))
            continue;
        engine_enter(e, step, assumed);
        if (!check_step(e, request, verdicts))
            return false;
    }
    if (verdicts->len == before)
        return engine_plan(e, request_for(request, (names){0}), &(struct plan){0});
    vec_each (step, job->steps) {
        e->launch.place = step->place;
        if (!is_followed(e, step))
            leave_open(e, verdicts->items[before].diagnosis->plan, verdicts,
                       text_format(e->arena, "the job starts Python through %s, which whyload cannot follow",
                                   path_name(step->unfollowed)));
    }
    engine_enter(e, &first, assumed);
    return true;
}

bool job_has_one_python(const struct engine *e)
{
    vec_each (step, e->launch.job->steps)
        if (!e->choice.python &&
            (!text_eq(step->python, e->launch.python) ||
             !text_eq(environment_get(step->environment, "PATH"), environment_get(e->launch.environment, "PATH"))))
            return e->launch.job->steps.len == 1;
    return true;
}
