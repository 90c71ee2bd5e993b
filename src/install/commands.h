/* Commands that change packages or variables, as the examined machine takes them. */
#ifndef WHYLOAD_INSTALL_COMMANDS_H
#define WHYLOAD_INSTALL_COMMANDS_H

#include "base/quote.h"
#include "base/version.h"
#include "process/plan.h"

enum installer { INSTALLER_PIP, INSTALLER_UV, INSTALLER_CONDA };

/* Commands that change packages. */
struct installation {
    enum installer installer;
    VEC(names) steps;
    const char *new_folder; /* an environment that the steps create, or NULL */
    bool by_hand;           /* `whyload fix --install` leaves it to the user */
    /* What the steps come to, for pip and uv. */
    names requirements, removals;
    const char *index;
    const char *file;                    /* of requirements, for a preview, in which nothing may be built; or NULL */
    const struct package *repaired;      /* the same release goes in again */
    const struct installation *narrower; /* disturbs less, and so is tried first; or NULL */
};

/* commands.c */
const char *shell_word(const struct plan *plan, const char *word);
/* The command that sets a variable; with a NULL value, that unsets it. */
const char *shell_set(const struct plan *plan, const char *name, const char *value);
/* A list of folders without `entry`, however that is spelt there; NULL if nothing is left. */
const char *variable_without(const struct plan *plan, const char *name, const char *entry);
names installation_commands(const struct plan *plan, const struct installation *installation);

/* installer.c */
enum installer installer_of(const struct plan *plan, const struct package *package);
/* `requirements` as pip takes them, or as conda does if that is the `installer`. `index` may be NULL. */
struct installation *installation_of(const struct plan *plan, enum installer installer, names requirements,
                                     const char *index);
/* The same release again, past every cache. `remove_first` and `options` may be NULL. */
struct installation *installation_again(const struct plan *plan, const struct package *package,
                                        const struct package *remove_first, const char *options);
/* A later release, with `held`, which may be NULL, staying as it is. */
struct installation *installation_later(const struct plan *plan, const struct package *package,
                                        const struct package *held);
/* False for one from a folder, a repository, an address or setup.py: the index may hold a stranger's of that name. */
bool is_from_index(const struct plan *plan, const struct package *package);
/* "reinstall it", with what the user must add if the index may not have that build. */
const char *reinstall_summary(const struct plan *plan, const struct package *package, const char *summary);
/* `conda create` and so on: the program that the user has. */
const char *conda_program(const struct plan *plan);
struct installation *installation_by(const struct plan *plan, enum installer installer, names command);
/* The start of a command such as `python -m pip install`. */
names installer_command(const struct plan *plan, enum installer installer, const char *verb);
names removal_command(const struct plan *plan, enum installer installer);

/* Takes `old`, which shares its files, out first. */
struct installation *installation_in_place_of(const struct plan *plan, struct installation *installation,
                                              const struct package *old);
/* A conda environment that holds only libraries, beside the user's own. */
struct installation *installation_beside(const struct plan *plan, const char *name, names packages);
bool has_conda(const struct plan *plan);
/* What goes into the environment of `uv run --with` is thrown away. */
const char *lasting_python(const struct plan *plan);

/* project.c */
struct project {
    enum { PROJECT_NONE, PROJECT_UV, PROJECT_POETRY, PROJECT_PIXI } kind;
    const char *folder;
};

struct project project_of(const struct plan *plan);
names project_command(const struct plan *plan, struct project project, const char *verb);
struct installation *project_addition(const struct plan *plan, struct project project, enum installer installer,
                                      names requirements, const char *index);

/* family.c. `version` is the framework's, with its variant after `+` if it has one. */
/* The release of `member` that goes with it, or NULL if that is no member of its family. */
const char *family_requirement(const struct plan *plan, const char *project, const char *version,
                               const struct package *member);
/* For each member that is installed. */
names family_requirements(const struct plan *plan, const char *project, const char *version);
/* The address of the index that holds one variant of `project`. */
const char *variant_index(struct machine *machine, const char *project, const char *variant);
/* The index that alone has this build, or NULL if none is known. */
const char *own_index(struct machine *machine, const char *key, const char *version);

/* What a project file calls the index at `address`. */
const char *index_name(struct machine *machine, const char *address);

#endif
