/* The list of a swap, as it is stored. */
#include "host/change.h"
#include "install/swap.h"
#include "python/stored.h"

#define LIST_NAME "list.json"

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
    }
    vec_each (file, swap->files) {
        struct json_object *entry = stored_add_entry(files);
        stored_add_text(arena, entry, "path", file->path);
        stored_add_text(arena, entry, "package", file->package);
        stored_add_text(arena, entry, "mark", file->mark);
        json_object_object_add(entry, "aside", json_object_new_boolean(file->aside));
    }
    vec_each (folder, swap->emptied) {
        struct json_object *entry = stored_add_entry(emptied);
        stored_add_text(arena, entry, "path", folder->path);
        json_object_object_add(entry, "mode", json_object_new_int((int)folder->mode));
    }
    stored_add_texts(arena, stored, "made", swap->made);
    const char *path = path_join(arena, swap->folder, LIST_NAME);
    const char *problem =
        os_write(arena, path, str_of(json_object_to_json_string_ext(stored, JSON_C_TO_STRING_NOSLASHESCAPE)));
    json_object_put(stored);
    return journal_cannot_write(journal, path, problem);
}

static bool stays_inside(struct arena *arena, const char *path)
{
    return path && *path != '/' && !strchr(path, '\\') && !text_has(text_format(arena, "/%s/", path), "/../");
}

static bool read_list(struct arena *arena, struct json_object *stored, struct swap *swap)
{
    struct json_object *packages = json_member(stored, "packages"), *files = json_member(stored, "files"),
                       *emptied = json_member(stored, "emptied");
    bool sound = json_object_get_int(json_member(stored, "format")) == JOURNAL_FORMAT;
    for (size_t i = 0; sound && i < json_count(packages); i++) {
        struct json_object *entry = json_object_array_get_idx(packages, i);
        vec_push(arena, &swap->moves,
                 {stored_text(arena, entry, "name"), stored_text(arena, entry, "before"),
                  stored_text(arena, entry, "after")});
        sound = vec_last(swap->moves).key && (vec_last(swap->moves).from || vec_last(swap->moves).to);
    }
    for (size_t i = 0; sound && i < json_count(files); i++) {
        struct json_object *entry = json_object_array_get_idx(files, i);
        vec_push(arena, &swap->files,
                 {stored_text(arena, entry, "path"), stored_text(arena, entry, "package"),
                  json_object_get_boolean(json_member(entry, "aside")), stored_text(arena, entry, "mark")});
        sound = stays_inside(arena, vec_last(swap->files).path) && vec_last(swap->files).package;
    }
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

const char *swap_open(const struct journal *journal, const struct change *change, struct swap *swap)
{
    const char *path = path_join(journal->arena, change->path, LIST_NAME), *text = journal_read_file(journal, path);
    struct json_object *stored = text ? json_read(str_of(text)) : NULL;
    *swap = (struct swap){.folder = change->path};
    bool sound = text ? read_list(journal->arena, stored, swap) : !os_exists(path);
    json_object_put(stored);
    return sound ? NULL : text_format(journal->arena, "%s is damaged", path);
}

/* The list goes first: without it nothing is taken for a file still to be put back. */
void swap_discard(struct arena *arena, const char *folder)
{
    os_remove(path_join(arena, folder, LIST_NAME));
    os_remove_tree(arena, folder);
}
