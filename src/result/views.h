/* What the commands other than `check` have found. A field that is named for a path holds whyload's spelling of it. */
#ifndef WHYLOAD_RESULT_VIEWS_H
#define WHYLOAD_RESULT_VIEWS_H

#include "result/verdict.h"

/* A line for people. In a record for programs, `label` is the key, and `text` may be NULL. */
struct labelled {
    const char *label, *text;
};

typedef VEC(struct labelled) labelled_list;
typedef VEC(labelled_list) records;

/* `tree` */
typedef VEC(struct branch) branch_list;

struct branch {
    const char *name;
    const char *path; /* NULL if it is not found */
    bool refused;     /* the file at `path` */
    const char *rule; /* that found it; NULL unless it loads */
    const char *when; /* in words, if not at the import */
    bool cut;         /* its needs lie deeper than the tree goes */
    names failures;
    branch_list needs;
};

/* `why` */
struct place_tried {
    const char *path, *via, *outcome;
    bool taken;
    bool plain; /* only a directory that lacks it */
};

struct wanted {
    const char *name, *needed_by_path, *path, *via; /* as the loader has them */
    const char *real_needed_by_path, *real_path;
    VEC(struct place_tried) tried;
    bool repeats; /* an earlier one, or the library was loaded already */
};

struct copy {
    const char *path, *state;
};

struct story {
    const char *library;
    VEC(struct wanted) wanted;
    VEC(struct copy) copies;
    bool found; /* by all that want it */
};

/* `list` */
struct section {
    const char *title;
    labelled_list rows;
};

struct machine_listing {
    VEC(struct section) sections;
    labelled_list driver;
    records gpus, driver_libraries, installed, frameworks;
    names python_paths;
    bool first_is_examined;
};

/* `advise` */
struct release_offer {
    labelled_list record;
    struct fix fix;
    names needs;
};

struct recommendation {
    const char *headline, *context;
    const struct release_offer *recommended, *newest; /* each may be NULL */
    VEC(struct release_offer) alternatives;
    names notes;
};

/* `env` */
struct launcher_variable {
    const char *name, *value;
    bool known, decides;
    const char *path; /* that sets it, or NULL */
    size_t line;
};

struct launcher_row {
    const char *source, *python_path;
    const char *problem; /* why it could not be checked, or NULL */
    VEC(struct launcher_variable) variables;
    struct verdict verdict;
};

typedef VEC(struct launcher_row) launcher_rows;

/* `test` */
enum task_state { TASK_NOT_RUN, TASK_PASSED, TASK_FAILED, TASK_CRASHED, TASK_HUNG };

struct task_row {
    const char *title, *error;
    enum task_state state;
    bool minor; /* of no interest if it passes */
};

typedef VEC(struct task_row) task_rows;

/* `fix` */
struct proposal {
    labelled_list details;
    names commands;
    bool reaches_others;
};

#endif
