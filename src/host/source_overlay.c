/* One source with parts of others laid over it: what a container mounts, or what an installation would bring. */
#include "base/map.h"
#include "base/path.h"
#include "host/handle.h"
#include "host/source.h"

enum { ROOM = 8192 };

struct patch {
    const struct source *from; /* with all below it; NULL for a directory that leads to patches, and for what is gone */
    const char *there;
    bool gone;
    struct patch *directory;
    names below;
};

struct overlay {
    struct source source;
    const struct source *under;
    struct arena *arena;
    struct map patches;
};

static struct patch *patch_at(struct overlay *overlay, const char *path)
{
    struct patch *patch = map_get(&overlay->patches, str_of(path));
    if (patch)
        return patch;
    *map_at(overlay->arena, &overlay->patches, str_of(path)) = patch = arena_new(overlay->arena, struct patch);
    if (path[1]) {
        patch->directory = patch_at(overlay, path_directory(overlay->arena, path));
        vec_push(overlay->arena, &patch->directory->below, path);
    }
    return patch;
}

void overlay_add(struct source *overlay, const char *path, const struct source *from, const char *there)
{
    struct patch *patch = patch_at((struct overlay *)overlay, path);
    patch->from = from;
    patch->there = there;
    for (; patch; patch = patch->directory)
        patch->gone = false;
}

void overlay_remove(struct source *overlay, const char *path)
{
    patch_at((struct overlay *)overlay, path)->gone = true;
}

/* The source that has `*path`, which becomes its path there. NULL if it is gone. */
static const struct source *locate(const struct source *source, const char **path, char room[ROOM])
{
    const struct overlay *overlay = (const struct overlay *)source;
    for (struct str start = str_of(*path); start.len; start.len--) {
        bool whole = !(*path)[start.len] || (*path)[start.len] == '/';
        const struct patch *patch = whole ? map_get(&overlay->patches, start) : NULL;
        if (!patch || (!patch->from && !patch->gone))
            continue;
        if (patch->gone || strlen(patch->there) + strlen(*path) >= ROOM)
            return NULL;
        memcpy(room, patch->there, strlen(patch->there));
        memcpy(room + strlen(patch->there), *path + start.len, strlen(*path + start.len) + 1);
        *path = room;
        return patch->from;
    }
    return overlay->under;
}

static enum file_error overlay_status(const struct source *source, const char *path, struct file_status *status)
{
    char room[ROOM];
    const struct patch *patch = map_get(&((const struct overlay *)source)->patches, str_of(path));
    const struct source *from = locate(source, &path, room);
    enum file_error error = from ? from->status(from, path, status) : FILE_ABSENT;
    if (!patch || patch->from || patch->gone || (!error && status->kind == FILE_DIRECTORY))
        return error;
    *status = (struct file_status){.kind = FILE_DIRECTORY, .mode = 0755, .executable = true};
    return FILE_OK;
}

static const char *overlay_link(const struct source *source, struct arena *arena, const char *path)
{
    char room[ROOM];
    const struct source *from = locate(source, &path, room);
    return from ? from->link_target(from, arena, path) : NULL;
}

static enum file_error overlay_list(const struct source *source, struct arena *arena, const char *path, size_t limit,
                                    os_entries *entries)
{
    char room[ROOM];
    const struct map *patches = &((const struct overlay *)source)->patches;
    const struct patch *patch = map_get(patches, str_of(path));
    const char *there = path;
    const struct source *from = locate(source, &there, room);
    os_entries listed = {0};
    enum file_error error = from ? from->list(from, arena, there, limit, patch ? &listed : entries) : FILE_ABSENT;
    if (!patch || patch->gone)
        return error;
    vec_each (entry, listed)
        if (!map_get(patches, str_of(path_join(arena, path, entry->name))))
            vec_push(arena, entries, *entry);
    vec_each (child, patch->below)
        if (!((const struct patch *)map_get(patches, str_of(*child)))->gone)
            vec_push(arena, entries, {path_name(*child), FILE_UNKNOWN});
    return error == FILE_ABSENT ? FILE_OK : error;
}

static enum file_error overlay_read(const struct source *source, const char *path, size_t limit, struct buffer *into)
{
    char room[ROOM];
    const struct source *from = locate(source, &path, room);
    return from ? from->read(from, path, limit, into) : FILE_ABSENT;
}

static enum file_error overlay_map(const struct source *source, const char *path, struct str *bytes,
                                   struct file_status *status)
{
    char room[ROOM];
    const struct source *from = locate(source, &path, room);
    return from ? from->map(from, path, bytes, status) : FILE_ABSENT;
}

void source_unmap(struct str bytes)
{
    os_unmap(handle_pages(bytes));
}

void source_forget(struct str bytes)
{
    os_forget(handle_pages(bytes));
}

struct source *source_overlay(struct arena *arena, const struct source *under)
{
    struct overlay *overlay = arena_new(arena, struct overlay);
    *overlay = (struct overlay){{overlay_status, overlay_link, overlay_list, overlay_read, overlay_map, source_unmap,
                                 source_forget, under->here},
                                under,
                                arena};
    return &overlay->source;
}
