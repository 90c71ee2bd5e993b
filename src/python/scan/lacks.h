/* Proving that a module does not have what another package wants of it. Whatever is in doubt, it may have. */
#ifndef WHYLOAD_PYTHON_SCAN_LACKS_H
#define WHYLOAD_PYTHON_SCAN_LACKS_H

#include "python/scan/frame.h"

/* A want that the provider's own file does not meet. */
struct suspicion {
    const struct want *want;
    struct module *provider; /* as it was read */
    bool refused;            /* its `__getattr__` has an error for this very name */
    bool needs_table;        /* its `__getattr__` serves the names in some table that the scan cannot read */
    bool cleared;
};

typedef VEC(struct suspicion) suspicion_list;

/* bindings.c: what a module's own source may give it. */
/* Whether a statement outside its functions, or a `global` one, may bind the name. */
bool source_may_bind(const struct module *module, struct str name);
/* The same, by a name that is computed, or through `import *`. */
bool module_may_make(struct scan *scan, struct module *module, struct str name);
/* Whether the package may have submodules that are no files in its directory. */
bool package_may_make_modules(struct scan *scan, struct module *package, const char *name);

/* patches.c: what other code may give it. */
bool source_writes_to_modules(struct scan *scan, struct str source);
bool source_quotes(struct str source, struct str name);
/* Clears those that any imported module, or the provider's native code, may meet. */
void clear_if_patched(struct scan *scan, suspicion_list suspicions);
/* Clears those that need a table, and that some file of the provider's package spells. */
void clear_if_listed(struct scan *scan, suspicion_list suspicions);

#endif
