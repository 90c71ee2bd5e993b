/* Remedies for a GPU that the process cannot reach, or that its build does not suit. */
#include "remedy/gpu_builds.h"

#define REMEDIES_LISTED(name) &remedies_of_##name,

const struct vendor_remedies *remedies_of(const struct vendor *vendor)
{
    static const struct vendor_remedies *const all[] = {VENDORS(REMEDIES_LISTED)};
    return all[vendor ? vendor->index : 0];
}

void remedy_driver_missing(const struct remedy *r, struct finding *finding, const struct absent_driver *cause)
{
    remedies_of(finding->cause->vendor)->driver(r, finding, cause);
}

static void offer_other_build(const struct remedy *r, struct finding *finding, const char *target)
{
    const struct build *build = finding->cause->build;
    size_t before = finding->fixes.len;
    remedies_of(finding->cause->vendor)->other_build(r, finding);
    if (finding->fixes.len > before)
        return;
    if (build && build->framework->project) {
        offer(r, finding, "see which builds run on this machine, and what the others need",
              text_format(r->arena, "whyload advise %s%s", build->framework->project, r->machine_options));
        return;
    }
    const struct package *package = target && finding->package && r->plan->packages && r->fix_command
                                        ? packages_named(r->plan->packages->python, finding->package)
                                        : NULL;
    if (package && finding->severity == SEVERITY_ERROR && is_from_index(r->plan, package))
        offer(r, finding, "have whyload look for a version that runs on this GPU; it asks before it changes anything",
              text_format(r->arena, "%s --install", r->fix_command))
            ->searches = true;
    offer(r, finding, text_format(r->arena, "install or compile a build for %s", target ? target : "this GPU"), NULL);
}

void remedy_gpu_arch_unsupported(const struct remedy *r, struct finding *finding, const struct incompatible_code *cause)
{
    bool first = !cause->value || finding->severity != SEVERITY_ERROR;
    if (!first)
        offer_other_build(r, finding, cause->target);
    if (cause->variable)
        offer(r, finding,
              cause->value ? "use only the GPUs that the package has code for"
                           : "unset the environment variable, here and wherever you set it",
              shell_set(r->plan, cause->variable, cause->value));
    else
        offer_other_build(r, finding, cause->target);
}

void remedy_cpu_only_build(const struct remedy *r, struct finding *finding, const struct nothing *cause)
{
    const struct framework *framework = finding->cause->build->framework;
    bool offered = !framework->project &&
                   offer_gpu_build(r, finding, text_format(r->arena, "install the GPU build of %s", framework->title));
    if (!offered)
        offer_other_build(r, finding, NULL);
    if (framework->mostly_cpu)
        offer(r, finding, "if you use it on the CPU, nothing needs to change", NULL);
}

static void offer_grant(const struct remedy *r, struct finding *finding)
{
    if (!machine_in_container(r->machine)) {
        offer(r, finding, "ask the scheduler for a GPU, as with Slurm's --gpus=1", NULL);
        return;
    }
    offer(
        r, finding,
        text_format(r->arena, "start the container again with the GPU passed in: %s", finding->cause->vendor->pass_in),
        NULL);
    offer(r, finding,
          "if it had the GPU before, `systemctl daemon-reload` on the host took that away; name each device with "
          "--device to prevent this",
          NULL);
}

void remedy_gpu_hidden(const struct remedy *r, struct finding *finding, const struct hidden_gpu *cause)
{
    switch (cause->by) {
    case HIDDEN_BY_VARIABLE:
        offer(r, finding,
              cause->value
                  ? "correct the environment variable, here and wherever you set it"
                  : "unless you meant that, unset the environment variable; on a cluster, request a GPU for the job",
              shell_set(r->plan, cause->variable, cause->value));
        break;
    case HIDDEN_BY_CONTAINER:
        if (cause->making)
            offer(r, finding, "create the device file on the host", cause->making)->needs_root = true;
        offer(r, finding,
              text_format(r->arena, "start the container with the GPU passed in: %s", finding->cause->vendor->pass_in),
              NULL)
            ->follows = cause->making;
        break;
    case HIDDEN_BY_CGROUP: offer_grant(r, finding); break;
    case HIDDEN_BY_PERMISSION:
        offer_as_root(
            r, finding,
            "join the group that owns the device, and log in again; on a cluster, ask the scheduler for a GPU instead",
            text_format(r->arena, "usermod -aG \"$(stat -c %%G %s)\" \"$USER\"", shell_word(r->plan, cause->device)));
    }
}
