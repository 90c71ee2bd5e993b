/* Getting ROCm and its driver. */
#include "machine/amd/rocm.h"
#include "remedy/offers.h"

static void offer_libraries(const struct remedy *r, struct finding *finding, const char *release)
{
    const struct build *build = finding->cause->build;
    const struct package *plugin = NULL;
    if (r->plan->python)
        vec_each (package, r->plan->packages->python)
            plugin = text_has((*package)->key, "rocm") && package_requirement(r->plan->python, *package, "rocm")
                         ? *package
                         : plugin;
    const struct requirement *wheels = package_requirement(r->plan->python,
                                                           plugin  ? plugin
                                                           : build ? build->package
                                                                   : NULL,
                                                           "rocm");
    if (wheels)
        offer(r, finding,
              text_format(r->arena, "install AMD's SDK wheels, %s, from AMD's own index; PyPI holds only their names",
                          requirement_text(r->arena, wheels)),
              NULL);
    if (!r->fs->windows && offer_system_packages(r, finding, (names){0}))
        return;
    offer(r, finding,
          text_format(r->arena,
                      r->fs->windows
                          ? "install AMD's HIP SDK%s%s"
                          : "install ROCm%s%s from AMD's repository; several versions can be in /opt together",
                      release ? " " : "", release ? release : ""),
          r->fix_command)
        ->needs_root = true;
}

static void offer_for_absent(const struct remedy *r, struct finding *finding, const char *release)
{
    const char *present = NULL;
    vec_each (evidence, finding->evidence)
        if (evidence->kind == EVIDENCE_FOUND && !present)
            present = rocm_release_of(r->machine, path_join(r->arena, evidence->path, "libamdhip64.so"));
    if (present)
        offer_build(r, finding, &vendor_amd, present);
    offer_libraries(r, finding, release);
}

static void offer_driver(const struct remedy *r, struct finding *finding, const struct absent_driver *cause)
{
    if (cause->why == DRIVER_NOT_INSTALLED) {
        offer(r, finding, "install AMD's Adrenalin driver for this GPU from AMD's site", NULL)->needs_root = true;
        return;
    }
    offer_as_root(r, finding,
                  "load the driver, after taking it off any blacklist in /etc/modprobe.d; if it is loaded, the kernel "
                  "is too old for this GPU, or ROCm does not know the GPU",
                  "modprobe amdgpu");
}

/* The framework's extra for a GPU brings its own kernels and those of ROCm's libraries. */
static void offer_device_wheels(const struct remedy *r, struct finding *finding, const char *target)
{
    const struct package *package = finding->cause->build ? finding->cause->build->package : NULL;
    const char *extra = text_format(r->arena, "device-%s", target);
    names extras = package ? package_headers(r->fs, package, "Provides-Extra") : (names){0};
    const char *wanted = names_has(&extras, extra)
                             ? text_format(r->arena, "%s[%s]==%s", package->name, extra, package->version)
                             : text_format(r->arena, "rocm-sdk-%s", extra);
    struct installation *installation = installation_of_wheels(r->plan, names_of(r->arena, wanted), NULL);
    installation->by_hand = true;
    offer_installation(r, finding, "install the kernels for this GPU; add the --index-url that the package came from",
                       installation);
}

static void offer_other_build(const struct remedy *r, struct finding *finding)
{
    const struct cause *cause = finding->cause;
    if (cause->code == CODE_GPU_ARCH_UNSUPPORTED && cause->gpu_arch_unsupported.split)
        offer_device_wheels(r, finding, cause->gpu_arch_unsupported.target);
    else
        offer_build(r, finding, &vendor_amd, NULL);
    if (cause->build && cause->build->vendor == &vendor_amd)
        advise_against(
            r, finding,
            "counting on HSA_OVERRIDE_GFX_VERSION: code for another GPU can end in page faults or wrong results");
}

static void offer_toolkit(const struct remedy *r, struct finding *finding, const struct unready_compiler *cause)
{
    const char *release = finding->cause->build->toolkit;
    if (packages_named(r->plan->packages->python, "rocm-sdk-devel"))
        offer(r, finding, "unpack the SDK's headers and compiler", "rocm-sdk init");
    else
        offer(r, finding,
              text_format(r->arena, "install rocm-hip-sdk%s%s from AMD's repository", release ? " " : "",
                          release ? release : ""),
              NULL)
            ->needs_root = true;
}

const struct vendor_remedies remedies_of_amd = {
    .libraries = offer_libraries,
    .for_absent = offer_for_absent,
    .driver = offer_driver,
    .other_build = offer_other_build,
    .toolkit = offer_toolkit,
};
