#include "engine/run_observed.h"

#include "explain/explain.h"
#include "launch/privacy.h"
#include "remedy/remedy.h"
#include "trial/observed.h"

/* The batch file that the command is, or gives to cmd. Or NULL. */
static const char *batch_of(struct fs *fs, names command)
{
    bool by_cmd = text_among(text_lower(fs->arena, path_name(fs_path(fs, command.items[0]))), "cmd cmd.exe");
    for (size_t i = 0; fs->windows && i < (by_cmd ? command.len : 1); i++)
        if (launch_is_batch(fs->arena, command.items[i]) && fs_is_file(fs, command.items[i]))
            return command.items[i];
    return NULL;
}

/* An embedded Python ignores PYTHONPATH, and so does one that is started with -I or -E. */
static const char *sealed_site(struct engine *e, names command, const char *batch)
{
    struct fs *fs = e->machine->fs;
    struct launch launch = {
        .request = e->launch.request, .python = command.items[0], .arguments = names_after(command, 1)};
    struct plan plan = {.machine = e->machine, .environment = e->launch.environment};
    const char *problem;
    if (batch)
        launch.python = launch_batch(&launch, fs_absolute(fs, batch)) || !launch.job->steps.len ? NULL : launch.python;
    else if (!text_starts(text_lower(e->arena, path_name(fs_path(fs, launch.python))), "python"))
        launch.python = NULL;
    if (!plan_open_python(&plan, launch.python ? launch.python : e->choice.python, &problem) ||
        !plan.python->site_directories.len)
        return NULL;
    bool sealed = (fs->windows && windows_python_path_file(plan.python)) ||
                  (launch.python && launch_work(launch.arguments).ignores_variables);
    return sealed ? plan.python->site_directories.items[0] : NULL;
}

static bool plan_as_started(struct engine *e, const struct observed_python *python, struct plan *plan)
{
    struct fs *fs = e->machine->fs;
    const char *problem;
    *plan = (struct plan){.machine = e->machine,
                          .environment = environment_assign(e->arena, e->launch.environment, python->variables)};
    if (fs_is_directory(fs, python->directory))
        fs->cwd = fs_real(fs, python->directory);
    return plan_make(plan, (names){0}, python->executable, &problem);
}

/* The first installed module whose import failed stands for the program, so that `whyload fix` can repeat the failure.
 */
static names failed_module(const struct plan *plan, replay_list replays, bool *any)
{
    struct arena *arena = plan->machine->arena;
    const char *missing = NULL;
    vec_each (replay, replays) {
        *any |= replay->fatal;
        missing = replay->fatal && replay->kind == STEP_NO_MODULE ? replay->name : missing;
        if (replay->fatal && replay->kind == STEP_ASKED &&
            finder_find(plan->python, plan->python->site_directories, str_of(module_top_name(arena, replay->name)))
                .kind)
            return names_of(arena, replay->name);
    }
    return missing ? names_of(arena, missing) : (names){0};
}

static struct verdict explain_text(struct engine *e, const char *error)
{
    struct explainer *explainer = explain_start(e->machine);
    explain_feed(explainer, str_of(error));
    return (struct verdict){.findings = findings_sorted(e->arena, explain_finish(explainer).findings)};
}

static struct verdict explain_failure(struct engine *e, struct request request, const struct observed_python *python,
                                      struct plan plan)
{
    bool in_import = false;
    names module = failed_module(&plan, python->seen.replays, &in_import);
    if (!in_import)
        return explain_text(e, python->error ? python->error : "");
    if (module.len)
        vec_push(e->arena, &plan.targets, {.kind = TARGET_MODULE, .name = module.items[0]});
    struct task task = {.kind = "import",
                        .what = module.len ? module.items[0] : "a module",
                        .state = python->died ? TASK_CRASHED : TASK_FAILED,
                        .error = python->error ? privacy_withhold(&e->launch, module, python->error) : "a crash",
                        .output = str_of(python->error ? python->error : "")};
    struct trial trial = {.environment = plan.environment, .tasks = {&task, 1, 1}, .seen = python->seen};
    struct diagnosis *d = trial_judge(diagnosis_start(run_plan(e->arena, plan)), &trial);
    size_t kept = 0;
    /* What the files leave open no longer matters, since the real import has been seen. */
    vec_each (finding, d->findings)
        if ((*finding)->code != CODE_UNDECIDED)
            d->findings.items[kept++] = *finding;
    d->findings.len = kept;
    struct machine_choice there = e->choice;
    there.python = fs_spelt(e->machine->fs, python->executable);
    remedy_all(d, d->arguments = module.len ? repeat_arguments(d->fs, there, request_for(request, module)) : NULL);
    struct verdict verdict = verdict_of(d, "");
    /* Python has just shown its traceback, and whyload has nothing to add to that. */
    bool adds_nothing =
        !python->died && verdict.findings.len == 1 && verdict.findings.items[0]->code == CODE_IMPORT_FAILED;
    return adds_nothing ? (struct verdict){0} : verdict;
}

static void note_swallowed(struct engine *e, const struct observed_python *python, names *done_without)
{
    vec_each (replay, python->seen.replays)
        if (replay->said && !replay->worked && !replay->fatal)
            names_add_once(e->arena, done_without, replay->module_name ? replay->module_name : path_name(replay->name));
}

/* A start script ends with `pause`, or the program catches its own error, so the status tells little. */
static struct verdict check_batch(struct engine *e, struct request request, const char *batch)
{
    verdict_list verdicts = {0};
    e->choice.job = batch;
    if (engine_refresh(e) && engine_check(e, request, &verdicts))
        vec_each (verdict, verdicts)
            if (findings_count(verdict->findings, SEVERITY_ERROR))
                return *verdict;
    e->problem = NULL;
    return (struct verdict){0};
}

struct run_outcome run_observed(struct engine *e, struct request request, struct program program, bool explain_all)
{
    const char *batch = batch_of(e->machine->fs, program.arguments), *sealed = sealed_site(e, program.arguments, batch);
    /* cmd takes a bare name from the working directory, and users of batch files expect that. */
    if (batch == program.arguments.items[0]) {
        names command =
            names_of(e->arena, fs_spelt(e->machine->fs, path_tidy(e->arena, fs_absolute(e->machine->fs, batch))));
        names_extend(e->arena, &command, names_after(program.arguments, 1));
        program.arguments = command;
    }
    struct observation seen = observe_command(e->machine, program, sealed);
    struct run_outcome outcome = {.ending = seen.ending};
    if (seen.ending.problem || !engine_refresh(e))
        return outcome;
    vec_each (python, seen.latest_first) {
        struct plan plan;
        /* An earlier Python that failed in a command that ended well was a test of the script's. */
        bool counts = seen.ending.status || (batch && python == seen.latest_first.items);
        bool failed = counts && (python->error || python->died);
        size_t before = outcome.done_without.len;
        note_swallowed(e, python, &outcome.done_without);
        if (outcome.verdict.findings.len || (!failed && !(explain_all && outcome.done_without.len > before)) ||
            !plan_as_started(e, python, &plan))
            continue;
        plan.replays = failed ? plan.replays : python->seen.replays;
        outcome.verdict = failed ? explain_failure(e, request, python, plan)
                                 : engine_conclude(diagnose(run_plan(e->arena, plan)), NULL);
    }
    if (batch && !outcome.verdict.findings.len)
        outcome.verdict = check_batch(e, request, batch);
    return outcome;
}
