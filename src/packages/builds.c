/* What an installed package was built for. */
#include "packages/query.h"
#include "packages/reader.h"

#include <stdlib.h>

/* "6.0 9.0+PTX" from sm_60 and compute_90. */
static const char *architectures(struct arena *arena, names listed)
{
    names archs = {0};
    vec_each (arch, listed) {
        long number = strchr(*arch, '_') ? version_field(strchr(*arch, '_') + 1, 0) : 0;
        if (number)
            vec_push(arena, &archs,
                     text_format(arena, "%ld.%ld%s", number / 10, number % 10, **arch == 'c' ? "+PTX" : ""));
        else if (is_digit(**arch))
            vec_push(arena, &archs, *arch);
    }
    return archs.len ? names_join(arena, archs, " ") : NULL;
}

static const char *version_under(struct query *q, const struct node *entry, const char *key)
{
    const char *version = query_text(q, entry, key);
    query_forget(q);
    return version && is_digit(*version) ? version : NULL;
}

static void set_vendor(struct arena *arena, struct build *build, const char *vendor)
{
    for (size_t i = 0; i < VENDOR_COUNT; i++)
        if (text_eq(vendor, text_lower(arena, vendors[i]->name)))
            build->vendor = vendors[i];
    build->accelerator = build->vendor                           ? ACCELERATOR_GPU
                         : text_eq(vendor, "cpu")                ? ACCELERATOR_NONE
                         : text_eq(vendor, "unused")             ? ACCELERATOR_UNUSED
                         : !vendor || text_eq(vendor, "unknown") ? ACCELERATOR_UNKNOWN
                                                                 : ACCELERATOR_OTHER;
}

static void take_variant(struct query *q, struct build *build, const struct node *variant)
{
    build->variant = variant;
    set_vendor(q->arena, build, query_text(q, variant, "vendor"));
    query_forget(q);
    build->toolkit = version_under(q, variant, "toolkit");
    build->cudnn = version_under(q, variant, "cudnn");
    build->least_gpu = version_under(q, variant, "least_gpu");
    build->least_system = version_under(q, variant, "least_system");
    build->archs = architectures(q->arena, query_list(q, variant, "architectures", AS_TEXT));
}

static void take_reading(const struct plan *plan, struct build *build)
{
    struct reading reading = reader_package(plan, build->package);
    build->vendor = reading.vendor;
    build->accelerator = reading.vendor ? ACCELERATOR_GPU : ACCELERATOR_UNKNOWN;
    build->toolkit = reading.toolkit;
}

bool package_is_among(struct arena *arena, const struct package *package, names patterns)
{
    vec_each (pattern, patterns)
        if (text_matches(package->key, package_key(arena, *pattern)))
            return true;
    return false;
}

/* A namespace package has no file of its own, so one of its members tells whose it is. */
static struct package *distribution_of(const struct plan *plan, const struct framework *framework,
                                       struct module_file file)
{
    if (file.path)
        return packages_distribution(plan->packages, file.path);
    vec_each (pattern, framework->distributions)
        vec_each (package, plan->packages->python)
            if (text_matches((*package)->key, package_key(plan->machine->arena, *pattern)))
                return *package;
    return NULL;
}

static void identify(struct query *q, struct build *build)
{
    const struct node *file = build->framework->file;
    names directories = query_list(q, file, "directory", AS_PATH);
    for (size_t i = directories.len; i--;)
        if (fs_is_directory(q->fs, directories.items[i]))
            build->directory = directories.items[i];
    query_forget(q);
    const char *name = query_text(q, file, "distribution");
    struct package *named = name ? packages_named(q->plan->packages->python, package_key(q->arena, name)) : NULL;
    build->package = named ? named : build->package;
    build->version = build->package ? build->package->version : NULL;
    query_forget(q);
    const char *version = version_under(q, file, "version");
    build->version = version ? version : build->version;
}

static bool is_one_of(struct arena *arena, const struct framework *framework, const struct package *package)
{
    return package_is_among(arena, package, framework->distributions) ||
           package_is_among(arena, package, framework->parts) ||
           text_has(package->key, package_key(arena, framework->distributions.items[0]));
}

/* The user's own package, or a stranger's, may have the same name. A framework is forked under many, and copied. */
static bool is_namesake(struct arena *arena, const struct plan *plan, const struct build *build)
{
    const struct framework *framework = build->framework;
    if (!framework->distributions.len || framework->project)
        return false;
    if (build->package)
        return !is_one_of(arena, framework, build->package);
    /* An editable install lists none of its files. */
    vec_each (package, plan->packages->python)
        if (is_one_of(arena, framework, *package))
            return false;
    return !names_has(&plan->python->site_directories, build->site);
}

/* Several distributions may share a top-level package, so a dotted module is looked for itself. */
static struct module_file module_below(struct arena *arena, const struct plan *plan, const char *module,
                                       struct module_file file)
{
    names parts = names_after(names_split(arena, module, "."), 1);
    vec_each (part, parts)
        file = finder_find(plan->python, file.directories, str_of(*part));
    return file;
}

struct build *build_describe(struct arena *arena, const struct plan *plan, const struct framework *framework,
                             struct module_file top, unsigned depth)
{
    struct module_file own = module_below(arena, plan, framework->module, top);
    if (!own.directories.len)
        return NULL;
    struct build *build = arena_new(arena, struct build);
    *build = (struct build){.framework = framework,
                            .directory = own.directories.items[0],
                            .site = path_directory(arena, top.directories.items[0]),
                            .package = distribution_of(plan, framework, own)};
    /* A directory that merely has the name, such as a checkout or a leftover, is taken for a namespace package too. */
    if ((!own.path && !build->package) || is_namesake(arena, plan, build))
        return NULL;
    struct query q = query_start(arena, plan, build, NULL);
    q.depth = depth;
    identify(&q, build);
    const struct node *variant = query_choose(&q, "builds");
    if (variant)
        take_variant(&q, build, variant);
    else if (build->package && framework->for_gpu)
        take_reading(plan, build);
    /* No build for a Mac has CUDA any more, so that is no mark against one. */
    if (plan->python->image->macho && build->accelerator == ACCELERATOR_NONE)
        build->accelerator = ACCELERATOR_OTHER;
    return build;
}

static struct module_file find_top(const struct plan *plan, const char *module)
{
    return finder_find(plan->python, plan->python->path, (struct str){module, strcspn(module, ".")});
}

struct build *build_find(struct arena *arena, const struct plan *plan, const struct framework *framework,
                         unsigned depth)
{
    return plan->python ? build_describe(arena, plan, framework, find_top(plan, framework->module), depth) : NULL;
}

static int compare_builds(const void *first, const void *second)
{
    const struct framework *a = (*(struct build *const *)first)->framework,
                           *b = (*(struct build *const *)second)->framework;
    return a->order != b->order ? (a->order < b->order ? -1 : 1) : strcmp(a->module, b->module);
}

void builds_sort(struct build **builds, size_t count)
{
    if (count)
        qsort((void *)builds, count, sizeof(struct build *), compare_builds);
}

build_list frameworks_installed(const struct plan *plan)
{
    struct machine *machine = plan->machine;
    build_list builds = {0};
    vec_each (file, registry_of(machine)->files) {
        struct module_file top = find_top(plan, (*file)->module);
        const struct framework *framework = top.directories.len ? registry_open(machine, *file) : NULL;
        struct build *build =
            framework && framework->for_gpu ? build_describe(machine->arena, plan, framework, top, 0) : NULL;
        if (build)
            vec_push(machine->arena, &builds, build);
    }
    builds_sort(builds.items, builds.len);
    return builds;
}

struct build *run_build(const struct run *run, const char *module)
{
    vec_each (build, run->builds)
        if (text_eq((*build)->framework->module, module))
            return *build;
    return NULL;
}

struct build *run_build_of(const struct run *run, const char *path)
{
    path = path ? fs_real_directory(run->plan.machine->fs, path) : NULL;
    vec_each (build, run->builds)
        if (text_starts(path, fs_real(run->plan.machine->fs, (*build)->directory)) &&
            strchr("/.", path[strlen(fs_real(run->plan.machine->fs, (*build)->directory))]))
            return *build;
    return NULL;
}
