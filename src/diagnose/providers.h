/* Which of a package's own requirements and extras would bring a library that it lacks. */
#ifndef WHYLOAD_DIAGNOSE_PROVIDERS_H
#define WHYLOAD_DIAGNOSE_PROVIDERS_H

#include "diagnose/diagnose.h"

/* One way to the libraries. */
struct provision {
    const struct package *package; /* that asks for them */
    names extras;                  /* of that package; empty where they are plain requirements */
    requirement_list requirements; /* that are not installed */
    const struct provision *other; /* another extra that would do as well, or NULL */
};

/* NULL if nothing that the package asks for is seen to bring what `problem` lacks. It takes in the package's other
 * missing libraries, so that one command brings all. */
const struct provision *provision_for(struct diagnosis *d, const struct load_problem *problem);
/* Whether a copy that lies elsewhere on the machine is a worse cure than installing that. */
bool provision_is_better(struct diagnosis *d, const struct load_problem *problem, const char *copy);

#endif
