/* Commands that change packages or environment variables, as the examined machine takes them. */
#ifndef WHYLOAD_INSTALL_COMMANDS_H
#define WHYLOAD_INSTALL_COMMANDS_H

#include "base/quote.h"
#include "base/version.h"
#include "install/order.h"
#include "process/plan.h"

typedef VEC(names) argv_list;

/* An order, and the commands that say the same without asking an index. */
struct installation {
    struct order order;
    argv_list steps;
    const char *new_directory;           /* an environment that the steps create, or NULL */
    bool by_hand;                        /* `whyload fix --install` leaves it to the user */
    const struct installation *narrower; /* disturbs less, and so is tried first; or NULL */
};

/* commands.c */
enum shell shell_of(const struct plan *plan);
const char *shell_word(const struct plan *plan, const char *word);
const char *shell_line(const struct plan *plan, names words);
/* The command that sets a variable; with a NULL value, that unsets it. */
const char *shell_set(const struct plan *plan, const char *name, const char *value);
/* The command that puts `entries`, as the examined machine spells them, first in a list such as PATH. */
const char *shell_prepend(const struct plan *plan, const char *name, const char *entries);
/* A list of directories without `entry`, however that is spelt there; NULL if nothing is left. */
const char *variable_without(const struct plan *plan, const char *name, const char *entry);
/* Python source that is written with single quotes, in the quotes that this shell passes on unchanged. */
const char *python_snippet(const struct plan *plan, const char *code);
names installation_commands(const struct plan *plan, const struct installation *installation);

/* installation.c */
struct installation *installation_of_order(const struct plan *plan, struct order order);
/* `requirements` are in pip's syntax; one on a package that conda installed goes to conda. `index` may be NULL. */
struct installation *installation_of_wheels(const struct plan *plan, names requirements, const char *index);
struct installation *installation_of_conda(const struct plan *plan, names specs);
/* One or the other: by whichever installed `package`, which may be NULL. */
struct installation *installation_like(const struct plan *plan, const struct package *package, names requirements,
                                       const char *index);
/* The same version again, past every cache. `remove_first` and `options` may be NULL. */
struct installation *installation_again(const struct plan *plan, const struct package *package,
                                        const struct package *remove_first, const char *options);
/* A later version, with `held`, which may be NULL, staying as it is. */
struct installation *installation_later(const struct plan *plan, const struct package *package,
                                        const struct package *held);
/* Takes `old`, which shares its files, out first. */
struct installation *installation_in_place_of(const struct plan *plan, struct installation *installation,
                                              const struct package *old);
/* A conda environment that holds only libraries, beside the user's own. */
struct installation *installation_beside(const struct plan *plan, const char *name, names packages);
/* "reinstall it", with what the user must add if the index may not have that build. */
const char *reinstall_summary(const struct plan *plan, const struct package *package, const char *summary);

/* indexes.c. For an order's `index`: one page of links, as --find-links takes. NULL stays NULL. */
const char *index_of_links(struct arena *arena, const char *address);

/* origin.c. `package` may be NULL only here. */
bool is_from_conda(const struct plan *plan, const struct package *package);
/* False for one from a directory, a repository, an address or setup.py: the index may hold a stranger's of that name.
 */
bool is_from_index(const struct plan *plan, const struct package *package);
bool is_from_directory(const struct plan *plan, const struct package *package);
/* What to give pip for a package that did not come from an index. An address that may hold a credential is withheld. */
#define WITHHELD_ADDRESS "{url}"
names direct_source(const struct plan *plan, const struct package *package);
/* What goes into the environment of `uv run --with` is thrown away. */
const char *lasting_python(const struct plan *plan);

/* conda.c */
bool has_conda(const struct plan *plan);
/* The program that the user has, or should get. */
const char *conda_program(const struct plan *plan);

/* wheels_render.c. `python -m pip install`, or what does that here. */
names wheel_install_command(const struct plan *plan);
/* The same as a line, with `arguments` in a POSIX shell's quotes. */
const char *wheel_install_line(const struct plan *plan, const char *arguments);

/* project.c */
struct project {
    const struct project_tool *tool; /* NULL if no project governs the environment */
    const char *directory;
};

struct project project_of(const struct plan *plan);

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
