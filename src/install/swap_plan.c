/* From the installer's staged files to the list of what must move. */
#include "host/change.h"
#include "install/swap.h"

#include <stdlib.h>

struct planner {
    struct journal *journal;
    struct swap *swap;
    struct arena *arena;
    struct fs *fs;
    struct map listed; /* by real path, so that lib64 and lib count once; each value is its number, plus 1 */
    struct map listings;
    package_list staged;
};

static const char *whole(const struct planner *p, const char *path)
{
    return path_join(p->arena, p->journal->base, path);
}

static void list_file(struct planner *p, struct swapped_file file)
{
    struct file_status status;
    void **number = map_at(p->arena, &p->listed, str_of(fs_real_folder(p->fs, whole(p, file.path))));
    file.aside = !os_status(whole(p, file.path), &status) && status.kind != FILE_FOLDER;
    if (*number || (!file.aside && !file.mark))
        return;
    vec_push(p->arena, &p->swap->files, file);
    *number = (void *)p->swap->files.len;
}

static const struct package *owner_among(const struct planner *p, const struct map *owners, const char *path)
{
    const struct package *owner = map_get(owners, str_of(path));
    return owner ? owner : p->staged.items[0];
}

static const char *list_new_files(struct planner *p)
{
    const char *top = fs_real(p->fs, p->swap->staged);
    os_entries tree = os_list_tree(p->arena, top);
    struct map owners = {0};
    vec_each (entry, tree) {
        package_list found = entry->kind == FILE_FOLDER && text_ends(entry->name, "-packages")
                                 ? packages_in_site(p->fs, path_join(p->arena, top, entry->name))
                                 : (package_list){0};
        vec_each (package, found) {
            if (!move_of(p->swap->moves, (*package)->key))
                continue;
            names files = package_files(p->fs, *package, "");
            vec_push(p->arena, &p->staged, *package);
            vec_each (file, files)
                *map_at(p->arena, &owners, str_of(*file)) = *package;
        }
    }
    vec_each (move, p->swap->moves)
        if (move->to && !packages_named(p->staged, move->key))
            return text_format(p->arena, "the installer is set up to put %s somewhere outside this environment",
                               move->key);
    vec_each (entry, tree) {
        const char *path = path_join(p->arena, top, entry->name);
        if (entry->kind == FILE_FOLDER && !fs_is_folder(p->fs, whole(p, entry->name)))
            vec_push(p->arena, &p->swap->made, entry->name);
        else if (entry->kind != FILE_FOLDER && !text_eq(entry->name, ".lock"))
            list_file(p, (struct swapped_file){entry->name, owner_among(p, &owners, path)->key,
                                               .mark = swap_mark(p->arena, path)});
    }
    return NULL;
}

/* With its paths spelt from `base`. NULL for one in a folder that this change does not write, which it only hides. */
static const struct package *within_base(const struct planner *p, const struct package *package)
{
    vec_each (site, p->journal->plan->python->site_folders) {
        if (!path_below(*site, p->journal->base) || text_starts(*site, "/usr/lib") ||
            !text_eq(fs_real(p->fs, *site), package->folder))
            continue;
        struct package *spelt = arena_new(p->arena, struct package);
        *spelt = *package;
        spelt->folder = *site;
        spelt->record = path_join(p->arena, *site, path_name(package->record));
        return spelt;
    }
    return NULL;
}

/* A file that a package which stays lists too is that package's as well. */
static struct map files_that_stay(const struct planner *p)
{
    struct map staying = {0};
    vec_each (package, p->journal->plan->packages->python) {
        names files = move_of(p->swap->moves, (*package)->key) ? (names){0} : package_files(p->fs, *package, "");
        vec_each (file, files)
            map_add(p->arena, &staying, *file);
    }
    return staying;
}

static const char *list_old_files(struct planner *p)
{
    struct map staying = files_that_stay(p);
    vec_each (each, p->journal->plan->packages->python) {
        const struct package *package = move_of(p->swap->moves, (*each)->key) ? within_base(p, *each) : NULL;
        if (!package)
            continue;
        names files = package_files(p->fs, package, "");
        os_entries own = os_list_tree(p->arena, package->record);
        if (!files.len)
            return text_format(p->arena, "%s has no list of its files, so they cannot be set aside", package->name);
        vec_each (entry, own)
            vec_push(p->arena, &files, path_join(p->arena, package->record, entry->name));
        vec_each (file, files)
            if (path_below(*file, p->journal->base) && !map_get(&staying, str_of(fs_real_folder(p->fs, *file))))
                list_file(p, (struct swapped_file){path_below(*file, p->journal->base), package->key, false, NULL});
    }
    return NULL;
}

static void list_bytecode(struct planner *p)
{
    for (size_t i = 0, count = p->swap->files.len; i < count; i++) {
        struct swapped_file source = p->swap->files.items[i];
        names compiled = swap_bytecode_of(p->journal, &p->listings, source.path);
        vec_each (path, compiled)
            list_file(p, (struct swapped_file){*path, source.package, false, NULL});
    }
}

static int compare_depths(const void *a, const void *b)
{
    return strcmp(((const struct emptied_folder *)a)->path, ((const struct emptied_folder *)b)->path);
}

/* An empty folder would import, as a namespace. Those below a site folder go if they turn out empty. */
static void list_old_folders(struct planner *p)
{
    struct map seen = {0};
    vec_each (file, p->swap->files)
        for (const char *folder = path_folder(p->arena, file->path);
             file->aside && text_has(folder, "-packages/") && map_add(p->arena, &seen, folder);
             folder = path_folder(p->arena, folder)) {
            struct file_status status;
            if (!os_status(whole(p, folder), &status) && status.kind == FILE_FOLDER)
                vec_push(p->arena, &p->swap->emptied, {folder, status.mode});
        }
    if (p->swap->emptied.len)
        qsort(p->swap->emptied.items, p->swap->emptied.len, sizeof *p->swap->emptied.items, compare_depths);
}

static bool same_header(const struct planner *p, const struct package *a, const struct package *b, const char *header)
{
    return text_eq(names_join(p->arena, package_headers(p->fs, a, header), " "),
                   names_join(p->arena, package_headers(p->fs, b, header), " "));
}

static struct str wheel_tags(const struct planner *p, const struct package *package)
{
    return str_trim(str_find(fs_text(p->fs, path_join(p->arena, package->record, "WHEEL")), "Tag:"));
}

/* Nothing records which index a wheel came from, and another may hold a stranger's of the same name and version. */
static bool is_same_wheel(const struct planner *p, const struct package *old, const struct package *new)
{
    if (!str_eq(wheel_tags(p, old), wheel_tags(p, new)))
        return same_header(p, old, new, "Summary") && same_header(p, old, new, "Author") &&
               same_header(p, old, new, "Author-email");
    struct map before = package_hashes(p->fs, old), after = package_hashes(p->fs, new);
    for (uint32_t i = 0; i < after.cap; i++) {
        struct str path = {after.slots[i].key, after.slots[i].key_len};
        bool installers_own =
            !path.ptr || str_starts(path, "../") || (str_has(path, ".dist-info/") && !str_ends(path, "/METADATA"));
        if (!installers_own && before.len && !text_eq(map_get(&before, path), after.slots[i].value))
            return false;
    }
    return true;
}

const char *swap_prepare(struct journal *journal, const struct installation *installation, move_list moves,
                         struct swap *swap)
{
    struct arena *arena = journal->arena;
    const char *aside = path_join(arena, journal->folder, ASIDE_NAME), *problem = journal_make_folder(journal, aside);
    *swap = (struct swap){.moves = moves};
    for (size_t number = journal->changes.len; !swap->folder || os_exists(swap->folder); number++)
        swap->folder = text_format(arena, "%s/%zu", aside, number);
    struct change change = {.kind = CHANGE_SWAP,
                            .path = swap->folder,
                            .packages_before = installer_packages(journal->plan, installation->installer)};
    problem = problem ? problem : journal_record(journal, change);
    problem = problem ? problem : journal_cannot_write(journal, swap->folder, os_make_folder(swap->folder));
    problem = problem ? problem
                      : installer_stage(journal->plan, installation, moves, path_join(arena, swap->folder, "new"),
                                        journal->base, &swap->staged);
    struct planner p = {.journal = journal, .swap = swap, .arena = arena, .fs = fs_open_here(arena)};
    if (problem || (problem = list_new_files(&p)))
        return problem;
    const struct package *repaired = installation->repaired;
    if (repaired && !is_same_wheel(&p, repaired, packages_named(p.staged, repaired->key)))
        return text_format(
            arena,
            "the index's %s %s is not the wheel that was installed here; install that one again from where it came",
            repaired->name, repaired->version);
    problem = list_old_files(&p);
    list_bytecode(&p);
    list_old_folders(&p);
    return problem;
}
