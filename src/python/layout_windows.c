/* Where CPython on Windows differs: PC/getpathp.c, Python/dynload_win.c and conda's patches to them. */
#include "base/version.h"
#include "loader/process.h"
#include "python/interpreter.h"

enum { BUILTIN_LIMIT = 1024 };

const char *windows_python_program(struct fs *fs, const char *executable, const char *home, const char *vendor)
{
    /* The free-threaded build shares its directory with the usual one. */
    bool free_threaded = vendor && text_matches(path_name(vendor), "python3.*t.exe");
    const char *base = home ? path_join(fs->arena, home, free_threaded ? path_name(vendor) : "python.exe") : NULL;
    bool is_copy = fs_glob(fs, path_directory(fs->arena, executable), "python[23][0-9]*.dll").len;
    return base && !is_copy ? base : executable;
}

const char *windows_python_series(struct arena *arena, const char *dll)
{
    dll = text_lower(arena, dll);
    if (!text_matches(dll, "python[23][0-9]*.dll"))
        return NULL;
    const char *digits = dll + strlen("python");
    int count = (int)strspn(digits, "0123456789");
    return text_format(arena, "%c.%.*s%s", *digits, count - 1, digits + 1, digits[count] == 't' ? "t" : "");
}

names windows_python_suffixes(const struct python *python)
{
    struct arena *arena = python->fs->arena;
    uint16_t machine = python->image->pe->machine;
    const char *tag = text_replace(arena, python->library_name + strlen("python"), ".", "");
    const char *platform = machine == PE_X86_64 ? "win_amd64" : machine == PE_ARM64 ? "win_arm64" : "win32";
    return names_words(arena, python_at_least(python, "3.5") ? text_format(arena, ".cp%s-%s.pyd .pyd", tag, platform)
                                                             : ".pyd");
}

static uint64_t pointer_at(const struct pe *pe, uint64_t address)
{
    uint64_t pointer = pe->wide ? bytes_u64(pe_at(pe, address), 0) : bytes_u32(pe_at(pe, address), 0);
    return pointer > pe->base ? pointer - pe->base : 0;
}

void windows_python_builtins(struct python *python, const struct pe *pe)
{
    struct arena *arena = python->fs->arena;
    struct pe_export table;
    if (!pe_exports(pe, "PyImport_Inittab", &table) || table.forward_module.len)
        return;
    uint64_t entry = pointer_at(pe, table.address), name;
    for (int i = 0; entry && i < BUILTIN_LIMIT && (name = pointer_at(pe, entry)); i++, entry += pe->wide ? 16 : 8)
        map_add(arena, &python->builtin_modules, text_copy(arena, bytes_string(pe_at(pe, name), 0)));
}

const char *windows_python_path_file(const struct python *python)
{
    names found = fs_glob(python->fs, python->image->file->parent->path, "python*._pth");
    return found.len ? found.items[0] : NULL;
}

static const char *conda_record(const struct python *python)
{
    names found = fs_glob(python->fs, python->base_prefix, "conda-meta/python-[23].*.json");
    return found.len ? found.items[0] : NULL;
}

/* conda's builds went on searching PATH for a time. Where the last such build is not known, it is taken to be late. */
static bool conda_searches_path(const struct python *python, const struct environment *environment)
{
    const char *record = conda_record(python);
    if (!record || python_at_least(python, "3.11"))
        return false;
    if (environment_nonempty(environment, "CONDA_DLL_SEARCH_MODIFICATION_ENABLE"))
        return true;
    const char *version = path_name(record) + strlen("python-");
    long minor = version_field(version, 1), patch = version_field(version, 2);
    if (minor == 10)
        return patch < 2;
    return !str_has(fs_text(python->fs, record), "conda-forge") || patch < (minor == 8 ? 14 : 10);
}

unsigned windows_python_flags(const struct python *python, const struct environment *environment)
{
    if (!python_at_least(python, "3.8"))
        return DLL_ALTERED_PATH;
    return DLL_OWN_DIRECTORY | DLL_DEFAULT_DIRECTORIES |
           (conda_searches_path(python, environment) ? DLL_THEN_STANDARD : 0);
}

names windows_python_directories(const struct python *python)
{
    struct arena *arena = python->fs->arena;
    names directories = {0},
          parts = names_words(arena, "bin Scripts Library/bin Library/usr/bin Library/mingw-w64/bin");
    if (conda_record(python) && python_at_least(python, "3.8"))
        vec_each (part, parts)
            names_extend(arena, &directories, fs_glob(python->fs, python->base_prefix, *part));
    return directories;
}
