/* `fix`, `install` and `advise`. */
#ifndef WHYLOAD_REPORT_FIXES_H
#define WHYLOAD_REPORT_FIXES_H

#include "report/report.h"
#include "result/fix_plan.h"

void report_plan(const struct printer *p, const struct fix_plan *plan);
void report_event(const struct printer *p, enum fix_event event, const char *text);
void report_obstacles(const struct printer *p, names obstacles);
/* One line on standard error, which is a terminal, in place of the last. NULL wipes it. */
void report_activity(struct arena *arena, const char *text);
/* `arguments` choose this environment. */
void report_kept(const struct printer *p, uint64_t backed_up, const char *arguments);
void report_fix_as_json(const struct printer *p, const struct fix_outcome *outcome, bool ok);

#endif
