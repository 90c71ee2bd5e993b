/* The failures of a run. */
#ifndef WHYLOAD_DIAGNOSE_LOAD_PROBLEMS_H
#define WHYLOAD_DIAGNOSE_LOAD_PROBLEMS_H

#include "result/cause.h"

load_problem_list load_problems_of(const struct run *run);
/* The list that `groups` keeps for `key`, empty at first. */
load_problem_list *load_problem_group(struct arena *arena, struct map *groups, const char *key);
/* The library or the symbol that is lacking. */
const char *load_problem_subject(const struct load_problem *problem);
/* A symbol that is bound only when it is called, and that no other cause explains, is only a note. */
void load_problem_weigh_unexplained(struct load_problem *problem);
bool load_problem_is_absence(const struct load_problem *problem);
/* A symbol or a version is lacking, and no finding has claimed that yet. */
bool load_problem_is_open_symbol(const struct load_problem *problem);
/* The first problem with each key, which is the gravest. */
struct map load_problems_by_key(struct arena *arena, load_problem_list problems);
struct build *load_problem_build(const struct run *run, const struct load_problem *problem);
/* The release of the toolkit that the code with this problem was built for, or NULL. */
const char *toolkit_wanted(const struct run *run, const struct load_problem *problem);

#endif
