/* Paths by the shell's wildcards. */
#include "host/fs.h"

enum { GLOB_LIMIT = 4096 };

static void add_matches(struct fs *fs, const char *directory, const char *part, names *found)
{
    if (!strpbrk(part, "*?[")) {
        const char *path = path_join(fs->arena, directory, part);
        if (fs_exists(fs, path))
            vec_push(fs->arena, found, path);
        return;
    }
    names listing = fs_list(fs, *directory ? directory : ".");
    part = fs->windows ? text_lower(fs->arena, part) : part;
    vec_each (name, listing)
        if (found->len < GLOB_LIMIT && (**name != '.' || *part == '.') &&
            text_matches(fs->windows ? text_lower(fs->arena, *name) : *name, part))
            vec_push(fs->arena, found, path_join(fs->arena, directory, *name));
}

names fs_glob(struct fs *fs, const char *directory, const char *pattern)
{
    names found = names_of(fs->arena, *pattern == '/' ? "/" : fs_path(fs, directory)),
          parts = names_split(fs->arena, pattern, "/");
    vec_each (part, parts) {
        if (!**part)
            continue;
        names deeper = {0};
        vec_each (path, found)
            add_matches(fs, *path, *part, &deeper);
        found = deeper;
    }
    return found;
}
