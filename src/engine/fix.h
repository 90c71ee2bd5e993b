/* `fix`, `install` and `advise`. The last two are `fix` with new requirements added. */
#ifndef WHYLOAD_ENGINE_FIX_H
#define WHYLOAD_ENGINE_FIX_H

#include "engine/engine.h"
#include "result/fix_plan.h"

struct fix_request {
    struct request request; /* for `install` and `advise`, its targets are requirements */
    names files;            /* of more requirements */
    names keep;             /* packages that must not move */
    const char *output;     /* the file that the caller writes, or NULL */
    bool may_install, dry_run, strict;
    bool may_build; /* packages that have no wheel */
    bool can_ask;
    bool agreed; /* beforehand, so that nothing is asked */
};

struct fix_listener {
    void *context;
    void (*show)(void *context, const struct fix_plan *plan);
    void (*tell)(void *context, enum fix_event event, const char *text);
    /* `backed_up` is the size of the old files that `undo` needs. */
    void (*kept)(void *context, uint64_t backed_up);
    void (*progress)(void *context, const char *text);
    bool (*ask)(void *context, const char *question);
};

/* These hold interrupts; release them once the outcome is reported. After an interrupt they give true. */
/* fix.c */
bool engine_fix(struct engine *e, struct fix_request request, struct fix_listener listener,
                struct fix_outcome *outcome);
/* fix_wanted.c */
bool engine_install(struct engine *e, struct fix_request request, struct fix_listener listener,
                    struct fix_outcome *outcome);
/* Runs no code of any package, unless it may build. */
bool engine_advise(struct engine *e, struct fix_request request, struct fix_listener listener,
                   struct fix_outcome *outcome);

#endif
