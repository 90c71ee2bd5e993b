/* The files of a run that two distributions list. */
#ifndef WHYLOAD_DIAGNOSE_OVERLAPS_H
#define WHYLOAD_DIAGNOSE_OVERLAPS_H

#include "diagnose/diagnose.h"

struct overlap {
    struct package *sides[2];
    names natives, modules; /* that the run loads or imports */
    bool variants;          /* of one project, by their names */
};

typedef VEC(struct overlap *) overlap_list;

overlap_list overlaps_of(struct diagnosis *d);
/* The key without the words in which a project's variants differ. */
const char *project_of_key(struct arena *arena, const char *key, names variant_words);

#endif
