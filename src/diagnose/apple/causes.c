/* Apple's GPU: whether this macOS is new enough for a build's Metal backend. */
#include "diagnose/vendor.h"
#include "loader/dyld.h"
#include "machine/apple/mac.h"

/* A wheel may install on an older macOS than its backend starts on. */
static void check_gpus(struct diagnosis *d)
{
    const struct loader *loader = d->run->process->loader;
    vec_each (build, d->run->builds) {
        const char *least =
            (*build)->vendor == &vendor_apple && loader->kind == LOADER_DYLD ? (*build)->least_system : NULL;
        if (!least || dyld_at_least(loader, least))
            continue;
        struct finding *finding =
            diagnosis_add(d, CAUSE(gpu_arch_unsupported, .least_system = least), gpu_severity(d, &vendor_apple),
                          "%s needs macOS %s or later to use the GPU, and this is macOS %s",
                          build_label(d->arena, *build), least, loader->version);
        show_line(d, finding, EVIDENCE_MAY_SAY, "The MPS backend is supported on macOS %s+", least);
        finding->cause->build = *build;
        finding->cause->vendor = &vendor_apple;
        finding->at_first_use = true;
    }
}

static void list(const struct plan *plan, struct machine_listing *listing)
{
    struct machine *machine = plan->machine;
    if (!mac_has_apple_silicon(machine))
        return;
    const char *system = plan->python ? plan_loader(plan)->version : NULL;
    listing_add(machine->arena, listing, SECTION_TOOLKITS, vendor_apple.toolkit,
                text_format(machine->arena, "a part of macOS%s%s", system ? " " : "", system ? system : ""));
    if (plan->python && mac_translates(machine, plan->python->image))
        listing_add(machine->arena, listing, SECTION_GPUS, "Rosetta",
                    "this Python is built for Intel Macs, so it cannot install packages for Apple silicon");
}

const struct vendor_causes causes_of_apple = {.gpu = check_gpus, .list = list};
