/* The real thing: the examined interpreter is started, and what it does is the judge. */
#ifndef WHYLOAD_TRIAL_TRIAL_H
#define WHYLOAD_TRIAL_TRIAL_H

#include "diagnose/diagnose.h"
#include "host/change.h"

enum step_state { STEP_NOT_RUN, STEP_PASSED, STEP_FAILED, STEP_CRASHED, STEP_HUNG };

struct trial_step {
    const char *kind, *what; /* as python/embedded/probe.py takes them */
    enum step_state state;
    const char *error;
    struct str output; /* that was printed while it ran */
};

typedef VEC(struct trial_step) step_list;

struct trial {
    step_list steps;
    names objects;
    const char *problem; /* why it could not be tried, or NULL */
};

/* trial.c */
/* The imports in their order, the libraries of first use, and with a real GPU some work on it. */
step_list trial_steps(struct diagnosis *d);
struct trial trial_run(const struct plan *plan, const struct environment *environment, step_list steps,
                       unsigned seconds);
const struct trial_step *trial_find(const struct trial *trial, const struct trial_step *like);

/* judge.c. Corrects the findings by what really happened. */
void trial_judge(struct diagnosis *d, const struct trial *trial);

/* trace.c */
struct trace {
    struct ending ending;
    const char *program; /* of the process that had a failure, as it was started */
    replay_list loads;   /* its calls of dlopen, in order */
    names missing, objects;
    const char *symbol_error;
};

/* Runs a command under the loader's own log. */
struct trace trace_command(struct machine *machine, struct program program);

#endif
