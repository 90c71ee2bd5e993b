/* Sixteen bytes at a time, in the vector notation of GCC and Clang, which suits every processor. */
#ifndef WHYLOAD_BASE_LANES_H
#define WHYLOAD_BASE_LANES_H

#include "base/str.h"

#include <stdint.h>

enum { LANES = 16 };

typedef unsigned char lanes __attribute__((vector_size(LANES)));
/* What a comparison gives: all ones where it holds. */
typedef __typeof__((lanes){0} == 0) lane_marks;

INLINE lanes lanes_at(const char *bytes)
{
    lanes loaded;
    memcpy(&loaded, bytes, LANES);
    return loaded;
}

/* The first marked lane, or LANES if there is none. */
#ifdef __SSE2__
#include <emmintrin.h>

INLINE unsigned lanes_first(lane_marks marks)
{
    return (unsigned)__builtin_ctz((unsigned)_mm_movemask_epi8((__m128i)marks) | 1u << LANES);
}
#else
INLINE unsigned lanes_first(lane_marks marks)
{
    uint64_t half[2];
    memcpy(half, &marks, LANES);
    return half[0]   ? (unsigned)__builtin_ctzll(half[0]) / 8
           : half[1] ? 8 + (unsigned)__builtin_ctzll(half[1]) / 8
                     : LANES;
}
#endif

#endif
