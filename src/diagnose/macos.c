/* Causes that exist only on macOS. */
#include "diagnose/vendor.h"
#include "loader/dyld.h"
#include "machine/apple/mac.h"

void show_macos_search(struct diagnosis *d, struct finding *finding, const struct load_problem *problem)
{
    const struct need *need = problem->failure->need;
    names entries = {0};
    vec_each (attempt, need->attempts)
        if (attempt->via == VIA_RPATH)
            names_add_once(d->arena, &entries, attempt->entry);
    if (text_starts(need->name, "@rpath/"))
        show_line(d, finding, EVIDENCE_NOTE, "the library is requested as %s, and %s", need->name,
                  entries.len
                      ? text_format(d->arena, "the RPATH entries lead only to %s", text_list(d->arena, entries, 4))
                      : "nothing that loads it has an RPATH (LC_RPATH)");
    else if (strchr(need->name, '/'))
        show_line(d, finding, EVIDENCE_NOTE, "the library is requested as %s", need->name);
    if (d->run->process->secure && (environment_nonempty(d->plan->environment, "DYLD_LIBRARY_PATH") ||
                                    environment_nonempty(d->plan->environment, "DYLD_FALLBACK_LIBRARY_PATH")))
        show_line(d, finding, EVIDENCE_NOTE,
                  "macOS takes the DYLD_ variables away from protected programs, and %s is one",
                  d->run->process->program->path);
    else if (environment_nonempty(d->plan->environment, "LD_LIBRARY_PATH"))
        show_line(d, finding, EVIDENCE_NOTE, "LD_LIBRARY_PATH is for Linux; macOS does not use it to find this");
}

static const char *repeated_run_path(const struct macho *macho)
{
    for (size_t i = 0; i < macho->rpaths.len; i++)
        if (names_has(&(names){macho->rpaths.items, i, i}, macho->rpaths.items[i]))
            return macho->rpaths.items[i];
    return NULL;
}

/* dyld's source refuses only files from an SDK of macOS 26 on. On macOS 15, from 15.4, older files have met it too. */
static void check_run_paths(struct diagnosis *d)
{
    const struct loader *loader = d->run->process->loader;
    vec_each (object, d->run->process->objects) {
        const struct macho *macho = (*object)->image->macho;
        const char *entry = (*object)->when == WHEN_IMPORT ? repeated_run_path(macho) : NULL;
        if (!entry || d->plan->all_imported || !dyld_at_least(loader, "15.4") ||
            (dyld_at_least(loader, "16") && macho->sdk >> 16 < 16))
            continue;
        struct finding *finding = diagnosis_add(
            d, CAUSE(library_unusable, .path = (*object)->image->file->path, .repeated_run_path = entry),
            SEVERITY_WARNING, "%s lists an RPATH twice, which this macOS may refuse", object_name(*object));
        show_line(d, finding, EVIDENCE_MAY_SAY, "duplicate LC_RPATH '%s'", entry);
        show_file(d, finding, EVIDENCE_FILE, (*object)->image->file->path);
        vec_push(d->arena, &finding->libraries, object_name(*object));
    }
}

/* The oldest macOS that the tags of its wheel allow, or NULL. */
static const char *system_of_wheel(struct diagnosis *d, const struct package *package)
{
    const char *least = NULL;
    struct str rest = fs_text(d->fs, path_join(d->arena, package->record, "WHEEL"));
    while ((rest = str_after(rest, "macosx_")).ptr) {
        const char *tag = text_replace(d->arena, text_copy(d->arena, str_take(rest, 8)), "_", "."),
                   *version = version_in(d->arena, str_of(tag), 2);
        least = version && (!least || version_compare(version, least) < 0) ? version_head(d->arena, version, 2) : least;
    }
    return least;
}

/*
 * dyld loads a file for a later macOS, and fails only on what that file really uses. Some wheels that run on older
 * systems state the system that built them, so the wheel's tag decides where there is one.
 */
static void check_system(struct diagnosis *d, const struct object *object, struct map *seen)
{
    const struct loader *loader = d->run->process->loader;
    const struct macho *macho = object->image->macho;
    const char *least = version_head(d->arena, macho_version(d->arena, macho->minimum_os), 2);
    if (object->when == WHEN_OPTIONAL || macho->platform != MACHO_MACOS || dyld_at_least(loader, least) ||
        !map_add(d->arena, seen, owner_label(d->plan, object->path)))
        return;
    const struct package *package = packages_distribution(d->plan->packages, object->path);
    const char *tagged = package ? system_of_wheel(d, package) : NULL;
    if (tagged ? dyld_at_least(loader, tagged) : d->plan->all_imported)
        return;
    bool sure = tagged && !d->plan->all_imported;
    struct finding *finding = diagnosis_add(
        d, CAUSE(library_unusable, .path = object->image->file->path, .least_system = least),
        sure ? SEVERITY_ERROR : SEVERITY_WARNING, "%s was built for macOS %s or later, and this is macOS %s",
        owner_label(d->plan, object->path), least, loader->version);
    show_line(d, finding, EVIDENCE_MAY_SAY, "Symbol not found … (built for macOS %s which is newer than running OS)",
              least);
    show_file(d, finding, EVIDENCE_FILE, object->image->file->path);
    vec_push(d->arena, &finding->libraries, object_name(object));
    finding->doubtful = true;
}

static const struct attempt *arm_copy(const struct load_problem *problem)
{
    if (load_problem_is_absence(problem))
        vec_each (attempt, problem->failure->need->attempts)
            if (attempt->outcome == OUTCOME_OTHER_PROCESSOR && text_has(attempt->path, "-packages/") &&
                attempt->image->macho && attempt->image->macho->slices.len &&
                attempt->image->macho->slices.items[0].cpu == MACHO_ARM64)
                return attempt;
    return NULL;
}

/* Many packages have no build for Intel Macs at all, so the Python is the cause, and not each package. */
static void check_arm_packages(struct diagnosis *d)
{
    load_problem_list problems = {0};
    names owners = {0};
    vec_each (problem, d->problems)
        if (!(*problem)->claimed && (*problem)->severity != SEVERITY_NOTE && arm_copy(*problem)) {
            vec_push(d->arena, &problems, *problem);
            names_add_once(d->arena, &owners, owner_label(d->plan, arm_copy(*problem)->path));
        }
    if (!problems.len)
        return;
    const char *path = fs_real_directory(d->fs, arm_copy(problems.items[0])->path);
    struct finding *finding =
        diagnosis_add(d, CAUSE(library_unusable, .path = path, .flaw = FLAW_TRANSLATED), problems.items[0]->severity,
                      "%s %s built for Apple silicon, and this Python is an Intel program that runs under Rosetta",
                      text_list(d->arena, owners, 3), owners.len > 1 ? "are" : "is");
    finding_claim(d, finding, problems);
    show_file(d, finding, EVIDENCE_FILE, path);
}

/* Only frameworks have stopped publishing for Intel Macs; other packages merely run slower. */
void diagnose_translation(struct diagnosis *d)
{
    const struct build *held = NULL;
    if (!d->plan->python || !mac_translates(d->machine, d->plan->python->image))
        return;
    vec_each (finding, d->findings)
        if ((*finding)->code == CODE_LIBRARY_UNUSABLE && (*finding)->cause->library_unusable.flaw == FLAW_TRANSLATED)
            return;
    vec_each (build, d->run->builds)
        held = !held && (*build)->framework->project ? *build : held;
    struct finding *finding = diagnosis_add(
        d, CAUSE(library_unusable, .path = d->plan->python->executable, .flaw = FLAW_TRANSLATED),
        held ? SEVERITY_WARNING : SEVERITY_NOTE, "this Python is an Intel program that runs under Rosetta");
    show_line(d, finding, EVIDENCE_EFFECT, "this Python is slower, and cannot install current versions of %s",
              held ? held->framework->title : "many packages");
    show_file(d, finding, EVIDENCE_PYTHON, d->plan->python->executable);
}

void diagnose_macos(struct diagnosis *d)
{
    struct map seen = {0};
    if (d->run->process->loader->kind != LOADER_DYLD)
        return;
    if (d->plan->python && mac_translates(d->machine, d->plan->python->image))
        check_arm_packages(d);
    vec_each (object, d->run->process->objects)
        check_system(d, *object, &seen);
    check_run_paths(d);
    vec_each (object, d->run->process->unchecked)
        diagnosis_add(d, CAUSE(undecided, 0), (*object)->when == WHEN_IMPORT ? SEVERITY_WARNING : SEVERITY_NOTE,
                      "%s was checked only in part, because its list of symbols could not all be read",
                      path_name((*object)->path));
}
