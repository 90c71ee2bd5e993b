#include "diagnose/family.h"

static const struct package *package_at(struct diagnosis *d, const struct step *step)
{
    const struct package *package =
        step && step->load && text_has(step->name, "/") ? packages_distribution(d->plan->packages, step->name) : NULL;
    const struct import *module = step ? step->at.module : NULL;
    while (module && (module->in_stdlib || !module->file.path))
        module = module->by;
    return package || !module ? package : packages_distribution(d->plan->packages, module->file.path);
}

static const struct package *affected_of(struct diagnosis *d, const struct cause *cause)
{
    if (cause->code == CODE_MODULE_MISSING)
        return cause->module_missing.importer;
    bool of_its_own = cause->code != CODE_SYMBOL_MISSING && cause_package(cause);
    const struct package *package = of_its_own ? cause_package(cause) : cause->build ? cause->build->package : NULL;
    return package ? package : package_at(d, cause->step);
}

void diagnosis_conclude(struct diagnosis *d)
{
    vec_each (each, d->findings) {
        struct finding *finding = *each;
        if (finding->key)
            continue;
        const struct package *package = finding->cause ? affected_of(d, finding->cause) : NULL;
        finding->package = package ? package->key : finding->package;
        finding->key = finding_key(d->arena, finding);
        finding->doubtful |= finding->code == CODE_UNDECIDED;
        if (finding->severity != SEVERITY_NOTE && finding_is_accepted(d->arena, finding, d->plan->ignored)) {
            show_line(d, finding, EVIDENCE_IGNORED, "it is %s %s, and --ignore accepts it",
                      finding->severity == SEVERITY_ERROR ? "an" : "a", severity_name(finding->severity));
            finding_revise(finding, REVISION_ACCEPTED);
        }
    }
}
