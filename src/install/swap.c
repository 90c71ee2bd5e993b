/* Moving a swap's files, each way. Every file is whole and in one of its places at every moment. */
#include "install/swap.h"

#include "host/change.h"

static const char *move(const struct journal *journal, const char *from, const char *to, const char *about)
{
    const char *problem = os_make_directories(journal->arena, path_directory(journal->arena, to));
    problem = problem ? problem : os_move(journal->arena, from, to);
    return problem
               ? text_format(journal->arena, "cannot move %s: %s", fs_spelt(journal->plan->machine->fs, about), problem)
               : NULL;
}

static bool is_directory(const char *path)
{
    struct file_status status;
    return !os_status(path, &status) && status.kind == FILE_DIRECTORY;
}

/* remove() would take a file or a link as well. */
static void remove_if_empty(const char *path)
{
    if (is_directory(path))
        os_remove(path);
}

/* The new files are looked at first, so that a directory which is about to be filled again keeps its mode. */
static struct map directories_in_use(const struct journal *journal, const struct swap *swap)
{
    struct map used = {0};
    vec_each (file, swap->files)
        for (const char *directory = file->path; file->mark && strchr(directory, '/');)
            if (!map_add(journal->arena, &used, directory = path_directory(journal->arena, directory)))
                break;
    return used;
}

const char *swap_in(const struct journal *journal, const struct swap *swap)
{
    const char *problem = swap_save(journal, swap);
    struct map used = directories_in_use(journal, swap);
    vec_each (file, swap->files) {
        const char *path = swap_whole(journal, file->path);
        problem = problem || !file->backup ? problem : move(journal, path, swap_backup_path(journal, swap, file), path);
    }
    for (size_t i = swap->emptied.len; !problem && i--;)
        if (!map_get(&used, str_of(swap->emptied.items[i].path)))
            remove_if_empty(swap_whole(journal, swap->emptied.items[i].path));
    vec_each (file, swap->files) {
        const char *path = swap_whole(journal, file->path);
        if (!problem && file->mark)
            problem = move(journal, path_join(journal->arena, swap->staged, file->path), path, path);
    }
    os_remove_tree(journal->arena, path_join(journal->arena, swap->directory, SWAP_STAGE));
    return problem ? problem : swap_set_half_done(journal, swap, false);
}

struct rollback {
    struct journal *journal;
    const struct swap *swap;
    struct since *since;
    struct arena *arena;
    struct map back; /* the paths whose old file is in its place: it had not been moved yet, or has been put back */
    struct map listings;
};

static bool is_in(const struct map *map, const char *key)
{
    return key && map_get(map, str_of(key));
}

/* A package that the swap only overwrote in part gets its files back unless the user has replaced or removed it. */
static bool goes_back(const struct rollback *r, const char *package)
{
    if (!package || move_of(r->swap->moves, package))
        return !is_in(&r->since->staying, package);
    return is_in(&r->since->present, package) && !is_in(&r->since->later, package);
}

static bool is_wanted_back(const struct rollback *r, const struct swapped_file *file)
{
    bool wanted = goes_back(r, file->package);
    vec_each (sharer, file->sharers)
        wanted |= goes_back(r, *sharer);
    return wanted && !is_in(&r->since->protected, file->path);
}

/* Windows lets a file that is in use be moved, though not deleted. */
static const char *discard(const struct rollback *r, const struct swapped_file *file)
{
    const char *path = swap_whole(r->journal, file->path);
    return os_remove(path)
               ? move(r->journal, path,
                      text_format(r->arena, "%s/%zu-new", r->swap->directory, (size_t)(file - r->swap->files.items)),
                      path)
               : NULL;
}

static bool is_its_own_backup(const char *path, const char *backup)
{
    struct file_status now, old;
    return backup && !os_status(path, &now) && !os_status(backup, &old) && now.inode == old.inode &&
           now.device == old.device;
}

/* Bytecode is written anew by any import, so it is never taken for the user's work. */
static const char *take_out(struct rollback *r, const struct swapped_file *file)
{
    const char *path = swap_whole(r->journal, file->path), *backup = swap_backup_path(r->journal, r->swap, file);
    os_remove(text_format(r->arena, "%s" OS_TEMPORARY_SUFFIX, path));
    if (is_its_own_backup(path, backup)) {
        map_add(r->arena, &r->back, file->path);
        return os_remove(backup);
    }
    const char *now = is_directory(path) ? NULL : since_mark(r->arena, r->since, path);
    if (!now)
        return NULL;
    if (text_eq(now, file->mark) || text_ends(path, ".pyc"))
        return discard(r, file);
    if (!file->package || !goes_back(r, file->package))
        return NULL;
    if (backup && text_eq(now, swap_mark(r->arena, backup)))
        return discard(r, file);
    return journal_rescue(r->journal, RESCUED_CHANGED, file->path, path);
}

static const char *take_new_files_out(struct rollback *r)
{
    vec_each (file, r->swap->files)
        if (file->backup && !os_exists(swap_backup_path(r->journal, r->swap, file)))
            map_add(r->arena, &r->back, file->path);
    vec_each (file, r->swap->files) {
        if (is_in(&r->back, file->path) || is_in(&r->since->protected, file->path) ||
            is_in(&r->since->whole, file->package))
            continue;
        const char *problem = take_out(r, file);
        if (problem)
            return problem;
        names compiled =
            is_in(&r->back, file->path) ? (names){0} : swap_bytecode_of(r->journal, &r->listings, file->path);
        vec_each (each, compiled)
            if (!is_in(&r->back, *each) && !is_in(&r->since->protected, *each))
                os_remove(swap_whole(r->journal, *each));
    }
    return NULL;
}

static void remove_new_directories(const struct rollback *r)
{
    struct map old = {0};
    vec_each (directory, r->swap->emptied)
        map_add(r->arena, &old, directory->path);
    vec_each (file, r->swap->files) {
        const char *cache = path_join(r->arena, path_directory(r->arena, file->path), "__pycache__");
        if (text_ends(file->path, ".py") && map_add(r->arena, &old, cache))
            remove_if_empty(swap_whole(r->journal, cache));
    }
    for (size_t i = r->swap->made.len; i--;)
        remove_if_empty(swap_whole(r->journal, r->swap->made.items[i]));
    /* Those of a package that stays away would import, as a namespace. */
    for (size_t i = r->swap->emptied.len; r->since->staying.len && i--;)
        remove_if_empty(swap_whole(r->journal, r->swap->emptied.items[i].path));
}

/* An old file that cannot go back may hold the user's own patch, so it is kept where the user can find it. */
static const char *put_back(const struct rollback *r, const struct swapped_file *file)
{
    const char *path = swap_whole(r->journal, file->path), *backup = swap_backup_path(r->journal, r->swap, file);
    if (!backup || !os_exists(backup))
        return NULL;
    if (is_wanted_back(r, file) && !os_exists(path))
        return move(r->journal, backup, path, path);
    if (text_ends(path, ".pyc") || !file->package || (!move_of(r->swap->moves, file->package) && !file->mark) ||
        text_eq(swap_mark(r->arena, backup), swap_mark(r->arena, path)))
        return NULL;
    return journal_rescue(r->journal, RESCUED_OLD, file->path, backup);
}

static void restore_modes(const struct rollback *r)
{
    vec_each (directory, r->swap->emptied) {
        struct file_status status;
        const char *path = swap_whole(r->journal, directory->path);
        if (!os_status(path, &status) && status.kind == FILE_DIRECTORY && status.mode != directory->mode)
            os_set_mode(path, directory->mode);
    }
}

const char *swap_out(struct journal *journal, const struct swap *swap, struct since *since)
{
    struct rollback r = {.journal = journal, .swap = swap, .since = since, .arena = journal->arena};
    names staying = {0};
    vec_each (each, swap->moves)
        if (is_in(&since->staying, each->key))
            vec_push(r.arena, &staying, each->key);
    const char *problem = swap_save_staying(journal, swap, staying);
    problem = problem ? problem : swap_set_half_done(journal, swap, true);
    problem = problem ? problem : take_new_files_out(&r);
    if (problem)
        return problem;
    remove_new_directories(&r);
    vec_each (file, swap->files)
        problem = problem ? problem : put_back(&r, file);
    restore_modes(&r);
    return problem;
}
