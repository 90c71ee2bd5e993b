/* Remedies for the driver, and for a build that does not suit the machine. */
#include "remedy/advice.h"

void offer_release(const struct remedy *r, struct finding *finding)
{
    const struct build *build = finding->cause.build;
    const struct option *option = build ? advise_nearest(r->plan, build, r->d->driver) : NULL;
    if (!option)
        return;
    struct installation *installation = arena_new(r->arena, struct installation);
    *installation = *option->installation;
    bool crosses = version_field(option->version, 0) != version_field(build->version, 0);
    installation->by_hand |= crosses;
    const char *summary = !version_compare(option->version, build->version)
                              ? text_format(r->arena, "keep %s %s, in its build for CUDA %s", build->framework->title,
                                            option->version, option->cuda)
                              : text_format(r->arena, "move to %s %s, built for CUDA %s", build->framework->title,
                                            option->version, option->cuda);
    offer_installation(r, finding,
                       crosses ? text_format(r->arena, "%s; code written for %ld.x may break", summary,
                                             version_field(build->version, 0))
                               : summary,
                       installation);
}

void remedy_driver_missing(const struct remedy *r, struct finding *finding)
{
    const char *kernel = hardware_of(r->d->machine)->kernel_module;
    bool ubuntu = str_has(fs_text(r->d->fs, "/etc/os-release"), "ID=ubuntu");
    if (!finding->cause.advice)
        finding_offer(
            r->arena, finding,
            kernel ? text_format(r->arena, "install the compute libraries of driver %s, exactly that version", kernel)
                   : "install NVIDIA's driver from the system's packages, then restart",
            ubuntu && !kernel ? "sudo ubuntu-drivers install" : NULL)
            ->needs_root = true;
    avoid(r, finding,
          "putting the toolkit's stubs folder on the search path: the import then passes, and no GPU works");
}

void remedy_driver_wrong(const struct remedy *r, struct finding *finding)
{
    remedy_by_pin(r, finding);
    offer_without_entry(r, finding);
    if (finding->fixes.len || finding->cause.advice)
        return;
    if (text_eq(finding->code, "driver-stub")) {
        finding_offer(r->arena, finding,
                      text_format(r->arena, "keep %s off the search path, and have the real driver installed",
                                  finding->cause.path),
                      NULL)
            ->needs_root = true;
        return;
    }
    finding_offer(r->arena, finding,
                  text_has(fs_real(r->d->fs, finding->cause.path), "compat")
                      ? "remove the cuda-compat folder from the search path, so that the host's driver is used"
                      : "restart the machine, which loads the new kernel module; if that is not enough, finish the "
                        "driver's upgrade",
                  NULL)
        ->needs_root = true;
    avoid(r, finding, "purging and reinstalling every NVIDIA package first");
}

void remedy_driver_old(const struct remedy *r, struct finding *finding)
{
    const char *floor = finding->cause.wanted;
    offer_release(r, finding);
    if (hardware_of(r->d->machine)->platform == PLATFORM_JETSON)
        finding_offer(r->arena, finding, "install NVIDIA's build for this JetPack release", NULL);
    else if (driver_supports_gpus(r->d->machine, floor))
        finding_offer(r->arena, finding, text_format(r->arena, "have the NVIDIA driver upgraded to %s or later", floor),
                      NULL)
            ->needs_root = true;
    else if (!finding->fixes.len)
        finding_offer(r->arena, finding,
                      "use a build for an older CUDA; no driver that is new enough supports this GPU", NULL);
    avoid(r, finding, "installing a newer CUDA toolkit: the limit is the driver's");
}

void remedy_build(const struct remedy *r, struct finding *finding)
{
    const struct cause *cause = &finding->cause;
    offer_release(r, finding);
    if (!finding->fixes.len && cause->build && cause->build->framework->project)
        finding_offer(r->arena, finding, "see what stands between this machine and a build that runs",
                      text_format(r->arena, "whyload advise %s --python %s", cause->build->framework->project,
                                  shell_word(r->plan, r->plan->python->executable)));
    else if (!finding->fixes.len)
        finding_offer(r->arena, finding,
                      text_format(r->arena, "install or compile a build for compute capability %s",
                                  cause->wanted ? cause->wanted : "of this GPU"),
                      NULL);
    avoid(r, finding, "changing the system's CUDA toolkit: the GPU code is in the package itself");
}

void remedy_hidden(const struct remedy *r, struct finding *finding)
{
    if (finding->cause.wanted)
        finding_offer(r->arena, finding,
                      "unless that is meant, remove the setting; under a scheduler, ask the job for a GPU",
                      shell_set(r->plan, finding->cause.wanted, NULL));
}
