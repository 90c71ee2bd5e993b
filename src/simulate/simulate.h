/* Making a plan, and running it with the frameworks' models. */
#ifndef WHYLOAD_SIMULATE_SIMULATE_H
#define WHYLOAD_SIMULATE_SIMULATE_H

#include "process/run.h"

/* plan.c. On false, `*problem` says why nothing can be checked. */
bool plan_make(struct plan *plan, names targets, const char *python, const char **problem);
/* Adds a distribution to the targets, as its modules. */
void plan_add_package(struct plan *plan, struct package *package);
/* Adds what `python -c` is given. */
void plan_add_text(struct plan *plan, const char *text);
/* Gives why it cannot be read, or NULL. */
const char *plan_add_plugin(struct plan *plan, const struct plugin *plugin);
/* The same targets, started with other variables and perhaps another interpreter. */
bool plan_relaunch(struct plan *plan, const struct environment *environment, const char *python, const char **problem);
bool plan_open_python(struct plan *plan, const char *wanted, const char **problem);

/* simulate.c */
struct run *run_plan(struct arena *arena, struct plan plan);

#endif
