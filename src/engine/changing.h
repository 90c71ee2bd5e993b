#ifndef WHYLOAD_ENGINE_CHANGING_H
#define WHYLOAD_ENGINE_CHANGING_H

#include "engine/engine.h"
#include "install/journal.h"

/* Takes the environment's lock, and holds interrupts. Each gives NULL, or what went wrong. */
const char *changing_lock(struct engine *e, const struct plan *plan);
/* Also opens the journal, and rolls back what a killed run left pending. */
const char *changing_begin(struct engine *e, const struct plan *plan, struct journal *journal);
/* For any other command: gives a notice if a killed run left a change pending, and changes nothing. */
void changing_tell_unfinished(struct engine *e, const struct plan *plan);

#endif
