/* The calls by which code on Windows changes where DLLs are found. */
#include "python/scan/frame.h"

void scan_add_dll_directory(struct scan *scan, const char *directory)
{
    directory = fs_is_directory(scan->fs, directory) ? fs_real(scan->fs, directory) : NULL;
    if (directory && scan->dll_directories.len < LIST_LIMIT && !names_has(&scan->dll_directories, directory)) {
        vec_push(scan->arena, &scan->dll_directories, directory);
        event_set(scan, STEP_ADD_DLL_DIRECTORY, directory, NULL);
    }
    scan->effects++;
}

struct event *scan_open_dll(struct scan *scan, const char *name, unsigned flags, const char *says)
{
    return event_attempt(
        scan,
        (struct event){.kind = STEP_LIBRARY, .name = name, .has_dll_flags = true, .dll_flags = flags, .says = says});
}

/* A package may unpack or download its libraries when it is first imported. */
static bool may_make_directory(struct scan *scan, const char *directory)
{
    static const char *const signs[] = {"mkdir", "makedirs", "symlink",  "extract",   "unpack",
                                        "copy",  "rename",   "download", "subprocess"};
    if (!text_has(directory, "-packages/"))
        return true;
    vec_each (module, scan->modules) {
        if ((*module)->root != scan->frame->module->root && (*module)->root != scan->site.module->root)
            continue;
        struct str source = (*module)->outline ? outline_source(scan->fs, (*module)->outline) : (struct str){0};
        for (size_t i = 0; i < countof(signs); i++)
            if (!(*module)->outline || !may_search(scan, source.len) || str_has(source, signs[i]))
                return true;
    }
    return false;
}

/* A directory that may be added is taken to be, and to stay. Python refuses one that is not there, but the code may
 * have made it. */
static struct value add_directory(struct scan *scan, const struct arguments *arguments)
{
    const char *directory = value_string(argument(arguments, 0, "path", UNKNOWN));
    if (text_starts(directory, "/") && !fs_exists(scan->fs, directory) && escaping(scan) == ALL_EXCEPTIONS)
        event_note(scan, STEP_RAISE, may_make_directory(scan, directory) ? NULL : directory);
    else if (directory)
        scan_add_dll_directory(scan, directory);
    else
        event_note(scan, STEP_OPAQUE_LOAD, NULL);
    return (struct value){VALUE_INSTANCE, .scope = arena_new(scan->arena, struct scope)};
}

const struct native *dll_native_named(struct str name)
{
    static const struct native add = {"os.add_dll_directory", add_directory};
    return str_is(name, add.name) ? &add : NULL;
}

/* These give NULL on failure, so what becomes of the import is up to code that the scan does not follow. */
static void load_library(struct scan *scan, const char *name, struct value flags)
{
    struct context outer = scan->context;
    scan->context.caught = scan->context.caught_nearby = ALL_EXCEPTIONS;
    scan_open_dll(scan, name,
                  flags.kind == VALUE_INT ? (unsigned)flags.number
                                          : DLL_OWN_DIRECTORY | DLL_DEFAULT_DIRECTORIES | DLL_THEN_STANDARD,
                  NULL);
    scan->raising = false;
    scan->context = outer;
}

bool call_kernel32(struct scan *scan, struct str name, const struct arguments *arguments)
{
    if (!str_among(name, "AddDllDirectory SetDllDirectoryW SetDllDirectoryA LoadLibraryExW LoadLibraryW"))
        return false;
    struct value first = argument(arguments, 0, "", UNKNOWN);
    const char *path = fs_path(scan->fs, value_string(first));
    if (str_starts(name, "Set") && (path || first.kind == VALUE_NONE))
        event_set(scan, STEP_SET_DLL_DIRECTORY, path, NULL);
    else if (!path)
        event_note(scan, STEP_OPAQUE_LOAD, NULL);
    else if (str_starts(name, "Add"))
        scan_add_dll_directory(scan, path);
    else
        load_library(scan, path, argument(arguments, 2, "", value_int(0)));
    scan->effects++;
    return true;
}
