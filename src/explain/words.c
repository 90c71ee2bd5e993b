#include "explain/words.h"

#include "explain/decode.h"

static bool in_name(char c)
{
    return fold(c) || c == '_' || c == '.' || c == '-' || c == '+';
}

static bool in_path(char c)
{
    return in_name(c) || (c && strchr("/\\@~$*[]", c));
}

static bool in_version(char c)
{
    return is_digit(c) || c == '.';
}

static bool in_requirement(char c)
{
    return in_name(c) || (c && strchr("<>=!~,*[]", c));
}

static struct str between(const struct cursor *c, size_t a, size_t b)
{
    return (struct str){c->text.ptr + (a < b ? a : b), a < b ? b - a : a - b};
}

static void skip_all(struct cursor *c, bool (*belongs)(char))
{
    while (belongs(cursor_peek(c)))
        cursor_step(c);
}

/* The run of such characters around the next letter or digit. */
static struct str take_run(struct cursor *c, bool (*belongs)(char))
{
    size_t from = c->at;
    if (!cursor_to_letter(c) || !belongs(cursor_peek(c)))
        return between(c, from, from);
    struct cursor other_end = {c->text, c->at, !c->backward};
    while (other_end.at != from && belongs(cursor_peek(&other_end)))
        cursor_step(&other_end);
    skip_all(c, belongs);
    return between(c, other_end.at, c->at);
}

static struct str trimmed(struct str s, const char *leading, const char *trailing)
{
    while (s.len && strchr(leading, s.ptr[0]))
        s = str_drop(s, 1);
    while (s.len && strchr(trailing, s.ptr[s.len - 1]))
        s.len--;
    return s;
}

struct str file_name_of(struct str path)
{
    size_t start = path.len;
    while (start && path.ptr[start - 1] != '/' && path.ptr[start - 1] != '\\')
        start--;
    return str_drop(path, start);
}

/* PyTorch prints the wildcard that it searched for: libcublas.so.*[0-9]. */
static struct str bare_path(struct str run)
{
    run = trimmed(run, "[*", "");
    if (str_starts(run, "..."))
        run = trimmed(run, ".", "");
    return trimmed(str_cut(&run, '*'), "", ".]");
}

static bool is_library(struct str path)
{
    char lower[256];
    struct str file = file_name_of(path), name = {lower, 0};
    for (size_t i = 0; i < file.len && name.len < sizeof lower; i++)
        if (in_name(file.ptr[i]))
            lower[name.len++] = fold(file.ptr[i]) ? fold(file.ptr[i]) : file.ptr[i];
    if (!name.len || lower[0] == '.')
        return false;
    struct str version = str_after(name, ".so.");
    return str_ends(name, ".so") || (version.len && is_digit(version.ptr[0])) || str_ends(name, ".dll") ||
           str_ends(name, ".pyd") || str_ends(name, ".dylib") || str_has(path, ".framework/") ||
           (str_starts(path, "@rpath/") && path.len == file.len + strlen("@rpath/"));
}

/* A narrow console cuts a long path in the middle of a word. */
static bool cross_break(struct cursor *c)
{
    while (c->backward && (cursor_peek(c) == ' ' || cursor_peek(c) == '>'))
        cursor_step(c);
    if (!is_break(cursor_peek(c)))
        return false;
    cursor_step(c);
    while (!c->backward && (cursor_peek(c) == ' ' || cursor_peek(c) == '>'))
        cursor_step(c);
    if (!in_path(cursor_peek(c)))
        return false;
    skip_all(c, in_path);
    return true;
}

static bool begins_as_library(struct str path)
{
    struct str name = file_name_of(path);
    return str_starts(name, "lib") || str_starts(name, "li\n") || str_starts(name, "l\n");
}

bool take_library(struct cursor *c, struct str *path)
{
    struct str run = take_run(c, in_path);
    if (run.len == 1 && !c->backward && cursor_peek(c) == ':') {
        cursor_step(c);
        skip_all(c, in_path);
        run = between(c, (size_t)(run.ptr - c->text.ptr), c->at);
    }
    *path = bare_path(run);
    bool whole = is_library(*path);
    struct cursor further = *c;
    if (!run.len || (whole && (!c->backward || begins_as_library(*path))) || !cross_break(&further))
        return whole;
    size_t fixed_end = (size_t)(run.ptr - c->text.ptr) + (c->backward ? run.len : 0);
    struct str joined = bare_path(between(c, fixed_end, further.at));
    /* The word on the other line may be a whole name, or no part of this one. */
    bool belongs = c->backward ? !whole || (begins_as_library(joined) && !is_library(between(c, further.at, c->at)))
                               : file_name_of(run).len < run.len || begins_as_library(run);
    if (!belongs || !is_library(joined))
        return whole;
    *c = further;
    *path = joined;
    return true;
}

bool take_name(struct cursor *c, struct str *name)
{
    *name = trimmed(take_run(c, in_name), ".-", ".-");
    return name->len;
}

bool take_version(struct cursor *c, struct str *version)
{
    *version = trimmed(take_run(c, in_version), ".", ".");
    if (!version->len)
        return false;
    size_t start = (size_t)(version->ptr - c->text.ptr);
    if (c->backward || !start || c->text.ptr[start - 1] != '(')
        return true;
    while (cursor_peek(c) == ',' && take_run(c, is_digit).len)
        *version = between(c, start, c->at);
    return true;
}

static bool in_word(char c)
{
    return c && c != ' ' && !is_break(c);
}

/* In a command line, an installer's options and their addresses stand before the requirement. */
static void skip_options(struct cursor *c)
{
    while (!c->backward && cursor_peek(c) == ' ') {
        struct cursor after = {c->text, c->at + 1, false};
        skip_all(&after, in_word);
        struct str word = between(c, c->at + 1, after.at);
        if (!str_starts(word, "-") && !str_has(word, "://"))
            return;
        *c = after;
    }
}

bool take_requirement(struct cursor *c, struct str *requirement)
{
    skip_options(c);
    *requirement = trimmed(take_run(c, in_requirement), ".,-<>=[", ".,");
    return requirement->len;
}

bool take_number(struct cursor *c, struct str *number)
{
    *number = take_run(c, is_digit);
    return number->len;
}

bool is_plain_name(const char *name)
{
    size_t len = 0;
    while (in_name(name[len]))
        len++;
    return len && len < 128 && !name[len] && (fold(name[0]) || name[0] == '_');
}
