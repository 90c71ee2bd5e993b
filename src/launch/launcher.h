/* What each way of starting Python gives it. Files are read, never run. */
#ifndef WHYLOAD_LAUNCH_LAUNCHER_H
#define WHYLOAD_LAUNCH_LAUNCHER_H

#include "host/fs.h"
#include "launch/environment.h"

struct launch_request {
    struct fs *fs;
    const struct environment *current; /* whyload's own; NULL under --root */
    names assignments;                 /* from --env, set on top of every source */
};

struct launch {
    const char *source; /* as --env-from names it */
    struct launch_request request;
    const struct environment *environment;
    const char *python, *python_source; /* the interpreter that it names, and the file that does; may be NULL */
    const char *cwd;
};

/* launcher.c. On false, `*problem` says why. */
bool launch_from(const struct launch_request *request, const char *source, struct launch *launch, const char **problem);
const char *launch_home(const struct launch_request *request);
/* A variable of the user's own, --env included. */
const char *launch_variable(const struct launch_request *request, const char *name);

/* Each source sets `launch->environment`, and gives NULL or what is wrong. */
/* login.c */
const char *launch_desktop(struct launch *launch, const char *unused);
const char *launch_terminal(struct launch *launch, const char *unused);
const char *launch_cron(struct launch *launch, const char *unused);
const char *launch_sudo(struct launch *launch, const char *unused);
const char *launch_shell(const struct launch_request *request);
/* windows.c */
const char *launch_windows(struct launch *launch);
/* systemd.c */
const char *launch_systemd(struct launch *launch, const char *unit);
/* kernel.c */
const char *launch_kernel(struct launch *launch, const char *name);
names launch_kernel_names(const struct launch_request *request);
/* ide.c */
const char *launch_ide(struct launch *launch, const char *folder);
bool launch_is_project(struct fs *fs, const char *folder);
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
/* `file` is past a limit from `line` on, so it may have set anything. */
void launch_not_read(struct launch *launch, const char *file, size_t line);
/* The line of `text` on which `needle` first stands, or 0. */
size_t launch_line_of(struct str text, const char *needle);

#endif
