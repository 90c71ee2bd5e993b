/* packages-collide: two packages own one file, so installing one overwrote the other and removing either breaks both.
 */
#include "diagnose/overlaps.h"
#include "diagnose/vendor.h"
#include "packages/reader.h"

/* The two sides, once it is known which is to stay. */
struct clash {
    struct package *keep, *drop;
    const struct package *winner; /* whose copy is on the disk; NULL if the lists do not tell */
    const char *path;
    struct build *build;
};

/* A namespace's __init__.py comes with each of its members, and any copy will do. */
static bool marks_namespace(struct diagnosis *d, const char *path)
{
    struct str text = text_ends(path, "/__init__.py") ? fs_text(d->fs, path) : str_of("import");
    bool code = false;
    for (struct str rest = text, line; str_line(&rest, &line);)
        code |= str_starts(line, "import") || str_starts(line, "from ") || str_starts(line, "def ") ||
                str_starts(line, "class ");
    return !code || str_has(text, "extend_path") || str_has(text, "declare_namespace");
}

/* What RECORD says of each path after its name: the hash and the size. */
static struct map records_of(struct diagnosis *d, const struct package *package)
{
    struct map listed = {0};
    for (struct str rest = fs_text(d->fs, path_join(d->arena, package->record, "RECORD")), line;
         str_line(&rest, &line);) {
        struct str path = str_cut(&line, ',');
        struct str *record = *map_at(d->arena, &listed, path) = arena_new(d->arena, struct str);
        *record = line;
    }
    return listed;
}

static bool has_size(struct diagnosis *d, const char *path, struct str record)
{
    struct file *file = fs_find(d->fs, path, NULL);
    str_cut(&record, ',');
    return file && str_is(record, text_format(d->arena, "%llu", (unsigned long long)fs_status(d->fs, file)->size));
}

/* Sets `path` to the first file whose two copies differ. */
static void find_difference(struct diagnosis *d, const struct overlap *overlap, struct clash *clash)
{
    struct map listed[2] = {records_of(d, overlap->sides[0]), records_of(d, overlap->sides[1])};
    names paths = {0};
    names_extend(d->arena, &paths, overlap->natives);
    names_extend(d->arena, &paths, overlap->modules);
    vec_each (path, paths) {
        const char *below = path_below(*path, overlap->sides[0]->directory);
        const struct str *a = below ? map_get(&listed[0], str_of(below)) : NULL,
                         *b = below ? map_get(&listed[1], str_of(below)) : NULL;
        if (!a || !b || str_eq(*a, *b) || clash->winner || marks_namespace(d, *path))
            continue;
        bool first = has_size(d, *path, *a), second = has_size(d, *path, *b);
        clash->path = clash->path && first == second ? clash->path : *path;
        clash->winner = first == second ? NULL : overlap->sides[second];
    }
}

static bool depends_on(struct diagnosis *d, const struct package *by, const struct package *package)
{
    const struct requirement *requirement = package_requirement(d->plan->python, by, package->key);
    return requirement && marker_holds(d->plan->python, requirement->marker, NULL) != HOLDS_NOT;
}

static const struct package *dependent_of(struct diagnosis *d, const struct package *package)
{
    vec_each (other, d->plan->packages->python)
        if (depends_on(d, *other, package))
            return *other;
    return NULL;
}

static bool is_gpu_variant(struct diagnosis *d, const struct package *package, const struct package *other)
{
    if (text_has(package->key, "-gpu") || text_has(other->key, "-gpu"))
        return !text_has(other->key, "-gpu");
    return !vendor_has_wheel(package->key) && reader_package(d->plan, package).vendor &&
           !reader_package(d->plan, other).vendor;
}

/* The more, the better the reason to keep it: it is for the GPU, for this toolkit, or required. */
static unsigned claim_of(struct diagnosis *d, const struct overlap *overlap, size_t side)
{
    const struct package *package = overlap->sides[side], *other = overlap->sides[!side];
    const char *toolkit = NULL;
    bool required = false;
    vec_each (build, d->run->builds)
        toolkit = toolkit ? toolkit : (*build)->toolkit;
    vec_each (layer, d->run->log.stack.layers)
        required |= depends_on(d, (*layer)->package, package);
    bool suits = toolkit && text_ends(package->key, text_format(d->arena, "-cu%ld", version_field(toolkit, 0)));
    return 16u * is_gpu_variant(d, package, other) + 8u * suits + 4u * required +
           2u * (!overlap->variants && dependent_of(d, package)) + (strlen(package->key) > strlen(other->key));
}

/* A symbol with no version names no library, so it is laid to a shared file only where little else could hold it. */
static bool could_lack(struct diagnosis *d, const struct failure *failure, names shared)
{
    bool needs_shared = false, needs_other = false;
    vec_each (need, failure->object->needs) {
        const char *path = (*need)->to ? fs_real_directory(d->fs, (*need)->to->path) : NULL;
        if (!path || !names_has(&shared, path)) {
            needs_other |= text_has(path, "-packages/");
            continue;
        }
        needs_shared = true;
        if (symbol_bears_name(d->arena, failure->symbol, path))
            return true;
    }
    return needs_shared && !needs_other;
}

static load_problem_list load_problems_from(struct diagnosis *d, names shared)
{
    load_problem_list problems = {0};
    vec_each (problem, d->problems) {
        const struct failure *failure = (*problem)->failure;
        if (!shared.len || !load_problem_is_open_symbol(*problem) || (*problem)->severity == SEVERITY_NOTE)
            continue;
        if (failure->provider ? names_has(&shared, fs_real_directory(d->fs, failure->provider->path)) ||
                                    names_has(&shared, fs_real_directory(d->fs, failure->object->path))
                              : failure->kind == FAILURE_SYMBOL &&
                                    (names_has(&shared, fs_real_directory(d->fs, failure->object->path)) ||
                                     could_lack(d, failure, shared)))
            vec_push(d->arena, &problems, *problem);
    }
    return problems;
}

/* Why the library that won cannot run on this machine, or NULL. */
static const char *misfit_of(struct diagnosis *d, struct clash clash)
{
    const struct vendor *vendor = vendor_of_library(d->machine, path_name(clash.path));
    return clash.winner == clash.drop && vendor && causes_of(vendor)->misfit ? causes_of(vendor)->misfit(d, clash.path)
                                                                             : NULL;
}

static void report(struct diagnosis *d, const struct overlap *overlap, struct clash clash)
{
    /* With the right copy on the disk, what fails has another cause. */
    load_problem_list problems = clash.winner == clash.keep && vendor_has_wheel(clash.keep->key)
                                     ? (load_problem_list){0}
                                     : load_problems_from(d, overlap->natives);
    const char *misfit = misfit_of(d, clash);
    bool has_gpu = hardware_usable(d->machine).len, for_gpu = is_gpu_variant(d, clash.keep, clash.drop),
         essential = vendor_is_essential(d->machine, path_name(clash.path)),
         cpu_build = for_gpu && clash.build && clash.build->accelerator == ACCELERATOR_NONE,
         loses_gpu = cpu_build || (for_gpu && clash.winner == clash.drop);
    const struct package *dependent = dependent_of(d, clash.drop);
    /* Where both are required and the right copy has won, there is nothing better to do. */
    bool settled = dependent && clash.winner == clash.keep && (for_gpu || vendor_has_wheel(clash.keep->key));
    enum severity severity = problems.len                                      ? problems.items[0]->severity
                             : has_gpu && (cpu_build || (misfit && essential)) ? SEVERITY_ERROR
                             : settled                                         ? SEVERITY_NOTE
                                                                               : SEVERITY_WARNING;
    const char *outcome = loses_gpu
                              ? text_format(d->arena, "%s, which has no GPU support, overwrote them", clash.drop->name)
                          : clash.winner ? text_format(d->arena, "%s overwrote them", clash.winner->name)
                                         : "each overwrites the other";
    struct finding *finding =
        diagnosis_add(d, CAUSE(packages_collide, clash.keep, clash.drop), severity,
                      "%s and %s install the same files, and %s", clash.keep->name, clash.drop->name, outcome);
    if (problems.len) {
        finding_claim(d, finding, problems);
    } else if (loses_gpu || misfit || (essential && clash.winner == clash.drop)) {
        finding->at_first_use = true;
        finding->doubtful = severity != SEVERITY_ERROR;
    }
    if (overlap->natives.len)
        names_add_once(d->arena, &finding->libraries, path_name(overlap->natives.items[0]));
    show_file_briefly(d, finding, EVIDENCE_SHARED, clash.path);
    if (clash.winner)
        show_line(d, finding, EVIDENCE_ON_DISK, "the copy from %s %s", clash.winner->name, clash.winner->version);
    if (misfit)
        show_line(d, finding, EVIDENCE_EFFECT, "%s %s", path_name(clash.path), misfit);
    if (dependent)
        show_line(d, finding, EVIDENCE_HELD_BY, "%s %s requires %s", dependent->name, dependent->version,
                  clash.drop->name);
    finding->cause->build = clash.build;
}

static void check_overlap(struct diagnosis *d, const struct overlap *overlap)
{
    struct package *a = overlap->sides[0], *b = overlap->sides[1];
    struct clash clash = {0};
    /* Variants that share a library are a trap even with equal copies: removing either takes the library away. */
    bool twins = overlap->variants && overlap->natives.len;
    /* A project that is split over distributions, or packaged by conda, shares files on purpose. */
    if (!twins && (depends_on(d, a, b) || depends_on(d, b, a) ||
                   (packages_holder(d->plan->packages, a) != a && packages_holder(d->plan->packages, b) != b)))
        return;
    find_difference(d, overlap, &clash);
    if (!clash.path && !twins)
        return;
    clash.path = clash.path ? clash.path : overlap->natives.items[0];
    clash.keep = claim_of(d, overlap, 0) > claim_of(d, overlap, 1) ? a : b;
    clash.drop = clash.keep == a ? b : a;
    clash.build = run_build_of(d->run, clash.path);
    report(d, overlap, clash);
}

void diagnose_collisions(struct diagnosis *d)
{
    overlap_list overlaps = overlaps_of(d);
    vec_each (overlap, overlaps)
        check_overlap(d, *overlap);
}
