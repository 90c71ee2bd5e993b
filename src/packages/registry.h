/* The package files: those that are built in, and those of WHYLOAD_DATA. For packages/ and its tests. */
#ifndef WHYLOAD_PACKAGES_REGISTRY_H
#define WHYLOAD_PACKAGES_REGISTRY_H

#include "base/yaml.h"
#include "packages/framework.h"

struct package_file {
    const char *module, *path; /* the second is NULL for a file that is built in */
    struct str text;
    struct package_file *sibling; /* the next under the same top-level package */

    bool parsed, checked;
    const struct node *root;
    const struct framework *framework; /* NULL if the file is refused */
    struct yaml_problem problem;
};

struct registry {
    VEC(struct package_file *) files;
    struct map by_module, by_top;
    const char *problem; /* with the directory itself */
};

/* registry.c */
struct registry *registry_of(struct machine *machine);
/* Takes the place of any file for that module. `path` names it in messages. */
struct package_file *registry_add(struct machine *machine, const char *module, const char *path, struct str text);
/* The tree of a module's file, which may not have been checked. NULL if there is none. */
const struct node *registry_tree(struct machine *machine, const char *module);
/* NULL if the file is refused. */
const struct framework *registry_open(struct machine *machine, struct package_file *file);
/* Those that have this top-level key. The others are not parsed. */
framework_list registry_with(struct machine *machine, const char *key);

/* schema.c */
bool schema_check(struct machine *machine, const struct node *root, struct yaml_problem *problem);

/* builds.c. NULL unless the module is installed in `top`, its top-level package. */
struct build *build_describe(struct arena *arena, const struct plan *plan, const struct framework *framework,
                             struct module_file top, unsigned depth);
/* The same, where Python would find it. */
struct build *build_find(struct arena *arena, const struct plan *plan, const struct framework *framework,
                         unsigned depth);
bool package_is_among(struct arena *arena, const struct package *package, names patterns);
/* By `order`, and then by name. */
void builds_sort(struct build **builds, size_t count);

#endif
