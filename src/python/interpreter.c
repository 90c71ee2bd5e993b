/* Version, prefixes and extension suffixes: Modules/getpath.py. */
#include "python/interpreter.h"

#include "base/table.h"
#include "base/version.h"
#include "binary/soname.h"

#include <stdio.h>

enum { BUILTIN_LIMIT = 1024 };

struct venv {
    const char *prefix, *home, *version, *extends, *vendor;
    bool system_site_packages, uv;
};

static struct venv read_venv(struct fs *fs, const char *executable)
{
    struct venv venv = {.system_site_packages = true};
    const char *directory = path_directory(fs->arena, executable), *parent = path_directory(fs->arena, directory);
    const char *file = path_join(fs->arena, parent, "pyvenv.cfg");
    if (!fs_is_file(fs, file))
        file = path_join(fs->arena, directory, "pyvenv.cfg");
    venv.prefix = fs_is_file(fs, file) ? parent : NULL;
    for (struct str rest = fs_text(fs, file), line; str_line(&rest, &line);) {
        const char *key = text_lower(fs->arena, text_copy(fs->arena, str_trim(str_cut(&line, '='))));
        const char *value = text_copy(fs->arena, str_trim(line));
        if (text_eq(key, "home"))
            venv.home = fs_path(fs, value);
        else if (text_eq(key, "executable"))
            venv.vendor = fs_path(fs, value);
        else if (text_eq(key, "extends-environment"))
            venv.extends = fs_path(fs, value);
        else if (text_among(key, "version version_info"))
            venv.version = version_head(fs->arena, value, 3);
        else if (text_eq(key, "include-system-site-packages"))
            venv.system_site_packages = text_eq(text_lower(fs->arena, value), "true");
        venv.uv |= text_eq(key, "uv");
    }
    return venv;
}

/* "3.13t" from python3.13t or libpython3.13t.so.1.0. */
static const char *series_in_name(struct arena *arena, const char *name)
{
    if (soname_is_dll(name))
        return windows_python_series(arena, name);
    const char *series =
        text_starts(name, "python") || text_starts(name, "libpython") ? version_in(arena, str_of(name), 2) : NULL;
    if (!series)
        return NULL;
    return text_format(arena, "%s%s", version_head(arena, series, 2),
                       strstr(name, series)[strlen(series)] == 't' ? "t" : "");
}

static const char *stated_version(struct arena *arena, const struct elf *elf)
{
    struct elf_symbol symbol;
    uint64_t hex = elf_exports(elf, "Py_Version", &symbol) ? elf_word(elf, elf_at(elf, symbol.value), 0) : 0;
    return hex ? text_format(arena, "%d.%d.%d", (int)(hex >> 24 & 255), (int)(hex >> 16 & 255), (int)(hex >> 8 & 255))
               : NULL;
}

static const char *series_in_prefix(struct fs *fs, const char *prefix)
{
    names landmarks = fs_glob(fs, prefix, "lib*/python[23].*/os.py");
    return landmarks.len
               ? series_in_name(fs->arena, path_name(fs_real(fs, path_directory(fs->arena, landmarks.items[0]))))
               : NULL;
}

/* The binary is believed before its name, and pyvenv.cfg last: a venv's link may lead to a Python that was upgraded. */
static const char *find_series(const struct python *python, const struct venv *venv)
{
    struct fs *fs = python->fs;
    const char *series = NULL;
    names needs = image_needs(fs->arena, python->image);
    const char *framework = macos_python_framework(fs, python->image);
    vec_each (need, needs)
        series = series ? series : series_in_name(fs->arena, path_name(*need));
    series = series || !framework ? series : series_in_prefix(fs, framework);
    series = series ? series : series_in_name(fs->arena, path_name(python->image->file->path));
    if (series || !image_exports(python->image, "Py_Initialize"))
        return series;
    series = python->image->format == IMAGE_ELF ? stated_version(fs->arena, &python->image->elf) : NULL;
    series = series ? series : venv->version;
    if (series)
        return version_head(fs->arena, series, 2);
    return series_in_prefix(fs, python->image->file->parent->parent->path);
}

static bool take_windows_prefix(struct python *python, const char *prefix)
{
    struct fs *fs = python->fs;
    if (!fs_glob(fs, prefix, "Lib/os.py*").len && !fs_glob(fs, prefix, "python[23][0-9]*.zip").len)
        return false;
    python->base_prefix = prefix;
    python->stdlib = path_join(fs->arena, prefix, "Lib");
    return true;
}

static bool take_prefix(struct python *python, const char *prefix)
{
    if (python->image->pe)
        return take_windows_prefix(python, prefix);
    static const char *const landmarks[] = {"lib/%/os.py", "lib64/%/os.py", "lib/%/os.pyc", "lib64/%/os.pyc"};
    struct arena *arena = python->fs->arena;
    for (size_t i = 0; i < countof(landmarks); i++) {
        const char *landmark = path_join(arena, prefix, text_replace(arena, landmarks[i], "%", python->library_name));
        if (fs_is_file(python->fs, landmark)) {
            python->base_prefix = prefix;
            python->stdlib = path_directory(arena, landmark);
            return true;
        }
    }
    return false;
}

static bool search_upwards(struct python *python, const char *directory)
{
    for (; directory && directory[0] == '/';
         directory = directory[1] ? path_directory(python->fs->arena, directory) : NULL)
        if (take_prefix(python, directory))
            return true;
    return false;
}

static const char *find_prefixes(struct python *python, const struct environment *environment, const struct venv *venv)
{
    struct arena *arena = python->fs->arena;
    const char *home = environment_nonempty(environment, "PYTHONHOME");
    if (home && !take_prefix(python, fs_absolute(python->fs,
                                                 names_split(arena, home, python->fs->windows ? ";" : ":").items[0])))
        return text_format(arena,
                           "PYTHONHOME is set to %s, which has no standard library for Python %s, so %s cannot start: "
                           "unset PYTHONHOME",
                           home, python->series, python->executable);
    /* virtualenv for Python 2 links the landmark into the environment, and finds its prefix that way. */
    const char *start = python_at_least(python, "3") ? venv->home : venv->prefix;
    if (!home && !search_upwards(python, start) && !search_upwards(python, python->image->file->parent->path) &&
        !search_upwards(python, macos_python_framework(python->fs, python->image)))
        return text_format(arena, "found no standard library (%s/os.py) for %s",
                           python->image->pe ? "Lib" : path_join(arena, "lib", python->library_name),
                           python->executable);
    python->prefix = venv->prefix ? venv->prefix : python->base_prefix;
    python->lasting_prefix = venv->extends ? venv->extends : python->prefix;
    python->virtual_environment = venv->prefix != NULL;
    python->system_site_packages = venv->system_site_packages;
    python->made_by_uv = venv->uv;

    /* Old virtualenv has no pyvenv.cfg. It leaves a note of the real prefix beside its few copied modules. */
    const char *original =
        text_copy(arena, str_trim(fs_text(python->fs, path_join(arena, python->stdlib, "orig-prefix.txt"))));
    if (*original && !venv->prefix) {
        python->virtual_environment = true;
        python->system_site_packages =
            !fs_exists(python->fs, path_join(arena, python->stdlib, "no-global-site-packages.txt"));
    }
    if (python->virtual_environment && text_eq(python->prefix, python->base_prefix)) {
        vec_push(arena, &python->stdlib_directories, python->stdlib);
        search_upwards(python, *original ? fs_path(python->fs, original) : venv->home);
    }
    python->conda = fs_is_directory(python->fs, path_join(arena, python->prefix, "conda-meta"));
    return NULL;
}

static const char *processor_triplet(const struct elf *elf)
{
    switch (elf->machine) {
    case ELF_AARCH64: return "aarch64-linux-gnu";
    case ELF_PPC64: return "powerpc64le-linux-gnu";
    case ELF_I386: return "i386-linux-gnu";
    default: return "x86_64-linux-gnu";
    }
}

static void find_suffixes(struct python *python)
{
    struct arena *arena = python->fs->arena;
    const char *triplet = python->image->macho ? "darwin" : processor_triplet(&python->image->elf);
    if (python->image->pe) {
        python->suffixes = windows_python_suffixes(python);
        return;
    }
    if (!python_at_least(python, "3")) {
        python->suffixes = names_words(arena, text_format(arena, ".%s.so .so module.so", triplet));
        return;
    }
    const char *tag =
        text_format(arena, ".cpython-%s%s-", text_replace(arena, python->library_name + strlen("python"), ".", ""),
                    python_at_least(python, "3.8") ? "" : "m");
    const char *own = text_format(arena, "%s%s.so", tag, triplet);
    names examples = fs_list(python->fs, path_join(arena, python->stdlib, "lib-dynload"));
    vec_each (name, examples)
        if (strstr(*name, tag) && text_ends(*name, ".so"))
            own = strstr(*name, tag);
    vec_push(arena, &python->suffixes, own);
    /* PEP 803 brought a stable ABI that free-threaded builds share, and with it a tag for the platform. */
    bool tagged = python_at_least(python, "3.15");
    names stable = names_words(arena, text_ends(python->library_name, "t") ? tagged ? "abi3t" : ""
                                      : tagged                             ? "abi3 abi3t"
                                                                           : "abi3");
    vec_each (abi, stable) {
        if (tagged)
            vec_push(arena, &python->suffixes, text_format(arena, ".%s-%s", *abi, own + strlen(tag)));
        vec_push(arena, &python->suffixes, text_format(arena, ".%s.so", *abi));
    }
    vec_push(arena, &python->suffixes, ".so");
}

static const char *find_version(const struct python *python)
{
    struct arena *arena = python->fs->arena;
    names headers = fs_glob(python->fs, python->base_prefix,
                            python->image->pe ? "include/patchlevel.h"
                                              : text_format(arena, "include/%s*/patchlevel.h", python->library_name));
    struct str text =
        headers.len ? str_after(fs_text(python->fs, headers.items[0]), "#define PY_VERSION ") : (struct str){0};
    const char *version = version_in(arena, str_take(text, 64), 3);
    return version && version_compare_series(version, python->series) == 0 ? version : python->series;
}

static const char *why_unusable(struct images *images, const char *path)
{
    enum file_error error;
    struct file *file = fs_find(images->fs, path, &error);
    const struct image *image = file ? image_of(images, file) : NULL;
    const char *target = fs_link_target(images->fs, path);
    if (error == FILE_ABSENT && target)
        return text_format(images->fs->arena, "it links to %s, which is gone: make the environment again", target);
    if (!image || image->error)
        return file_error_text(image ? image->error : error);
    if (str_starts(file->mapping, "#!"))
        return "it is a script: name the interpreter that it starts";
    return image->format == IMAGE_OTHER ? "it is not a program" : "the file is damaged";
}

static const struct image *open_program(struct images *images, const char *executable, const struct venv *venv)
{
    const struct image *image = image_open(images, executable);
    if (image && image->macho)
        return macos_python_slice(images, image, venv->prefix);
    if (!image || !image->pe)
        return image;
    return image_open(images, windows_python_program(images->fs, executable, venv->home, venv->vendor));
}

struct python *python_open(struct images *images, const struct environment *environment, const char *executable,
                           const char **problem)
{
    struct arena *arena = images->fs->arena;
    struct python *python = arena_new(arena, struct python);
    struct venv venv = read_venv(images->fs, executable);
    *python = (struct python){.fs = images->fs,
                              .executable = executable,
                              .image = open_program(images, executable, &venv),
                              .source.arena = arena};
    if (!python->image && image_open(images, executable)) {
        *problem = text_format(arena, "%s was made from the Python in %s, which is gone: make the environment again",
                               executable, venv.home);
        return NULL;
    }
    const char *series = python->image ? find_series(python, &venv) : NULL;
    if (!series) {
        *problem = text_format(arena, "cannot use %s as Python: %s", executable,
                               python->image ? "it is not CPython" : why_unusable(images, executable));
        return NULL;
    }
    python->series = version_head(arena, series, 2);
    python->library_name = text_format(arena, "python%s", series);
    *problem = find_prefixes(python, environment, &venv);
    if (*problem)
        return NULL;
    python->version = find_version(python);
    find_suffixes(python);
    python_build_path(python, environment);
    return python;
}

void python_learn_builtins(struct python *python, const struct image *image)
{
    struct arena *arena = python->fs->arena;
    const struct elf *elf = &image->elf;
    struct elf_symbol symbol;
    if (image->pe && !python->builtin_modules.len)
        windows_python_builtins(python, image->pe);
    if (python->builtin_modules.len || image->format != IMAGE_ELF || !elf_exports(elf, "PyImport_Inittab", &symbol))
        return;
    const char *version = stated_version(arena, elf);
    if (version && version_compare_series(version, python->series) == 0)
        python->version = version;
    uint64_t entry = elf_pointer(elf, symbol.value), name;
    for (int i = 0; entry && i < BUILTIN_LIMIT && (name = elf_pointer(elf, entry)); i++, entry += elf->wide ? 16 : 8)
        map_add(arena, &python->builtin_modules, text_copy(arena, bytes_string(elf_at(elf, name), 0)));
}

bool python_at_least(const struct python *python, const char *series)
{
    return version_compare(python->series, series) >= 0;
}

bool python_in_stdlib(const struct python *python, const char *path)
{
    vec_each (directory, python->stdlib_directories) {
        const char *below = path_below(path, *directory);
        if (below && !text_starts(below, "site-packages") && !text_starts(below, "dist-packages"))
            return true;
    }
    const char *beside = python->stdlib_extensions ? path_below(path, python->stdlib_extensions) : NULL;
    return beside && !strchr(beside, '/') && text_ends(beside, ".pyd");
}

static const char *standard_cell(const struct python *python, const char *name, const char *column)
{
    if (!text_has(embedded_text("standard"), name))
        return NULL;
    table rows = table_open(python->fs->arena, "standard");
    return row_get(table_match(&rows, "module", name), column);
}

const char *python_needed_for(const struct python *python, const char *module)
{
    const char *since = standard_cell(python, module, "since");
    return since && !python_at_least(python, since) ? since : NULL;
}

const char *python_dropped(const struct python *python, const char *module, struct str name)
{
    char full[64];
    snprintf(full, sizeof full, "%s.%.*s", module, STR_ARG(name));
    const char *until = standard_cell(python, full, "until");
    return until && python_at_least(python, until) ? until : NULL;
}
