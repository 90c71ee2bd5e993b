/* Startup files of bash and zsh, read as far as they can be without running anything. */
#ifndef WHYLOAD_LAUNCH_SHELL_H
#define WHYLOAD_LAUNCH_SHELL_H

#include "base/table.h"
#include "launch/launcher.h"

/* A step is about the work of reading one word. */
enum { SHELL_STEP_LIMIT = 500000, SHELL_DEPTH_LIMIT = 64 };

/* From the least to the most certain. */
enum reach { RUNS_NO, RUNS_MAYBE, RUNS_YES };

struct arguments {
    names words;
    bool unknown;
};

struct shell_reader {
    struct launch *launch;
    struct fs *fs;
    struct arena *arena;
    bool interactive;
    names files_read;
    struct map functions;
    struct arguments positional; /* of the function or file that is running */
    bool exports_all;            /* `set -a` */
    bool seeks_python;           /* it is a wrapper, which is read up to the command that starts Python */
    enum reach started;          /* how surely that command has been met */
    bool stops_at_error, tested; /* `set -e`; the command's status is looked at, so that does not apply */
    bool has_conda;              /* its shell function may have been defined */
    const char *front;           /* the directory that an activation has surely put first on PATH, or NULL */
    unsigned depth;
    size_t steps, settings, memory_before;
    /* The statement being read. */
    const char *file, *statement;
    size_t line;
    enum reach reach;
};

struct expansion {
    const char *text;
    bool unknown;
};

/* shell_limits.c. Loops, functions and `source` multiply the work, so all of it is paid for from one allowance. */
/* False once it is used up. */
bool shell_spend(struct shell_reader *shell, size_t steps);
bool shell_spend_on_text(struct shell_reader *shell, size_t bytes);
void shell_give_up(struct shell_reader *shell);
const struct environment *shell_find(struct shell_reader *shell, const char *name);
enum reach shell_matches(struct shell_reader *shell, const char *text, const char *pattern);

/* shell.c */
void shell_source(struct shell_reader *shell, const char *path, enum reach reach);
void shell_read(struct shell_reader *shell, const char *path, struct str text, enum reach reach);
/* Runs a function that a file has defined. False if there is none of that name. */
bool shell_call(struct shell_reader *shell, const char *name, struct arguments arguments, enum reach reach);

/* shell_words.c */
/* Just past the word at `at`; NULL if a quotation in it never closes, or they nest too deeply. */
const char *shell_word_end(const char *at, const char *end);
/* As it is written, but for the commands within it. */
const char *shell_shown_word(struct shell_reader *shell, const char *word);
struct expansion shell_expand(struct shell_reader *shell, struct str word);
/* The values of one word: outside quotes, a script's variable gives one for each word in it. */
names shell_fields(struct shell_reader *shell, struct str word, struct expansion value);
/* The words from `first` on. */
struct arguments shell_arguments(struct shell_reader *shell, names words, size_t first);

/* shell_commands.c. Gives whether the command succeeds. */
enum reach shell_command(struct shell_reader *shell, names words, enum reach reach);
/* Code that cannot be read may have changed where libraries and programs are looked for. */
void shell_forget_paths(struct shell_reader *shell);
/* As much of a command as a report may show: its name, and what it activates, loads or reads. */
const char *shell_shown_command(struct shell_reader *shell, names words);
void shell_assign(struct shell_reader *shell, const char *name, struct expansion value, bool exports, enum reach reach);
struct expansion shell_value(struct shell_reader *shell, const char *name);

/* login.c. What `bash -l` reads. */
void shell_log_in(struct shell_reader *shell);

/* command.c. How surely `command` starts Python; RUNS_NO leaves the launch as it was. */
enum reach shell_follow(struct shell_reader *shell, names command);

/* The file that the shell would start, or NULL. */
const char *shell_program(struct shell_reader *shell, const char *program);

/* slurm.c */
enum reach shell_follow_srun(struct shell_reader *shell, names words);

/* job_steps.c */
/* Notes where the command puts files, if it is one that copies, unpacks or builds. */
void shell_note_writing(struct shell_reader *shell, names command);
/* The launch, as shell_follow has left it, is a step of the job. */
void shell_note_step(struct shell_reader *shell, enum reach starts, const char *program);
void shell_note_mishap(struct shell_reader *shell, int kind, const char *subject, enum reach reach);

/* shell_modules.c. Only for a job script. */
/* False if the module program cannot be asked. */
bool shell_ask_modules(struct shell_reader *shell, names words, enum reach reach);
/* Whether the file only does what whyload's own shell has done already. */
bool shell_sets_modules_up(struct shell_reader *shell, const char *path);

/* shell_conda.c. `name` is an environment's, or its directory. */
void shell_activate(struct shell_reader *shell, const char *name, enum reach reach);
/* The code that conda prints for a shell is run. `word` is the command that asks for it, or NULL. */
void shell_conda_found(struct shell_reader *shell, const char *word, enum reach reach);
void shell_conda_hook(struct shell_reader *shell, const char *word, enum reach reach);

#endif
