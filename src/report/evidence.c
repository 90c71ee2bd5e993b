/* The label of each kind of evidence. */
#include "report/report.h"

const char *evidence_label(struct arena *arena, const struct finding *finding, const struct evidence *evidence)
{
    switch (evidence->kind) {
    case EVIDENCE_PYTHON_SAYS:
        return finding->behind ? "next error" : finding->doubtful || finding->unseen ? "fails with" : "Python says";
    case EVIDENCE_PROGRAM_SAYS: return text_format(arena, "%s says", evidence->name);
    case EVIDENCE_NAMED: return evidence->name;
    case EVIDENCE_LOADER_SAYS: return "loader says";
    case EVIDENCE_FAILS_WITH: return "fails with";
    case EVIDENCE_NEXT_ERROR: return "next error";
    case EVIDENCE_BEHIND_IT: return "behind it";
    case EVIDENCE_ENDS_WITH: return "ends with";
    case EVIDENCE_ENDED_WITH: return "ended with";
    case EVIDENCE_MAY_SAY: return "may say";
    case EVIDENCE_THE_LOG_SAYS: return "the log says";
    case EVIDENCE_AND_SO: return "and so";
    case EVIDENCE_FILE: return "file";
    case EVIDENCE_FOUND: return "found";
    case EVIDENCE_GONE: return "gone";
    case EVIDENCE_CHANGED: return "changed";
    case EVIDENCE_MISSING: return "missing";
    case EVIDENCE_LIBRARIES: return "libraries";
    case EVIDENCE_LINK: return "link";
    case EVIDENCE_COPY: return "copy";
    case EVIDENCE_GOOD_COPY: return "good copy";
    case EVIDENCE_RIGHT_ONE: return "right one";
    case EVIDENCE_IN_USE: return "in use";
    case EVIDENCE_ON_DISK: return "on disk";
    case EVIDENCE_ELSEWHERE: return "elsewhere";
    case EVIDENCE_PASSED_OVER: return "passed over";
    case EVIDENCE_HIDDEN: return "hidden";
    case EVIDENCE_DENIED: return "denied";
    case EVIDENCE_SHARED: return "shared";
    case EVIDENCE_SUSPECT: return "suspect";
    case EVIDENCE_LOADED: return "loaded";
    case EVIDENCE_LOADING: return "loading";
    case EVIDENCE_PINNED: return "preloads";
    case EVIDENCE_PYTHON: return "Python";
    case EVIDENCE_DRIVER: return "driver";
    case EVIDENCE_COMPILER: return "compiler";
    case EVIDENCE_NEEDED_BY: return "needed by";
    case EVIDENCE_REACHED_BY: return "reached by";
    case EVIDENCE_LOADED_FOR: return "loaded for";
    case EVIDENCE_IMPORTING: return "importing";
    case EVIDENCE_DEPENDS_ON: return "depends on";
    case EVIDENCE_WANTS: return "wants";
    case EVIDENCE_WANTED: return "wanted";
    case EVIDENCE_ASKED_IN: return "asked in";
    case EVIDENCE_HELD_BY: return "held by";
    case EVIDENCE_ANY_OF: return "any of";
    case EVIDENCE_SEARCHED: return "searched";
    case EVIDENCE_LOOKED_FOR: return "looked for";
    case EVIDENCE_LOOKED_IN: return "looked in";
    case EVIDENCE_KEPT_OUT_BY: return "kept out by";
    case EVIDENCE_BUILT_FOR: return "built for";
    case EVIDENCE_NOR_FOR: return "nor for";
    case EVIDENCE_UNUSED: return "unused";
    case EVIDENCE_THE_NAME: return "the name";
    case EVIDENCE_ALSO_HURTS: return "also hurts";
    case EVIDENCE_AT: return "at";
    case EVIDENCE_SET_BY: return "set by";
    case EVIDENCE_SET_TO: return "set to";
    case EVIDENCE_WORKS_BY: return "works by";
    case EVIDENCE_STARTED_BY: return "started by";
    case EVIDENCE_AFTER_FAILED: return "after failed";
    case EVIDENCE_NOT_FOLLOWED: return "not followed";
    case EVIDENCE_NOTE: return "note";
    case EVIDENCE_WHEN: return "when";
    case EVIDENCE_BECAUSE: return "because";
    case EVIDENCE_EFFECT: return "effect";
    case EVIDENCE_LIKELY: return "likely";
    case EVIDENCE_MAY_BE: return "maybe";
    case EVIDENCE_OR_ELSE: return "or else";
    case EVIDENCE_OTHERWISE: return "otherwise";
    case EVIDENCE_UNLESS: return "unless";
    case EVIDENCE_INSTEAD: return "instead";
    case EVIDENCE_ALSO: return "also";
    case EVIDENCE_AND: return "and";
    case EVIDENCE_LEFT_OUT: return "left out";
    case EVIDENCE_IGNORED: return "ignored";
    case EVIDENCE_CONTINUED: return "";
    }
    return "";
}
