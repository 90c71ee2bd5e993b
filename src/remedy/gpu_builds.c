/* A package's own way to a GPU build, as its file gives it. */
#include "remedy/gpu_builds.h"

#include "packages/origins.h"

/* Whoever runs the command may have more memory, but a build that is killed for lack of it tells nobody why. */
enum { JOBS = 4 };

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
                          .index = way->index ? way->index : way->find_links};
    offer_installation(r, finding, way->summary ? way->summary : summary, installation_of_order(r->plan, order));
}

/* The installed version must not satisfy the request, and a wheel that was cached without GPU support must not serve.
 */
static names compiling_command(const struct remedy *r, const struct gpu_build *way)
{
    names command = wheel_install_command(r->plan);
    names_extend(r->arena, &command, names_words(r->arena, "--force-reinstall --no-deps --no-cache-dir"));
    if (!way->source.isolation)
        vec_push(r->arena, &command, "--no-build-isolation");
    vec_each (setting, way->source.settings)
        vec_push(r->arena, &command, text_format(r->arena, "--config-settings=%s", *setting));
    vec_each (requirement, way->install) {
        const char *key = requirement_key(r->arena, *requirement);
        if (key && !text_has(*requirement, "://"))
            vec_push(r->arena, &command, text_format(r->arena, "--no-binary=%s", key));
    }
    names_extend(r->arena, &command, way->install);
    return command;
}

/* Nothing is compiled unasked, so this is for the user to run. */
static void offer_source(const struct remedy *r, struct finding *finding, const struct gpu_build *way)
{
    const struct maker *maker = finding->cause->maker ? finding->cause->maker : makers[0];
    struct fix *fix =
        offer(r, finding,
              way->summary ? way->summary
                           : text_format(r->arena, "compile %s for the GPU, which needs %s and a C++ compiler",
                                         finding->cause->build->framework->title, maker->toolkit),
              NULL);
    names lacking = {0};
    vec_each (requirement, way->source.requires)
        if (!packages_named(r->plan->packages->python, requirement_key(r->arena, *requirement)))
            vec_push(r->arena, &lacking, *requirement);
    if (lacking.len)
        fix->commands = installation_commands(r->plan, installation_of_wheels(r->plan, lacking, NULL));
    vec_each (variable, way->source.variables) {
        struct str value = str_of(*variable), name = str_cut(&value, '=');
        vec_push(r->arena, &fix->commands, shell_set(r->plan, text_copy(r->arena, name), text_copy(r->arena, value)));
    }
    vec_push(r->arena, &fix->commands, shell_line(r->plan, compiling_command(r, way)));
}

bool offer_gpu_build(const struct remedy *r, struct finding *finding, const char *summary)
{
    const struct build *build = finding->cause->build;
    const struct maker *maker = finding->cause->maker ? finding->cause->maker : makers[0];
    names bindings =
        names_words(r->arena, text_format(r->arena, "gpu.vendor=%s jobs=%d", text_lower(r->arena, maker->name), JOBS));
    const struct gpu_build *way = build ? package_gpu_build(r->plan, build, bindings) : NULL;
    size_t before = finding->fixes.len;
    if (way && way->conda && build->package && is_from_conda(r->plan, build->package))
        offer_installation(r, finding, summary, installation_of_conda(r->plan, names_words(r->arena, way->conda)));
    else if (way && way->install.len)
        way->from_source ? offer_source(r, finding, way) : offer_wheel(r, finding, way, summary);
    else if (way && way->summary)
        offer(r, finding, way->summary, NULL);
    return finding->fixes.len > before;
}
