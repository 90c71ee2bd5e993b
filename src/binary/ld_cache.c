#include "binary/ld_cache.h"

#define OLD_MAGIC "ld.so-1.7.0"
#define NEW_MAGIC "glibc-ld.so.cache1.1"
#define EXTENSION_MAGIC 0xeaa42174u
enum { OLD_HEADER = 16, OLD_ENTRY = 12, NEW_HEADER = 48, NEW_ENTRY = 24, TAG_HWCAPS = 1 };

static struct ld_cache entries_at(struct bytes b, unsigned header, unsigned size, uint32_t count)
{
    if (!bytes_hold(b, header, (uint64_t)size * count))
        return (struct ld_cache){0};
    return (struct ld_cache){
        .entries = bytes_slice(b, header, (uint64_t)size * count), .entry_size = size, .count = count};
}

/* Strings count from the new header, but the extension's offsets from the start of the file. */
static struct ld_cache read_new(struct bytes file, struct bytes b)
{
    unsigned order = bytes_u8(b, 28) & 3;
    if (order && order != (b.big_endian ? 3 : 2))
        return (struct ld_cache){0};
    struct ld_cache cache = entries_at(b, NEW_HEADER, NEW_ENTRY, bytes_u32(b, 20));
    cache.strings = b;
    struct bytes extension = bytes_from(file, bytes_u32(b, 32));
    if (bytes_u32(extension, 0) != EXTENSION_MAGIC)
        return cache;
    for (struct bytes item = bytes_slice(extension, 8, 16 * (uint64_t)bytes_u32(extension, 4)); item.len;
         item = bytes_from(item, 16))
        if (bytes_u32(item, 0) == TAG_HWCAPS)
            cache.hwcaps_names = bytes_slice(file, bytes_u32(item, 8), bytes_u32(item, 12));
    return cache;
}

struct ld_cache ld_cache_read(struct str file, bool big_endian)
{
    struct bytes b = bytes_of(file);
    b.big_endian = big_endian;
    if (str_starts(file, NEW_MAGIC))
        return read_new(b, b);
    if (!str_starts(file, OLD_MAGIC))
        return (struct ld_cache){0};
    struct ld_cache cache = entries_at(b, OLD_HEADER, OLD_ENTRY, bytes_u32(b, 12));
    uint64_t end = OLD_HEADER + cache.entries.len;
    struct bytes newer = bytes_from(b, (end + 7) / 8 * 8);
    if (str_starts(bytes_str(newer), NEW_MAGIC))
        return read_new(b, newer);
    cache.strings = bytes_from(b, end);
    return cache;
}

struct ld_cache_entry ld_cache_entry(const struct ld_cache *cache, uint32_t index)
{
    struct bytes b = bytes_slice(cache->entries, (uint64_t)index * cache->entry_size, cache->entry_size);
    struct ld_cache_entry entry = {
        .flags = bytes_u32(b, 0),
        .name = bytes_string(cache->strings, bytes_u32(b, 4)),
        .path = bytes_string(cache->strings, bytes_u32(b, 8)),
    };
    uint64_t hwcaps = bytes_u64(b, 16), name = 4 * (hwcaps & UINT32_MAX);
    if (hwcaps >> 42 != 1u << 20) {
        entry.legacy_hwcaps = hwcaps;
        return entry;
    }
    entry.isa_level = hwcaps >> 32 & 0x3ff;
    entry.hwcaps = bytes_hold(cache->hwcaps_names, name, 4)
                       ? bytes_string(cache->strings, bytes_u32(cache->hwcaps_names, name))
                       : str_of("?");
    return entry;
}

static uint64_t take_number(struct str *s)
{
    uint64_t value = 0;
    for (; s->len && is_digit(*s->ptr); *s = str_drop(*s, 1))
        value = value * 10 + (uint64_t)(*s->ptr - '0');
    return value;
}

int ld_cache_compare(struct str a, struct str b)
{
    while (a.len && b.len) {
        if (is_digit(*a.ptr) != is_digit(*b.ptr))
            return is_digit(*a.ptr) ? 1 : -1;
        if (is_digit(*a.ptr)) {
            uint64_t x = take_number(&a), y = take_number(&b);
            if (x != y)
                return x < y ? -1 : 1;
        } else if (*a.ptr != *b.ptr) {
            return (signed char)*a.ptr - (signed char)*b.ptr;
        } else {
            a = str_drop(a, 1);
            b = str_drop(b, 1);
        }
    }
    return (a.len > 0) - (b.len > 0);
}

uint32_t ld_cache_find(const struct ld_cache *cache, struct str name)
{
    /* ldconfig sorts from the greatest name down. */
    uint32_t low = 0, high = cache->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (ld_cache_compare(ld_cache_entry(cache, middle).name, name) > 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < cache->count && ld_cache_compare(ld_cache_entry(cache, low).name, name) == 0 ? low : cache->count;
}
