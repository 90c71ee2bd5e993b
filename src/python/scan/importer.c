/* Finding a module and running it: importlib/_bootstrap.py. */
#include "python/scan/frame.h"
#include "python/scan/lacks.h"

enum { RETRY_LIMIT = 8, MODULE_LIMIT = 50000 };

static void set_name(struct scan *scan, struct module *module, const char *name, struct value value)
{
    scope_set(scan->arena, &module->scope, str_of(name), value, false);
}

static const char *parent_name(struct scan *scan, const char *name)
{
    const char *dot = strrchr(name, '.');
    return text_copy(scan->arena, (struct str){name, dot ? (size_t)(dot - name) : 0});
}

struct module *module_parent(struct scan *scan, const struct module *module)
{
    const char *dot = strrchr(module->name, '.');
    const struct value *found =
        dot ? map_get(&scan->by_name, (struct str){module->name, (size_t)(dot - module->name)}) : NULL;
    return found && found->kind == VALUE_MODULE && !found->module->failed &&
                   strlen(found->module->name) < strlen(module->name)
               ? found->module
               : NULL;
}

void module_open(struct module *module)
{
    module->scope.open = true;
    module->makes_names = TRUTH_YES;
}

struct module *module_new(struct scan *scan, const char *name, struct module_file file)
{
    struct module *module = arena_new(scan->arena, struct module);
    module->name = name;
    module->package = file.directories.len ? name : parent_name(scan, name);
    module->file = file;
    struct module *parent = module_parent(scan, module);
    module->root = parent && parent->root->file.kind != MODULE_NAMESPACE ? parent->root : module;
    module->makes_names = TRUTH_UNKNOWN;
    module->imported_at = scan->site;
    module->in_stdlib = file.path ? python_in_stdlib(scan->python, file.path) : file.kind == MODULE_OPAQUE;
    module->scope.open = file.kind == MODULE_EXTENSION || file.kind == MODULE_OPAQUE;
    set_name(scan, module, "__name__", value_text(name));
    set_name(scan, module, "__package__", python_at_least(scan->python, "3") ? value_text(module->package) : UNKNOWN);
    set_name(scan, module, "__file__", value_text(file.path));
    if (file.directories.len)
        set_name(scan, module, "__path__", value_names(scan->arena, file.directories));
    return module;
}

static const struct module *digest_of(const struct scan *scan, const struct module *module)
{
    return scan->digests && module->file.path ? map_get(scan->digests, str_of(module->file.path)) : NULL;
}

struct module *module_as_read(const struct scan *scan, struct module *module)
{
    struct module *earlier = !module->outline ? (struct module *)digest_of(scan, module) : NULL;
    return earlier ? earlier : module;
}

static void run_digest(struct scan *scan, struct module *module, const struct module *digest)
{
    struct context outer = scan->context;
    module->scope.open = true;
    for (size_t i = 0; i < digest->effects.len && !scan->raising && scan->depth < SCAN_DEPTH_LIMIT; i++) {
        const struct effect *effect = &digest->effects.items[i];
        unsigned caught = effect->module ? ALL_EXCEPTIONS & ~effect->escapes : 0;
        scan->context.caught |= caught;
        scan->context.caught_nearby |= caught;
        scan->depth++;
        if (effect->module)
            import_module(scan, effect->module->name, false);
        else
            event_attempt(scan, *effect->event);
        scan->depth--;
        scan->raising &= !(caught & 1u << scan->exception);
        scan->context = outer;
    }
}

/* mypyc and Cython may leave the source beside what they have made of it. */
static bool guess_from_source(struct scan *scan, struct module *module)
{
    const char *path = module->file.path, *name = path_name(path);
    const char *source = text_format(scan->arena, "%.*s.py", (int)(name - path + strcspn(name, ".")), path);
    const struct file *directory = fs_find(scan->fs, path_directory(scan->arena, path), NULL);
    if (scan->context.deferred || !directory || !map_get(&directory->children, str_of(path_name(source))) ||
        !fs_is_file(scan->fs, source))
        return false;
    struct context outer = scan->context;
    const struct outline *outline = read_ahead_outline(scan->ahead, source);
    /* A stub that only loads the extension of its own name says nothing of it. */
    if (outline->lines.len < 4)
        return false;
    module->outline = outline;
    scan->context.guessed = scan->context.doubt_nearby = true;
    run_frame(scan, &(struct frame){.module = module, .outline = module->outline, .scope = &module->scope});
    scan->context = outer;
    scan->raising = false;
    return true;
}

static void open_extension(struct scan *scan, struct module *module)
{
    const char *path = module->file.path;
    struct event *event =
        event_attempt(scan, (struct event){.kind = STEP_EXTENSION,
                                           .name = strchr(path, '/') ? path : text_format(scan->arena, "./%s", path),
                                           .module_name = module->name,
                                           .global = scan->dlopen_flags & DLOPEN_GLOBAL,
                                           .lazy = !(scan->dlopen_flags & DLOPEN_NOW)});
    if (event->failed || !event->image)
        return;
    module->image = event->image;
    scan->blind |= !module->in_stdlib;
    if (!module->in_stdlib && !digest_of(scan, module) && !guess_from_source(scan, module))
        guess_extension_imports(scan, module, event->image);
    /* Hardly anything links against an extension, so its pages are done with. */
    image_forget(event->image);
}

static void run_source(struct scan *scan, struct module *module)
{
    if (!module->outline)
        module->outline = read_ahead_outline(scan->ahead, module->file.path);
    map_reserve(scan->arena, &module->scope.names, module->outline->lines.len * 3 / 4);
    struct frame frame = {.module = module, .outline = module->outline, .scope = &module->scope};
    if (module->outline->unreadable || module->outline->flaw)
        event_note(scan, STEP_UNREAD,
                   text_format(scan->arena, "%s cannot be read as Python%s%s", fs_spelt(scan->fs, module->file.path),
                               module->outline->flaw ? ": " : "", module->outline->flaw ? module->outline->flaw : ""));
    run_frame(scan, &frame);
    if (module->is_script && !scan->raising)
        run_escaped_functions(scan, &frame);
}

/* A standard library of bytecode cannot be read, but its wrappers are named after their extensions. */
static void import_wrapped_extension(struct scan *scan, const struct module *module)
{
    const char *name = text_format(scan->arena, "_%s", module->name);
    struct context outer = scan->context;
    bool sure = true;
    if (strchr(name, '.') || module_locate(scan, name, &sure).kind != MODULE_EXTENSION)
        return;
    bool optional = !text_among(module->name, "bz2 ctypes lzma socket sqlite3 ssl");
    if (optional)
        scan->context.caught = scan->context.caught_nearby = ALL_EXCEPTIONS;
    import_module(scan, name, false);
    scan->context = outer;
    scan->raising &= !optional;
}

/* Generated code imports from one module in thousands of statements running. */
static void add_import_effect(struct scan *scan, struct module *imported)
{
    struct module *importer = scan->site.module;
    unsigned escapes = escaping_nearby(scan);
    const struct effect *last = importer->effects.len ? &vec_last(importer->effects) : NULL;
    if (escapes && !(last && last->module == imported && last->escapes == escapes))
        vec_push(scan->arena, &importer->effects, {.module = imported, .escapes = escapes});
}

void module_run(struct scan *scan, struct module *module)
{
    struct context outer = scan->context;
    struct site site = scan->site;
    struct event *handling = scan->handling;
    unsigned calls = scan->calls;
    uint32_t origin = scan->origin;
    struct version_test *test = scan->test;
    scan->test = NULL;
    add_import_effect(scan, module);
    vec_push(scan->arena, &scan->modules, module);
    module->escapes = escaping(scan);
    scan->context.caught_nearby = scan->context.tested = scan->calls = 0;
    scan->context.doubt_nearby = false;
    scan->handling = NULL;
    scan->site.module = module;
    scan->effects++;
    if (module->file.kind == MODULE_EXTENSION)
        open_extension(scan, module);
    else if (digest_of(scan, module))
        run_digest(scan, module, digest_of(scan, module));
    else if (module->file.kind == MODULE_SOURCE)
        run_source(scan, module);
    else if (module->in_stdlib && module->file.path)
        import_wrapped_extension(scan, module);
    module->failed = scan->raising;
    module->globals_loose = true;
    scan->context = outer;
    scan->site = site;
    scan->handling = handling;
    scan->calls = calls;
    scan->origin = origin;
    scan->test = test;
}

void module_may_hook(struct scan *scan)
{
    struct module *module = scan->frame->module;
    if (!module->in_stdlib && !module->hooks_imports)
        vec_push(scan->arena, &scan->hook_modules, module);
    module->hooks_imports = true;
}

void module_register(struct scan *scan, const char *name, struct value value)
{
    if (!name) {
        module_may_hook(scan);
        return;
    }
    void **slot = map_at(scan->arena, &scan->by_name, str_of(name));
    /* A module that replaces itself with an object mostly passes its names on. */
    if (*slot && value.kind != VALUE_MODULE && ((struct value *)*slot)->kind == VALUE_MODULE) {
        struct module *replaced = ((struct value *)*slot)->module;
        replaced->scope.open = true;
        if (value.kind == VALUE_INSTANCE && replaced == scan->frame->module && !replaced->stand_in.kind)
            replaced->stand_in = value;
        else
            module_open(replaced);
        return;
    }
    struct value *kept = *slot = arena_new(scan->arena, struct value);
    *kept = value.kind == VALUE_MODULE ? value : UNKNOWN;
}

/* What was built may lie in site-packages, where it passes for a namespace. */
static struct module_file locate_editable(struct scan *scan, const char *name, struct module_file built)
{
    const char *path = map_get(&scan->python->editables, str_of(name));
    if (!path)
        return built;
    struct str stem = str_of(path_name(path));
    struct module_file file =
        finder_find(scan->python, names_of(scan->arena, path_directory(scan->arena, path)), str_cut(&stem, '.'));
    if (file.directories.len)
        names_extend(scan->arena, &file.directories, built.directories);
    return file.kind ? file : built;
}

/* Without the interpreter's own table, what is built into it can only be guessed. */
static bool is_built_in(const struct scan *scan, const char *name)
{
    return map_get(&scan->python->builtin_modules, str_of(name)) ||
           text_among(name, "sys __main__ _frozen_importlib _frozen_importlib_external");
}

static bool may_be_standard(const struct scan *scan, const char *name)
{
    static const char common[] =
        "os ctypes importlib imp platform glob pathlib site pkgutil typing __future__ time math "
        "builtins __builtin__ itertools errno gc marshal atexit posix pwd thread zipimport "
        "nt msvcrt winreg faulthandler array binascii cmath fcntl grp mmap pyexpat readline resource select syslog "
        "termios unicodedata zlib";
    return !scan->python->builtin_modules.len &&
           (*name == '_' || scan->frame->module->in_stdlib || text_among(name, common));
}

/* What a submodule of an installed package adds, such as a temporary directory, is for that package's own imports. */
void note_path_entries(struct scan *scan, struct value entries, bool in_front)
{
    struct module *module = scan->site.module;
    bool known = true;
    if (!value_string(entries))
        value_texts(scan->arena, entries, &known);
    scan->frame->module->root->reorders_path |= in_front;
    if (!known && module != module->root && text_has(module->file.path, "-packages/"))
        module->root->hides_path = true;
    else if (!known)
        scan->path_unknown = true;
}

struct value copy_list(struct scan *scan, struct value list)
{
    struct value copy = value_list(scan->arena);
    list_extend(scan->arena, copy.list, list);
    if (list.kind == VALUE_LIST && list.list == scan->sys_path.list && !scan->path_unknown)
        copy.list->path_len = copy.list->items.len;
    return copy;
}

bool restore_path(struct scan *scan, struct value value)
{
    if (value.kind != VALUE_LIST || !value.list->path_len || value.list->path_len != value.list->items.len ||
        scan->context.doubt_nearby)
        return false;
    struct list *path = scan->sys_path.list;
    *path = (struct list){0};
    list_extend(scan->arena, path, value);
    scan->path_unknown = false;
    return true;
}

static names search_directories(struct scan *scan, const char *name, bool *sure)
{
    if (!strchr(name, '.')) {
        *sure &= !scan->path_unknown && !scan->site.module->root->hides_path && !scan->frame->module->root->hides_path;
        *sure &= scan->sys_path.list->items.len < LIST_LIMIT;
        return scan_sys_path(scan);
    }
    const struct module *parent = scan_find(scan, parent_name(scan, name));
    /* A namespace package looks for its directories again whenever sys.path has changed. */
    if (parent && parent->file.kind == MODULE_NAMESPACE && !parent->scope.open) {
        struct module_file now = module_locate(scan, parent->name, sure);
        if (now.kind == MODULE_NAMESPACE && now.directories.len > parent->file.directories.len)
            return now.directories;
    }
    const struct value *path = parent ? scope_get(&parent->scope, str_of("__path__")) : NULL;
    bool whole = true;
    names directories = value_texts(scan->arena, path ? *path : UNKNOWN, &whole);
    if (!whole && parent)
        names_extend(scan->arena, &directories, parent->file.directories);
    *sure &= whole && !parent->scope.open;
    return directories;
}

struct module_file module_locate(struct scan *scan, const char *name, bool *sure)
{
    const char *dot = strrchr(name, '.');
    if (!dot && is_built_in(scan, name))
        return (struct module_file){.kind = MODULE_OPAQUE};
    struct module_file file =
        finder_find(scan->python, search_directories(scan, name, sure), str_of(dot ? dot + 1 : name));
    if (file.kind == MODULE_ABSENT || file.kind == MODULE_NAMESPACE)
        file = locate_editable(scan, name, file);
    if (!file.kind && !dot && (may_be_standard(scan, name) || names_has(&scan->python->supplied, name)))
        file.kind = MODULE_OPAQUE;
    return file;
}

/* An import hook may supply anything, but in practice each serves a few names, which its source spells out. */
bool hook_may_supply(struct scan *scan, const char *name)
{
    vec_each (hook, scan->hook_modules) {
        struct str source = (*hook)->outline ? outline_source(scan->fs, (*hook)->outline) : (struct str){0};
        if (!source.len || source_quotes(source, str_of(name)) ||
            text_has(text_lower(scan->arena, (*hook)->name), "editable"))
            return true;
    }
    return false;
}

bool hook_spells(struct scan *scan, const struct module *module)
{
    vec_each (hook, scan->hook_modules)
        if ((*hook)->outline && (*hook)->root != module->root &&
            source_quotes(outline_source(scan->fs, (*hook)->outline), str_of(module->name)))
            return true;
    return false;
}

void module_note_absent(struct scan *scan, const char *name, names searched)
{
    if (searched.len && escaping(scan) & 1u << EXCEPTION_IMPORT)
        event_note(scan, STEP_NO_FILE, name)->searched = searched;
}

bool module_is_wanting(struct scan *scan, const char *name, names searched)
{
    struct str last = str_of(strrchr(name, '.') ? strrchr(name, '.') + 1 : name);
    if (!searched.len || finder_other_extensions(scan->python, searched, last).len)
        return searched.len;
    const struct module *top = scan_find(scan, module_top_name(scan->arena, name));
    if (top && top->in_stdlib)
        return python_needed_for(scan->python, name);
    if (text_has(searched.items[0], "-packages/"))
        return top && scan->hooks.is_lost(scan->hooks.context, top, searched, last);
    /* A checkout that was never built holds the extension's source, unless a hook builds it on test. */
    names endings =
        names_words(scan->arena, strchr(name, '.') && !scan->hook_modules.len ? ".pyx .c .cc .cpp .cu" : "");
    vec_each (ending, endings)
        if (fs_is_file(scan->fs, text_format(scan->arena, "%s/%.*s%s", searched.items[0], STR_ARG(last), *ending)))
            return true;
    return false;
}

void note_asked(struct scan *scan, const char *module, struct str name, bool as_attribute)
{
    const struct module *asker = scan->frame->module;
    if (!scan->in_script || !(escaping(scan) & 1u << EXCEPTION_IMPORT) || asker->in_stdlib ||
        text_has(asker->file.path, "-packages/"))
        return;
    event_record(scan, (struct event){.kind = STEP_ASKED,
                                      .name = text_copy(scan->arena, str_of(module)),
                                      .symbol = name.len ? text_copy(scan->arena, name) : NULL,
                                      .lazy = as_attribute,
                                      .site = scan->site});
}

/* A person's own plain module has no submodules, unless it makes them. */
static bool is_no_package(struct scan *scan, const char *name)
{
    const struct module *module = strchr(name, '.') ? NULL : scan_find(scan, name);
    if (!module || !module->outline || module->file.directories.len || module->in_stdlib || module->scope.open ||
        text_has(module->file.path, "-packages/"))
        return false;
    struct str source = outline_source(scan->fs, module->outline);
    return may_search(scan, source.len) && !str_has(source, "modules") && !str_has(source, "__path__") &&
           !module->hooks_imports;
}

/* Many submodules have no file (os.path, six.moves), so one is missed only if there are signs that it should have one.
 */
static void report_missing(struct scan *scan, const char *name, bool sure, bool named_by_user)
{
    const char *dot = strrchr(name, '.');
    bool ignored = true;
    names searched = search_directories(scan, name, &ignored);
    if (dot && is_no_package(scan, parent_name(scan, name)) && !hook_may_supply(scan, name)) {
        event_attempt(scan, (struct event){.kind = STEP_NO_MODULE, .name = name, .searched = scan_sys_path(scan)});
        return;
    }
    bool wanting = module_is_wanting(scan, name, searched);
    if (dot && !wanting && !(named_by_user && searched.len)) {
        size_t before = scan->events.len;
        module_note_absent(scan, name, searched);
        if (scan->events.len > before)
            vec_last(scan->events)->unsure =
                sure && escaping(scan) & 1u << EXCEPTION_NO_MODULE && !hook_may_supply(scan, name);
        struct module *parent = scan_find(scan, parent_name(scan, name));
        if (parent)
            want_name(scan, WANT_MODULE, parent, str_of(dot + 1));
        scan->fileless += searched.len != 0;
        scan->frame->import_risks++;
        return;
    }
    struct event missing = {.kind = STEP_NO_MODULE, .name = name, .searched = searched};
    if (wanting || (sure && !hook_may_supply(scan, name))) {
        event_attempt(scan, missing);
        return;
    }
    missing.unsure = escaping(scan) & 1u << EXCEPTION_NO_MODULE;
    struct doubt saved = doubt_begin(scan);
    event_attempt(scan, missing);
    doubt_end(scan, saved);
}

static struct value import_again(struct scan *scan, struct module *earlier)
{
    add_import_effect(scan, earlier);
    event_replay(scan, earlier, escaping(scan));
    scan->frame->import_risks += earlier->failed;
    return value_module(earlier);
}

static struct value import_one(struct scan *scan, const char *name, bool named_by_user)
{
    const struct value *known = map_get(&scan->by_name, str_of(name));
    struct module *earlier = known && known->kind == VALUE_MODULE ? known->module : NULL;
    if (known && !earlier)
        return UNKNOWN;
    if (earlier && (!earlier->failed || earlier->failures >= RETRY_LIMIT))
        return import_again(scan, earlier);
    bool sure = true;
    scan->hooks.importing(scan->hooks.context, scan, name);
    struct module_file file = module_locate(scan, name, &sure);
    if (!file.kind && !scan->shallow)
        report_missing(scan, name, sure, named_by_user);
    if (!file.kind || (scan->shallow && file.kind != MODULE_EXTENSION))
        return UNKNOWN;
    if (scan->modules.len >= MODULE_LIMIT) {
        event_note(scan, STEP_UNREAD, "the program imports more modules than whyload reads");
        return UNKNOWN;
    }
    /* A directory that is left where a file has gone passes for a namespace package. */
    if (file.kind == MODULE_NAMESPACE && strchr(name, '.'))
        module_note_absent(scan, name, names_of(scan->arena, file.entry));
    struct module *module = module_new(scan, text_copy(scan->arena, str_of(name)), file);
    module->failures = earlier ? earlier->failures + 1 : 0;
    module_register(scan, module->name, value_module(module));
    module_run(scan, module);
    const char *dot = strrchr(module->name, '.');
    struct module *parent = dot ? scan_find(scan, parent_name(scan, name)) : NULL;
    if (parent && !module->failed)
        set_name(scan, parent, dot + 1, value_module(module));
    return module->failed ? UNKNOWN : *(struct value *)map_get(&scan->by_name, str_of(name));
}

struct value import_module(struct scan *scan, const char *name, bool named_by_user)
{
    struct module *loaded = scan_find(scan, name);
    note_asked(scan, name, (struct str){0}, false);
    if (loaded && !(escaping(scan) & ~loaded->escapes))
        return import_again(scan, loaded);
    const char *dot = strrchr(name, '.');
    if (!dot)
        return import_one(scan, name, named_by_user);
    if (strlen(name) > 512)
        return UNKNOWN;
    struct value parent = import_module(scan, parent_name(scan, name), named_by_user), native = UNKNOWN;
    if (scan->raising || (parent.kind != VALUE_MODULE && !loaded))
        return UNKNOWN;
    if (!loaded && parent.module->in_stdlib && native_attribute(scan, parent.module->name, str_of(dot + 1), &native))
        return native;
    return import_one(scan, name, named_by_user);
}

const char *absolute_name(struct scan *scan, const char *name, const char *package)
{
    if (!name || *name != '.')
        return name && *name ? name : NULL;
    while (package && *package && *++name == '.')
        package = parent_name(scan, package);
    if (!package || !*package)
        return NULL;
    return *name ? text_concat(scan->arena, str_of(package), ".", str_of(name)) : package;
}
