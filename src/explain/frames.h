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
    const char *script; /* a file of the user's, without .py, that Python would import by that name */
    const char *hider;  /* such a file, which a package or Python itself has imported by that name */
    /* Of the innermost frame: */
    const char *file;      /* its path, without the suffix */
    const char *statement; /* its line of code */
    const char *from;      /* the module that this line imports from, unless it does so by a relative name */
    const char *within;    /* the package that holds the frame, if the line imports a part of that same package */
    bool in_users_code;
    bool in_python; /* a module of Python's own library, while it was imported */
    bool typed;     /* at a prompt, or in a notebook's cell */
    bool building;  /* a setup.py was running */
    bool importing; /* the caller, or with none the raiser, was being imported */
};

/* The walk goes from the message upward, one line at a time. A zeroed one is ready. */
struct frame_walk {
    struct frames found;
    size_t lines;            /* that were not blank */
    const char *importer;    /* the outermost file of the user's so far, if it failed at an import */
    struct str users_module; /* the name of the last frame's file, if that is the user's and was being imported */
    bool script_imported, past_caller, past_innermost, past_frame;
    struct str below, marked; /* the line under this one; the line of code that a notebook points at */
};

void frames_add_line(struct arena *arena, struct frame_walk *walk, struct str line);
/* The line above the traceback, which holds what was typed if there was a prompt. */
void frames_add_prompt(struct arena *arena, struct frame_walk *walk, struct str line);
/* No more lines follow. People post a notebook's marked line without its frame. */
void frames_end(struct arena *arena, struct frame_walk *walk);

#endif
