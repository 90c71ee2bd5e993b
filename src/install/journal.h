/*
 * The record of what fixes have changed. Each change is written down before it is made, and stays pending until it has
 * been verified. docs/formats.md has the format.
 */
#ifndef WHYLOAD_INSTALL_JOURNAL_H
#define WHYLOAD_INSTALL_JOURNAL_H

#include "diagnose/diagnose.h"
#include "install/commands.h"

#define JOURNAL_NAME "_whyload_undo.json"
#define BACKUPS_NAME "_whyload_undo"

enum { JOURNAL_FORMAT = 3 };

enum change_kind {
    CHANGE_DIRECTORY,
    CHANGE_FILE,
    CHANGE_LINK,
    CHANGE_SWAP,
    CHANGE_PACKAGES,
    CHANGE_ENVIRONMENT,
    CHANGE_PROJECT
};

struct change {
    enum change_kind kind;
    unsigned fix;                          /* changes of one `whyload fix` share a number, and are undone together */
    const char *prefix;                    /* of the interpreter that it was for */
    const char *path;                      /* for a swap, the directory that holds the backups */
    const char *before, *after;            /* a file's text or a link's target; NULL where there was or will be none */
    names packages_before, packages_after; /* all that were installed, and would be */
    const char *installer;
    bool was_pending; /* when the record was read */
};

struct journal {
    const struct plan *plan;
    struct arena *arena;
    const char *directory;
    const char *base; /* the environment, or the user's own directory of Python things: nothing outside it is changed */
    VEC(struct change) changes;
    size_t settled; /* the changes after these are pending */
    unsigned fix;
    struct undone {
        names steps;         /* what was rolled back, in words */
        names kept;          /* what the fix brought and stays, because the user has edited it or something needs it */
        names left;          /* what the user has replaced or removed since */
        const char *rescued; /* the directory of the files that may be the user's work, or NULL */
    } undone;
};

#define RESCUED_OLD "before-the-fix"
#define RESCUED_CHANGED "changed-since"

/* journal.c. Those that give a text give NULL, or what went wrong. */
const char *journal_open(struct journal *journal, const struct plan *plan);
const char *journal_save(struct journal *journal);
/* Writes it down as pending. */
const char *journal_record(struct journal *journal, struct change change);
const char *journal_settle(struct journal *journal);
/* With those above it, each recorded. */
const char *journal_make_directory(struct journal *journal, const char *path);
/* The directory that must exist while those made to hold the record do and the record does not; NULL if none were made.
 */
const char *journal_mark(const struct journal *journal);
/* The file's text as it is now, or NULL. */
const char *journal_read_file(const struct journal *journal, const char *path);
const char *journal_cannot_write(const struct journal *journal, const char *path, const char *problem);

/* Moves `file` to where the user can find it: `kind` is a RESCUED_ name, and `path` is its place below that. */
const char *journal_rescue(struct journal *journal, const char *kind, const char *path, const char *file);
/* The directory that a change stays inside: the environment, or the user's own directory of Python things. */
const char *environment_base(const struct python *python);

/* preload_rule.c */
/* Adds the fix's preload rule, and takes out the one that it drops. */
const char *apply_preload_rule(struct journal *journal, const struct fix *fix);
void forget_bytecode(const struct journal *journal);

/* proposal.c. What `fix` would do; `installation` is the fix's own, a narrower one, or NULL. */
struct proposal proposal_of(const struct journal *journal, const struct fix *fix,
                            const struct installation *installation);

/* safety.c */
/* A file or directory through which another user could choose what the preload rule runs, or NULL. */
const char *preload_rule_unsafe_file(const struct plan *plan, const struct preload_rule *rule);
bool environment_is_shared(const struct plan *plan);

/* undo.c */
struct last_fix {
    size_t first;             /* of its changes */
    struct undone would_be;   /* what undoing it would do */
    const char *other_python; /* the prefix of the interpreter that it was for, if not this one */
    const char *obstacle;     /* why it cannot be undone as things stand, or NULL */
    bool was_cut_off;
};

/* With `pending_only`, just the part of it that a killed run left unverified. */
struct last_fix undo_last_fix(const struct journal *journal, bool pending_only);
/* Rolls back the changes from `first` on, latest first, and leaves what the user has changed since. */
const char *undo_fix(struct journal *journal, size_t first);
/* The same for changes that this very run has made, which always go. */
const char *undo_changes(struct journal *journal, size_t first);
/* The size of all the backups. */
uint64_t undo_bytes_held(const struct journal *journal);
bool undo_can_forget(const struct journal *journal);
/* Keeps every installation for good, and deletes the backups. */
const char *undo_forget(struct journal *journal);

#endif
