/* The orders that remedies give. */
#include "install/project.h"

struct installation *installation_of_order(const struct plan *plan, struct order order)
{
    struct installation *installation = arena_new(plan->machine->arena, struct installation);
    const struct backend *backend = order.new_conda_environment ? &conda_backend : backend_of(plan);
    *installation = (struct installation){.order = order,
                                          .steps = backend->render(plan, &order),
                                          .new_directory = order.new_conda_environment,
                                          .by_hand = order_needs_own_environment(plan, &order)};
    return installation;
}

struct installation *installation_of_wheels(const struct plan *plan, names requirements, const char *index)
{
    return installation_of_order(plan, (struct order){.requirements = requirements, .index = index});
}

struct installation *installation_of_conda(const struct plan *plan, names specs)
{
    return installation_of_order(plan, (struct order){.conda_requirements = specs});
}

struct installation *installation_like(const struct plan *plan, const struct package *package, names requirements,
                                       const char *index)
{
    return is_from_conda(plan, package) ? installation_of_conda(plan, requirements)
                                        : installation_of_wheels(plan, requirements, index);
}

struct installation *installation_beside(const struct plan *plan, const char *name, names packages)
{
    struct machine *machine = plan->machine;
    const char *directory =
        plan->python && plan->python->virtual_environment
            ? text_format(machine->arena, "%s-%s", plan->python->prefix, name)
            : text_format(machine->arena, "%s/%s", machine->home ? machine->home : machine->fs->cwd, name);
    const char *untaken = directory;
    for (unsigned number = 2; fs_exists(machine->fs, untaken); number++)
        untaken = text_format(machine->arena, "%s-%u", directory, number);
    return installation_of_order(plan,
                                 (struct order){.conda_requirements = packages, .new_conda_environment = untaken});
}

struct installation *installation_in_place_of(const struct plan *plan, struct installation *installation,
                                              const struct package *old)
{
    if (installation->by_hand)
        return installation;
    struct order order = installation->order;
    order.removals = names_of(plan->machine->arena, old->key);
    return installation_of_order(plan, order);
}

const char *reinstall_summary(const struct plan *plan, const struct package *package, const char *summary)
{
    bool private_build = !is_from_conda(plan, package) && is_from_index(plan, package) &&
                         strchr(package->version, '+') && !own_index(plan->machine, package->key, package->version);
    return private_build
               ? text_format(plan->machine->arena,
                             "%s; PyPI has no such build, so add the --index-url or --find-links that it came from",
                             summary)
               : summary;
}

struct installation *installation_again(const struct plan *plan, const struct package *package,
                                        const struct package *remove_first, const char *options)
{
    struct arena *arena = plan->machine->arena;
    struct order order = {.reinstalls = names_of(arena, package_order_key(arena, package)),
                          .removals =
                              remove_first ? names_of(arena, package_order_key(arena, remove_first)) : (names){0},
                          .options = options ? names_of(arena, options) : (names){0}};
    struct installation *installation = installation_of_order(plan, order);
    installation->by_hand |= !is_from_index(plan, package) || is_externally_managed(plan);
    return installation;
}

static struct installation *later_than(const struct plan *plan, const struct package *package,
                                       const struct package *held, const char *limit)
{
    struct arena *arena = plan->machine->arena;
    struct order order = {0};
    vec_push(arena, package->build ? &order.conda_requirements : &order.requirements,
             text_format(arena, "%s>%s%s", package->name, release_public(arena, package->version), limit));
    if (held && is_from_conda(plan, held) == is_from_conda(plan, package))
        vec_push(arena, held->build ? &order.conda_requirements : &order.requirements,
                 text_format(arena, "%s==%s", held->name, held->version));
    struct installation *installation = installation_of_order(plan, order);
    installation->by_hand |= !is_from_index(plan, package);
    return installation;
}

struct installation *installation_later(const struct plan *plan, const struct package *package,
                                        const struct package *held)
{
    struct installation *installation = later_than(plan, package, held, "");
    installation->narrower = later_than(
        plan, package, held, text_format(plan->machine->arena, ",<%ld", version_field(package->version, 0) + 1));
    return installation;
}
