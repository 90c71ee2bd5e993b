#include "python/scan/frame.h"

enum { STEP_LIMIT = 5000000, MEMORY_LIMIT = 256 << 20, LARGE_PROGRAM = 150 /* modules */ };

#define SEARCH_LIMIT ((uint64_t)2 << 30)

bool may_search(struct scan *scan, size_t bytes)
{
    scan->searches_left = bytes < scan->searches_left ? scan->searches_left - bytes : 0;
    return scan->searches_left;
}

struct module *scan_find(const struct scan *scan, const char *name)
{
    const struct value *found = map_get(&scan->by_name, str_of(name));
    return found && found->kind == VALUE_MODULE && !found->module->failed ? found->module : NULL;
}

names scan_sys_path(const struct scan *scan)
{
    names directories = {0};
    vec_each (entry, scan->sys_path.list->items)
        if (value_string(*entry) && !text_eq(entry->text, scan->hidden_entry))
            vec_push(scan->arena, &directories, *entry->text == '/' ? entry->text : fs_absolute(scan->fs, entry->text));
    return directories;
}

static struct module *main_module(struct scan *scan, const struct outline *outline)
{
    struct module *module = module_new(
        scan, "__main__", (struct module_file){.kind = MODULE_SOURCE, .path = outline ? outline->path : NULL});
    module->outline = outline;
    module->in_stdlib = false;
    return module;
}

/* Python reports what these raise, and starts all the same. */
static void run_startup(struct scan *scan, const char *path, const char *code)
{
    struct context outer = scan->context;
    struct module *module = main_module(scan, outline_of_text(scan->python, path, str_of(code)));
    scan->context.caught = scan->context.caught_nearby = ALL_EXCEPTIONS;
    module_run(scan, module);
    scan->context = outer;
    scan->raising = false;
}

struct scan *scan_start(struct arena *arena, struct python *python, const struct environment *environment,
                        struct scan_hooks hooks, const char *directory, const char *hidden_entry)
{
    struct scan *scan = arena_new(arena, struct scan);
    *scan = (struct scan){.arena = arena,
                          .python = python,
                          .fs = python->fs,
                          .environment = environment,
                          .hooks = hooks,
                          .unpacked.arena = arena,
                          .ahead = read_ahead_new(python),
                          .hidden_entry = hidden_entry,
                          .sys_path = value_names(arena, python->path),
                          .dlopen_flags = DLOPEN_NOW,
                          .frame = arena_new(arena, struct frame),
                          .steps_left = STEP_LIMIT,
                          .searches_left = SEARCH_LIMIT,
                          .memory_limit = arena->total + MEMORY_LIMIT};
    scan->site.module = scan->frame->module = main_module(scan, NULL);
    scan->frame->scope = &scan->site.module->scope;
    vec_each (line, python->startup_lines)
        run_startup(scan, line->path, line->code);
    bool sure = true;
    if (module_locate(scan, "sitecustomize", &sure).kind)
        run_startup(scan, "sitecustomize", "import sitecustomize");
    if (directory) {
        struct arguments arguments = {.values = {value_int(0), value_text(directory)}, .count = 2};
        method_call(scan, scan->sys_path, str_of("insert"), &arguments);
    }
    scan->startup_modules = scan->modules.len;
    return scan;
}

void scan_module(struct scan *scan, const char *name)
{
    import_module(scan, name, true);
    scan->raising = false;
}

void scan_script(struct scan *scan, const struct outline *script)
{
    struct module *module = main_module(scan, script);
    scan->in_script = module->is_script = true;
    module_run(scan, module);
    scan->in_script = false;
    scan->raising = false;
}

static void follow_inner_imports(struct scan *scan, struct module *module)
{
    struct outline imports = {.lines = module->outline->inner_imports};
    struct frame frame = {.module = module, .outline = &imports, .scope = arena_new(scan->arena, struct scope)};
    struct frame *outer = scan->frame;
    struct site site = scan->site;
    scan->frame = &frame;
    scan->site = (struct site){module, module->outline, NULL};
    for (size_t i = 0; i < imports.lines.len; i++) {
        scan->shallow = module->in_stdlib || (scan->modules.len > LARGE_PROGRAM && !text_eq(module->name, "__main__"));
        run_block(scan, i, i + 1);
        scan->raising = false;
    }
    /* A wrapper may open its library at the first use of an attribute. */
    if (module->outline->opens_libraries && !module->has_opened_library)
        guess_unknown_library(scan);
    scan->frame = outer;
    scan->site = site;
}

/* Following all of them would triple the reading, so in a large program only those of extensions are. */
void scan_finish(struct scan *scan)
{
    if (!scan->steps_left)
        event_note(scan, STEP_UNREAD, "the program has more code than whyload reads");
    prove_lacks(scan);
    struct context outer = scan->context;
    scan->context = (struct context){.deferred = true, .doubt_nearby = true};
    for (size_t i = scan->startup_modules, count = scan->modules.len; i < count; i++) {
        struct module *module = scan->modules.items[i];
        if (module->outline && !module->failed)
            follow_inner_imports(scan, module);
    }
    if (scan->modules.len > LARGE_PROGRAM)
        event_note(scan, STEP_PASSED_OVER,
                   "the program has over 150 modules, so most imports inside functions were not checked");
    scan->context = outer;
    scan->shallow = false;
    read_ahead_stop(scan->ahead);
}

void scan_leave_digests(const struct scan *scan)
{
    vec_each (each, scan->modules) {
        const struct module *module = *each;
        bool whole =
            !module->failed && !module->hooks_imports && !module->caught && !module->lacks_something &&
            (module->in_stdlib || module->escapes & 1u << EXCEPTION_OTHER || module->file.kind == MODULE_EXTENSION);
        if (whole && module->file.path && !text_eq(module->name, "__main__") &&
            !map_get(scan->digests, str_of(module->file.path)))
            *map_at(scan->arena, scan->digests, str_of(module->file.path)) = (void *)module;
    }
}
