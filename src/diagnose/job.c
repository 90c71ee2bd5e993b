/* Which line of a job script is at fault. */
#include "diagnose/launchers.h"

static void soften_for_installation(struct diagnosis *d, const struct mishap *mishap)
{
    bool any = false;
    vec_each (each, d->findings) {
        struct finding *finding = *each;
        if (finding->severity != SEVERITY_ERROR ||
            (finding->code != CODE_MODULE_MISSING && finding->code != CODE_PACKAGE_MISMATCH))
            continue;
        finding_revise(finding, REVISION_MAY_BE_CURED);
        any = true;
    }
    if (any)
        show_setting(d,
                     diagnosis_add(d, CAUSE(undecided, 0), SEVERITY_WARNING,
                                   "the job installs packages first, and that may mend it"),
                     EVIDENCE_NOT_FOLLOWED, &mishap->place);
}

static void report_mishap(struct diagnosis *d, const struct mishap *mishap)
{
    const char *outcome = mishap->ends_job ? "so `set -e` ends the job there" : "and the job goes on without it";
    enum severity severity = mishap->ends_job ? SEVERITY_ERROR : SEVERITY_WARNING;
    struct finding *finding =
        mishap->kind == MISHAP_MODULE
            ? diagnosis_add(d, CAUSE(env_typo, &mishap->place, MEND_MODULE, mishap->subject), severity,
                            "the module program will not load %s, %s", mishap->subject, outcome)
        : mishap->kind == MISHAP_SOURCE
            ? diagnosis_add(d, CAUSE(env_typo, &mishap->place, MEND_PATH), severity, "%s is not there, %s",
                            mishap->subject, outcome)
            : diagnosis_add(d, CAUSE(env_ignored, &mishap->place, MEND_HOOK, mishap->subject), severity,
                            "`%s activate` fails in a script that has not set %s up, %s", mishap->subject,
                            mishap->subject, outcome);
    finding->stops_import = mishap->ends_job;
    show_setting(d, finding, EVIDENCE_AT, &mishap->place);
}

static void show_rule(struct diagnosis *d, struct finding *finding, const struct environment *rule)
{
    finding->cause->withheld_by = rule;
    show_line(d, finding, EVIDENCE_NOTE, "srun gets none of the script's variables, because of");
    show_setting(d, finding, EVIDENCE_CONTINUED, rule);
}

static void report_no_path(struct diagnosis *d, const struct mishap *mishap, const struct environment *rule)
{
    struct finding *finding = diagnosis_add(d, CAUSE(env_not_exported, rule), SEVERITY_ERROR,
                                            "srun starts %s with no PATH, and so does not find it", mishap->subject);
    finding->stops_import = true;
    show_said(d, finding, "Slurm", "execve(): %s: No such file or directory", mishap->subject);
    show_rule(d, finding, rule);
    show_setting(d, finding, EVIDENCE_AT, &mishap->place);
}

static size_t count_errors_with(struct diagnosis *d, const struct environment *environment)
{
    struct plan plan = *d->plan;
    const char *problem;
    return plan_relaunch(&plan, environment, NULL, &problem)
               ? findings_count(diagnose(run_plan(d->arena, plan))->findings, SEVERITY_ERROR)
               : SIZE_MAX;
}

void diagnose_job(struct diagnosis *d)
{
    const struct launch *step = &d->machine->launch;
    size_t errors = findings_count(d->findings, SEVERITY_ERROR);
    bool withheld = errors && step->step_rule && count_errors_with(d, step->before_step) < errors;
    vec_each (each, d->findings) {
        struct finding *finding = *each;
        if (finding->severity == SEVERITY_NOTE || !step->place.file)
            continue;
        if (withheld && finding->severity == SEVERITY_ERROR)
            show_rule(d, finding, step->step_rule);
        for (const struct mishap *mishap = step->mishaps; mishap; mishap = mishap->earlier)
            if (mishap->kind < MISHAP_NO_PATH && finding->severity == SEVERITY_ERROR)
                show_setting(d, finding, EVIDENCE_AFTER_FAILED, &mishap->place);
        show_setting(d, finding, EVIDENCE_STARTED_BY, &step->place);
    }
    for (const struct mishap *mishap = step->mishaps; mishap; mishap = mishap->earlier)
        if (mishap->kind == MISHAP_INSTALLS)
            soften_for_installation(d, mishap);
        else if (mishap->kind == MISHAP_NO_PATH)
            report_no_path(d, mishap, step->step_rule);
        else
            report_mishap(d, mishap);
}
