/* Snapshots: taking one, comparing two, and grouping many. */
#ifndef WHYLOAD_DIAGNOSE_SNAPSHOT_H
#define WHYLOAD_DIAGNOSE_SNAPSHOT_H

#include "diagnose/diagnose.h"
#include "result/snapshot.h"

/* snapshot.c. `plan->python` may be NULL. */
struct snapshot snapshot_of(const struct plan *plan, names targets, verdict_list verdicts);

/* differences.c. The decisive ones first. */
difference_list differences_between(struct arena *arena, const struct snapshot *a, const struct snapshot *b);

/* fleet.c */
struct census {
    struct arena *arena;
    names ignored;
    bool strict;
    names targets; /* that each snapshot must tell of */
    struct fleet fleet;
    struct map groups; /* by their answer */
};

/* Only the first of each group is kept, so time and memory grow with the number of nodes and no faster. */
void census_add(struct census *census, const char *node, struct str snapshot);
struct fleet census_finish(struct census *census);

#endif
