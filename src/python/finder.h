/* From a module's name to its file: FileFinder in importlib/_bootstrap_external.py. */
#ifndef WHYLOAD_PYTHON_FINDER_H
#define WHYLOAD_PYTHON_FINDER_H

#include "python/interpreter.h"

enum module_kind {
    MODULE_ABSENT,
    MODULE_SOURCE,
    MODULE_EXTENSION,
    MODULE_NAMESPACE,
    MODULE_OPAQUE, /* built in, bytecode only, or made by code: it exists and cannot be read */
};

struct module_file {
    enum module_kind kind;
    const char *path;
    const char *entry; /* the searched directory that holds it */
    names directories; /* a package's __path__; empty for a plain module */
};

/* `name` is one part of a dotted name. */
struct module_file finder_find(const struct python *python, names directories, struct str name);
/* Extension files for `name` that this Python does not see, because their tag is another's. */
names finder_other_extensions(const struct python *python, names directories, struct str name);
/* Whether any file has that name before its first dot, other than a stub. */
bool finder_holds_stem(const struct python *python, names directories, struct str name);
/* The module's name if `file_name` ends in one of this Python's extension suffixes, else empty. */
struct str finder_extension_name(const struct python *python, const char *file_name);
/* Whether its name has the tag of another Python. */
bool finder_is_for_another(const struct python *python, const char *file_name);
/* The first part of a dotted name. */
const char *module_top_name(struct arena *arena, const char *name);

#endif
