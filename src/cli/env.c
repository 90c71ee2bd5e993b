/* `env`: the same targets under each launcher. */
#include "cli/cli.h"
#include "diagnose/launchers.h"
#include "remedy/remedy.h"
#include "trial/trial.h"

static names sources_to_compare(struct session *s)
{
    const struct launch_request *request = &s->launch.request;
    names sources = names_words(s->arena, s->options.root ? "terminal desktop" : "current terminal desktop"),
          kernels = launch_kernel_names(request);
    if (s->options.env_from)
        names_add_once(s->arena, &sources, s->options.env_from);
    if (launch_is_project(request->fs, request->fs->cwd))
        names_add_once(s->arena, &sources, text_format(s->arena, "ide:%s", request->fs->cwd));
    vec_each (kernel, kernels)
        names_add_once(s->arena, &sources, text_format(s->arena, "kernel:%s", *kernel));
    names_extend(s->arena, &sources, launch_running(request));
    names_extend(s->arena, &sources, names_words(s->arena, s->options.verbose ? "cron sudo" : ""));
    return sources;
}

/* A running process is listed with what it is after its number. */
static const char *as_option(struct session *s, const char *source)
{
    return text_starts(source, "pid:") ? text_copy(s->arena, (struct str){source, strcspn(source, " ")}) : source;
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
static struct comparison_row try_launcher(struct session *s, struct plan plan, const char *source,
                                          struct diagnosis *notes)
{
    struct comparison_row row = {.shown.source = source};
    struct launch launch;
    if (launch_from(&s->launch.request, as_option(s, source), &launch, &row.shown.problem) && launch.unfollowed)
        row.shown.problem =
            text_format(s->arena, "it starts Python through %s, which whyload cannot follow", launch.unfollowed);
    if (row.shown.problem) {
        show_line(notes,
                  diagnosis_add(notes, CAUSE(undecided, 0), SEVERITY_WARNING, "it was not checked under %s", source),
                  EVIDENCE_BECAUSE, "%s", row.shown.problem);
        return row;
    }
    if (text_eq(source, "terminal") && !s->options.root)
        trial_ask_shell(&launch);
    row.shown.python_path = launch.python ? launch.python : plan.python ? plan.python->executable : NULL;
    diagnose_settings(notes, launch.environment);
    if (plan_relaunch(&plan, launch.environment, launch.python, &row.shown.problem)) {
        struct diagnosis *d = diagnose(run_plan(s->arena, plan));
        diagnose_unknown_settings(d);
        row.shown.problem = NULL;
        row.shown.verdict = verdict_of(d, NULL);
        row.deciding = deciding_setting(d, launch.environment);
    } else {
        struct finding *finding = diagnosis_add(notes, CAUSE(env_differs, .python_source = launch.python_source),
                                                SEVERITY_ERROR, "%s names a Python that cannot be started", source);
        finding_show(s->arena, finding, EVIDENCE_SET_BY, row.shown.problem, launch.python_source);
    }
    list_variables(s->arena, &row, launch.environment);
    return row;
}

static void note_difference(struct session *s, struct diagnosis *notes, const struct comparison_row *working,
                            const struct launcher_row *fails, names failing, names targets)
{
    const struct launcher_row *works = &working->shown;
    s->options.env_from = as_option(s, fails->source);
    s->options.python = fails->python_path;
    struct finding *finding =
        diagnosis_add(notes, CAUSE(env_differs, .arguments = options_repeat(s, targets)), SEVERITY_ERROR,
                      "it works under %s, and fails under %s", works->source, text_list(s->arena, failing, 6));
    show_line(notes, finding, EVIDENCE_FAILS_WITH, "%s", fails->verdict.findings.items[0]->message);
    if (working->deciding)
        show_setting(notes, finding, EVIDENCE_WORKS_BY, working->deciding);
    if (!text_eq(works->python_path, fails->python_path))
        show_line(notes, finding, EVIDENCE_PYTHON, "%s starts %s, and %s starts %s", works->source,
                  fs_spelt(notes->fs, works->python_path), fails->source, fs_spelt(notes->fs, fails->python_path));
}

static void compare(struct session *s, comparison_rows rows, struct diagnosis *notes, names targets)
{
    names failing = {0};
    const struct comparison_row *works = NULL;
    const struct launcher_row *fails = NULL;
    vec_each (row, rows) {
        bool bad = findings_count(row->shown.verdict.findings, SEVERITY_ERROR);
        works = !works && !row->shown.problem && !bad ? row : works;
        fails = !fails && bad ? &row->shown : fails;
        if (bad)
            vec_push(s->arena, &failing, row->shown.source);
    }
    if (fails && works) {
        note_difference(s, notes, works, fails, failing, targets);
    } else if (fails) {
        remedy_all(fails->verdict.diagnosis, options_repeat(s, targets));
        vec_each (finding, fails->verdict.findings)
            vec_push(s->arena, &notes->findings, *finding);
    }
}

enum status command_env(struct session *s)
{
    struct plan plan;
    comparison_rows rows = {0};
    launcher_rows shown = {0};
    names targets = s->options.words, sources = sources_to_compare(s);
    if (!session_plan(s, targets, &plan))
        return STATUS_UNABLE;
    names installed = targets.len ? targets : frameworks_gpu_modules(&plan);
    if (!targets.len && installed.len && !session_plan(s, targets = names_of(s->arena, installed.items[0]), &plan))
        return STATUS_UNABLE;
    struct diagnosis *notes = diagnosis_start(run_plan(s->arena, plan));
    diagnose_late_settings(notes);
    vec_each (source, sources)
        vec_push(s->arena, &rows, try_launcher(s, plan, *source, notes));
    compare(s, rows, notes, targets);
    remedy_all(notes, NULL);
    vec_each (row, rows)
        vec_push(s->arena, &shown, row->shown);
    struct verdict verdict = {.subject = verdict_subject(notes->run),
                              .findings = findings_sorted(s->arena, notes->findings)};
    report_launchers(&s->printer, &verdict, shown);
    return verdicts_ok((verdict_list){&verdict, 1, 1}, s->options.strict) ? STATUS_OK : STATUS_FOUND;
}
