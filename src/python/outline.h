/*
 * Python source cut down to what runs when it is imported: a list of statements with their indentation. Function
 * bodies, which are most of any file, are skipped and outlined only if the scan calls them.
 */
#ifndef WHYLOAD_PYTHON_OUTLINE_H
#define WHYLOAD_PYTHON_OUTLINE_H

#include "python/interpreter.h"

/* The body of a `def`. */
struct body {
    uint32_t offset, len;
    bool imports; /* it holds an import or a call that may load a library */
    bool generator, sets_globals;
    bool returns, handles; /* something other than None or False; an exception */
    const struct outline *outline;
};

/* A simple statement, or the header of a compound one, without its colon. */
struct line {
    const char *text;
    uint32_t len, offset, indent;
    bool header;
    struct body *body;
};

typedef VEC(struct line) line_list;

struct outline {
    const char *path;
    struct str source; /* kept only where there is no file to read again, or that must be decoded */
    const char *flaw;  /* of its syntax, in words; it is looked for only in a person's own files */
    bool numbered;     /* its lines are those of a file */
    uint32_t start;    /* of the text in the file: past a byte order mark */
    line_list lines;
    line_list inner_imports; /* in function bodies */
    line_list members;       /* of the classes that keep only their header: those that hold a dotted name */
    names globals;           /* that some function assigns */
    bool opens_libraries;    /* somewhere it calls CDLL or the like */
    bool unreadable;
};

struct outline *outline_read(struct python *python, const char *path);
/* Read once and kept. */
const struct outline *outline_of_file(struct python *python, const char *path);
/* `source` must last and end in a NUL. */
const struct outline *outline_of_text(struct python *python, const char *path, struct str source);
const struct outline *outline_of_body(struct python *python, const struct outline *file, struct body *body);
/* The index just past the block that line `index` heads. */
size_t outline_block_end(const struct outline *outline, size_t index);
struct str outline_source(struct fs *fs, const struct outline *file);
/* Counted from 1; 0 where the text is not a file's own. */
size_t outline_line_number(struct fs *fs, const struct outline *file, uint32_t offset);

/* source.c */
/* Makes a file's bytes safe to read as ASCII, in place. False if they were so already. */
bool source_decode(char *text, size_t len);
/* What Python would refuse in it, of the few things that show without a parser. Or NULL. */
const char *source_flaw(const struct python *python, struct str source);

static inline struct str line_text(const struct line *line)
{
    return (struct str){line->text, line->len};
}

#endif
