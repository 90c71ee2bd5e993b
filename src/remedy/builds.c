/* Offers another build of the affected package. */
#include "plan/advice.h"
#include "remedy/offers.h"

static void offer_option(const struct remedy *r, struct finding *finding, const struct vendor *vendor,
                         const struct build_option *option)
{
    const struct build *build = finding->cause->build;
    bool crosses = version_field(option->version, 0) != version_field(build->version, 0);
    struct buffer summary = {.arena = r->arena};
    buffer_format(&summary,
                  version_compare(option->version, build->version) ? "move to %s %s, built for %s"
                                                                   : "keep %s %s, in its build for %s",
                  build->framework->title, option->version, advice_toolkit(vendor, r->arena, option));
    if (!advice_of(vendor)->check_toolkit && !text_eq(row_get(option->release, "bundled"), "yes"))
        buffer_format(&summary, ", which the system must have");
    if (crosses)
        buffer_format(&summary, "; code written for %ld.x may break", version_field(build->version, 0));
    offer_installation(r, finding, buffer_text(&summary), option->installation);
}

bool offer_build(const struct remedy *r, struct finding *finding, const struct vendor *vendor, const char *toolkit)
{
    const struct build *build = finding->cause->build;
    build_options options = build ? advice_nearest(r->plan, build, vendor, r->driver, toolkit) : (build_options){0};
    vec_each (option, options) {
        if (option == options.items || !option->own_index)
            offer_option(r, finding, vendor, option);
        if (!option->own_index)
            break;
    }
    return options.len;
}
