/*
 * A fix goes in steps: the planner's package changes, and then each preload rule. One question covers all that can be
 * foreseen. A step stays pending until a target is fixed, and is rolled back with the other pending ones if none is.
 */
#ifndef WHYLOAD_ENGINE_FIXER_H
#define WHYLOAD_ENGINE_FIXER_H

#include "engine/changing.h"
#include "engine/fix.h"
#include "plan/planner.h"

/* The environment as it stands: what `test` would say of each target. */
struct standing {
    struct plan plan;
    verdict_list verdicts; /* the user's targets */
    trial_list trials;
    struct outlook outlook; /* those, and the planner's guards */
};

struct rule_choice {
    const struct diagnosis *d;
    const struct finding *finding;
    const struct fix *fix; /* NULL if there is none */
};

/* One of the two is set. */
struct fix_step {
    const struct solution *solution;
    struct rule_choice rule;
    problem_list goals;
    struct fix_plan plan;
};

struct fixer {
    struct engine *e;
    struct arena *arena;
    struct fix_request request;
    struct fix_listener listener;
    struct fix_outcome *outcome;
    bool runs_code;
    struct journal journal;
    struct planner planner; /* its session is NULL if no package may change */
    struct trial_setup setup;
    struct standing now, settled;
    struct map dependents_before; /* how each module imports as things stand, where that has been tried */
    VEC(struct fix_step) pending;
    names shown_rules, spent_rules; /* by rule_id */
    names parts;         /* several modules that the user has named, each of which is a target by itself too */
    names declined;      /* addresses, and the keys of packages that were not to be built */
    unsigned plans;      /* that the planner has made */
    const char *command; /* install or advise */
    names typed;         /* the requirements on its command line */
    /* Why new requirements are not installed. */
    struct resolution refusal;
    verdict_list failed;
};

/* fix.c */
/* Locks the environment, unless it is a dry run, and takes the first look. */
bool fixer_begin(struct fixer *f);
void fixer_take_steps(struct fixer *f);
void fixer_end(struct fixer *f);

/* fix_judge.c */
/* Sets `f->now` afresh. */
bool fixer_look(struct fixer *f);
/* From now on the module is imported in each candidate. */
void fixer_watch(struct fixer *f, const char *module);
struct judge fixer_judge(struct fixer *f);
/* The user's targets as they would be. `plan` may be NULL. */
verdict_list fixer_foresee(struct fixer *f, const struct solution *solution, struct plan *plan);
struct trial_setup fixer_setup(const struct fixer *f, staged_list staged);

/* fix_step.c */
/* Tries the other packages against the staged ones. False, and the plan is rejected, if one would break. */
bool fixer_rehearse(struct fixer *f, const struct solution *solution);
/* Applies and verifies it, and then keeps it, leaves it pending or rolls it back. */
void fixer_carry_out(struct fixer *f, struct fix_step step);
void fixer_give_up_pending(struct fixer *f);

/* fix_unbuilt.c. Adds to the verdict on a wanted package that has no wheel. */
void fixer_offer_wheels(struct fixer *f, struct verdict *verdict);

/* fix_view.c */
struct fix_plan plan_of_solution(struct fixer *f, const struct solution *solution);
void plan_add_rule(struct fixer *f, struct fix_plan *plan, struct rule_choice rule);
/* What a later step did comes on top of what the earlier ones did. */
void plan_add_later(struct arena *arena, struct fix_plan *plan, const struct fix_plan *later);

static inline bool fixer_installs(const struct fixer *f)
{
    return f->planner.requested.len;
}

static inline void fixer_tell(const struct fixer *f, enum fix_event event, const char *text)
{
    f->listener.tell(f->listener.context, event, text);
}

#endif
