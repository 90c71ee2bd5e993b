/* One cause, with its evidence and what to do about it. */
#ifndef WHYLOAD_RESULT_FINDING_H
#define WHYLOAD_RESULT_FINDING_H

#include "result/codes.h"
#include "result/evidence.h"

enum severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE };

struct fix {
    const char *summary;
    names commands;
    bool needs_root, verified;
    bool like_preload_rule;                  /* it sets by hand what the finding's preload rule sets */
    bool looks_further;                      /* it fixes nothing, and is for one who has only a log */
    bool follows;                            /* the fix before it, and is no other way */
    bool searches;                           /* it is `whyload fix`, which finds the versions that work */
    bool for_one_importer;                   /* it is no cure where others need the same provider to move */
    names installer_arguments;               /* where its last command is `pip install`, for any Python */
    const struct preload_rule *rule;         /* what `whyload fix` would add */
    const struct preload_rule *drops;        /* what it would take out */
    const struct installation *installation; /* what `whyload fix --install` would run */
};

struct finding {
    enum code code;
    enum severity severity; /* only finding_revise changes it */
    const char *message;
    names libraries;
    names involves; /* in a snapshot: what could differ where it works, as KIND:NAME */
    VEC(struct evidence) evidence;
    VEC(struct fix) fixes;
    names avoid;
    VEC(enum code) other_codes; /* that a log alone cannot rule out */
    const char *package;        /* the key of the distribution that suffers, or NULL */
    const char *key;            /* NULL until its diagnosis is concluded */
    bool doubtful;              /* the problem is real, but the import is not proved to meet it */
    bool ignored;               /* it is a note only because the user has accepted it */
    bool stops_import;          /* as against the use of the GPU */
    bool behind;                /* another failure, at which the loader stops first */
    bool unseen;                /* the real import was tried, and did not show this failure */
    bool at_first_use;          /* of the GPU, so a passing import says nothing about it */
    struct cause *cause;        /* NULL where only a log speaks of it */
};

typedef VEC(struct finding *) finding_list;

struct finding *finding_new(struct arena *arena, finding_list *findings, enum code code, enum severity severity,
                            const char *message);
void finding_show(struct arena *arena, struct finding *finding, enum evidence_kind kind, const char *text,
                  const char *path);
/* The path of its first row of that kind, or NULL. */
const char *finding_path(const struct finding *finding, enum evidence_kind kind);
/* The fix is good until the next is added. `command` may be NULL. */
struct fix *finding_offer(struct arena *arena, struct finding *finding, const char *summary, const char *command);
/* Whether one of `ignored`, each CODE or CODE:PACKAGE, names it. */
bool finding_is_accepted(struct arena *arena, const struct finding *finding, names ignored);
size_t findings_count(finding_list findings, enum severity severity);
/* Errors first, and of those what stops the import; otherwise in the order found. */
finding_list findings_sorted(struct arena *arena, finding_list findings);
const char *severity_name(enum severity severity);

/* readable.c. With each C++ symbol as a person would write it. */
const char *text_demangled(struct arena *arena, const char *text);

/* severity.c. What is learnt after a finding was made. */
enum revision {
    REVISION_MAY_BE_CURED,  /* by code that whyload cannot follow */
    REVISION_NOT_ESSENTIAL, /* the problem is real, and programs can do without that part */
    REVISION_STOPPED_IMPORT,
    REVISION_FAILED_TASK,   /* of a trial, other than an import */
    REVISION_IMPORT_PASSED, /* for real, so this did not stop it */
    REVISION_ACCEPTED,      /* by --ignore */
};

void finding_revise(struct finding *finding, enum revision revision);

#endif
