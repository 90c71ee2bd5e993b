/*
 * A project's tool resolves by writing the manifest and the lock file, so it works on copies of them. All else in and
 * above the project is linked into the same places, which keeps its settings, its workspace and its relative paths.
 */
#include "host/change.h"
#include "install/project.h"

enum { SIBLING_LIMIT = 2000 };

static bool copy_text(struct arena *arena, const char *from, const char *to)
{
    struct buffer text = {.arena = arena};
    return !os_read(from, FS_TEXT_LIMIT, &text) && !os_write(arena, to, (struct str){text.ptr, text.len});
}

/* Windows may not allow links. There the small files that hold settings are copied. */
static void link_entries(struct arena *arena, const char *directory, const char *mirror)
{
    os_entries entries = {0};
    os_list(arena, directory, SIBLING_LIMIT, &entries);
    vec_each (entry, entries) {
        const char *path = path_join(arena, directory, entry->name), *link = path_join(arena, mirror, entry->name);
        if (text_among(entry->name, ".venv .pixi") || os_exists(link) || !os_make_link(link, path))
            continue;
        if (text_ends(entry->name, ".toml") || text_starts(entry->name, "README") ||
            text_starts(entry->name, "LICENSE"))
            copy_text(arena, path, link);
    }
}

struct project project_copy(struct install_session *s)
{
    struct arena *arena = s->arena;
    const char *top = session_directory(s), *real = fs_real(s->plan->machine->fs, s->project.directory),
               *files[] = {project_manifest(s->plan, s->project), project_lock(s->plan, s->project)};
    struct project copy = {s->project.tool, NULL};
    if (!top)
        return copy;
    const char *directory = text_format(arena, "%s%s", top, text_replace(arena, real, ":", ""));
    if (os_make_directories(arena, directory))
        return copy;
    for (size_t i = 0; i < countof(files); i++)
        if (os_exists(files[i]) && !copy_text(arena, fs_real(s->plan->machine->fs, files[i]),
                                              path_join(arena, directory, path_name(files[i]))))
            return copy;
    copy.directory = directory;
    for (; real[1]; real = path_directory(arena, real), directory = path_directory(arena, directory))
        link_entries(arena, real, directory);
    return copy;
}
