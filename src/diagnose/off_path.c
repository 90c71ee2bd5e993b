/* library-off-path: a fitting copy is on the machine, where this process does not look. */
#include "diagnose/providers.h"
#include "diagnose/vendor.h"
#include "machine/places.h"

enum { CHOICE_LIMIT = 3 };

struct search_request {
    struct load_problem *problem;
    names copies;
};

/* A copy that would answer a problem. */
struct answer {
    struct load_problem *problem;
    const char *path;
};

typedef VEC(struct answer) answer_list;

static const char *home_of(struct diagnosis *d, const char *path)
{
    const char *wheels = vendor_wheels_directory(d->arena, path);
    return wheels ? wheels : path_directory(d->arena, path);
}

static const char *top_package(struct diagnosis *d, const struct import *module)
{
    return module ? module_top_name(d->arena, module->name) : NULL;
}

/* Code that opens a library by a name that it works out may well be opening this one. */
static const struct step *unfollowed_load(struct diagnosis *d, const struct load_problem *problem, const char *copy)
{
    if (!d->plan->python || problem->step->mark.later || problem->step->source == STEP_OBSERVED ||
        (problem->step->source == STEP_MODELLED && problem->step->mark.purpose) ||
        (problem->step->source == STEP_LISTED && !problem->step->module_name))
        return NULL;
    vec_each (each, d->run->log.steps) {
        const struct step *step = *each;
        if (step == problem->step)
            break;
        if (step_search_is_modelled(problem->step) && step->at.module == problem->step->at.module)
            continue;
        if (step->kind == STEP_OPAQUE_LOAD && step->reachability != REACH_DEFERRED && !step->at.module->in_stdlib &&
            (text_has(copy, "-packages/") ||
             text_eq(top_package(d, step->at.module), problem->step->module_name
                                                          ? module_top_name(d->arena, problem->step->module_name)
                                                          : top_package(d, problem->step->at.module))))
            return step;
    }
    return NULL;
}

static void show_why_not(struct diagnosis *d, struct finding *finding, const struct load_problem *problem,
                         const char *copy)
{
    const char *directory = path_directory(d->arena, copy);
    const struct object *parent = problem->failure->object ? problem->failure->object->parent : NULL;
    if (run_on_windows(d->run))
        show_windows_search(d, finding, problem, copy);
    else if (d->run->process->loader->kind == LOADER_DYLD)
        show_macos_search(d, finding, problem);
    else if (!text_eq(path_name(copy), load_problem_subject(problem)))
        show_line(d, finding, EVIDENCE_NOTE,
                  "it lacks the link named %s, which ldconfig or its package should have made",
                  load_problem_subject(problem));
    else if (parent && parent->image->elf.runpath &&
             text_eq(path_directory(d->arena, fs_real(d->fs, problem->failure->object->path)), directory))
        show_line(d, finding, EVIDENCE_NOTE,
                  "%s looks there, but its RUNPATH does not pass on to the libraries that it loads",
                  path_name(parent->path));
    else if (!show_sharer(d, finding, copy) && vendor_wheels_directory(d->arena, copy))
        show_line(d, finding, EVIDENCE_NOTE,
                  "the wheel is installed, but the RPATH of the code that needs it does not lead there");
    vec_each (attempt, problem->failure->need->attempts)
        if (attempt->outcome == OUTCOME_OTHER_PROCESSOR || attempt->outcome == OUTCOME_OTHER_CLASS)
            show_line(d, finding, EVIDENCE_PASSED_OVER, "%s, which is built for %s", fs_spelt(d->fs, attempt->path),
                      image_processor(d->arena, attempt->image));
}

static void report_found(struct diagnosis *d, load_problem_list problems, substitute_list cure, const char *home)
{
    const struct load_problem *first = problems.items[0];
    const struct step *opaque = first->severity == SEVERITY_NOTE ? NULL : unfollowed_load(d, first, cure.items[0].path);
    const struct vendor *vendor = vendor_of_library(d->machine, load_problem_subject(first));
    const char *what = vendor && causes_of(vendor)->name_wanted
                           ? causes_of(vendor)->name_wanted(d, problems, cure.items[0].path)
                           : load_problem_subject(first);
    struct finding *finding =
        diagnosis_add(d, CAUSE(library_off_path, .cure = cure), first->severity,
                      "%s is installed, but this program does not look in %s", what, fs_spelt(d->fs, home));
    finding_claim(d, finding, problems);
    if (opaque)
        finding_revise(finding, REVISION_MAY_BE_CURED);
    if (problems.len > 1)
        show_line(d, finding, EVIDENCE_MISSING, "%s", text_list(d->arena, finding->libraries, 12));
    finding_show(d->arena, finding, EVIDENCE_FOUND,
                 cure.len > 1
                     ? text_format(d->arena, "%s, and %zu more", fs_spelt(d->fs, cure.items[0].path), cure.len - 1)
                     : NULL,
                 cure.items[0].path);
    const struct image *copy = image_open(&d->machine->images, cure.items[0].path);
    finding->cause->library_off_path.stale_cache =
        copy && d->run->process->loader->kind == LOADER_GLIBC &&
        names_has(&places_of(d->machine)->configured, fs_real(d->fs, path_directory(d->arena, cure.items[0].path))) &&
        text_eq(image_soname(copy), load_problem_subject(first));
    if (finding->cause->library_off_path.stale_cache) {
        show_line(d, finding, EVIDENCE_NOTE,
                  "/etc/ld.so.conf names that directory, but ldconfig has not run since the file was added");
    } else if (opaque) {
        show_line(d, finding, EVIDENCE_UNLESS, "earlier code loads it, by a name that whyload cannot work out");
        show_import(d, finding, opaque->at, NULL);
    } else {
        show_why_not(d, finding, first, cure.items[0].path);
    }
}

static answer_list *answers_at(struct diagnosis *d, struct map *homes, const char *home)
{
    void **answers = map_at(d->arena, homes, str_of(home));
    return *answers = *answers ? *answers : arena_new(d->arena, answer_list);
}

/* A package's own DLL is the right one, even if that lacks parts which it opens only later. */
static bool are_shipped_beside(struct diagnosis *d, load_problem_list problems, const char *home)
{
    bool beside = problems.len && run_on_windows(d->run) && text_has(home, "-packages/");
    vec_each (problem, problems)
        beside &= (*problem)->failure->object && !(*problem)->step->mark.later &&
                  text_eq(path_directory(d->arena, (*problem)->failure->object->path), home);
    return beside;
}

/* One home answers every requirement that it can, so that a toolkit is one finding and is not mixed with another. */
static void try_home(struct diagnosis *d, struct map *homes, const struct load_problem *first, const char *home)
{
    load_problem_list problems = {0};
    substitute_list cure = {0};
    answer_list answers = *answers_at(d, homes, home);
    vec_each (answer, answers)
        if (!answer->problem->claimed &&
            (answer->problem->severity == SEVERITY_NOTE) == (first->severity == SEVERITY_NOTE)) {
            vec_push(d->arena, &problems, answer->problem);
            vec_push(d->arena, &cure, {answer->problem->failure->need->name, answer->path});
        }
    /* With no what-if left, to say that no copy would load is the worse guess. */
    if (first->severity == SEVERITY_NOTE || !what_ifs_left(&d->prover) || are_shipped_beside(d, problems, home) ||
        what_if_substituted(&d->prover, &cure, problems))
        report_found(d, problems, cure, home);
}

/* The wheels are found only through a call that the program is taken to make. */
static void check_reliance(struct diagnosis *d, struct build *build)
{
    substitute_list cure = {0};
    vec_each (step, d->run->log.loads)
        if ((*step)->mark.build == build && (*step)->reachability == REACH_CAUGHT && !(*step)->failed)
            vec_push(d->arena, &cure, {path_name((*step)->name), (*step)->name});
    if (!cure.len)
        return;
    struct finding *finding =
        diagnosis_add(d, CAUSE(library_off_path, cure, build->relies_on), SEVERITY_WARNING,
                      "%s finds %s's wheels only if the program calls %s or imports %s first",
                      build_label(d->arena, build), build->vendor->name, build->relies_on, build->framework->or_import);
    vec_each (substitute, cure)
        vec_push(d->arena, &finding->libraries, substitute->name);
    show_line(d, finding, EVIDENCE_OTHERWISE, "%s %s", build->framework->title, build->framework->outcome);
    finding->cause->build = build;
}

static names copies_for(struct diagnosis *d, const struct load_problem *problem)
{
    const struct failure *failure = problem->failure;
    names kept = {0}, copies = copies_fit(d->run, failure->need->name, failure->object ? failure->object->path : NULL,
                                          toolkit_wanted(d->run, problem));
    vec_each (copy, copies)
        if (!provision_is_better(d, problem, *copy))
            vec_push(d->arena, &kept, *copy);
    return kept;
}

void diagnose_off_path(struct diagnosis *d)
{
    VEC(struct search_request) requirements = {0};
    struct map seen = {0}, homes = {0};
    vec_each (build, d->run->builds)
        if ((*build)->relies_on)
            check_reliance(d, *build);
    vec_each (each, d->problems) {
        struct load_problem *problem = *each;
        const struct failure *failure = problem->failure;
        if (problem->claimed || failure->kind != FAILURE_NOT_FOUND || problem->step->kind == STEP_SOUGHT ||
            !map_add(d->arena, &seen, failure->need->name) ||
            (strchr(failure->need->name, '/') && failure->need == &failure->load->need))
            continue;
        if (d->plan->notes_unseen && problem->severity == SEVERITY_NOTE)
            continue;
        vec_push(d->arena, &requirements, {problem, copies_for(d, problem)});
        vec_each (copy, vec_last(requirements).copies) {
            answer_list *answers = answers_at(d, &homes, home_of(d, *copy));
            if (!answers->len || vec_last(*answers).problem != problem)
                vec_push(d->arena, answers, {problem, *copy});
        }
    }
    vec_each (wanted, requirements)
        for (size_t i = 0; i < wanted->copies.len && i < CHOICE_LIMIT && !wanted->problem->claimed; i++)
            try_home(d, &homes, wanted->problem, home_of(d, wanted->copies.items[i]));
}
