#include "diagnose/copies.h"

#include "binary/soname.h"
#include "machine/places.h"
#include "machine/vendor.h"

static void add_directories_near(const struct run *run, names *directories, const char *near)
{
    const char *directory = path_directory(run->arena, fs_real(run->plan.machine->fs, near));
    names patterns =
        names_words(run->arena, ". lib lib64 libs .libs ../lib ../lib64 ../libs ../.libs build .dylibs ../.dylibs bin");
    vec_each (pattern, patterns)
        if (fs_is_directory(run->plan.machine->fs, path_join(run->arena, directory, *pattern)))
            vec_push(run->arena, directories,
                     fs_real(run->plan.machine->fs, path_join(run->arena, directory, *pattern)));
}

/* A copy on the file's own run path may have lost to one that comes earlier. */
static void add_run_path(const struct run *run, names *directories, const char *near)
{
    const struct image *image = image_open(&run->plan.machine->images, near);
    const char *list = !image               ? NULL
                       : image->elf.runpath ? image->elf.runpath
                                            : image->elf.rpath,
               *origin = path_directory(run->arena, near);
    names entries = list ? names_split(run->arena, list, ":") : (names){0};
    vec_each (entry, entries)
        vec_push(run->arena, directories,
                 text_replace(run->arena, text_replace(run->arena, *entry, "${ORIGIN}", origin), "$ORIGIN", origin));
}

static void add_python_directories(const struct run *run, names *directories)
{
    const struct python *python = run->plan.python;
    vec_each (site, python->site_directories)
        names_extend(run->arena, directories, places_in_site(run->plan.machine, *site));
    names_extend(run->arena, directories, places_in_prefixes(run->plan.machine, python->prefix, python->base_prefix));
    /* Where a fix puts a toolkit for this environment alone. */
    const char *parent = path_directory(run->arena, python->prefix), *own = path_name(python->prefix);
    names beside = fs_list(run->plan.machine->fs, parent);
    vec_each (name, beside)
        if (text_starts(*name, own) && (*name)[strlen(own)] == '-' &&
            list_matches(run->arena, "beside", *name + strlen(own)))
            vec_push(run->arena, directories,
                     text_format(run->arena, "%s/%s", path_join(run->arena, parent, *name),
                                 run->plan.machine->fs->windows ? "Library/bin" : "lib"));
}

static names listed_by_packages(const struct run *run, const char *name)
{
    const char *suffix = soname_is_dll(name) ? ".dll" : text_ends(name, ".dylib") ? ".dylib" : ".so";
    listed_files files = packages_libraries(run->plan.packages, name);
    names found = {0};
    vec_each (file, files)
        if (text_has(path_name(file->path), suffix))
            vec_push(run->arena, &found, file->path);
    return found;
}

names copies_of(const struct run *run, const char *name, const char *near)
{
    names directories = {0}, copies = {0};
    struct map seen = {0};
    name = path_name(name);
    if (near) {
        add_run_path(run, &directories, near);
        add_directories_near(run, &directories, near);
    }
    if (run->plan.python)
        add_python_directories(run, &directories);
    names found = places_find(run->plan.machine, directories, name);
    names_extend(run->arena, &found, listed_by_packages(run, name));
    names_extend(run->arena, &found, places_find(run->plan.machine, places_of(run->plan.machine)->directories, name));
    names_extend(run->arena, &found,
                 places_find(run->plan.machine, names_of(run->arena, run->plan.machine->fs->cwd), name));
    vec_each (path, found)
        if (fs_is_file(run->plan.machine->fs, *path) &&
            map_add(run->arena, &seen, fs_real_directory(run->plan.machine->fs, *path)))
            vec_push(run->arena, &copies, fs_real_directory(run->plan.machine->fs, *path));
    return copies;
}

/* A name with no version, such as libfoo.so, is meant to be a link to whichever release is installed. */
static bool answers_to(const struct image *image, const char *file_name, const char *name)
{
    const char *soname = image_soname(image);
    if (image->pe)
        return soname_same_but_case(str_of(file_name), str_of(name));
    if (!text_eq(file_name, name))
        return text_eq(soname, name);
    return !soname || !*soname_version(name) || soname_extends(name, soname) || soname_extends(soname, name) ||
           !str_eq(soname_stem(soname), soname_stem(name));
}

names copies_fit(const struct run *run, const char *name, const char *near, const char *toolkit)
{
    names fit = {0}, all = copies_of(run, name, near);
    struct map seen = {0};
    name = path_name(name);
    vec_each (path, all) {
        const struct image *image = image_open(&run->plan.machine->images, *path);
        if (image && image_same_processor(image, run->process->loader->native) &&
            !text_has(image->file->path, "/stubs/") && answers_to(image, path_name(*path), name) &&
            vendor_suits_toolkit(run->plan.machine, *path, toolkit) && map_add(run->arena, &seen, image->file->path)) {
            const char *plain = path_join(run->arena, path_directory(run->arena, *path), name);
            vec_push(run->arena, &fit, fs_find(run->plan.machine->fs, plain, NULL) == image->file ? plain : *path);
        }
    }
    return fit;
}
