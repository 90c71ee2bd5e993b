/*
 * `fix`: one cause at a time, since one hides the next. A step stays pending until a target is mended, and goes with
 * the other pending steps if none is.
 */
#ifndef WHYLOAD_CLI_FIXER_H
#define WHYLOAD_CLI_FIXER_H

#include "cli/cli.h"
#include "engine/changing.h"
#include "report/fixes.h"

/* The environment as it stands: what `test` would say of each target. */
struct standing {
    verdict_list verdicts;
    trial_list trials; /* one for each verdict; none in a dry run */
};

struct choice {
    size_t target; /* its place in the standing */
    const struct finding *finding;
    const struct fix *fix;
    const struct installation *installation;
};

struct fixer {
    struct cli *c;
    struct printer talk; /* standard error, where the result is JSON */
    struct journal journal;
    struct standing now, settled;
    struct choice first_pending; /* its `fix` is NULL while nothing is pending */
    names tried, pending, done;
    const char *problem; /* that ends the run */
};

/* fix_judge.c */
/* Sets `f->now` afresh. On false it has said why. */
bool fixer_look(struct fixer *f);
/* Why the target does not import, or NULL if it does. */
const char *standing_failure(const struct standing *standing, size_t target);
bool standing_has_cause(struct arena *arena, const struct standing *standing, struct choice choice);
/* Whether the pending steps have mended a target, and left no other worse off. */
bool fixer_has_mended(const struct fixer *f, bool target_gained);

/* fix_step.c. Shows the step, asks, makes it, and tries it. False if the run is to end. */
bool fixer_take_step(struct fixer *f, struct choice choice);
void fixer_take_back(struct fixer *f, size_t first, const char *why);

#endif
