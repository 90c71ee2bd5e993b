/* What a package needs in order to be imported, and does not declare. */
#include "packages/registry.h"

static limit_list limits_at(struct arena *arena, const struct framework *framework, const char *version)
{
    limit_list limits = {0};
    node_list entries = node_items(node_get(framework->file, "limits"));
    vec_each (entry, entries) {
        struct requirement versions;
        struct limit limit = {.module = framework->module, .says = node_text(entry, "error")};
        if (requirement_parse(arena, text_format(arena, "it%s", node_text(entry, "versions")), &versions) &&
            requirement_allows(arena, &versions, version) &&
            requirement_parse(arena, node_text(entry, "needs"), &limit.demand.requirement))
            vec_push(arena, &limits, limit);
    }
    return limits;
}

names framework_limits(struct arena *arena, const struct framework *framework, const char *version)
{
    names requirements = {0};
    limit_list limits = limits_at(arena, framework, version);
    vec_each (limit, limits)
        vec_push(arena, &requirements, requirement_bounds(arena, &limit->demand.requirement));
    return requirements;
}

limit_list frameworks_limits(const struct plan *plan)
{
    struct arena *arena = plan->machine->arena;
    limit_list all = {0};
    framework_list frameworks = registry_with(plan->machine, "limits");
    vec_each (framework, frameworks)
        vec_each (name, (*framework)->distributions) {
            const struct package *package = packages_named(plan->packages->python, package_key(arena, *name));
            limit_list limits = package ? limits_at(arena, *framework, package->version) : (limit_list){0};
            vec_each (limit, limits) {
                limit->demand.by = package;
                limit->demand.sure = true;
                vec_push(arena, &all, *limit);
            }
        }
    return all;
}
