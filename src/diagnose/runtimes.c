/* runtime-duplicated: two Pythons or two OpenMP runtimes in one process. */
#include "diagnose/family.h"

static void show_copies(struct diagnosis *d, struct finding *finding, object_list copies)
{
    vec_each (object, copies) {
        const struct object *from = (*object)->first_need->from;
        const char *path = fs_real_directory(d->fs, (*object)->path);
        names_add_once(d->arena, &finding->libraries, object_name(*object));
        finding_show(
            d->arena, finding, EVIDENCE_LOADED,
            from ? text_format(d->arena, "%s, for %s", fs_spelt(d->fs, path), fs_spelt(d->fs, path_in_site(from->path)))
                 : NULL,
            path);
    }
    const struct object *from = vec_last(copies)->first_need->from;
    finding->cause->runtime_duplicated.copies = copies;
    finding->cause->runtime_duplicated.loaded_for = from ? from->path : NULL;
}

/* On Windows and macOS a symbol is bound in the library that was linked, so calls reach a Python that never started. */
static void report_second_python(struct diagnosis *d, object_list pythons)
{
    const struct object *second = vec_last(pythons);
    bool sure = second->when == WHEN_IMPORT && second->first_need != &second->load->need;
    struct finding *finding = diagnosis_add(
        d, CAUSE(runtime_duplicated, .python = true), sure ? SEVERITY_ERROR : SEVERITY_WARNING,
        "a second Python, %s, is loaded into Python %s", fs_spelt(d->fs, second->path), d->plan->python->series);
    if (d->fs->windows)
        show_line(d, finding, EVIDENCE_MAY_SAY, "ImportError: Module use of %s conflicts with this version of Python.",
                  object_name(second));
    else
        show_line(d, finding, EVIDENCE_MAY_SAY,
                  "Fatal Python error: Interpreter not initialized (version mismatch?), or it crashes");
    show_copies(d, finding, pythons);
    finding->stops_import = sure;
}

/* On Linux the program's own symbols come first, so a second Python mostly lies idle. */
static void check_pythons(struct diagnosis *d)
{
    object_list pythons = {0};
    vec_each (object, d->run->process->objects)
        if ((*object)->when != WHEN_OPTIONAL && image_exports((*object)->image, "Py_Initialize"))
            vec_push(d->arena, &pythons, *object);
    if (pythons.len < 2 || !d->plan->python)
        return;
    bool same = text_has(object_name(vec_last(pythons)), d->plan->python->series);
    if (d->run->process->loader->native->format != IMAGE_ELF) {
        report_second_python(d, pythons);
        return;
    }
    struct finding *finding = diagnosis_add(
        d, CAUSE(runtime_duplicated, .python = true), same ? SEVERITY_NOTE : SEVERITY_WARNING,
        "a second Python, %s, is loaded into Python %s", object_name(vec_last(pythons)), d->plan->python->series);
    show_copies(d, finding, pythons);
}

/* A package may choose among builds of its extension by a test that cannot be followed, and then loads one of them. */
static bool may_be_loaded(struct diagnosis *d, const struct object *object)
{
    vec_each (step, d->run->log.loads)
        if (!(*step)->failed && (*step)->source != STEP_LISTED && (*step)->reachability != REACH_DEFERRED)
            vec_each (member, (*step)->load->tree)
                if (*member == object)
                    return true;
    return false;
}

static bool is_strict(const struct object *runtime)
{
    return image_exports(runtime->image, "__kmpc_fork_call");
}

static const struct package *asker_of(struct diagnosis *d, const struct object *runtime)
{
    return packages_distribution(d->plan->packages, runtime->load->need.to ? runtime->load->need.to->path : NULL);
}

/* A distribution that itself loads GNU's runtime beside another was tested that way, and its user can change nothing.
 */
static bool is_by_design(struct diagnosis *d, object_list runtimes, const struct object *strict)
{
    const struct package *asker = asker_of(d, strict);
    vec_each (runtime, runtimes)
        if (asker && *runtime != strict && asker_of(d, *runtime) == asker)
            return true;
    return false;
}

/* Wheels each bring their own GNU runtime, and those live together. Intel's and LLVM's stop the program. */
static void check_openmp(struct diagnosis *d)
{
    object_list runtimes = {0}, strict = {0};
    vec_each (object, d->run->process->objects) {
        const struct image *image = (*object)->image;
        const char *name = path_name(image->file->path);
        if (!text_matches(name, "lib*omp*") || text_matches(name, "lib*comp*") ||
            ((*object)->when == WHEN_OPTIONAL && (image->format == IMAGE_ELF || !may_be_loaded(d, *object))))
            continue;
        if (is_strict(*object))
            vec_push(d->arena, &strict, *object);
        if (is_strict(*object) || image_exports(image, "GOMP_parallel_start") || image_exports(image, "GOMP_parallel"))
            vec_push(d->arena, &runtimes, *object);
    }
    if (runtimes.len < 2)
        return;
    bool matters = strict.len > 1 || (strict.len && !is_by_design(d, runtimes, strict.items[0]));
    struct finding *finding = diagnosis_add(d, CAUSE(runtime_duplicated, 0), matters ? SEVERITY_WARNING : SEVERITY_NOTE,
                                            "%zu OpenMP runtimes are loaded into one process", runtimes.len);
    if (strict.len > 1)
        show_line(d, finding, EVIDENCE_MAY_SAY, "OMP: Error #15: Initializing %s, but found %s already initialized",
                  object_name(vec_last(strict)), object_name(strict.items[0]));
    show_copies(d, finding, runtimes);
}

void diagnose_runtimes(struct diagnosis *d)
{
    check_pythons(d);
    check_openmp(d);
}
