/* What is kept of a message once the log has moved on. */
#ifndef WHYLOAD_EXPLAIN_HIT_H
#define WHYLOAD_EXPLAIN_HIT_H

#include "explain/pattern.h"
#include "explain/signatures.h"
#include "explain/traceback.h"

struct hit {
    const struct signature *signature;
    const char *slots[SLOT_COUNT];
    const char *quote;   /* fit to print */
    const char *matched; /* the part of it that the pattern took */
    const char *near;    /* the match and the words after it */
    const char *ending;  /* the last words of its line */
    struct traceback traceback;
    uint64_t line, offset, order;
    uint64_t left_out; /* messages of its pattern, just before it */
    bool warns;        /* its line calls itself a warning, so the program went on */
    bool in_source;    /* in code that a traceback lists, which may never have run */
};

typedef VEC(struct hit *) hit_list;

/* `text` is all that is at hand around the match. The caller fills in the signature and the position. */
struct hit *hit_new(struct arena *arena, struct str text, const struct match *match);
/* Fit to print. */
const char *one_line(struct arena *arena, struct str s);
bool hit_is_in_source(struct str text, const struct match *match);

#endif
