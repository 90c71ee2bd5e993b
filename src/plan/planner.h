/*
 * The planner turns the problems of an environment, and any new requirements, into one set of changes. It has the
 * installer resolve each candidate and a judge try it, and changes nothing itself.
 */
#ifndef WHYLOAD_PLAN_PLANNER_H
#define WHYLOAD_PLAN_PLANNER_H

#include "install/installer.h"
#include "plan/problem.h"
#include "plan/published.h"

typedef VEC(struct staged) staged_list;

/* Says how the environment would be with staged packages in it. Each adds to `outlook`. */
struct judge {
    void *context;
    /* From the files alone. With a `target`, of that one only. */
    void (*check)(void *context, staged_list staged, const char *target, struct outlook *outlook);
    /* By real imports. NULL if no code may run. */
    void (*import)(void *context, staged_list staged, names targets, struct outlook *outlook);
    /* Whether an address that the user has not configured may be contacted. */
    bool (*consent)(void *context, const char *address, const char *purpose);
    /* Whether a package that has no wheel may be built from source. */
    bool (*may_build)(void *context, const char *key);
    void (*progress)(void *context, const char *text);
};

/* It lasts through the rounds of one command, and so does what it has learnt. */
struct planner {
    struct arena *arena;
    struct install_session *session;
    struct judge judge;
    struct order wanted; /* by the user: new requirements, and what must not move */
    names requested;     /* the keys of those requirements, which are targets too */
    names guards;        /* targets that must get no worse, and are not to be fixed */
    names watched; /* targets that are really imported in each candidate, such as those that an earlier plan broke */
    bool strict;   /* harmless problems count too */
    bool spares_download; /* a large one waits for the user's answer, and is judged after it is applied */
    bool had_errors;      /* then harmless problems are left alone */
    names rejected;       /* plans that were applied and failed, by moves_signature */
    names given_up;       /* problems, by key */
    names obstacles;      /* in words */
    struct unpublished unpublished;
    const char *failure; /* of the installer or an index, after which nothing more is tried */
};

/* A way that was taken. */
struct reason {
    const char *summary;
    struct problem problem;
    names packages; /* that it names, by key */
};

struct solution {
    struct resolution resolution; /* with no moves if there is nothing to do, or no plan */
    VEC(struct reason) reasons;
    problem_list goals;    /* that it is to cure */
    staged_list staged;    /* empty if it could not be judged */
    bool verified;         /* by real imports */
    bool has_rules;        /* preload rules are to follow it */
    bool refused;          /* the new requirements cannot be met; the rest is the nearest candidate */
    const char *failing;   /* the target for which they are refused, or NULL */
    const char *runner_up; /* or NULL */
    names held_back;       /* why a package is not at its newest version, in words */
};

/* search.c. `now` is the outlook of `plan`, the environment as it stands. With `only`, for that target alone. */
struct solution planner_solve(struct planner *planner, const struct plan *plan, const struct outlook *now,
                              const char *only);
/* Whether a requested package is of no use with this problem. */
bool problem_is_fatal(const struct problem *problem);

/* candidate.c */
const char *moves_signature(struct arena *arena, move_list moves);

#endif
