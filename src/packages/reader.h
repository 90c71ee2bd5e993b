/*
 * What any package's own files say about GPUs. Nothing here knows a package by name. It reads what the import loads,
 * and all files of a target. The best file of a part speaks for it, since a package may hold one for each GPU.
 */
#ifndef WHYLOAD_PACKAGES_READER_H
#define WHYLOAD_PACKAGES_READER_H

#include "process/run.h"

/* One native file. */
struct gpu_file {
    const char *path;
    const struct image *image;
    const struct vendor *vendor; /* whose kernels or runtime it holds or links; NULL if nobody's */
    const char *toolkit;         /* "12.8", or the major version alone; NULL if it does not tell */
    uint64_t code_size;          /* of its kernels; 0 if it has none */

    /* From its strings, which reader_read_strings adds. */
    bool strings_read;
    names opens;      /* vendors' libraries that it names and does not link */
    bool may_use_gpu; /* it names a driver, or an interface such as OpenCL */
};

/* The GPU files of one package in a run; or one file that no package owns. */
struct gpu_part {
    const struct package *package;
    struct build *build; /* where it has a package file that leaves this to the reader; else NULL */
    const struct vendor *vendor;
    const char *toolkit;                /* the oldest among its files, since it may hold one for each; or NULL */
    VEC(const struct gpu_file *) files; /* the one with the most kernels first */
    bool named;                         /* by the user */
    bool loaded;                        /* the import loads one of the files */
};

/* A whole distribution. `vendor` is NULL if it shows no GPU code. */
struct reading {
    const struct vendor *vendor;
    const char *toolkit; /* may be NULL */
    const char *kernels; /* the file with the most kernels, or NULL */
    bool complete;       /* it has native files, and each could be read */
};

/* reader_file.c. Never NULL; `image` is, for what is no sound binary. */
struct gpu_file *reader_file(const struct plan *plan, const char *path);
/* Finds a static runtime too. It reads all constant data, so it is for files that a GPU makes relevant. */
void reader_read_strings(const struct plan *plan, struct gpu_file *file);
struct reading reader_package(const struct plan *plan, const struct package *package);

/* reader_parts.c. Fills in `run->gpu_parts`, once the stack is known. */
void reader_find_parts(struct run *run);

/* reader_first_use.c. Opens the driver, and the libraries that the parts name. */
void reader_first_use(struct run *run);

/* reader_doubts.c */
/* Whether anything in the stack hints at GPU support that is in no part: a lazy import, OpenCL, a compiler's sources.
 */
bool reader_suspects_gpu(const struct run *run);
/* Whether a target keeps its kernels as sources or loose files, which are not judged. */
bool reader_sees_loose_kernels(const struct run *run);

#endif
