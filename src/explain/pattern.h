/*
 * The patterns of signatures.tsv. Words are compared by their letters and digits alone, so case, quotation marks,
 * mail quoting and the places where lines were wrapped make no difference.
 */
#ifndef WHYLOAD_EXPLAIN_PATTERN_H
#define WHYLOAD_EXPLAIN_PATTERN_H

#include "base/text.h"

enum slot {
    SLOT_LIB,
    SLOT_BY,
    SLOT_SYMBOL,
    SLOT_NAME,
    SLOT_OTHER,
    SLOT_VERSION,
    SLOT_WANTED,
    SLOT_NUMBER,
    SLOT_SPEC,
    SLOT_COUNT
};

enum { KEY_LEN = 8 };

/* The one shorter key, "error": the end of an exception's class, whatever the rest of its name. */
#define CLASS_KEY UINT64_C(0x6572726f72)

struct part {
    enum { PART_WORDS, PART_GAP, PART_SLOT } kind;
    struct str letters;
    enum slot slot;
    bool optional;
    bool narrow; /* a gap of a few words on one line */
};

struct pattern {
    VEC(struct part) parts;
    /* KEY_LEN letters that every match holds: the part they are in, and where in it they end. 0 if there are none. */
    uint64_t key;
    size_t key_part, key_end;
};

struct match {
    struct str slots[SLOT_COUNT];
    size_t start, end;
};

/* A letter in lower case, or a digit; 0 for anything else. */
static inline char fold(char c)
{
    return (unsigned)((c | 0x20) - 'a') < 26 ? (char)(c | 0x20) : is_digit(c) ? c : '\0';
}

/* SLOT_COUNT if there is none of that name. */
enum slot slot_named(struct str name);
struct pattern pattern_compile(struct arena *arena, const char *source);
/* `at` is just past an occurrence of the pattern's key in `text`. */
bool pattern_match(const struct pattern *pattern, struct str text, size_t at, struct match *match);

#endif
