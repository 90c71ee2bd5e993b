/* What the planner's files share. */
#ifndef WHYLOAD_PLAN_SEARCH_H
#define WHYLOAD_PLAN_SEARCH_H

#include "plan/planner.h"

/* The order of preference: the target and the framework stay, few packages move, and none to a new major version. */
enum { COST_PROTECTED = 1000, COST_NEW_ERROR = 300, COST_MOVE = 10, COST_MAJOR = 3 };

/* The search is bounded in effort. A check counts 1, an import 2, and every 100 MB that is unpacked 1. */
enum { EFFORT_CHECK = 1, EFFORT_IMPORT = 2, EFFORT_BYTES = 100000000, EFFORT_LARGE = 4 };
enum { EFFORT_IN_ALL = 240, EFFORT_FOR_WAY = 90, EFFORT_TO_IMPROVE = 20 };

/* A version that the search has settled on. It may go on in the same direction, and never back. */
struct choice {
    const char *package, *version;
    enum direction direction;
    bool is_bound; /* a later way has named the package, so the version only limits it */
};

struct candidate {
    struct order order; /* of the ways taken, less the choices */
    VEC(struct choice) choices;
    VEC(struct reason) reasons;
    struct resolution resolution;
    staged_list staged;
    struct outlook *outlook; /* candidates with the same moves share it */
    bool judged;             /* or else its outlook is only what its ways promise */
    unsigned cost;
};

struct search {
    struct planner *planner;
    struct arena *arena;
    const struct plan *plan;
    struct order wanted;  /* the planner's, with what the GPU and the working frameworks add */
    names protected;      /* keys */
    labelled_list limits; /* why the hardware limits a package, by key */
    struct map outlooks;  /* by moves_signature */
    struct map unpacked;  /* NAME==VERSION */
    unsigned effort, effort_limit;
    unsigned cost_limit; /* of a candidate that is still worth judging */
};

/* candidate.c */
bool search_is_over(const struct search *s);
void search_obstruct(struct search *s, const char *summary, const char *obstacle);
/* Ends the search if no other order would fare better. */
void search_note_failure(struct search *s, enum install_failure failure, const char *obstacle);
/* For unpacking these, of which the first time alone counts. */
unsigned search_effort_of(struct search *s, move_list moves, bool spend);
/* NULL if the package would not be installed. */
const char *candidate_version(const struct search *s, const struct candidate *c, const char *key);
const struct choice *candidate_choice(const struct candidate *c, const char *key);
/* Copies of `parent`, yet to be resolved. */
struct candidate *candidate_ordering(struct search *s, const struct candidate *parent, const struct order *order);
struct candidate *candidate_choosing(struct search *s, const struct candidate *parent, struct choice choice);
/* False, with an obstacle noted under `summary` unless that is NULL, if there is none or it costs too much. */
bool candidate_resolve(struct search *s, struct candidate *c, const char *summary);
/* Stages and checks it. `judged` stays false where only applying it can tell. False if the search cannot use it. */
bool candidate_check(struct search *s, struct candidate *c);
/* Really imports those that have not been tried. False if there were none. */
bool candidate_import(struct search *s, struct candidate *c, names targets);

/* versions.c. The candidate with the nearest version in which the problem is gone, or NULL. */
struct candidate *follow_versions(struct search *s, const struct candidate *parent, const struct problem *problem,
                                  const struct way *way);

/* wanted.c. The newest versions of the user's requirements that this machine can run, or else why there are none. */
struct candidate *candidate_for_wanted(struct search *s, const struct candidate *now);
names held_back_in(struct search *s, const struct candidate *c);

#endif
