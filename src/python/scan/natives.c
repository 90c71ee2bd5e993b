/* Builtins and the functions of the standard library that name files or describe the system. */
#include "python/scan/frame.h"

#include <stdlib.h>

#define NATIVE(name) static struct value name(struct scan *scan, const struct arguments *arguments)

static struct value first(const struct arguments *arguments)
{
    return argument(arguments, 0, "", UNKNOWN);
}

NATIVE(to_text)
{
    struct value value = first(arguments);
    if (value_is_version(value) || value.kind == VALUE_ROUGH_TEXT)
        return (struct value){VALUE_ROUGH_TEXT, .text = value.text};
    return value_text(value_str(scan->arena, value));
}

NATIVE(to_bool)
{
    return value_of_truth(value_truth(first(arguments)));
}

NATIVE(to_int)
{
    struct value value = first(arguments);
    if (value.kind == VALUE_TEXT && *value.text && strlen(value.text) < 16 &&
        !value.text[strspn(value.text, "0123456789")])
        return arguments->count == 1 ? value_int(strtoll(value.text, NULL, 10)) : UNKNOWN;
    return value_is_number(value) ? value_int(value.number) : UNKNOWN;
}

NATIVE(map_items)
{
    struct value items = argument(arguments, 1, "", UNKNOWN);
    bool numbers = value_is_native(first(arguments), "int");
    if (items.kind != VALUE_LIST || arguments->count != 2 || !(numbers || value_is_native(first(arguments), "str")))
        return UNKNOWN;
    struct value mapped = value_list(scan->arena);
    mapped.list->open = items.list->open;
    vec_each (item, items.list->items) {
        list_add(scan->arena, mapped.list,
                 (numbers ? to_int : to_text)(scan, &(struct arguments){.values = {*item}, .count = 1}));
        scan->frame->risks += !vec_last(mapped.list->items).kind;
    }
    return mapped;
}

/* Also stands for `sorted`: directories are listed in order already, and little else that is sorted gets loaded. */
NATIVE(to_list)
{
    struct value list = copy_list(scan, first(arguments));
    list.list->open |= arguments->count > 1;
    return list;
}

NATIVE(copy_of)
{
    struct value value = first(arguments);
    return value.kind == VALUE_LIST && value.list == scan->sys_path.list ? copy_list(scan, value) : UNKNOWN;
}

/* Its order and its length are not known, so it is an open list. */
NATIVE(to_set)
{
    struct value set = to_list(scan, arguments);
    set.list->open = true;
    return set;
}

NATIVE(length)
{
    struct value value = first(arguments);
    return value.kind == VALUE_LIST && !value.list->open ? value_int((int64_t)value.list->items.len) : UNKNOWN;
}

static struct value any_is(struct value list, enum truth sought)
{
    if (list.kind != VALUE_LIST || list.list->open)
        return UNKNOWN;
    struct value result = value_bool(sought == TRUTH_NO);
    vec_each (item, list.list->items) {
        if (value_truth(*item) == sought)
            return value_bool(sought == TRUTH_YES);
        result = value_truth(*item) == TRUTH_UNKNOWN ? UNKNOWN : result;
    }
    return result;
}

NATIVE(any)
{
    return any_is(first(arguments), TRUTH_YES);
}

NATIVE(all)
{
    return any_is(first(arguments), TRUTH_NO);
}

static bool lacks_attribute(const struct scan *scan, const struct arguments *arguments)
{
    struct value of = first(arguments), name = argument(arguments, 1, "", UNKNOWN);
    return of.kind == VALUE_MODULE && name.kind == VALUE_TEXT &&
           native_absent(scan, of.module->name, str_of(name.text));
}

NATIVE(get_attribute)
{
    struct value name = argument(arguments, 1, "", UNKNOWN);
    if (lacks_attribute(scan, arguments))
        return argument(arguments, 2, "", UNKNOWN);
    return name.kind == VALUE_TEXT ? attribute(scan, first(arguments), str_of(name.text)) : UNKNOWN;
}

NATIVE(has_attribute)
{
    if (lacks_attribute(scan, arguments))
        return value_bool(false);
    enum value_kind kind = get_attribute(scan, arguments).kind;
    return kind && kind != VALUE_METHOD ? value_bool(true) : UNKNOWN;
}

NATIVE(set_attribute)
{
    struct value of = first(arguments), name = argument(arguments, 1, "", UNKNOWN);
    if (of.kind == VALUE_MODULE && name.kind == VALUE_TEXT)
        scope_set(scan->arena, &of.module->scope, str_of(name.text), argument(arguments, 2, "", UNKNOWN), true);
    else if (of.kind == VALUE_MODULE)
        module_open(of.module);
    return NONE;
}

NATIVE(own_globals)
{
    return value_native("globals()");
}

NATIVE(bind_unseen)
{
    module_open(scan->frame->module);
    return UNKNOWN;
}

NATIVE(execute)
{
    if (first(arguments).kind == VALUE_TEXT)
        run_imports_in(scan, str_of(first(arguments).text));
    return bind_unseen(scan, arguments);
}

NATIVE(exit_program)
{
    if (value_truth(argument(arguments, 0, "", NONE)) == TRUTH_YES && scan->handling)
        event_raise(scan, EXCEPTION_OTHER);
    else
        scan->frame->left_perhaps = true;
    /* As `sys.exit(subprocess.call(…))`. */
    note_relaunch(scan, "sys.executable");
    return NONE;
}

NATIVE(join)
{
    const char *path = arguments->open ? NULL : fs_path(scan->fs, value_string(first(arguments)));
    for (size_t i = 1; i < arguments->count && path; i++)
        path = value_string(arguments->values[i])
                   ? path_join(scan->arena, path, fs_path(scan->fs, arguments->values[i].text))
                   : NULL;
    return value_text(path);
}

NATIVE(make_path)
{
    return value_path(value_string(join(scan, arguments)));
}

/* The functions of one path, which is known. */
#define PATH_NATIVE(name, result)                                             \
    NATIVE(name)                                                              \
    {                                                                         \
        const char *path = fs_path(scan->fs, value_string(first(arguments))); \
        return path && (*path == '/' || !scan->moved) ? (result) : UNKNOWN;   \
    }

static const char *directory_part(struct scan *scan, const char *path)
{
    return strchr(path, '/') ? path_directory(scan->arena, path) : "";
}

static struct value split_path(struct scan *scan, const char *path)
{
    names parts = names_of(scan->arena, directory_part(scan, path));
    vec_push(scan->arena, &parts, path_name(path));
    return value_names(scan->arena, parts);
}

static struct value glob_paths(struct scan *scan, const char *pattern)
{
    bool plain = *pattern == '/' && !text_has(pattern, "**");
    return plain ? value_names(scan->arena, fs_glob(scan->fs, "/", pattern + 1)) : UNKNOWN;
}

PATH_NATIVE(directory_of, value_text(directory_part(scan, path)))
PATH_NATIVE(without_home, value_text(*path == '~' ? NULL : path))
PATH_NATIVE(name_of, value_text(path_name(path)))
PATH_NATIVE(split, split_path(scan, path))
PATH_NATIVE(tidy, value_text(path_tidy(scan->arena, path)))
PATH_NATIVE(absolute, value_text(path_tidy(scan->arena, fs_absolute(scan->fs, path))))
PATH_NATIVE(real, value_text(fs_real(scan->fs, fs_absolute(scan->fs, path))))
PATH_NATIVE(exists, value_bool(*path &&fs_exists(scan->fs, path)))
PATH_NATIVE(is_file, value_bool(fs_is_file(scan->fs, path)))
PATH_NATIVE(is_directory, value_bool(*path &&fs_is_directory(scan->fs, path)))
PATH_NATIVE(list_directory,
            fs_is_directory(scan->fs, path) ? value_names(scan->arena, fs_list(scan->fs, path)) : UNKNOWN)
PATH_NATIVE(glob, glob_paths(scan, path))

NATIVE(working_directory)
{
    return value_text(scan->moved ? NULL : scan->fs->cwd);
}

NATIVE(get_variable)
{
    return environ_get(scan, first(arguments), argument(arguments, 1, "default", NONE));
}

NATIVE(set_variable)
{
    environ_set(scan, first(arguments), argument(arguments, 1, "", UNKNOWN));
    return NONE;
}

NATIVE(default_variable)
{
    if (environ_get(scan, first(arguments), NONE).kind == VALUE_NONE)
        set_variable(scan, arguments);
    return get_variable(scan, arguments);
}

NATIVE(system_name)
{
    const struct image *image = scan->python->image;
    return value_text(image->pe ? "Windows" : image->macho ? "Darwin" : "Linux");
}

NATIVE(machine_name)
{
    const struct image *image = scan->python->image;
    if (image->pe)
        return value_text(image->pe->machine == PE_X86_64 ? "AMD64" : image->pe->machine == PE_ARM64 ? "ARM64" : NULL);
    if (image->macho)
        return value_text(image_processor(scan->arena, image));
    uint16_t machine = image->elf.machine;
    return value_text(machine == ELF_X86_64 ? "x86_64" : machine == ELF_AARCH64 ? "aarch64" : NULL);
}

NATIVE(architecture)
{
    struct value pair = value_list(scan->arena);
    list_add(scan->arena, pair.list, value_text(image_is_wide(scan->python->image) ? "64bit" : "32bit"));
    list_add(scan->arena, pair.list, UNKNOWN);
    return arguments->count ? UNKNOWN : pair;
}

NATIVE(implementation_name)
{
    return value_text("CPython");
}

NATIVE(site_directories)
{
    struct value directories = value_list(scan->arena);
    vec_each (directory, scan->python->site_directories)
        if (!text_eq(*directory, scan->python->user_site))
            list_add(scan->arena, directories.list, value_text(*directory));
    return directories;
}

/* Where there are several site directories, which of them it names depends on the distribution's patches. */
NATIVE(installation_directory)
{
    struct value directories = site_directories(scan, arguments);
    bool site = arguments->count == 1 && text_among(value_string(first(arguments)), "platlib purelib");
    return site && directories.list->items.len == 1 ? directories.list->items.items[0] : UNKNOWN;
}

const struct native *native_named(struct str name)
{
    static const struct native builtins[] = {
        {"str", to_text},
        {"bool", to_bool},
        {"int", to_int},
        {"list", to_list},
        {"tuple", to_list},
        {"sorted", to_list},
        {"set", to_set},
        {"len", length},
        {"map", map_items},
        {"any", any},
        {"all", all},
        {"getattr", get_attribute},
        {"hasattr", has_attribute},
        {"setattr", set_attribute},
        {"globals", own_globals},
        {"exec", execute},
        {"exit", exit_program},
    };
    static const struct native library[] = {
        {"globals().update", bind_unseen},
        {"copy.copy", copy_of},
        {"sys.exit", exit_program},
        {"os.fspath", to_text},
        {"os.path.join", join},
        {"os.path.dirname", directory_of},
        {"os.path.basename", name_of},
        {"os.path.split", split},
        {"os.path.expanduser", without_home},
        {"os.path.normpath", tidy},
        {"os.path.abspath", absolute},
        {"os.path.realpath", real},
        {"os.path.exists", exists},
        {"os.path.isfile", is_file},
        {"os.path.isdir", is_directory},
        {"os.listdir", list_directory},
        {"os.getcwd", working_directory},
        {"os.getenv", get_variable},
        {"os.putenv", set_variable},
        {"os.environ.get", get_variable},
        {"os.environ.setdefault", default_variable},
        {"glob.glob", glob},
        {"glob.iglob", glob},
        {"pathlib.Path", make_path},
        {"platform.system", system_name},
        {"platform.architecture", architecture},
        {"platform.machine", machine_name},
        {"platform.python_implementation", implementation_name},
        {"site.getsitepackages", site_directories},
        {"sysconfig.get_path", installation_directory},
    };
    bool dotted = name.len && memchr(name.ptr, '.', name.len);
    const struct native *natives = dotted ? library : builtins;
    for (size_t i = 0; name.len && i < (dotted ? countof(library) : countof(builtins)); i++)
        if (*natives[i].name == *name.ptr && str_is(name, natives[i].name))
            return &natives[i];
    return dotted || str_is(name, "__import__") ? loading_native_named(name) : NULL;
}
