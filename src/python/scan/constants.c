/* What the standard library says about the interpreter, the system and the environment. */
#include "base/version.h"
#include "binary/soname.h"
#include "python/scan/frame.h"

enum { NATIVE_NAME_LIMIT = 96 };

static bool is_path(struct value name)
{
    return name.kind == VALUE_TEXT && soname_same_but_case(str_of(name.text), str_of("PATH"));
}

struct value environ_get(const struct scan *scan, struct value name, struct value fallback)
{
    if (name.kind != VALUE_TEXT)
        return UNKNOWN;
    for (size_t i = scan->assignments.len; i--;)
        if (scan->fs->windows ? soname_same_but_case(str_of(scan->assignments.items[i].name), str_of(name.text))
                              : text_eq(scan->assignments.items[i].name, name.text))
            return scan->assignments.items[i].value;
    const char *value = environment_get(scan->environment, name.text);
    if (!value && scan->fs->windows && is_path(name))
        return value_text("");
    return value ? value_text(value) : fallback;
}

void environ_set(struct scan *scan, struct value name, struct value value)
{
    /* Windows reads PATH at each search. */
    if (scan->fs->windows && is_path(name) && value.kind != VALUE_TEXT)
        event_note(scan, STEP_OPAQUE_LOAD, NULL);
    if (name.kind == VALUE_TEXT && scan->assignments.len < LIST_LIMIT) {
        vec_push(scan->arena, &scan->assignments, {name.text, scan->context.doubt ? UNKNOWN : value});
        event_set(scan, STEP_VARIABLE, name.text, value_string(value));
    }
    scan->effects++;
}

static struct value version_info(struct scan *scan)
{
    const char *version = scan->python->version;
    struct value info = value_list(scan->arena);
    info.list->tuple = true;
    for (size_t i = 0; i < 5; i++)
        list_add(scan->arena, info.list,
                 i < 3 && i < version_fields(version) ? value_int(version_field(version, i)) : UNKNOWN);
    return info;
}

static struct value interpreter_constant(struct scan *scan, const char *name)
{
    const struct python *python = scan->python;
    if (text_eq(name, "version_info"))
        return version_info(scan);
    if (text_eq(name, "hexversion") && version_fields(python->version) > 2)
        return value_int((version_field(python->version, 0) & 0xff) << 24 |
                         (version_field(python->version, 1) & 0xff) << 16 |
                         (version_field(python->version, 2) & 0xff) << 8 | 0xf0);
    if (text_eq(name, "platform"))
        return value_text(python->image->pe                ? "win32"
                          : python->image->macho           ? "darwin"
                          : python_at_least(python, "3.3") ? "linux"
                                                           : "linux2");
    if (text_eq(name, "maxsize"))
        return value_int(image_is_wide(python->image) ? INT64_MAX : INT32_MAX);
    if (text_eq(name, "byteorder"))
        return value_text(python->image->elf.file.big_endian ? "big" : "little");
    if (text_among(name, "prefix exec_prefix"))
        return value_text(python->prefix);
    if (text_among(name, "base_prefix base_exec_prefix"))
        return value_text(python->base_prefix);
    if (text_eq(name, "executable"))
        return value_text(python->executable);
    if (text_among(name, "meta_path path_hooks"))
        module_may_hook(scan);
    return text_eq(name, "path") ? scan->sys_path : UNKNOWN;
}

/* os.sep stays unknown: the scan's own paths have slashes, so either value would mislead some code. */
static struct value windows_constant(const char *name)
{
    return value_text(text_eq(name, "os.name") ? "nt" : text_eq(name, "os.pathsep") ? ";" : NULL);
}

static struct value system_constant(const struct scan *scan, const char *name)
{
    if (scan->fs->windows && (text_among(name, "os.name os.pathsep os.sep os.path.sep") || text_has(name, ".RTLD_")))
        return windows_constant(name);
    static const struct {
        const char *name;
        struct value value;
    } constants[] = {
        {"os.name", {VALUE_TEXT, .text = "posix"}},
        {"os.sep", {VALUE_TEXT, .text = "/"}},
        {"os.path.sep", {VALUE_TEXT, .text = "/"}},
        {"os.pathsep", {VALUE_TEXT, .text = ":"}},
        {"os.pardir", {VALUE_TEXT, .text = ".."}},
        {"os.path.pardir", {VALUE_TEXT, .text = ".."}},
        {"sys.implementation.name", {VALUE_TEXT, .text = "cpython"}},
        {".RTLD_LOCAL", {VALUE_INT, .number = 0}},
        {".DEFAULT_MODE", {VALUE_INT, .number = 0}},
        {".RTLD_LAZY", {VALUE_INT, .number = DLOPEN_LAZY}},
        {".RTLD_NOW", {VALUE_INT, .number = DLOPEN_NOW}},
        {".RTLD_NOLOAD", {VALUE_INT, .number = DLOPEN_NO_LOAD}},
        {".RTLD_GLOBAL", {VALUE_INT, .number = DLOPEN_GLOBAL}},
    };
    for (size_t i = 0; i < countof(constants); i++)
        if (*constants[i].name == '.' ? text_ends(name, constants[i].name) : text_eq(name, constants[i].name))
            return constants[i].value;
    return UNKNOWN;
}

bool native_attribute(struct scan *scan, const char *owner, struct str name, struct value *value)
{
    static const char containers[] = "os.path os.environ sys.modules sys.builtin_module_names sys.implementation "
                                     "ctypes.cdll ctypes.pydll ctypes.windll";
    char full[NATIVE_NAME_LIMIT];
    struct str top = str_of(owner);
    if (!str_among(str_cut(&top, '.'),
                   "os sys posixpath ntpath ctypes importlib imp platform glob pathlib site pkgutil DLFCN "
                   "copy sysconfig loader globals()"))
        return false;
    owner = text_eq(owner, scan->fs->windows ? "ntpath" : "posixpath") ? "os.path" : owner;
    size_t len = strlen(owner);
    if (len + name.len + 2 > sizeof full || !name.len)
        return false;
    memcpy(full, owner, len);
    full[len] = '.';
    memcpy(full + len + 1, name.ptr, name.len);
    full[len + 1 + name.len] = '\0';
    if (native_absent(scan, owner, name))
        return false;
    const struct native *native = native_named(str_of(full));
    /* Whether or not site ran as Python started, importing it later adds nothing to sys.path. */
    bool in_site = scan->frame && scan->frame->module->in_stdlib && text_eq(scan->frame->module->name, "site");
    if (text_eq(full, "importlib.machinery.EXTENSION_SUFFIXES"))
        *value = value_names(scan->arena, scan->python->suffixes);
    else if (in_site && text_eq(full, "sys.flags.no_site"))
        *value = value_bool(true);
    else if (native || text_among(full, containers) || (in_site && text_eq(full, "sys.flags")))
        *value = value_native(native ? native->name : text_copy(scan->arena, str_of(full)));
    else
        *value = text_eq(owner, "sys") ? interpreter_constant(scan, full + len + 1) : system_constant(scan, full);
    return value->kind != VALUE_UNKNOWN;
}

bool native_absent(const struct scan *scan, const char *module, struct str name)
{
    bool windows = scan->fs->windows;
    if (text_eq(module, "sys"))
        return str_among(name, "frozen _MEIPASS pypy_version_info gettotalrefcount getandroidapilevel") ||
               str_among(name, windows ? "getdlopenflags setdlopenflags" : "getwindowsversion");
    if (text_eq(module, "os") && str_is(name, "add_dll_directory"))
        return !windows || !python_at_least(scan->python, "3.8");
    if (text_eq(module, "os"))
        return str_starts(name, "RTLD_") && (windows || !python_at_least(scan->python, "3.3"));
    return text_eq(module, "ctypes") && !windows && str_among(name, "windll WinDLL");
}
