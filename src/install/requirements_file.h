/* Requirements as the user gives them: on the command line, or in a file that pip would read. */
#ifndef WHYLOAD_INSTALL_REQUIREMENTS_FILE_H
#define WHYLOAD_INSTALL_REQUIREMENTS_FILE_H

#include "host/fs.h"
#include "launch/environment.h"

/* Start from a zeroed one, with `environment` set if ${NAME} is to be filled in. */
struct requirement_lines {
    const struct environment *environment;
    names lines, options; /* for an order's `requirements` and `options` */
    names sources;        /* that would have to be built, as they may be shown */
    struct map files;     /* each is read once */
};

/* Each gives NULL, or what is wrong. A path in `line` starts at `directory`. */
const char *requirements_add(struct fs *fs, struct requirement_lines *into, const char *line, const char *directory);
const char *requirements_read(struct fs *fs, struct requirement_lines *into, const char *path);
/* The words of a line of options, as a POSIX shell would split them. pip does that on every system. */
names option_words(struct arena *arena, const char *line);

#endif
