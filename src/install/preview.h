/* An installation that is only laid over the environment. The installer resolves and fetches, and builds nothing. */
#ifndef WHYLOAD_INSTALL_PREVIEW_H
#define WHYLOAD_INSTALL_PREVIEW_H

#include "install/installer.h"
#include "install/requirements_file.h"

struct preview {
    move_list moves;
    names sources; /* that were left out, since they would have to be built */
    const char *problem;
};

/* The session must last as long as `overlay`. */
struct preview preview_lay_over(struct install_session *session, struct requirement_lines wanted,
                                struct source *overlay);

#endif
