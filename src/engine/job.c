/* A job as a target: each Python that it starts is checked as it would be started. */
#include "engine/engine.h"
#include "packages/framework.h"
#include "python/naming.h"

static const char *script_among(const struct launch *step, names arguments)
{
    vec_each (argument, arguments)
        if (text_ends(*argument, ".py") && **argument != '-' &&
            fs_is_file(step->request.fs, launch_path(step, *argument)))
            return launch_path(step, *argument);
    return NULL;
}

/* The job makes it, or works in a directory that only the node has. */
static bool may_appear(const struct launch *step, const char *path)
{
    return step->guessed || step->unfollowed || job_writer_of(step, path) ||
           (step->cwd && !fs_is_directory(step->request.fs, step->cwd));
}

/* An installed command or a module, such as a framework's launcher, goes on to start the script that it is given. */
names job_targets(struct engine *e)
{
    const struct launch *step = &e->launch;
    struct python_work work = launch_work(step->arguments);
    if (!work.word || work.is_text)
        return (names){0};
    const char *first = work.is_module ? work.word : launch_path(step, work.word);
    if (!work.is_module && !fs_exists(e->machine->fs, first) && may_appear(step, first))
        return (names){0};
    const char *script = text_ends(work.word, ".py") ? NULL : script_among(step, work.rest);
    names targets = names_of(e->arena, first);
    if (script)
        vec_push(e->arena, &targets, script);
    return targets;
}

/* People name an environment after the package in it. Python's own `venv` is nobody's target. */
static bool names_environment_and_module(struct engine *e, const char *word)
{
    struct fs *fs = e->machine->fs;
    struct plan plan = {.machine = e->machine, .environment = e->launch.environment};
    const char *problem;
    if (!is_module_name(word) || !fs_is_directory(fs, word) || !launch_python_in(fs, fs_real(fs, word)))
        return false;
    if (e->choice.python || framework_named(e->machine, word))
        return true;
    if (!plan_open_python(&plan, engine_python(e), &problem))
        return false;
    const char *file = finder_find(plan.python, plan.python->path, str_of(word)).path;
    return file && !python_in_stdlib(plan.python, file);
}

bool engine_is_job(struct engine *e, const char *word)
{
    return launch_is_job(e->machine->fs, word) && !names_environment_and_module(e, word);
}

bool engine_take_job(struct engine *e, struct request *request, bool every_step)
{
    struct fs *fs = e->machine->fs;
    const char *job = request->targets.items[0];
    if (e->choice.env_from)
        return engine_refuse(e, "%s decides the environment variables, so --env-from does not go with it", job);
    /* Each step has a working directory of its own. */
    if (e->choice.python && fs_exists(fs, e->choice.python))
        e->choice.python = fs_spelt(fs, fs_absolute(fs, e->choice.python));
    if (every_step)
        e->choice.job = job;
    else
        e->choice.env_from = text_format(e->arena, "slurm:%s", job);
    if (!engine_refresh(e))
        return false;
    request->targets = every_step ? (names){0} : names_after(job_targets(e), job_targets(e).len > 1);
    return true;
}

names engine_python_choices(struct engine *e, struct request request)
{
    struct fs *fs = e->machine->fs;
    const char *problem;
    bool chosen = e->choice.python;
    vec_each (target, request.targets)
        chosen |= fs_is_file(fs, *target) && !text_ends(*target, ".py") && !text_ends(*target, ".ipynb");
    if (chosen || engine_python(e))
        return !chosen && e->launch.job ? e->launch.job->pythons : (names){0};
    return e->launch.unfollowed ? (names){0} : python_choices(fs, e->launch.environment, &problem);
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

/* An application's entry point is often a launcher, whose real imports lie in code that cannot be followed. */
static bool check_unreached_frameworks(struct engine *e, struct request request, verdict_list *verdicts, size_t first)
{
    const struct diagnosis *entry = verdicts->items[first].diagnosis;
    names modules = entry->run->builds.len || !entry->plan->python || entry->plan->targets.items[0].plugin
                        ? (names){0}
                        : frameworks_gpu_modules(entry->plan);
    vec_each (module, modules)
        if (!engine_check_targets(e, request_for(request, names_of(e->arena, *module)), verdicts))
            return false;
    return true;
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
    if (!work.word && !e->launch.place.file) {
        request.may_be_empty = false;
        return engine_check_targets(e, request_for(request, targets), verdicts);
    }
    if (!targets.len) {
        if (!engine_check_targets(e, request_for(request, targets), verdicts) ||
            !engine_plan(e, request_for(request, targets), &plan))
            return false;
        leave_open(e, &plan, verdicts,
                   "whyload cannot find the script that this Python runs, so it checked the installed packages");
    }
    if (targets.len && !work.is_module && !fs_exists(e->machine->fs, targets.items[0]))
        return engine_refuse(e, "%s runs %s, which does not exist", e->launch.python_source,
                             fs_spelt(e->machine->fs, targets.items[0]));
    size_t first = verdicts->len;
    vec_each (target, targets)
        if (!engine_check_targets(e, request_for(request, names_of(e->arena, *target)), verdicts))
            return false;
    return !targets.len || !e->launch.job->for_desktop || check_unreached_frameworks(e, request, verdicts, first);
}

/* A loop gives the same good news many times. */
static void drop_repeats(verdict_list *verdicts, size_t first)
{
    size_t kept = first;
    for (const struct verdict *each = verdicts->items + first; each < verdicts->items + verdicts->len; each++) {
        bool repeats = false;
        for (const struct verdict *known = verdicts->items + first; known < verdicts->items + kept; known++)
            repeats |= text_eq(known->subject, each->subject) && text_eq(known->words, each->words) &&
                       text_eq(known->python, each->python);
        if (!repeats || each->findings.len > findings_count(each->findings, SEVERITY_NOTE))
            verdicts->items[kept++] = *each;
    }
    verdicts->len = kept;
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
            "%s starts no Python that whyload can find%s; to check a module with its environment variables, give "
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
    drop_repeats(verdicts, before);
    vec_each (step, job->steps) {
        e->launch.place = step->place;
        if (!is_followed(e, step))
            leave_open(e, verdicts->items[before].diagnosis->plan, verdicts,
                       text_format(e->arena, "the job starts Python through %s, which whyload cannot follow",
                                   path_name(step->unfollowed)));
    }
    e->launch.place = job->unchecked;
    if (job->unchecked.file)
        leave_open(e, verdicts->items[before].diagnosis->plan, verdicts,
                   text_format(e->arena, "the job starts Python in over %zu different ways; the rest were not checked",
                               job->steps.len));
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
