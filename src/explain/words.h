/* Reads the parts of a message that vary, in either direction: library files, names and numbers. */
#ifndef WHYLOAD_EXPLAIN_WORDS_H
#define WHYLOAD_EXPLAIN_WORDS_H

#include "explain/pattern.h"

struct cursor {
    struct str text; /* which holds no NUL */
    size_t at;
    bool backward;
};

/* NUL at the end. */
static inline char cursor_peek(const struct cursor *c)
{
    if (c->backward)
        return c->at ? c->text.ptr[c->at - 1] : '\0';
    return c->at < c->text.len ? c->text.ptr[c->at] : '\0';
}

static inline void cursor_step(struct cursor *c)
{
    c->at = c->backward ? c->at - 1 : c->at + 1;
}

static inline bool cursor_to_letter(struct cursor *c)
{
    while (cursor_peek(c) && !fold(cursor_peek(c)))
        cursor_step(c);
    return cursor_peek(c);
}

/* Each skips blanks and punctuation first. A library's path may hold the line break that cut it. */
bool take_library(struct cursor *c, struct str *path);
bool take_name(struct cursor *c, struct str *name);
/* Also as Python prints a tuple: 8, 3, 2. */
bool take_version(struct cursor *c, struct str *version);
bool take_requirement(struct cursor *c, struct str *requirement);
bool take_number(struct cursor *c, struct str *number);

/* What follows the last slash or backslash. */
struct str file_name_of(struct str path);
/* Whether it can go into a command as it stands. */
bool is_plain_name(const char *name);

#endif
