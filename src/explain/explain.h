/* What an error message or a log says by itself. */
#ifndef WHYLOAD_EXPLAIN_EXPLAIN_H
#define WHYLOAD_EXPLAIN_EXPLAIN_H

#include "explain/signatures.h"
#include "machine/machine.h"
#include "result/finding.h"

struct explanation {
    finding_list findings;
    /* As the traceback shows them, or NULL: with these the caller can examine this machine. */
    const char *site_packages;
    const char *module;
    const char *requirement; /* that an installer found no wheel for, or NULL */
};

/* Uses the machine's arena and tables, and reads none of its files. */
struct explainer *explain_start(struct machine *machine);
/* For many texts: loading the signatures costs more than reading a short one. */
struct explainer *explain_start_with(struct machine *machine, signature_list signatures);
/* A value of signatures.tsv that the caller knows, such as the system. */
void explain_know(struct explainer *explainer, const char *name, const char *value);
/* The text may be cut anywhere. Memory does not grow with its length. */
void explain_feed(struct explainer *explainer, struct str chunk);
struct explanation explain_finish(struct explainer *explainer);
/* A proved cause takes the place of the guess only if the same library fails in both. */
bool explanation_confirmed(const struct explanation *log, finding_list proved);

#endif
