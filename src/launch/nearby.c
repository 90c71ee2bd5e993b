/* The Python that an application or a project keeps in its own directory. */
#include "base/table.h"
#include "launch/launcher.h"
#include "launch/plugin.h"

enum { LEVEL_LIMIT = 5, STICKY = 01000 };

const char *launch_python_in(struct fs *fs, const char *prefix)
{
    static const char *const places[] = {"bin/python",
                                         "bin/python3",
                                         "bin/python2",
                                         "python",
                                         "python3",
                                         ".venv/bin/python",
                                         "python.exe",
                                         "Scripts/python.exe",
                                         ".venv/Scripts/python.exe"};
    for (size_t i = 0; prefix && i < countof(places); i++) {
        const char *path = path_join(fs->arena, fs_absolute(fs, prefix), places[i]);
        if (fs_is_file(fs, path) || (!fs_exists(fs, path) && fs_link_target(fs, path)))
            return path;
    }
    return NULL;
}

/* A directory that two systems share may hold an environment of each. */
static void add_python(struct fs *fs, names *found, const char *prefix)
{
    const char *python = fs_is_directory(fs, prefix) ? launch_python_in(fs, prefix) : NULL;
    bool fits = python && (fs->windows ? text_ends(python, ".exe") : text_has(path_below(python, prefix), "bin/"));
    vec_each (known, *found)
        fits = fits && !text_eq(fs_real_directory(fs, *known), fs_real_directory(fs, python));
    if (fits)
        vec_push(fs->arena, found, python);
}

names launch_pythons_in(struct fs *fs, const char *directory)
{
    names found = {0}, patterns = list_of(fs->arena, "own-pythons"), listing = fs_list(fs, directory), lower = {0};
    vec_each (name, listing)
        vec_push(fs->arena, &lower, text_lower(fs->arena, *name));
    vec_each (pattern, patterns) {
        if (!strpbrk(*pattern, "*["))
            add_python(fs, &found, path_join(fs->arena, directory, *pattern));
        else
            for (size_t i = 0; i < listing.len; i++)
                if (text_matches(lower.items[i], *pattern))
                    add_python(fs, &found, path_join(fs->arena, directory, listing.items[i]));
    }
    return found;
}

static bool holds_any(struct fs *fs, const char *directory, const char *list)
{
    names patterns = list_of(fs->arena, list);
    vec_each (pattern, patterns)
        if (fs_glob(fs, directory, *pattern).len)
            return true;
    return false;
}

/* What lies in the home directory or at the top of a drive belongs to nothing in particular. In /tmp it is anyone's. */
static bool is_common_ground(struct fs *fs, const char *directory, const char *home)
{
    struct file *file = fs_find(fs, directory, NULL);
    return !directory[1] || (file && !fs->windows && fs_status(fs, file)->mode & STICKY) || text_ends(directory, ":") ||
           (home && text_eq(fs_real(fs, home), fs_real(fs, directory)));
}

names launch_pythons_near(struct fs *fs, const char *directory, const char *home, bool in_projects)
{
    bool was_host = false;
    for (unsigned level = 0; level < LEVEL_LIMIT && !is_common_ground(fs, directory, home); level++) {
        /* An application with plug-ins has its Python inside it or beside it. */
        bool is_host = plugin_host_in(fs, directory);
        bool counts = !level || is_host || was_host || (fs->windows && holds_any(fs, directory, "application-marks")) ||
                      (in_projects && holds_any(fs, directory, "project-marks"));
        names found = counts ? launch_pythons_in(fs, directory) : (names){0};
        if (found.len)
            return found;
        was_host = is_host;
        directory = path_directory(fs->arena, directory);
    }
    return (names){0};
}
