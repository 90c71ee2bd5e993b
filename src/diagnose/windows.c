/* Causes that exist only on Windows. */
#include "loader/windows.h"
#include "diagnose/launchers.h"
#include "diagnose/windows.h"

static bool was_on_path(struct diagnosis *d, const char *copy)
{
    names directories = fs_path_list(d->fs, environment_get(d->plan->environment, "PATH"));
    vec_each (directory, directories)
        if (fs_find(d->fs, *directory, NULL) == fs_find(d->fs, path_directory(d->arena, copy), NULL))
            return true;
    return false;
}

void show_windows_search(struct diagnosis *d, struct finding *finding, const struct load_problem *problem,
                         const char *copy)
{
    const struct python *python = d->plan->python;
    if (was_on_path(d, copy))
        show_line(d, finding, EVIDENCE_NOTE,
                  "that directory is on PATH, but since 3.8 Python does not search PATH for DLLs");
    else if (python && python->conda && path_below(copy, python->prefix) && text_has(copy, "/Library/"))
        show_line(d, finding, EVIDENCE_NOTE,
                  "`conda activate` puts that directory on PATH, and this environment was not activated");
    else if (!show_sharer(d, finding, copy) && problem->step->mark.later)
        show_line(d, finding, EVIDENCE_NOTE,
                  "native code looks for the DLL on PATH; os.add_dll_directory does not help there");
}

static void check_python_dll(struct diagnosis *d, struct load_problem *problem)
{
    const char *series = windows_python_series(d->arena, load_problem_subject(problem));
    const struct object *object = problem->failure->object;
    if (!series || !d->plan->python || !object || object == d->run->process->program)
        return;
    struct finding *finding =
        diagnosis_add(d, CAUSE(python_abi_mismatch, packages_distribution(d->plan->packages, object->path)),
                      problem->severity, "%s was built for Python %s, and this is Python %s",
                      owner_label(d->plan, object->path), series, d->plan->python->series);
    finding_claim_one(d, finding, problem);
}

static void check_dll_directories(struct diagnosis *d)
{
    vec_each (each, d->run->log.steps) {
        const struct step *step = *each;
        if (step->kind != STEP_RAISE || !step->name || d->plan->all_imported)
            continue;
        const char *directory = fs_spelt(d->fs, step->name);
        struct finding *finding = diagnosis_add(d, CAUSE(import_failed, ENDED_BY_DIRECTORY), SEVERITY_ERROR,
                                                "%s looks for DLLs in a directory that does not exist",
                                                owner_label(d->plan, step->at.file->path));
        show_line(d, finding, EVIDENCE_PYTHON_SAYS, "FileNotFoundError, from os.add_dll_directory");
        show_line(d, finding, EVIDENCE_WANTED, "%s", directory);
        show_step(d, finding, step);
        finding->stops_import = true;
        return;
    }
}

static bool is_unsigned(const struct object *object)
{
    return object->when != WHEN_OPTIONAL && text_has(object->path, "-packages/") &&
           !pe_directory(object->image->pe, PE_CERTIFICATES).size;
}

/* It lets an unsigned file through if Microsoft's service knows that file, which only a real import shows. */
static void check_app_control(struct diagnosis *d)
{
    object_list blocked = {0};
    names owners = {0};
    if (!d->fs->source->here || d->plan->all_imported || !os_enforces_app_control())
        return;
    vec_each (object, d->run->process->objects)
        if (is_unsigned(*object)) {
            vec_push(d->arena, &blocked, *object);
            names_add_once(d->arena, &owners, owner_label(d->plan, (*object)->path));
        }
    if (!blocked.len)
        return;
    struct finding *finding = diagnosis_add(
        d, CAUSE(library_unusable, .path = blocked.items[0]->path, .flaw = FLAW_UNSIGNED), SEVERITY_WARNING,
        "Smart App Control is on, and may block the unsigned DLLs of %s", text_list(d->arena, owners, 3));
    show_line(d, finding, EVIDENCE_MAY_SAY, "An Application Control policy has blocked this file (WinError 4551)");
    show_file(d, finding, EVIDENCE_FILE, blocked.items[0]->path);
    show_line(d, finding, EVIDENCE_NOTE, "`whyload test` shows whether Windows really blocks one");
    vec_push(d->arena, &finding->libraries, object_name(blocked.items[0]));
    finding->doubtful = true;
}

void diagnose_windows(struct diagnosis *d)
{
    if (!run_on_windows(d->run))
        return;
    check_visual_cpp(d);
    vec_each (problem, d->problems)
        if (!(*problem)->claimed && (*problem)->failure->kind == FAILURE_NOT_FOUND)
            check_python_dll(d, *problem);
    check_dll_directories(d);
    check_app_control(d);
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
                          "the import works in this terminal, but would fail in an IDE or from the desktop");
        finding->libraries = (*failure)->libraries;
        show_line(d, finding, EVIDENCE_DEPENDS_ON, "the entry %s of PATH, which the registry's PATH lacks, for %s",
                  fs_spelt(d->fs, object->first_need->how.entry), text_list(d->arena, finding->libraries, 3));
        return;
    }
}
