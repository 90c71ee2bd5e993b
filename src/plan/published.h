/* Builds that a package's authors publish outside the package index, one for each version of the framework under it. */
#ifndef WHYLOAD_PLAN_PUBLISHED_H
#define WHYLOAD_PLAN_PUBLISHED_H

#include "install/order.h"
#include "packages/origins.h"

/* What the search for one has shown, where it found none to install. */
struct unpublished {
    const struct framework *framework; /* NULL if the package has no file */
    const char *requirement;           /* the user's */
    const char *unasked;               /* the site, if it was not contacted */
    const char *other_host;            /* a requirement on the framework under which there is a build */
};

/* The framework that the package is compiled against, or NULL. */
const struct framework *published_host(const struct plan *plan, const struct framework *framework);
struct order published_order(struct arena *arena, const char *key, const struct published_wheel *wheel);

struct search;

/* For a wanted package of which the index has no wheel. True if `s->wanted` now names a published build. */
bool want_published(struct search *s, const char *key);

#endif
