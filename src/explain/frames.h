/* Who called whom, as the frames of a traceback show. */
#ifndef WHYLOAD_EXPLAIN_FRAMES_H
#define WHYLOAD_EXPLAIN_FRAMES_H

#include "base/text.h"

/* Each text is NULL where the frames do not tell. Python's own library is passed over. */
struct frames {
    const char *raiser; /* the package of the innermost frame; NULL if that is the user's code */
    const char *caller; /* the package that called into that one */
    const char *target; /* the outermost module, or else the script, whose import leads to the error */
    const char *plugin; /* of an application, where that stands in the place of the user's code */
    const char *system; /* linux, macos or windows, by the look of the paths */
    bool in_users_code;
    bool importing; /* the caller, or with none the raiser, was being imported */
};

/* The walk goes from the message upward, one line at a time. A zeroed one is ready. */
struct frame_walk {
    struct frames found;
    bool past_caller;
    struct str below;
};

void frames_add_line(struct arena *arena, struct frame_walk *walk, struct str line);

#endif
