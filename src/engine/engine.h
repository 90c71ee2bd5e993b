/*
 * Each command as a function of a request. Nothing here parses an option or prints. A function that gives false has put
 * the reason in `problem`.
 */
#ifndef WHYLOAD_ENGINE_ENGINE_H
#define WHYLOAD_ENGINE_ENGINE_H

#include "host/members.h"
#include "launch/launcher.h"
#include "result/snapshot.h"
#include "trial/trial.h"

/* Which machine to examine, and how its programs are started. Any of it may be NULL or empty. */
struct machine_choice {
    const char *root, *cwd, *python, *env_from, *driver;
    const char *job; /* the job script that was given as the target */
    names assignments, gpus, likes;
    bool real_hardware; /* the command is about this machine's own GPUs, so WHYLOAD_LIKE does not count */
};

/* What to check there. */
struct request {
    names targets, ignored;
    bool all, compile, no_symbols;
    bool skip_notes;   /* they will not be shown */
    bool may_be_empty; /* finding nothing to check is no reason to give up */
    unsigned seconds;  /* for each step of a trial */
};

/* How the engine speaks while it works. */
struct listener {
    void (*notice)(struct arena *arena, const char *text);
    void (*progress)(unsigned percent); /* may be NULL */
};

/* GPUs and a driver that are taken in place of the examined machine's own. */
struct assumed_hardware {
    names gpus;
    const char *driver, *origin;
};

struct named_archive {
    const char *name;
    const struct members *files;
};

/* The examined machine, opened. */
struct engine {
    struct arena *arena;
    struct listener listener;
    struct machine_choice choice;
    const struct environment *own; /* whyload's variables */
    struct fs *here;               /* where the files that the user names are */
    const struct source *source;   /* of the examined machine */
    struct container *container;   /* these two are NULL but for an image */
    struct machine *host;
    VEC(struct named_archive) archives; /* whose damage may show only as they are read */
    VEC(struct assumed_hardware) assumed_each;
    struct assumed_hardware assumed; /* all of those in one, or the host's */
    struct machine *machine;
    struct launch launch;
    verdict_list remarks; /* on what could not be laid over it */
    names said;           /* notices, each of which is given once */
    const char *problem;
};

/* engine.c */
bool engine_open(struct engine *e, struct arena *arena, struct machine_choice choice, struct listener listener);
void engine_close(struct engine *e);
/* Looks at the files afresh, after something has changed them. */
bool engine_refresh(struct engine *e);
void engine_enter(struct engine *e, const struct launch *launch, struct assumed_hardware assumed);
/* The one that the user or the launcher names, or NULL. */
const char *engine_python(const struct engine *e);
/* Gives false. */
PRINTF_LIKE(2) bool engine_refuse(struct engine *e, const char *format, ...);
PRINTF_LIKE(2) void engine_notice(struct engine *e, const char *format, ...);

/* root.c */
bool engine_open_root(struct engine *e);
/* False if what was read cannot be trusted, through no fault of the examined files. */
bool engine_is_sound(struct engine *e);

/* assumed.c */
bool engine_read_assumed(struct engine *e);
/* --gpu and --driver count before `assumed`. */
void engine_assume(struct engine *e, struct assumed_hardware assumed);
bool engine_read_snapshot(struct engine *e, const char *path, struct snapshot *snapshot);

/* repeat.c. The targets and options that would repeat this check on the examined machine. */
names repeat_words(struct arena *arena, struct machine_choice choice, struct request request);
/* The same, quoted, each after a blank. */
const char *repeat_arguments(struct fs *fs, struct machine_choice choice, struct request request);

static inline struct request request_for(struct request request, names targets)
{
    request.targets = targets;
    return request;
}

/* check.c */
/* For a command that goes on to change the environment. */
bool engine_plan_quietly(struct engine *e, struct request request, struct plan *plan);
/* Also tells of a change that a killed `fix` left unfinished. */
bool engine_plan(struct engine *e, struct request request, struct plan *plan);
/* Adds the launcher's findings and all remedies. `arguments` are from repeat_arguments, or NULL. */
struct verdict engine_conclude(struct diagnosis *d, const char *arguments);
struct verdict engine_check_plan(struct engine *e, struct request request, struct plan plan);
/* The same, and quicker where many plans share `digests`. With `unproved`, a problem is not checked in full; it says
 * so. */
struct verdict engine_check_among_many(struct engine *e, struct request request, struct plan plan, struct map *digests,
                                       bool *unproved);
/* The targets that the user named in one process, or else each GPU package, or each with native code, in its own. */
bool engine_check_targets(struct engine *e, struct request request, verdict_list *verdicts);
/* The same for each assumed machine, and each step of a job. */
bool engine_check(struct engine *e, struct request request, verdict_list *verdicts);
/* A verdict of one finding, on what could not be checked or installed. */
struct verdict engine_remark(struct plan plan, const char *subject, struct cause cause, const char *message);

/* test.c. Tries each for real, and corrects its verdict. After an interrupt `problem` stays NULL. */
bool engine_try(struct engine *e, struct request request, verdict_list verdicts, trial_list *trials);

/* plugins.c. Where the last verdict is of `plan`, a script that loads plug-ins, adds one for each of those. */
void engine_check_plugins(struct engine *e, struct request request, struct plan plan, verdict_list *verdicts);

/* job.c. A job is a shell script, a batch file or an application's directory. */
bool engine_is_job(struct engine *e, const char *word);
/* Without `every_step`, its first Python stands for it. */
bool engine_take_job(struct engine *e, struct request *request, bool every_step);
/* The Pythons that the user may mean, where nothing names one. The first is taken. */
names engine_python_choices(struct engine *e, struct request request);
bool job_check(struct engine *e, struct request request, struct assumed_hardware assumed, verdict_list *verdicts);
/* Those of the step that the engine is in. */
names job_targets(struct engine *e);
bool job_has_one_python(const struct engine *e);

/* preview.c */
/* Each wheel among the targets gives way to its package's name. */
bool engine_lay_wheels_over(struct engine *e, struct request *request);
/* The request's targets are requirements, and `files` hold more. After an interrupt `problem` stays NULL. */
bool engine_preview(struct engine *e, struct request request, names files, verdict_list *verdicts, records *installs);

/* why.c */
bool engine_why(struct engine *e, struct request request, const char *library, struct verdict *verdict);

/* launchers.c. The same targets under each launcher; with `rare_too`, under cron and sudo. */
bool engine_compare_launchers(struct engine *e, struct request request, bool rare_too, struct verdict *verdict,
                              launcher_rows *rows);

/* explain.c. `words` are a file, `-` or the text itself. With `look_here`, the cause is checked on this machine too. */
bool engine_explain(struct engine *e, struct request request, names words, bool look_here, struct verdict *verdict);

/* run.c */
struct run_outcome {
    struct ending ending;
    struct verdict verdict;
    names done_without; /* libraries that did not load, and that the command went on without */
};

struct run_outcome engine_run(struct engine *e, struct request request, names command, bool explain_all);

/* snapshot.c */
bool engine_snapshot(struct engine *e, struct request request, struct snapshot *snapshot);
enum side_kind { SIDE_SNAPSHOT, SIDE_PYTHON, SIDE_ROOT };
/* What an argument of `diff` names. */
enum side_kind engine_kind_of_side(struct engine *e, const char *name);

/* fleet.c. One of the three is set. */
struct node_choice {
    const char *slurm, *ssh, *from;
};

bool engine_fleet(struct engine *e, struct request request, struct node_choice nodes, bool strict, struct fleet *fleet);

#endif
