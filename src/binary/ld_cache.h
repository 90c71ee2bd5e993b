/* glibc's /etc/ld.so.cache, in its old, new and combined formats. */
#ifndef WHYLOAD_BINARY_LD_CACHE_H
#define WHYLOAD_BINARY_LD_CACHE_H

#include "binary/bytes.h"

struct ld_cache {
    struct bytes entries, strings, hwcaps_names;
    unsigned entry_size;
    uint32_t count;
};

struct ld_cache_entry {
    struct str name, path;
    uint32_t flags;
    struct str hwcaps; /* the directory under glibc-hwcaps that it lies in, if any */
    unsigned isa_level;
    uint64_t legacy_hwcaps;
};

/* A damaged cache has no entries, which is how the loader treats it. */
struct ld_cache ld_cache_read(struct str file, bool big_endian);
struct ld_cache_entry ld_cache_entry(const struct ld_cache *cache, uint32_t index);
/* The first entry for `name`; the others follow it. `count` if there is none. */
uint32_t ld_cache_find(const struct ld_cache *cache, struct str name);
/* The cache's order: runs of digits compare as numbers. */
int ld_cache_compare(struct str a, struct str b);

#endif
