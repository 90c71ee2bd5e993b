/* data/signatures.tsv, which also describes its own format. */
#ifndef WHYLOAD_EXPLAIN_SIGNATURES_H
#define WHYLOAD_EXPLAIN_SIGNATURES_H

#include "explain/pattern.h"
#include "machine/machine.h"

struct signature_row {
    const char *field, *text;
};

/* Where two explain the same line, the one that comes first in the table wins. */
struct signature {
    const char *name;
    VEC(struct signature_row) rows;
    VEC(struct pattern) patterns; /* its `match` rows */
    names gifts;                  /* its `gives` rows */
    names conditions;             /* its `when` rows */
};

typedef VEC(struct signature) signature_list;

signature_list signatures_load(struct machine *machine);
/* The text of the first such row, or NULL. */
const char *signature_field(const struct signature *signature, const char *field);

#endif
