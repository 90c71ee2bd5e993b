/* Everything that whyload prints. */
#ifndef WHYLOAD_REPORT_REPORT_H
#define WHYLOAD_REPORT_REPORT_H

#include "base/json.h"
#include "diagnose/diagnose.h"

#include <stdio.h>

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_MARKDOWN };
enum colour { PLAIN, BOLD, DIM, RED, YELLOW, GREEN, CYAN };

struct printer {
    struct arena *arena;
    FILE *stream;
    enum format format;
    struct fs *fs;
    const char *home; /* shown as ~ */
    size_t width;     /* 0 for no wrapping */
    bool colour, verbose, strict;
};

/* A library, as it was wanted or as it really loaded. */
struct listed_object {
    const char *name, *path, *needed_by, *via, *when;
};

typedef VEC(struct listed_object) listed_objects;

/* The outcome for one process. */
struct verdict {
    const char *subject;
    struct diagnosis *diagnosis; /* NULL for a log alone */
    finding_list findings;
    listed_objects really_loaded; /* from `test` and `run` */
    const char *gpu_state;        /* from `test`, which has tried it */
};

typedef VEC(struct verdict) verdict_list;

/* printer.c. Every argument is made safe for a terminal. */
PRINTF_LIKE(3) void print(const struct printer *p, enum colour colour, const char *format, ...);
void print_line(const struct printer *p);
/* Carries on from `column`, and wraps to `indent`. Ends the line. */
void print_wrapped(const struct printer *p, enum colour colour, size_t column, size_t indent, const char *text);
void print_row(const struct printer *p, const char *label, const char *text);
/* Never wrapped or shortened, so that it can be pasted. */
void print_command(const struct printer *p, size_t indent, const char *command);
/* Text of our own, as it is. */
void print_raw(const struct printer *p, const char *text);
/* One line on standard error. */
PRINTF_LIKE(2) void print_problem(struct arena *arena, const char *format, ...);

/* verdict.c */
struct verdict verdict_of(struct diagnosis *d);
bool verdicts_ok(const struct printer *p, verdict_list verdicts);
/* "will not import", "imports", and so on. */
const char *verdict_words(const struct verdict *verdict);
/* Whether all is well as far as can be told without a GPU, which it would use. */
bool verdict_lacks_only_gpu(const struct verdict *verdict);
/* The Python, GPU and driver. */
names verdict_context(const struct verdict *verdict);
/* The findings of all, without repeats. */
finding_list verdicts_findings(struct arena *arena, verdict_list verdicts);
listed_objects verdict_objects(struct arena *arena, const struct verdict *verdict);
listed_objects listed_paths(struct arena *arena, names paths);

/* text.c */
void report_verdicts(const struct printer *p, verdict_list verdicts);
void text_finding(const struct printer *p, const struct finding *finding);
void text_fix(const struct printer *p, const struct fix *fix, const char *label);
void text_headline(const struct printer *p, const struct verdict *verdict);

/* json.c */
struct json_object *json_document(const struct printer *p, verdict_list verdicts);
/* A NULL `text` gives null, and a NULL `key` adds to an array. */
void json_add_text(const struct printer *p, struct json_object *object, const char *key, const char *text);
void json_add_texts(const struct printer *p, struct json_object *object, const char *key, names texts);
void json_add_bool(struct json_object *object, const char *key, bool value);
struct json_object *json_add_array(struct json_object *object, const char *key);
struct json_object *json_add_object(struct json_object *object, const char *key);
/* Frees the document. */
void json_print(const struct printer *p, struct json_object *document);

/* markdown.c */
void markdown_verdicts(const struct printer *p, verdict_list verdicts);

/* tree.c and why.c */
void report_tree(const struct printer *p, const struct verdict *verdict);
/* False if the library is wanted and not found. */
bool report_why(const struct printer *p, const struct verdict *verdict, const char *library);

#endif
