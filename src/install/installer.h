/*
 * The installer of an environment: pip, uv or conda, or the uv, Poetry or pixi project that governs it. Callers say
 * what they want as an order, and never ask which installer it is.
 *
 *     open, then any number of versions, resolve and stage, then prepare and apply, then close
 *
 * Only prepare and apply write to the environment. undo_changes in journal.h rolls both back.
 */
#ifndef WHYLOAD_INSTALL_INSTALLER_H
#define WHYLOAD_INSTALL_INSTALLER_H

#include "install/journal.h"
#include "install/order.h"
#include "trial/reach.h"

struct install_listener {
    void (*progress)(void *context, const char *text); /* such as "downloading NAME (847 MB)"; may be NULL */
    void *context;
};

struct install_session;

/* installer.c. `plan` is the environment as it stands. Hold interrupts until the session is closed. */
struct install_session *installer_open(const struct plan *plan, struct install_listener listener);
/* Deletes all that was staged. */
void installer_close(struct install_session *session);
/* After an apply that stays: the environment as it stands now. What was staged is kept. */
void installer_refresh(struct install_session *session, const struct plan *plan);
/* The user has agreed that this address may be contacted. */
void installer_allow(struct install_session *session, const char *address);
/* The addresses in the order that the user has neither configured nor allowed. */
names installer_needs_consent(struct install_session *session, const struct order *order);

/* Whether it failed because `subject` has only a source distribution here, which may be built in this environment. */
bool installer_could_build(struct install_session *session, const struct resolution *failed);
/* The user has agreed that this package may be built from source. No wheel of it is taken after that. */
void installer_allow_build(struct install_session *session, const char *key);
/* The Pythons or systems that it has a wheel for, as in "Python 3.8 to 3.10"; or NULL. */
const char *installer_wheels_elsewhere(struct install_session *session, const struct requirement *wanted);

struct available {
    names versions; /* oldest first: those that install here without a build. No pre-release, and none that is yanked */
    enum install_failure failure;
    const char *obstacle;
    bool has_gaps; /* some between the first and the last may need a build after all */
};

/* From the configured indexes, or from its channels for a package of conda's. Asked once for each package. */
struct available installer_versions(struct install_session *session, const char *key);
/* The newest that it allows and that surely has a wheel here, or NULL. */
const char *installer_newest_wheel(struct install_session *session, const struct requirement *within);
/* Oldest first, with those that would need a build. */
names installer_source_versions(struct install_session *session, const char *key);
/* The same, or the versions with a wheel where a project's tool or conda looks after the package. */
names installer_all_versions(struct install_session *session, const struct move *move);

/*
 * Over the whole environment. No requirement of an installed package that is met now is left unmet, unless the order
 * removes its subject. With no obstacle and no moves, the order is met already.
 */
struct resolution installer_resolve(struct install_session *session, const struct order *order);
/* Fills in the sizes that take another call to learn. */
void installer_measure(struct install_session *session, struct resolution *resolution);
/* The files that would be replaced and that have been edited since they were installed. Undo brings them back. */
names installer_edited_files(struct install_session *session, const struct resolution *resolution);

/* New files, unpacked outside the environment. */
struct staged {
    move_list moves;
    names sites;     /* first on sys.path, these give the new versions to a real import */
    const char *top; /* stands for the environment's own directory */
    const char *obstacle;
    enum install_failure failure; /* INSTALL_UNSUPPORTED where only apply can tell, as under conda */
};

/* Downloads and unpacks. A caller may make up `moves` without resolving. The same moves are staged only once. */
struct staged installer_stage(struct install_session *session, const struct resolution *resolution);
/* The environment as it would be: the old files taken out of `overlay`, and the staged ones put in. */
void installer_lay_over(struct install_session *session, const struct staged *staged, struct source *overlay);

/* What the user would type for the same result. */
names installer_render(struct install_session *session, const struct resolution *resolution);

struct prepared {
    const char *obstacle; /* NULL, or why nothing can be applied; roll the journal back all the same */
    struct touch touch;   /* what applying will change */
    struct transaction *transaction;
};

/* Fetches all that apply needs, or takes over what was staged. The packages stay as they are. */
struct prepared installer_prepare(struct install_session *session, struct journal *journal,
                                  const struct resolution *resolution);
/*
 * Gives NULL, or what went wrong. Either way the changes are pending in the journal: settle them or roll them back. In
 * a project the manifest and the lock file change too, and it fails unless the project's own `run` keeps the result.
 */
const char *installer_apply(struct install_session *session, struct journal *journal, const struct prepared *prepared);

#endif
