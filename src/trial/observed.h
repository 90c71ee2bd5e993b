/* `run` where the loader cannot be heard, as on Windows and macOS: each Python that the command starts tells of itself.
 */
#ifndef WHYLOAD_TRIAL_OBSERVED_H
#define WHYLOAD_TRIAL_OBSERVED_H

#include "trial/trial.h"

struct observed_python {
    const char *executable, *directory;
    names variables;   /* as NAME=VALUE; those that bear on loading */
    const char *error; /* that ended it, or NULL */
    bool died;         /* in the middle of a load */
    struct sightings seen;
};

struct observation {
    struct ending ending;
    VEC(struct observed_python) latest_first;
};

/* `sealed` is a site directory of a Python that ignores PYTHONPATH, or NULL. It holds one more file meanwhile. */
struct observation observe_command(struct machine *machine, struct program program, const char *sealed);
/* One process's log. Its `executable` is NULL if it tells nothing. */
struct observed_python observed_read(struct fs *fs, struct str log);

#endif
