/* A batch file of cmd.exe, read as far as it can be without running anything. */
#ifndef WHYLOAD_LAUNCH_BATCH_H
#define WHYLOAD_LAUNCH_BATCH_H

#include "launch/shell.h"

/* Stands in a text before what is only a guess. */
#define BATCH_GUESS "\1"

/* A batch file is steered by whether programs succeed, so an unknown test still has a likelier outcome. */
enum odds { ODDS_NEVER, ODDS_UNLIKELY, ODDS_LIKELY, ODDS_SURE };

/* What `setlocal` has put aside. */
struct batch_scope {
    const struct environment *environment;
    const char *cwd;
    bool delayed;
};

/* A jump that may have been taken, and so may have skipped the lines up to its label. */
struct batch_jump {
    const char *label;
    const struct environment *before;
};

/* One call of a file, or of a label in it. */
struct batch_frame {
    const char *path;
    struct str text, rest;
    size_t line;
    names arguments;
    VEC(struct batch_scope) scopes;
    VEC(struct batch_jump) open_jumps;
    size_t returns; /* jumps to an earlier line */
    bool jumped;    /* so the rest of the statement is dropped */
};

struct batch {
    struct shell_reader shell;
    struct batch_frame *frame;
    bool delayed; /* !NAME! is expanded */
    bool ended;
    names pushed;             /* by pushd */
    enum odds succeeded;      /* the last program */
    size_t guesses, inverted; /* how many tests were unknown; which of them takes the less likely way */
};

/* batch.c */
/* `label` may be NULL. */
void batch_call(struct batch *b, const char *path, struct str text, const char *label, names arguments);
void batch_goto(struct batch *b, const char *label, enum odds reach);
void batch_end_scope(struct batch *b);

/* batch_words.c */
/* %NAME%, %1 and %~dp0, as cmd does before it parses a line. */
void batch_expand(struct batch *b, struct str line, struct buffer *into);
const char *batch_expand_delayed(struct batch *b, const char *text);
/* Quotation marks stay. */
names batch_words(struct arena *arena, const char *text);
/* Without quotation marks, and without the marks of guesses. */
const char *batch_plain(struct arena *arena, const char *word);

/* batch_commands.c. Gives whether the command succeeds. */
enum odds batch_command(struct batch *b, const char *text, enum odds reach);

#endif
