#include "explain/pattern.h"

#include "explain/decode.h"
#include "explain/words.h"

enum { LONGEST_GAP = 300, BREAKS_IN_GAP = 3, NARROW_GAP = 28 };

enum slot slot_named(struct str name)
{
    static const char *const known[] = {"lib", "by", "symbol", "name", "other", "version", "wanted", "number", "spec"};
    enum slot slot = 0;
    while (slot < SLOT_COUNT && !str_is(name, known[slot]))
        slot++;
    return slot;
}

static size_t rarity(struct str letters)
{
    static const char common_first[] = "0123456789etoranislcdupmfhgbyvwkxjqz";
    size_t sum = 0;
    for (size_t i = 0; i < letters.len; i++)
        sum += (size_t)(strchr(common_first, letters.ptr[i]) - common_first);
    return sum;
}

/* The rarer the key, the less often a healthy log makes us look closer. */
static void choose_key(struct pattern *pattern)
{
    size_t best = 0;
    for (size_t i = 0; i < pattern->parts.len; i++)
        for (size_t end = KEY_LEN; end <= pattern->parts.items[i].letters.len; end++) {
            struct str key = {pattern->parts.items[i].letters.ptr + end - KEY_LEN, KEY_LEN};
            if (rarity(key) <= best)
                continue;
            best = rarity(key);
            pattern->key_part = i;
            pattern->key_end = end;
            for (size_t k = 0; k < KEY_LEN; k++)
                pattern->key = pattern->key << 8 | (uint8_t)key.ptr[k];
        }
    for (size_t i = 0; i < pattern->parts.len && !pattern->key; i++)
        if (str_is(pattern->parts.items[i].letters, "error"))
            *pattern = (struct pattern){pattern->parts, CLASS_KEY, i, strlen("error")};
}

static struct part compile_words(struct arena *arena, struct str *rest)
{
    struct buffer letters = {.arena = arena};
    for (; rest->len && !strchr("{*~", rest->ptr[0]); *rest = str_drop(*rest, 1))
        if (fold(rest->ptr[0]))
            buffer_put(&letters, fold(rest->ptr[0]));
    return (struct part){.kind = PART_WORDS, .letters = {letters.ptr, letters.len}};
}

struct pattern pattern_compile(struct arena *arena, const char *source)
{
    struct pattern pattern = {0};
    for (struct str rest = str_of(source); rest.len;) {
        struct part part = {.kind = PART_GAP};
        if (rest.ptr[0] == '*' || rest.ptr[0] == '~') {
            part.narrow = rest.ptr[0] == '~';
            rest = str_drop(rest, 1);
        } else if (rest.ptr[0] == '{') {
            struct str name = str_drop(str_cut(&rest, '}'), 1);
            part = (struct part){.kind = PART_SLOT, .optional = str_ends(name, "?")};
            part.slot = slot_named(str_cut(&name, '?'));
        } else {
            part = compile_words(arena, &rest);
        }
        if (part.slot == SLOT_COUNT)
            return (struct pattern){0};
        if (part.kind != PART_WORDS || part.letters.len)
            vec_push(arena, &pattern.parts, part);
    }
    choose_key(&pattern);
    return pattern;
}

static bool take_letters(struct cursor *c, struct str letters)
{
    for (size_t i = 0; i < letters.len; i++) {
        if (!cursor_to_letter(c) || fold(cursor_peek(c)) != letters.ptr[c->backward ? letters.len - 1 - i : i])
            return false;
        cursor_step(c);
    }
    return true;
}

/* Error 100 is not error 1004. */
static bool take_words(struct cursor *c, struct str letters, struct str whole)
{
    return take_letters(c, letters) &&
           (c->backward || !is_digit(whole.ptr[whole.len - 1]) || !is_digit(cursor_peek(c)));
}

static bool take_slot(struct cursor *c, enum slot slot, struct str *value)
{
    switch (slot) {
    case SLOT_LIB:
    case SLOT_BY: return take_library(c, value);
    case SLOT_VERSION:
    case SLOT_WANTED: return take_version(c, value);
    case SLOT_NUMBER: return take_number(c, value);
    case SLOT_SPEC: return take_requirement(c, value);
    default: return take_name(c, value);
    }
}

static bool match_beyond(const struct pattern *pattern, size_t index, struct cursor c, struct match *match);

static bool match_gap(const struct pattern *pattern, size_t index, struct cursor c, struct match *match)
{
    bool in_word = false, narrow = pattern->parts.items[index].narrow;
    size_t longest = narrow ? NARROW_GAP : LONGEST_GAP, most_breaks = narrow ? 0 : BREAKS_IN_GAP;
    for (size_t len = 0, breaks = 0; len < longest && breaks <= most_breaks && cursor_peek(&c); len++) {
        char next = cursor_peek(&c);
        if (!len || (in_word && !fold(next)))
            if (match_beyond(pattern, index, c, match))
                return true;
        in_word = fold(next);
        breaks += is_break(next);
        cursor_step(&c);
    }
    return false;
}

/* Matches the parts on one side of part `index`, going outward. */
static bool match_beyond(const struct pattern *pattern, size_t index, struct cursor c, struct match *match)
{
    if (c.backward ? !index : index + 1 == pattern->parts.len) {
        *(c.backward ? &match->start : &match->end) = c.at;
        return true;
    }
    index = c.backward ? index - 1 : index + 1;
    const struct part *part = &pattern->parts.items[index];
    if (part->kind == PART_GAP)
        return match_gap(pattern, index, c, match);
    if (part->kind == PART_WORDS)
        return take_words(&c, part->letters, part->letters) && match_beyond(pattern, index, c, match);
    struct cursor after = c;
    if (take_slot(&after, part->slot, &match->slots[part->slot]) && match_beyond(pattern, index, after, match))
        return true;
    match->slots[part->slot] = (struct str){0};
    return part->optional && match_beyond(pattern, index, c, match);
}

bool pattern_match(const struct pattern *pattern, struct str text, size_t at, struct match *match)
{
    struct str letters = pattern->parts.items[pattern->key_part].letters;
    struct cursor before = {text, at, true}, after = {text, at, false};
    if (!take_words(&after, str_drop(letters, pattern->key_end), letters) ||
        !take_letters(&before, str_take(letters, pattern->key_end)))
        return false;
    *match = (struct match){0};
    return match_beyond(pattern, pattern->key_part, before, match) &&
           match_beyond(pattern, pattern->key_part, after, match);
}
