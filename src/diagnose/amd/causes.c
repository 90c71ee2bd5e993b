/* AMD's kernel driver, and the releases of ROCm. */
#include "diagnose/amd/causes.h"
#include "machine/places.h"

static const char *blacklisting(struct diagnosis *d)
{
    names files = fs_glob(d->fs, "/etc/modprobe.d", "*.conf");
    vec_each (file, files)
        for (struct str rest = fs_text(d->fs, *file), line; str_line(&rest, &line);)
            if (str_is(str_trim(line), "blacklist amdgpu"))
                return *file;
    return NULL;
}

/* A card that the kernel does not offer may be an old one for the screen, so with a driver bound it is only a doubt. */
static void check_kernel(struct diagnosis *d, const struct hardware *hardware, struct view view)
{
    const struct gpu *gpu = hardware->gpus.items;
    bool offered = hardware->kernel_module;
    if (offered &&
        (hardware->container || hardware->withheld || (hardware->device_files && (view.gpus.len || view.hidden_by))))
        return;
    struct finding *finding =
        offered ? diagnosis_add(d, CAUSE(driver_missing, DRIVER_MODULE_NOT_LOADED), SEVERITY_ERROR,
                                "the amdgpu driver is loaded, but its device file is not there")
                : diagnosis_add(d, CAUSE(driver_missing, DRIVER_MODULE_NOT_LOADED),
                                hardware_usable(d->machine).len ? SEVERITY_WARNING : SEVERITY_ERROR,
                                text_eq(gpu->bound_to, "amdgpu") ? "the kernel does not offer %s for computing"
                                                                 : "the amdgpu driver is not loaded for %s",
                                gpu->name);
    finding->cause->vendor = &vendor_amd;
    show_file(d, finding, EVIDENCE_MISSING, hardware->device_files && gpu->device ? gpu->device : "/dev/kfd");
    if (gpu->bound_to && !text_eq(gpu->bound_to, "amdgpu"))
        show_line(d, finding, EVIDENCE_HELD_BY, "the %s driver", gpu->bound_to);
    if (!offered && blacklisting(d))
        show_file(d, finding, EVIDENCE_KEPT_OUT_BY, blacklisting(d));
}

/* Windows' driver brings what HIP needs. */
static void check_windows_driver(struct diagnosis *d, const struct hardware *hardware)
{
    if (!hardware->device_files)
        diagnosis_add(d, CAUSE(driver_missing, DRIVER_NOT_INSTALLED), SEVERITY_ERROR,
                      "AMD's driver is not installed for %s", hardware->gpus.items[0].name)
            ->cause->vendor = &vendor_amd;
}

/* HIP itself takes the entries that it can, but a framework that reads the two variables refuses a longer list. */
static void check_layers(struct diagnosis *d, struct view view)
{
    const char *outer = environment_get(d->run->variables, "ROCR_VISIBLE_DEVICES"),
               *inner = environment_get(d->run->variables, "HIP_VISIBLE_DEVICES");
    if (view.hidden_by && outer && !text_starts(view.hidden_by, "ROCR"))
        show_line(d, vec_last(d->findings), EVIDENCE_BECAUSE,
                  "its numbers count from 0 among the GPUs that ROCR_VISIBLE_DEVICES=%s leaves", outer);
    else if (view.gpus.len && outer && inner &&
             names_split(d->arena, inner, ",").len > names_split(d->arena, outer, ",").len)
        show_line(d,
                  report_hidden(d, &vendor_amd, "HIP_VISIBLE_DEVICES", NULL, SEVERITY_WARNING,
                                "names more GPUs than ROCR_VISIBLE_DEVICES leaves"),
                  EVIDENCE_MAY_SAY, "HIP_VISIBLE_DEVICES contains more devices than ROCR_VISIBLE_DEVICES");
}

static void check_gpus(struct diagnosis *d)
{
    const struct hardware *hardware = hardware_of(d->machine, &vendor_amd);
    struct view view = check_view(d, &vendor_amd, "/dev/kfd");
    check_layers(d, view);
    if (hardware_has_gpu(hardware) && !hardware->assumed) {
        if (d->fs->windows || hardware->platform == PLATFORM_WSL)
            check_windows_driver(d, hardware);
        else
            check_kernel(d, hardware, view);
    }
    if (!build_is_condemned(d))
        amd_check_code(d, view);
}

static void report_absent(struct diagnosis *d, load_problem_list problems, names others, const char *who)
{
    const struct load_problem *first = problems.items[0];
    const struct build *build = load_problem_build(d->run, first);
    const char *wanted = NULL, *name = load_problem_subject(first);
    names present = {0};
    vec_each (problem, problems)
        wanted = wanted ? wanted : rocm_release_named(d->machine, load_problem_subject(*problem));
    wanted = wanted || !build ? wanted : build->toolkit;
    vec_each (path, others)
        if (rocm_release_of(d->machine, *path))
            names_add_once(d->arena, &present, rocm_release_of(d->machine, *path));
    const char *what =
        wanted ? text_format(d->arena, "%s from ROCm %s", name, wanted) : text_format(d->arena, "%s from ROCm", name);
    struct finding *finding =
        others.len ? diagnosis_add(d, CAUSE(library_wrong_version, .toolkit = wanted), first->severity,
                                   "%s needs %s, and this machine has %s%s", who, what,
                                   present.len ? "ROCm " : "another version", text_list(d->arena, present, 4))
                   : diagnosis_add(d, CAUSE(library_missing, .toolkit = wanted), first->severity,
                                   "%s needs %s, which is not on this machine", who, what);
    finding_claim(d, finding, problems);
    if (problems.len > 1)
        show_line(d, finding, EVIDENCE_MISSING, "%s", text_list(d->arena, finding->libraries, 12));
    show_other_versions(d, finding, others);
}

static bool is_of_major(struct diagnosis *d, const struct compilation *c, const char *root)
{
    const char *release = version_in(d->arena, fs_text(d->fs, path_join(d->arena, root, ".info/version")), 2);
    return !release || !c->build->toolkit || version_field(release, 0) == version_field(c->build->toolkit, 0);
}

static const char *other_toolkit(struct diagnosis *d, const struct compilation *c)
{
    vec_each (root, places_of(d->machine)->roots)
        if (!text_eq(*root, c->recipe.root) && fs_exists(d->fs, path_join(d->arena, *root, "bin/hipcc")) &&
            is_of_major(d, c, *root))
            return *root;
    return NULL;
}

/* What it links would bring a second HIP into the process. */
static void check_toolchain(struct diagnosis *d, const struct compilation *c, const char *path)
{
    if (!path || is_of_major(d, c, c->recipe.root))
        return;
    const char *other = other_toolkit(d, c);
    show_program(d,
                 report_toolchain(d, c,
                                  CAUSE(compiler_unfit, NEED_TOOLKIT, other ? c->recipe.root_variable : NULL, other),
                                  "%s was built for ROCm %s, and would run the hipcc of another major version", c->who,
                                  c->build->toolkit),
                 "hipcc", path);
}

static void list(const struct plan *plan, struct machine_listing *listing)
{
    const struct hardware *hardware = hardware_of(plan->machine, &vendor_amd);
    if (hardware->windows_driver)
        listing_add(plan->machine->arena, listing, SECTION_GPUS, "AMD driver", hardware->windows_driver);
    else if (hardware_has_gpu(hardware) && !hardware->assumed && !plan->machine->fs->windows)
        listing_add(plan->machine->arena, listing, SECTION_GPUS, "amdgpu",
                    !hardware->kernel_module   ? "offers no GPU for computing"
                    : *hardware->kernel_module ? hardware->kernel_module
                                               : "the kernel's own");
    listing_add_toolkits(plan, listing, &vendor_amd, plan->machine->fs->windows ? "amdhip64_6.dll" : "libamdhip64.so",
                         rocm_release_of);
}

const struct vendor_causes causes_of_amd = {
    .gpu = check_gpus,
    .toolchain = check_toolchain,
    .other_toolkit = other_toolkit,
    .report_absent = report_absent,
    .list = list,
};
