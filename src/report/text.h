/* The parts of a report for a terminal. */
#ifndef WHYLOAD_REPORT_TEXT_H
#define WHYLOAD_REPORT_TEXT_H

#include "report/report.h"

/* How much of a finding is printed, from the most to the least. */
enum detail { DETAIL_PROOF, DETAIL_USUAL, DETAIL_SHORT, DETAIL_ONE_FIX, DETAIL_LEAST, DETAIL_HEADLINE };

/* What came of printing one. */
struct printed {
    bool left_out;        /* -v would show more */
    bool ends_in_command; /* which the user can type */
};

/* finding.c */
struct printed text_finding_in(const struct printer *p, const struct finding *finding, enum detail detail);

/* outcomes.c */
void text_outcomes(const struct printer *p, verdict_list verdicts);
/* `hint` may be NULL. */
void text_context(const struct printer *p, const struct verdict *verdict, const char *hint);

#endif
