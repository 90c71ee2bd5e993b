/* What an installation would change, as the real installer works it out. Nothing is installed here. */
#ifndef WHYLOAD_INSTALL_RESOLVE_H
#define WHYLOAD_INSTALL_RESOLVE_H

#include "install/commands.h"

struct move {
    const char *key;
    const char *from, *to; /* versions, with conda's build after `=`; NULL where there was or will be none */
    const char *address;   /* of a wheel that is not from an index, or NULL */
};

typedef VEC(struct move) move_list;

struct resolution {
    move_list moves;
    const char *obstacle; /* why it is not to be made, or NULL */
    struct str said;      /* by the installer, and not fit to be shown */
};

/* resolve.c */
struct resolution resolve(const struct plan *plan, const struct installation *installation);
const struct move *move_of(move_list moves, const char *key);
/* "numpy from 2.4.6 to 1.26.4", and so on. */
const char *move_text(struct arena *arena, const struct move *move);

/* installers.c */
/* What pip or uv would install, given a file of constraints in `scratch`. Only `key` and `to` are set. */
struct resolution installer_rehearse(const struct plan *plan, const struct installation *installation,
                                     names constraints, const char *scratch);
/* The package that it has refused for having only a source, or NULL. */
const char *installer_lacks_wheel(const struct plan *plan, const struct installation *installation, struct str said);
struct resolution conda_rehearse(const struct plan *plan, const struct installation *installation);
/* Has pip or uv lay the new files out below `stage` in place of the environment. `*top` then stands for `base`. */
const char *installer_stage(const struct plan *plan, const struct installation *installation, move_list moves,
                            const char *stage, const char *base, const char **top);
/* NULL, or what went wrong. conda is not to ask. */
const char *installer_run(const struct plan *plan, names command, enum installer installer, bool despite_interrupt);
/* As name==version, or for conda name=version=build, read afresh. */
names installer_packages(const struct plan *plan, enum installer installer);

#endif
