/* Slices of bytes that someone else owns. File contents are parsed as slices, so no read relies on a final NUL. */
#ifndef WHYLOAD_BASE_STR_H
#define WHYLOAD_BASE_STR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct str {
    const char *ptr;
    size_t len;
};

/* For small functions that mostly take a literal, whose length and bytes the compiler can then work with. */
#define INLINE static inline __attribute__((always_inline))

#define STR_ARG(s) (int)(s).len, (s).ptr /* for "%.*s" */

INLINE struct str str_of(const char *text)
{
    return (struct str){text, strlen(text)};
}

INLINE bool str_eq(struct str a, struct str b)
{
    return a.len == b.len && (!a.len || (*a.ptr == *b.ptr && memcmp(a.ptr, b.ptr, a.len) == 0));
}

INLINE bool str_is(struct str s, const char *text)
{
    return str_eq(s, str_of(text));
}

INLINE struct str str_take(struct str s, size_t count)
{
    return (struct str){s.ptr, count < s.len ? count : s.len};
}

INLINE struct str str_drop(struct str s, size_t count)
{
    if (!s.len)
        return s;
    return count < s.len ? (struct str){s.ptr + count, s.len - count} : (struct str){s.ptr + s.len, 0};
}

INLINE bool str_starts(struct str s, const char *prefix)
{
    return str_is(str_take(s, strlen(prefix)), prefix);
}

INLINE bool str_ends(struct str s, const char *suffix)
{
    size_t len = strlen(suffix);
    return s.len >= len && str_is(str_drop(s, s.len - len), suffix);
}

INLINE bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Bytes past ASCII count, as Python allows names in any script. */
INLINE bool is_name_char(char c)
{
    return (unsigned)((c | 0x20) - 'a') < 26 || is_digit(c) || c == '_' || (c & 0x80);
}

/* From the first `needle` to the end; `ptr` is NULL if there is none. */
struct str str_find(struct str s, const char *needle);
/* What follows the first `needle`; `ptr` is NULL if there is none. */
struct str str_after(struct str s, const char *needle);
/* What precedes the first `separator`, or all of `*rest`. `*rest` moves past it. */
static inline struct str str_cut(struct str *rest, char separator)
{
    const char *found = rest->len ? memchr(rest->ptr, separator, rest->len) : NULL;
    struct str head = found ? str_take(*rest, (size_t)(found - rest->ptr)) : *rest;
    *rest = str_drop(*rest, head.len + 1);
    return head;
}

struct str str_trim(struct str s);
/* Takes the next line, without its LF or CRLF. */
bool str_line(struct str *rest, struct str *line);
/* Whether `word` is among the space-separated `words`. */
bool str_among(struct str word, const char *words);
/* Undo records store it, so it must never change. */
uint64_t str_checksum(struct str bytes);

INLINE bool str_has(struct str s, const char *needle)
{
    return str_find(s, needle).ptr != NULL;
}

#endif
