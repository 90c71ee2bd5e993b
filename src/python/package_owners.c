/* Which package a file belongs to. */
#include "binary/soname.h"
#include "python/packages.h"

enum { ASKED_BEFORE_SORTING = 50000 };

static bool has_record(const struct package *package)
{
    return text_ends(package->record, ".dist-info");
}

/* Debian and old setuptools keep no list of files, only the names of the top-level modules. */
static bool claims_top_level(struct fs *fs, const struct package *package, const char *below)
{
    if (has_record(package) ? fs_exists(fs, path_join(fs->arena, package->record, "RECORD")) : package->build != NULL)
        return false;
    names tops = names_words(fs->arena,
                             text_copy(fs->arena, fs_text(fs, path_join(fs->arena, package->record, "top_level.txt"))));
    return text_ends(package->directory, ".egg") ||
           names_has(&tops, text_copy(fs->arena, (struct str){below, strcspn(below, "/.")}));
}

static bool owns(struct fs *fs, const struct package *package, const char *path)
{
    const char *below = path_below(path, package->directory);
    return below && (package_lists(fs, package, path) || claims_top_level(fs, package, below));
}

static bool named_like(const struct package *package, const char *path)
{
    const char *below = path_below(path, package->directory);
    return below && strncmp(below, package->key, strcspn(package->key, "-")) == 0;
}

/* The package is usually named after its directory, so those are asked first. */
static struct package *first_owner(struct fs *fs, package_list list, const char *path)
{
    for (int likely = 1; likely >= 0; likely--)
        vec_each (package, list)
            if (named_like(*package, path) == likely && owns(fs, *package, path))
                return *package;
    return NULL;
}

static const char *top_of(struct arena *arena, const char *directory, struct str below)
{
    return text_concat(arena, str_of(directory), "/", str_cut(&below, '/'));
}

static void sort_by_tops(struct packages *packages, struct package *package)
{
    struct arena *arena = packages->fs->arena;
    package_natives(packages->fs, package);
    if (!package->index->tops.len || !has_record(package))
        vec_push(arena, &packages->listless, package);
    vec_each (top, package->index->tops) {
        void **known = map_at(arena, &packages->by_top, str_of(top_of(arena, package->directory, str_of(*top))));
        package_list *sharers = *known = *known ? *known : arena_new(arena, package_list);
        if (!sharers->len || vec_last(*sharers) != package)
            vec_push(arena, sharers, package);
    }
}

/* Sorting reads every list, which pays only where many paths are asked about. */
static struct package *distribution_owning(struct packages *packages, const char *path)
{
    struct fs *fs = packages->fs;
    if (packages->questions++ * packages->python.len < ASKED_BEFORE_SORTING)
        return first_owner(fs, packages->python, path);
    while (packages->sorted < packages->python.len)
        sort_by_tops(packages, packages->python.items[packages->sorted++]);
    for (const char *end = path + strlen(path); end > path; end--) {
        const package_list *sharers =
            !*end || *end == '/' ? map_get(&packages->by_top, (struct str){path, (size_t)(end - path)}) : NULL;
        struct package *owner = sharers ? first_owner(fs, *sharers, path) : NULL;
        if (owner)
            return owner;
    }
    return first_owner(fs, packages->listless, path);
}

/* Where a variant of the package has overwritten a library, the size tells whose it is now. */
static struct package *last_writer(struct packages *packages, struct package *owner, const char *path)
{
    struct fs *fs = packages->fs;
    int64_t listed = owner && is_native_file(str_of(path)) ? package_recorded_size(fs, owner, path) : -1;
    struct file *file = listed < 0 ? NULL : fs_find(fs, path, NULL);
    if (file && (int64_t)fs_status(fs, file)->size != listed)
        vec_each (other, packages->python)
            if (!strncmp((*other)->key, owner->key, strcspn(owner->key, "-")) &&
                package_recorded_size(fs, *other, path) == (int64_t)fs_status(fs, file)->size)
                return *other;
    return owner;
}

struct package *packages_distribution(struct packages *packages, const char *path)
{
    if (!packages || !path)
        return NULL;
    struct fs *fs = packages->fs;
    /* That no package owns a file is the dearest answer, so it is kept as well. */
    struct package **known = map_get(&packages->distributions, str_of(path));
    if (!known) {
        known = arena_new(fs->arena, struct package *);
        const char *real = fs_real_directory(fs, path);
        *known = last_writer(packages, distribution_owning(packages, real), real);
        *map_at(fs->arena, &packages->distributions, str_of(text_copy(fs->arena, str_of(path)))) = known;
    }
    return *known;
}

/* conda mostly keeps a distribution's name, or adds a word to it. */
static struct package *conda_package_of(struct packages *packages, const struct package *distribution)
{
    for (int likeness = 2; likeness >= 0; likeness--)
        vec_each (package, packages->conda) {
            const char *key = (*package)->key;
            if (text_eq(key, distribution->key) + text_has(key, distribution->key) == likeness &&
                names_has(&conda_record(packages->fs, *package)->distributions, path_name(distribution->record)))
                return *package;
        }
    return NULL;
}

/* RECORD is written before conda, or a system's packager, moves, patches and leaves out files. */
struct package *packages_holder(struct packages *packages, struct package *distribution)
{
    struct file_index *index = distribution->index;
    bool of_system = text_starts(distribution->directory, "/usr/lib");
    if (index->holder || (!of_system && !packages->conda.len))
        return index->holder ? index->holder : distribution;
    const char *installer = package_installer(packages->fs, distribution);
    if (of_system && !text_among(installer, "pip uv"))
        return NULL;
    if (text_eq(installer, "conda") || !has_record(distribution))
        index->holder = conda_package_of(packages, distribution);
    return index->holder = index->holder || text_eq(installer, "conda") ? index->holder : distribution;
}

struct listed_file *packages_entry(struct packages *packages, const char *path)
{
    struct package *distribution = packages_distribution(packages, path);
    struct package *holder = distribution ? packages_holder(packages, distribution) : packages_owner(packages, path);
    if (!holder || !package_natives(packages->fs, holder).len)
        return NULL;
    return map_get(&holder->index->by_path, str_of(fs_real_directory(packages->fs, path)));
}

struct package *packages_owner(struct packages *packages, const char *path)
{
    struct package *package = packages_distribution(packages, path);
    if (!packages || !path ||
        (package && !text_eq(package_installer(packages->fs, package), "conda") && has_record(package)))
        return package;
    struct package *managed = package && packages->conda.len ? conda_package_of(packages, package) : NULL;
    if (!managed || !package_lists(packages->fs, managed, fs_real_directory(packages->fs, path)))
        managed = first_owner(packages->fs, packages->conda, fs_real_directory(packages->fs, path));
    return managed ? managed : package;
}

static listed_files libraries_of(struct fs *fs, struct libraries_listed *known, package_list packages, const char *name)
{
    for (size_t i = 0; !known->read && i < packages.len; i++) {
        listed_files natives = package_natives(fs, packages.items[i]);
        vec_each (file, natives) {
            void **slot = map_at(fs->arena, &known->by_stem, soname_stem(path_name(file->path)));
            listed_files *namesakes = *slot = *slot ? *slot : arena_new(fs->arena, listed_files);
            vec_push(fs->arena, namesakes, *file);
        }
    }
    known->read = true;
    const listed_files *found = map_get(&known->by_stem, soname_stem(name));
    return found ? *found : (listed_files){0};
}

listed_files packages_libraries(struct packages *packages, const char *name)
{
    return packages ? libraries_of(packages->fs, &packages->of_python, packages->python, name) : (listed_files){0};
}

const struct listed_file *packages_lost_library(struct packages *packages, const char *name)
{
    const listed_files lists[] = {libraries_of(packages->fs, &packages->of_conda, packages->conda, name),
                                  packages_libraries(packages, name)};
    for (size_t i = 0; i < countof(lists); i++)
        vec_each (file, lists[i])
            if (text_eq(path_name(file->path), name) && !fs_exists(packages->fs, file->path))
                return file;
    return NULL;
}
