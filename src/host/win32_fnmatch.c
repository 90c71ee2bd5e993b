/* The POSIX function that the rest of whyload uses and Windows lacks. */
#include <fnmatch.h>
#include <stdbool.h>
#include <string.h>

/* The pattern after its first item, if that accepts `c`; otherwise NULL. */
static const char *accept_one(const char *pattern, unsigned char c)
{
    bool negated = *pattern == '[' && (pattern[1] == '!' || pattern[1] == '^'), listed = false;
    const char *set = pattern + 1 + negated, *end = *pattern == '[' && *set ? strchr(set + 1, ']') : NULL;
    if (!end)
        return *pattern == '?' || (unsigned char)*pattern == c ? pattern + 1 : NULL;
    while (set < end) {
        size_t last = set + 2 < end && set[1] == '-' ? 2 : 0;
        listed |= (unsigned char)set[0] <= c && c <= (unsigned char)set[last];
        set += last + 1;
    }
    return listed != negated ? end + 1 : NULL;
}

int fnmatch(const char *pattern, const char *text, int flags)
{
    const char *after_star = NULL, *star_end = NULL;
    while (*text || *pattern == '*') {
        const char *next = *pattern == '*' ? NULL : accept_one(pattern, (unsigned char)*text);
        if (*pattern == '*') {
            after_star = ++pattern;
            star_end = text;
        } else if (next) {
            pattern = next;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++star_end;
        } else {
            return FNM_NOMATCH;
        }
    }
    return *pattern ? FNM_NOMATCH : 0;
}
