#include "base/map.h"

INLINE uint32_t hash_of(struct str key)
{
    const uint64_t odd = 0x9e3779b97f4a7c15;
    uint64_t hash = key.len, word = 0;
    size_t i = 0;
    for (; i + 8 <= key.len; i += 8) {
        memcpy(&word, key.ptr + i, 8);
        hash = (hash ^ word) * odd;
        hash ^= hash >> 29;
    }
    if (i)
        memcpy(&word, key.ptr + key.len - 8, 8);
    else
        for (; i < key.len; i++)
            word = word << 8 | (unsigned char)key.ptr[i];
    hash = (hash + word) * odd;
    return (uint32_t)(((hash ^ hash >> 29) * odd) >> 32);
}

INLINE struct map_slot *probe(const struct map *map, struct str key, uint32_t hash)
{
    for (uint32_t i = hash;; i++) {
        struct map_slot *slot = &map->slots[i & (map->cap - 1)];
        if (!slot->key || (slot->hash == hash && str_eq((struct str){slot->key, slot->key_len}, key)))
            return slot;
    }
}

void map_reserve(struct arena *arena, struct map *map, size_t more)
{
    struct map old = *map;
    while (map->len + more > map->cap - map->cap / 4)
        map->cap = map->cap ? map->cap * 2 : 8;
    if (map->cap == old.cap)
        return;
    map->slots = arena_array(arena, struct map_slot, map->cap);
    /* They are zero already. But a fresh page that is read before it is written faults twice, and stops all threads. */
    memset(map->slots, 0, map->cap * sizeof *map->slots);
    for (uint32_t i = 0; i < old.cap; i++)
        if (old.slots[i].key)
            *probe(map, (struct str){old.slots[i].key, old.slots[i].key_len}, old.slots[i].hash) = old.slots[i];
}

void *map_get(const struct map *map, struct str key)
{
    return map->len ? probe(map, key, hash_of(key))->value : NULL;
}

void **map_at(struct arena *arena, struct map *map, struct str key)
{
    if (map->len >= map->cap - map->cap / 4)
        map_reserve(arena, map, 1);
    uint32_t hash = hash_of(key);
    struct map_slot *slot = probe(map, key, hash);
    if (!slot->key) {
        *slot = (struct map_slot){key.ptr ? key.ptr : "", (uint32_t)key.len, hash, NULL};
        map->len++;
    }
    return &slot->value;
}

bool map_add(struct arena *arena, struct map *map, const char *key)
{
    void **value = map_at(arena, map, str_of(key));
    bool fresh = !*value;
    *value = map;
    return fresh;
}

struct map map_copy(struct arena *arena, const struct map *map)
{
    struct map copy = *map;
    if (map->cap)
        copy.slots = memcpy(arena_array(arena, struct map_slot, map->cap), map->slots, map->cap * sizeof *map->slots);
    return copy;
}
