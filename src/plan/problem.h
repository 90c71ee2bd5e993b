/* Findings as the planner takes them: plain data, which outlasts the check that found it. */
#ifndef WHYLOAD_PLAN_PROBLEM_H
#define WHYLOAD_PLAN_PROBLEM_H

#include "install/order.h"
#include "trial/trial.h"

enum direction { DIRECTION_EARLIER = -1, DIRECTION_NONE, DIRECTION_LATER };

/* One way to be rid of a problem: an order, or else the nearest version of `package` without the problem. */
struct way {
    const char *summary;
    struct order order;
    const char *package;
    enum direction direction;
    const char *bounds; /* a requirement that the version must meet, or NULL */
    size_t most_series; /* how far the search may go, in series such as 1.4; or 0 */
    bool only_if_last_helps, is_last_resort;
    bool is_pinned;             /* another package requires this very version, and would have to move too */
    const char *moved_provider; /* the key of the problem's provider, if the order moves that */
};

typedef VEC(struct way) way_list;

struct problem {
    const char *key;                     /* the same under any versions */
    names aliases;                       /* a problem is no new one if its first alias was seen before */
    const char *target, *target_package; /* the second is a key, or NULL */
    const char *message;
    const char *error;               /* that Python gave, or else the message */
    const char *importer, *provider; /* keys, or NULL */
    const char *wanted;              /* the name that the provider lacks, with no dots; or NULL */
    enum code code;
    enum severity severity;
    bool stops_import;
    bool in_files; /* a check shows it, with no import */
    bool by_rule;  /* a preload rule is to be tried for it first */
    bool harmless; /* nothing is seen to come of it */
    way_list ways;
};

typedef VEC(struct problem) problem_list;

/* What is known of one state of the environment. */
struct outlook {
    problem_list problems;
    names checked;  /* targets */
    names off_gpu;  /* those of them that have no GPU code */
    names tried;    /* those that were really imported, or for which that would show nothing */
    names imported; /* those of them that worked */
};

/* Names a verdict's targets in any state of the environment. */
const char *target_id(struct arena *arena, const struct plan *plan);
/* Names a preload rule by what it loads, or NULL if the fix is none. */
const char *rule_id(struct arena *arena, const struct fix *fix);

/* These copy all that they keep into `arena`. `spent_rules` have been tried. */
/* `trial` is the one that this finding explains, or NULL. */
struct problem problem_of(struct arena *arena, const struct diagnosis *d, const struct finding *finding,
                          const struct trial *trial, names spent_rules);
void outlook_add_check(struct arena *arena, struct outlook *outlook, const struct verdict *verdict, names spent_rules);
/* The verdict of a trial takes the place of that of the check. */
void outlook_add_trial(struct arena *arena, struct outlook *outlook, const struct verdict *verdict,
                       const struct trial *trial, names spent_rules);

/* Whether it is still there, and no less grave. */
bool outlook_has(const struct outlook *outlook, const struct problem *problem);
bool outlook_knows(const struct outlook *outlook, const struct problem *problem);
/* The first problem that stops its import, or NULL. */
const struct problem *outlook_stop(const struct outlook *outlook, const char *target);

/* ways.c */
way_list ways_for(struct arena *arena, const struct diagnosis *d, const struct finding *finding,
                  const struct trial *trial);
/* A copy of both that shares nothing with either. */
struct order orders_joined(struct arena *arena, const struct order *first, const struct order *second);
/* As a requirements file. Empty if it has conda's packages. */
names order_lines(struct arena *arena, const struct order *order);

#endif
