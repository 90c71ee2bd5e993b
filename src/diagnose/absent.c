/* library-wrong-version and library-missing: no copy on the machine would do. */
#include "binary/soname.h"
#include "diagnose/providers.h"
#include "diagnose/vendor.h"
#include "machine/places.h"
#include "machine/suites.h"
#include "machine/system.h"

enum { DIRECTORY_LIMIT = 3, RIVAL_LIMIT = 256 };

static const char *needer_path(const struct load_problem *problem)
{
    const struct failure *failure = problem->failure;
    return failure->object && failure->need != &failure->load->need ? failure->object->path : NULL;
}

static const char *needer_label(struct diagnosis *d, const struct load_problem *problem)
{
    const struct build *build = load_problem_build(d->run, problem);
    const struct import *module = problem->step->at.module;
    if (build)
        return build_label(d->arena, build);
    if (needer_path(problem))
        return owner_label(d->plan, problem->step->name && strchr(problem->step->name, '/') ? problem->step->name
                                                                                            : needer_path(problem));
    if (problem->step->mark.later && problem->step->caller && problem->step->caller != d->run->ctypes)
        return owner_label(d->plan, problem->step->caller->path);
    return module && module->file.path ? owner_label(d->plan, module->file.path) : "the program";
}

/* By the name that each answers to, so that links and the files behind them count once. */
static names other_versions(struct diagnosis *d, const struct load_problem *problem)
{
    names others = {0}, all = copies_of(d->run, load_problem_subject(problem), needer_path(problem));
    struct map seen = {0};
    if (strchr(problem->failure->need->name, '/') && !needer_path(problem))
        return others;
    vec_each (path, all) {
        const struct image *image = image_open(&d->machine->images, *path);
        if (!image || image->format != d->run->process->loader->native->format ||
            text_has(image->file->path, "/stubs/") || !map_add(d->arena, &seen, image->file->path))
            continue;
        if (vendor_is_mere_front(d->machine, *path, image))
            continue;
        const char *soname = image_soname(image) ? path_name(image_soname(image)) : path_name(*path);
        const char *named = path_join(d->arena, path_directory(d->arena, *path), soname);
        /* A copy that another wheel has renamed for its own use is no version of anything. */
        if (text_starts(soname, text_format(d->arena, "%.*s-", STR_ARG(soname_stem(soname)))) &&
            text_has(*path, ".libs/") && !text_has(load_problem_subject(problem), "-"))
            continue;
        vec_push(d->arena, &others, fs_exists(d->fs, named) ? named : *path);
    }
    return others;
}

void show_other_versions(struct diagnosis *d, struct finding *finding, names others)
{
    names directories = {0};
    vec_each (path, others)
        names_add_once(d->arena, &directories, path_directory(d->arena, *path));
    for (size_t i = 0; i < directories.len && i < DIRECTORY_LIMIT; i++) {
        names here = {0};
        vec_each (path, others)
            if (text_eq(path_directory(d->arena, *path), directories.items[i]))
                names_add_once(d->arena, &here, path_name(*path));
        finding_show(
            d->arena, finding, EVIDENCE_FOUND,
            text_format(d->arena, "%s in %s", text_list(d->arena, here, 3), fs_spelt(d->fs, directories.items[i])),
            directories.items[i]);
    }
}

/* A package may hold one build for each version of a library, and try them in turn. */
static names versions_that_would_do(struct diagnosis *d, const struct load_problem *first)
{
    names also = {0};
    const char *own = needer_path(first), *directory = own ? path_directory(d->arena, own) : NULL;
    for (size_t i = 0; i < d->problems.len && i < RIVAL_LIMIT && directory; i++) {
        const struct load_problem *other = d->problems.items[i];
        if (load_problem_is_absence(other) && needer_path(other) && path_below(needer_path(other), directory))
            names_add_once(d->arena, &also, load_problem_subject(other));
    }
    names alike = {0};
    vec_each (name, also)
        if (str_eq(soname_stem(*name), soname_stem(load_problem_subject(first))))
            vec_push(d->arena, &alike, *name);
    return alike.len > 1 ? also : (names){0};
}

static const char *name_all(struct diagnosis *d, names sonames, names also)
{
    const char *title = system_title(d->machine, sonames.items[0]), *list = text_list(d->arena, sonames, 6);
    vec_each (soname, sonames)
        title = text_eq(system_title(d->machine, *soname), title) ? title : NULL;
    names all = {0};
    names_extend(d->arena, &all, sonames);
    names_extend(d->arena, &all, also);
    if (title && suite_label(d->machine, all))
        return text_format(d->arena, "a shared build of %s", suite_label(d->machine, all));
    return !title || text_starts(title, "lib") ? list
           : also.len                          ? title
                                               : text_format(d->arena, "%s (%s)", title, list);
}

static void report_plain(struct diagnosis *d, load_problem_list problems, names others)
{
    const struct load_problem *first = problems.items[0];
    names sonames = {0};
    vec_each (problem, problems)
        vec_push(d->arena, &sonames, load_problem_subject(*problem));
    names also = versions_that_would_do(d, first), versions = {0};
    const char *who = needer_label(d, first), *list = name_all(d, sonames, also);
    bool same_name = false;
    vec_each (path, others)
        same_name |= text_eq(path_name(*path), sonames.items[0]);
    const char *path = first->failure->need->name;
    bool misplaced =
        !others.len && *path == '/' && problems.len == 1 && copies_fit(d->run, path_name(path), NULL, NULL).len;
    struct finding *finding =
        misplaced     ? diagnosis_add(d, CAUSE(library_missing, .also = also), first->severity,
                                      "%s needs %s in %s, and it is not there", who, list,
                                      fs_spelt(d->fs, path_directory(d->arena, path)))
        : !others.len ? diagnosis_add(d, CAUSE(library_missing, .also = also), first->severity,
                                      "%s needs %s, which %s not on this machine", who, list,
                                      problems.len > 1 && text_starts(list, path_name(sonames.items[0])) ? "are" : "is")
        : same_name   ? diagnosis_add(d, CAUSE(library_wrong_version, .also = also), first->severity,
                                      "%s needs %s, and no copy on this machine would load for it", who, list)
                      : diagnosis_add(d, CAUSE(library_wrong_version, .also = also), first->severity,
                                      "%s needs %s, and this machine has only %s", who, list, path_name(others.items[0]));
    finding_claim(d, finding, problems);
    vec_each (name, also)
        if (str_eq(soname_stem(*name), soname_stem(sonames.items[0])))
            vec_push(d->arena, &versions, *name);
    names_sort(&versions);
    if (versions.len)
        show_line(d, finding, EVIDENCE_ANY_OF, "the versions that have %s will do",
                  names_join(d->arena, versions, ", "));
    show_other_versions(d, finding, others);
    if (strchr(first->failure->need->name, '/'))
        show_file(d, finding, EVIDENCE_LOOKED_FOR, first->failure->need->name);
}

static void add_provision(struct diagnosis *d, struct finding *finding, const struct load_problem *problem)
{
    const struct provision *provision = provision_for(d, problem);
    if (!provision)
        return;
    names wanted = {0};
    vec_each (requirement, provision->requirements)
        vec_push(d->arena, &wanted, requirement->name);
    const char *list = text_list(d->arena, wanted, 3), *name = provision->package->name;
    if (finding->code == CODE_LIBRARY_MISSING)
        finding->cause->library_missing.provision = provision;
    else
        finding->cause->library_wrong_version.provision = provision;
    if (provision->extras.len)
        show_line(d, finding, EVIDENCE_BECAUSE, "%s was installed without [%s], which brings %s", name,
                  names_join(d->arena, provision->extras, ","), list);
    else
        show_line(d, finding, EVIDENCE_BECAUSE, "%s requires %s, which %s not installed", name, list,
                  wanted.len > 1 ? "are" : "is");
}

/* Any version would answer, if ldconfig or the linker knew of it. */
static void report_sought(struct diagnosis *d, struct load_problem *problem)
{
    names others = other_versions(d, problem);
    const char *who = needer_label(d, problem), *name = load_problem_subject(problem),
               *stem =
                   name_all(d, names_of(d->arena, soname_is_dll(name) ? name : text_copy(d->arena, soname_stem(name))),
                            (names){0});
    struct finding *finding =
        others.len ? diagnosis_add(d, CAUSE(library_missing, .unlisted = others.items[0]), problem->severity,
                                   "%s needs %s, which is not in the system's list of libraries", who, stem)
                   : diagnosis_add(d, CAUSE(library_missing, 0), problem->severity,
                                   "%s needs %s, which is not on this machine", who, stem);
    finding_claim_one(d, finding, problem);
    add_provision(d, finding, problem);
    show_other_versions(d, finding, others);
}

static load_problem_list *group_of(struct diagnosis *d, struct map *groups, const struct load_problem *problem)
{
    const char *product = vendor_product(d->machine, load_problem_subject(problem));
    return load_problem_group(d->arena, groups,
                              text_format(d->arena, "%d %s:%s", problem->severity == SEVERITY_NOTE,
                                          product ? product : "", needer_label(d, problem)));
}

/* One product's libraries are one cause, and so are the system libraries that one package lacks altogether. */
static void report_group(struct diagnosis *d, struct load_problem *first, load_problem_list group)
{
    const char *product = vendor_product(d->machine, load_problem_subject(first));
    names others = other_versions(d, first);
    load_problem_list problems = {0};
    struct map seen = {0};
    vec_push(d->arena, &problems, first);
    map_add(d->arena, &seen, load_problem_subject(first));
    for (size_t i = 0; i < group.len && (product || !others.len); i++) {
        struct load_problem *next = group.items[i];
        if (next->claimed || !map_add(d->arena, &seen, load_problem_subject(next)))
            continue;
        names more = other_versions(d, next);
        if (product || !more.len) {
            vec_push(d->arena, &problems, next);
            names_extend(d->arena, &others, more);
        }
    }
    const struct vendor *vendor = vendor_of_library(d->machine, load_problem_subject(first));
    if (vendor && causes_of(vendor)->report_absent)
        causes_of(vendor)->report_absent(d, problems, others, needer_label(d, first));
    else
        report_plain(d, problems, others);
    add_provision(d, vec_last(d->findings), first);
    if (places_of(d->machine)->partial)
        show_line(d, vec_last(d->findings), EVIDENCE_NOTE,
                  "this machine has more directories than whyload searches, so it may have missed a copy");
}

/* The finding about vendor's libraries that a file in `directory` lacks, or NULL. */
static struct finding *lack_in(struct diagnosis *d, const char *directory)
{
    vec_each (each, d->findings) {
        struct finding *finding = *each;
        const struct load_problem *problem = finding->cause->problems.len ? finding->cause->problems.items[0] : NULL;
        if (problem && finding->severity != SEVERITY_NOTE && load_problem_is_absence(problem) && needer_path(problem) &&
            vendor_is_essential(d->machine, load_problem_subject(problem)) &&
            text_eq(path_directory(d->arena, fs_real(d->fs, needer_path(problem))), fs_real(d->fs, directory)))
            return finding;
    }
    return NULL;
}

/* Code that fails to load its own library often tries the bare name last. The cause is what its own copy lacks. */
static void fold_last_resorts(struct diagnosis *d)
{
    finding_list kept = {0};
    vec_each (each, d->findings) {
        struct finding *finding = *each;
        const char *directory = finding->code == CODE_LIBRARY_WRONG_VERSION && finding->stops_import
                                    ? finding_path(finding, EVIDENCE_FOUND)
                                    : NULL;
        bool own = text_has(directory, "-packages/") && !needer_path(finding->cause->problems.items[0]) &&
                   fs_exists(d->fs, path_join(d->arena, directory, finding->libraries.items[0]));
        struct finding *cause = own ? lack_in(d, directory) : NULL;
        if (!cause) {
            vec_push(d->arena, &kept, finding);
            continue;
        }
        finding_revise(cause, REVISION_STOPPED_IMPORT);
        cause->at_first_use = false;
        vec_each (evidence, cause->evidence)
            if (evidence->kind == EVIDENCE_WHEN)
                *evidence = (struct evidence){.kind = EVIDENCE_AND_SO, .text = finding->evidence.items[0].text};
    }
    d->findings = kept;
}

void diagnose_absent(struct diagnosis *d)
{
    struct map groups = {0};
    vec_each (problem, d->problems) {
        (*problem)->claimed |=
            d->plan->notes_unseen && (*problem)->severity == SEVERITY_NOTE && load_problem_is_absence(*problem);
        if (!(*problem)->claimed && (*problem)->step->kind == STEP_SOUGHT)
            report_sought(d, *problem);
        load_problem_list *group =
            !(*problem)->claimed && load_problem_is_absence(*problem) ? group_of(d, &groups, *problem) : NULL;
        if (group)
            vec_push(d->arena, group, *problem);
    }
    vec_each (problem, d->problems)
        if (!(*problem)->claimed && load_problem_is_absence(*problem))
            report_group(d, *problem, *group_of(d, &groups, *problem));
    fold_last_resorts(d);
}
