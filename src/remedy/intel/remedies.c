/* Getting the SYCL runtime, and Intel's driver. */
#include "remedy/offers.h"

static void offer_libraries(const struct remedy *r, struct finding *finding, const char *release)
{
    const struct build *build = finding->cause->build;
    if (vendor_is_driver(r->machine, finding->libraries.items[0]) || !r->plan->python) {
        offer_ways_to_library(r, finding, (names){0});
        return;
    }
    const struct requirement *asked =
        package_requirement(r->plan->python, build ? build->package : NULL, "intel-sycl-rt");
    offer_installation_and_fix(
        r, finding, "install the SYCL runtime into this environment",
        installation_like(r->plan, NULL,
                          names_of(r->arena, asked ? requirement_text(r->arena, asked) : "intel-sycl-rt"), NULL));
}

/* The loader is of no use without the driver behind it. */
static void offer_driver(const struct remedy *r, struct finding *finding, const struct absent_driver *cause)
{
    if (r->fs->windows)
        offer(r, finding, "install the graphics driver for this GPU from Intel's site", NULL)->needs_root = true;
    else if (cause->why == DRIVER_LIBRARY_ABSENT)
        offer_ways_to_library(r, finding, names_of(r->arena, "libze_intel_gpu.so.1"));
    else
        offer(r, finding, "move to a newer kernel, whose i915 or xe knows this GPU", NULL)->needs_root = true;
}

static void offer_other_build(const struct remedy *r, struct finding *finding)
{
    const struct build *build = finding->cause->build;
    if (!offer_build(r, finding, &vendor_intel, NULL) && build && build->vendor == &vendor_intel)
        offer(r, finding, "run it on the CPU, or on an Intel Arc or a later GPU", NULL);
}

static void offer_toolkit(const struct remedy *r, struct finding *finding, const struct unready_compiler *cause)
{
    offer(r, finding, "install oneAPI's DPC++ compiler, in the runtime's version, and put its bin directory on PATH",
          NULL);
    advise_against(r, finding, "sourcing setvars.sh: its libraries would win over the wheels'");
}

const struct vendor_remedies remedies_of_intel = {
    .libraries = offer_libraries,
    .for_absent = offer_libraries,
    .driver = offer_driver,
    .other_build = offer_other_build,
    .toolkit = offer_toolkit,
};
