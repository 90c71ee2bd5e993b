/* Works out the placeholders, values and conditions of a package file. Only packages/ includes this. */
#ifndef WHYLOAD_PACKAGES_QUERY_H
#define WHYLOAD_PACKAGES_QUERY_H

#include "packages/registry.h"

/* Files may refer to each other, and several values in one text multiply. */
enum { QUERY_DEPTH_LIMIT = 3, QUERY_NESTING_LIMIT = 64, QUERY_RESULT_LIMIT = 512, QUERY_WORK_LIMIT = 50000 };

struct query {
    struct arena *arena;
    const struct plan *plan;
    struct fs *fs;
    const struct build *build; /* its `directory` is NULL for a package that is not installed */
    struct run *run;           /* NULL outside a run */
    names sys_path;
    names bindings; /* as PLACEHOLDER=value, which go before all else */
    unsigned depth; /* of packages that ask about each other */

    unsigned nesting;
    size_t work;
    struct map values, sources, others;
};

/* What a text stands for. Wildcards count only where the file itself has them, and not in a placeholder's value. */
enum text_use {
    AS_TEXT,
    AS_PATTERN,
    AS_PATH,    /* absolute; with wildcards, each path that matches */
    AS_NAME,    /* the same, but a bare name stays one */
    AS_LIBRARY, /* the same, unless the package's directory has such a file */
};

/* values.c */
struct query query_start(struct arena *arena, const struct plan *plan, const struct build *build,
                         const struct run *run);
/* The build or the process has changed, so named values are worked out anew. */
void query_forget(struct query *q);
/* What the first alternative gives that gives anything. */
names query_value(struct query *q, const struct node *node, enum text_use use);
/* All that a list of values gives. */
names query_all(struct query *q, const struct node *node, enum text_use use);
/* These take a key of `entry`, which may be absent. */
const char *query_text(struct query *q, const struct node *entry, const char *key);
const char *query_path(struct query *q, const struct node *entry, const char *key);
names query_list(struct query *q, const struct node *entry, const char *key, enum text_use use);
bool query_flag(struct query *q, const struct node *entry, const char *key);
/* The matches of the first pattern that has any, in the first directory that has any. */
names query_search(struct query *q, names directories, names patterns);
struct str query_source(struct query *q, const char *path);

/* placeholders.c */
names query_expand(struct query *q, const char *text, enum text_use use);
names query_placeholder(struct query *q, const char *name);
/* The name in the first pair of braces, which may hold others. `ptr` is NULL if there is none. */
struct str placeholder_in(const char *text);
/* Without a last part such as `.major`. */
const char *placeholder_stem(struct arena *arena, const char *name);
bool placeholder_is_built_in(const char *stem);

/* conditions.c */
/* By its `when` and `unless`. */
bool query_applies(struct query *q, const struct node *entry);
/* The first entry under a top-level key that applies, or NULL. */
const struct node *query_choose(struct query *q, const char *key);
/* Whether a script is among the targets; with `text`, one that holds it. */
bool plan_has_script(const struct plan *plan, const char *text);

/* literals.c. These read Python, JSON and C headers. */
/* The literal, or the texts of a list, that `name` is given. */
names literals_assigned(struct arena *arena, struct str source, const char *name);
/* Every quoted text. */
names literals_quoted(struct arena *arena, struct str source);

#endif
