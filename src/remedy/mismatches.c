/* Remedies for packages whose versions do not go together. A command is printed only where it is known to be right. */
#include "install/compiling.h"
#include "plan/bounds.h"
#include "plan/published.h"
#include "remedy/offers.h"

static bool is_built_against(const struct remedy *r, const struct package *provider)
{
    const struct framework *framework = framework_of_project(r->machine, provider->key);
    return framework && framework->linked;
}

/* Naming the provider's version keeps the installer from changing it. NULL unless the table knows every one. */
static struct installation *family_in_step(const struct remedy *r, const struct package *provider, package_list members)
{
    names requirements = {0};
    vec_each (member, members) {
        const char *requirement = family_requirement(r->plan, provider->key, provider->version, *member);
        if (!text_has(requirement, "=") || is_from_conda(r->plan, *member))
            return NULL;
        vec_push(r->arena, &requirements, requirement);
    }
    vec_push(r->arena, &requirements, text_format(r->arena, "%s==%s", provider->name, provider->version));
    struct installation *installation =
        installation_of_wheels(r->plan, requirements, own_index(r->machine, provider->key, provider->version));
    return members.len && !bounds_objection(r->plan, &installation->order) ? installation : NULL;
}

/* A framework holds up far more than the packages that are built on it, so they move if they can. */
static bool offer_family(const struct remedy *r, struct finding *finding, const struct package *provider,
                         package_list members)
{
    const struct installation *installation = family_in_step(r, provider, members);
    names labels = {0};
    vec_each (member, members)
        vec_push(r->arena, &labels, (*member)->name);
    if (installation)
        offer_installation(r, finding,
                           text_format(r->arena, "install the %s that %s with this %s", text_list(r->arena, labels, 4),
                                       labels.len > 1 ? "go" : "goes", provider->name),
                           installation);
    return installation;
}

static struct requirement older_interface(const struct remedy *r, const struct interface *interface,
                                          const struct requirement *bounds)
{
    struct requirement older;
    requirement_parse(r->arena, text_format(r->arena, "%s<%ld", interface->key, interface->major), &older);
    bounds_narrow(r->arena, &older, bounds);
    return older;
}

/* Extensions that were built for the old interface seldom declare so. Only the search would see them break. */
static bool breaks_interface(const struct remedy *r, const struct package *provider, const struct requirement *bounds)
{
    interface_list interfaces = frameworks_interfaces(r->machine);
    vec_each (interface, interfaces) {
        if (!text_eq(interface->key, provider->key) || version_field(provider->version, 0) >= interface->major)
            continue;
        struct requirement older = older_interface(r, interface, bounds);
        return !bounds_can_hold(r->arena, &older);
    }
    return false;
}

/* One version of the provider that every installed package accepts. */
static bool offer_bounds(const struct remedy *r, struct finding *finding, const struct package *provider,
                         const struct requirement *bounds, const char *summary)
{
    if (!bounds_can_hold(r->arena, bounds) || requirement_allows(r->arena, bounds, provider->version) ||
        !is_from_index(r->plan, provider) || breaks_interface(r, provider, bounds))
        return false;
    offer_installation(r, finding, summary,
                       installation_of_wheels(r->plan, names_of(r->arena, requirement_bounds(r->arena, bounds)), NULL));
    return true;
}

static bool offer_declared(const struct remedy *r, struct finding *finding, const struct package *provider,
                           const struct requirement *bounds, package_list unmet)
{
    names labels = {0};
    vec_each (package, unmet)
        vec_push(r->arena, &labels, (*package)->name);
    return unmet.len && offer_bounds(r, finding, provider, bounds,
                                     text_format(r->arena, "install the %s that %s %s for", provider->name,
                                                 text_list(r->arena, labels, 3), labels.len > 1 ? "ask" : "asks"));
}

/* One package moving back disturbs less than all that were built for it moving forward. */
static void offer_for_interface(const struct remedy *r, struct finding *finding, const struct mismatch *cause)
{
    const struct package *provider = cause->companion;
    package_list unmet = {0};
    struct requirement bounds = bounds_on(r->plan, provider, &unmet),
                       older = older_interface(r, cause->interface, &bounds);
    if (!offer_bounds(r, finding, provider, &older,
                      text_format(r->arena, "hold %s below %ld", cause->interface->title, cause->interface->major)))
        offer_search(r, finding);
    const struct installation *later = cause->package ? installation_later(r->plan, cause->package, provider) : NULL;
    if (later && !bounds_objection(r->plan, &later->order))
        offer_installation(r, finding, text_format(r->arena, "move to a later %s", cause->package->name), later)
            ->for_one_importer = true;
}

/* The builds of one version differ in the part after `+`, if at all. */
static void offer_published(const struct remedy *r, struct finding *finding, const struct framework *framework,
                            const struct package *package, const struct package *provider)
{
    const char *version = release_public(r->arena, package->version);
    published_wheels wheels =
        package_wheels(r->plan, framework, names_of(r->arena, text_format(r->arena, "version=%s", version)));
    if (!wheels.len || is_from_conda(r->plan, package) || is_from_directory(r->plan, package))
        return;
    struct order order = published_order(r->arena, package->key, wheels.items);
    if (order.index && text_eq(version, package->version))
        order = (struct order){.reinstalls = order.requirements, .index = order.index, .site = order.site};
    else if (order.index)
        order.requirements.items[0] = text_format(r->arena, "%s>=%s,!=%s", package->key, version, package->version);
    order.keep = names_of(r->arena, provider->key);
    offer_installation(r, finding,
                       text_format(r->arena, "install the authors' build of %s for %s %s, if they have one",
                                   package->name, provider->name, provider->version),
                       installation_of_order(r->plan, order));
}

static void offer_to_compile(const struct remedy *r, struct finding *finding, const struct package *package,
                             const struct package *provider)
{
    const struct framework *framework = framework_of_project(r->machine, package->key);
    const struct source_build *source =
        framework ? package_source(r->plan, framework, compiling_bindings(r->plan, framework, (names){0})) : NULL;
    if (framework)
        offer_published(r, finding, framework, package, provider);
    if (source && is_from_index(r->plan, package) && !is_from_conda(r->plan, package)) {
        struct fix *fix = offer(r, finding,
                                text_format(r->arena, "compile %s for %s %s, once the first command finds no problem",
                                            package->name, provider->name, provider->version),
                                text_format(r->arena, "whyload --compile %s", framework->module));
        names_extend(r->arena, &fix->commands,
                     compiling_commands(r->plan, source,
                                        names_of(r->arena, text_format(r->arena, "%s==%s", package->key,
                                                                       release_public(r->arena, package->version))),
                                        true));
        return;
    }
    struct installation *rebuild = installation_again(
        r->plan, package, NULL, text_format(r->arena, "--no-build-isolation --no-binary %s", package->name));
    rebuild->by_hand = true;
    offer_installation(r, finding,
                       text_format(r->arena, "install a build of %s made for %s %s, or compile it here", package->name,
                                   provider->name, provider->version),
                       rebuild);
}

void offer_matching(const struct remedy *r, struct finding *finding, const struct mismatch *cause)
{
    const struct package *importer = cause->package, *provider = cause->companion;
    package_list unmet = {0}, members = {0};
    struct requirement bounds = bounds_on(r->plan, provider, &unmet);
    if (cause->requirement && !cause->requirement->url) {
        bounds_narrow(r->arena, &bounds, cause->requirement);
        if (importer && !packages_named(unmet, importer->key))
            vec_push(r->arena, &unmet, (struct package *)importer);
    }
    bool declared = importer && packages_named(unmet, importer->key), native = is_built_against(r, provider);
    vec_each (package, unmet)
        vec_push(r->arena, &members, *package);
    if (importer && !declared)
        vec_push(r->arena, &members, (struct package *)importer);
    bool known = !cause->wanted.kind || declared ? offer_family(r, finding, provider, members) : false;
    if (declared && !known)
        known = offer_declared(r, finding, provider, &bounds, unmet);
    if (!known || finding->severity == SEVERITY_ERROR)
        offer_search(r, finding);
    if (!declared)
        offer_declared(r, finding, provider, &bounds, unmet);
    if (native && importer && !unmet.len && !known && !cause->wanted.kind &&
        (finding->cause->problems.len || finding->cause->build))
        offer_to_compile(r, finding, importer, provider);
}

static void offer_for_later_python(const struct remedy *r, struct finding *finding, const struct mismatch *cause)
{
    const char *version = python_dropped(r->plan->python, cause->wanted.module, str_of(cause->wanted.name));
    if (cause->package)
        offer_installation(r, finding, text_format(r->arena, "move to a later %s", cause->package->name),
                           installation_later(r->plan, cause->package, NULL));
    else
        offer(r, finding, "update that code", NULL);
    if (version)
        offer(r, finding, text_format(r->arena, "make a new environment with a Python older than %s", version), NULL);
}

void remedy_package_mismatch(const struct remedy *r, struct finding *finding, const struct mismatch *cause)
{
    if (cause->interface)
        offer_for_interface(r, finding, cause);
    else if (cause->companion)
        offer_matching(r, finding, cause);
    else if (cause->wanted.kind)
        offer_for_later_python(r, finding, cause);
}
