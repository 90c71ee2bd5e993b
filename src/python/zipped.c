#include "python/zipped.h"
#include "binary/zip.h"
#include "python/outline.h"

/* All that is unpacked is kept, so the second limit is on the sum. */
enum { MEMBER_LIMIT = 16 << 20, UNPACKED_LIMIT = 128 << 20 };

struct place {
    struct map members, directories;
    const char *inside; /* the start of its members' names */
};

static void list_directories(struct arena *arena, struct place *place)
{
    for (uint32_t i = 0; i < place->members.cap; i++) {
        const struct map_slot *slot = &place->members.slots[i];
        for (size_t len = slot->key && slot->key_len < 1024 ? slot->key_len : 0; len--;)
            if (slot->key[len] == '/')
                *map_at(arena, &place->directories, (struct str){slot->key, len}) = place;
    }
}

/* What has been read is kept in `python`, as files are in its file system. */
bool zipped_is_place(const struct python *python, const char *path, struct file *file)
{
    struct map *places = &((struct python *)python)->zip_places;
    struct arena *arena = python->fs->arena;
    if (map_get(places, str_of(path)) || !file || file->status.kind != FILE_REGULAR || fs_map(python->fs, file))
        return map_get(places, str_of(path));
    struct place *place = *map_at(arena, places, str_of(text_copy(arena, str_of(path)))) =
        arena_new(arena, struct place);
    *place = (struct place){.members = zip_index(arena, file->mapping), .inside = ""};
    list_directories(arena, place);
    return true;
}

static bool take_member(struct python *python, const struct place *place, const char *relative,
                        struct module_file *found)
{
    struct arena *arena = python->fs->arena;
    const char *name = text_format(arena, "%s%s", place->inside, relative);
    const void *source = map_get(&place->members, str_of(name));
    if (!source && !map_get(&place->members, str_of(text_format(arena, "%sc", name))))
        return false;
    found->path = path_join(arena, found->entry, relative);
    struct str text = {0};
    if (source && !map_get(&python->outlines, str_of(found->path)) && python->unpacked < UNPACKED_LIMIT) {
        text = zip_read(arena, source, MEMBER_LIMIT);
        python->unpacked += text.ptr ? text.len : MEMBER_LIMIT;
    }
    if (text.ptr)
        *map_at(arena, &python->outlines, str_of(found->path)) =
            (void *)outline_of_text(python, found->path, str_starts(text, "\xef\xbb\xbf") ? str_drop(text, 3) : text);
    found->kind = source ? MODULE_SOURCE : MODULE_OPAQUE;
    return true;
}

struct module_file zipped_find(const struct python *python, const char *path, struct str name)
{
    struct python *keeper = (struct python *)python;
    struct arena *arena = python->fs->arena;
    const struct place *place = map_get(&python->zip_places, str_of(path));
    const char *stem = text_copy(arena, name), *directory = text_format(arena, "%s%s", place->inside, stem);
    struct module_file found = {.entry = text_copy(arena, str_of(path))};
    bool package = take_member(keeper, place, path_join(arena, stem, "__init__.py"), &found);
    if (!package && (take_member(keeper, place, text_format(arena, "%s.py", stem), &found) ||
                     !map_get(&place->directories, str_of(directory))))
        return found;
    struct place *inner = arena_new(arena, struct place);
    *inner = (struct place){place->members, place->directories, text_format(arena, "%s/", directory)};
    found.directories = names_of(arena, path_join(arena, path, stem));
    *map_at(arena, &keeper->zip_places, str_of(found.directories.items[0])) = inner;
    found.kind = package ? found.kind : MODULE_NAMESPACE;
    return found;
}
