/* The variables that a process starts with. An environment is a value: setting a variable makes a new one. */
#ifndef WHYLOAD_LAUNCH_ENVIRONMENT_H
#define WHYLOAD_LAUNCH_ENVIRONMENT_H

#include "base/text.h"

struct environment {
    const char *name;
    const char *value; /* NULL where the variable was unset */
    const struct environment *earlier;
};

const char *environment_get(const struct environment *environment, const char *name);
/* NULL also for an empty value, which Python and most tools treat as unset. */
const char *environment_nonempty(const struct environment *environment, const char *name);
const struct environment *environment_set(struct arena *arena, const struct environment *environment, const char *name,
                                          const char *value);
/* Sets each NAME=VALUE in turn. */
const struct environment *environment_assign(struct arena *arena, const struct environment *environment,
                                             names assignments);

#endif
