/*
 * The record of what fixes have changed. Each change is written down before it is made, and stays pending until it has
 * been verified. docs/formats.md has the format.
 */
#ifndef WHYLOAD_INSTALL_JOURNAL_H
#define WHYLOAD_INSTALL_JOURNAL_H

#include "diagnose/diagnose.h"
#include "install/commands.h"

#define JOURNAL_NAME "_whyload_undo.json"
#define ASIDE_NAME "_whyload_undo"

enum { JOURNAL_FORMAT = 2 };

enum change_kind { CHANGE_FOLDER, CHANGE_FILE, CHANGE_LINK, CHANGE_SWAP, CHANGE_PACKAGES, CHANGE_ENVIRONMENT };

struct change {
    enum change_kind kind;
    unsigned fix;                          /* changes of one `whyload fix` share a number, and are undone together */
    const char *prefix;                    /* of the interpreter that it was for */
    const char *path;                      /* for a swap, the folder that holds what was set aside */
    const char *before, *after;            /* a file's text or a link's target; NULL where there was or will be none */
    names packages_before, packages_after; /* all that were installed, and would be */
    enum installer installer;
};

struct journal {
    const struct plan *plan;
    struct arena *arena;
    const char *folder;
    const char *base; /* the environment, or the user's own folder of Python things: nothing outside it is changed */
    VEC(struct change) changes;
    size_t settled;        /* the changes after these are pending */
    uint64_t pending_here; /* the folder's inode when they were made, which a forged record cannot know */
    unsigned fix;
    names kept; /* what was left alone, because the user has changed it or something now needs it */
};

/* journal.c. Those that give a text give NULL, or what went wrong. */
const char *journal_open(struct journal *journal, const struct plan *plan);
const char *journal_save(struct journal *journal);
/* Writes it down as pending. */
const char *journal_record(struct journal *journal, struct change change);
const char *journal_settle(struct journal *journal);
/* With those above it, each recorded. */
const char *journal_make_folder(struct journal *journal, const char *path);
/* The folder that must exist while those made to hold the record do and the record does not; NULL if none were made. */
const char *journal_mark(const struct journal *journal);
/* The file's text as it is now, or NULL. */
const char *journal_read_file(const struct journal *journal, const char *path);
const char *journal_cannot_write(const struct journal *journal, const char *path, const char *problem);

/* pin.c */
/* Adds the fix's pin, and takes out the one that it drops. */
const char *apply_pin(struct journal *journal, const struct fix *fix);
void forget_bytecode(const struct journal *journal);

/* proposal.c. What `fix` would do; `installation` is the fix's own, a narrower one, or NULL. */
struct proposal proposal_of(const struct journal *journal, const struct fix *fix,
                            const struct installation *installation);

/* safety.c */
/* A file or folder through which another user could choose what the pin runs, or NULL. */
const char *pin_unsafe_file(const struct plan *plan, const struct pin *pin);
bool environment_is_shared(const struct plan *plan);

/* undo.c */
struct last_fix {
    size_t first;             /* of its changes */
    names steps;              /* what undoing it does, in words */
    names moved;              /* the packages that it changed */
    const char *other_python; /* the prefix of the interpreter that it was for, if not this one */
    const char *obstacle;     /* why it cannot be undone as things stand, or NULL */
};

struct last_fix undo_last_fix(const struct journal *journal);
/* Takes back the changes from `first` on, latest first. */
const char *undo_changes(struct journal *journal, size_t first);
/* Whether taking back the pending changes needs nothing but moving this user's own files, on this very disk. */
bool undo_pending_is_plain(const struct journal *journal);
/* The size of all that is set aside. */
uint64_t undo_bytes_held(const struct journal *journal);
/* Keeps every installation for good, and deletes what was set aside. */
const char *undo_forget(struct journal *journal);

#endif
