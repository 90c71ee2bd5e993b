/* A machine whose files lie in a directory of the host. */
#include "host/source.h"

/* Twice what any system takes. */
enum { ROOM = 8192 };

struct directory {
    struct source source;
    struct str root;
};

/* A path that does not fit becomes the empty one, which names nothing. */
static const char *on_host(const struct source *source, const char *path, char room[ROOM])
{
    struct str root = ((const struct directory *)source)->root;
    if (!root.len)
        return path;
    if (root.len + strlen(path) >= ROOM)
        return "";
    memcpy(room, root.ptr, root.len);
    memcpy(room + root.len, path, strlen(path) + 1);
    return room;
}

static enum file_error directory_status(const struct source *source, const char *path, struct file_status *status)
{
    char room[ROOM];
    return os_status(on_host(source, path, room), status);
}

static const char *directory_link_target(const struct source *source, struct arena *arena, const char *path)
{
    char room[ROOM];
    return os_link_target(arena, on_host(source, path, room));
}

static enum file_error directory_list(const struct source *source, struct arena *arena, const char *path, size_t limit,
                                      os_entries *entries)
{
    char room[ROOM];
    return os_list(arena, on_host(source, path, room), limit, entries);
}

static enum file_error directory_read(const struct source *source, const char *path, size_t limit, struct buffer *into)
{
    char room[ROOM];
    return os_read(on_host(source, path, room), limit, into);
}

static enum file_error directory_map(const struct source *source, const char *path, struct str *bytes,
                                     struct file_status *status)
{
    char room[ROOM];
    return os_map(on_host(source, path, room), bytes, status);
}

const struct source *source_directory(struct arena *arena, const char *root)
{
    struct directory *directory = arena_new(arena, struct directory);
    *directory = (struct directory){{directory_status, directory_link_target, directory_list, directory_read,
                                     directory_map, os_unmap, os_forget, !*root},
                                    str_of(root)};
    return &directory->source;
}
