/* The examined machine: what stays the same however Python is started on it. Its parts are read when first asked for.
 */
#ifndef WHYLOAD_MACHINE_MACHINE_H
#define WHYLOAD_MACHINE_MACHINE_H

#include "base/table.h"
#include "binary/image.h"
#include "launch/launcher.h"

struct machine {
    struct arena *arena;
    struct fs *fs;
    struct images images;
    struct launch launch; /* the one that the user asked about */
    const char *home;     /* NULL if it is not known */
    names assumed_gpus;
    const char *assumed_driver;
    const char *assumed_from; /* whose those are, as in "assumed" */
    struct machine *host;     /* that an image would run on, or NULL */

    struct map tables, systems, packages_by_prefix, hardware, toolkits_linked, gpu_files;
    struct launch *terminal;
    const struct card_list *cards;
    struct places *places;
    struct registry *registry; /* of package files */
};

/* `launch` may be NULL. */
struct machine *machine_open(struct fs *fs, const struct launch *launch);
/* What a new terminal gives. Its `source` is NULL where it is not known whose startup files count. */
const struct launch *machine_terminal(struct machine *machine);
/* One of data/, parsed once. */
const table *machine_table(struct machine *machine, const char *name);

#endif
