/* Moving a swap's files, each way. Every file is whole and in one of its places at every moment. */
#include "install/swap.h"

#include "host/change.h"

static const char *whole(const struct journal *journal, const char *path)
{
    return path_join(journal->arena, journal->base, path);
}

static const char *aside_path(const struct journal *journal, const struct swap *swap, const struct swapped_file *file)
{
    return text_format(journal->arena, "%s/%zu", swap->folder, (size_t)(file - swap->files.items));
}

static const char *move(const struct journal *journal, const char *from, const char *to, const char *about)
{
    const char *problem = os_move(journal->arena, from, to);
    return problem ? text_format(journal->arena, "cannot move %s: %s", about, problem) : NULL;
}

/* remove() would take a file or a link as well. */
static void remove_if_empty(const char *path)
{
    struct file_status status;
    if (!os_status(path, &status) && status.kind == FILE_FOLDER)
        os_remove(path);
}

static const char *make_folders(const struct journal *journal, const char *path)
{
    if (os_exists(path) || !path[1])
        return NULL;
    const char *problem = make_folders(journal, path_folder(journal->arena, path));
    return problem ? problem : journal_cannot_write(journal, path, os_make_folder(path));
}

static const char *move_into_place(const struct journal *journal, const char *from, const char *path)
{
    const char *problem = make_folders(journal, path_folder(journal->arena, path));
    return problem ? problem : move(journal, from, path, path);
}

names swap_bytecode_of(const struct journal *journal, struct map *listings, const char *path)
{
    struct arena *arena = journal->arena;
    if (!text_ends(path, ".py"))
        return (names){0};
    const char *cache = path_join(arena, path_folder(arena, path), "__pycache__");
    void **slot = map_at(arena, listings, str_of(cache));
    struct map *by_stem = *slot;
    if (!by_stem) {
        os_entries entries = {0};
        *slot = by_stem = arena_new(arena, struct map);
        os_list(arena, whole(journal, cache), FS_FOLDER_LIMIT, &entries);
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

/* The new files are looked at first, so that a folder which is about to be filled again keeps its mode. */
static struct map folders_in_use(const struct journal *journal, const struct swap *swap)
{
    struct map used = {0};
    vec_each (file, swap->files)
        for (const char *folder = file->path; file->mark && strchr(folder, '/');)
            if (!map_add(journal->arena, &used, folder = path_folder(journal->arena, folder)))
                break;
    return used;
}

const char *swap_in(const struct journal *journal, const struct swap *swap)
{
    const char *problem = swap_save(journal, swap);
    struct map used = folders_in_use(journal, swap);
    vec_each (file, swap->files)
        if (!problem && file->aside)
            problem =
                move(journal, whole(journal, file->path), aside_path(journal, swap, file), whole(journal, file->path));
    for (size_t i = swap->emptied.len; !problem && i--;)
        if (!map_get(&used, str_of(swap->emptied.items[i].path)))
            remove_if_empty(whole(journal, swap->emptied.items[i].path));
    vec_each (file, swap->files)
        if (!problem && file->mark)
            problem = move_into_place(journal, path_join(journal->arena, swap->staged, file->path),
                                      whole(journal, file->path));
    os_remove_tree(journal->arena, path_join(journal->arena, swap->folder, "new"));
    return problem;
}

/* Windows lets a file that is in use be moved, though not deleted. */
static const char *discard(const struct journal *journal, const struct swap *swap, const struct swapped_file *file)
{
    const char *path = whole(journal, file->path);
    return os_remove(path)
               ? move(journal, path, text_format(journal->arena, "%s-new", aside_path(journal, swap, file)), path)
               : NULL;
}

static bool is_left_alone(const struct swapped_file *file, const struct map *staying)
{
    return map_get(staying, str_of(file->package)) || map_get(staying, str_of(file->path));
}

/* With `aside` set and nothing aside, the old file is in its place: it had not been moved yet, or has been put back. */
static bool is_back(const struct journal *journal, const struct swap *swap, const struct swapped_file *file)
{
    return file->aside && !os_exists(aside_path(journal, swap, file));
}

/* Bytecode is written anew by any import, so it is never taken for the user's work. */
static const char *take_new_files_out(struct journal *journal, const struct swap *swap, const struct map *staying)
{
    struct map restored = {0}, listings = {0};
    vec_each (file, swap->files)
        if (is_back(journal, swap, file))
            map_add(journal->arena, &restored, file->path);
    vec_each (file, swap->files) {
        if (is_left_alone(file, staying) || map_get(&restored, str_of(file->path)))
            continue;
        const char *path = whole(journal, file->path), *now = swap_mark(journal->arena, path), *problem;
        struct file_status status;
        os_remove(text_format(journal->arena, "%s" OS_TEMPORARY_SUFFIX, path));
        if (now && !os_status(path, &status) && status.kind == FILE_FOLDER)
            continue;
        if (now && !text_eq(now, file->mark) && !text_ends(path, ".pyc"))
            names_add_once(journal->arena, &journal->kept, path);
        else if (now && (problem = discard(journal, swap, file)))
            return problem;
        names compiled = swap_bytecode_of(journal, &listings, file->path);
        vec_each (each, compiled)
            if (!map_get(&restored, str_of(*each)))
                os_remove(whole(journal, *each));
    }
    return NULL;
}

static void restore_folders(const struct journal *journal, const struct swap *swap)
{
    struct map old = {0};
    vec_each (folder, swap->emptied)
        map_add(journal->arena, &old, folder->path);
    vec_each (file, swap->files) {
        const char *cache = path_join(journal->arena, path_folder(journal->arena, file->path), "__pycache__");
        if (text_ends(file->path, ".py") && map_add(journal->arena, &old, cache))
            remove_if_empty(whole(journal, cache));
    }
    for (size_t i = swap->made.len; i--;)
        remove_if_empty(whole(journal, swap->made.items[i]));
}

/* A folder is made again only to take a file, since its package may be one that stays away. */
static const char *put_back(const struct journal *journal, const struct swap *swap, const struct map *staying)
{
    const char *problem = NULL;
    vec_each (file, swap->files)
        if (!problem && file->aside && !is_left_alone(file, staying) && !is_back(journal, swap, file) &&
            !os_exists(whole(journal, file->path)))
            problem = move_into_place(journal, aside_path(journal, swap, file), whole(journal, file->path));
    vec_each (folder, swap->emptied) {
        struct file_status status;
        const char *path = whole(journal, folder->path);
        if (!os_status(path, &status) && status.kind == FILE_FOLDER && status.mode != folder->mode)
            os_set_mode(path, folder->mode);
    }
    return problem;
}

const char *swap_out(struct journal *journal, const struct swap *swap, const struct map *staying)
{
    const char *problem = take_new_files_out(journal, swap, staying);
    if (!problem)
        restore_folders(journal, swap);
    return problem ? problem : put_back(journal, swap, staying);
}
