/* The one way that binary files are read. Out of range, a number reads as zero and a slice as empty. */
#ifndef WHYLOAD_BINARY_BYTES_H
#define WHYLOAD_BINARY_BYTES_H

#include "base/str.h"

#include <stdint.h>

struct bytes {
    const unsigned char *ptr;
    uint64_t len;
    bool big_endian;
};

static inline struct bytes bytes_of(struct str s)
{
    return (struct bytes){(const unsigned char *)s.ptr, s.len, false};
}

static inline struct str bytes_str(struct bytes b)
{
    return (struct str){(const char *)b.ptr, b.len};
}

static inline bool bytes_hold(struct bytes b, uint64_t offset, uint64_t size)
{
    return offset <= b.len && size <= b.len - offset;
}

/* Cut short where `b` ends. */
static inline struct bytes bytes_slice(struct bytes b, uint64_t offset, uint64_t size)
{
    if (offset >= b.len)
        return (struct bytes){NULL, 0, b.big_endian};
    return (struct bytes){b.ptr + offset, size < b.len - offset ? size : b.len - offset, b.big_endian};
}

static inline struct bytes bytes_from(struct bytes b, uint64_t offset)
{
    return bytes_slice(b, offset, UINT64_MAX);
}

/* Every host that whyload is built for is little-endian; CMakeLists.txt holds to that. */
static inline uint64_t bytes_number(struct bytes b, uint64_t offset, unsigned size)
{
    uint64_t value = 0;
    if (bytes_hold(b, offset, size))
        memcpy(&value, b.ptr + offset, size);
    return b.big_endian ? __builtin_bswap64(value) >> (64 - 8 * size) : value;
}

static inline uint8_t bytes_u8(struct bytes b, uint64_t offset)
{
    return (uint8_t)bytes_number(b, offset, 1);
}

static inline uint16_t bytes_u16(struct bytes b, uint64_t offset)
{
    return (uint16_t)bytes_number(b, offset, 2);
}

static inline uint32_t bytes_u32(struct bytes b, uint64_t offset)
{
    return (uint32_t)bytes_number(b, offset, 4);
}

static inline uint64_t bytes_u64(struct bytes b, uint64_t offset)
{
    return bytes_number(b, offset, 8);
}

enum { BYTES_STRING_LIMIT = 1 << 16 };

/* The NUL-terminated string at `offset`; `ptr` is NULL if it does not end within range. */
static inline struct str bytes_string(struct bytes b, uint64_t offset)
{
    struct bytes rest = bytes_slice(b, offset, BYTES_STRING_LIMIT);
    const unsigned char *end = rest.len ? memchr(rest.ptr, 0, rest.len) : NULL;
    return end ? (struct str){(const char *)rest.ptr, (size_t)(end - rest.ptr)} : (struct str){0};
}

#endif
