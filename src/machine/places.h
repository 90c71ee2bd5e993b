/* Where libraries live on a machine. The search keeps to known places and to a bound, and never walks a disk. */
#ifndef WHYLOAD_MACHINE_PLACES_H
#define WHYLOAD_MACHINE_PLACES_H

#include "machine/machine.h"

struct places {
    names directories;    /* real paths, the most dependable first */
    names roots;          /* that may be a toolkit: installers' directories, then conda environments */
    names conda_prefixes; /* every conda environment */
    names configured;     /* the directories that ld.so.conf names */
    struct map seen, seen_roots;
    bool partial; /* the bound was reached */
};

const struct places *places_of(struct machine *machine);
/* The directories under a site-packages directory that hold libraries for others to use. */
names places_in_site(struct machine *machine, const char *site);
names places_in_prefixes(struct machine *machine, const char *prefix, const char *base_prefix);
/* The interpreters in those places, after `first`, which may be NULL. */
names places_with_python(struct machine *machine, const char *first);
/* The files in `directories` with the same stem as `name`, in any version. */
names places_find(struct machine *machine, names directories, const char *name);
/* A cache of packages may be emptied at any time. */
bool place_is_cache(const char *path);

#endif
