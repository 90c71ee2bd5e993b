/* A real failure that no step explains is judged by its words alone. */
#include "diagnose/family.h"
#include "explain/explain.h"
#include "trial/drift.h"

struct evidence task_evidence(struct arena *arena, const struct task *task, enum evidence_kind kind)
{
    const char *type = text_format(arena, "%.*s (its message is left out of this report)",
                                   (int)strcspn(task->error, ":"), task->error);
    return (struct evidence){.kind = kind, .text = task->error, .for_public = task->state == TASK_FAILED ? type : NULL};
}

static const char *what_drifted(struct arena *arena, struct drift drift)
{
    const struct package *provider = drift.provider;
    const char *here = text_format(arena, "%s %s", provider->name, provider->version);
    if (drift.kind == DRIFT_VERSION_TEST && drift.requirement)
        return text_format(arena, "needs %s, but %s is installed", requirement_bounds(arena, drift.requirement), here);
    if (drift.kind == DRIFT_VERSION_TEST)
        return text_format(arena, "tests the version of %s, and refuses %s", provider->name, here);
    return text_format(arena, "calls %s with arguments that %s does not take",
                       drift.wanted.name ? drift.wanted.name : "a function", here);
}

struct finding *drift_report(struct diagnosis *d, struct drift drift)
{
    const struct package *importer = drift.importer;
    if (drift.kind == DRIFT_LACK)
        return report_lack(d, importer, drift.provider, drift.wanted, SEVERITY_ERROR);
    struct cause cause = CAUSE(package_mismatch, .package = importer, .companion = drift.provider,
                               .requirement = drift.requirement, .wanted = drift.wanted);
    return diagnosis_add(d, cause, SEVERITY_ERROR, "%s %s",
                         importer ? text_format(d->arena, "%s %s", importer->name, importer->version) : "your code",
                         what_drifted(d->arena, drift));
}

/* The package whose code raised the error, or NULL. */
static struct package *raiser_of(struct diagnosis *d, const struct trial *trial)
{
    struct package *package = NULL;
    vec_each (name, trial->seen.through) {
        const struct import *top = log_module(&d->run->log, module_top_name(d->arena, *name));
        struct package *owner = top ? packages_distribution(d->plan->packages, top->file.path) : NULL;
        package = owner ? owner : package;
    }
    return package;
}

/* The words are those of this very environment, so there is nowhere else to look. */
static void adopt(struct diagnosis *d, struct finding *finding)
{
    size_t kept = 0;
    vec_each (fix, finding->fixes)
        if (!fix->looks_further)
            finding->fixes.items[kept++] = *fix;
    finding->fixes.len = kept;
    vec_each (evidence, finding->evidence)
        if (evidence->kind == EVIDENCE_THE_LOG_SAYS)
            evidence->kind = EVIDENCE_PYTHON_SAYS;
    finding->doubtful = false;
    vec_push(d->arena, &d->findings, finding);
}

static void report_unknown(struct diagnosis *d, const struct trial *trial, const struct task *task)
{
    struct drift drift =
        task_is_import(task) && task->state == TASK_FAILED ? trial_drift(d->plan, trial) : (struct drift){0};
    struct cause cause = CAUSE(import_failed, task->state == TASK_HUNG           ? ENDED_BY_HANG
                                              : text_has(task->error, "Illegal") ? ENDED_BY_INSTRUCTION
                                              : text_eq(task->kind, "compile")   ? ENDED_BY_SYNTAX
                                              : drift.importer                   ? ENDED_BETWEEN_PACKAGES
                                                                                 : ENDED_BY_ERROR);
    const char *what = text_eq(task->kind, "compile") ? text_format(d->arena, "reading %s", path_name(task->what))
                       : text_among(task->kind, "from attribute build")
                           ? text_format(d->arena, "`%s`", task_title(d->arena, task))
                           : text_format(d->arena, "%s %s", task_is_import(task) ? "importing" : "trying",
                                         fs_spelt(d->fs, task->what));
    struct finding *finding = diagnosis_add(d, cause, SEVERITY_ERROR, "%s %s", what,
                                            task->state == TASK_HUNG      ? "hangs"
                                            : task->state == TASK_CRASHED ? "crashes Python"
                                                                          : "raises an error");
    vec_push(d->arena, &finding->evidence,
             task_evidence(d->arena, task, task->state == TASK_FAILED ? EVIDENCE_PYTHON_SAYS : EVIDENCE_ENDED_WITH));
    if (drift.importer)
        show_line(d, finding, EVIDENCE_MAY_BE, "%s %s does not work with %s %s", drift.importer->name,
                  drift.importer->version, drift.provider->name, drift.provider->version);
    if (trial->seen.loading)
        show_file_briefly(d, finding, EVIDENCE_LOADING, trial->seen.loading);
    else if (task->state != TASK_FAILED && trial->seen.through.len)
        show_line(d, finding, EVIDENCE_IMPORTING, "%s", vec_last(trial->seen.through));
}

void trial_report_surprise(struct diagnosis *d, const struct trial *trial, const struct task *task)
{
    size_t before = d->findings.len;
    struct package *raiser = task_is_import(task) ? raiser_of(d, trial) : NULL;
    if (task->state != TASK_HUNG) {
        struct explainer *explainer = explain_start(d->machine);
        explain_feed(explainer, task->output);
        finding_list known = explain_finish(explainer).findings;
        vec_each (finding, known)
            if ((*finding)->severity == SEVERITY_ERROR)
                adopt(d, *finding);
    }
    if (d->findings.len == before)
        report_unknown(d, trial, task);
    for (size_t i = before; i < d->findings.len; i++) {
        finding_revise(d->findings.items[i], task_is_import(task) ? REVISION_STOPPED_IMPORT : REVISION_FAILED_TASK);
        if (!task_is_import(task) && !text_among(task->kind, "build gpu call") &&
            gpu_severity(d, d->run->vendor) != SEVERITY_ERROR)
            finding_revise(d->findings.items[i], REVISION_NOT_ESSENTIAL);
        d->findings.items[i]->package = raiser ? raiser->key : NULL;
    }
}
