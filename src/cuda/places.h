/* Where libraries live on a machine. The search keeps to known places and to a bound, and never walks a disk. */
#ifndef WHYLOAD_CUDA_PLACES_H
#define WHYLOAD_CUDA_PLACES_H

#include "cuda/machine.h"

struct places {
    names folders;        /* real paths, the most dependable first */
    names roots;          /* that may be a toolkit: installers' folders, then conda environments */
    names conda_prefixes; /* every conda environment */
    struct map seen, seen_roots;
    bool partial; /* the bound was reached */
};

const struct places *places_of(struct machine *machine);
/* The folders under a site-packages folder that hold NVIDIA's libraries. */
names places_in_site(struct machine *machine, const char *site);
/* The files in `folders` with the same stem as `name`, in any version. */
names places_find(struct machine *machine, names folders, const char *name);
/* A cache of packages may be emptied at any time. */
bool place_is_cache(const char *path);

#endif
