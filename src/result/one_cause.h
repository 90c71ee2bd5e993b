/* Findings that come from one package being at the wrong version. */
#ifndef WHYLOAD_RESULT_ONE_CAUSE_H
#define WHYLOAD_RESULT_ONE_CAUSE_H

#include "result/cause.h"

struct mismatched_pair {
    const struct package *importer; /* NULL for the user's code */
    const struct package *provider; /* NULL where the finding is of another kind */
};

struct mismatched_pair finding_pair(const struct finding *finding);
/* Of those with one provider, the first stays and lists the others. It is changed in place. */
finding_list findings_folded(struct arena *arena, finding_list sorted);

#endif
