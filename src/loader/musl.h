/* musl's loader, after ldso/dynlink.c. musl.c loads; the other musl_*.c files each hold one part of its rules. */
#ifndef WHYLOAD_LOADER_MUSL_H
#define WHYLOAD_LOADER_MUSL_H

#include "loader/loader.h"

/* The loader and the C library are one file, `loader.native`. */
struct musl {
    struct loader loader;
    struct fs *fs;
    const char *path;
    const char *list_path; /* of ld-musl-<arch>.path, which need not exist */
    names default_directories;
};

static inline struct musl *musl_of(const struct process *process)
{
    return (struct musl *)process->loader;
}

/* musl_system.c */
/* Whether `image` names musl as its loader or its C library. */
bool musl_runs(const struct image *image);
/* The loader that would run `image`. On NULL, `*problem` says why there is none. */
struct loader *musl_open(struct images *images, const struct image *image, const char **problem);

/* musl.c */
void musl_start(struct process *process, const char *program);
struct load *musl_dlopen(struct process *process, struct load_request request);

/* musl_search.c */
/* Whether musl answers to `name` itself, whatever files there are. */
bool musl_owns(const char *name);
/* As dlopen searches: with the program's run path, whoever the caller is. */
void musl_search(struct process *process, struct need *need);
/* With the run paths of `requester`, which may be NULL, and of those above it. */
void musl_search_from(struct process *process, struct need *need, const struct object *requester);
/* Lets `need->to` answer to its name from now on, if a search found it. */
void musl_remember(struct process *process, const struct need *need);
/* Why `need` has no object, in the loader's words. */
const char *musl_need_error(struct arena *arena, const struct need *need, bool dependency);

/* musl_bind.c */
void musl_bind(struct process *process, struct load *load, const struct object *object);
/* The type of the first relocation that the loader applies to the file. */
uint32_t musl_first_relocation(const struct elf *elf);

#endif
