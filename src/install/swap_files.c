/* The installed packages and their files, as a swap lists them. */
#include "host/change.h"
#include "install/swap.h"

#include <stdlib.h>

package_list packages_now(const struct journal *journal, struct fs *fs)
{
    const struct python *python = journal->plan->python;
    package_list all = python->conda ? packages_in_conda(fs, python->prefix) : (package_list){0};
    names sites = names_of(fs->arena, fs_real(fs, journal->directory));
    vec_each (site, python->site_directories)
        names_add_once(fs->arena, &sites, fs_real(fs, *site));
    vec_each (site, sites) {
        package_list found = packages_in_site(fs, *site);
        vec_each (package, found)
            vec_push(fs->arena, &all, *package);
    }
    return all;
}

const char *package_move_key(const struct package *package)
{
    return package->build ? package->name : package->key;
}

const char *package_title(struct arena *arena, const struct package *package)
{
    return package->build ? text_format(arena, "%s=%s=%s", package->name, package->version, package->build)
                          : text_format(arena, "%s==%s", package->key, package->version);
}

names installed_now(const struct journal *journal)
{
    package_list packages = packages_now(journal, fs_open_here(journal->arena));
    names titles = {0};
    vec_each (package, packages)
        vec_push(journal->arena, &titles, package_title(journal->arena, *package));
    return titles;
}

const char *version_among(struct arena *arena, names titles, const char *key, bool conda)
{
    const char *start = text_format(arena, conda ? "%s=" : "%s==", key);
    vec_each (title, titles)
        if (text_starts(*title, start) && (*title)[strlen(start)] != '=')
            return text_copy(arena, (struct str){*title + strlen(start), strcspn(*title + strlen(start), "=")});
    return NULL;
}

/* With its paths spelt from `base`, though site-packages be a link. NULL for one that a change only hides. */
static const struct package *within_base(const struct journal *journal, struct fs *fs, const struct package *package)
{
    names directories = names_of(fs->arena, package->build ? journal->base : journal->directory);
    names_extend(fs->arena, &directories, journal->plan->python->site_directories);
    vec_each (directory, directories) {
        if ((!package->build && !path_below(*directory, journal->base)) || text_starts(*directory, "/usr/lib") ||
            !text_eq(fs_real(fs, *directory), package->directory) || !path_below(package->record, package->directory))
            continue;
        struct package *spelt = arena_new(fs->arena, struct package);
        *spelt = *package;
        spelt->directory = *directory;
        spelt->record = path_join(fs->arena, *directory, path_below(package->record, package->directory));
        return spelt;
    }
    return NULL;
}

names package_paths(const struct journal *journal, struct fs *fs, const struct package *package)
{
    package = within_base(journal, fs, package);
    names files = package ? package_files(fs, package, "") : (names){0}, paths = {0};
    if (package && package->build)
        vec_push(fs->arena, &files, package->record);
    os_entries own = files.len ? os_list_tree(fs->arena, package->record) : (os_entries){0};
    vec_each (entry, own)
        if (entry->kind != FILE_DIRECTORY)
            vec_push(fs->arena, &files, path_join(fs->arena, package->record, entry->name));
    vec_each (file, files)
        if (path_below(*file, journal->base))
            vec_push(fs->arena, &paths, path_below(*file, journal->base));
    return paths;
}

const char *package_list_path(const struct journal *journal, struct fs *fs, const struct package *package)
{
    if (!(package = within_base(journal, fs, package)))
        return NULL;
    const char *name = text_ends(package->record, ".dist-info") ? "RECORD" : "PKG-INFO";
    return path_below(fs_is_directory(fs, package->record) ? path_join(fs->arena, package->record, name)
                                                           : package->record,
                      journal->base);
}

names swap_bytecode_of(const struct journal *journal, struct map *listings, const char *path)
{
    struct arena *arena = journal->arena;
    if (!text_ends(path, ".py"))
        return (names){0};
    const char *cache = path_join(arena, path_directory(arena, path), "__pycache__");
    void **slot = map_at(arena, listings, str_of(cache));
    struct map *by_stem = *slot;
    if (!by_stem) {
        os_entries entries = {0};
        *slot = by_stem = arena_new(arena, struct map);
        os_list(arena, swap_whole(journal, cache), FS_DIRECTORY_LIMIT, &entries);
        vec_each (entry, entries) {
            void **found = map_at(arena, by_stem, (struct str){entry->name, strcspn(entry->name, ".")});
            *found = *found ? *found : arena_new(arena, names);
            vec_push(arena, (names *)*found, path_join(arena, cache, entry->name));
        }
    }
    const names *cached = map_get(by_stem, (struct str){path_name(path), strlen(path_name(path)) - strlen(".py")});
    names compiled =
        python_at_least(journal->plan->python, "3") ? (names){0} : names_of(arena, text_format(arena, "%sc", path));
    names_extend(arena, &compiled, cached ? *cached : (names){0});
    return compiled;
}

static void **slot_for(struct lister *l, const char *path)
{
    const char *whole = swap_whole(l->journal, path), *directory = path_directory(l->arena, whole);
    while (!fs_is_directory(l->fs, directory))
        directory = path_directory(l->arena, directory);
    return map_at(l->arena, &l->listed,
                  str_of(path_join(l->arena, fs_real(l->fs, directory), path_below(whole, directory))));
}

struct lister lister_open(const struct journal *journal, struct swap *swap)
{
    struct lister l = {.journal = journal, .swap = swap, .arena = journal->arena, .fs = fs_open_here(journal->arena)};
    for (size_t i = 0; i < swap->files.len; i++)
        *slot_for(&l, swap->files.items[i].path) = (void *)(i + 1);
    return l;
}

struct swapped_file *lister_add(struct lister *l, const char *path, const char *package)
{
    void **number = slot_for(l, path);
    if (!*number) {
        vec_push(l->arena, &l->swap->files, {.path = path, .package = package});
        *number = (void *)l->swap->files.len;
    }
    return &l->swap->files.items[(size_t)*number - 1];
}

void lister_add_old(struct lister *l, const char *path, const char *package)
{
    struct file_status status;
    if (os_status(swap_whole(l->journal, path), &status) || status.kind == FILE_DIRECTORY)
        return;
    struct swapped_file *file = lister_add(l, path, package);
    file->backup = (size_t)(file - l->swap->files.items) + 1;
    if (package && !text_eq(file->package, package))
        names_add_once(l->arena, &file->sharers, package);
}

void lister_add_bytecode(struct lister *l)
{
    for (size_t i = 0, count = l->swap->files.len; i < count; i++) {
        struct swapped_file source = l->swap->files.items[i];
        names compiled = swap_bytecode_of(l->journal, &l->listings, source.path);
        vec_each (path, compiled)
            lister_add_old(l, *path, source.package);
    }
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const struct emptied_directory *)a)->path, ((const struct emptied_directory *)b)->path);
}

/* An empty directory would import, as a namespace. Those below a site directory go if they turn out empty. */
void lister_add_old_directories(struct lister *l)
{
    struct map seen = {0};
    vec_each (file, l->swap->files)
        for (const char *directory = path_directory(l->arena, file->path);
             file->backup && text_has(directory, "-packages/") && map_add(l->arena, &seen, directory);
             directory = path_directory(l->arena, directory)) {
            struct file_status status;
            if (!os_status(swap_whole(l->journal, directory), &status) && status.kind == FILE_DIRECTORY)
                vec_push(l->arena, &l->swap->emptied, {directory, status.mode});
        }
    if (l->swap->emptied.len)
        qsort(l->swap->emptied.items, l->swap->emptied.len, sizeof *l->swap->emptied.items, compare_paths);
}
