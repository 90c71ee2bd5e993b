/* Memory that is handed out in order and given back all at once. */
#ifndef WHYLOAD_BASE_ARENA_H
#define WHYLOAD_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct arena {
    struct arena_block *blocks;
    char *next;
    size_t left;
    size_t total;
    void (*will_fill)(void *memory, size_t size); /* may be NULL; told of large blocks before their first use */
};

/* Zeroed and never NULL: without memory there is no answer to give, so the program ends with status 2. */
void *arena_alloc(struct arena *arena, size_t count, size_t size);
/* `into` takes over the memory of `from`, which is left empty. */
void arena_adopt(struct arena *into, struct arena *from);
void arena_release(struct arena *arena);

#define arena_new(arena, type) ((type *)arena_alloc((arena), 1, sizeof(type)))
#define arena_array(arena, type, count) ((type *)arena_alloc((arena), (count), sizeof(type)))
#define countof(array) (sizeof(array) / sizeof((array)[0]))

#endif
