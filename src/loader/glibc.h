/* The GNU loader. glibc.c loads; the other glibc_*.c files each hold one part of its rules. */
#ifndef WHYLOAD_LOADER_GLIBC_H
#define WHYLOAD_LOADER_GLIBC_H

#include "binary/ld_cache.h"
#include "loader/loader.h"

/* What is built into the examined machine's loader, read from that file and never from the host's. */
struct glibc {
    struct loader loader;
    struct fs *fs;
    const char *path;
    const struct image *image;
    const char *lib_token;
    const char *cache_path, *preload_path;
    names default_directories;
    struct ld_cache cache;
    struct map directories;
    const struct cpu *cpu;
};

static inline struct glibc *glibc_of(const struct process *process)
{
    return (struct glibc *)process->loader;
}

/* glibc_system.c */
/* The loader that would run `image`. On NULL, `*problem` says why there is none. */
struct loader *glibc_open(struct images *images, const struct image *image, const char **problem);
bool glibc_at_least(const struct glibc *system, const char *version);

/* glibc.c */
void glibc_start(struct process *process, const char *program);
struct load *glibc_dlopen(struct process *process, struct load_request request);

/* glibc_search.c */
void glibc_search(struct process *process, struct need *need);

/* glibc_verify.c */
/* What the loader does with the file at `attempt->path`. */
void glibc_verify(struct glibc *system, struct file *file, struct attempt *attempt);
/* Why `need` has no object, in the loader's words. */
const char *glibc_need_error(struct arena *arena, const struct need *need);

/* glibc_hwcaps.c */
/* The subdirectories of `directory` that exist and are tried before it, best first. */
names glibc_subdirectories(struct glibc *system, const char *directory);
/* The one path that the cache gives for `name`, or NULL. */
const char *glibc_cached(struct glibc *system, const char *name);
const char *glibc_platform(struct glibc *system);
bool glibc_cpu_runs(struct glibc *system, const struct elf *elf);

/* glibc_bind.c */
void glibc_check_versions(struct process *process, struct load *load, const struct object *object);
/* Marks the symbols of the new objects that nothing defines. glibc_bind then reports them, in the loader's order. */
void glibc_look_up(struct process *process, struct load *load);
void glibc_bind(struct process *process, struct load *load, const struct object *object);
/* The first object in the scope of `load` that would satisfy `reference`. */
struct object *glibc_definer(const struct process *process, const struct load *load,
                             const struct elf_symbol *reference);

/* glibc_limits.c */
void glibc_set_limits(struct process *process);
void glibc_check_stack(struct process *process, struct load *load, const struct object *object);
void glibc_check_tls(struct process *process, struct load *load, struct object *object);

#endif
