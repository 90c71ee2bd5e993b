/* How much a failure of the loader matters. */
#ifndef WHYLOAD_DIAGNOSE_WEIGHT_H
#define WHYLOAD_DIAGNOSE_WEIGHT_H

#include "result/cause.h"

/* What has been learnt of a run so far, as its steps are gone through in order. */
struct scales {
    const struct run *run;
    struct map opaque;            /* the top-level packages that have opened a library by an unknown name */
    struct map steps;             /* by their loads */
    const struct failure *latest; /* thousands of symbols may lack for one reason, so its traits are kept */
    unsigned traits;
};

void scales_pass(struct scales *scales, const struct step *step);
/* Sets its `severity` and `sure`. */
void scales_weigh(struct scales *scales, struct load_problem *problem);

#endif
