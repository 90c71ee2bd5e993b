/* Making an installation that has been resolved, in two steps, so that what it touches can be tried in between. */
#ifndef WHYLOAD_INSTALL_INSTALL_H
#define WHYLOAD_INSTALL_INSTALL_H

#include "install/swap.h"
#include "trial/reach.h"

struct install {
    const struct installation *installation;
    struct swap swap; /* under conda, only its `moves` */
    struct touch touch;
};

/* Leaves the packages as they are. */
const char *install_prepare(struct journal *journal, struct install *install);
const char *install_apply(struct journal *journal, const struct install *install);

/* uninstall.c, for undo.c */
const char *uninstall_swap(struct journal *journal, const struct change *change);
/* Why a swap must stay, or NULL. The packages in `going` are undone before it. */
const char *uninstall_obstacle(const struct journal *journal, const struct change *change, names going);
/* For conda, and for what format 1 recorded of pip and uv: the installer is asked for the old releases. */
const char *uninstall_packages(struct journal *journal, const struct change *change);

#endif
