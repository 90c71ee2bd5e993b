/* A hash table from text to pointers. A zeroed one is empty. Keys are not copied. */
#ifndef WHYLOAD_BASE_MAP_H
#define WHYLOAD_BASE_MAP_H

#include "base/arena.h"
#include "base/str.h"

struct map_slot {
    const char *key;
    uint32_t key_len, hash;
    void *value;
};

/* To visit every entry, walk `slots` up to `cap` and skip those with no key. */
struct map {
    struct map_slot *slots;
    uint32_t len, cap;
};

void *map_get(const struct map *map, struct str key);
/* Where the value of `key` is kept, NULL at first. Good until the next entry is added. */
void **map_at(struct arena *arena, struct map *map, struct str key);
/* Makes room for `more` entries at once. */
void map_reserve(struct arena *arena, struct map *map, size_t more);
/* For use as a set: true the first time. */
bool map_add(struct arena *arena, struct map *map, const char *key);
struct map map_copy(struct arena *arena, const struct map *map);

#endif
