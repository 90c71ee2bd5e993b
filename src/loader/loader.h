/* What every system's loader offers. */
#ifndef WHYLOAD_LOADER_LOADER_H
#define WHYLOAD_LOADER_LOADER_H

#include "loader/process.h"

enum loader_kind { LOADER_GLIBC, LOADER_MUSL, LOADER_WINDOWS, LOADER_DYLD };

/* Each loader's own structure begins with this. */
struct loader {
    enum loader_kind kind;
    struct images *images;
    const struct image *native; /* a file of the processor that it runs on */
    const char *version;        /* of the C library or the system; NULL if it is not known */
    /* Starts `program`, or with NULL a process that holds only the C library. The start is its first load. */
    void (*start)(struct process *process, const char *program);
    /* As dlopen, but it goes on past a failure and keeps what it loaded; see process_undo. */
    struct load *(*open)(struct process *process, struct load_request request);
    void (*search)(struct process *process, struct need *need);
};

/* The loader that would run `image`, kept in `known`. On NULL, `*problem` says why there is none. */
struct loader *loader_for(struct images *images, struct map *known, const struct image *image, const char **problem);
struct process *process_start(struct arena *arena, struct loader *loader, const struct environment *environment,
                              const char *program, substitute_list substitutes, bool binds);
struct load *process_open(struct process *process, struct load_request request);
/* Whether the search would end at a file. Nothing is loaded. */
bool process_finds(struct process *process, struct load_request request);
/* glibc's alone have these. The first name in the cache that begins so, or NULL. */
const char *loader_cached_like(struct loader *loader, const char *start);
names loader_default_directories(struct loader *loader);
/* Whether `name` is a part of the system itself, and so cannot be swapped for another copy. */
bool loader_owns(const char *name);

/* static.c. NULL unless `image` is a program that needs no loader. */
struct loader *static_open(struct images *images, const struct image *image);

#endif
