/* What lies between the SYCL runtime and a device. */
#include "diagnose/maker.h"

static void check_driver(struct diagnosis *d)
{
    fault_list faults = {0};
    vec_each (fault, d->faults)
        if (!(*fault)->claimed && fault_is_absence(*fault) &&
            maker_of_library(d->machine, fault_subject(*fault)) == &maker_intel &&
            maker_is_driver(d->machine, fault_subject(*fault)) && (*fault)->severity != SEVERITY_NOTE &&
            !copies_fit(d->run, fault_subject(*fault), NULL, NULL).len)
            vec_push(d->arena, &faults, *fault);
    if (!faults.len)
        return;
    const char *name = fault_subject(faults.items[0]);
    struct finding *finding = diagnosis_add(d, CAUSE(driver_missing, DRIVER_LIBRARY_ABSENT), faults.items[0]->severity,
                                            "%s, %s, is not installed",
                                            text_starts(name, "libze_loader") ? "the Level Zero loader"
                                            : text_starts(name, "libze")      ? "Intel's GPU driver"
                                                                              : "a part of Intel's GPU driver",
                                            name);
    finding_claim(d, finding, faults);
    finding->cause->maker = &maker_intel;
    show_line(d, finding, EVIDENCE_NOTE, "it comes from the system's packages; the wheels stop short of it");
}

/* The wheel brings a driver for the processor, and its own list of drivers is never read. */
static void check_processor_device(struct diagnosis *d, struct build *build)
{
    const char *driver = path_join(d->arena, d->plan->python->prefix, "lib/libintelocl.so");
    vec_each (step, d->run->log.loads)
        if ((*step)->mark.later && (*step)->mark.build == build &&
            (text_has(path_name((*step)->name), "intelocl") || (*step)->failed))
            return;
    if (!fs_is_file(d->fs, driver))
        return;
    substitute_list cure = {0};
    vec_push(d->arena, &cure, {path_name(driver), driver});
    struct finding *finding =
        diagnosis_add(d, CAUSE(library_off_path, cure, .variable = "OCL_ICD_FILENAMES"), SEVERITY_ERROR,
                      "Intel's OpenCL driver for the processor is installed, but nothing names it, so %s %s",
                      build_label(d->arena, build), build->framework->outcome);
    finding->libraries = names_of(d->arena, path_name(driver));
    finding->cause->build = build;
    finding->at_first_use = true;
    show_file(d, finding, EVIDENCE_FOUND, driver);
}

static void check_gpus(struct diagnosis *d)
{
    const struct hardware *hardware = hardware_of(d->machine, &maker_intel);
    bool has_card = false, needs_gpu = !d->run->builds.len;
    vec_each (gpu, hardware->gpus)
        has_card |= !gpu->minor;
    vec_each (build, d->run->builds) {
        needs_gpu |= (*build)->maker == &maker_intel && !(*build)->framework->needs_no_gpu;
        if ((*build)->framework->needs_no_gpu && !has_card && !run_object(d->run, "libigdrcl.so*"))
            check_processor_device(d, *build);
    }
    if (!has_card && !needs_gpu)
        return;
    check_view(d, &maker_intel, NULL);
    if (hardware_has_gpu(hardware) && !hardware->assumed && !hardware->kernel_module)
        diagnosis_add(d, CAUSE(driver_missing, DRIVER_MODULE_NOT_LOADED), SEVERITY_ERROR,
                      "neither i915 nor xe, the kernel's drivers, has taken %s", hardware->gpus.items[0].name)
            ->cause->maker = &maker_intel;
}

static void list(const struct plan *plan, struct machine_listing *listing)
{
    listing_add_toolkits(plan, listing, &maker_intel, "libsycl.so", NULL);
}

const struct maker_causes causes_of_intel = {.driver = check_driver, .gpu = check_gpus, .list = list};
