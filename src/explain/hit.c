#include "explain/hit.h"

#include "explain/decode.h"

#include <ctype.h>

enum { HASH_DIGITS = 32, QUOTE_BEFORE = 100, QUOTE_AFTER = 160, NEAR = 260, LONGEST_INDENT = 200 };
/* The scanner always has this much at hand after a match. */
enum { LONGEST_REST = 1600, ENDING = 40 };

static size_t line_start(struct str text, size_t at, size_t most)
{
    for (; at && most && !is_break(text.ptr[at - 1]); most--)
        at--;
    return at;
}

static size_t line_end(struct str text, size_t at, size_t most)
{
    for (; at < text.len && most && !is_break(text.ptr[at]); most--)
        at++;
    return at;
}

/* 0 if `s` does not start with a well-formed character that is safe to print. */
static size_t character_len(struct str s)
{
    uint8_t lead = (uint8_t)s.ptr[0], second = s.len > 1 ? (uint8_t)s.ptr[1] : 0;
    if (lead < 0x7f)
        return 1;
    size_t len = lead < 0xc2 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 0;
    for (size_t i = 1; i < len; i++)
        if (i >= s.len || (s.ptr[i] & 0xc0) != 0x80)
            return 0;
    bool control_or_overlong = (lead == 0xc2 || lead == 0xe0) && second < 0xa0;
    return control_or_overlong || (lead == 0xed && second >= 0xa0) ? 0 : len;
}

const char *one_line(struct arena *arena, struct str s)
{
    struct buffer line = {.arena = arena};
    for (bool blank = false, margin = true; s.len;) {
        size_t len = character_len(s);
        margin = is_break(s.ptr[0]) || (margin && strchr(" >", s.ptr[0]));
        if (margin || s.ptr[0] == ' ') {
            blank = line.len;
        } else {
            buffer_add(&line, str_of(blank ? " " : ""));
            buffer_add(&line, len ? str_take(s, len) : str_of("?"));
            blank = false;
        }
        s = str_drop(s, len ? len : 1);
    }
    return buffer_text(&line);
}

/* A logger's prefix, with its time and source file, ends in `] `. */
static const char *quote_of(struct arena *arena, struct str text, const struct match *match)
{
    size_t start = line_start(text, match->start, QUOTE_BEFORE), end = line_end(text, match->end, QUOTE_AFTER);
    bool cut_before = start && !is_break(text.ptr[start - 1]), cut_after = end < text.len && !is_break(text.ptr[end]);
    for (size_t i = start + 1; i + 1 < match->start; i++)
        if (is_digit(text.ptr[i - 1]) && str_starts(str_drop(text, i), "] ") &&
            str_has((struct str){text.ptr + start, i - start}, ".cc:")) {
            start = i + 2;
            cut_before = false;
            break;
        }
    while (cut_before && start < match->start && text.ptr[start] != ' ')
        start++;
    while (cut_after && end > match->end && text.ptr[end] != ' ')
        end--;
    return text_format(arena, "%s%s%s", cut_before ? "... " : "",
                       one_line(arena, (struct str){text.ptr + start, end - start}), cut_after ? " ..." : "");
}

/* pip builds a package in a directory that has its name and a random number. */
static struct str without_hash(struct str name)
{
    size_t len = name.len;
    while (len && isxdigit((uint8_t)name.ptr[len - 1]))
        len--;
    return len && name.len - len == HASH_DIGITS && name.ptr[len - 1] == '_' ? str_take(name, len - 1) : name;
}

static const char *slot_text(struct arena *arena, enum slot slot, struct str value)
{
    struct buffer text = {.arena = arena};
    value = without_hash(value);
    for (size_t i = 0; i < value.len; i++) {
        char c = value.ptr[i];
        if ((slot == SLOT_VERSION || slot == SLOT_WANTED) && !is_digit(c))
            c = c == ',' || c == '.' ? '.' : ' ';
        if (c != ' ' && (c != '>' || slot == SLOT_SPEC) && !is_break(c))
            buffer_put(&text, c);
    }
    return text.len ? text.ptr : NULL;
}

/* Python shows the import that was running, and IPython and Rich numbered lines of code around each call. */
bool hit_is_in_source(struct str text, const struct match *match)
{
    size_t at = line_start(text, match->start, LONGEST_INDENT), start = at;
    struct str head = str_drop(str_take(text, match->start), start);
    if (str_starts(head, " ") && str_starts(str_trim(head), "from ") && str_has(head, " import "))
        return true;
    while (at < match->start && !fold(text.ptr[at]))
        at++;
    size_t number = at;
    while (at < match->start && is_digit(text.ptr[at]))
        at++;
    struct str code = {text.ptr + at, match->start - at};
    return number > start && at > number && str_starts(code, " ") &&
           (str_has(code, "\"") || str_has(code, "'") || str_has(code, "#") || str_starts(code, "    "));
}

/* Python's warnings, loggers' levels, and the single W of Google's logger. */
static bool is_warning(struct str text, const struct match *match)
{
    size_t start = line_start(text, match->start, 2 * NEAR);
    struct str head = {text.ptr + start, match->start - start};
    return str_has(head, "Warning") || str_has(head, "WARN") || str_has(head, "warning:") || str_has(head, ": W ") ||
           str_has(head, "[W:") || str_starts(head, "W ");
}

struct hit *hit_new(struct arena *arena, struct str text, const struct match *match)
{
    struct hit *hit = arena_new(arena, struct hit);
    for (enum slot slot = 0; slot < SLOT_COUNT; slot++)
        hit->slots[slot] = slot_text(arena, slot, match->slots[slot]);
    hit->quote = quote_of(arena, text, match);
    hit->matched = one_line(arena, str_take(str_drop(text, match->start), match->end - match->start));
    hit->near = one_line(arena, str_take(str_drop(text, match->start), match->end - match->start + NEAR));
    size_t end = line_end(text, match->end, LONGEST_REST);
    hit->ending = one_line(arena, str_drop(str_take(text, end), line_start(text, end, ENDING)));
    hit->traceback = traceback_before(arena, str_take(text, line_end(text, match->end, 2 * QUOTE_AFTER)));
    hit->warns = is_warning(text, match);
    hit->in_source = hit_is_in_source(text, match);
    return hit;
}
