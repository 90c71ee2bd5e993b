/* library-shadowed: symbols are lacking because an unfit copy has won over a fit one. */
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
    return !text_has(real, "-packages/") || maker_wheels_folder(d->arena, real) || !d->plan->python ||
           path_below(copy, fs_real(d->fs, d->plan->python->prefix)) || maker_product(d->machine, copy);
}

static void report_shadow(struct diagnosis *d, fault_list faults, const struct object *unfit, substitute_list cure)
{
    const struct attempt *how = &unfit->first_need->how;
    struct finding *finding =
        diagnosis_add(d, CAUSE(library_shadowed, .rival = {cure, how->via == VIA_LD_LIBRARY_PATH ? how->entry : NULL}),
                      faults.items[0]->severity, "an unfit %s from %s is loaded in place of the right one",
                      object_name(unfit), fs_spelt(d->fs, path_folder(d->arena, fs_real_folder(d->fs, unfit->path))));
    finding_claim(d, finding, faults);
    finding->libraries = names_of(d->arena, object_name(unfit));
    show_loser(d, finding, unfit);
    show_file(d, finding, EVIDENCE_RIGHT_ONE, cure.items[0].path);
}

/* Nothing can be loaded before a preload, so the only cure is to do without it. */
static bool try_without_preload(struct diagnosis *d, fault_list faults, const struct object *suspect)
{
    const char *list = environment_get(d->plan->environment, "LD_PRELOAD");
    names kept = {0}, entries = names_split(d->arena, list ? list : "", " :");
    vec_each (entry, entries)
        if (**entry && !text_eq(*entry, suspect->first_need->name))
            vec_push(d->arena, &kept, *entry);
    struct plan plan = *d->plan;
    plan.environment = environment_set(d->arena, plan.environment, "LD_PRELOAD", names_join(d->arena, kept, ":"));
    if (!what_if_cures(&d->prover, plan, faults))
        return false;
    const char *name = image_soname(suspect->image) ? image_soname(suspect->image) : object_name(suspect);
    struct finding *finding =
        diagnosis_add(d, CAUSE(library_shadowed, .other_preloads = names_join(d->arena, kept, ":")),
                      faults.items[0]->severity, "LD_PRELOAD puts an unfit %s in place of the right one", name);
    finding_claim(d, finding, faults);
    finding->libraries = names_of(d->arena, name);
    show_file(d, finding, EVIDENCE_IN_USE, suspect->path);
    return true;
}

/* A folder that hides one library of a set hides the others too, and only all of them together are a cure. */
static bool add_siblings(struct diagnosis *d, const struct object *suspect, substitute_list *cure)
{
    const char *unfit = path_folder(d->arena, suspect->path), *fit = path_folder(d->arena, cure->items[0].path);
    size_t before = cure->len;
    vec_each (each, d->run->process->objects) {
        const struct need *need = (*each)->first_need;
        const char *copy = path_join(d->arena, fit, object_name(*each)), *folder = path_folder(d->arena, (*each)->path);
        if (*each != suspect && !strchr(need->name, '/') && (text_eq(folder, unfit) || text_eq(folder, fit)) &&
            fs_exists(d->fs, copy) && fs_exists(d->fs, path_join(d->arena, unfit, object_name(*each))))
            vec_push(d->arena, cure, {need->name, copy});
    }
    return cure->len > before;
}

/* The suspect either lacks what is wanted of it, or is itself a stray copy that wants what its peers do not have. */
static bool try_suspect(struct diagnosis *d, fault_list faults, const struct object *suspect)
{
    const struct failure *failure = faults.items[0]->failure;
    const char *name = object_name(suspect);
    if (suspect->first_need->how.via == VIA_PRELOAD)
        return try_without_preload(d, faults, suspect);
    if (loader_owns(name) || strchr(suspect->first_need->name, '/'))
        return false;
    names copies = copies_fit(d->run, name, failure->object->path, toolkit_wanted(d->run, faults.items[0]));
    unsigned trials = 0;
    vec_each (copy, copies) {
        const struct image *image = image_open(&d->machine->images, *copy);
        if (image_same_file(image, suspect->image) || !may_replace(d, suspect, *copy) ||
            (suspect != failure->object && !supplies(image, failure)) || trials++ >= TRIAL_LIMIT)
            continue;
        substitute_list cure = {0};
        vec_push(d->arena, &cure, {suspect->first_need->name, *copy});
        if (what_if_substituted(&d->prover, &cure, faults) ||
            (suspect->first_need->how.via == VIA_LD_LIBRARY_PATH && add_siblings(d, suspect, &cure) &&
             what_if_substituted(&d->prover, &cure, faults))) {
            report_shadow(d, faults, suspect, cure);
            return true;
        }
    }
    return false;
}

static bool find_shadow(struct diagnosis *d, fault_list faults)
{
    const struct failure *failure = faults.items[0]->failure;
    if (failure->provider)
        return try_suspect(d, faults, failure->provider) || try_suspect(d, faults, failure->object);
    object_list suspects = process_tree(d->run->process, (struct object *)failure->object);
    for (size_t i = 1; i < suspects.len && i < SUSPECT_LIMIT; i++)
        if (try_suspect(d, faults, suspects.items[i]))
            return true;
    return try_suspect(d, faults, failure->object);
}

/* The same cure often serves faults in several files. */
static void claim_cured(struct diagnosis *d, const struct shadowed_library *shadow)
{
    struct plan plan = *d->plan;
    struct arena scratch = {0};
    bool more = false;
    vec_each (fault, d->faults)
        more |= fault_is_open_symbol(*fault);
    plan.substitutes = shadow->rival.cure;
    if (shadow->other_preloads)
        plan.environment = environment_set(d->arena, plan.environment, "LD_PRELOAD", shadow->other_preloads);
    struct map left = faults_by_key(&scratch, more ? faults_of(run_plan(&scratch, plan)) : (fault_list){0});
    vec_each (fault, d->faults)
        (*fault)->claimed |= fault_is_open_symbol(*fault) && !map_get(&left, str_of((*fault)->key));
    arena_release(&scratch);
}

bool diagnose_shadow(struct diagnosis *d, fault_list faults)
{
    if (!find_shadow(d, faults))
        return false;
    claim_cured(d, &vec_last(d->findings)->cause->library_shadowed);
    return true;
}
