/* `test`, `env` and `undo`. */
#ifndef WHYLOAD_REPORT_TRIALS_H
#define WHYLOAD_REPORT_TRIALS_H

#include "report/report.h"
#include "trial/trial.h"

typedef VEC(struct trial) trial_list;

struct launcher_row {
    const char *source, *python;
    const char *problem; /* why it could not be checked, or NULL */
    const struct environment *environment, *deciding;
    struct verdict verdict;
};

typedef VEC(struct launcher_row) launcher_rows;

/* trials.c */
void report_trials(const struct printer *p, verdict_list verdicts, trial_list trials);
void report_undo(const struct printer *p, const char *python, names steps, names kept, bool dry_run);
/* launchers.c */
void report_launchers(const struct printer *p, struct verdict *verdict, launcher_rows rows);

#endif
