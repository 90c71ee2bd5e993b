/* library-shadowed: symbols are lacking because an incompatible copy has won over a fit one. */
#include "diagnose/family.h"

enum { TRIAL_LIMIT = 3 };

static bool supplies(const struct image *image, const struct failure *failure)
{
    if (failure->kind == FAILURE_VERSION)
        return elf_defines_version(&image->elf, failure->version);
    return image_exports(image, failure->symbol);
}

/* A package's private library is not swapped for a namesake from another installation. */
static bool may_replace(struct diagnosis *d, const struct object *object, const char *copy)
{
    const char *real = object->image->file->path;
    return !text_has(real, "-packages/") || vendor_wheels_directory(d->arena, real) || !d->plan->python ||
           path_below(copy, fs_real(d->fs, d->plan->python->prefix)) || vendor_product(d->machine, copy);
}

static void report_shadow(struct diagnosis *d, load_problem_list problems, const struct object *incompatible,
                          substitute_list cure)
{
    const struct attempt *how = &incompatible->first_need->how;
    struct finding *finding =
        diagnosis_add(d, CAUSE(library_shadowed, .rival = {cure, how->via == VIA_LD_LIBRARY_PATH ? how->entry : NULL}),
                      problems.items[0]->severity, "an incompatible %s from %s is loaded in place of the right one",
                      object_name(incompatible),
                      fs_spelt(d->fs, path_directory(d->arena, fs_real_directory(d->fs, incompatible->path))));
    finding_claim(d, finding, problems);
    finding->libraries = names_of(d->arena, object_name(incompatible));
    show_loser(d, finding, incompatible);
    show_file(d, finding, EVIDENCE_RIGHT_ONE, cure.items[0].path);
}

/* Nothing can be loaded before a preload, so the only cure is to do without it. */
static bool try_without_preload(struct diagnosis *d, load_problem_list problems, const struct object *suspect)
{
    const char *list = environment_get(d->plan->environment, "LD_PRELOAD");
    names kept = {0}, entries = names_split(d->arena, list ? list : "", " :");
    vec_each (entry, entries)
        if (**entry && !text_eq(*entry, suspect->first_need->name))
            vec_push(d->arena, &kept, *entry);
    struct plan plan = *d->plan;
    plan.environment = environment_set(d->arena, plan.environment, "LD_PRELOAD", names_join(d->arena, kept, ":"));
    if (!what_if_cures(&d->prover, plan, problems))
        return false;
    const char *name = image_soname(suspect->image) ? image_soname(suspect->image) : object_name(suspect);
    struct finding *finding = diagnosis_add(
        d, CAUSE(library_shadowed, .other_preloads = names_join(d->arena, kept, ":")), problems.items[0]->severity,
        "LD_PRELOAD puts an incompatible %s in place of the right one", name);
    finding_claim(d, finding, problems);
    finding->libraries = names_of(d->arena, name);
    show_file(d, finding, EVIDENCE_IN_USE, suspect->path);
    return true;
}

/* A directory that hides one library of a set hides the others too, and only all of them together are a cure. */
static bool add_siblings(struct diagnosis *d, const struct object *suspect, substitute_list *cure)
{
    const char *incompatible = path_directory(d->arena, suspect->path),
               *fit = path_directory(d->arena, cure->items[0].path);
    size_t before = cure->len;
    vec_each (each, d->run->process->objects) {
        const struct need *need = (*each)->first_need;
        const char *copy = path_join(d->arena, fit, object_name(*each)),
                   *directory = path_directory(d->arena, (*each)->path);
        if (*each != suspect && !strchr(need->name, '/') &&
            (text_eq(directory, incompatible) || text_eq(directory, fit)) && fs_exists(d->fs, copy) &&
            fs_exists(d->fs, path_join(d->arena, incompatible, object_name(*each))))
            vec_push(d->arena, cure, {need->name, copy});
    }
    return cure->len > before;
}

/* The suspect either lacks what is wanted of it, or is itself a stray copy that wants what its peers do not have. */
static bool try_suspect(struct diagnosis *d, load_problem_list problems, const struct object *suspect)
{
    const struct failure *failure = problems.items[0]->failure;
    const char *name = object_name(suspect);
    if (suspect->first_need->how.via == VIA_PRELOAD)
        return try_without_preload(d, problems, suspect);
    if (loader_owns(name) || strchr(suspect->first_need->name, '/'))
        return false;
    names copies = copies_fit(d->run, name, failure->object->path, toolkit_wanted(d->run, problems.items[0]));
    unsigned trials = 0;
    vec_each (copy, copies) {
        const struct image *image = image_open(&d->machine->images, *copy);
        if (image_same_file(image, suspect->image) || !may_replace(d, suspect, *copy) ||
            (suspect != failure->object && !supplies(image, failure)) || trials++ >= TRIAL_LIMIT)
            continue;
        substitute_list cure = {0};
        vec_push(d->arena, &cure, {suspect->first_need->name, *copy});
        if (what_if_substituted(&d->prover, &cure, problems) ||
            (suspect->first_need->how.via == VIA_LD_LIBRARY_PATH && add_siblings(d, suspect, &cure) &&
             what_if_substituted(&d->prover, &cure, problems))) {
            report_shadow(d, problems, suspect, cure);
            return true;
        }
    }
    return false;
}

static bool find_shadow(struct diagnosis *d, load_problem_list problems)
{
    const struct failure *failure = problems.items[0]->failure;
    if (failure->provider)
        return try_suspect(d, problems, failure->provider) || try_suspect(d, problems, failure->object);
    object_list suspects = process_tree(d->run->process, (struct object *)failure->object);
    for (size_t i = 1; i < suspects.len && i < SUSPECT_LIMIT; i++)
        if (try_suspect(d, problems, suspects.items[i]))
            return true;
    return try_suspect(d, problems, failure->object);
}

/* The same cure often serves problems in several files. */
static void claim_cured(struct diagnosis *d, const struct shadowed_library *shadow)
{
    struct plan plan = *d->plan;
    struct arena scratch = {0};
    bool more = false;
    vec_each (problem, d->problems)
        more |= load_problem_is_open_symbol(*problem);
    plan.substitutes = shadow->rival.cure;
    if (shadow->other_preloads)
        plan.environment = environment_set(d->arena, plan.environment, "LD_PRELOAD", shadow->other_preloads);
    struct map left =
        load_problems_by_key(&scratch, more ? load_problems_of(run_plan(&scratch, plan)) : (load_problem_list){0});
    vec_each (problem, d->problems)
        (*problem)->claimed |= load_problem_is_open_symbol(*problem) && !map_get(&left, str_of((*problem)->key));
    arena_release(&scratch);
}

bool diagnose_shadow(struct diagnosis *d, load_problem_list problems)
{
    if (!find_shadow(d, problems))
        return false;
    claim_cured(d, &vec_last(d->findings)->cause->library_shadowed);
    return true;
}
