/* Causes that exist only on Windows. */
#include "loader/windows.h"
#include "diagnose/launchers.h"

static bool was_on_path(struct diagnosis *d, const char *copy)
{
    names folders = fs_path_list(d->fs, environment_get(d->plan->environment, "PATH"));
    vec_each (folder, folders)
        if (fs_find(d->fs, *folder, NULL) == fs_find(d->fs, path_folder(d->arena, copy), NULL))
            return true;
    return false;
}

void show_windows_search(struct diagnosis *d, struct finding *finding, const struct fault *fault, const char *copy)
{
    const struct python *python = d->plan->python;
    if (was_on_path(d, copy))
        show_line(d, finding, EVIDENCE_NOTE,
                  "that folder is on PATH, but since 3.8 Python does not search PATH for DLLs");
    else if (python && python->conda && path_below(copy, python->prefix) && text_has(copy, "/Library/"))
        show_line(d, finding, EVIDENCE_NOTE,
                  "`conda activate` puts that folder on PATH, and this environment was not activated");
    else if (!show_sharer(d, finding, copy) && fault->step->mark.later)
        show_line(d, finding, EVIDENCE_NOTE,
                  "native code looks for it on PATH; os.add_dll_directory does not help there");
}

static void check_python_dll(struct diagnosis *d, struct fault *fault)
{
    const char *series = windows_python_series(d->arena, fault_subject(fault));
    const struct object *object = fault->failure->object;
    if (!series || !d->plan->python || !object || object == d->run->process->program)
        return;
    struct finding *finding =
        diagnosis_add(d, CAUSE(python_abi_mismatch, packages_distribution(d->plan->packages, object->path)),
                      fault->severity, "%s was built for Python %s, and this is Python %s",
                      owner_label(d->plan, object->path), series, d->plan->python->series);
    finding_claim_one(d, finding, fault);
}

/* Other programs' private copies are no cure: the runtime's parts must be of one release. */
static void check_runtime_missing(struct diagnosis *d, struct fault *first)
{
    fault_list faults = {0};
    vec_each (fault, d->faults)
        if (!(*fault)->claimed && (*fault)->failure->kind == FAILURE_NOT_FOUND &&
            windows_is_visual_cpp(fault_subject(*fault)) && (*fault)->severity == first->severity)
            vec_push(d->arena, &faults, *fault);
    struct finding *finding =
        diagnosis_add(d, CAUSE(library_missing, 0), first->severity,
                      "the Visual C++ runtime is not installed, or is too old to have %s", fault_subject(first));
    finding_claim(d, finding, faults);
}

/* Code from Visual Studio 17.10 on leaves a std::mutex in a state that an older msvcp140.dll crashes on. */
static bool needs_new_mutex(const struct pe *pe)
{
    bool locks = false, initialises = false;
    vec_each (import, pe->imports)
        for (uint32_t i = 0; windows_is_visual_cpp(import->name) && i < import->count; i++) {
            locks |= str_is(pe_imported(pe, import, i).name, "_Mtx_lock");
            initialises |= str_is(pe_imported(pe, import, i).name, "_Mtx_init_in_situ");
        }
    return pe->linker_major == 14 && pe->linker_minor >= 40 && locks && !initialises;
}

static void check_runtime_age(struct diagnosis *d)
{
    const struct object *runtime = process_find(d->run->process, "msvcp140.dll");
    const char *version =
        runtime && !windows_is_wines(runtime->image) ? pe_file_version(d->arena, runtime->image->pe) : NULL;
    if (!version || version_compare(version, "14.40") >= 0)
        return;
    vec_each (object, d->run->process->objects)
        vec_each (need, (*object)->needs) {
            if ((*need)->to != runtime || (*object)->when == WHEN_OPTIONAL || !needs_new_mutex((*object)->image->pe))
                continue;
            struct finding *finding =
                diagnosis_add(d, CAUSE(library_wrong_version, .too_old = runtime->path), SEVERITY_WARNING,
                              "%s was built for Visual C++ runtime 14.%u, and the one that loads is %s",
                              owner_label(d->plan, (*object)->path), (*object)->image->pe->linker_minor, version);
            show_line(d, finding, EVIDENCE_MAY_SAY,
                      "A dynamic link library (DLL) initialization routine failed (error 1114), or it crashes");
            show_file_found(d, finding, EVIDENCE_IN_USE, runtime->path, &runtime->first_need->how);
            vec_push(d->arena, &finding->libraries, "msvcp140.dll");
            return;
        }
}

void diagnose_windows(struct diagnosis *d)
{
    if (!run_on_windows(d->run))
        return;
    vec_each (fault, d->faults) {
        if ((*fault)->claimed || (*fault)->failure->kind != FAILURE_NOT_FOUND)
            continue;
        if (windows_is_visual_cpp(fault_subject(*fault)))
            check_runtime_missing(d, *fault);
        else
            check_python_dll(d, *fault);
    }
    check_runtime_age(d);
    vec_each (build, d->run->builds)
        if ((*build)->framework->linux_only && (*build)->accelerator == ACCELERATOR_GPU)
            diagnosis_add(d, CAUSE(undecided, 0), SEVERITY_WARNING,
                          "what %s loads at first use of the GPU is not checked on Windows",
                          build_label(d->arena, *build))
                ->at_first_use = true;
}

static bool has_same_path(const struct diagnosis *d, const struct launch *other)
{
    return text_eq(environment_get(d->plan->environment, "PATH"), environment_get(other->environment, "PATH"));
}

static const struct object *found_on_path(const struct diagnosis *d, const struct finding *failure)
{
    const struct object *object = is_library_failure(failure)
                                      ? process_find(d->run->process, text_lower(d->arena, failure->libraries.items[0]))
                                      : NULL;
    return object && object->first_need->how.via == VIA_PATH_VARIABLE ? object : NULL;
}

void diagnose_windows_launch(struct diagnosis *d, const struct launch *launch)
{
    struct launch desktop;
    const char *problem;
    bool relies = false;
    vec_each (object, d->run->process->objects)
        relies |= (*object)->first_need->how.via == VIA_PATH_VARIABLE && (*object)->when != WHEN_OPTIONAL;
    if (!relies || !d->plan->python || !text_eq(launch->source, "current") ||
        !launch_from(&launch->request, "desktop", &desktop, &problem) || has_same_path(d, &desktop))
        return;
    struct plan plan = *d->plan;
    plan.environment = desktop.environment;
    struct diagnosis *there = diagnose(run_plan(d->arena, plan));
    vec_each (failure, there->findings) {
        const struct object *object = found_on_path(d, *failure);
        if (!object)
            continue;
        struct finding *finding =
            diagnosis_add(d, CAUSE(env_differs, .there = there), SEVERITY_WARNING,
                          "it loads here, but would fail in an IDE or anything else that this terminal does not start");
        finding->libraries = (*failure)->libraries;
        show_line(d, finding, EVIDENCE_DEPENDS_ON, "the entry %s of PATH, which the registry's PATH lacks, for %s",
                  fs_spelt(d->fs, object->first_need->how.entry), text_list(d->arena, finding->libraries, 3));
        return;
    }
}
