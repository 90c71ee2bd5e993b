/* A Mac's ordinary wheel is its GPU build. A row's toolkit is the oldest macOS on which that wheel uses the GPU. */
#include "plan/advice.h"
#include "machine/apple/mac.h"

static void check_gpus(const struct adviser *a, struct build_option *option, gpu_list gpus)
{
    const struct loader *loader = plan_loader(a->plan);
    if (mac_translates(a->machine, a->plan->python->image))
        advice_obstruct(a, option, OBSTACLE_PYTHON, "a Python for Apple silicon (arm64); this one runs under Rosetta");
    if (loader->kind == LOADER_DYLD && loader->version && version_compare(loader->version, option->toolkit) < 0)
        advice_obstruct(a, option, OBSTACLE_DRIVER, text_format(a->arena, "macOS %s or later", option->toolkit));
}

const struct vendor_advice advice_of_apple = {.toolkit = "Apple's GPU (MPS) on macOS", .check_gpus = check_gpus};
