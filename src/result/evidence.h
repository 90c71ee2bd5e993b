/* One fact behind a finding. Code may test its kind; only report/ gives that a label. */
#ifndef WHYLOAD_RESULT_EVIDENCE_H
#define WHYLOAD_RESULT_EVIDENCE_H

#include "base/text.h"

enum evidence_kind {
    /* What a program says, or would say. */
    EVIDENCE_PYTHON_SAYS,
    EVIDENCE_LOADER_SAYS,
    EVIDENCE_FAILS_WITH,
    EVIDENCE_NEXT_ERROR,
    EVIDENCE_BEHIND_IT,
    EVIDENCE_ENDS_WITH,
    EVIDENCE_ENDED_WITH,
    EVIDENCE_MAY_SAY,
    EVIDENCE_THE_LOG_SAYS,
    EVIDENCE_AND_SO,
    EVIDENCE_PROGRAM_SAYS, /* `name` is the program */
    /* Files and libraries. */
    EVIDENCE_FILE,
    EVIDENCE_FOUND,
    EVIDENCE_GONE,
    EVIDENCE_CHANGED,
    EVIDENCE_MISSING,
    EVIDENCE_LIBRARIES,
    EVIDENCE_LINK,
    EVIDENCE_COPY,
    EVIDENCE_GOOD_COPY,
    EVIDENCE_RIGHT_ONE,
    EVIDENCE_IN_USE,
    EVIDENCE_ON_DISK,
    EVIDENCE_ELSEWHERE,
    EVIDENCE_PASSED_OVER,
    EVIDENCE_HIDDEN,
    EVIDENCE_DENIED,
    EVIDENCE_SHARED,
    EVIDENCE_SUSPECT,
    EVIDENCE_LOADED,
    EVIDENCE_LOADING,
    EVIDENCE_PINNED,
    EVIDENCE_PYTHON,
    EVIDENCE_DRIVER,
    EVIDENCE_COMPILER,
    EVIDENCE_NAMED, /* `name` is a program, or the label in a stored snapshot */
    /* Who wants what, and where it was looked for. */
    EVIDENCE_NEEDED_BY,
    EVIDENCE_REACHED_BY,
    EVIDENCE_LOADED_FOR,
    EVIDENCE_IMPORTING,
    EVIDENCE_DEPENDS_ON,
    EVIDENCE_WANTS,
    EVIDENCE_WANTED,
    EVIDENCE_ASKED_IN,
    EVIDENCE_HELD_BY,
    EVIDENCE_ANY_OF,
    EVIDENCE_SEARCHED,
    EVIDENCE_LOOKED_FOR,
    EVIDENCE_LOOKED_IN,
    EVIDENCE_KEPT_OUT_BY,
    EVIDENCE_BUILT_FOR,
    EVIDENCE_NOR_FOR,
    EVIDENCE_UNUSED,
    EVIDENCE_THE_NAME,
    EVIDENCE_ALSO_HURTS,
    /* Lines of a script or a settings file. */
    EVIDENCE_AT,
    EVIDENCE_SET_BY,
    EVIDENCE_SET_TO,
    EVIDENCE_WORKS_BY,
    EVIDENCE_STARTED_BY,
    EVIDENCE_AFTER_FAILED,
    EVIDENCE_NOT_FOLLOWED,
    /* Remarks. */
    EVIDENCE_NOTE,
    EVIDENCE_WHEN,
    EVIDENCE_BECAUSE,
    EVIDENCE_EFFECT,
    EVIDENCE_LIKELY,
    EVIDENCE_MAY_BE,
    EVIDENCE_OR_ELSE,
    EVIDENCE_OTHERWISE,
    EVIDENCE_UNLESS,
    EVIDENCE_INSTEAD,
    EVIDENCE_ALSO,
    EVIDENCE_AND,
    EVIDENCE_LEFT_OUT,
    EVIDENCE_IGNORED,
    EVIDENCE_CONTINUED, /* the row before */
};

struct evidence {
    enum evidence_kind kind;
    const char *text; /* NULL where the path says it all */
    const char *path; /* NULL if it is about no file */
    size_t line;
    const char *for_public; /* in place of `text`, where a program wrote that and it could hold anything */
    const char *name;       /* for the kinds that say so */
};

#endif
