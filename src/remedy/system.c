/* Getting a library that packages leave to the system: the ways without root first. */
#include "machine/system.h"
#include "binary/soname.h"
#include "remedy/offers.h"

struct fix *offer_as_root(const struct remedy *r, struct finding *finding, const char *summary, const char *command)
{
    struct fix *fix = offer(r, finding, summary, text_format(r->arena, "%s%s", system_as_root(r->machine), command));
    fix->needs_root = true;
    return fix;
}

static struct wanted_library wanted_of(const struct remedy *r, const struct finding *finding, names also)
{
    struct wanted_library wanted = {0};
    vec_each (library, finding->libraries)
        vec_push(r->arena, &wanted.sonames, path_name(*library));
    vec_each (library, also)
        names_add_once(r->arena, &wanted.sonames, *library);
    wanted.any_version = finding->cause->problems.len && finding->cause->problems.items[0]->step->kind == STEP_SOUGHT;
    return wanted;
}

static bool covers(const struct remedy *r, const struct row *row, names libraries)
{
    names patterns = names_words(r->arena, row_get(row, "libraries"));
    vec_each (library, libraries) {
        bool covered = false;
        vec_each (pattern, patterns)
            covered |= text_matches(*library, *pattern);
        if (!covered)
            return false;
    }
    return true;
}

static void offer_stand_in(const struct remedy *r, struct finding *finding)
{
    const struct package *package =
        finding->package ? packages_named(r->plan->packages->python, finding->package) : NULL;
    const struct row *row =
        package ? table_match(machine_table(r->machine, "stand-ins"), "package", package->key) : NULL;
    if (!row || !covers(r, row, finding->libraries) || is_from_conda(r->plan, package))
        return;
    const char *requirement =
        text_format(r->arena, "%s==%s", row_get(row, "wheel"), release_public(r->arena, package->version));
    struct installation *installation = installation_like(r->plan, package, names_of(r->arena, requirement), NULL);
    offer_installation(r, finding, row_get(row, "summary"),
                       text_eq(row_get(row, "replaces"), "yes")
                           ? installation_in_place_of(r->plan, installation, package)
                           : installation);
}

static void offer_from_conda(const struct remedy *r, struct finding *finding, struct wanted_library wanted)
{
    const struct python *python = r->plan->python;
    names packages = python && r->run->process->loader->kind == LOADER_GLIBC ? system_conda_packages(r->machine, wanted)
                                                                             : (names){0};
    if (!packages.len)
        return;
    /* find_library looks into no environment but Python's own. */
    if (python->conda)
        offer_installation_and_fix(r, finding, "install it into this environment",
                                   installation_of_conda(r->plan, packages));
    else if (!wanted.any_version && has_conda(r->plan) && *system_as_root(r->machine))
        offer_installation_and_fix(r, finding, "add it for this environment only, without root",
                                   installation_beside(r->plan, "libraries", packages));
}

static bool offer_order(const struct remedy *r, struct finding *finding, struct system_order order)
{
    if (order.install)
        offer(r, finding,
              order.left.len ? "install the libraries that the system's packages have" : "install the system package",
              order.install)
            ->needs_root = !r->fs->macos;
    return order.install;
}

bool offer_system_packages(const struct remedy *r, struct finding *finding, names also)
{
    struct wanted_library wanted = wanted_of(r, finding, also);
    bool known = true;
    vec_each (soname, finding->libraries)
        known &= system_knows(r->machine, path_name(*soname));
    offer_from_conda(r, finding, wanted);
    return known && offer_order(r, finding, system_order(r->machine, system_manager(r->machine), wanted));
}

void offer_ways_to_library(const struct remedy *r, struct finding *finding, names also)
{
    struct wanted_library wanted = wanted_of(r, finding, also);
    struct system_order order = system_order(r->machine, system_manager(r->machine), wanted);
    if (r->plan->python)
        offer_stand_in(r, finding);
    offer_from_conda(r, finding, wanted);
    bool some = offer_order(r, finding, order);
    if (!order.left.len)
        return;
    struct fix *fix =
        offer(r, finding,
              text_format(r->arena, "%s the package that provides %s", order.search ? "find and install" : "install",
                          text_list(r->arena, order.left, 4)),
              order.search);
    fix->follows = some;
    fix->needs_root = order.search && !r->fs->macos;
}

/* What a Python that was compiled here was built without. */
void offer_standard_module(const struct remedy *r, struct finding *finding, const char *module)
{
    const struct python *python = r->plan->python;
    const struct row *row = table_match(machine_table(r->machine, "standard"), "module", module);
    enum manager manager = system_manager(r->machine);
    const char *library = row_get(row, "library"), *apart = row_get(row, "debian");
    bool pyenv = text_ends(path_directory(r->arena, python->base_prefix), "pyenv/versions");
    if (apart && manager == MANAGER_APT && text_eq(python->base_prefix, "/usr")) {
        offer(r, finding, "install that part of Python", system_install(r->machine, manager, names_of(r->arena, apart)))
            ->needs_root = true;
        return;
    }
    struct system_order order =
        library ? system_order(r->machine, manager, (struct wanted_library){names_of(r->arena, library), true, true})
                : (struct system_order){0};
    struct fix *fix = offer(r, finding, "install the headers that the module needs, and build this Python again",
                            order.install ? order.install : order.search);
    fix->needs_root = fix->commands.len && !r->fs->macos;
    if (pyenv && order.install)
        vec_push(
            r->arena, &fix->commands,
            text_format(r->arena, "pyenv install --force %s", shell_word(r->plan, path_name(python->base_prefix))));
    offer(r, finding, "make a new environment with a complete Python; this needs no root",
          text_format(r->arena, "uv python install %s", python->series));
    advise_against(r, finding, "asking pip for it: the module is a part of Python itself");
}
