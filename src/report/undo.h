/* `undo`. */
#ifndef WHYLOAD_REPORT_UNDO_H
#define WHYLOAD_REPORT_UNDO_H

#include "report/report.h"

struct rollback_view {
    const char *python;
    names steps, kept, left; /* in words; a path among `kept` is a file that the user has edited */
    const char *rescued;     /* the directory of the files that may be the user's work, or NULL */
    const char *forget;      /* the command that deletes it */
    bool dry_run;
};

void report_rollback(const struct printer *p, const struct rollback_view *view);
/* `held` is the size of the backups. */
void report_forget_question(const struct printer *p, uint64_t held);
void report_forgotten(const struct printer *p, uint64_t held, bool dry_run);

#endif
