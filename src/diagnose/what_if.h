/* Proof by simulation: run it again with one thing changed. */
#ifndef WHYLOAD_DIAGNOSE_WHAT_IF_H
#define WHYLOAD_DIAGNOSE_WHAT_IF_H

#include "result/cause.h"

/* One check may make only so many what-ifs; after that, nothing is found to cure. */
struct prover {
    const struct run *run;
    load_problem_list known; /* all of that run's */
    unsigned spent;
};

bool what_ifs_left(const struct prover *prover);
/* Whether `problems` are gone under `plan`, with nothing new in their place. */
bool what_if_cures(struct prover *prover, struct plan plan, load_problem_list problems);
/* The same for substitutes, to which it adds what the substituted files need in turn. */
bool what_if_substituted(struct prover *prover, substitute_list *cure, load_problem_list problems);

#endif
