#include "base/str.h"

bool str_ends(struct str s, const char *suffix)
{
    size_t len = strlen(suffix);
    return s.len >= len && str_is(str_drop(s, s.len - len), suffix);
}

struct str str_find(struct str s, const char *needle)
{
    const char *found = s.len ? memmem(s.ptr, s.len, needle, strlen(needle)) : NULL;
    return found ? str_drop(s, (size_t)(found - s.ptr)) : (struct str){0};
}

struct str str_after(struct str s, const char *needle)
{
    return str_drop(str_find(s, needle), strlen(needle));
}

struct str str_cut(struct str *rest, char separator)
{
    const char *found = rest->len ? memchr(rest->ptr, separator, rest->len) : NULL;
    struct str head = found ? str_take(*rest, (size_t)(found - rest->ptr)) : *rest;
    *rest = str_drop(*rest, head.len + 1);
    return head;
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
    for (const char *at = words; (at = strchr(at, word.ptr[0])); at++)
        if ((at == words || at[-1] == ' ') && strcspn(at, " ") == word.len && memcmp(at, word.ptr, word.len) == 0)
            return true;
    return false;
}
