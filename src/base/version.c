#include "base/version.h"

#include <stdlib.h>

enum { FIELD_LIMIT = 100000000 };

/* Takes one number and its dot. After the last, `*text` holds no digit. */
static long take_field(const char **text)
{
    long value = 0;
    const char *start = *text;
    for (; is_digit(**text); ++*text)
        value = value < FIELD_LIMIT ? value * 10 + (**text - '0') : value;
    if (*text != start && **text == '.')
        ++*text;
    return value;
}

long version_field(const char *version, size_t index)
{
    while (index--)
        take_field(&version);
    return take_field(&version);
}

size_t version_fields(const char *version)
{
    size_t count = 0;
    for (; is_digit(*version); count++)
        take_field(&version);
    return count;
}

static int compare(const char *a, const char *b, bool stop_with_b)
{
    while (is_digit(*b) || (!stop_with_b && is_digit(*a))) {
        long x = take_field(&a), y = take_field(&b);
        if (x != y)
            return x < y ? -1 : 1;
    }
    return 0;
}

int version_compare(const char *a, const char *b)
{
    return compare(a, b, false);
}

int version_compare_series(const char *version, const char *series)
{
    return compare(version, series, true);
}

const char *version_head(struct arena *arena, const char *version, size_t count)
{
    const char *end = version;
    while (count-- && is_digit(*end))
        take_field(&end);
    struct str head = {version, (size_t)(end - version)};
    head.len -= str_ends(head, ".");
    return text_copy(arena, head);
}

const char *version_in(struct arena *arena, struct str text, size_t fields)
{
    for (size_t start = 0; start < text.len; start++) {
        size_t end = start, count = 1;
        while (end < text.len && is_digit(text.ptr[end])) {
            end++;
            if (end + 1 < text.len && text.ptr[end] == '.' && is_digit(text.ptr[end + 1])) {
                end++;
                count++;
            }
        }
        if (end > start && count >= fields)
            return text_copy(arena, (struct str){text.ptr + start, end - start});
        start = end;
    }
    return NULL;
}

static int compare_entries(const void *a, const void *b)
{
    return version_compare(*(const char *const *)a, *(const char *const *)b);
}

void versions_sort(names *versions)
{
    if (versions->len)
        qsort(versions->items, versions->len, sizeof *versions->items, compare_entries);
}
