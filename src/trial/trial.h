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

/* steps.c */
/* The imports in their order, the libraries of first use, and with a real GPU some work on it. */
step_list trial_steps(struct diagnosis *d);

/* trial.c */
struct trial trial_run(const struct plan *plan, const struct environment *environment, step_list steps,
                       unsigned seconds);
/* Removes a temporary folder, which may be NULL, with all that is in it. */
void trial_clear(struct arena *arena, const char *folder);

/* judge.c. Corrects the findings by what really happened. */
void trial_judge(struct diagnosis *d, const struct trial *trial);

/* verify.c */
/* How it goes before a change: with the launcher's variables, and with next to none. */
struct baseline {
    struct trial here, bare;
    unsigned seconds;
};

struct verification {
    const char *problem;                 /* why the change must be taken back, or NULL */
    const struct trial_step *unverified; /* fails before and after alike, for another reason; or NULL */
};

struct baseline trial_baseline(struct diagnosis *d, unsigned seconds);
/* `cause` is the finding that no step may still fail by, or NULL. */
struct verification trial_verify(struct diagnosis *now, const struct baseline *before, const struct finding *cause);

/* terminal.c. Corrects the values that were read from the startup files. */
void trial_ask_shell(struct launch *terminal);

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

/* weigh.c */
/* Marks the loads that ended the program or cost it the GPU. False if nothing that matters has failed. */
bool trace_weigh(struct machine *machine, struct trace *trace);
/* From its output and its missing libraries alone. */
finding_list trace_explain(struct machine *machine, const struct trace *trace);

#endif
