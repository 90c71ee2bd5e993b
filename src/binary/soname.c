#include "binary/soname.h"

#include "base/text.h"

static const char *suffix_of(const char *name)
{
    for (const char *at = name; (at = strstr(at, ".so")); at++)
        if (!at[3] || (at[3] == '.' && is_digit(at[4])))
            return at;
    return NULL;
}

bool soname_is_library(const char *name)
{
    return suffix_of(name) != NULL;
}

struct str soname_stem(const char *name)
{
    const char *suffix = suffix_of(name);
    struct str stem = suffix ? (struct str){name, (size_t)(suffix - name)} : str_of(name);
    for (size_t i = 1; i + 1 < stem.len; i++)
        if (name[i] == '-' && (is_digit(name[i + 1]) || strspn(name + i + 1, "0123456789abcdef") == 8))
            return str_take(stem, i);
    return stem;
}

const char *soname_version(const char *name)
{
    const char *suffix = suffix_of(name);
    return suffix && suffix[3] ? suffix + 4 : "";
}

bool soname_extends(const char *longer, const char *name)
{
    return text_starts(longer, name) && (!longer[strlen(name)] || longer[strlen(name)] == '.');
}
