/* `env`: the same targets under each launcher. */
#include "diagnose/launchers.h"
#include "engine/engine.h"
#include "remedy/remedy.h"
#include "trial/trial.h"

static names sources_to_compare(struct engine *e, bool rare_too)
{
    const struct launch_request *request = &e->launch.request;
    names sources = names_words(e->arena, e->choice.root ? "terminal desktop" : "current terminal desktop"),
          kernels = launch_kernel_names(request);
    if (e->choice.env_from)
        names_add_once(e->arena, &sources, e->choice.env_from);
    if (launch_is_project(request->fs, request->fs->cwd))
        names_add_once(e->arena, &sources, text_format(e->arena, "ide:%s", request->fs->cwd));
    vec_each (kernel, kernels)
        names_add_once(e->arena, &sources, text_format(e->arena, "kernel:%s", *kernel));
    names_extend(e->arena, &sources, launch_running(request));
    names_extend(e->arena, &sources, names_words(e->arena, rare_too ? "cron sudo" : ""));
    return sources;
}

/* A running process is listed with what it is after its number. */
static const char *as_option(struct engine *e, const char *source)
{
    return text_starts(source, "pid:") ? text_copy(e->arena, (struct str){source, strcspn(source, " ")}) : source;
}

struct comparison_row {
    struct launcher_row shown;
    const struct environment *deciding;
};

typedef VEC(struct comparison_row) comparison_rows;

static void list_variables(struct arena *arena, struct comparison_row *row, const struct environment *environment)
{
    names variables = list_of(arena, "loading");
    vec_each (name, variables) {
        const struct environment *setting = environment_find(environment, *name);
        if (!setting || setting->unexported || (!setting->value && !setting->unknown))
            continue;
        bool decides = row->deciding && text_eq(row->deciding->name, *name);
        const struct environment *source = decides ? row->deciding : setting;
        vec_push(arena, &row->shown.variables,
                 {*name, setting->value, !setting->unknown, decides, source->file, source->line});
    }
}

/* A launcher that names no interpreter is judged with the one that the user means. */
static struct comparison_row try_launcher(struct engine *e, struct plan plan, const char *source,
                                          struct diagnosis *notes)
{
    struct comparison_row row = {.shown.source = source};
    struct launch launch;
    if (launch_from(&e->launch.request, as_option(e, source), &launch, &row.shown.problem) && launch.unfollowed)
        row.shown.problem = text_format(e->arena, "this launcher starts Python through %s, which whyload cannot follow",
                                        launch.unfollowed);
    if (row.shown.problem) {
        show_line(notes, diagnosis_add(notes, CAUSE(undecided, 0), SEVERITY_WARNING, "%s was not checked", source),
                  EVIDENCE_BECAUSE, "%s", row.shown.problem);
        return row;
    }
    if (text_eq(source, "terminal") && !e->choice.root)
        trial_ask_shell(&launch);
    row.shown.python_path = launch.python ? launch.python : plan.python ? plan.python->executable : NULL;
    diagnose_settings(notes, launch.environment);
    if (plan_relaunch(&plan, launch.environment, launch.python, &row.shown.problem)) {
        struct diagnosis *d = diagnose(run_plan(e->arena, plan));
        diagnose_unknown_settings(d);
        row.shown.problem = NULL;
        row.shown.verdict = verdict_of(d, NULL);
        row.deciding = deciding_setting(d, launch.environment);
    } else {
        struct finding *finding = diagnosis_add(notes, CAUSE(env_differs, .python_source = launch.python_source),
                                                SEVERITY_ERROR, "%s names a Python that cannot be started", source);
        finding_show(e->arena, finding, EVIDENCE_SET_BY, row.shown.problem, launch.python_source);
    }
    list_variables(e->arena, &row, launch.environment);
    return row;
}

static void note_difference(struct engine *e, struct diagnosis *notes, const struct comparison_row *working,
                            const struct launcher_row *fails, names failing, struct request request)
{
    const struct launcher_row *works = &working->shown;
    struct machine_choice there = e->choice;
    there.env_from = as_option(e, fails->source);
    there.python = fails->python_path;
    struct finding *finding = diagnosis_add(
        notes, CAUSE(env_differs, .arguments = repeat_arguments(notes->fs, there, request)), SEVERITY_ERROR,
        "the import works when started from %s, and fails from %s", works->source, text_list(e->arena, failing, 6));
    show_line(notes, finding, EVIDENCE_FAILS_WITH, "%s", fails->verdict.findings.items[0]->message);
    if (working->deciding)
        show_setting(notes, finding, EVIDENCE_WORKS_BY, working->deciding);
    if (!text_eq(works->python_path, fails->python_path))
        show_line(notes, finding, EVIDENCE_PYTHON, "%s starts %s, and %s starts %s", works->source,
                  fs_spelt(notes->fs, works->python_path), fails->source, fs_spelt(notes->fs, fails->python_path));
}

static void compare(struct engine *e, comparison_rows rows, struct diagnosis *notes, struct request request)
{
    names failing = {0};
    const struct comparison_row *works = NULL;
    const struct launcher_row *fails = NULL;
    vec_each (row, rows) {
        bool bad = findings_count(row->shown.verdict.findings, SEVERITY_ERROR);
        works = !works && !row->shown.problem && !bad ? row : works;
        fails = !fails && bad ? &row->shown : fails;
        if (bad)
            vec_push(e->arena, &failing, row->shown.source);
    }
    if (fails && works) {
        note_difference(e, notes, works, fails, failing, request);
    } else if (fails) {
        remedy_all(fails->verdict.diagnosis, repeat_arguments(notes->fs, e->choice, request));
        vec_each (finding, fails->verdict.findings)
            vec_push(e->arena, &notes->findings, *finding);
    }
}

bool engine_compare_launchers(struct engine *e, struct request request, bool rare_too, struct verdict *verdict,
                              launcher_rows *shown)
{
    struct plan plan;
    comparison_rows rows = {0};
    names sources = sources_to_compare(e, rare_too);
    if (!engine_plan(e, request, &plan))
        return false;
    names installed = request.targets.len ? (names){0} : frameworks_gpu_modules(&plan);
    if (installed.len)
        request.targets = names_of(e->arena, installed.items[0]);
    if (installed.len && !engine_plan(e, request, &plan))
        return false;
    struct diagnosis *notes = diagnosis_start(run_plan(e->arena, plan));
    diagnose_late_settings(notes);
    vec_each (source, sources)
        vec_push(e->arena, &rows, try_launcher(e, plan, *source, notes));
    compare(e, rows, notes, request);
    remedy_all(notes, NULL);
    vec_each (row, rows)
        vec_push(e->arena, shown, row->shown);
    *verdict = (struct verdict){.subject = verdict_subject(notes->run),
                                .findings = findings_sorted(e->arena, notes->findings)};
    return true;
}
