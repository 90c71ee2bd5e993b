/* Which line of a job script causes a finding. */
#include "diagnose/launchers.h"

/* What the line does to the files is not modelled. */
static void leave_undecided(struct diagnosis *d, const struct mishap *mishap)
{
    bool (*concerns)(const struct finding *) =
        mishap->kind == MISHAP_STAGES_LIBRARIES ? is_library_failure : is_module_failure;
    diagnose_undecided_by(
        d, concerns, &mishap->place,
        mishap->kind == MISHAP_INSTALLS
            ? "the job installs packages first, which may fix this"
            : text_format(d->arena, "the job first writes to a directory on %s, which may fix this", mishap->subject));
}

static void report_mishap(struct diagnosis *d, const struct mishap *mishap)
{
    const char *outcome = mishap->ends_job ? "so `set -e` ends the job there" : "and the job goes on without it";
    enum severity severity = mishap->ends_job ? SEVERITY_ERROR : SEVERITY_WARNING;
    struct finding *finding =
        mishap->kind == MISHAP_MODULE
            ? diagnosis_add(d, CAUSE(env_typo, &mishap->place, REPAIR_MODULE, mishap->subject), severity,
                            "`module load` fails for %s, %s", mishap->subject, outcome)
        : mishap->kind == MISHAP_SOURCE
            ? diagnosis_add(d, CAUSE(env_typo, &mishap->place, REPAIR_PATH), severity, "%s does not exist, %s",
                            mishap->subject, outcome)
            : diagnosis_add(d, CAUSE(env_ignored, &mishap->place, REPAIR_HOOK, mishap->subject), severity,
                            "`%s activate` fails in a script that has not set %s up, %s", mishap->subject,
                            mishap->subject, outcome);
    finding->stops_import = mishap->ends_job;
    show_setting(d, finding, EVIDENCE_AT, &mishap->place);
}

static void show_rule(struct diagnosis *d, struct finding *finding, const struct environment *rule)
{
    finding->cause->withheld_by = rule;
    show_line(d, finding, EVIDENCE_NOTE, "srun gets none of the script's environment variables, because of");
    show_setting(d, finding, EVIDENCE_CONTINUED, rule);
}

static void report_no_path(struct diagnosis *d, const struct mishap *mishap, const struct environment *rule)
{
    struct finding *finding = diagnosis_add(d, CAUSE(env_not_exported, rule), SEVERITY_ERROR,
                                            "srun does not find %s, because the step has no PATH", mishap->subject);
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
        if (mishap->kind >= MISHAP_INSTALLS)
            leave_undecided(d, mishap);
        else if (mishap->kind == MISHAP_NO_PATH)
            report_no_path(d, mishap, step->step_rule);
        else
            report_mishap(d, mishap);
}
