/* The preload rules that `whyload fix` leaves in an environment, as they are stored. docs/formats.md gives the format.
 */
#ifndef WHYLOAD_PYTHON_PRELOAD_RULES_H
#define WHYLOAD_PYTHON_PRELOAD_RULES_H

#include "python/packages.h"

#define PRELOAD_RULES_MODULE "_whyload_pins"
#define PRELOAD_RULES_STARTER "00-whyload.pth"
#define PRELOAD_RULES_ENTRY_POINT "00-whyload.start" /* PEP 829's replacement for the import line in the starter */

struct preload_rule_link {
    const char *name, *target;
};

struct preload_rule {
    const char *prefix;        /* sys.prefix of the interpreter that it belongs to */
    const char *package;       /* the record of the release that it was made for, or NULL */
    const char *version;       /* of that release, where the record's name does not give it */
    const char *build;         /* conda's record of it, or NULL */
    names triggers;            /* it fires just before the first of these is imported; with none, at start-up */
    names libraries;           /* loaded in this order */
    names directories;         /* added as DLL directories, on Windows */
    const char *compiler_data; /* where XLA is to look for its compiler's parts, or NULL */
    VEC(struct preload_rule_link) links; /* to make below `compiler_data`; not stored */
    names reached;                       /* the further files that it has the process run; not stored */
    const char *aside;                   /* why it does not apply here; NULL if it does */
    bool other_python;                   /* the reason is that it is another interpreter's */
};

typedef VEC(struct preload_rule) preload_rule_list;

preload_rule_list preload_rules_installed(const struct python *python, const struct packages *packages);
/* `added` and `dropped`, which points into `rules`, may be NULL. */
preload_rule_list preload_rules_changed(struct arena *arena, preload_rule_list rules, const struct preload_rule *added,
                                        const struct preload_rule *dropped);
/* Where this user's preload rules go: the environment, or else the user's site directory. NULL if there is no such
 * place. */
const char *preload_rules_directory(const struct python *python);
/* One line that is both JSON and a Python literal, for the module in `directory`. */
const char *preload_rules_literal(const struct python *python, const char *directory, preload_rule_list rules);
/* `path` from `directory`, if both lie in the environment and so move with it. Otherwise `path` itself. */
const char *preload_rules_portable_path(const struct python *python, const char *directory, const char *path);

#endif
