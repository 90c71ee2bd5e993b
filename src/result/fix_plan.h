/* What `fix`, `install` and `advise` propose. */
#ifndef WHYLOAD_RESULT_FIX_PLAN_H
#define WHYLOAD_RESULT_FIX_PLAN_H

#include "result/views.h"

struct planned_change {
    const char *package;
    const char *from, *to; /* NULL where there was or will be none */
    const char *text, *why;
};

/* A cause, and what is done about it. */
struct planned_step {
    const char *cause; /* NULL if it is that of the step before */
    const char *summary;
    labelled_list details;
    const char *by_hand; /* a command that does the same where no preload rule can be kept, or NULL */
};

struct fix_plan {
    VEC(struct planned_step) steps;
    VEC(struct planned_change) changes;
    names commands;
    uint64_t download_bytes; /* 0 if it is not known */
    bool verified;           /* by real imports */
    bool reaches_others;     /* other users of this Python */
    const char *runner_up;   /* or NULL */
    names held_back;
    names edited;    /* the paths of files that the user has edited, and that it replaces */
    names obstacles; /* to what has no plan */
};

enum fix_event {
    FIX_ALSO_TRIES,
    FIX_NOT_MADE,
    FIX_PENDING,
    FIX_ROLLED_BACK,
    FIX_NOT_ROLLED_BACK,
    FIX_UNSAFE,
    FIX_OTHER_ADDRESS,
};

struct fix_outcome {
    verdict_list verdicts;
    struct fix_plan plan; /* what was kept, or else what was proposed */
    names applied;
    names requirements;  /* the lines of a file that installs the plan; for `advise` */
    bool fulfilled;      /* false if the new requirements are not installed, or in a dry run cannot be */
    const char *problem; /* that ended the work, and may have left a change pending */
};

#endif
