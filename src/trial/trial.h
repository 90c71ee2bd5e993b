/* The real thing: the examined interpreter is started, and what it does is the judge. */
#ifndef WHYLOAD_TRIAL_TRIAL_H
#define WHYLOAD_TRIAL_TRIAL_H

#include "diagnose/diagnose.h"
#include "host/program.h"
#include "trial/reach.h"
#include "trial/sightings.h"

struct task {
    const char *kind, *what; /* as python/embedded/probe.py takes them */
    const char *value;       /* of a variable, or the source of a test; it may be a secret, so it is no argument */
    enum task_state state;
    const char *error;
    struct str output; /* that was printed while it ran */
};

typedef VEC(struct task) task_list;

/* One start of the interpreter. */
struct trial {
    const struct environment *environment;
    task_list tasks;
    const char *title; /* what sets it apart from the plain trial of the targets, or NULL */
    bool aloof;        /* it keeps out of the working directory */
    names objects;
    struct sightings seen;
    const char *problem; /* why it could not be tried, or NULL */
};

typedef VEC(struct trial) trial_list;

/* tasks.c */
/* The imports in their order, the libraries of first use, and with a real GPU some work on it. */
task_list trial_tasks(struct diagnosis *d);
bool task_is_import(const struct task *task);
const char *task_title(struct arena *arena, const struct task *task);
task_rows trial_rows(struct arena *arena, trial_list trials);
/* Why the interpreter may not even be started, or NULL. */
const char *trial_obstacle(struct diagnosis *d);

/* What the trials of one `fix` share. */
struct trial_setup {
    unsigned seconds;   /* for each step */
    const char *caches; /* a directory for bytecode and for what packages cache, or NULL */
    names staged;       /* site directories that go ahead of the environment's. They are told of as if installed */
};

/* trial.c. These fill in what came of each. */
void trials_run_with(const struct plan *plan, trial_list trials, struct trial_setup setup);
void trials_run(const struct plan *plan, trial_list trials, unsigned seconds);

/* judge.c. The same targets again, with what was seen in the log. Its findings are what really happened. */
struct diagnosis *trial_judge(const struct diagnosis *foreseen, const struct trial *trial);

/* surprise.c. A task has failed, and no finding says why. */
void trial_report_surprise(struct diagnosis *d, const struct trial *trial, const struct task *task);
/* What a public report shows of it is only the kind of error. */
struct evidence task_evidence(struct arena *arena, const struct task *task, enum evidence_kind kind);

/* warnings.c */
void trial_report_warnings(struct diagnosis *d, const struct trial *trial);

/* verify.c */
struct loss {
    const char *text;   /* NULL if nothing was lost */
    const char *module; /* the dependent that was, or NULL */
};

struct trial trial_without_variables(struct diagnosis *d);
struct loss trials_loss(struct arena *arena, trial_list before, trial_list after);
/* Imports those of which `states` does not yet know how they fare. */
void dependents_note(const struct plan *plan, struct trial_setup setup, dependent_list dependents, struct map *states);
struct loss dependents_loss(const struct plan *plan, struct trial_setup setup, dependent_list dependents,
                            const struct map *states);
/* Whether it names a library. `error` may be NULL. */
bool error_is_the_loaders(const char *error);

/* terminal.c. Corrects the values that were read from the startup files. */
void trial_ask_shell(struct launch *terminal);

#endif
