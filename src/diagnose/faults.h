/* The failures of a run. */
#ifndef WHYLOAD_DIAGNOSE_FAULTS_H
#define WHYLOAD_DIAGNOSE_FAULTS_H

#include "result/cause.h"

fault_list faults_of(const struct run *run);
/* The list that `groups` keeps for `key`, empty at first. */
fault_list *fault_group(struct arena *arena, struct map *groups, const char *key);
/* The library or the symbol that is lacking. */
const char *fault_subject(const struct fault *fault);
/* A symbol that is bound only when it is called, and that no other cause explains, is only a note. */
void fault_weigh_unexplained(struct fault *fault);
bool fault_is_absence(const struct fault *fault);
/* A symbol or a version is lacking, and no finding has claimed that yet. */
bool fault_is_open_symbol(const struct fault *fault);
/* The first fault with each key, which is the gravest. */
struct map faults_by_key(struct arena *arena, fault_list faults);
struct build *fault_build(const struct run *run, const struct fault *fault);
/* The release of the toolkit that the code with this fault was built for, or NULL. */
const char *toolkit_wanted(const struct run *run, const struct fault *fault);

#endif
