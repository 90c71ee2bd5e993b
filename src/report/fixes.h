/* `fix` and `undo`. */
#ifndef WHYLOAD_REPORT_FIXES_H
#define WHYLOAD_REPORT_FIXES_H

#include "remedy/journal.h"
#include "report/report.h"
#include "trial/trial.h"

void report_plan(const struct printer *p, const struct journal *journal, const struct finding *finding,
                 const struct fix *fix);
void report_verification(const struct printer *p, struct verification result);
/* What does the same as the `chosen` pin, where no pin can be kept. */
void report_alternative(const struct printer *p, const struct finding *finding, const struct fix *chosen);
void report_undo(const struct printer *p, const char *python, names steps, names kept, bool dry_run);

#endif
