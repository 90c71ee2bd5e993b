/* What the vendors' families share: gpu-hidden, and whose turn it is. */
#include "diagnose/vendor.h"

#define CAUSES_LISTED(name) &causes_of_##name,

const struct vendor_causes *causes_of(const struct vendor *vendor)
{
    static const struct vendor_causes *const all[] = {VENDORS(CAUSES_LISTED)};
    return all[vendor->index];
}

void diagnose_drivers(struct diagnosis *d)
{
    for (size_t i = 0; i < VENDOR_COUNT; i++)
        if (causes_of(vendors[i])->driver)
            causes_of(vendors[i])->driver(d);
}

void diagnose_gpu_libraries(struct diagnosis *d)
{
    for (size_t i = 0; i < VENDOR_COUNT; i++)
        if (causes_of(vendors[i])->libraries)
            causes_of(vendors[i])->libraries(d);
}

void diagnose_gpus(struct diagnosis *d)
{
    for (size_t i = 0; i < VENDOR_COUNT && d->uses_gpu; i++)
        if (d->run->uses[i] || vendors[i] == d->run->vendor)
            causes_of(vendors[i])->gpu(d);
}

struct finding *report_hidden(struct diagnosis *d, const struct vendor *vendor, const char *variable, const char *meant,
                              enum severity severity, const char *effect)
{
    const char *list = environment_get(d->run->variables, variable);
    struct finding *finding = diagnosis_add(d, CAUSE(gpu_hidden, HIDDEN_BY_VARIABLE, variable, .value = meant),
                                            severity, "%s is set to '%s', which %s", variable, list, effect);
    finding->cause->vendor = vendor;
    vec_each (step, d->run->log.steps)
        if ((*step)->kind == STEP_VARIABLE && text_eq((*step)->name, variable))
            show_import(d, finding, (*step)->at, list);
    return finding;
}

/* A container that has the device files and may not use them has lost its grant, or never had one. */
static void report_withheld(struct diagnosis *d, const struct vendor *vendor)
{
    const struct hardware *hardware = hardware_of(d->machine, vendor);
    struct finding *finding = diagnosis_add(d, CAUSE(gpu_hidden, .by = HIDDEN_BY_CGROUP), SEVERITY_ERROR,
                                            "the machine has a GPU, but this %s may not use it",
                                            hardware->container ? "container" : "job or session");
    show_line(d, finding, EVIDENCE_BECAUSE, "its cgroup denies every %s GPU", vendor->name);
    finding->cause->vendor = vendor;
}

static void check_devices(struct diagnosis *d, const struct vendor *vendor, struct view view, const char *control)
{
    const struct hardware *hardware = hardware_of(d->machine, vendor);
    const char *missing = control && !hardware->device_files ? control : NULL, *denied = NULL;
    if (hardware->withheld && !(missing && hardware->container)) {
        report_withheld(d, vendor);
        return;
    }
    if (!missing && (!view.gpus.len || !hardware->device_files))
        missing = hardware->gpus.items[0].device;
    vec_each (gpu, view.gpus)
        denied =
            gpu->device && fs_exists(d->fs, gpu->device) && !fs_may_open(d->fs, gpu->device) ? gpu->device : denied;
    denied = control && hardware->device_files && !fs_may_open(d->fs, control) ? control : denied;
    struct finding *finding = NULL;
    if (missing && hardware->container && !findings_count(d->findings, SEVERITY_ERROR)) {
        finding = diagnosis_add(d, CAUSE(gpu_hidden, .by = HIDDEN_BY_CONTAINER), gpu_severity(d, vendor),
                                "the host has a GPU, but its device files were not passed into this container");
        show_file(d, finding, EVIDENCE_MISSING, missing);
    } else if (denied) {
        finding = diagnosis_add(d, CAUSE(gpu_hidden, .by = HIDDEN_BY_PERMISSION, .device = denied),
                                gpu_severity(d, vendor), "this user may not open the GPU's device files");
        show_file(d, finding, EVIDENCE_DENIED, denied);
    }
    if (finding)
        finding->cause->vendor = vendor;
}

struct view check_view(struct diagnosis *d, const struct vendor *vendor, const char *control)
{
    const struct hardware *hardware = hardware_of(d->machine, vendor);
    struct view view = hardware_view(d->machine, vendor, d->run->variables);
    if (view.hidden_by)
        report_hidden(d, vendor, view.hidden_by, view.meant, gpu_severity(d, vendor),
                      view.meant ? "names a GPU twice, and so hides every GPU" : "hides every GPU");
    else if (hardware_has_gpu(hardware) && !hardware->assumed && hardware->kernel_module)
        check_devices(d, vendor, view, control);
    return hardware->withheld ? (struct view){0} : view;
}

bool build_is_condemned(const struct diagnosis *d)
{
    vec_each (finding, d->findings)
        if ((*finding)->severity == SEVERITY_ERROR && (*finding)->cause->build &&
            ((*finding)->code == CODE_GPU_ARCH_UNSUPPORTED || (*finding)->code == CODE_DRIVER_TOO_OLD))
            return true;
    return false;
}

enum severity severity_for(struct view view, const struct gpu *gpu, bool another_fits)
{
    bool spare = view.ranked ? !text_eq(gpu->target, view.gpus.items[0].target) && view.gpus.items[0].target
                             : gpu->minor && !view.chosen && another_fits;
    return view.guessed || spare ? SEVERITY_WARNING : SEVERITY_ERROR;
}
