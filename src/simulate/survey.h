/*
 * What is true of the installed files whichever line of Python runs. Each native file of the stack is checked against
 * its package's list. Those that the run has not loaded are then tried: all of a target's, and another package's only
 * until one loads. If a file is not as listed, or a variable puts a namesake ahead of one, all are tried. So are
 * Python's own extensions, since native code imports them unseen.
 */
#ifndef WHYLOAD_SIMULATE_SURVEY_H
#define WHYLOAD_SIMULATE_SURVEY_H

#include "process/run.h"

/* Sets the log's stack, and tries the native files that the run has not loaded. The process is left as it was. */
void survey(struct run *run);

/* roots.c */
struct stack stack_of_run(struct run *run);
/* The distributions that a module's files belong to. */
package_list distributions_of(const struct plan *plan, const char *name, struct module_file file);

#endif
