#ifndef WHYLOAD_CLI_CHANGING_H
#define WHYLOAD_CLI_CHANGING_H

#include "cli/cli.h"
#include "install/journal.h"

/*
 * Takes the lock, holds interrupts, and takes back what a killed run left pending. `*recovered` is set if that was all
 * of its fix. A dry run does none of it. Gives NULL, or what went wrong.
 */
const char *changing_begin(struct session *s, const struct plan *plan, struct journal *journal, bool *recovered);
/* The same taking back, for any other command, where it needs no installer. True if files may have changed. */
bool changing_recover(struct session *s, const struct plan *plan);
/* For a command that makes no plan of its own. `python` may be NULL. On false it has said why. */
bool changing_recover_python(struct session *s, const char *python);

#endif
