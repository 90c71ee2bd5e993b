/* What a snapshot holds, and what comparing snapshots gives. docs/formats.md has the stored form. */
#ifndef WHYLOAD_RESULT_SNAPSHOT_H
#define WHYLOAD_RESULT_SNAPSHOT_H

#include "result/views.h"

enum { SNAPSHOT_FORMAT = 1 };

struct snapshot {
    const char *node, *system, *driver; /* each may be NULL */
    const char *python, *python_path, *prefix, *home;
    names targets;
    records gpus; /* each with a name, a vendor and a target */
    labelled_list packages, variables;
    verdict_list verdicts;
};

/* NULL, or why `text` is no snapshot. */
const char *snapshot_read(struct arena *arena, struct str text, struct snapshot *snapshot);

/* Why it does not tell whether `targets` work there, or NULL if it does. */
const char *snapshot_silence(struct arena *arena, const struct snapshot *snapshot, names targets);

/* From the likeliest root cause on. */
enum aspect { ASPECT_VARIABLE, ASPECT_DRIVER, ASPECT_GPU, ASPECT_PACKAGE, ASPECT_LIBRARY, ASPECT_PYTHON, ASPECT_COUNT };

const char *aspect_name(enum aspect aspect);

struct difference {
    enum aspect aspect;
    const char *name, *a, *b; /* a side is NULL where it has none */
    bool decisive;
    bool implied; /* by a difference of its package, or of the Python */
};

typedef VEC(struct difference) difference_list;

struct node_group {
    names nodes;
    struct snapshot first;
    bool ok;
    difference_list apart; /* from the usual group, which is side `b` */
};

struct fleet {
    VEC(struct node_group *) groups; /* the usual one first */
    labelled_list unreached;
};

#endif
