/* Imports that no statement spells out. Being guesses, they never make an error. */
#include "python/scan/frame.h"

enum { DATA_LIMIT = 2 << 20, GUESSED_NAME_LIMIT = 128, SIBLING_LIMIT = 8 };

static void import_guess(struct scan *scan, const char *name)
{
    if (!scan_find(scan, name))
        import_module(scan, name, false);
    scan->raising = false;
}

/* Whether every part of a dotted name is a file or a package, which no mere word in a message is likely to be. */
static struct module_file locate_guess(struct scan *scan, names folders, struct str name)
{
    struct module_file file = {0};
    while (name.len && (file = finder_find(scan->python, folders, str_cut(&name, '.'))).kind)
        folders = file.folders;
    return file;
}

static bool is_dotted_name(struct str text)
{
    for (size_t i = 0; i < text.len; i++)
        if (text.ptr[i] & 0x80 || (!is_name_char(text.ptr[i]) && (text.ptr[i] != '.' || !i || i + 1 == text.len)))
            return false;
    return true;
}

/* Nearly every string is no module's name, and one look into this set says so. */
static bool begins_like_a_module(struct scan *scan, names path, struct str text)
{
    for (size_t i = 0; i < path.len && !scan->has_top_names; i++) {
        names listing = fs_list(scan->fs, path.items[i]);
        vec_each (entry, listing)
            *map_at(scan->arena, &scan->top_names, (struct str){*entry, strcspn(*entry, ".")}) = scan;
    }
    scan->has_top_names = true;
    return map_get(&scan->top_names, str_cut(&text, '.'));
}

/* A single word counts only as a standard module or an extension: any other package's name may be there by chance. */
static void guess_name(struct scan *scan, const struct module *extension, names path, struct str text, bool relative)
{
    if (text.len > GUESSED_NAME_LIMIT || !is_dotted_name(text) || map_get(&scan->by_name, text))
        return;
    const struct module *package = relative ? scan_find(scan, extension->package) : NULL;
    if (package && locate_guess(scan, package->file.folders, text).kind == MODULE_EXTENSION) {
        import_guess(scan, text_concat(scan->arena, str_of(package->name), ".", text));
        return;
    }
    if (!begins_like_a_module(scan, path, text))
        return;
    struct module_file file = locate_guess(scan, path, text);
    if (file.path &&
        (memchr(text.ptr, '.', text.len) || file.kind == MODULE_EXTENSION ||
         (python_in_stdlib(scan->python, file.path) && !str_among(text, "test this site code trace profile"))))
        import_guess(scan, text_copy(scan->arena, text));
}

/* Native code imports by name too, and the names lie in its read-only data. Cython's may be relative. */
void guess_extension_imports(struct scan *scan, const struct module *extension, const struct image *image)
{
    struct str symbols = bytes_str(bytes_slice(image_symbol_names(image), 0, DATA_LIMIT));
    struct str data = bytes_str(image_constants(image));
    if (data.len > DATA_LIMIT || !str_has(symbols, "PyImport_Import"))
        return;
    names path = scan_sys_path(scan);
    bool cython = str_has(symbols, "__pyx_module_is_main");
    struct context outer = scan->context;
    scan->context.deferred = scan->context.doubt_nearby = true;
    while (data.len) {
        struct str text = str_cut(&data, '\0');
        if (text.len > 2)
            guess_name(scan, extension, path, text, cython);
    }
    scan->context = outer;
}

/* A package that computes a module's name is mostly choosing among the few extensions beside it. */
void guess_unknown_import(struct scan *scan)
{
    const struct module *module = scan->frame->module, *package = scan_find(scan, module->package);
    names siblings = {0};
    scan->frame->import_risks++;
    if (!package || module->in_stdlib)
        return;
    vec_each (folder, package->file.folders) {
        names listing = fs_list(scan->fs, *folder);
        vec_each (file, listing) {
            struct str name = finder_extension_name(scan->python, *file);
            if (name.len && !str_starts(name, "lib"))
                vec_push(scan->arena, &siblings, text_concat(scan->arena, str_of(package->name), ".", name));
        }
    }
    for (size_t i = 0; i < siblings.len && siblings.len <= SIBLING_LIMIT; i++) {
        struct doubt saved = doubt_begin(scan);
        import_module(scan, siblings.items[i], false);
        doubt_end(scan, saved);
    }
}

/* A package that computes a library's path is mostly pointing at one of the few beside it. */
void guess_unknown_library(struct scan *scan)
{
    const struct module *package = scan_find(scan, scan->site.module->package);
    names beside = {0};
    if (package && !package->in_stdlib)
        vec_each (folder, package->file.folders)
            names_extend(scan->arena, &beside, fs_glob(scan->fs, *folder, "lib*.so"));
    struct context outer = scan->context;
    scan->context = (struct context){.deferred = true, .doubt_nearby = true};
    for (size_t i = 0; i < beside.len && beside.len <= 2; i++)
        scan_open_library(scan, beside.items[i], false, true);
    scan->context = outer;
}
