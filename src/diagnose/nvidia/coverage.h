/*
 * How much of one file's GPU code runs on a GPU, object by object. A linker puts a package's own objects before those
 * of libraries, so the first are taken as the package's.
 */
#ifndef WHYLOAD_DIAGNOSE_NVIDIA_COVERAGE_H
#define WHYLOAD_DIAGNOSE_NVIDIA_COVERAGE_H

#include "machine/nvidia/kernels.h"

/* The versions may be NULL, as for kernels_fit. */
struct code_target {
    unsigned capability;
    const char *toolkit, *driver_cuda;
};

struct coverage {
    /* From the worst to the best. */
    enum {
        COVERS_NOTHING,
        COVERS_ONLY_LIBRARY, /* a vendor's library that is linked in runs, and the package's own code does not */
        COVERS_PART,
        COVERS_UNKNOWN, /* the code cannot be read to its end */
        COVERS_ALL,     /* but for kernels that are special to other GPUs */
    } extent;
    enum fit fit;        /* of the objects that decide it */
    gpu_code_list codes; /* of the same */
    size_t objects, incompatible;
    uint64_t to_compile; /* bytes of PTX that the driver must compile */
    bool special;        /* all of it is for particular GPUs alone */
};

struct coverage coverage_of(struct arena *arena, const struct image *image, struct code_target target);

#endif
