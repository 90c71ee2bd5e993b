/* `env`: the same targets under each launcher. */
#include "cli/cli.h"
#include "diagnose/launchers.h"
#include "remedy/remedy.h"
#include "report/launchers.h"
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

/* A launcher that names no interpreter is judged with the one that the user means. */
static struct launcher_row try_launcher(struct session *s, struct plan plan, const char *source,
                                        struct diagnosis *notes)
{
    struct launcher_row row = {.source = source};
    struct launch launch;
    if (!launch_from(&s->launch.request, as_option(s, source), &launch, &row.problem)) {
        show(notes, report(notes, "undecided", SEVERITY_WARNING, "it was not checked under %s", source), "because",
             "%s", row.problem);
        return row;
    }
    if (text_eq(source, "terminal") && !s->options.root)
        trial_ask_shell(&launch);
    row.environment = launch.environment;
    row.python = launch.python ? launch.python : plan.python ? plan.python->executable : NULL;
    diagnose_settings(notes, launch.environment);
    if (!plan_relaunch(&plan, launch.environment, launch.python, &row.problem)) {
        struct finding *finding =
            report(notes, "env-differs", SEVERITY_ERROR, "%s names a Python that cannot be started", source);
        finding_show(s->arena, finding, "set by", row.problem, launch.python_source);
        finding_offer(s->arena, finding,
                      text_format(s->arena, "choose an interpreter that exists, in %s", launch.python_source), NULL);
        return row;
    }
    row.problem = NULL;
    struct diagnosis *d = diagnose(run_plan(s->arena, plan));
    diagnose_unknown_settings(d);
    row.verdict = verdict_of(d);
    row.deciding = deciding_setting(d, launch.environment);
    return row;
}

static void note_differences(struct session *s, launcher_rows rows, struct diagnosis *notes, names targets)
{
    names failing = {0};
    const struct launcher_row *works = NULL, *fails = NULL;
    vec_each (row, rows) {
        bool bad = row->verdict.diagnosis && findings_count(row->verdict.findings, SEVERITY_ERROR);
        works = !works && row->verdict.diagnosis && !bad ? row : works;
        fails = !fails && bad ? row : fails;
        if (bad)
            vec_push(s->arena, &failing, row->source);
    }
    if (!fails)
        return;
    if (!works) {
        remedy_all(fails->verdict.diagnosis, options_repeat(s, targets));
        vec_each (finding, fails->verdict.findings)
            vec_push(s->arena, &notes->findings, *finding);
        return;
    }
    struct finding *finding = report(notes, "env-differs", SEVERITY_ERROR, "it works under %s, and fails under %s",
                                     works->source, text_list(s->arena, failing, 6));
    show(notes, finding, "fails with", "%s", fails->verdict.findings.items[0]->message);
    if (works->deciding)
        show_setting(notes, finding, "works by", works->deciding);
    if (!text_eq(works->python, fails->python))
        show(notes, finding, "Python", "%s starts %s, and %s starts %s", works->source, works->python, fails->source,
             fails->python);
    s->options.env_from = as_option(s, fails->source);
    s->options.python = fails->python;
    finding_offer(s->arena, finding, "mend it so that it holds under every launcher",
                  text_format(s->arena, "whyload fix%s", options_repeat(s, targets)));
}

enum status command_env(struct session *s)
{
    struct plan plan;
    launcher_rows rows = {0};
    names targets = s->options.words, sources = sources_to_compare(s);
    if (!session_plan(s, targets, &plan))
        return STATUS_UNABLE;
    names installed = targets.len ? targets : frameworks_gpu_modules(&plan);
    if (!targets.len && installed.len && !session_plan(s, targets = names_of(s->arena, installed.items[0]), &plan))
        return STATUS_UNABLE;
    struct diagnosis *notes = diagnose(run_plan(s->arena, plan));
    notes->findings.len = 0;
    diagnose_late_settings(notes);
    vec_each (source, sources)
        vec_push(s->arena, &rows, try_launcher(s, plan, *source, notes));
    note_differences(s, rows, notes, targets);
    struct verdict verdict = {.subject = verdict_of(notes).subject,
                              .findings = findings_sorted(s->arena, notes->findings)};
    report_launchers(&s->printer, &verdict, rows);
    return verdicts_ok(&s->printer, (verdict_list){&verdict, 1, 1}) ? STATUS_OK : STATUS_FOUND;
}
