/* Which of the installed modules a change can touch. It errs towards too many, which costs only time. */
#ifndef WHYLOAD_TRIAL_REACH_H
#define WHYLOAD_TRIAL_REACH_H

#include "python/packages.h"

struct touch {
    names files;    /* that come, go or change */
    names words;    /* modules and groups of entry points that answer otherwise afterwards */
    names packages; /* by key */
    bool all, all_native;
    bool own_parts; /* the subpackages of a package that changes count too */
};

/* A module, and its subpackages, which many packages import only on demand. */
struct dependent {
    const char *module;
    names parts;
    bool alone;   /* it uses a library that changes, which another module could load for it */
    bool changes; /* so it may well have other parts afterwards, or parts that want other packages */
};

typedef VEC(struct dependent) dependent_list;

dependent_list reach_of(const struct python *python, const struct packages *packages, struct touch touch);

#endif
