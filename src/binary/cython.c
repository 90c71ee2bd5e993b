#include "binary/cython.h"

enum { TEXT_LIMIT = 1 << 20, EFFORT_LIMIT = 16 * TEXT_LIMIT, SHORTEST_TEXT = 32 };

static bool is_text(unsigned char c)
{
    return c >= ' ' || (c >= '\t' && c <= '\r');
}

struct repeat {
    size_t gap, len; /* the gap lies between the end of the earlier text and the end of the output */
    unsigned size;
};

static struct repeat read_repeat(struct bytes packed, uint64_t at)
{
    unsigned low = bytes_u8(packed, at), high = bytes_u8(packed, at + 1);
    if (low < 0x80)
        return (struct repeat){low, high + 3, 2};
    if (high < 0x80)
        return (struct repeat){low + (high >> 5 << 7), (high & 0x1f) + 3, 2};
    return (struct repeat){low + ((high & 0x7f) << 7), bytes_u8(packed, at + 2) + 3u, 3};
}

/* Cython's own LZSS, in which a byte of flags tells which of the next eight items are letters and which repeats.
 * Only the module's code knows where it ends, so it is read for as long as it gives text. */
static size_t unpack(struct bytes packed, char *text)
{
    size_t len = 0;
    for (uint64_t at = 0; at < packed.len;) {
        unsigned flags = bytes_u8(packed, at++);
        for (unsigned item = 0; item < 8; item++) {
            if (flags >> item & 1) {
                if (!is_text(bytes_u8(packed, at)) || len == TEXT_LIMIT)
                    return len;
                text[len++] = (char)bytes_u8(packed, at++);
                continue;
            }
            struct repeat repeat = read_repeat(packed, at);
            if (repeat.gap + repeat.len > len || repeat.len > TEXT_LIMIT - len)
                return len;
            memcpy(text + len, text + len - repeat.gap - repeat.len, repeat.len);
            len += repeat.len;
            at += repeat.size;
        }
    }
    return len;
}

/* Every module has these two names. */
static bool is_string_table(struct str text)
{
    return text.len >= SHORTEST_TEXT && str_has(text, "__test__") && str_has(text, "__main__");
}

/* Nothing marks the table, so each string is tried. Nearly all others fail to unpack within a few bytes. */
struct str cython_strings(struct bytes constants, struct buffer *room)
{
    if (!room->cap)
        room->ptr = arena_alloc(room->arena, room->cap = TEXT_LIMIT, 1);
    size_t effort = 0;
    for (struct str rest = bytes_str(constants); rest.len && effort < EFFORT_LIMIT;) {
        struct str unpacked = {room->ptr, *rest.ptr & 1 ? unpack(bytes_of(rest), room->ptr) : 0};
        struct str plain = str_cut(&rest, '\0');
        if (is_string_table(unpacked))
            return unpacked;
        if (is_string_table(plain))
            return plain;
        effort += unpacked.len;
    }
    return (struct str){0};
}
