#include "python/stack.h"
#include "binary/soname.h"

struct builder {
    struct arena *arena;
    const struct python *python;
    struct packages *packages;
    struct images *images;
    struct stack stack;
    struct map distributions, conda, followed;
    package_list waiting; /* distributions that only conda says are needed */
    VEC(struct wanted_package {
        struct layer *layer;
        const char *extra;
    })
    requirements;
};

static struct str name_key(struct arena *arena, const char *name)
{
    return str_of(soname_is_dll(name) ? text_lower(arena, name) : name);
}

static bool has_lost_files(struct builder *b, const struct package *package)
{
    listed_files natives = package_natives(b->packages->fs, package);
    vec_each (file, natives)
        if (listed_condition(b->images, file) == CONDITION_GONE)
            return true;
    return false;
}

/* An upgrade that was copied over the old release leaves that one's metadata behind. */
static struct package *current_release(struct builder *b, struct package *package)
{
    if (!has_lost_files(b, package))
        return package;
    vec_each (other, b->packages->python)
        if (text_eq((*other)->key, package->key) && text_eq((*other)->directory, package->directory) &&
            package_natives(b->packages->fs, *other).len && !has_lost_files(b, *other))
            return *other;
    return package;
}

static void take_stock(struct builder *b, struct layer *layer)
{
    vec_each (file, layer->natives) {
        enum condition condition = listed_condition(b->images, file);
        void **slot = map_at(b->arena, &b->stack.libraries, name_key(b->arena, path_name(file->path)));
        if (!*slot || ((struct listed_file *)*slot)->condition == CONDITION_GONE)
            *slot = file;
        if (condition == CONDITION_AS_LISTED)
            continue;
        vec_push(b->arena, &b->stack.flawed, file);
        *map_at(b->arena, &b->stack.flaws, str_of(fs_real(b->packages->fs, file->path))) = file;
    }
}

static struct layer *new_layer(struct builder *b, struct package *package, listed_files natives)
{
    struct layer *layer = *map_at(b->arena, &b->stack.by_record, str_of(package->record)) =
        arena_new(b->arena, struct layer);
    *layer = (struct layer){.package = package, .natives = natives};
    vec_push(b->arena, &b->stack.layers, layer);
    take_stock(b, layer);
    return layer;
}

static void add_conda(struct builder *b, names keys)
{
    names waiting = {0};
    names_extend(b->arena, &waiting, keys);
    while (waiting.len) {
        struct package *package = map_get(&b->conda, str_of(waiting.items[--waiting.len]));
        if (!package || !map_add(b->arena, &b->followed, package->record))
            continue;
        const struct file_index *record = conda_record(b->packages->fs, package);
        /* pip may have replaced a Python package since, so those are followed by their own metadata. */
        if (record->distributions.len && !text_eq(package->key, "python")) {
            const char *directory = record->distributions.items[0];
            struct package *distribution = map_get(
                &b->distributions,
                str_of(package_key(b->arena, text_copy(b->arena, (struct str){directory, strcspn(directory, "-")}))));
            if (distribution && !text_eq(package->key, "pip"))
                vec_push(b->arena, &b->waiting, distribution);
            continue;
        }
        new_layer(b, package, record->natives);
        names_extend(b->arena, &waiting, record->depends);
    }
}

static struct layer *add_distribution(struct builder *b, struct package *package, const char *extra)
{
    struct package *holder = packages_holder(b->packages, package);
    if (holder == package)
        holder = package = current_release(b, package);
    struct layer *layer = map_get(&b->stack.by_record, str_of(package->record));
    if (!layer) {
        layer = new_layer(b, package, holder ? package_natives(b->packages->fs, holder) : (listed_files){0});
        vec_push(b->arena, &b->requirements, {layer, NULL});
        if (holder && holder->build)
            add_conda(b, conda_record(b->packages->fs, holder)->depends);
    }
    if (extra && map_add(b->arena, &b->followed, text_format(b->arena, "%s %s", package->key, extra)))
        vec_push(b->arena, &b->requirements, {layer, extra});
    return layer;
}

static void follow(struct builder *b, struct wanted_package wanted)
{
    struct package *by = wanted.layer->package;
    requirement_list all = package_requirements(b->packages->fs, by);
    vec_each (requirement, all) {
        /* Most are for extras that nobody has asked for. */
        if (text_has(requirement->marker, "extra") != (wanted.extra != NULL) ||
            marker_holds(b->python, requirement->marker, wanted.extra) != HOLDS)
            continue;
        struct package *installed = map_get(&b->distributions, str_of(requirement->key));
        installed = installed ? add_distribution(b, installed, NULL)->package : NULL;
        vec_each (extra, requirement->extras)
            if (installed)
                add_distribution(b, installed, *extra);
        /* conda and the systems' packagers go by bounds of their own. */
        if (installed && requirement_allows(b->arena, requirement, installed->version))
            continue;
        bool of_packager = packages_holder(b->packages, by) != by;
        if (!installed || !of_packager)
            vec_push(b->arena, &b->stack.unmet, {by, installed, requirement, of_packager});
        wanted.layer->strained |= !of_packager;
    }
}

struct stack stack_of(struct arena *arena, const struct python *python, struct packages *packages,
                      struct images *images, package_list named, package_list also)
{
    struct builder b = {.arena = arena,
                        .python = python,
                        .packages = packages,
                        .images = images,
                        .distributions = packages_by_key(arena, packages->python),
                        .conda = packages_by_key(arena, packages->conda)};
    vec_each (package, named)
        add_distribution(&b, *package, NULL)->named = true;
    vec_each (package, also)
        add_distribution(&b, *package, NULL);
    for (size_t i = 0; i < b.requirements.len || b.waiting.len;) {
        if (b.waiting.len)
            add_distribution(&b, b.waiting.items[--b.waiting.len], NULL);
        else
            follow(&b, b.requirements.items[i++]);
    }
    return b.stack;
}

struct listed_file *stack_library(struct arena *arena, const struct stack *stack, const char *name)
{
    return map_get(&stack->libraries, name_key(arena, path_name(name)));
}

enum condition stack_condition(const struct stack *stack, const struct image *image)
{
    const struct listed_file *file = image ? map_get(&stack->flaws, str_of(image->file->path)) : NULL;
    return file ? file->condition : CONDITION_AS_LISTED;
}
