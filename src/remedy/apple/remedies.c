/* Metal comes with macOS, so the only choices are another build or another macOS. */
#include "remedy/offers.h"

static void offer_other_build(const struct remedy *r, struct finding *finding)
{
    const struct cause *cause = finding->cause;
    offer_build(r, finding, &vendor_apple, NULL);
    if (cause->code != CODE_GPU_ARCH_UNSUPPORTED || !cause->gpu_arch_unsupported.least_system)
        return;
    if (!finding->fixes.len && cause->build->package)
        offer(r, finding, text_format(r->arena, "install an earlier version of %s", cause->build->package->name), NULL);
    offer(r, finding, text_format(r->arena, "update macOS to %s or later", cause->gpu_arch_unsupported.least_system),
          NULL)
        ->needs_root = true;
}

static void offer_toolkit(const struct remedy *r, struct finding *finding, const struct unready_compiler *cause)
{
    offer(r, finding, "install Apple's command line tools", "xcode-select --install")->needs_root = true;
}

/* No library counts as Apple's, and its driver cannot be missing. */
const struct vendor_remedies remedies_of_apple = {.other_build = offer_other_build, .toolkit = offer_toolkit};
