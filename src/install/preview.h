/* An installation that is only laid over the environment. The installer resolves and fetches, and builds nothing. */
#ifndef WHYLOAD_INSTALL_PREVIEW_H
#define WHYLOAD_INSTALL_PREVIEW_H

#include "install/resolve.h"

/* What is asked for, as lines of a requirements file. */
struct wishes {
    names lines, options;
    names sources; /* that would have to be built, as they may be shown */
};

/* wishes.c. Each gives NULL, or what is wrong. A path in `line` starts at `folder`. */
const char *wishes_add(struct fs *fs, struct wishes *wishes, const char *line, const char *folder);
const char *wishes_read(struct fs *fs, struct wishes *wishes, const char *path);

struct preview {
    move_list moves;
    names sources;
    const char *problem;
};

/* preview.c. The files go below `scratch`, which must last as long as `overlay`. */
struct preview preview_lay_over(struct source *overlay, const struct plan *plan, struct wishes wishes,
                                const char *scratch);

#endif
