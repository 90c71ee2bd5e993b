#include "diagnose/providers.h"
#include "binary/soname.h"
#include "diagnose/overlaps.h"
#include "diagnose/vendor.h"

enum { LIBRARY_LIMIT = 64, EXTRA_LIMIT = 64, REQUIREMENT_LIMIT = 2048, SHORTEST_NAME = 3 };

static const struct package *needer_of(struct diagnosis *d, const struct load_problem *problem)
{
    const struct build *build = load_problem_build(d->run, problem);
    const struct step *step = problem->step;
    const char *path = text_has(step->name, "/") && problem->failure->need != &step->load->need ? step->name
                       : step->caller && step->caller != d->run->ctypes && step->mark.later     ? step->caller->path
                       : step->at.module ? step->at.module->file.path
                                         : NULL;
    return build && build->package ? build->package : packages_distribution(d->plan->packages, path);
}

static const char *bare_name(struct diagnosis *d, const char *key)
{
    names words = list_of(d->arena, "variant-words");
    names_extend(d->arena, &words, list_of(d->arena, "part-words"));
    const char *name = project_of_key(d->arena, key, words);
    return text_starts(name, "lib") ? name + 3 : name;
}

/* Metadata lists no files, so the names must tell: mlx-cpu brings libmlx. A part of the package's own project, such as
 * NAME-core, may bring any library; but only where it is plainly required, since extras also name stubs and tools. */
static bool brings(struct diagnosis *d, const struct package *package, const struct requirement *requirement,
                   const struct load_problem *problem, bool plain)
{
    const char *library = load_problem_subject(problem);
    const struct vendor *vendor = vendor_of_library(d->machine, library);
    if (packages_named(d->plan->packages->python, requirement->key))
        return false;
    if (vendor)
        return causes_of(vendor)->provides && causes_of(vendor)->provides(d, requirement, problem);
    const char *name = bare_name(d, requirement->key),
               *stem = bare_name(d, package_key(d->arena, text_copy(d->arena, soname_stem(library))));
    return (strlen(name) >= SHORTEST_NAME &&
            (text_eq(name, stem) || text_starts(stem, text_format(d->arena, "%s-", name)))) ||
           (plain && text_eq(name, bare_name(d, package->key)));
}

/* With a NULL `extra`, the plain ones. */
static requirement_list requirements_under(struct diagnosis *d, const struct package *package, const char *extra)
{
    requirement_list chosen = {0}, all = package_requirements(d->fs, package);
    vec_each (requirement, all)
        if (all.len <= REQUIREMENT_LIMIT && text_has(requirement->marker, "extra") == (extra != NULL) &&
            (!extra || text_has(requirement->marker, extra)) && !requirement->url &&
            marker_holds(d->plan->python, requirement->marker, extra) == HOLDS)
            vec_push(d->arena, &chosen, *requirement);
    return chosen;
}

static const struct requirement *bringer_among(struct diagnosis *d, const struct package *package,
                                               requirement_list requirements, const struct load_problem *problem,
                                               bool plain)
{
    vec_each (requirement, requirements)
        if (brings(d, package, requirement, problem, plain))
            return requirement;
    return NULL;
}

static names extras_of(struct diagnosis *d, const struct package *package)
{
    names extras = {0};
    requirement_list all = package_requirements(d->fs, package);
    vec_each (requirement, all) {
        struct str rest = str_after(str_of(requirement->marker ? requirement->marker : ""), "extra");
        size_t start = rest.len ? strcspn(rest.ptr, "'\"") : 0;
        if (start < rest.len && extras.len < EXTRA_LIMIT)
            names_add_once(
                d->arena, &extras,
                text_copy(d->arena, (struct str){rest.ptr + start + 1, strcspn(rest.ptr + start + 1, "'\"")}));
    }
    return extras;
}

/* The more, the better. A build for the CPU suits a machine with no GPU; of those for a GPU, one that the driver runs.
 */
static long suitability(struct diagnosis *d, const struct requirement *requirement, size_t among)
{
    gpu_list gpus = hardware_usable(d->machine);
    const struct vendor_causes *causes = gpus.len ? causes_of(gpus.items[0].vendor) : NULL;
    long fit = causes && causes->variant_fit ? causes->variant_fit(d, requirement->key) : 0;
    return 1000 * (fit ? fit : text_has(requirement->key, "cpu")) - (long)among;
}

/* The extra that suits best, among those that `except` does not name. */
static const char *best_extra(struct diagnosis *d, const struct package *package, const struct load_problem *problem,
                              names except, const struct requirement **bringer)
{
    const char *best = NULL;
    long most = 0;
    names extras = extras_of(d, package);
    vec_each (extra, extras) {
        requirement_list requirements = requirements_under(d, package, *extra);
        const struct requirement *found = bringer_among(d, package, requirements, problem, false);
        if (!found || names_has(&except, found->key) || (best && suitability(d, found, requirements.len) <= most))
            continue;
        best = *extra;
        most = suitability(d, found, requirements.len);
        *bringer = found;
    }
    return best;
}

static void add_requirement(struct diagnosis *d, struct provision *provision, const struct requirement *requirement)
{
    vec_each (known, provision->requirements)
        if (text_eq(known->key, requirement->key))
            return;
    vec_push(d->arena, &provision->requirements, *requirement);
}

static bool take_in(struct diagnosis *d, struct provision *provision, const struct load_problem *problem, names except)
{
    const struct package *package = provision->package;
    const struct requirement *bringer = bringer_among(d, package, requirements_under(d, package, NULL), problem, true);
    const char *extra = bringer ? NULL : best_extra(d, package, problem, except, &bringer);
    if (extra)
        names_add_once(d->arena, &provision->extras, extra);
    if (bringer)
        add_requirement(d, provision, bringer);
    return bringer;
}

/* An extra that holds nothing but the vendor's wheels, for the same toolkit as those that are chosen. */
static bool is_sibling(const struct provision *provision, requirement_list requirements)
{
    const char *suffix = strrchr(provision->requirements.items[0].key, '-');
    vec_each (requirement, requirements) {
        if (!vendor_has_wheel(requirement->key) || !suffix || !text_ends(requirement->key, suffix))
            return false;
        vec_each (known, provision->requirements)
            if (text_eq(known->key, requirement->key))
                return false;
    }
    return requirements.len;
}

/* A vendor's wheel requires others, so a library that no extra lists comes with one that is listed. */
static bool take_in_siblings(struct diagnosis *d, struct provision *provision)
{
    size_t before = provision->extras.len;
    names extras = extras_of(d, provision->package);
    vec_each (extra, extras) {
        requirement_list requirements = requirements_under(d, provision->package, *extra);
        if (!is_sibling(provision, requirements))
            continue;
        names_add_once(d->arena, &provision->extras, *extra);
        add_requirement(d, provision, requirements.items);
    }
    return provision->extras.len > before;
}

/* All of the vendor's libraries that the package lacks, or none. */
static bool take_in_vendors(struct diagnosis *d, struct provision *provision, const struct vendor *vendor)
{
    bool all = true;
    for (size_t i = 0; i < d->problems.len && i < LIBRARY_LIMIT; i++) {
        const struct load_problem *problem = d->problems.items[i];
        if (load_problem_is_absence(problem) && problem->severity != SEVERITY_NOTE &&
            vendor_of_library(d->machine, load_problem_subject(problem)) == vendor &&
            !vendor_is_driver(d->machine, load_problem_subject(problem)) && needer_of(d, problem) == provision->package)
            all &= take_in(d, provision, problem, (names){0});
    }
    return provision->requirements.len && (all || !provision->extras.len || take_in_siblings(d, provision));
}

static const struct provision *own_provision(struct diagnosis *d, const struct load_problem *problem)
{
    struct package *package = d->plan->python ? (struct package *)needer_of(d, problem) : NULL;
    /* conda and the systems' packagers go by lists of their own. */
    if (!package || problem->severity == SEVERITY_NOTE || packages_holder(d->plan->packages, package) != package ||
        vendor_is_driver(d->machine, load_problem_subject(problem)))
        return NULL;
    struct provision *provision = arena_new(d->arena, struct provision), *other = arena_new(d->arena, struct provision);
    provision->package = other->package = package;
    const struct vendor *vendor = vendor_of_library(d->machine, load_problem_subject(problem));
    if (vendor)
        return take_in_vendors(d, provision, vendor) ? provision : NULL;
    if (!take_in(d, provision, problem, (names){0}))
        return NULL;
    if (provision->extras.len && take_in(d, other, problem, names_of(d->arena, provision->requirements.items[0].key)))
        provision->other = other;
    return provision;
}

/* A project may keep its bindings and its libraries in two distributions, and require both from a third. */
static const struct provision *provision_in_stack(struct diagnosis *d, const struct load_problem *problem)
{
    const struct package *needer = d->plan->python && problem->severity != SEVERITY_NOTE ? needer_of(d, problem) : NULL;
    for (size_t i = 0; needer && i < d->run->log.stack.unmet.len && i < REQUIREMENT_LIMIT; i++) {
        const struct unmet *unmet = &d->run->log.stack.unmet.items[i];
        if (unmet->installed || unmet->of_packager || unmet->requirement->url || unmet->by == needer ||
            !brings(d, needer, unmet->requirement, problem, true))
            continue;
        struct provision *provision = arena_new(d->arena, struct provision);
        provision->package = unmet->by;
        add_requirement(d, provision, unmet->requirement);
        return provision;
    }
    return NULL;
}

const struct provision *provision_for(struct diagnosis *d, const struct load_problem *problem)
{
    const struct provision *own = own_provision(d, problem);
    return own ? own : provision_in_stack(d, problem);
}

/* A toolkit that is installed for everybody saves a download. Another environment's copy may be of any build, and goes
 * when that environment does. */
bool provision_is_better(struct diagnosis *d, const struct load_problem *problem, const char *copy)
{
    if (!d->plan->python || path_below(fs_real(d->fs, copy), fs_real(d->fs, d->plan->python->prefix)))
        return false;
    bool of_environment = text_has(copy, "-packages/") || text_has(copy, "/pkgs/") ||
                          fs_is_directory(d->fs, path_join(d->arena, path_directory(d->arena, copy), "../conda-meta"));
    bool made_by_fix =
        list_matches(d->arena, "beside", path_name(path_directory(d->arena, path_directory(d->arena, copy))));
    return (!vendor_of_library(d->machine, copy) || (of_environment && !made_by_fix)) && provision_for(d, problem);
}
