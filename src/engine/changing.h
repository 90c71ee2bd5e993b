#ifndef WHYLOAD_ENGINE_CHANGING_H
#define WHYLOAD_ENGINE_CHANGING_H

#include "engine/engine.h"
#include "install/journal.h"

/*
 * Takes the lock, holds interrupts, and unless `forget` rolls back what a killed run left pending. `*recovered` is set
 * if that was all of its fix. Gives NULL, or what went wrong.
 */
const char *changing_begin(struct engine *e, const struct plan *plan, bool forget, struct journal *journal,
                           bool *recovered);
/* For any other command: gives a notice if a killed run left a change pending, and changes nothing. */
void changing_tell_unfinished(struct engine *e, const struct plan *plan);

#endif
