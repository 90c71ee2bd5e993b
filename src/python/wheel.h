/* Packages laid over an environment, as if they were installed. */
#ifndef WHYLOAD_PYTHON_WHEEL_H
#define WHYLOAD_PYTHON_WHEEL_H

#include "host/members.h"
#include "python/packages.h"

/* Takes away what an installer would, as it replaces the package of that key. */
void overlay_uninstall(struct source *overlay, const struct python *python, struct packages *packages, const char *key);

struct wheel {
    const char *name;
    const char *incompatible; /* why an installer would refuse it for this Python, or NULL */
    struct members *files;    /* whose `problem` is the wheel's */
};

/* `archive` is the file's content, and `libc` the version of glibc, or NULL. */
struct wheel wheel_lay_over(struct source *overlay, const struct python *python, struct packages *packages,
                            const char *libc, const char *file_name, struct str archive);

#endif
