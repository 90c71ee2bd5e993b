#include "launch/plugin.h"

#include "base/table.h"

static const struct row *kind_in(struct fs *fs, const char *application)
{
    table kinds = table_open(fs->arena, "plugins");
    vec_each (kind, kinds)
        if (fs_is_directory(fs, path_join(fs->arena, application, row_get(kind, "directory"))) &&
            fs_is_file(fs, path_join(fs->arena, application, row_get(kind, "script"))))
            return kind;
    return NULL;
}

static names words_of(struct arena *arena, const struct row *kind, const char *column)
{
    return row_get(kind, column) ? names_words(arena, row_get(kind, column)) : (names){0};
}

const struct plugin *plugin_at(struct fs *fs, const char *path)
{
    struct arena *arena = fs->arena;
    path = path_tidy(arena, fs_absolute(fs, path));
    path = text_eq(path_name(path), "__init__.py") ? path_directory(arena, path) : path;
    const char *parent = path_directory(arena, path), *application = path_directory(arena, parent);
    const char *directory = fs_is_directory(fs, path) ? path : NULL,
               *file = directory ? path_join(arena, path, "__init__.py") : path;
    const struct row *kind = text_ends(file, ".py") && fs_is_file(fs, file) ? kind_in(fs, application) : NULL;
    if (!kind || !text_eq(path_name(parent), row_get(kind, "directory")))
        return NULL;
    struct plugin *plugin = arena_new(arena, struct plugin);
    *plugin =
        (struct plugin){text_format(arena, "%s%c%s", path_name(parent), fs->windows ? '\\' : '/', path_name(path)),
                        file, directory, application, .first = words_of(arena, kind, "first")};
    names below = words_of(arena, kind, "path");
    vec_each (name, below)
        vec_push(arena, &plugin->path, path_join(arena, application, *name));
    return plugin;
}

names plugin_entries(struct fs *fs, const char *script)
{
    const char *application = path_directory(fs->arena, script);
    const struct row *kind = kind_in(fs, application);
    names entries = {0};
    if (!kind || !text_eq(path_name(script), row_get(kind, "script")))
        return entries;
    const char *directory = path_join(fs->arena, application, row_get(kind, "directory"));
    names listing = fs_list(fs, directory), skipped = words_of(fs->arena, kind, "skipped");
    vec_each (name, listing) {
        const char *path = path_join(fs->arena, directory, *name);
        bool loaded = text_ends(*name, ".py") || fs_is_directory(fs, path);
        vec_each (pattern, skipped)
            loaded &= !text_matches(*name, *pattern);
        if (loaded)
            vec_push(fs->arena, &entries, path);
    }
    return entries;
}

const char *plugin_host_in(struct fs *fs, const char *directory)
{
    const struct row *kind = kind_in(fs, directory);
    return kind ? path_join(fs->arena, directory, row_get(kind, "script")) : NULL;
}
