/* The calls by which code imports a module or opens a library. */
#include "binary/soname.h"
#include "python/scan/frame.h"

#define NATIVE(name) static struct value name(struct scan *scan, const struct arguments *arguments)

static const char *text_argument(const struct arguments *arguments, size_t position, const char *keyword)
{
    return value_string(argument(arguments, position, keyword, UNKNOWN));
}

static struct value something(struct scan *scan)
{
    return (struct value){VALUE_INSTANCE, .scope = arena_new(scan->arena, struct scope)};
}

/* ctypes always adds RTLD_NOW. */
NATIVE(open_library)
{
    struct value name = argument(arguments, 0, "name", UNKNOWN), mode = argument(arguments, 1, "mode", value_int(0));
    scan->frame->module->has_opened_library = true;
    struct event *sought = scan->site.module->caught;
    bool unfound =
        name.kind == VALUE_NONE && sought && sought->kind == STEP_SOUGHT && scan->last_search == scan->events.len;
    /* Given None, ctypes raises TypeError on Windows. Elsewhere it opens the program itself, and the first function
     * that is asked for is not there. */
    if (unfound && scan->fs->windows)
        event_raise_for(scan, EXCEPTION_OTHER, sought);
    else if (unfound && escaping(scan) == ALL_EXCEPTIONS && sought->reachability != REACH_FATAL)
        sought->reachability = REACH_MAYBE;
    if (name.kind == VALUE_NONE || (mode.kind == VALUE_INT && mode.number & DLOPEN_NO_LOAD))
        return UNKNOWN;
    if (!value_string(name) || !*name.text || (scan->moved && *name.text != '/' && strchr(name.text, '/'))) {
        event_note(scan, STEP_OPAQUE_LOAD, NULL);
        guess_unknown_library(scan);
        return UNKNOWN;
    }
    struct value flags = argument(arguments, 5, "winmode", NONE);
    if (scan->fs->windows && flags.kind != VALUE_NONE)
        scan_open_dll(scan, name.text,
                      flags.kind == VALUE_INT ? (unsigned)flags.number
                                              : DLL_OWN_DIRECTORY | DLL_DEFAULT_DIRECTORIES | DLL_THEN_STANDARD,
                      NULL);
    else
        scan_open_library(scan, name.text, mode.kind != VALUE_INT || mode.number & DLOPEN_GLOBAL, false);
    return something(scan);
}

void call_unknown(struct scan *scan, struct str name, const struct arguments *arguments)
{
    if (scan->test && str_starts(name, "warn"))
        scan->test->warns = true;
    if (scan->fs->windows && call_kernel32(scan, name, arguments))
        return;
    const char *library = text_argument(arguments, 0, "");
    if (scan->frame->module->in_stdlib)
        return;
    if (!str_among(name, "load_library LoadLibrary dlopen CDLL TF_LoadLibrary")) {
        if (text_starts(library, "/") && str_has(name, "load"))
            guess_library(scan, library);
        return;
    }
    if (!library || !soname_is_library(path_name(library))) {
        event_note(scan, STEP_OPAQUE_LOAD, NULL);
        return;
    }
    /* What it raises is not known, so any handler that could catch it is taken to. */
    struct context outer = scan->context;
    if (outer.caught & 1u << EXCEPTION_OTHER)
        scan->context.caught = scan->context.caught_nearby = ALL_EXCEPTIONS;
    scan_open_library(scan, library, false, false);
    if (scan->raising && !(outer.caught & 1u << EXCEPTION_OS))
        scan->exception = EXCEPTION_OTHER;
    scan->context = outer;
}

/* The search that has just failed, if `name` is only another spelling of what that was for. */
static struct event *same_search(struct scan *scan, const char *name)
{
    struct event *earlier = scan->site.module->caught;
    if (!name || !earlier || earlier->kind != STEP_SOUGHT || earlier->site.file != scan->site.file)
        return NULL;
    const char *stem = earlier->name + (text_starts(earlier->name, "lib") ? strlen("lib") : 0);
    size_t len = strcspn(stem, "-_.0123456789");
    return len > 2 && text_has(name, text_copy(scan->arena, (struct str){stem, len})) ? earlier : NULL;
}

/* The first spelling is the usual one, so that is what a person is told of. */
static struct value found_nothing(struct scan *scan, struct event *search)
{
    scan->site.module->caught = search;
    scan->last_search = scan->events.len;
    scan->origin = origin_new(scan, (struct value_origin){.event = search});
    return NONE;
}

NATIVE(find_library)
{
    const char *name = text_argument(arguments, 0, "name");
    struct event *earlier = same_search(scan, name);
    /* That one was decided, so this is glibc, where a path matches nothing. */
    if (earlier && !scan->fs->windows && strpbrk(name, "/\\"))
        return found_nothing(scan, earlier);
    if (!name || !*name || strpbrk(name, "/\\:*?[") || scan->frame->module->in_stdlib ||
        (scan->fs->windows && !value_string(environ_get(scan, value_text("PATH"), UNKNOWN))))
        return UNKNOWN;
    const char *file = !scan->fs->windows    ? text_format(scan->arena, "lib%s.so", name)
                       : soname_is_dll(name) ? name
                                             : text_format(scan->arena, "%s.dll", name);
    struct event *event =
        event_record(scan, (struct event){.kind = STEP_SOUGHT,
                                          .name = file,
                                          .site = scan->site,
                                          .reachability = scan->context.deferred ? REACH_DEFERRED : REACH_CAUGHT,
                                          .doubtful = scan->context.doubt || scan->context.guessed});
    return event->failed ? found_nothing(scan, earlier ? earlier : event) : value_text(event->found);
}

void note_relaunch(struct scan *scan, const char *sign)
{
    const struct module *module = scan->frame->module;
    struct str source = module->outline && !module->in_stdlib && scan->site.module->escapes && !scan->context.deferred
                            ? outline_source(scan->fs, module->outline)
                            : (struct str){0};
    scan->restarted |= may_search(scan, source.len) && str_has(source, sign) &&
                       (str_has(source, "LD_LIBRARY_PATH") || str_has(source, "LD_PRELOAD")) &&
                       (str_has(source, "sys.argv") || str_has(source, "sys.orig_argv"));
}

/* What follows runs in the new program, if at all, and that may have other variables. */
NATIVE(restart)
{
    event_note(scan, STEP_OPAQUE_LOAD, NULL);
    note_relaunch(scan, "exec");
    for (struct frame *frame = scan->frame; frame; frame = frame->caller)
        frame->left_perhaps = frame->returned_perhaps = true;
    return UNKNOWN;
}

NATIVE(change_directory)
{
    scan->moved = true;
    return NONE;
}

NATIVE(get_dlopen_flags)
{
    return value_int(scan->dlopen_flags);
}

/* Flags that are not known are taken at their most forgiving. */
NATIVE(set_dlopen_flags)
{
    struct value flags = argument(arguments, 0, "", UNKNOWN);
    if (flags.kind != VALUE_INT)
        scan->dlopen_flags = DLOPEN_GLOBAL | DLOPEN_LAZY;
    else
        scan->dlopen_flags = flags.number | (scan->frame->doubt ? scan->dlopen_flags & DLOPEN_GLOBAL : 0);
    scan->effects++;
    return NONE;
}

static const char *name_argument(struct scan *scan, const struct arguments *arguments)
{
    return absolute_name(scan, text_argument(arguments, 0, "name"), text_argument(arguments, 1, "package"));
}

/* A package that leaves sys.modules and imports its own name again has put its directory on sys.path, to be replaced by
 * the extension of that name in it. */
static struct value import_namesake(struct scan *scan, const struct module *package)
{
    struct module_file file = finder_find(scan->python, package->file.directories, str_of(package->name));
    if (file.kind != MODULE_EXTENSION) {
        guess_unknown_import(scan);
        return UNKNOWN;
    }
    struct module *extension = module_new(scan, text_format(scan->arena, "%s.%s", package->name, package->name), file);
    module_run(scan, extension);
    return value_module(extension);
}

NATIVE(import_by_name)
{
    const char *name = name_argument(scan, arguments);
    if (!name)
        guess_unknown_import(scan);
    const struct module *known = name ? scan_find(scan, name) : NULL;
    if (known && known->withdrawn)
        return import_namesake(scan, known);
    return name ? import_module(scan, name, false) : UNKNOWN;
}

NATIVE(builtin_import)
{
    const char *name = text_argument(arguments, 0, "name");
    if (!name || !*name || *name == '.' || value_truth(argument(arguments, 4, "level", NONE)) != TRUTH_NO) {
        guess_unknown_import(scan);
        return UNKNOWN;
    }
    struct value module = import_module(scan, name, false);
    enum truth leaf = value_truth(argument(arguments, 3, "fromlist", NONE));
    if (leaf != TRUTH_NO || scan->raising)
        return leaf == TRUTH_YES ? module : UNKNOWN;
    struct str rest = str_of(name);
    return import_module(scan, text_copy(scan->arena, str_cut(&rest, '.')), false);
}

static struct value spec_of(struct scan *scan, const char *name, struct module_file file)
{
    return (struct value){VALUE_SPEC, .module = module_new(scan, name, file)};
}

NATIVE(find_spec)
{
    const char *name = name_argument(scan, arguments), *dot = name ? strrchr(name, '.') : NULL;
    if (dot)
        import_module(scan, text_copy(scan->arena, (struct str){name, (size_t)(dot - name)}), false);
    if (!name || scan->raising)
        return UNKNOWN;
    bool sure = true;
    struct module_file file = module_locate(scan, name, &sure);
    return file.kind ? spec_of(scan, name, file) : sure ? NONE : UNKNOWN;
}

NATIVE(spec_from_file)
{
    const char *name = text_argument(arguments, 0, "name"),
               *path = fs_path(scan->fs, text_argument(arguments, 1, "location"));
    if (!name || !path || !fs_is_file(scan->fs, path))
        return UNKNOWN;
    return spec_of(
        scan, name,
        (struct module_file){.kind = text_ends(path, ".py") ? MODULE_SOURCE : MODULE_EXTENSION, .path = path});
}

/* An extension is opened when its module is made, and source runs at exec_module. */
NATIVE(module_from_spec)
{
    struct value spec = argument(arguments, 0, "spec", UNKNOWN);
    if (spec.kind != VALUE_SPEC) {
        guess_unknown_import(scan);
        return UNKNOWN;
    }
    if (spec.module->file.kind == MODULE_EXTENSION)
        module_run(scan, spec.module);
    return value_module(spec.module);
}

NATIVE(exec_module)
{
    struct value module = argument(arguments, 0, "module", UNKNOWN);
    if (module.kind == VALUE_MODULE && module.module->file.kind == MODULE_SOURCE && !module.module->outline)
        module_run(scan, module.module);
    return NONE;
}

/* Gives (file, path, description), of which only the path matters. */
NATIVE(imp_find_module)
{
    const char *name = text_argument(arguments, 0, "name");
    names directories = value_texts(scan->arena, argument(arguments, 1, "path", scan->sys_path), NULL);
    struct module_file file = name ? finder_find(scan->python, directories, str_of(name)) : (struct module_file){0};
    if (!file.path || file.directories.len) {
        scan->frame->import_risks++;
        return UNKNOWN;
    }
    struct value found = value_list(scan->arena);
    list_add(scan->arena, found.list, something(scan));
    list_add(scan->arena, found.list, value_text(file.path));
    list_add(scan->arena, found.list, UNKNOWN);
    return found;
}

static struct value load_file(struct scan *scan, struct value name, struct value path)
{
    struct arguments given = {.values = {name, path}, .count = 2};
    given = (struct arguments){.values = {spec_from_file(scan, &given)}, .count = 1};
    given.values[0] = module_from_spec(scan, &given);
    exec_module(scan, &given);
    return given.values[0];
}

NATIVE(imp_load_module)
{
    return load_file(scan, argument(arguments, 0, "", UNKNOWN), argument(arguments, 2, "", UNKNOWN));
}

NATIVE(imp_load_file)
{
    return load_file(scan, argument(arguments, 0, "", UNKNOWN), argument(arguments, 1, "", UNKNOWN));
}

NATIVE(extend_path)
{
    const char *name = text_argument(arguments, 1, "name");
    names directories = value_texts(scan->arena, argument(arguments, 0, "path", UNKNOWN), NULL),
          entries = scan_sys_path(scan);
    vec_each (entry, entries) {
        const char *directory = name ? path_join(scan->arena, *entry, text_replace(scan->arena, name, ".", "/")) : NULL;
        if (directory && fs_is_directory(scan->fs, directory))
            names_add_once(scan->arena, &directories, directory);
    }
    return value_names(scan->arena, directories);
}

/* The directory's .pth files may add more. */
NATIVE(add_site_directory)
{
    list_add(scan->arena, scan->sys_path.list, argument(arguments, 0, "sitedir", UNKNOWN));
    scan->sys_path.list->open = true;
    note_path_entries(scan, UNKNOWN, false);
    return NONE;
}

struct value package_resource(struct scan *scan, const struct arguments *arguments)
{
    const char *name = text_argument(arguments, 0, ""),
               *below = value_string(argument(arguments, 1, "", value_text("")));
    const struct module *package = name ? scan_find(scan, name) : NULL;
    if (!package || !below || package->file.directories.len != 1 || package->file.kind != MODULE_SOURCE)
        return UNKNOWN;
    const char *directory = package->file.directories.items[0];
    return value_text(*below ? path_join(scan->arena, directory, below) : directory);
}

NATIVE(package_files)
{
    return value_path(value_string(package_resource(scan, arguments)));
}

NATIVE(get_module)
{
    return subscript(scan, value_native("sys.modules"), argument(arguments, 0, "", UNKNOWN));
}

NATIVE(pop_module)
{
    struct value module = get_module(scan, arguments);
    if (module.kind == VALUE_MODULE && module.module == scan->site.module)
        module.module->withdrawn = true;
    return module;
}

NATIVE(default_module)
{
    if (!get_module(scan, arguments).kind)
        module_register(scan, text_argument(arguments, 0, ""), argument(arguments, 1, "", UNKNOWN));
    return get_module(scan, arguments);
}

const struct native *loading_native_named(struct str name)
{
    static const struct native natives[] = {
        {"__import__", builtin_import},
        {"ctypes.CDLL", open_library},
        {"ctypes.PyDLL", open_library},
        {"ctypes.WinDLL", open_library},
        {"ctypes.windll.LoadLibrary", open_library},
        {"ctypes.cdll.LoadLibrary", open_library},
        {"ctypes.pydll.LoadLibrary", open_library},
        {"ctypes.util.find_library", find_library},
        {"os.chdir", change_directory},
        {"os.execv", restart},
        {"os.execve", restart},
        {"os.execvp", restart},
        {"os.execvpe", restart},
        {"os.execl", restart},
        {"os.execle", restart},
        {"os.execlp", restart},
        {"os.execlpe", restart},
        {"sys.getdlopenflags", get_dlopen_flags},
        {"sys.setdlopenflags", set_dlopen_flags},
        {"sys.modules.get", get_module},
        {"sys.modules.pop", pop_module},
        {"sys.modules.setdefault", default_module},
        {"importlib.import_module", import_by_name},
        {"importlib.resources.files", package_files},
        {"importlib.util.find_spec", find_spec},
        {"importlib.util.spec_from_file_location", spec_from_file},
        {"importlib.util.module_from_spec", module_from_spec},
        {"loader.exec_module", exec_module},
        {"imp.find_module", imp_find_module},
        {"imp.load_module", imp_load_module},
        {"imp.load_dynamic", imp_load_file},
        {"imp.load_source", imp_load_file},
        {"pkgutil.extend_path", extend_path},
        {"site.addsitedir", add_site_directory},
    };
    for (size_t i = 0; i < countof(natives); i++)
        if (*natives[i].name == *name.ptr && str_is(name, natives[i].name))
            return &natives[i];
    return str_starts(name, "os.") ? dll_native_named(name) : version_native_named(name);
}
