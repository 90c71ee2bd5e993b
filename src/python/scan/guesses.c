/* Imports that no statement spells out. Being guesses, they never make an error. */
#include "python/scan/frame.h"

enum { DATA_LIMIT = 2 << 20, GUESSED_NAME_LIMIT = 128, SIBLING_LIMIT = 8 };

static void import_if_present(struct scan *scan, const char *name)
{
    const char *dot = strchr(name, '.');
    const struct value *top = map_get(&scan->by_name, (struct str){name, dot ? (size_t)(dot - name) : strlen(name)});
    if (!top || top->kind != VALUE_MODULE || scan_find(scan, name))
        return;
    import_module(scan, name, false);
    scan->raising = false;
}

static bool is_dotted_name(struct str text)
{
    for (size_t i = 0; i < text.len; i++)
        if (text.ptr[i] & 0x80 || (!is_name_char(text.ptr[i]) && (text.ptr[i] != '.' || !i || i + 1 == text.len)))
            return false;
    return true;
}

static void guess_name(struct scan *scan, const struct module *extension, struct str text, bool relative)
{
    bool dotted = memchr(text.ptr, '.', text.len);
    if (text.len > GUESSED_NAME_LIMIT || (!dotted && !relative) || !is_dotted_name(text))
        return;
    struct str rest = text;
    if (dotted && map_get(&scan->by_name, str_cut(&rest, '.'))) {
        import_if_present(scan, text_copy(scan->arena, text));
        return;
    }
    const struct module *package = scan_find(scan, extension->package);
    if (!dotted && package && finder_find(scan->python, package->file.folders, text).kind == MODULE_EXTENSION)
        import_if_present(scan, text_concat(scan->arena, str_of(package->name), ".", text));
}

/* Native code imports by name too, and the names lie in its read-only data. Cython's may be relative. */
void guess_extension_imports(struct scan *scan, const struct module *extension, const struct image *image)
{
    struct str symbols = bytes_str(bytes_slice(image_symbol_names(image), 0, DATA_LIMIT));
    struct str data = bytes_str(image_constants(image));
    if (data.len > DATA_LIMIT || !str_has(symbols, "PyImport_Import"))
        return;
    bool cython = str_has(symbols, "__pyx_module_is_main");
    struct context outer = scan->context;
    scan->context.deferred = scan->context.doubt_nearby = true;
    while (data.len) {
        struct str text = str_cut(&data, '\0');
        if (text.len > 2)
            guess_name(scan, extension, text, cython);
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
