/* The examined machine: what stays the same however Python is started on it. Its parts are read when first asked for.
 */
#ifndef WHYLOAD_CUDA_MACHINE_H
#define WHYLOAD_CUDA_MACHINE_H

#include "base/table.h"
#include "binary/image.h"
#include "launch/environment.h"

struct machine {
    struct arena *arena;
    struct fs *fs;
    struct images images;
    const struct environment *environment; /* the user's, for hints about where things are */
    const char *home;                      /* NULL if it is not known */
    const char *assumed_gpu, *assumed_driver;

    struct map tables, systems, packages_by_prefix;
    struct hardware *hardware;
    struct places *places;
};

struct machine *machine_open(struct fs *fs, const struct environment *environment);
/* One of data/, parsed once. */
const table *machine_table(struct machine *machine, const char *name);

#endif
