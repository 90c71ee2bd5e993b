/* A framework that was built for no GPU, or for those of another maker: cpu-only-build, gpu-arch-unsupported. */
#include "diagnose/maker.h"

static bool is_target(struct diagnosis *d, const struct build *build)
{
    vec_each (target, d->plan->targets)
        if (target->kind == TARGET_MODULE && text_starts(target->name, build->framework->module))
            return true;
    const struct import *module = log_module(&d->run->log, build->framework->module);
    return text_eq(module->by->name, "__main__");
}

static bool has_builds_for(struct diagnosis *d, const struct framework *framework, const struct maker *maker)
{
    bool found = maker == makers[0];
    vec_each (row, *machine_table(d->machine, "releases"))
        found |= text_eq(row_get(row, "project"), framework->project) && text_eq(row_get(row, "vendor"), maker->name);
    return found;
}

/* A package that uses a framework for some side task is not asking for a GPU. */
static void check_cpu_only(struct diagnosis *d, struct build *build, gpu_list gpus)
{
    vec_each (finding, d->findings)
        if ((*finding)->code == CODE_PACKAGES_COLLIDE && (*finding)->cause->build == build)
            return;
    bool matters =
        gpus.len && has_builds_for(d, build->framework, gpus.items[0].maker) && (is_target(d, build) || !d->uses_gpu);
    struct finding *finding = diagnosis_add(d, CAUSE(cpu_only_build, 0), matters ? SEVERITY_ERROR : SEVERITY_NOTE,
                                            "%s was built without GPU support", build_label(d->arena, build));
    if (matters)
        show_line(d, finding, EVIDENCE_UNUSED, "%s", gpus.items[0].name);
    finding->cause->build = build;
    finding->cause->maker = gpus.len ? gpus.items[0].maker : NULL;
}

/* To replace the build could break it for a card that is there. */
static void report_unseen(struct diagnosis *d, const struct build *build, const struct gpu *other)
{
    struct finding *finding =
        diagnosis_add(d, CAUSE(undecided, 0), SEVERITY_WARNING,
                      "%s was built for %s's GPUs (%s), and whyload cannot tell whether this machine has one",
                      build_label(d->arena, build), build->maker->name, build->maker->toolkit);
    show_line(d, finding, EVIDENCE_NOTE, "this build cannot use the %s; name the GPU that you mean with --gpu",
              other->name);
    finding->at_first_use = true;
}

/* Of the GPUs that are here one will do, and of those that are named each must. */
static void check_maker(struct diagnosis *d, struct build *build, gpu_list gpus)
{
    const struct gpu *other = NULL;
    bool served = false;
    vec_each (gpu, gpus) {
        other = other || gpu->maker == build->maker ? other : gpu;
        served |= gpu->maker == build->maker;
    }
    served |=
        hardware_of(d->machine, build->maker)->device_files && hardware_has_gpu(hardware_of(d->machine, build->maker));
    if (!other || (served && !d->machine->assumed_gpus.len) || build->framework->needs_no_gpu || build_is_condemned(d))
        return;
    if (hardware_of(d->machine, build->maker)->unseen) {
        report_unseen(d, build, other);
        return;
    }
    struct finding *finding =
        diagnosis_add(d, CAUSE(gpu_arch_unsupported, other->target), SEVERITY_ERROR,
                      "%s was built for %s's GPUs (%s), and has no code for %s", build_label(d->arena, build),
                      build->maker->name, build->maker->toolkit, gpu_label(d->arena, other));
    finding->cause->build = build;
    finding->cause->maker = other->maker;
}

void diagnose_builds(struct diagnosis *d)
{
    gpu_list gpus = d->run->builds.len ? hardware_usable(d->machine) : (gpu_list){0};
    vec_each (build, d->run->builds) {
        if ((*build)->accelerator == ACCELERATOR_NONE)
            check_cpu_only(d, *build, gpus);
        else if ((*build)->maker)
            check_maker(d, *build, gpus);
    }
    diagnose_translation(d);
}
