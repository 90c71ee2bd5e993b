/* The record of what fixes have changed. Each change is written down before it is made. docs/fixes.md has the format.
 */
#ifndef WHYLOAD_REMEDY_JOURNAL_H
#define WHYLOAD_REMEDY_JOURNAL_H

#include "remedy/remedy.h"

#define JOURNAL_NAME "_whyload_undo.json"

enum change_kind { CHANGE_FOLDER, CHANGE_FILE, CHANGE_LINK, CHANGE_PACKAGES, CHANGE_ENVIRONMENT };

struct change {
    enum change_kind kind;
    unsigned fix;       /* changes of one `whyload fix` share a number, and are undone together */
    const char *prefix; /* of the interpreter that it was for */
    const char *path;
    const char *before, *after; /* a file's text or a link's target; NULL where there was or will be none */
    names removed, added;       /* packages: all that were installed before, and after once that is known */
    enum installer installer;
};

struct journal {
    const struct plan *plan;
    struct arena *arena;
    const char *folder;
    VEC(struct change) changes;
    unsigned fix;
    names kept; /* files that were left alone because the user has changed them */
};

/* journal.c. Each gives NULL, or what went wrong. */
const char *journal_open(struct journal *journal, const struct plan *plan);
const char *journal_save(struct journal *journal);
/* The folder that must exist while those made to hold the record do and the record does not; NULL if none were made. */
const char *journal_mark(const struct journal *journal);
/* The file's text as it is now, or NULL. */
const char *journal_read_file(const struct journal *journal, const char *path);

/* apply.c */
const char *apply_pin(struct journal *journal, const struct pin *pin);
const char *apply_installation(struct journal *journal, const struct installation *installation);
/* As name==version, or for conda name=version=build, read afresh. */
names installed_packages(const struct plan *plan, enum installer installer);
const char *run_installer(const struct plan *plan, names command, bool is_conda);
void forget_bytecode(const struct journal *journal);

/* safety.c */
/* A file of the pin that another user could replace, or NULL. */
const char *pin_unsafe_file(const struct plan *plan, const struct pin *pin);
bool environment_is_shared(const struct plan *plan);

/* undo.c */
struct last_fix {
    size_t first;             /* of its changes */
    names steps;              /* what undoing it does, in words */
    const char *other_python; /* the prefix of the interpreter that it was for, if not this one */
};

struct last_fix undo_last_fix(const struct journal *journal);
/* Takes back the changes from `first` on, latest first. */
const char *undo_changes(struct journal *journal, size_t first);

#endif
