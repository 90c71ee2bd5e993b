/* ROCm's SDK wheels: preload_libraries in rocm_sdk/__init__.py, over the table in rocm_sdk/_dist_info.py. */
#include "packages/loads.h"

struct sdk_library {
    const char *directory, *pattern;
};

/* A row is LibraryEntry(short name, package, pattern for Linux, pattern for Windows[, directory on Linux]). A library
 * that a system lacks has an empty pattern. */
static struct sdk_library library_named(const struct model *m, struct str rows, const char *name)
{
    bool windows = m->fs->windows;
    for (struct str rest = rows; (rest = str_after(rest, "LibraryEntry(")).ptr;) {
        struct str row = rest;
        names cells = literals_quoted(m->arena, str_cut(&row, ')'));
        if (cells.len >= 4 && text_eq(cells.items[0], name))
            return (struct sdk_library){windows         ? "bin"
                                        : cells.len > 4 ? cells.items[4]
                                                        : "lib",
                                        cells.items[2 + windows]};
    }
    /* Without a row, the name is that of the file but for capitals. */
    struct buffer pattern = {.arena = m->arena};
    for (const char *c = name; *c; c++)
        buffer_format(&pattern, *c >= 'a' && *c <= 'z' ? "[%c%c]" : "%c", *c, *c - 'a' + 'A');
    return (struct sdk_library){windows ? "bin" : "lib",
                                text_format(m->arena, windows ? "%s*.dll" : "lib%s.so.?", buffer_text(&pattern))};
}

void rocm_sdk_preload(const struct model *m, names short_names)
{
    names entries = scan_sys_path(m->scan), own = finder_find(m->plan->python, entries, str_of("rocm_sdk")).directories;
    struct str rows = own.len ? fs_text(m->fs, path_join(m->arena, own.items[0], "_dist_info.py")) : str_of("");
    vec_each (name, short_names) {
        struct sdk_library library = library_named(m, rows, *name);
        names found = {0};
        vec_each (entry, entries)
            if (!found.len && *library.pattern)
                found = fs_glob(m->fs, *entry,
                                text_format(m->arena, "_rocm_sdk_*/%s/%s", library.directory, library.pattern));
        if (found.len && !m->scan->raising)
            scan_open_library(m->scan, found.items[0], true, false);
    }
}
