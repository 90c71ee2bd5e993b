/* What is wrong with a package's files though no load has met it: package-damaged, python-abi-mismatch. */
#include "diagnose/family.h"

enum { FILES_SHOWN = 3 };

/* The packages whose files some warning or error is about already. */
static struct map packages_blamed(struct diagnosis *d)
{
    struct map blamed = {0};
    vec_each (finding, d->findings) {
        const struct cause *cause = (*finding)->cause;
        const struct package *packages[] = {cause->code == CODE_LIBRARY_UNUSABLE
                                                ? packages_owner(d->plan->packages, cause->library_unusable.path)
                                            : cause->code == CODE_PACKAGE_MISMATCH ? NULL
                                                                                   : cause_package(cause),
                                            cause->code == CODE_PACKAGES_COLLIDE ? cause->packages_collide.drop : NULL};
        for (size_t i = 0; i < countof(packages); i++)
            if (packages[i] && (*finding)->severity != SEVERITY_NOTE)
                map_add(d->arena, &blamed, packages[i]->record);
    }
    return blamed;
}

/* Where the package opens a library in a way that was not followed, which may be `file`. NULL if it does not. */
static const struct step *unfollowed_load(struct diagnosis *d, const struct layer *layer,
                                          const struct listed_file *file)
{
    if (d->plan->all_imported || !text_starts(path_name(file->path), "lib"))
        return NULL;
    const struct image *image = image_open(&d->machine->images, file->path);
    if (!image || process_find_file(d->run->process, image))
        return NULL;
    vec_each (step, d->run->log.steps) {
        const struct import *module = (*step)->at.module;
        if (((*step)->kind == STEP_OPAQUE_LOAD || ((*step)->kind == STEP_SOUGHT && (*step)->failed)) &&
            (*step)->reachability != REACH_DEFERRED && module && module->needed && module->file.path &&
            packages_distribution(d->plan->packages, module->file.path) == layer->package)
            return *step;
    }
    return NULL;
}

static struct finding *report_changed(struct diagnosis *d, const struct listed_file *file, bool may_be_loaded)
{
    if (may_be_loaded)
        return diagnosis_add(d, CAUSE(undecided, 0), SEVERITY_WARNING,
                             "%s has changed since %s %s was installed, and whyload cannot tell whether it still works",
                             path_name(file->path), file->owner->name, file->owner->version);
    return diagnosis_add(d, CAUSE(package_damaged, file->owner), SEVERITY_NOTE,
                         "files of %s %s have changed in size since they were installed, as stripping or patching does",
                         file->owner->name, file->owner->version);
}

static void check_files(struct diagnosis *d, const struct layer *layer)
{
    const struct listed_file *worst = NULL;
    size_t count = 0;
    vec_each (file, layer->natives)
        worst = !worst || file->condition > worst->condition ? file : worst;
    if (worst->condition == CONDITION_AS_LISTED)
        return;
    const struct step *load = worst->condition == CONDITION_CHANGED ? unfollowed_load(d, layer, worst) : NULL;
    struct finding *finding = worst->condition == CONDITION_CHANGED ? report_changed(d, worst, load)
                                                                    : report_damaged(d, worst, SEVERITY_ERROR);
    finding->doubtful = true;
    vec_each (file, layer->natives)
        if (file->condition == worst->condition && count++ < FILES_SHOWN) {
            vec_push(d->arena, &finding->libraries, path_name(file->path));
            show_damage(d, finding, file);
        }
    if (count > FILES_SHOWN)
        show_line(d, finding, EVIDENCE_AND, "%zu more", count - FILES_SHOWN);
    if (load)
        show_step(d, finding, load);
}

/* As when site-packages is copied to another Python. A wheel for every Python may hold extensions for a few. */
static void check_python(struct diagnosis *d, const struct layer *layer)
{
    const struct listed_file *foreign = NULL;
    vec_each (file, layer->natives) {
        const char *name = path_name(file->path);
        if (finder_is_for_another(d->plan->python, name))
            foreign = file;
        else if (finder_extension_name(d->plan->python, name).len && !text_starts(name, "lib"))
            return;
    }
    if (!foreign || !str_has(fs_text(d->fs, path_join(d->arena, layer->package->record, "WHEEL")), "Tag: cp"))
        return;
    vec_each (each, d->findings)
        if ((*each)->code == CODE_PYTHON_ABI_MISMATCH && cause_package((*each)->cause) == foreign->owner) {
            finding_revise(*each, REVISION_NOT_ESSENTIAL);
            return;
        }
    struct finding *finding = diagnosis_add(d, CAUSE(python_abi_mismatch, foreign->owner), SEVERITY_ERROR,
                                            "%s %s was built for another Python than this one, %s",
                                            layer->package->name, layer->package->version, d->plan->python->series);
    finding->doubtful = true;
    show_file(d, finding, EVIDENCE_FOUND, foreign->path);
}

/* Python takes the directory that is left for a namespace, so the import succeeds and gives nothing. */
static void check_emptied(struct diagnosis *d, const struct import *module, struct map *blamed)
{
    const char *start = module && module->file.kind == MODULE_NAMESPACE
                            ? path_join(d->arena, module->file.directories.items[0], "__init__.py")
                            : NULL;
    struct package *owner = packages_owner(d->plan->packages, start);
    if (!owner || !package_lists(d->fs, owner, fs_real_directory(d->fs, start)) ||
        !map_add(d->arena, blamed, owner->record))
        return;
    struct finding *finding = diagnosis_add(d, CAUSE(package_damaged, owner), SEVERITY_ERROR,
                                            "%s %s is installed, but has been emptied", owner->name, owner->version);
    show_file(d, finding, EVIDENCE_GONE, start);
    show_line(d, finding, EVIDENCE_EFFECT, "`import %s` gives a module with nothing in it", module->name);
}

void diagnose_stock(struct diagnosis *d)
{
    struct map blamed = packages_blamed(d);
    vec_each (module, d->run->log.imports)
        if ((*module)->needed && !strchr((*module)->name, '.'))
            check_emptied(d, *module, &blamed);
    vec_each (layer, d->run->log.stack.layers) {
        if (!(*layer)->natives.len || map_get(&blamed, str_of((*layer)->natives.items[0].owner->record)))
            continue;
        check_files(d, *layer);
        if (!(*layer)->package->build)
            check_python(d, *layer);
    }
}
