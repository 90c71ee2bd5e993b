/* The NVIDIA driver: driver-missing, driver-stub, driver-mismatch, driver-too-old. */
#include "diagnose/nvidia/causes.h"
#include "loader/dyld.h"
#include "machine/nvidia/catalog.h"
#include "machine/nvidia/hardware.h"
#include "machine/nvidia/origin.h"
#include "packages/reader.h"

static const struct object *loaded_driver(struct diagnosis *d)
{
    vec_each (object, d->run->process->objects)
        if (text_eq(image_soname((*object)->image), vendor_driver_name(d->machine, &vendor_nvidia)) &&
            (*object)->when != WHEN_OPTIONAL)
            return *object;
    return NULL;
}

/* A real driver that suits the kernel module, other than `except`. */
static const char *right_driver(struct diagnosis *d, const struct object *except)
{
    const char *kernel = nvidia_hardware(d->machine)->kernel_module;
    names copies = copies_fit(d->run, "libcuda.so.1", NULL, NULL);
    vec_each (copy, copies) {
        const struct image *image = image_open(&d->machine->images, *copy);
        struct driver_library library = driver_library_read(d->machine, image);
        bool suits = kernel ? text_eq(library.version, kernel) : text_has(*copy, "/wsl/");
        if (suits && !library.stub && text_eq(path_name(*copy), "libcuda.so.1") && (!except || image != except->image))
            return *copy;
    }
    return NULL;
}

static struct wrong_driver wrong_driver(struct diagnosis *d, const struct object *driver)
{
    const struct attempt *how = &driver->first_need->how;
    const char *right = right_driver(d, driver);
    struct wrong_driver wrong = {.path = driver->path,
                                 .rival.entry = how->via == VIA_LD_LIBRARY_PATH ? how->entry : NULL};
    if (right)
        vec_push(d->arena, &wrong.rival.cure, {"libcuda.so.1", right});
    return wrong;
}

static void show_driver(struct diagnosis *d, struct finding *finding, const struct object *driver)
{
    substitute_list cure = cause_cure(finding->cause);
    show_file_found(d, finding, EVIDENCE_IN_USE, driver->image->file->path, &driver->first_need->how);
    vec_last(finding->evidence).path = driver->path;
    names_add_once(d->arena, &finding->libraries, "libcuda.so.1");
    if (cure.len)
        show_file(d, finding, EVIDENCE_RIGHT_ONE, cure.items[0].path);
}

static enum driver_absence why_no_driver(struct diagnosis *d, const struct hardware *hardware)
{
    if (!hardware_has_gpu(hardware))
        return DRIVER_NO_GPU;
    if (d->fs->windows)
        return DRIVER_NOT_INSTALLED;
    return hardware->container                  ? DRIVER_NOT_PASSED_IN
           : hardware->platform == PLATFORM_WSL ? DRIVER_NOT_IN_WSL
                                                : DRIVER_NOT_INSTALLED;
}

static const char *absence_in_words(struct diagnosis *d, const struct hardware *hardware, enum driver_absence why)
{
    const char *bound = hardware_has_gpu(hardware) ? hardware->gpus.items[0].bound_to : NULL;
    if (why == DRIVER_NO_GPU)
        return d->fs->windows ? "the import needs the NVIDIA driver, which is not installed"
                              : "the import needs the NVIDIA driver, and this machine has no NVIDIA GPU";
    if (why == DRIVER_NOT_PASSED_IN)
        return "the host's NVIDIA driver was not passed into this container";
    if (why == DRIVER_NOT_IN_WSL)
        return "the NVIDIA driver of Windows is not visible in WSL";
    if (d->fs->windows)
        return "the NVIDIA driver is not installed";
    if (hardware->kernel_module)
        return text_format(d->arena, "the NVIDIA kernel module %s is loaded, but its CUDA library is not installed",
                           hardware->kernel_module);
    return bound && !text_eq(bound, "nvidia")
               ? text_format(d->arena, "the GPU is held by the %s driver, not by NVIDIA's", bound)
               : "there is an NVIDIA GPU, but its driver is not installed or not loaded";
}

static void check_absence(struct diagnosis *d, const struct hardware *hardware)
{
    load_problem_list problems = {0};
    vec_each (problem, d->problems)
        if (!(*problem)->claimed && load_problem_is_absence(*problem) &&
            text_eq(catalog_product(d->machine, load_problem_subject(*problem)), "driver"))
            vec_push(d->arena, &problems, *problem);
    if (!problems.len)
        return;
    struct load_problem *first = problems.items[0];
    bool quiet = hardware->assumed || first->severity == SEVERITY_NOTE ||
                 (first->step->mark.later && !hardware_has_gpu(hardware));
    if (!quiet && (right_driver(d, NULL) || first->failure->kind == FAILURE_REFUSED) &&
        !text_eq(load_problem_subject(first), "libcuda.so"))
        return;
    if (quiet) {
        vec_each (problem, problems)
            (*problem)->claimed = true;
        return;
    }
    enum driver_absence why = why_no_driver(d, hardware);
    struct finding *finding =
        diagnosis_add(d, CAUSE(driver_missing, why), first->severity, "%s", absence_in_words(d, hardware, why));
    finding_claim(d, finding, problems);
    show_line(d, finding, EVIDENCE_NOTE, "%s comes with the driver, not with CUDA or any Python package",
              load_problem_subject(first));
}

struct finding *nvidia_report_forward(struct diagnosis *d, enum forward forward, const struct gpu *gpu,
                                      const char *version, const char *module)
{
    bool refused = forward == FORWARD_REFUSED;
    struct finding *finding =
        diagnosis_add(d, CAUSE(driver_mismatch, .path = NULL), refused ? SEVERITY_ERROR : SEVERITY_WARNING,
                      "CUDA's compatibility driver %s is loaded in place of driver %s, and %s on the %s", version,
                      module, refused ? "does not work" : "may not work", gpu->name);
    show_said(d, finding, "CUDA", "error 804: forward compatibility was attempted on non supported HW");
    show_line(d, finding, EVIDENCE_NOTE, "NVIDIA allows that only on data centre GPUs and a few RTX cards for servers");
    finding->doubtful = !refused;
    finding->at_first_use = true;
    return finding;
}

static void check_library(struct diagnosis *d, const struct hardware *hardware, const struct object *driver)
{
    struct driver_library library = driver_library_read(d->machine, driver->image);
    struct finding *finding = NULL;
    /* The host's driver takes the place of an image's own, unless a variable leads to that. */
    bool stays = d->machine->launch.request.container && driver->first_need->how.via == VIA_LD_LIBRARY_PATH;
    const char *module = !hardware->assumed ? hardware->kernel_module : stays ? hardware->driver : NULL;
    /* On WSL a container is given Windows' own library under a plain name; a Linux driver's has a number. */
    if (library.stub) {
        finding = diagnosis_add(d, CAUSE(driver_stub, .path = NULL), gpu_severity(d, &vendor_nvidia),
                                "the CUDA toolkit's stub library is loaded in place of the NVIDIA driver");
        finding->cause->driver_stub = wrong_driver(d, driver);
        show_said(d, finding, "CUDA", "error 34: CUDA driver is a stub library");
    } else if (hardware->platform == PLATFORM_WSL && !text_has(driver->image->file->path, "/wsl/") &&
               (library.version || !hardware->container)) {
        finding = diagnosis_add(d, CAUSE(driver_mismatch, .path = NULL), gpu_severity(d, &vendor_nvidia),
                                "a Linux driver inside WSL hides the one that Windows provides");
        finding->cause->driver_mismatch = wrong_driver(d, driver);
        finding->cause->driver_mismatch.inside_wsl = true;
    } else if ((hardware->assumed && !module) || !library.version) {
        return;
    } else if (!module || text_eq(library.version, module)) {
        d->driver = d->machine->assumed_driver && !stays ? d->driver : library.version;
    } else if (forward_suits_module(d->arena, &library, module)) {
        const struct gpu *gpu = NULL;
        enum forward forward = forward_on_gpus(d->machine, &gpu);
        if (forward != FORWARD_REFUSED && (!d->machine->assumed_driver || stays))
            d->driver = library.version;
        finding = forward == FORWARD_WORKS ? NULL : nvidia_report_forward(d, forward, gpu, library.version, module);
        if (finding)
            finding->cause->driver_mismatch = wrong_driver(d, driver);
    } else {
        finding =
            diagnosis_add(d, CAUSE(driver_mismatch, .path = NULL), gpu_severity(d, &vendor_nvidia),
                          "the driver's library is version %s, and its kernel module is %s", library.version, module);
        finding->cause->driver_mismatch = wrong_driver(d, driver);
        show_said(d, finding, "CUDA", "error 803: system has unsupported display driver / cuda driver combination");
    }
    if (finding)
        show_driver(d, finding, driver);
}

static void check_age(struct diagnosis *d, const struct hardware *hardware, struct build *build, const char *cuda,
                      const char *path)
{
    bool jetson = hardware->platform == PLATFORM_BOARD;
    const struct object *driver = jetson ? loaded_driver(d) : NULL;
    /* Jetson's upgrade package brings a newer driver, which counts where it is the one that loads. */
    const char *upgrade = driver && text_has(driver->image->file->path, "/compat/")
                              ? origin_of_root(d->machine, driver->image->file->parent->parent->path)
                              : NULL;
    if (jetson ? !hardware->board_toolkit || (upgrade && version_field(cuda, 0) <= version_field(upgrade, 0)) ||
                     version_compare_series(cuda, hardware->board_toolkit) <= 0
               : catalog_driver_runs(d->machine, d->driver, cuda)) {
        if (d->driver && !catalog_toolkit(d->machine, cuda))
            diagnosis_add(d, CAUSE(undecided, 0), SEVERITY_WARNING,
                          "CUDA %s is newer than whyload's tables, so the driver was not checked against it", cuda)
                ->at_first_use = true;
        return;
    }
    const char *floor = catalog_driver_floor(d->machine, cuda),
               *runs = jetson ? hardware->board_toolkit : catalog_driver_cuda(d->machine, d->driver);
    const char *who = build ? build_label(d->arena, build) : owner_label(d->plan, path);
    struct finding *finding =
        jetson ? diagnosis_add(d, CAUSE(driver_too_old, floor), SEVERITY_ERROR,
                               "%s was built for CUDA %s, and this JetPack (%s) runs CUDA %s", who, cuda,
                               hardware->board_release, runs)
               : diagnosis_add(d, CAUSE(driver_too_old, floor), gpu_severity(d, &vendor_nvidia),
                               "%s was built for CUDA %s, which needs driver %s or later, and the driver here is %s",
                               who, cuda, floor, d->driver);
    show_said(d, finding, "CUDA", "error 35: CUDA driver version is insufficient for CUDA runtime version");
    if (runs && !jetson)
        show_line(d, finding, EVIDENCE_DRIVER, "%s runs CUDA up to %s", d->driver,
                  version_field(runs, 0) >= 11 ? text_format(d->arena, "%ld.x", version_field(runs, 0)) : runs);
    finding->cause->build = build;
    finding->cause->driver_too_old.package = build ? NULL : packages_distribution(d->plan->packages, path);
}

static void check_ages(struct diagnosis *d, const struct hardware *hardware)
{
    struct map majors = {0};
    vec_each (build, d->run->builds)
        if ((*build)->vendor == &vendor_nvidia && (*build)->toolkit &&
            map_add(d->arena, &majors, version_head(d->arena, (*build)->toolkit, 1)))
            check_age(d, hardware, *build, (*build)->toolkit, NULL);
    vec_each (part, d->run->gpu_parts)
        if ((*part)->vendor == &vendor_nvidia && (*part)->toolkit &&
            map_add(d->arena, &majors, version_head(d->arena, (*part)->toolkit, 1)))
            check_age(d, hardware, (*part)->build, (*part)->toolkit, (*part)->files.items[0]->path);
    vec_each (object, d->run->process->objects) {
        const char *soname = image_soname((*object)->image);
        names releases =
            (text_starts(soname, "libcudart") || text_starts(soname, "cudart64")) && (*object)->when != WHEN_OPTIONAL
                ? catalog_releases(d->machine, names_of(d->arena, soname))
                : (names){0};
        if (releases.len && map_add(d->arena, &majors, version_head(d->arena, releases.items[0], 1)))
            check_age(d, hardware, NULL, releases.items[0], (*object)->load->request.name);
    }
}

static void check_macos(struct diagnosis *d)
{
    load_problem_list problems = {0};
    vec_each (problem, d->problems)
        if (!(*problem)->claimed && load_problem_is_absence(*problem) &&
            catalog_product(d->machine, load_problem_subject(*problem)) && (*problem)->severity != SEVERITY_NOTE)
            vec_push(d->arena, &problems, *problem);
    if (!problems.len || !dyld_at_least(d->run->process->loader, "10.14"))
        return;
    struct finding *finding =
        diagnosis_add(d, CAUSE(driver_missing, DRIVER_NONE_FOR_SYSTEM), problems.items[0]->severity,
                      "the package needs CUDA, and macOS has had no NVIDIA driver since 10.14");
    finding_claim(d, finding, problems);
}

/* The driver's library runs nvidia-modprobe, which loads the module. Files cannot show that this will work. */
static void report_unloaded(struct diagnosis *d, const struct hardware *hardware)
{
    const char *bound = hardware->gpus.items[0].bound_to;
    bool on_demand = fs_exists(d->fs, "/usr/bin/nvidia-modprobe") && !hardware->container && !bound;
    struct finding *finding =
        diagnosis_add(d, CAUSE(driver_missing, DRIVER_MODULE_NOT_LOADED), on_demand ? SEVERITY_WARNING : SEVERITY_ERROR,
                      "the NVIDIA driver is installed, but its kernel module is not loaded");
    finding->doubtful = on_demand;
    if (on_demand)
        show_line(d, finding, EVIDENCE_NOTE, "nvidia-modprobe is here, and may load it at first use");
}

void nvidia_check_driver(struct diagnosis *d)
{
    if (d->run->process->loader->kind == LOADER_DYLD) {
        check_macos(d);
        return;
    }
    const struct object *driver = loaded_driver(d);
    if (!driver && (!d->uses_gpu || d->run->vendor != &vendor_nvidia) && !d->problems.len)
        return;
    const struct hardware *hardware = nvidia_hardware(d->machine);
    d->uses_gpu |= driver != NULL;
    d->driver = d->run->vendor == &vendor_nvidia ? hardware->driver : NULL;
    check_absence(d, hardware);
    if (driver)
        check_library(d, hardware, driver);
    if (d->uses_gpu && d->driver)
        nvidia_take_compat(d, hardware);
    if (driver && !d->fs->windows && hardware_has_gpu(hardware) && !hardware->assumed && !hardware->kernel_module &&
        !hardware->device_files)
        report_unloaded(d, hardware);
    if (d->uses_gpu) {
        check_ages(d, hardware);
        nvidia_check_conditions(d, hardware);
    }
}

void nvidia_report_refusal(struct diagnosis *d, const char *error)
{
    static const struct {
        long status;
        const char *meaning;
    } known[] = {
        {100, "it sees no GPU"},
        {802, "the system is not ready"},
        {803, "its library and its kernel module differ"},
        {804, "this GPU does not allow forward compatibility"},
        {999, "it reports an unknown error"},
    };
    long status = strrchr(error, ' ') ? version_field(strrchr(error, ' ') + 1, 0) : 0;
    const char *meaning = NULL;
    for (size_t i = 0; i < countof(known); i++)
        meaning = known[i].status == status ? known[i].meaning : meaning;
    struct cause cause = status == 803 || status == 804 ? CAUSE(driver_mismatch, .refusal.status = status)
                                                        : CAUSE(driver_unusable, status);
    struct finding *finding = diagnosis_add(d, cause, SEVERITY_ERROR, "the NVIDIA driver will not start%s%s",
                                            meaning ? ": " : "", meaning ? meaning : "");
    show_said(d, finding, "cuInit", "%s", error);
}
