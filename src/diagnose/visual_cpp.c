/* Microsoft's Visual C++ runtime, where it is missing or older than the code that uses it. */
#include "diagnose/windows.h"
#include "loader/windows.h"
#include "packages/registry.h"

static void report_missing(struct diagnosis *d, struct load_problem *first)
{
    load_problem_list problems = {0};
    vec_each (problem, d->problems)
        if (!(*problem)->claimed && (*problem)->failure->kind == FAILURE_NOT_FOUND &&
            windows_is_visual_cpp(load_problem_subject(*problem)) && (*problem)->severity == first->severity)
            vec_push(d->arena, &problems, *problem);
    struct finding *finding =
        diagnosis_add(d, CAUSE(library_missing, 0), first->severity,
                      "the Visual C++ runtime is not installed, or is too old to have %s", load_problem_subject(first));
    finding_claim(d, finding, problems);
}

static bool takes_from_runtime(const struct pe *pe, const char *function)
{
    vec_each (import, pe->imports)
        for (uint32_t i = 0; windows_is_visual_cpp(import->name) && i < import->count; i++)
            if (str_starts(pe_imported(pe, import, i).name, function))
                return true;
    return false;
}

/* LLVM's linker calls itself 14.0, whatever the headers were. Under old headers, some file makes its own mutexes. */
static bool has_new_headers(struct diagnosis *d, const struct object *object)
{
    const struct pe *pe = object->image->pe;
    const struct package *owner = packages_distribution(d->plan->packages, object->path);
    if (pe->linker_major != 14 || pe->linker_minor || !owner)
        return pe->linker_major == 14 && pe->linker_minor >= 40;
    vec_each (other, d->run->process->objects)
        if (packages_distribution(d->plan->packages, (*other)->path) == owner &&
            takes_from_runtime((*other)->image->pe, "_Mtx_init"))
            return false;
    return true;
}

/* Code from Visual Studio 17.10 on leaves a std::mutex in a state that an older msvcp140.dll crashes on. */
static bool needs_new_mutex(struct diagnosis *d, const struct object *object)
{
    const struct pe *pe = object->image->pe;
    return takes_from_runtime(pe, "_Mtx_lock") && !takes_from_runtime(pe, "_Mtx_init_in_situ") &&
           has_new_headers(d, object);
}

/* A package that the program came for is sure to be called, and a mere dependency may not be. */
static bool is_in_use(struct diagnosis *d, const struct object *object)
{
    const struct package *owner = packages_distribution(d->plan->packages, object->path);
    vec_each (module, d->run->log.imports)
        if (owner && (*module)->needed && (*module)->file.path && (*module)->by && import_is_users((*module)->by) &&
            packages_distribution(d->plan->packages, (*module)->file.path) == owner)
            return true;
    vec_each (build, d->run->builds)
        if (owner && package_is_among(d->arena, owner, (*build)->framework->parts))
            return true;
    return run_build_of(d->run, object->path);
}

static const struct object *crashing_object(struct diagnosis *d, const struct object *runtime)
{
    const struct object *found = NULL;
    vec_each (object, d->run->process->objects)
        vec_each (need, (*object)->needs) {
            if ((*need)->to != runtime || (*object)->when == WHEN_OPTIONAL || !needs_new_mutex(d, *object))
                continue;
            if (is_in_use(d, *object))
                return *object;
            found = found ? found : *object;
        }
    return found;
}

/* Microsoft asks for 14.40. The crash itself is on record up to 14.36. */
static void check_age(struct diagnosis *d)
{
    const struct object *runtime = process_find(d->run->process, "msvcp140.dll");
    const char *version =
        runtime && !windows_is_wines(runtime->image) ? pe_file_version(d->arena, runtime->image->pe) : NULL;
    const struct object *object =
        version && version_compare(version, VISUAL_CPP_LEAST) < 0 ? crashing_object(d, runtime) : NULL;
    if (!object)
        return;
    bool sure = version_compare_series(version, "14.36") <= 0 && is_in_use(d, object) && !d->plan->all_imported;
    struct finding *finding = diagnosis_add(
        d, CAUSE(library_wrong_version, .too_old = runtime->path), sure ? SEVERITY_ERROR : SEVERITY_WARNING,
        "%s needs Visual C++ runtime %s or later, and an old msvcp140.dll (%s) is loaded",
        owner_label(d->plan, object->path), VISUAL_CPP_LEAST, version_head(d->arena, version, 2));
    show_line(d, finding, EVIDENCE_MAY_SAY,
              "A dynamic link library (DLL) initialization routine failed (error 1114), or Python crashes");
    show_file_found(d, finding, EVIDENCE_IN_USE, runtime->path, &runtime->first_need->how);
    show_file_briefly(d, finding, EVIDENCE_NEEDED_BY, object->path);
    vec_push(d->arena, &finding->libraries, "msvcp140.dll");
    finding->cause->build = run_build_of(d->run, object->path);
    finding->doubtful = !sure;
}

void check_visual_cpp(struct diagnosis *d)
{
    vec_each (problem, d->problems)
        if (!(*problem)->claimed && (*problem)->failure->kind == FAILURE_NOT_FOUND &&
            windows_is_visual_cpp(load_problem_subject(*problem)))
            report_missing(d, *problem);
    check_age(d);
}
