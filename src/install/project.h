/* Environments that a project's manifest and lock file govern: the next sync reverts whatever is not in those. */
#ifndef WHYLOAD_INSTALL_PROJECT_H
#define WHYLOAD_INSTALL_PROJECT_H

#include "install/backend.h"

struct project_tool {
    const char *name, *lock;
    const char *own_manifest; /* that it reads in place of pyproject.toml, or NULL */
    const char *directory_option;
    /* The commands that write the order into the manifest and the lock file. With `install` they install it too. */
    argv_list (*edit)(const struct plan *plan, struct project project, const struct order *order, bool install);
    /* What a sync would do. */
    struct resolution (*pending)(struct install_session *s, struct project project);
    /* Brings the environment into line with the lock file, and builds none of `moves`. */
    names (*sync)(const struct plan *plan, struct project project, move_list moves);
    /* The start of the command by which the project runs its programs. */
    names (*run)(const struct plan *plan, struct project project);
    /* The environment variables that make it work on this environment, as in a tool_call. */
    names (*settings)(const struct plan *plan);
    /* Reinstalls packages. NULL where pip or uv may move the files that the lock names. */
    names (*reinstall)(const struct plan *plan, struct project project, names keys);
    struct available (*versions)(struct install_session *s, const char *key);
    /* Tells each move of a wheel where the lock file in `project` has it from. */
    void (*locate)(struct install_session *s, struct project project, move_list moves);
};

extern const struct project_tool uv_project, poetry_project, pixi_project;

/* project.c */
/* Why an environment whose project cannot be found must not be changed, or NULL. */
const char *project_elsewhere(const struct plan *plan);
const char *project_manifest(const struct plan *plan, struct project project);
const char *project_lock(const struct plan *plan, struct project project);
names project_command(const struct plan *plan, struct project project, const char *verb);
struct resolution project_call(struct install_session *s, struct project project, names command, bool only_output);
/* Whether the manifest has a requirement on that package, as far as its text shows. */
bool project_names(const struct plan *plan, struct project project, const char *key);
/* What no tool has an option for. `lines` are parted by `|`. */
names manifest_append(const struct plan *plan, struct project project, const char *lines);
/* After the line that begins with `start`, and after that part of it. */
names manifest_insert(const struct plan *plan, struct project project, const char *start, const char *line);
const char *toml_string(const struct plan *plan, const char *text);
/* Those requirements that the order's other index serves, or the rest. */
names requirements_served(const struct plan *plan, const struct order *order, bool served);
/* A package's entry in uv.lock or poetry.lock; with a NULL `version`, its first. Empty if there is none. */
struct str lock_entry(struct arena *arena, struct str lock, const char *key, const char *version);
/* Gives each move its index and hashes from the lock file in `project`. */
void lock_describe(struct install_session *s, struct project project, move_list moves);
/* The text of the lock file as it is now. */
struct str lock_text(struct install_session *s, struct project project);
/* As pip or uv lists them, from the index that the lock file names. */
struct available lock_versions(struct install_session *s, const char *key);

/* project_copy.c. A copy of the project to resolve in, or one whose `directory` is NULL. */
struct project project_copy(struct install_session *s);

#endif
