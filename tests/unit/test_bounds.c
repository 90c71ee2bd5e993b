/* Random bounds, held against trying every version of a grid. */
#include "plan/bounds.h"

#include <stdio.h>

enum { ROUNDS = 3000, NUMBERS = 4 };

static unsigned pick(uint32_t *state, unsigned count)
{
    *state = *state * 1664525U + 1013904223U;
    return (*state >> 16) % count;
}

static struct requirement some_requirement(struct arena *arena, uint32_t *state)
{
    static const char *const comparators[] = {"==", "!=", "<", "<=", ">", ">=", "~="};
    const char *comparator = comparators[pick(state, countof(comparators))];
    unsigned major = 1 + pick(state, NUMBERS - 1), minor = pick(state, NUMBERS);
    bool wildcard = text_among(comparator, "== !=") && !pick(state, 3);
    struct requirement requirement;
    requirement_parse(arena,
                      wildcard ? text_format(arena, "a%s%u.*", comparator, major)
                               : text_format(arena, "a%s%u.%u", comparator, major, minor),
                      &requirement);
    return requirement;
}

static bool agrees_with_the_grid(struct arena *arena, requirement_list parts, const struct requirement *narrowed)
{
    bool any = false;
    for (unsigned i = 0; i < (NUMBERS + 1) * (NUMBERS + 1) * 2; i++) {
        const char *version = text_format(arena, "%u.%u.%u", i / 2 / (NUMBERS + 1), i / 2 % (NUMBERS + 1), i % 2);
        bool allowed = true;
        vec_each (part, parts)
            allowed &= requirement_allows(arena, part, version);
        if (allowed != requirement_allows(arena, narrowed, version))
            return false;
        any |= allowed;
    }
    return any == bounds_can_hold(arena, narrowed);
}

int main(void)
{
    uint32_t state = 1;
    int failures = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        struct arena arena = {0};
        struct requirement narrowed = {.name = "a", .key = "a"};
        requirement_list parts = {0};
        for (unsigned count = 1 + pick(&state, 4); count--;) {
            vec_push(&arena, &parts, some_requirement(&arena, &state));
            bounds_narrow(&arena, &narrowed, &vec_last(parts));
        }
        if (!agrees_with_the_grid(&arena, parts, &narrowed))
            failures += fprintf(stderr, "round %u: %s\n", round, requirement_bounds(&arena, &narrowed)) > 0;
        arena_release(&arena);
    }
    return failures > 0;
}
