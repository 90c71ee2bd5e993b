#include "base/path.h"

const char *path_join(struct arena *arena, const char *directory, const char *name)
{
    if (name[0] == '/' || !directory[0])
        return name;
    return text_concat(arena, str_of(directory), text_ends(directory, "/") ? "" : "/", str_of(name));
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_directory(struct arena *arena, const char *path)
{
    size_t len = (size_t)(path_name(path) - path);
    while (len > 1 && path[len - 1] == '/')
        len--;
    return text_copy(arena, (struct str){path, len});
}

const char *path_tidy(struct arena *arena, const char *path)
{
    bool absolute = path[0] == '/';
    names kept = {0}, parts = names_split(arena, path, "/");
    vec_each (part, parts) {
        bool up = text_eq(*part, "..");
        if (up && kept.len && !text_eq(vec_last(kept), ".."))
            kept.len--;
        else if (**part && !text_eq(*part, ".") && !(up && absolute))
            vec_push(arena, &kept, *part);
    }
    const char *joined = names_join(arena, kept, "/");
    if (absolute)
        return text_concat(arena, str_of(""), "/", str_of(joined));
    return *joined ? joined : ".";
}

const char *path_below(const char *path, const char *directory)
{
    if (!directory || !text_starts(path, directory))
        return NULL;
    const char *rest = path + strlen(directory);
    if (text_ends(directory, "/") || !*rest)
        return rest;
    return *rest == '/' ? rest + 1 : NULL;
}

const char *path_in_site(const char *path)
{
    const char *inside = strstr(path, "-packages/");
    return inside ? inside + strlen("-packages/") : path;
}

const char *path_for_windows(struct arena *arena, const char *path)
{
    if (!path || *path != '/' || path[1] == '/')
        return path;
    bool network = text_starts(path, "/UNC:/"), drive = path[1] && path[2] == ':';
    const char *rest = network ? path + strlen("/UNC:") : drive ? path + 1 : path;
    return text_concat(arena,
                       str_of(network ? "\\"
                              : drive ? ""
                                      : "C:"),
                       "", str_of(text_replace(arena, rest, "/", "\\")));
}
