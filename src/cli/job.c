/* A job script as a target: each Python that it starts is checked as it would be started. */
#include "cli/cli.h"

static const char *script_among(struct fs *fs, names arguments)
{
    vec_each (argument, arguments)
        if (text_ends(*argument, ".py") && **argument != '-' && fs_is_file(fs, *argument))
            return *argument;
    return NULL;
}

/* An installed command or a module, such as a framework's launcher, goes on to start the script that it is given. */
names job_targets(struct session *s)
{
    struct fs *fs = s->machine->fs;
    struct python_work work = launch_work(s->launch.arguments);
    bool usable = work.word && !work.is_text && (!s->launch.guessed || work.is_module || fs_is_file(fs, work.word));
    const char *script = usable && !text_ends(work.word, ".py") ? script_among(fs, work.rest) : NULL;
    names targets = usable ? names_of(s->arena, work.is_module ? work.word : fs_absolute(fs, work.word)) : (names){0};
    if (script)
        vec_push(s->arena, &targets, fs_absolute(fs, script));
    return targets;
}

static void leave_open(struct session *s, const struct plan *plan, verdict_list *verdicts, const char *message)
{
    const struct environment *place = &s->launch.place;
    const char *subject = text_format(s->arena, "line %zu of %s", place->line, path_name(place->file));
    vec_push(s->arena, verdicts, session_remark(s, *plan, subject, CAUSE(undecided, 0), message));
    struct finding *finding = vec_last(*verdicts).findings.items[0];
    finding_show(s->arena, finding, EVIDENCE_AT, place->statement, place->file);
    vec_last(finding->evidence).line = place->line;
}

static bool check_step(struct session *s, verdict_list *verdicts)
{
    struct python_work work = launch_work(s->launch.arguments);
    names targets = job_targets(s);
    struct plan plan;
    if (work.is_text && !text_has(work.word, "$(...)")) {
        if (!session_plan(s, targets, &plan))
            return false;
        plan_add_text(&plan, work.word);
        vec_push(s->arena, verdicts, session_check(s, plan, targets));
        return true;
    }
    if (!targets.len) {
        if (!session_check_targets(s, targets, verdicts) || !session_plan(s, targets, &plan))
            return false;
        leave_open(s, &plan, verdicts,
                   "whyload cannot tell what this Python is given to run, so it checked what is installed");
    }
    vec_each (target, targets)
        if (!session_check_targets(s, names_of(s->arena, *target), verdicts))
            return false;
    return true;
}

static bool is_followed(const struct session *s, const struct launch *step)
{
    return !step->unfollowed || s->options.python;
}

bool job_check(struct session *s, struct loan loan, verdict_list *verdicts)
{
    const struct job *job = s->launch.job;
    struct launch first = s->launch;
    size_t before = verdicts->len;
    if (!job->steps.len)
        return !session_refuse(
            s, text_format(s->arena,
                           "%s starts no Python that whyload can find%s; to check one under its variables, give "
                           "--env-from slurm:%s",
                           s->options.job,
                           first.mishaps ? text_format(s->arena, ", perhaps because its line %zu fails",
                                                       first.mishaps->place.line)
                                         : "",
                           s->options.job));
    s->accepts_nothing = true;
    vec_each (step, job->steps) {
        if (!is_followed(s, step))
            continue;
        session_enter(s, step, loan);
        if (!check_step(s, verdicts))
            return false;
    }
    if (verdicts->len == before)
        return session_plan(s, (names){0}, &(struct plan){0});
    vec_each (step, job->steps) {
        s->launch.place = step->place;
        if (!is_followed(s, step))
            leave_open(s, verdicts->items[before].diagnosis->plan, verdicts,
                       text_format(s->arena, "the job starts Python through %s, which whyload cannot follow",
                                   path_name(step->unfollowed)));
    }
    session_enter(s, &first, loan);
    return true;
}

bool job_has_one_python(const struct session *s)
{
    vec_each (step, s->launch.job->steps)
        if (!s->options.python &&
            (!text_eq(step->python, s->launch.python) ||
             !text_eq(environment_get(step->environment, "PATH"), environment_get(s->launch.environment, "PATH"))))
            return s->launch.job->steps.len == 1;
    return true;
}
