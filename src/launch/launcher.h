/* What each way of starting Python gives it. Files are read, never run. */
#ifndef WHYLOAD_LAUNCH_LAUNCHER_H
#define WHYLOAD_LAUNCH_LAUNCHER_H

#include "host/fs.h"
#include "launch/environment.h"

#define USUAL_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
#define APPTAINER_LIBRARIES "/.singularity.d/libs"

struct launch_request {
    struct fs *fs;
    const struct environment *current; /* whyload's own; NULL under --root */
    names assignments;                 /* from --env, set on top of every source */
    const struct container *container; /* the image that is examined, or NULL */
    const struct environment *outside; /* whyload's own, under --root too */
};

/* A line of a job script that fails, or that changes the files which a later Python meets. */
struct mishap {
    enum {
        MISHAP_MODULE,
        MISHAP_SOURCE,
        MISHAP_CONDA,
        MISHAP_NO_PATH,
        MISHAP_INSTALLS,
        MISHAP_STAGES_LIBRARIES,
        MISHAP_STAGES_MODULES,
    } kind;
    const char *subject;
    struct environment place;
    bool ends_job;
    const struct mishap *earlier;
};

struct launch {
    const char *source; /* as --env-from names it */
    struct launch_request request;
    const struct environment *environment;
    const char *python, *python_source; /* the interpreter that it names, and the file that does; may be NULL */
    const char *cwd;
    const char *unfollowed; /* the program by which it starts Python, where that cannot be followed */
    names arguments;        /* that it gives Python */

    /* For a step of a job script. */
    struct job *job;
    struct environment place;
    bool guessed;                      /* some of the arguments, or the working directory, are unknown */
    const struct environment *written; /* each `name` is a path that an earlier line copies or unpacks to */
    const struct mishap *mishaps;
    const struct environment *before_step, *step_rule; /* the script's variables, and the rule that keeps them back */
};

struct job {
    VEC(struct launch) steps; /* each Python that it starts */
    struct environment export_rule;
    struct environment unchecked; /* the first Python past the limit, if its `file` is set */
    const char *gpu_type;         /* that it asks for, or NULL */
    names pythons;                /* that an application has, of which the steps take the first */
    bool for_slurm;
    bool for_desktop; /* it is a directory or a batch file */
    bool module_program_hangs;
};

/* launcher.c. On false, `*problem` says why. */
bool launch_from(const struct launch_request *request, const char *source, struct launch *launch, const char **problem);
const char *launch_home(const struct launch_request *request);
/* A variable of the user's own, --env included. */
const char *launch_variable(const struct launch_request *request, const char *name);

/* From /etc/passwd, by the account's name or number. Or NULL. */
const char *launch_home_of(struct fs *fs, const char *account);

/* Each source sets `launch->environment`, and gives NULL or what is wrong. */
/* login.c */
const char *launch_desktop(struct launch *launch, const char *unused);
const char *launch_terminal(struct launch *launch, const char *unused);
const char *launch_cron(struct launch *launch, const char *unused);
const char *launch_sudo(struct launch *launch, const char *unused);
/* What PAM gives every session. */
void launch_start_session(struct launch *launch, const char *path);
const char *launch_shell(const struct launch_request *request);
/* What a user's own service manager adds. */
void launch_read_environment_d(struct launch *launch);
/* command.c. Follows `command`, which `file` gives, through its wrappers to the Python that it starts. */
void launch_follow(struct launch *launch, names command, const char *file);
/* What Python is asked to run: a script, the module after -m, or the text after -c. */
struct python_work {
    const char *word; /* NULL if it reads its input */
    names rest;
    bool is_text, is_module;
    bool ignores_variables, no_user_site, safe_path; /* -E, -s and -P, or -I for all three */
};

struct python_work launch_work(names arguments);
/* The Python that a script's first lines name, or NULL. */
const char *launch_script_python(struct fs *fs, const char *path);
/* container.c */
const char *launch_container(struct launch *launch, const char *unused);
/* slurm.c. The launch becomes the first step, if there is one. */
const char *launch_job(struct launch *launch, const char *path);
bool launch_is_job(struct fs *fs, const char *path);
/* batch.c and application.c. As launch_job, for a batch file and for a directory. Each takes a full path. */
const char *launch_batch(struct launch *launch, const char *path);
bool launch_is_batch(struct arena *arena, const char *path);
const char *launch_application(struct launch *launch, const char *directory);
bool launch_is_application(struct fs *fs, const char *word);
bool launch_has_start_script(const struct launch_request *request, const char *directory);
/* nearby.c */
/* The interpreter of an environment or an installation, or NULL. `prefix` may be NULL. */
const char *launch_python_in(struct fs *fs, const char *prefix);
/* Those of the environments that `directory` holds, the likeliest first. */
names launch_pythons_in(struct fs *fs, const char *directory);
/* Or else those of the application that it lies in; with `in_projects`, or of the project. `home` may be NULL. */
names launch_pythons_near(struct fs *fs, const char *directory, const char *home, bool in_projects);
/* job_steps.c */
/* From the launch's working directory, which may not exist yet. */
const char *launch_path(const struct launch *launch, const char *path);
/* The earlier line that may make or change `path`, or NULL. */
const struct environment *job_writer_of(const struct launch *step, const char *path);
/* windows.c */
const char *launch_windows(struct launch *launch);
/* systemd.c */
const char *launch_systemd(struct launch *launch, const char *unit);
/* kernel.c */
const char *launch_kernel(struct launch *launch, const char *name);
names launch_kernel_names(const struct launch_request *request);
/* ide.c */
const char *launch_ide(struct launch *launch, const char *directory);
bool launch_is_project(struct fs *fs, const char *directory);
/* running.c */
const char *launch_process(struct launch *launch, const char *pid);
/* As "pid:N NAME": this user's IDEs and kernels. */
names launch_running(const struct launch_request *request);
/* The loaded environment module whose file names `entry`, or NULL. */
const char *launch_module_of(struct fs *fs, const struct environment *environment, const char *entry);

/* dotenv.c */
/* NAME=VALUE lines. With `expands`, ${NAME} and $NAME are replaced. False if the file cannot be read. */
bool launch_read_assignments(struct launch *launch, const char *path, bool expands);
const char *launch_expand(struct arena *arena, const struct environment *environment, const char *text);
void launch_set(struct launch *launch, const char *name, const char *value, const char *file, size_t line);
/* What stands at that place, shown as `statement`, may have set anything. */
void launch_unknown(struct launch *launch, const char *file, size_t line, const char *statement);
/* `file` is past a limit from `line` on. */
void launch_not_read(struct launch *launch, const char *file, size_t line);
/* The line of `text` on which `needle` first stands, or 0. */
size_t launch_line_of(struct str text, const char *needle);

#endif
