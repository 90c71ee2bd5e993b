/* What the usual families need to say about Windows and macOS. */
#ifndef WHYLOAD_DIAGNOSE_FOREIGN_H
#define WHYLOAD_DIAGNOSE_FOREIGN_H

#include "diagnose/launchers.h"

/* foreign.c */
/* Why the search for what `fault` lacks does not reach `copy`. */
void show_foreign_search(struct diagnosis *d, struct finding *finding, const struct fault *fault, const char *copy);
/* What is wrong with a file that the loader refused, as the rest of a sentence about it. */
const char *foreign_flaw(struct diagnosis *d, const struct attempt *attempt);

/* foreign_windows.c */
void diagnose_windows(struct diagnosis *d);
/* As diagnose_launch: the same check as the desktop would start it, if it fails only there. */
struct diagnosis *diagnose_windows_launch(struct diagnosis *d, const struct launch *launch);
void show_windows_search(struct diagnosis *d, struct finding *finding, const struct fault *fault, const char *copy);

/* foreign_macos.c */
void diagnose_macos(struct diagnosis *d);
void show_macos_search(struct diagnosis *d, struct finding *finding, const struct fault *fault);

#endif
