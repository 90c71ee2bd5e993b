/* macOS's loader, after dyld's Loader.cpp and DyldProcessConfig.cpp. */
#ifndef WHYLOAD_LOADER_DYLD_H
#define WHYLOAD_LOADER_DYLD_H

#include "loader/loader.h"

/* dyld.c */
struct loader *dyld_open(struct images *images, const struct image *image);
/* A system of unknown version is taken for a current one. */
bool dyld_at_least(const struct loader *loader, const char *version);
/* Whether `path` is in a directory that only Apple writes to. */
bool dyld_owns(const char *path);

/* dyld_search.c. `linked` tells a load command from a dlopen. */
void dyld_search(struct process *process, struct need *need, bool linked);

/* dyld_bind.c */
void dyld_bind(struct process *process, struct load *load, const struct object *object);

#endif
