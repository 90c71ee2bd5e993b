/* A framework that was built for no GPU, or for those of another vendor: cpu-only-build, gpu-arch-unsupported. */
#include "diagnose/vendor.h"
#include "packages/origins.h"

static bool is_target(struct diagnosis *d, const struct build *build)
{
    vec_each (target, d->plan->targets)
        if (target->kind == TARGET_MODULE && text_starts(target->name, build->framework->module))
            return true;
    const struct import *module = log_module(&d->run->log, build->framework->module);
    return module && module->by && text_eq(module->by->name, "__main__");
}

static const struct gpu_build *way_for(struct diagnosis *d, const struct build *build, const char *vendor)
{
    return package_gpu_build(d->plan, build,
                             names_of(d->arena, text_format(d->arena, "gpu.vendor=%s", text_lower(d->arena, vendor))));
}

/* Every GPU package serves the usual vendor. A way that would be the same for any vendor is meant for that one. */
static bool has_builds_for(struct diagnosis *d, const struct build *build, const struct vendor *vendor)
{
    if (vendor == vendors[0])
        return true;
    vec_each (row, *machine_table(d->machine, "releases"))
        if (text_eq(row_get(row, "project"), build->framework->project) &&
            text_eq(row_get(row, "vendor"), vendor->name))
            return true;
    const struct gpu_build *own = way_for(d, build, vendor->name), *any = own ? way_for(d, build, "any") : NULL;
    return own && (!any || !text_eq(names_join(d->arena, own->install, " "), names_join(d->arena, any->install, " ")) ||
                   !text_eq(names_join(d->arena, own->source.variables, " "),
                            names_join(d->arena, any->source.variables, " ")));
}

/* An extension of a framework can use the GPU only once the framework does. */
static bool stands_on_cpu_build(struct diagnosis *d, const struct build *build)
{
    vec_each (object, d->run->process->objects) {
        if (run_build_of(d->run, (*object)->path) != build)
            continue;
        vec_each (need, (*object)->needs) {
            const struct build *other = (*need)->to ? run_build_of(d->run, (*need)->to->path) : NULL;
            if (other && other != build && other->accelerator == ACCELERATOR_NONE)
                return true;
        }
    }
    return false;
}

/* A package that uses another for some side task is not asking for a GPU. */
static enum severity cpu_only_severity(struct diagnosis *d, const struct build *build)
{
    if (stands_on_cpu_build(d, build))
        return SEVERITY_NOTE;
    if (build->framework->mostly_cpu)
        return is_target(d, build) ? SEVERITY_WARNING : SEVERITY_NOTE;
    return is_target(d, build) || !d->uses_gpu ? SEVERITY_ERROR : SEVERITY_NOTE;
}

static void check_cpu_only(struct diagnosis *d, struct build *build, gpu_list gpus)
{
    const struct gpu *unused = NULL;
    vec_each (finding, d->findings)
        if ((*finding)->code == CODE_PACKAGES_COLLIDE && (*finding)->cause->build == build)
            return;
    vec_each (gpu, gpus)
        unused = unused || !has_builds_for(d, build, gpu->vendor) ? unused : gpu;
    enum severity severity = unused && !build->switched_off ? cpu_only_severity(d, build) : SEVERITY_NOTE;
    struct finding *finding = diagnosis_add(d, CAUSE(cpu_only_build, 0), severity, "%s was built without GPU support",
                                            build_label(d->arena, build));
    if (severity != SEVERITY_NOTE)
        show_line(d, finding, EVIDENCE_UNUSED, "%s", unused->name);
    finding->cause->build = build;
    finding->cause->vendor = unused ? unused->vendor : gpus.len ? gpus.items[0].vendor : NULL;
}

/* To replace the build could break it for a card that is there. */
static void report_unseen(struct diagnosis *d, const struct build *build, const struct gpu *other)
{
    struct finding *finding =
        diagnosis_add(d, CAUSE(undecided, 0), SEVERITY_WARNING,
                      "%s was built for %s's GPUs (%s), and whyload cannot tell whether this machine has one",
                      build_label(d->arena, build), build->vendor->name, build->vendor->toolkit);
    show_line(d, finding, EVIDENCE_NOTE, "this build cannot use the %s; name the GPU that you mean with --gpu",
              other->name);
    finding->at_first_use = true;
}

/* Of the GPUs that are here one will do, and of those that are named each must. */
static void check_vendor(struct diagnosis *d, struct build *build, gpu_list gpus)
{
    const struct gpu *other = NULL;
    bool served = false;
    vec_each (gpu, gpus) {
        other = other || gpu->vendor == build->vendor ? other : gpu;
        served |= gpu->vendor == build->vendor;
    }
    served |= hardware_of(d->machine, build->vendor)->device_files &&
              hardware_has_gpu(hardware_of(d->machine, build->vendor));
    if (!other || (served && !d->machine->assumed_gpus.len) || build->framework->needs_no_gpu || build_is_condemned(d))
        return;
    if (hardware_of(d->machine, build->vendor)->unseen) {
        report_unseen(d, build, other);
        return;
    }
    struct finding *finding =
        diagnosis_add(d, CAUSE(gpu_arch_unsupported, other->target), SEVERITY_ERROR,
                      "%s was built for %s's GPUs (%s), and has no code for %s", build_label(d->arena, build),
                      build->vendor->name, build->vendor->toolkit, gpu_label(d->arena, other));
    finding->cause->build = build;
    finding->cause->vendor = other->vendor;
}

void diagnose_builds(struct diagnosis *d)
{
    gpu_list gpus = d->run->builds.len ? hardware_usable(d->machine) : (gpu_list){0};
    vec_each (build, d->run->builds) {
        if ((*build)->accelerator == ACCELERATOR_NONE)
            check_cpu_only(d, *build, gpus);
        else if ((*build)->vendor)
            check_vendor(d, *build, gpus);
    }
    diagnose_translation(d);
}
