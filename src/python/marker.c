/* The conditions under which a requirement counts. */
#include "base/version.h"
#include "python/requirement.h"

enum { DEPTH_LIMIT = 64 };

struct reader {
    struct arena *arena;
    const struct python *python;
    const char *at, *extra;
    unsigned depth;
    bool malformed;
};

struct operand {
    const char *text; /* NULL if it is not known */
    bool is_extra;
};

static const char *processor_of(const struct image *image)
{
    if (image->pe)
        return image->pe->machine == PE_ARM64 ? "ARM64" : image->pe->wide ? "AMD64" : NULL;
    if (image->macho)
        return image->macho->cpu == MACHO_ARM64 ? "arm64" : "x86_64";
    return image->elf.machine == ELF_X86_64 ? "x86_64" : image->elf.machine == ELF_AARCH64 ? "aarch64" : NULL;
}

static const char *variable(const struct python *python, const char *name)
{
    const struct image *image = python->image;
    if (text_eq(name, "python_version"))
        return python->series;
    if (text_among(name, "python_full_version implementation_version"))
        return version_fields(python->version) > 2 ? python->version : NULL;
    if (text_eq(name, "os_name"))
        return image->pe ? "nt" : "posix";
    if (text_eq(name, "sys_platform"))
        return image->pe ? "win32" : image->macho ? "darwin" : python_at_least(python, "3") ? "linux" : "linux2";
    if (text_eq(name, "platform_system"))
        return image->pe ? "Windows" : image->macho ? "Darwin" : "Linux";
    if (text_among(name, "platform_python_implementation python_implementation"))
        return "CPython";
    if (text_eq(name, "implementation_name"))
        return "cpython";
    return text_eq(name, "platform_machine") ? processor_of(image) : NULL;
}

static bool take(struct reader *r, const char *word)
{
    r->at += strspn(r->at, " \t");
    bool found = text_starts(r->at, word) && !(is_name_char(*word) && is_name_char(r->at[strlen(word)]));
    r->at += found ? strlen(word) : 0;
    return found;
}

static struct operand take_operand(struct reader *r)
{
    const char *start = r->at += strspn(r->at, " \t"),
               *close = *start && strchr("'\"", *start) ? strchr(start + 1, *start) : NULL;
    if (close) {
        r->at = close + 1;
        return (struct operand){text_copy(r->arena, (struct str){start + 1, (size_t)(close - start - 1)}), false};
    }
    while (is_name_char(*r->at) || *r->at == '.')
        r->at++;
    r->malformed |= r->at == start;
    const char *name =
        text_replace(r->arena, text_copy(r->arena, (struct str){start, (size_t)(r->at - start)}), ".", "_");
    return text_eq(name, "extra") ? (struct operand){text_eq(r->extra, ANY_EXTRA) ? NULL : r->extra, true}
                                  : (struct operand){variable(r->python, name), false};
}

static const char *take_sign(struct reader *r)
{
    static const char *const signs[] = {"===", "==", "~=", "!=", "<=", ">=", "<", ">", "in"};
    if (take(r, "not"))
        return take(r, "in") ? "not in" : NULL;
    for (size_t i = 0; i < countof(signs); i++)
        if (take(r, signs[i]))
            return signs[i];
    return NULL;
}

static enum holding holds_if(bool holds)
{
    return holds ? HOLDS : HOLDS_NOT;
}

/* Installers disagree on the order of texts that are not versions. */
static enum holding compare(struct arena *arena, const char *left, const char *sign, const char *right)
{
    struct clause clause;
    if (is_name_char(*sign))
        return holds_if(text_has(right, left) == text_eq(sign, "in"));
    struct release release = strpbrk(left, "0123456789") ? release_parse(arena, str_of(left)) : (struct release){0};
    if (release.numbers.len && clause_parse(arena, str_of(text_format(arena, "%s%s", sign, right)), &clause))
        return holds_if(clause_allows(&clause, &release));
    return text_among(sign, "== != ===") ? holds_if(text_eq(left, right) == (*sign == '=')) : HOLDS_PERHAPS;
}

static enum holding read_any(struct reader *r);

static enum holding read_one(struct reader *r)
{
    r->malformed |= r->depth == DEPTH_LIMIT;
    if (!r->malformed && take(r, "(")) {
        r->depth++;
        enum holding inner = read_any(r);
        r->depth--;
        r->malformed |= !take(r, ")");
        return inner;
    }
    struct operand left = take_operand(r);
    const char *sign = take_sign(r);
    struct operand right = take_operand(r);
    r->malformed |= !sign;
    if (!sign || !left.text || !right.text)
        return HOLDS_PERHAPS;
    if (left.is_extra || right.is_extra)
        return compare(r->arena, package_key(r->arena, left.text), sign, package_key(r->arena, right.text));
    return compare(r->arena, left.text, sign, right.text);
}

static enum holding read_all(struct reader *r)
{
    enum holding result = read_one(r);
    while (!r->malformed && take(r, "and")) {
        enum holding next = read_one(r);
        result = next < result ? next : result;
    }
    return result;
}

static enum holding read_any(struct reader *r)
{
    enum holding result = read_all(r);
    while (!r->malformed && take(r, "or")) {
        enum holding next = read_all(r);
        result = next > result ? next : result;
    }
    return result;
}

enum holding marker_holds(const struct python *python, const char *marker, const char *extra)
{
    if (!marker)
        return HOLDS;
    struct reader r = {.arena = python->fs->arena, .python = python, .at = marker, .extra = extra ? extra : ""};
    enum holding result = read_any(&r);
    return r.malformed || r.at[strspn(r.at, " \t")] ? HOLDS_PERHAPS : result;
}
