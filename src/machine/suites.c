#include "machine/suites.h"

#include "base/version.h"
#include "binary/soname.h"

/* avutil-59.dll is libavutil, as are libavutil.so.59 and libavutil.59.dylib. */
static const char *stem_of(struct arena *arena, const char *library)
{
    const char *name = path_name(library);
    if (!soname_is_dll(name))
        return text_copy(arena, soname_stem(name));
    return text_format(arena, "%s%.*s", text_starts(name, "lib") ? "" : "lib", (int)strcspn(name, "-."),
                       text_lower(arena, name));
}

const struct row *suite_of(struct machine *machine, const char *library)
{
    const char *stem = stem_of(machine->arena, library);
    vec_each (row, *machine_table(machine, "suites"))
        if (text_among(stem, row_get(row, "libraries")))
            return row;
    return NULL;
}

long suite_version(struct machine *machine, const char *library)
{
    struct arena *arena = machine->arena;
    const struct row *suite = suite_of(machine, library);
    const char *number = version_in(arena, str_of(path_name(library)), 1);
    if (!row_get(suite, "offsets") || !number)
        return 0;
    names stems = names_words(arena, row_get(suite, "libraries")),
          offsets = names_words(arena, row_get(suite, "offsets"));
    for (size_t i = 0; i < stems.len && i < offsets.len; i++) {
        long version = version_field(number, 0) - version_field(offsets.items[i], 0);
        if (text_eq(stems.items[i], stem_of(arena, library)) && is_digit(*offsets.items[i]))
            return version > 0 && version < 100 ? version : 0;
    }
    return 0;
}

names suite_versions(struct machine *machine, const struct row *suite, names libraries)
{
    names versions = {0};
    vec_each (library, libraries)
        if (suite_of(machine, *library) == suite && suite_version(machine, *library))
            names_add_once(machine->arena, &versions,
                           text_format(machine->arena, "%ld", suite_version(machine, *library)));
    versions_sort(&versions);
    return versions;
}

const char *suite_label(struct machine *machine, names libraries)
{
    const struct row *suite = suite_of(machine, libraries.items[0]);
    names versions = suite ? suite_versions(machine, suite, libraries) : (names){0};
    return versions.len
               ? text_format(machine->arena, "%s %s", row_get(suite, "title"),
                             text_replace(machine->arena, text_list(machine->arena, versions, 100), "and", "or"))
               : NULL;
}
