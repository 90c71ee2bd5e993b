#include "plan/advice.h"

#define ADVICE_LISTED(name) &advice_of_##name,

const struct vendor_advice *advice_of(const struct vendor *vendor)
{
    static const struct vendor_advice *const all[] = {VENDORS(ADVICE_LISTED)};
    return all[vendor->index];
}

const char *advice_toolkit(const struct vendor *vendor, struct arena *arena, const struct build_option *option)
{
    return text_format(arena, "%s %s", advice_of(vendor)->toolkit ? advice_of(vendor)->toolkit : vendor->toolkit,
                       option->toolkit);
}

bool advice_on_arm(const struct adviser *a)
{
    const struct loader *loader = plan_loader(a->plan);
    return loader->kind == LOADER_GLIBC && loader->native->elf.machine == ELF_AARCH64;
}

void advice_obstruct(const struct adviser *a, struct build_option *option, enum obstacle obstacle, const char *need)
{
    option->obstacle = obstacle > option->obstacle ? obstacle : option->obstacle;
    option->needs_other_python |= obstacle == OBSTACLE_PYTHON;
    option->needs_root |= obstacle == OBSTACLE_DRIVER || obstacle == OBSTACLE_GLIBC;
    vec_push(a->arena, &option->needs, need);
}

static const char *platform_of(const struct adviser *a)
{
    const struct loader *loader = plan_loader(a->plan);
    if (loader->kind != LOADER_GLIBC)
        return loader->kind == LOADER_WINDOWS ? "windows" : loader->kind == LOADER_DYLD ? "macos" : "none";
    return loader->native->elf.machine == ELF_X86_64 ? "linux" : advice_on_arm(a) ? "arm" : "none";
}

static void check_system(const struct adviser *a, struct build_option *option)
{
    const struct loader *loader = plan_loader(a->plan);
    const char *range = row_get(option->release, "python"), *last = strchr(range, '-') + 1,
               *series = a->plan->python->series;
    const char *glibc = row_get(option->release, "glibc");
    if (!text_among(platform_of(a), row_get(option->release, "platforms")))
        advice_obstruct(a, option, OBSTACLE_PLATFORM, "another operating system or processor");
    if (version_compare(series, version_head(a->arena, range, 2)) < 0 || version_compare(series, last) > 0)
        advice_obstruct(a, option, OBSTACLE_PYTHON,
                        text_format(a->arena, "Python %s", text_replace(a->arena, range, "-", " to ")));
    else if (text_ends(a->plan->python->library_name, "t") &&
             !text_among(series, row_get(option->release, "free") ? row_get(option->release, "free") : ""))
        advice_obstruct(a, option, OBSTACLE_PYTHON, "a Python that is not free-threaded");
    if (glibc && loader->kind == LOADER_GLIBC && loader->version && version_compare(loader->version, glibc) < 0)
        advice_obstruct(a, option, OBSTACLE_GLIBC, text_format(a->arena, "glibc %s or later", glibc));
}

/* An integrated GPU counts only where it is asked for, or is the only one. */
static gpu_list gpus_to_serve(const struct adviser *a)
{
    struct view view = hardware_view(a->machine, a->vendor, a->plan->environment);
    gpu_list all = view.gpus.len ? view.gpus : hardware_of(a->machine, a->vendor)->gpus, cards = {0};
    vec_each (gpu, all)
        if (view.chosen || !gpu->minor)
            vec_push(a->arena, &cards, *gpu);
    return cards.len ? cards : all;
}

static void check_targets(const struct adviser *a, struct build_option *option, gpu_list gpus)
{
    const char *archs = row_get(option->release, "archs");
    vec_each (gpu, gpus)
        if (gpu->target && !a->vendor->runs(a->machine, names_words(a->arena, archs ? archs : gpu->target), gpu)) {
            advice_obstruct(a, option, OBSTACLE_GPU,
                            text_format(a->arena, "another GPU (it has no code for %s)", gpu->target));
            return;
        }
}

/* An index that serves each GPU's code as an extra has one build of each package, so nothing there is pinned. */
static names with_device_extras(const struct adviser *a, const char *requirement, gpu_list gpus)
{
    names extras = {0}, members = family_requirements(a->plan, a->framework->project, "999");
    vec_each (gpu, gpus)
        names_add_once(a->arena, &extras, text_format(a->arena, "device-%s", gpu->target ? gpu->target : "all"));
    const char *joined = extras.len ? names_join(a->arena, extras, ",") : "device-all";
    names requirements = names_of(a->arena, text_replace(a->arena, requirement, "{devices}", joined));
    vec_each (member, members)
        if (text_has(*member, "=="))
            vec_push(a->arena, &requirements,
                     text_format(a->arena, "%.*s[%s]", (int)strcspn(*member, "="), *member, joined));
    return requirements;
}

/* The builds of one version share its number, so pip sees a change only if the build is named. */
static struct installation *wheel_installation(const struct adviser *a, struct build_option *option, gpu_list gpus)
{
    const char *project = a->framework->project, *variant = row_get(option->release, "index"),
               *requirement = row_get(option->release, "requirement");
    if (text_has(requirement, "{devices}")) {
        option->own_index = true;
        return installation_of_wheels(a->plan, with_device_extras(a, requirement, gpus), variant);
    }
    if (text_starts(variant, "default:")) {
        bool same_version = a->installed && !version_compare(a->installed->version, option->version);
        variant = same_version || text_eq(platform_of(a), "windows") ? variant + strlen("default:") : NULL;
        requirement = variant ? text_format(a->arena, "%s+%s", requirement, variant) : requirement;
    }
    names requirements = names_words(a->arena, requirement);
    names_extend(
        a->arena, &requirements,
        family_requirements(a->plan, project,
                            variant ? text_format(a->arena, "%s+%s", option->version, variant) : option->version));
    names_extend(a->arena, &requirements, framework_limits(a->arena, a->framework, option->version));
    if (advice_of(a->vendor)->add_requirements)
        advice_of(a->vendor)->add_requirements(a, option, &requirements);
    option->own_index = variant;
    return installation_of_wheels(a->plan, requirements, variant ? variant_index(a->machine, project, variant) : NULL);
}

static struct installation *installation_for(const struct adviser *a, struct build_option *option, gpu_list gpus)
{
    const struct vendor_advice *vendor = advice_of(a->vendor);
    if (is_from_conda(a->plan, a->installed) && vendor->from_conda)
        return vendor->from_conda(a, option);
    struct installation *installation = wheel_installation(a, option, gpus);
    /* A build under another name shares the old one's directory, so the old one must go first. */
    struct requirement named;
    if (a->installed && requirement_parse(a->arena, installation->order.requirements.items[0], &named) &&
        !text_eq(named.key, a->installed->key))
        return installation_in_place_of(a->plan, installation, a->installed);
    return installation;
}

static bool is_row_of(const struct row *row, const char *project, const struct vendor *vendor)
{
    return text_eq(row_get(row, "project"), project) && text_eq(row_get(row, "vendor"), vendor->name);
}

bool advice_has_builds(struct machine *machine, const char *project, const struct vendor *vendor)
{
    vec_each (row, *machine_table(machine, "releases"))
        if (is_row_of(row, project, vendor))
            return true;
    return false;
}

build_options advice_options(const struct adviser *a)
{
    const struct vendor_advice *vendor = advice_of(a->vendor);
    gpu_list gpus = gpus_to_serve(a);
    build_options options = {0};
    vec_each (row, *machine_table(a->machine, "releases")) {
        if (!is_row_of(row, a->framework->project, a->vendor))
            continue;
        struct build_option option = {
            .release = row, .version = row_get(row, "version"), .toolkit = row_get(row, "toolkit")};
        check_system(a, &option);
        (vendor->check_gpus ? vendor->check_gpus : check_targets)(a, &option, gpus);
        if (vendor->check_toolkit && !text_eq(row_get(row, "bundled"), "yes") && option.obstacle < OBSTACLE_GPU)
            vendor->check_toolkit(a, &option);
        option.installation = installation_for(a, &option, gpus);
        vec_push(a->arena, &options, option);
    }
    return options;
}

/* Among one version's builds: the default, else the newest toolkit that the driver knows in full. */
bool advice_prefers(const struct adviser *a, const struct build_option *one, const struct build_option *other)
{
    int order = version_compare(one->version, other->version);
    if (order)
        return order > 0;
    bool is_default = text_starts(row_get(one->release, "index"), "default");
    if (is_default != text_starts(row_get(other->release, "index"), "default"))
        return is_default;
    const struct vendor_advice *vendor = advice_of(a->vendor);
    const char *most = a->driver && vendor->toolkit_of_driver ? vendor->toolkit_of_driver(a->machine, a->driver) : NULL;
    bool known = !most || version_compare(one->toolkit, most) <= 0;
    if (known != (!most || version_compare(other->toolkit, most) <= 0))
        return known;
    return (version_compare(one->toolkit, other->toolkit) > 0) == known;
}

struct adviser adviser_for(const struct plan *plan, const struct framework *framework, const struct vendor *vendor,
                           const char *driver)
{
    if (!driver && advice_of(vendor)->driver)
        driver = advice_of(vendor)->driver(plan);
    struct adviser a = {plan, plan->machine, plan->machine->arena, framework, vendor, driver};
    build_list builds = frameworks_installed(plan);
    vec_each (build, builds)
        if ((*build)->framework == framework)
            a.installed = (*build)->package;
    return a;
}

/* Another major version is further than any of the same. */
static long distance(const char *one, const char *other)
{
    long apart = 0;
    for (size_t i = 0; i < 3; i++)
        apart = apart * 100 + version_field(one, i) % 100 - version_field(other, i) % 100;
    return (apart < 0 ? -apart : apart) + (version_field(one, 0) != version_field(other, 0) ? 1000000 : 0);
}

static bool is_nearer(const struct adviser *a, const char *version, const struct build_option *one,
                      const struct build_option *other)
{
    long apart = distance(one->version, version) - distance(other->version, version);
    return apart ? apart < 0 : advice_prefers(a, one, other);
}

static bool is_installed(const struct adviser *a, const struct build *build, const struct build_option *option)
{
    return build->vendor == a->vendor &&
           (!build->toolkit || !version_compare_series(option->toolkit, build->toolkit)) &&
           !version_compare_series(build->version, version_head(a->arena, option->version, 2));
}

build_options advice_nearest(const struct plan *plan, const struct build *build, const struct vendor *vendor,
                             const char *driver, const char *toolkit)
{
    build_options nearest = {0};
    if (!build->framework->project || !build->version)
        return nearest;
    struct adviser a = adviser_for(plan, build->framework, vendor, driver);
    build_options options = advice_options(&a);
    vec_each (option, options) {
        if (option->obstacle || is_installed(&a, build, option) ||
            (toolkit && version_field(toolkit, 0) != version_field(option->toolkit, 0)))
            continue;
        vec_push(a.arena, &nearest, *option);
        for (size_t i = nearest.len - 1; i && is_nearer(&a, build->version, option, &nearest.items[i - 1]); i--) {
            nearest.items[i] = nearest.items[i - 1];
            nearest.items[i - 1] = *option;
        }
    }
    return nearest;
}
