#include "base/arena.h"

#include <stdio.h>
#include <stdlib.h>

/* Under AddressSanitizer each allocation is a block of its own, so that an overrun is seen. */
#ifdef WHYLOAD_SANITIZE
enum { SMALL_BLOCK = 0, LARGE_BLOCK = 0, HUGE_BLOCK = 0, ALIGNMENT = 1 };
#else
enum { SMALL_BLOCK = 16 << 10, LARGE_BLOCK = 1 << 20, HUGE_BLOCK = 16 << 20, ALIGNMENT = 8 };
#endif

/* The last guard against input whose costs multiply, such as thousands of names sought in thousands of directories. */
#define TOTAL_LIMIT ((size_t)2 << 30)

struct arena_block {
    struct arena_block *previous;
    uint64_t data[];
};

static _Noreturn void out_of_memory(void)
{
    fputs("whyload: out of memory\n", stderr);
    _Exit(2);
}

static char *add_block(struct arena *arena, size_t bytes)
{
    struct arena_block *block = arena->total + bytes <= TOTAL_LIMIT ? calloc(1, sizeof *block + bytes) : NULL;
    if (!block)
        out_of_memory();
    block->previous = arena->blocks;
    arena->blocks = block;
    arena->total += bytes;
    return (char *)block->data;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        out_of_memory();
    bytes = (bytes + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (bytes > arena->left || !arena->next) {
        bool huge = arena->will_fill && arena->total > (size_t)4 * LARGE_BLOCK;
        size_t block = huge ? HUGE_BLOCK : arena->total > LARGE_BLOCK / 4 ? LARGE_BLOCK : SMALL_BLOCK;
        if (bytes >= (huge ? LARGE_BLOCK : block / 4))
            return add_block(arena, bytes);
        arena->next = add_block(arena, block);
        arena->left = block;
        if (huge)
            arena->will_fill(arena->next, block);
    }
    char *memory = arena->next;
    arena->next += bytes;
    arena->left -= bytes;
    return memory;
}

void arena_adopt(struct arena *into, struct arena *from)
{
    for (struct arena_block *block = from->blocks, *previous; block; block = previous) {
        previous = block->previous;
        block->previous = into->blocks;
        into->blocks = block;
    }
    into->total += from->total;
    *from = (struct arena){0};
}

void arena_release(struct arena *arena)
{
    for (struct arena_block *block = arena->blocks, *previous; block; block = previous) {
        previous = block->previous;
        free(block);
    }
    *arena = (struct arena){0};
}
