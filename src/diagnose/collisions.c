/* packages-collide: two packages own one file, so installing one overwrote the other and removing either breaks both.
 */
#include "diagnose/family.h"

static const char *family_of(struct diagnosis *d, const char *key, names variant_words)
{
    names kept = {0}, words = names_split(d->arena, key, "-");
    vec_each (word, words) {
        bool of_variant = false;
        vec_each (pattern, variant_words)
            of_variant |= text_matches(*word, *pattern);
        names in_full = strlen(*word) == 2 ? list_of(d->arena, text_format(d->arena, "short:%s", *word)) : (names){0};
        if (!of_variant)
            vec_push(d->arena, &kept, in_full.len ? in_full.items[0] : *word);
    }
    return names_join(d->arena, kept, "-");
}

static bool is_wanted(struct diagnosis *d, const char *path, fault_list *faults)
{
    const struct image *image = image_open(&d->machine->images, path);
    const struct object *object = image ? process_find_file(d->run->process, image) : NULL;
    vec_each (fault, d->faults) {
        const struct failure *failure = (*fault)->failure;
        bool involved =
            object && failure->kind == FAILURE_SYMBOL && (failure->provider == object || failure->object == object);
        if (object && failure->kind == FAILURE_SYMBOL && !failure->provider)
            vec_each (need, failure->object->needs)
                involved |= (*need)->to == object;
        if (!(*fault)->claimed && (*fault)->severity != SEVERITY_NOTE && involved)
            vec_push(d->arena, faults, *fault);
    }
    return object != NULL;
}

static bool is_gpu_variant(const struct package *package)
{
    return text_ends(package->key, "-gpu");
}

/* The one to keep is the one for this toolkit, or else for the GPU. */
static bool prefers(struct diagnosis *d, const struct package *a, const struct package *b)
{
    vec_each (build, d->run->builds)
        if ((*build)->toolkit && text_has(a->key, "-cu"))
            return text_ends(a->key, text_format(d->arena, "-cu%ld", version_field((*build)->toolkit, 0)));
    return is_gpu_variant(a) || (!is_gpu_variant(b) && strlen(a->key) > strlen(b->key));
}

static void check_pair(struct diagnosis *d, struct package *a, struct package *b)
{
    names shared = {0};
    fault_list faults = {0};
    listed_files mine = package_natives(d->fs, a);
    vec_each (file, mine)
        if (package_lists(d->fs, b, file->path) && is_wanted(d, file->path, &faults))
            vec_push(d->arena, &shared, file->path);
    if (!shared.len)
        return;
    struct package *keep = prefers(d, a, b) ? a : b, *drop = keep == a ? b : a;
    int64_t size = (int64_t)fs_status(d->fs, fs_find(d->fs, shared.items[0], NULL))->size;
    struct build *build = run_build_of(d->run, shared.items[0]);
    bool kept = package_recorded_size(d->fs, keep, shared.items[0]) == size;
    bool loses_gpu = is_gpu_variant(keep) && build && build->accelerator == ACCELERATOR_NONE;
    enum severity severity = faults.len  ? faults.items[0]->severity
                             : loses_gpu ? (hardware_usable(d->machine).len ? SEVERITY_ERROR : SEVERITY_WARNING)
                                         : SEVERITY_WARNING;
    struct finding *finding = diagnosis_add(
        d, CAUSE(packages_collide, keep, drop), severity, "%s and %s install the same files, and %s", keep->name,
        drop->name, loses_gpu ? "the one without GPU support has won" : "each overwrites the other");
    if (faults.len)
        finding_claim(d, finding, faults);
    names_add_once(d->arena, &finding->libraries, path_name(shared.items[0]));
    show_file_briefly(d, finding, EVIDENCE_SHARED, shared.items[0]);
    if (kept != (package_recorded_size(d->fs, drop, shared.items[0]) == size))
        show_line(d, finding, EVIDENCE_ON_DISK, "the copy from %s %s", (kept ? keep : drop)->name,
                  (kept ? keep : drop)->version);
    finding->cause->build = build;
}

void diagnose_collisions(struct diagnosis *d)
{
    struct map families = {0};
    names variant_words = list_of(d->arena, "variant-words");
    if (d->plan->packages)
        vec_each (package, d->plan->packages->python) {
            void **first = map_at(d->arena, &families, str_of(family_of(d, (*package)->key, variant_words)));
            struct package *other = *first;
            *first = other ? other : *package;
            if (other && !text_eq(other->key, (*package)->key) && text_eq(other->folder, (*package)->folder))
                check_pair(d, other, *package);
        }
}
