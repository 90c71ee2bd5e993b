/* Loads by a name that the scan cannot work out. Being guesses, they never make an error. */
#include "binary/soname.h"
#include "python/scan/frame.h"

enum { SIBLING_LIMIT = 8 };

/* A package that computes a module's name is mostly choosing among the few extensions beside it. */
void guess_unknown_import(struct scan *scan)
{
    const struct module *module = scan->frame->module, *package = scan_find(scan, module->package);
    names siblings = {0};
    scan->frame->import_risks++;
    scan->blind = true;
    if (!package || module->in_stdlib)
        return;
    vec_each (directory, package->file.directories) {
        names listing = fs_list(scan->fs, *directory);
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

void guess_library(struct scan *scan, const char *path)
{
    struct context outer = scan->context;
    scan->context = (struct context){.deferred = true, .doubt_nearby = true};
    if (soname_is_library(path_name(path)) && fs_is_file(scan->fs, path))
        scan_open_library(scan, path, false, true);
    scan->context = outer;
}

/* A package that computes a library's path is mostly pointing at one of the few beside it. */
void guess_unknown_library(struct scan *scan)
{
    const struct module *package = scan_find(scan, scan->site.module->package);
    names beside = {0};
    if (package && !package->in_stdlib)
        vec_each (directory, package->file.directories)
            names_extend(scan->arena, &beside, fs_glob(scan->fs, *directory, "lib*.so"));
    for (size_t i = 0; i < beside.len && beside.len <= 2; i++)
        guess_library(scan, beside.items[i]);
}
