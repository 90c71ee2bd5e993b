/* Which package of which environment a message is about. */
#ifndef WHYLOAD_EXPLAIN_TRACEBACK_H
#define WHYLOAD_EXPLAIN_TRACEBACK_H

#include "explain/frames.h"

/* The module is a plain name, or NULL. There is no directory without a module. */
struct traceback {
    const char *site_packages, *module;
    struct frames frames;
};

/* `text` ends with the message. */
struct traceback traceback_before(struct arena *arena, struct str text);

#endif
