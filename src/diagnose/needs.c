/* module-missing, for a module that a package needs only at first use. */
#include "diagnose/family.h"

static void report_need(struct diagnosis *d, struct build *build, const struct step *step)
{
    const char *feature = step->mark.purpose->feature, *who = build_label(d->arena, build);
    enum severity severity = step->reachability > REACH_MAYBE    ? SEVERITY_NOTE
                             : step->reachability == REACH_MAYBE ? SEVERITY_WARNING
                             : step->mark.any_device             ? SEVERITY_ERROR
                                                     : gpu_severity(d, build->vendor ? build->vendor : d->run->vendor);
    struct finding *finding =
        diagnosis_add(d, CAUSE(module_missing, .name = step->name, .importer = build->package), severity,
                      "%s needs the module %s%s%s, which is not installed for this Python", who, step->name,
                      feature ? " for " : "", feature ? feature : "");
    const char *error = text_format(d->arena, "ModuleNotFoundError: No module named '%s'", step->name);
    show_line(d, finding, EVIDENCE_PYTHON_SAYS, "%s",
              text_replace(d->arena,
                           text_replace(d->arena, step->mark.says ? step->mark.says : error, "{name}", step->name),
                           "{error}", error));
    if (step->mark.later)
        show_line(d, finding, EVIDENCE_WHEN, "%s", step->mark.any_device ? "at first use" : "at first use of the GPU");
    finding->cause->build = build;
    finding->cause->step = step;
    finding->at_first_use = step->mark.later;
    finding->stops_import = !step->mark.later && severity == SEVERITY_ERROR;
}

static bool is_reported(const struct diagnosis *d, const char *module)
{
    vec_each (finding, d->findings)
        if ((*finding)->code == CODE_MODULE_MISSING && text_eq((*finding)->cause->module_missing.name, module))
            return true;
    return false;
}

void diagnose_needs(struct diagnosis *d)
{
    vec_each (build, d->run->all_builds)
        vec_each (step, (*build)->absent_modules)
            if (!is_reported(d, (*step)->name))
                report_need(d, *build, *step);
}
