/* The list of a swap, as it is stored. */
#include "host/change.h"
#include "install/swap.h"
#include "python/stored.h"

/* The list has the second name while files are on the move. Renaming it works on a full disk too. */
#define LIST_NAME "list.json"
#define HALF_DONE_NAME "moving.json"
#define STAYING_NAME "staying.txt"

const char *swap_whole(const struct journal *journal, const char *path)
{
    return path_join(journal->arena, journal->base, path);
}

const char *swap_backup_path(const struct journal *journal, const struct swap *swap, const struct swapped_file *file)
{
    return file->backup ? text_format(journal->arena, "%s/%zu", swap->directory, file->backup - 1) : NULL;
}

const char *swap_begin(struct journal *journal, move_list moves, struct swap *swap)
{
    struct arena *arena = journal->arena;
    const char *backups = path_join(arena, journal->directory, BACKUPS_NAME),
               *problem = journal_make_directory(journal, backups);
    *swap = (struct swap){.before = installed_now(journal)};
    vec_each (move, moves)
        vec_push(arena, &swap->moves, *move);
    for (size_t number = journal->changes.len; !swap->directory || os_exists(swap->directory); number++)
        swap->directory = text_format(arena, "%s/%zu", backups, number);
    struct change change = {.kind = CHANGE_SWAP, .path = swap->directory, .packages_before = swap->before};
    problem = problem ? problem : journal_record(journal, change);
    return problem ? problem : journal_cannot_write(journal, swap->directory, os_make_directory(swap->directory));
}

/* It tells an edit from none, and outlasts a copy of the environment, as a time or an inode would not. */
const char *swap_mark(struct arena *arena, const char *path)
{
    struct file_status status;
    struct str bytes;
    if (os_status(path, &status))
        return NULL;
    const char *target = status.kind == FILE_LINK ? os_link_target(arena, path) : NULL;
    if (!target && os_map(path, &bytes, &status))
        return "unreadable";
    uint64_t sum = str_checksum(target ? str_of(target) : bytes);
    if (!target)
        os_unmap(bytes);
    return text_format(arena, "%016llx", (unsigned long long)sum);
}

static struct json_object *add_array(struct json_object *object, const char *key)
{
    struct json_object *array = json_object_new_array();
    json_object_object_add(object, key, array);
    return array;
}

const char *swap_save(const struct journal *journal, const struct swap *swap)
{
    struct arena *arena = journal->arena;
    struct json_object *stored = json_object_new_object();
    json_object_object_add(stored, "format", json_object_new_int(JOURNAL_FORMAT));
    struct json_object *packages = add_array(stored, "packages"), *files = add_array(stored, "files"),
                       *emptied = add_array(stored, "emptied");
    vec_each (move, swap->moves) {
        struct json_object *entry = stored_add_entry(packages);
        stored_add_text(arena, entry, "name", move->key);
        stored_add_text(arena, entry, "before", move->from);
        stored_add_text(arena, entry, "after", move->to);
        if (move->by_conda) {
            json_object_object_add(entry, "conda", json_object_new_boolean(true));
            stored_add_text(arena, entry, "build_before", move->from_build);
            stored_add_text(arena, entry, "build_after", move->to_build);
        }
    }
    vec_each (file, swap->files) {
        struct json_object *entry = stored_add_entry(files);
        stored_add_text(arena, entry, "path", file->path);
        stored_add_text(arena, entry, "package", file->package);
        stored_add_text(arena, entry, "mark", file->mark);
        if (file->backup)
            json_object_object_add(entry, "backup", json_object_new_int64((int64_t)file->backup - 1));
        if (file->sharers.len)
            stored_add_texts(arena, entry, "sharers", file->sharers);
    }
    vec_each (directory, swap->emptied) {
        struct json_object *entry = stored_add_entry(emptied);
        stored_add_text(arena, entry, "path", directory->path);
        json_object_object_add(entry, "mode", json_object_new_int((int)directory->mode));
    }
    stored_add_texts(arena, stored, "made", swap->made);
    json_object_object_add(stored, "unmarked", json_object_new_boolean(swap->unmarked));
    const char *path = path_join(arena, swap->directory, HALF_DONE_NAME);
    const char *problem =
        os_write(arena, path, str_of(json_object_to_json_string_ext(stored, JSON_C_TO_STRING_NOSLASHESCAPE)));
    json_object_put(stored);
    return journal_cannot_write(journal, path, problem);
}

const char *swap_set_half_done(const struct journal *journal, const struct swap *swap, bool half_done)
{
    const char *from = path_join(journal->arena, swap->directory, half_done ? LIST_NAME : HALF_DONE_NAME),
               *to = path_join(journal->arena, swap->directory, half_done ? HALF_DONE_NAME : LIST_NAME);
    return os_exists(from) ? journal_cannot_write(journal, to, os_move(journal->arena, from, to)) : NULL;
}

const char *swap_save_staying(const struct journal *journal, const struct swap *swap, names staying)
{
    const char *path = path_join(journal->arena, swap->directory, STAYING_NAME);
    return journal_cannot_write(journal, path,
                                staying.len
                                    ? os_write(journal->arena, path, str_of(names_join(journal->arena, staying, " ")))
                                    : os_remove(path));
}

static bool stays_inside(struct arena *arena, const char *path)
{
    return path && *path != '/' && !strchr(path, '\\') && !text_has(text_format(arena, "/%s/", path), "/../");
}

/* In format 2 a backup has the number of its entry. */
static struct swapped_file read_file(struct arena *arena, struct json_object *entry, size_t index)
{
    struct json_object *backup = json_member(entry, "backup");
    return (struct swapped_file){.path = stored_text(arena, entry, "path"),
                                 .package = stored_text(arena, entry, "package"),
                                 .sharers = stored_texts(arena, entry, "sharers"),
                                 .backup = backup ? (size_t)json_object_get_int64(backup) + 1
                                           : json_object_get_boolean(json_member(entry, "aside")) ? index + 1
                                                                                                  : 0,
                                 .mark = stored_text(arena, entry, "mark")};
}

static bool read_list(struct arena *arena, struct json_object *stored, struct swap *swap)
{
    struct json_object *packages = json_member(stored, "packages"), *files = json_member(stored, "files"),
                       *emptied = json_member(stored, "emptied");
    int format = json_object_get_int(json_member(stored, "format"));
    bool sound = format >= 2 && format <= JOURNAL_FORMAT;
    for (size_t i = 0; sound && i < json_count(packages); i++) {
        struct json_object *entry = json_object_array_get_idx(packages, i);
        vec_push(arena, &swap->moves,
                 {.key = stored_text(arena, entry, "name"),
                  .from = stored_text(arena, entry, "before"),
                  .to = stored_text(arena, entry, "after"),
                  .by_conda = json_object_get_boolean(json_member(entry, "conda")),
                  .from_build = stored_text(arena, entry, "build_before"),
                  .to_build = stored_text(arena, entry, "build_after")});
        sound = vec_last(swap->moves).key && (vec_last(swap->moves).from || vec_last(swap->moves).to);
    }
    for (size_t i = 0; sound && i < json_count(files); i++) {
        vec_push(arena, &swap->files, read_file(arena, json_object_array_get_idx(files, i), i));
        sound = stays_inside(arena, vec_last(swap->files).path);
    }
    swap->unmarked = json_object_get_boolean(json_member(stored, "unmarked"));
    for (size_t i = 0; sound && i < json_count(emptied); i++) {
        struct json_object *entry = json_object_array_get_idx(emptied, i);
        vec_push(arena, &swap->emptied,
                 {stored_text(arena, entry, "path"), (uint32_t)json_object_get_int(json_member(entry, "mode"))});
        sound = stays_inside(arena, vec_last(swap->emptied).path);
    }
    swap->made = stored_texts(arena, stored, "made");
    vec_each (path, swap->made)
        sound &= stays_inside(arena, *path);
    return sound;
}

/* Format 2 had one name for the list, so there any pending swap may be half done. */
const char *swap_open(const struct journal *journal, const struct change *change, struct swap *swap)
{
    struct arena *arena = journal->arena;
    bool moving = os_exists(path_join(arena, change->path, HALF_DONE_NAME));
    const char *path = path_join(arena, change->path, moving ? HALF_DONE_NAME : LIST_NAME),
               *text = journal_read_file(journal, path),
               *staying = moving ? journal_read_file(journal, path_join(arena, change->path, STAYING_NAME)) : NULL;
    struct json_object *stored = text ? json_read(str_of(text)) : NULL;
    *swap = (struct swap){.directory = change->path,
                          .half_done = moving ||
                                       (change->was_pending && json_object_get_int(json_member(stored, "format")) == 2),
                          .staying = names_words(arena, staying ? staying : ""),
                          .before = change->packages_before};
    bool sound = text ? read_list(arena, stored, swap) : !os_exists(path);
    json_object_put(stored);
    return sound ? NULL : text_format(arena, "the list of backups, %s, is damaged", path_in_site(path));
}

/* The list goes first: without it nothing is taken for a file still to be put back. */
void swap_discard(struct arena *arena, const char *directory)
{
    os_remove(path_join(arena, directory, LIST_NAME));
    os_remove(path_join(arena, directory, HALF_DONE_NAME));
    os_remove_tree(arena, directory);
}
