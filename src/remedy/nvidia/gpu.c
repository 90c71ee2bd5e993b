/* Remedies for the driver, and for a build that does not suit the machine. */
#include "machine/nvidia/compat.h"
#include "remedy/nvidia/remedies.h"

static void offer_driver(const struct remedy *r, struct finding *finding)
{
    const char *kernel = nvidia_hardware(r->machine)->kernel_module;
    bool ubuntu = str_has(fs_text(r->fs, "/etc/os-release"), "ID=ubuntu");
    if (r->fs->windows)
        offer(r, finding, "install the driver for this GPU from NVIDIA's site", NULL);
    else
        offer(r, finding,
              kernel ? text_format(r->arena, "install the compute libraries of driver %s, exactly that version", kernel)
                     : "install NVIDIA's driver from the system's packages, then restart",
              ubuntu && !kernel ? "sudo ubuntu-drivers install" : NULL)
            ->needs_root = true;
}

static const char *way_to_driver(const struct remedy *r, enum driver_absence why)
{
    switch (why) {
    case DRIVER_NO_GPU:
        return nvidia_hardware(r->machine)->container
                   ? "start the container with the GPU passed in (docker run --gpus all), or use a build for the CPU"
                   : "run it on a machine with an NVIDIA GPU, or use a build for the CPU";
    case DRIVER_NOT_PASSED_IN:
        return text_format(r->arena, "start the container with the GPU passed in: %s", vendor_nvidia.pass_in);
    case DRIVER_NOT_IN_WSL: return "install NVIDIA's driver in Windows, never inside WSL, then run `wsl --shutdown`";
    case DRIVER_MODULE_NOT_LOADED:
        return "restart; if that does not help, the module was not built for this kernel or Secure Boot refuses it";
    case DRIVER_NONE_FOR_SYSTEM:
        return "use a build for the CPU or for Metal, or run it on Linux or Windows with an NVIDIA GPU";
    case DRIVER_NOT_INSTALLED:
    case DRIVER_LIBRARY_ABSENT: break;
    }
    return NULL;
}

static void offer_for_no_driver(const struct remedy *r, struct finding *finding, const struct absent_driver *cause)
{
    if (cause->why == DRIVER_NOT_INSTALLED)
        offer_driver(r, finding);
    else
        offer(r, finding, way_to_driver(r, cause->why), NULL);
    if (cause->why != DRIVER_NONE_FOR_SYSTEM)
        advise_against(
            r, finding,
            "putting the toolkit's stubs directory on the search path: the import then passes, and no GPU works");
}

void remedy_driver_unusable(const struct remedy *r, struct finding *finding, const struct refusing_driver *cause)
{
    static const struct {
        long status;
        const char *fix;
    } known[] = {
        {100, "check CUDA_VISIBLE_DEVICES, and that this job or container was given a GPU; nvidia-smi should list one"},
        {802, "start nvidia-fabricmanager, in the same version as the driver"},
        {803, "restart the machine, and take any cuda-compat directory off the search path"},
        {804, "take the cuda-compat directory off the search path"},
        {999, "reload the nvidia_uvm kernel module or restart; this often follows a suspend"},
    };
    for (size_t i = 0; i < countof(known); i++)
        if (known[i].status == cause->status)
            offer(r, finding, known[i].fix, NULL);
}

static void offer_right_driver(const struct remedy *r, struct finding *finding, struct rival_copy rival)
{
    offer_without_entry(r, finding, rival.entry);
    offer_preload_rule_of(r, finding, rival.cure);
}

void remedy_driver_stub(const struct remedy *r, struct finding *finding, const struct wrong_driver *cause)
{
    offer_right_driver(r, finding, cause->rival);
    if (!finding->fixes.len)
        offer(r, finding,
              text_format(r->arena, "keep %s off the search path, and install the real driver", cause->path), NULL)
            ->needs_root = true;
}

static void offer_image_without_compat(const struct remedy *r, struct finding *finding)
{
    offer(r, finding, "remove the compatibility driver from the image, with this line in its Dockerfile",
          "RUN rm -rf /usr/local/cuda/compat");
}

void remedy_driver_mismatch(const struct remedy *r, struct finding *finding, const struct wrong_driver *cause)
{
    if (cause->in_image) {
        struct image_compat compat = image_compat_of(r->machine);
        if (!compat.tried_first)
            offer_image_without_compat(r, finding);
        offer(r, finding,
              text_format(r->arena, "upgrade the host's NVIDIA driver to %s or later",
                          version_head(r->arena, compat.version, 1)),
              NULL)
            ->needs_root = true;
        return;
    }
    offer_right_driver(r, finding, cause->rival);
    remedy_driver_unusable(r, finding, &cause->refusal);
    if (cause->inside_wsl)
        offer(r, finding, "remove the Linux driver's packages; WSL needs only the driver in Windows", NULL);
    if (finding->fixes.len)
        return;
    offer(r, finding,
          text_has(fs_real(r->fs, cause->path), "compat")
              ? "remove the cuda-compat directory from the search path, so that the host's driver is used"
              : "restart the machine, which loads the new kernel module; if that is not enough, finish the driver's "
                "upgrade",
          NULL)
        ->needs_root = true;
    advise_against(r, finding, "purging and reinstalling every NVIDIA package first");
}

void remedy_driver_too_old(const struct remedy *r, struct finding *finding, const struct old_driver *cause)
{
    const char *floor = cause->least;
    if (cause->image_condition) {
        /* Without that test, the image's compatibility driver would be used, and fail. */
        bool compat_fails = image_compat_of(r->machine).forward == FORWARD_REFUSED;
        if (compat_fails)
            offer_image_without_compat(r, finding);
        offer(r, finding, "the image's packages do run on this driver, so skip the test: give `docker run`",
              "--env NVIDIA_DISABLE_REQUIRE=1")
            ->follows = compat_fails;
        offer(r, finding, "build the image from a base image for an older CUDA, or upgrade the driver", NULL);
        return;
    }
    offer_build(r, finding, &vendor_nvidia, NULL);
    if (nvidia_hardware(r->machine)->platform == PLATFORM_BOARD)
        offer(r, finding, "install NVIDIA's build for this JetPack version", NULL);
    else if (driver_supports_gpus(r->machine, floor))
        offer(r, finding, text_format(r->arena, "upgrade the NVIDIA driver to %s or later", floor), NULL)->needs_root =
            true;
    else if (!finding->fixes.len)
        offer(r, finding, "use a build for an older CUDA; no driver that is new enough supports this GPU", NULL);
    advise_against(r, finding, "installing a newer CUDA toolkit: the limit is the driver's");
}

static void offer_other_build(const struct remedy *r, struct finding *finding)
{
    if (finding->code == CODE_CPU_ONLY_BUILD && run_on_windows(r->run) && offer_way_off_windows(r, finding))
        return;
    offer_build(r, finding, &vendor_nvidia, NULL);
    advise_against(r, finding, "changing the system's CUDA toolkit: the GPU code is in the package itself");
}

static void offer_for_absent(const struct remedy *r, struct finding *finding, const char *toolkit)
{
    if (!nvidia_offer_for_ptx(r, finding))
        nvidia_offer_for_absent(r, finding, toolkit);
}

const struct vendor_remedies remedies_of_nvidia = {
    .libraries = nvidia_offer_libraries,
    .for_absent = offer_for_absent,
    .driver = offer_for_no_driver,
    .other_build = offer_other_build,
    .toolkit = nvidia_offer_toolkit,
};
