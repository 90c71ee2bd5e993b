/* The env-* findings: how the launcher bears on the result, and problems in the lines that set variables. */
#ifndef WHYLOAD_DIAGNOSE_LAUNCHERS_H
#define WHYLOAD_DIAGNOSE_LAUNCHERS_H

#include "diagnose/family.h"
#include "launch/launcher.h"

/* launchers.c */
void diagnose_launch(struct diagnosis *d);
/* The setting that brought in the entry through which something loads, or NULL. */
const struct environment *deciding_setting(struct diagnosis *d, const struct environment *environment);
/* Turns failures that an unreadable line may prevent into `undecided`. */
void diagnose_unknown_settings(struct diagnosis *d);
/* The same for the failures that `concerns` picks, and the line at `place`. */
void diagnose_undecided_by(struct diagnosis *d, bool (*concerns)(const struct finding *finding),
                           const struct environment *place, const char *message);
bool is_library_failure(const struct finding *finding);
bool is_module_failure(const struct finding *finding);

/* job.c */
void diagnose_job(struct diagnosis *d);

/* windows.c. As diagnose_launch: whether it would fail as the desktop starts it. */
void diagnose_windows_launch(struct diagnosis *d, const struct launch *launch);

/* settings.c */
/* The same problem, met again through another launcher, is one finding. */
void report_setting(struct diagnosis *d, struct cause cause, const struct environment *setting, const char *message);
void diagnose_settings(struct diagnosis *d, const struct environment *environment);
void diagnose_late_settings(struct diagnosis *d);
/* The earliest of the unbroken run of settings, up to `setting`, that hold `entry`. */
const struct environment *first_setting_with(struct diagnosis *d, const struct environment *setting, const char *entry);
void show_setting(struct diagnosis *d, struct finding *finding, enum evidence_kind kind,
                  const struct environment *setting);

#endif
