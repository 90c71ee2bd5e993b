/* The versions of Python packages, and the clauses that choose among them: PEP 440. */
#ifndef WHYLOAD_PYTHON_RELEASE_H
#define WHYLOAD_PYTHON_RELEASE_H

#include "base/text.h"

enum phase { PHASE_ALPHA, PHASE_BETA, PHASE_CANDIDATE, PHASE_FINAL };

struct release {
    const char *text;
    int64_t epoch;
    VEC(int64_t) numbers; /* empty if `text` is no version */
    enum phase phase;
    int64_t pre, post, dev; /* -1 where there is none */
    names local;            /* what follows `+`, in lower case */
};

enum comparator {
    COMPARE_SAME_TEXT,
    COMPARE_COMPATIBLE,
    COMPARE_EQUAL,
    COMPARE_UNEQUAL,
    COMPARE_AT_MOST,
    COMPARE_AT_LEAST,
    COMPARE_BELOW,
    COMPARE_ABOVE,
};

/* Such as `>=1.2` or `==1.*`. */
struct clause {
    enum comparator comparator;
    struct release release;
    bool wildcard;
};

struct release release_parse(struct arena *arena, struct str text);
/* Below, at or above zero. What is no version comes before every version. */
int release_compare(const struct release *a, const struct release *b);
/* A pre-release or a development release. */
bool release_is_pre(const struct release *release);
/* Without its local part. */
const char *release_public(struct arena *arena, const char *version);

bool clause_parse(struct arena *arena, struct str text, struct clause *clause);
/* A pre-release counts, as it does once it is installed. */
bool clause_allows(const struct clause *clause, const struct release *release);
const char *clause_text(struct arena *arena, const struct clause *clause);

#endif
