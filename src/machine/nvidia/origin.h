/* Which release a copy of one of NVIDIA's libraries belongs to, from the files around it. */
#ifndef WHYLOAD_MACHINE_NVIDIA_ORIGIN_H
#define WHYLOAD_MACHINE_NVIDIA_ORIGIN_H

#include "machine/machine.h"

struct origin {
    const char *version; /* of the library itself, as fully as is known */
    const char *cuda;    /* the toolkit that it came with or is for: major and minor, the major alone, or NULL */
    const char *source;  /* "wheel", "conda", "system package" or "installer" */
};

struct origin origin_of(struct machine *machine, const char *path);
/* The release of the toolkit or conda environment at `root`, or NULL if it is neither. */
const char *origin_of_root(struct machine *machine, const char *root);
/* The release of nvcc, ptxas or NVVM, as the file itself states it, or else as its toolkit does. Or NULL. */
const char *origin_of_tool(struct machine *machine, const char *path);

#endif
