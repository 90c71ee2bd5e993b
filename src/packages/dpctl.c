/* dpctl links the SYCL runtime, and that finds the devices. */
#include "packages/model.h"

static void describe(const struct plan *plan, struct build *build)
{
    build_is_for(build, &maker_intel);
}

const struct framework framework_dpctl = {
    .module = "dpctl",
    .title = "dpctl",
    .project = "dpctl",
    .outcome = "lists no device",
    .linux_only = true,
    .has_work = true,
    .needs_no_gpu = true,
    .describe = describe,
};
