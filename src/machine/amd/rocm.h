/* AMD's GPUs, and the copies of ROCm on a machine. */
#ifndef WHYLOAD_MACHINE_AMD_ROCM_H
#define WHYLOAD_MACHINE_AMD_ROCM_H

#include "machine/vendor.h"

/* What HSA_OVERRIDE_GFX_VERSION makes a GPU pass for. */
struct disguise {
    const char *variable; /* NULL if none is set */
    const char *target;   /* NULL if the value is not three numbers */
};

struct disguise rocm_disguise(struct machine *machine, const struct gpu *gpu, const struct environment *environment);
/* The release that a library came with, as fully as the files around it tell; or NULL. */
const char *rocm_release_of(struct machine *machine, const char *path);
/* The major release in which a library has this name, or NULL. */
const char *rocm_release_named(struct machine *machine, const char *soname);

#endif
