#include "python/finder.h"
#include "python/zipped.h"

enum { NAME_LIMIT = 512 };

static const char *with_suffix(char *room, struct str name, const char *suffix)
{
    size_t len = strlen(suffix);
    if (name.len + len >= NAME_LIMIT)
        return "";
    memcpy(room, name.ptr, name.len);
    memcpy(room + name.len, suffix, len + 1);
    return room;
}

/* Python goes by the listing, so it minds the case of a module's name even where the file system does not. */
static struct file *entry_named(struct fs *fs, struct file *directory, struct str name)
{
    return directory->complete && !map_get(&directory->children, name) ? NULL : fs_find_in(fs, directory, name, NULL);
}

static bool take_file(const struct python *python, struct file *directory, const char *path, const char *name,
                      struct module_file *found)
{
    const struct file *file = entry_named(python->fs, directory, str_of(name));
    if (!file || file->status.kind != FILE_REGULAR)
        return false;
    found->path = file->parent == directory && text_eq(path, directory->path) && text_eq(path_name(file->path), name)
                      ? file->path
                      : path_join(python->fs->arena, path, name);
    return true;
}

static enum module_kind find_file(const struct python *python, struct file *directory, const char *path,
                                  struct str name, struct module_file *found)
{
    char room[NAME_LIMIT];
    fs_list_directory(python->fs, directory);
    vec_each (suffix, python->suffixes)
        if (take_file(python, directory, path, with_suffix(room, name, *suffix), found))
            return MODULE_EXTENSION;
    if (take_file(python, directory, path, with_suffix(room, name, ".py"), found))
        return MODULE_SOURCE;
    return take_file(python, directory, path, with_suffix(room, name, ".pyc"), found) ? MODULE_OPAQUE : MODULE_ABSENT;
}

static void add_portion(const struct python *python, struct module_file *portions, const char *entry, const char *path)
{
    portions->kind = MODULE_NAMESPACE;
    portions->entry = portions->entry ? portions->entry : entry;
    vec_push(python->fs->arena, &portions->directories, path);
}

struct module_file finder_find(const struct python *python, names directories, struct str name)
{
    struct fs *fs = python->fs;
    struct module_file portions = {0};
    vec_each (entry, directories) {
        struct module_file found = {.entry = *entry};
        struct file *directory = fs_find_again(fs, *entry);
        if (!directory || directory->status.kind != FILE_DIRECTORY) {
            found = zipped_is_place(python, *entry, directory) ? zipped_find(python, *entry, name) : found;
            if (found.kind == MODULE_NAMESPACE)
                add_portion(python, &portions, *entry, found.directories.items[0]);
            else if (found.kind)
                return found;
            continue;
        }
        fs_list_directory(fs, directory);
        struct file *package = entry_named(fs, directory, name);
        const char *path = package && package->status.kind == FILE_DIRECTORY
                               ? text_concat(fs->arena, str_of(*entry), "/", name)
                               : NULL;
        if (path && (found.kind = find_file(python, package, path, str_of("__init__"), &found))) {
            found.directories = names_of(fs->arena, path);
            return found;
        }
        if ((found.kind = find_file(python, directory, *entry, name, &found)))
            return found;
        /* Python 2 has namespace packages only through setuptools' -nspkg.pth files. */
        if (path && (python_at_least(python, "3") ||
                     (names_has(&python->site_directories, *entry) && fs_glob(fs, *entry, "*-nspkg.pth").len)))
            add_portion(python, &portions, *entry, path);
    }
    return portions;
}

/* As `MPI.mpich.cpython-311-x86_64-linux-gnu.so`: it is for this Python, and a package's own finder chooses it. */
static bool is_variant(const struct python *python, const char *file_name)
{
    vec_each (suffix, python->suffixes)
        if (strchr(*suffix + 1, '.') && text_ends(file_name, *suffix))
            return true;
    return false;
}

bool finder_holds_stem(const struct python *python, names directories, struct str name)
{
    vec_each (directory, directories) {
        names listing = fs_list(python->fs, *directory);
        vec_each (file, listing)
            if (str_eq(str_take(str_of(*file), name.len), name) && (*file)[name.len] == '.' &&
                !text_ends(*file, ".pyi"))
                return true;
    }
    return false;
}

names finder_other_extensions(const struct python *python, names directories, struct str name)
{
    struct arena *arena = python->fs->arena;
    const char *start = text_concat(arena, name, ".", str_of(""));
    names found = {0};
    vec_each (directory, directories) {
        names listing = fs_list(python->fs, *directory);
        vec_each (file, listing)
            if (text_starts(*file, start) && (text_ends(*file, ".so") || text_ends(*file, ".pyd")) &&
                !finder_extension_name(python, *file).len && !is_variant(python, *file))
                vec_push(arena, &found, path_join(arena, *directory, *file));
    }
    return found;
}

struct str finder_extension_name(const struct python *python, const char *file_name)
{
    struct str name = {file_name, strcspn(file_name, ".")};
    return names_has(&python->suffixes, file_name + name.len) ? name : (struct str){0};
}

bool finder_is_for_another(const struct python *python, const char *file_name)
{
    return (text_has(file_name, ".cpython-") || text_has(file_name, ".pypy") ||
            text_matches(file_name, "*.cp3*.pyd")) &&
           !text_ends(file_name, python->suffixes.items[0]) && !finder_extension_name(python, file_name).len;
}

const char *module_top_name(struct arena *arena, const char *name)
{
    return text_copy(arena, (struct str){name, strcspn(name, ".")});
}
