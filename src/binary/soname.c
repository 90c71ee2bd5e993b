#include "binary/soname.h"

#include "base/text.h"

static const char *suffix_of(const char *name)
{
    for (const char *at = name; (at = strstr(at, ".so")); at++)
        if (!at[3] || (at[3] == '.' && is_digit(at[4])))
            return at;
    return NULL;
}

static char lower(char c)
{
    return c >= 'A' && c <= 'Z' ? (char)(c | 0x20) : c;
}

bool soname_same_but_case(struct str a, struct str b)
{
    for (size_t i = 0; i < a.len && a.len == b.len; i++)
        if (lower(a.ptr[i]) != lower(b.ptr[i]))
            return false;
    return a.len == b.len;
}

bool soname_is_dll(const char *name)
{
    size_t len = strlen(name);
    return len > 4 && soname_same_but_case(str_of(name + len - 4), str_of(".dll"));
}

bool soname_is_library(const char *name)
{
    return suffix_of(name) || soname_is_dll(name) || text_ends(name, ".dylib");
}

static struct str without_numbers(struct str stem, char separator)
{
    for (size_t end = stem.len; end > 1 && (is_digit(stem.ptr[end - 1]) || stem.ptr[end - 1] == separator); end--)
        if (stem.ptr[end - 1] == separator)
            stem.len = end - 1;
    return stem;
}

/* Only NVIDIA's DLLs have a known place for the version: msvcp140_1.dll is no release of msvcp140.dll. */
static struct str dll_stem(const char *name)
{
    struct str whole = {name, strlen(name) - strlen(".dll")}, stem = without_numbers(whole, '_');
    return str_ends(stem, "64") || str_is(stem, "nvJitLink") ? stem : whole;
}

struct str soname_stem(const char *name)
{
    if (soname_is_dll(name))
        return dll_stem(name);
    if (text_ends(name, ".dylib"))
        return without_numbers((struct str){name, strlen(name) - strlen(".dylib")}, '.');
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
