/* Everything that whyload prints, from results and nothing else. */
#ifndef WHYLOAD_REPORT_REPORT_H
#define WHYLOAD_REPORT_REPORT_H

#include "base/json.h"
#include "base/path.h"
#include "result/snapshot.h"

#include <stdio.h>

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_MARKDOWN };
enum colour { PLAIN, BOLD, DIM, RED, YELLOW, GREEN, CYAN };

struct printer {
    struct arena *arena;
    FILE *stream;
    enum format format;
    bool windows;            /* the examined machine is, so paths are spelt its way */
    const char *home;        /* shown as ~ */
    const char *program;     /* the command that starts whyload; NULL if that is `whyload` */
    const char *workspace;   /* under GitHub Actions, its checkout; else NULL */
    const char *fix_command; /* `whyload fix` for what was checked, where it has something to apply; or NULL */
    size_t *lines;           /* if set, lines are counted here and nothing is written */
    size_t width;            /* 0 for no wrapping */
    bool colour, verbose, strict;
};

/* printer.c. Every argument is made safe for a terminal. */
PRINTF_LIKE(3) void print_text(const struct printer *p, enum colour colour, const char *format, ...);
void print_line(const struct printer *p);
/* Carries on from `column`, and wraps to `indent`. Ends the line. */
void print_wrapped(const struct printer *p, enum colour colour, size_t column, size_t indent, const char *text);
void print_row(const struct printer *p, const char *label, const char *text);
/* Never wrapped or shortened, so that it can be pasted. */
void print_command(const struct printer *p, size_t indent, const char *command);
/* With whyload named as it was started. */
const char *command_as_typed(const struct printer *p, const char *command);
/* As the examined machine spells it. */
const char *spelt(const struct printer *p, const char *path);
/* Text of our own, as it is. */
void print_raw(const struct printer *p, const char *text);
/* On standard error, which is a terminal. At 100 the line is wiped. */
void print_progress(unsigned percent);
/* One line on standard error. */
PRINTF_LIKE(2) void print_problem(struct arena *arena, const char *format, ...);

/* evidence.c */
const char *evidence_label(struct arena *arena, const struct finding *finding, const struct evidence *evidence);

/* text.c, outcomes.c and finding.c */
void report_verdicts(const struct printer *p, verdict_list verdicts);
/* As JSON. */
void report_refusal(const struct printer *p, const char *problem);
void text_finding(const struct printer *p, const struct finding *finding);
/* Ends a check that found no error. `command` runs the import, and may be NULL. */
void text_untried(const struct printer *p, verdict_list verdicts, const char *command);
void text_fix(const struct printer *p, const struct fix *fix, const char *label);
void text_headline(const struct printer *p, const struct verdict *verdict);

/* json.c */
struct json_object *json_document(const struct printer *p, verdict_list verdicts);
/* A NULL `text` gives null, and a NULL `key` adds to an array. */
void json_add_text(const struct printer *p, struct json_object *object, const char *key, const char *text);
void json_add_path(const struct printer *p, struct json_object *object, const char *key, const char *path);
void json_add_record(const struct printer *p, struct json_object *object, labelled_list record);
void json_add_texts(const struct printer *p, struct json_object *object, const char *key, names texts);
void json_add_bool(struct json_object *object, const char *key, bool value);
struct json_object *json_add_array(struct json_object *object, const char *key);
struct json_object *json_add_object(struct json_object *object, const char *key);
void json_add_findings(const struct printer *p, struct json_object *object, finding_list findings);
/* These free the document. */
const char *json_finish(const struct printer *p, struct json_object *document);
void json_print(const struct printer *p, struct json_object *document);

/* annotations.c */
void annotate(const struct printer *p, const struct finding *finding);

/* markdown.c. The verdicts must have been made fit for the public. */
const char *markdown_text(const struct printer *p, verdict_list verdicts);
void markdown_verdicts(const struct printer *p, verdict_list verdicts);

/* snapshots.c */
const char *snapshot_text(const struct printer *p, const struct snapshot *snapshot);
void report_differences(const struct printer *p, const char *const sides[2], const struct snapshot snapshots[2],
                        difference_list differences);
bool fleet_is_ok(const struct fleet *fleet);
void report_fleet(const struct printer *p, const struct fleet *fleet);

/* Each in the file of its name. */
void report_preview(const struct printer *p, verdict_list verdicts, records installs);
void report_tree(const struct printer *p, const struct verdict *verdict, branch_list tree);
void report_why(const struct printer *p, struct verdict *verdict, const struct story *story);
void report_listing(const struct printer *p, const struct machine_listing *listing);
void report_advice(const struct printer *p, const struct recommendation *advice);
void report_launchers(const struct printer *p, struct verdict *verdict, launcher_rows rows);
void report_trials(const struct printer *p, verdict_list verdicts, task_rows tasks);

#endif
