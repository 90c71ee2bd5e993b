#include "base/str.h"

#include "base/lanes.h"

static bool is_at(struct str s, size_t at, struct str needle)
{
    return str_eq((struct str){s.ptr + at, needle.len}, needle);
}

/* Most searches are of a line, for which memmem's tables cost too much, or of megabytes, where it is slow. Needles are
 * names, so the places that have both the first letter and the last are few. */
struct str str_find(struct str s, const char *needle)
{
    struct str sought = str_of(needle);
    if (!s.len || sought.len > s.len)
        return (struct str){0};
    size_t at = 0, places = s.len - sought.len + 1;
    while (sought.len && at + LANES <= places) {
        unsigned lane = lanes_first((lanes_at(s.ptr + at) == (unsigned char)needle[0]) &
                                    (lanes_at(s.ptr + at + sought.len - 1) == (unsigned char)needle[sought.len - 1]));
        if (lane < LANES && is_at(s, at + lane, sought))
            return str_drop(s, at + lane);
        at += lane < LANES ? lane + 1 : LANES;
    }
    for (const char *first; at < places; at = (size_t)(first - s.ptr) + 1) {
        if (!(first = sought.len ? memchr(s.ptr + at, needle[0], places - at) : s.ptr))
            break;
        if (is_at(s, (size_t)(first - s.ptr), sought))
            return str_drop(s, (size_t)(first - s.ptr));
    }
    return (struct str){0};
}

struct str str_after(struct str s, const char *needle)
{
    return str_drop(str_find(s, needle), strlen(needle));
}

static bool is_blank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

struct str str_trim(struct str s)
{
    while (s.len && is_blank(s.ptr[0]))
        s = str_drop(s, 1);
    while (s.len && is_blank(s.ptr[s.len - 1]))
        s.len--;
    return s;
}

bool str_line(struct str *rest, struct str *line)
{
    if (!rest->len)
        return false;
    *line = str_cut(rest, '\n');
    line->len -= str_ends(*line, "\r");
    return true;
}

bool str_among(struct str word, const char *words)
{
    if (!word.len || !word.ptr[0])
        return false;
    for (const char *at = words; (at = strchr(at, word.ptr[0])); at++) {
        size_t same = 1;
        while (same < word.len && at[same] == word.ptr[same] && at[same] && at[same] != ' ')
            same++;
        if (same == word.len && (!at[same] || at[same] == ' ') && (at == words || at[-1] == ' ') && *at != ' ')
            return true;
    }
    return false;
}

uint64_t str_checksum(struct str bytes)
{
    uint64_t sum = bytes.len;
    for (; bytes.len; bytes = str_drop(bytes, 8)) {
        uint64_t word = 0;
        memcpy(&word, bytes.ptr, bytes.len < 8 ? bytes.len : 8);
        sum = (sum ^ word) * 0x9e3779b97f4a7c15u;
        sum ^= sum >> 32;
    }
    return sum;
}
