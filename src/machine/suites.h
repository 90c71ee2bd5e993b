/* Libraries that come together under a name of their own, such as FFmpeg's. Names may be of any system. */
#ifndef WHYLOAD_MACHINE_SUITES_H
#define WHYLOAD_MACHINE_SUITES_H

#include "machine/machine.h"

/* The row of suites.tsv, or NULL. */
const struct row *suite_of(struct machine *machine, const char *library);
/* The suite's major version that has a library of this name, or 0. */
long suite_version(struct machine *machine, const char *library);
/* Those that any of `libraries` belong to, oldest first. */
names suite_versions(struct machine *machine, const struct row *suite, names libraries);
/* "FFmpeg 5, 6 or 7", for the suite of the first of `libraries`; NULL unless their names tell its versions. */
const char *suite_label(struct machine *machine, names libraries);

#endif
