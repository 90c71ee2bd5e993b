/* Whole directories, on any system. */
#include "base/path.h"
#include "host/change.h"

bool os_exists(const char *path)
{
    struct file_status status;
    return !os_status(path, &status);
}

os_entries os_list_tree(struct arena *arena, const char *directory)
{
    os_entries tree = {0};
    vec_push(arena, &tree, {"", FILE_DIRECTORY});
    for (size_t i = 0; i < tree.len; i++) {
        const char *below = tree.items[i].name;
        os_entries entries = {0};
        if (tree.items[i].kind == FILE_DIRECTORY)
            os_list(arena, path_join(arena, directory, below), SIZE_MAX, &entries);
        vec_each (entry, entries) {
            struct file_status status = {.kind = entry->kind};
            const char *name = *below ? path_join(arena, below, entry->name) : entry->name;
            if (entry->kind == FILE_UNKNOWN)
                os_status(path_join(arena, directory, name), &status);
            vec_push(arena, &tree, {name, status.kind});
        }
    }
    return (os_entries){tree.items + 1, tree.len - 1, tree.len - 1};
}

const char *os_make_directories(struct arena *arena, const char *path)
{
    if (os_exists(path) || !path[1])
        return NULL;
    const char *problem = os_make_directories(arena, path_directory(arena, path));
    return problem ? problem : os_make_directory(path);
}

void os_remove_tree(struct arena *arena, const char *path)
{
    struct file_status status;
    if (!path || os_status(path, &status))
        return;
    os_entries tree = status.kind == FILE_DIRECTORY ? os_list_tree(arena, path) : (os_entries){0};
    for (size_t i = tree.len; i--;)
        os_remove(path_join(arena, path, tree.items[i].name));
    os_remove(path);
}
