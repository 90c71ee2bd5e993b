/* Which interpreter is meant. */
#include "base/version.h"
#include "host/registry.h"
#include "host/window.h"
#include "launch/launcher.h"
#include "python/interpreter.h"

/* Windows has this in place of Python, and it only opens the Microsoft Store. A copy of an alias is an empty file. */
static bool is_store_stub(struct fs *fs, struct file *file)
{
    return text_ends(file->path, "/AppInstallerPythonRedirector.exe") ||
           (text_has(file->path, "/WindowsApps/") && !fs_status(fs, file)->size);
}

const char *find_program(struct fs *fs, const struct environment *environment, const char *name)
{
    const char *list = environment_get(environment, "PATH");
    names directories = fs_path_list(fs, list || fs->windows ? list : "/usr/local/bin:/usr/bin:/bin");
    if (fs->windows && !text_ends(name, ".exe"))
        name = text_format(fs->arena, "%s.exe", name);
    vec_each (directory, directories) {
        const char *path = fs_absolute(fs, path_join(fs->arena, *directory, name));
        struct file *file = fs_find(fs, path, NULL);
        if (file && file->status.kind == FILE_REGULAR &&
            (fs->windows ? !is_store_stub(fs, file) : fs_status(fs, file)->executable))
            return path;
    }
    return NULL;
}

const char *python_owning(struct fs *fs, const char *path)
{
    for (const struct file *file = fs_find(fs, path, NULL); file && file != &fs->top; file = file->parent) {
        if (!text_eq(path_name(file->path), "site-packages"))
            continue;
        if (fs->windows)
            return launch_python_in(fs, file->parent->parent->path);
        const char *directory = path_join(fs->arena, file->parent->parent->parent->path, "bin");
        const char *executable = path_join(fs->arena, directory, path_name(file->parent->path));
        return fs_is_file(fs, executable) ? executable : NULL;
    }
    return NULL;
}

static names pyenv_versions(struct fs *fs, const struct environment *environment, const char *root)
{
    const char *chosen = environment_nonempty(environment, "PYENV_VERSION"),
               *file = path_join(fs->arena, root, "version");
    if (chosen)
        return names_split(fs->arena, chosen, ":");
    for (struct file *directory = fs_find(fs, ".", NULL); directory;
         directory = directory == &fs->top ? NULL : directory->parent) {
        const struct file *local = fs_find_in(fs, directory, str_of(".python-version"), NULL);
        if (local) {
            file = local->path;
            break;
        }
    }
    names versions = {0};
    for (struct str rest = fs_text(fs, file), line; str_line(&rest, &line);)
        names_extend(fs->arena, &versions, names_words(fs->arena, text_copy(fs->arena, str_cut(&line, '#'))));
    return versions;
}

/* pyenv takes "3.11" to mean the newest 3.11.x. */
static const char *pyenv_prefix(struct fs *fs, const char *root, const char *version)
{
    const char *directory = path_join(fs->arena, root, "versions"), *best = version;
    names installed = fs_list(fs, directory);
    if (!names_has(&installed, version))
        vec_each (name, installed)
            if (text_starts(*name, version) && (*name)[strlen(version)] == '.' && version_compare(*name, best) >= 0)
                best = *name;
    return path_join(fs->arena, directory, best);
}

static const char *follow_pyenv_shim(struct fs *fs, const struct environment *environment, const char *shim,
                                     const char **problem)
{
    const char *shims = path_directory(fs->arena, shim), *root = path_directory(fs->arena, shims),
               *name = path_name(shim);
    names versions = pyenv_versions(fs, environment, root);
    vec_each (version, versions) {
        const char *path = text_format(fs->arena, "%s/bin/%s", pyenv_prefix(fs, root, *version), name);
        if (text_eq(*version, "system"))
            break;
        if (fs_is_file(fs, path))
            return path;
    }
    const char *list = environment_get(environment, "PATH");
    names others = {0}, directories = names_split(fs->arena, list ? list : "/usr/bin", ":");
    vec_each (directory, directories)
        if (!text_eq(path_name(*directory), "shims"))
            vec_push(fs->arena, &others, *directory);
    const char *found =
        find_program(fs, environment_set(fs->arena, environment, "PATH", names_join(fs->arena, others, ":")), name);
    *problem =
        text_format(fs->arena, "%s is a pyenv shim, and the version that pyenv has selected has no %s", shim, name);
    return found;
}

static const char *follow_shim(struct fs *fs, const struct environment *environment, const char *path,
                               const char **problem)
{
    bool shim = text_eq(path_name(path_directory(fs->arena, path)), "shims") &&
                str_has(str_take(fs_text(fs, path), 4096), "PYENV_ROOT");
    return shim ? follow_pyenv_shim(fs, environment, path, problem) : path;
}

static const char *on_path(struct fs *fs, const struct environment *environment, const char **problem)
{
    const char *found = NULL;
    for (struct str rest = str_of("python python3 python2"); !found && rest.len;) {
        found = find_program(fs, environment, text_copy(fs->arena, str_cut(&rest, ' ')));
        found = found ? follow_shim(fs, environment, found, problem) : NULL;
    }
    return found;
}

static names only(struct arena *arena, const char *path)
{
    return path ? names_of(arena, path) : (names){0};
}

static names registered(struct fs *fs)
{
    names paths = fs->source->here ? registry_pythons(fs->arena, NULL) : (names){0};
    vec_each (path, paths)
        *path = fs_path(fs, *path);
    return paths;
}

names python_others(struct fs *fs)
{
    names found = launch_pythons_in(fs, fs->cwd);
    names_extend(fs->arena, &found, registered(fs));
    return found;
}

names python_choices(struct fs *fs, const struct environment *environment, const char **problem)
{
    struct arena *arena = fs->arena;
    const char *home = fs_path(fs, environment_nonempty(environment, fs->windows ? "USERPROFILE" : "HOME"));
    const char *own = fs->source->here ? os_own_program(arena) : NULL;
    *problem = "found no Python. Start whyload in your application's directory, or name a Python with --python";
    names found = only(arena, launch_python_in(fs, environment_nonempty(environment, "VIRTUAL_ENV")));
    found = found.len ? found : only(arena, launch_python_in(fs, environment_nonempty(environment, "CONDA_PREFIX")));
    found = found.len ? found : launch_pythons_near(fs, fs->cwd, home, true);
    found = found.len ? found : only(arena, launch_python_in(fs, ".venv"));
    found = found.len || !own ? found : launch_pythons_near(fs, path_directory(arena, own), home, false);
    found = found.len ? found : only(arena, on_path(fs, environment, problem));
    found = found.len || (fs->cwd[1] && !text_eq(home, fs->cwd)) ? found : launch_pythons_in(fs, fs->cwd);
    return found.len ? found : registered(fs);
}

const char *python_locate(struct images *images, const struct environment *environment, const char *wanted,
                          const char **problem)
{
    struct fs *fs = images->fs;
    if (!wanted) {
        names choices = python_choices(fs, environment, problem);
        return choices.len ? choices.items[0] : NULL;
    }
    wanted = fs_path(fs, wanted);
    const char *found = strchr(wanted, '/') || fs_exists(fs, wanted) ? NULL : find_program(fs, environment, wanted);
    found = found ? found : fs_absolute(fs, wanted);
    /* Python folds `..` in its own path as text, which is right unless a link precedes it. */
    if (fs_find(fs, path_tidy(fs->arena, found), NULL) == fs_find(fs, found, NULL))
        found = path_tidy(fs->arena, found);
    /* Paths are compared as text, so they are spelt as on the disk. */
    if (fs->windows)
        found = fs_real_directory(fs, found);
    if (!fs_is_directory(fs, found))
        return follow_shim(fs, environment, found, problem);
    *problem =
        text_format(fs->arena, "%s is a directory with no %s in it", wanted, fs->windows ? "python.exe" : "bin/python");
    return launch_python_in(fs, found);
}

bool python_is_for_windows(struct fs *fs, const char *wanted)
{
    struct images images = {.fs = fs};
    const char *problem, *path = python_locate(&images, NULL, wanted, &problem);
    const struct image *image = path ? image_open(&images, path) : NULL;
    return image && image->pe;
}
