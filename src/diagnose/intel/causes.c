/* What lies between the SYCL runtime and a device. */
#include "diagnose/vendor.h"
#include "machine/intel/selector.h"

static void check_driver(struct diagnosis *d)
{
    load_problem_list problems = {0};
    vec_each (problem, d->problems)
        if (!(*problem)->claimed && load_problem_is_absence(*problem) &&
            vendor_of_library(d->machine, load_problem_subject(*problem)) == &vendor_intel &&
            vendor_is_driver(d->machine, load_problem_subject(*problem)) && (*problem)->severity != SEVERITY_NOTE &&
            !copies_fit(d->run, load_problem_subject(*problem), NULL, NULL).len)
            vec_push(d->arena, &problems, *problem);
    if (!problems.len)
        return;
    const char *name = load_problem_subject(problems.items[0]);
    struct finding *finding = diagnosis_add(d, CAUSE(driver_missing, DRIVER_LIBRARY_ABSENT),
                                            problems.items[0]->severity, "%s, %s, is not installed",
                                            text_starts(name, "libze_loader") ? "the Level Zero loader"
                                            : text_starts(name, "libze")      ? "Intel's GPU driver"
                                                                              : "a part of Intel's GPU driver",
                                            name);
    finding_claim(d, finding, problems);
    finding->cause->vendor = &vendor_intel;
    show_line(d, finding, EVIDENCE_NOTE, "this library comes from a system package, not from a wheel");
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
                      "Intel's OpenCL driver for the CPU is installed but not registered, so %s %s",
                      build_label(d->arena, build), build->framework->outcome);
    finding->libraries = names_of(d->arena, path_name(driver));
    finding->cause->build = build;
    finding->at_first_use = true;
    show_file(d, finding, EVIDENCE_FOUND, driver);
}

/* Frameworks take only Level Zero's devices, and other SYCL programs may take OpenCL's. */
static void check_backend(struct diagnosis *d, const struct build *build)
{
    const char *selector = run_getenv(d->run, "ONEAPI_DEVICE_SELECTOR");
    if (selector && !selector_leaves_gpus(d->arena, selector, "level_zero"))
        report_hidden(d, &vendor_intel, "ONEAPI_DEVICE_SELECTOR", "level_zero:gpu",
                      build && build->framework->project ? SEVERITY_ERROR : SEVERITY_WARNING,
                      "hides the GPU from programs that use Level Zero");
}

/* A card is taken before integrated graphics, so only a machine with nothing newer is affected. */
static void check_age(struct diagnosis *d, struct view view, struct build *build)
{
    vec_each (gpu, view.gpus)
        if (vendor_intel.runs(d->machine, (names){0}, gpu))
            return;
    struct finding *finding = diagnosis_add(d, CAUSE(gpu_arch_unsupported, view.gpus.items[0].target), SEVERITY_WARNING,
                                            "%s supports Intel GPUs from Arc on, and this machine has only %s",
                                            build_label(d->arena, build), view.gpus.items[0].name);
    show_line(d, finding, EVIDENCE_EFFECT, "work on this GPU may fail or give wrong results");
    finding->cause->build = build;
    finding->cause->vendor = &vendor_intel;
    finding->at_first_use = finding->doubtful = true;
}

static void check_gpus(struct diagnosis *d)
{
    struct build *for_gpu = NULL;
    const struct hardware *hardware = hardware_of(d->machine, &vendor_intel);
    bool has_card = false;
    vec_each (gpu, hardware->gpus)
        has_card |= !gpu->minor;
    vec_each (build, d->run->builds) {
        if (!for_gpu && (*build)->vendor == &vendor_intel && !(*build)->framework->needs_no_gpu)
            for_gpu = *build;
        if ((*build)->framework->needs_no_gpu && !has_card && !run_object(d->run, "libigdrcl.so*"))
            check_processor_device(d, *build);
    }
    bool needs_gpu = for_gpu || !d->run->builds.len;
    if (!has_card && !needs_gpu)
        return;
    struct view view = check_view(d, &vendor_intel, NULL);
    if (view.gpus.len && needs_gpu)
        check_backend(d, for_gpu);
    if (view.gpus.len && for_gpu)
        check_age(d, view, for_gpu);
    if (hardware_has_gpu(hardware) && !hardware->assumed && !hardware->kernel_module && !d->fs->windows &&
        hardware->platform != PLATFORM_WSL)
        diagnosis_add(d, CAUSE(driver_missing, DRIVER_MODULE_NOT_LOADED), SEVERITY_ERROR,
                      "no kernel driver (i915 or xe) is loaded for %s", hardware->gpus.items[0].name)
            ->cause->vendor = &vendor_intel;
}

static void list(const struct plan *plan, struct machine_listing *listing)
{
    const char *driver = hardware_of(plan->machine, &vendor_intel)->windows_driver;
    if (driver)
        listing_add(plan->machine->arena, listing, SECTION_GPUS, "Intel driver", driver);
    listing_add_toolkits(plan, listing, &vendor_intel, "libsycl.so", NULL);
}

const struct vendor_causes causes_of_intel = {.driver = check_driver, .gpu = check_gpus, .list = list};
