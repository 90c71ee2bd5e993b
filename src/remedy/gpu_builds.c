/* A package's own way to a GPU build, as its file gives it. */
#include "remedy/gpu_builds.h"

#include "install/compiling.h"

static names keys_of(const struct remedy *r, names distributions)
{
    names keys = {0};
    vec_each (name, distributions)
        if (packages_named(r->plan->packages->python, package_key(r->arena, *name)))
            vec_push(r->arena, &keys, package_key(r->arena, *name));
    return keys;
}

static void offer_wheel(const struct remedy *r, struct finding *finding, const struct gpu_build *way,
                        const char *summary)
{
    struct order order = {.requirements = way->install,
                          .removals = keys_of(r, way->remove),
                          .index = way->index ? way->index : index_of_links(r->arena, way->find_links)};
    offer_installation(r, finding, way->summary ? way->summary : summary, installation_of_order(r->plan, order));
}

/* Nothing is compiled unasked, so this is for the user to run. */
static void offer_source(const struct remedy *r, struct finding *finding, const struct gpu_build *way)
{
    const struct vendor *vendor = finding->cause->vendor ? finding->cause->vendor : vendors[0];
    struct fix *fix =
        offer(r, finding,
              way->summary ? way->summary
                           : text_format(r->arena, "compile %s for the GPU, which needs %s and a C++ compiler",
                                         finding->cause->build->framework->title, vendor->toolkit),
              NULL);
    fix->commands = compiling_commands(r->plan, &way->source, way->install, true);
}

bool offer_gpu_build(const struct remedy *r, struct finding *finding, const char *summary)
{
    const struct build *build = finding->cause->build;
    const struct vendor *vendor = finding->cause->vendor ? finding->cause->vendor : vendors[0];
    names bound = names_of(r->arena, text_format(r->arena, "gpu.vendor=%s", text_lower(r->arena, vendor->name)));
    const struct gpu_build *way =
        build ? package_gpu_build(r->plan, build, compiling_bindings(r->plan, build->framework, bound)) : NULL;
    size_t before = finding->fixes.len;
    if (way && way->conda && build->package && is_from_conda(r->plan, build->package))
        offer_installation(r, finding, summary, installation_of_conda(r->plan, names_words(r->arena, way->conda)));
    else if (way && way->install.len)
        way->from_source ? offer_source(r, finding, way) : offer_wheel(r, finding, way, summary);
    else if (way && way->summary)
        offer(r, finding, way->summary, NULL);
    return finding->fixes.len > before;
}
