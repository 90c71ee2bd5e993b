/*
 * What an installer must do, and what installers share. Only this directory includes it.
 *
 * No backend has an undo of its own: each records the files that it replaces as a swap, so one rollback serves them
 * all, and needs neither the installer nor an index.
 */
#ifndef WHYLOAD_INSTALL_BACKEND_H
#define WHYLOAD_INSTALL_BACKEND_H

#include "base/json.h"
#include "install/installer.h"
#include "install/swap.h"
#include "python/demands.h"

struct transaction {
    struct resolution resolution;
    struct touch touch;
    struct swap wheels; /* has no moves unless wheels are staged in it */
    names written;      /* the files that conda will write; empty if that is not known */
};

struct backend {
    struct resolution (*resolve)(struct install_session *s, const struct order *order);
    struct available (*versions)(struct install_session *s, const char *key);
    /* `directory` is new, and `staged->moves` are set. */
    struct resolution (*stage)(struct install_session *s, const struct order *order, const char *directory,
                               struct staged *staged);
    const char *(*prepare)(struct install_session *s, struct journal *journal, struct transaction *t);
    const char *(*apply)(struct install_session *s, struct journal *journal, struct transaction *t);
    /* Needs no network. */
    argv_list (*render)(const struct plan *plan, const struct order *order);
};

extern const struct backend wheels_backend, conda_backend, project_backend;

struct install_session {
    const struct plan *plan;
    struct arena *arena;
    struct install_listener listener;
    const struct backend *backend;
    struct project project;
    struct resolution *unsynced; /* what a sync of the project would do as it stands, once that has been asked */
    struct map installed;        /* Python's packages, by key */
    demand_list demands;
    names allowed, conda_caches;
    names builds; /* the keys of the packages that the user has agreed to build from source */
    struct map versions, stages;
    const char *scratch, *downloads;
    unsigned scratch_count;
};

/* installer.c */
const struct backend *backend_of(const struct plan *plan);
/* A new, empty, private directory that lasts as long as the session, or NULL. */
const char *session_directory(struct install_session *s);
struct resolution session_lacks_directory(struct install_session *s);
PRINTF_LIKE(2) void session_progress(struct install_session *s, const char *format, ...);
const struct package *session_package(const struct install_session *s, const char *key);
/* The directory that these moves were staged in, which the caller now owns; or NULL. */
const char *session_take_stage(struct install_session *s, move_list moves);

/* tool.c */
struct tool_call {
    const char *who;
    names command;
    const char *directory;
    names settings; /* NAME=VALUE, or NAME to unset that environment variable */
    bool only_output, despite_interrupt;
    bool downloads; /* so it may take any time */
};

/* `said` is its output. A failure that is not the network's or the disk's counts as a conflict. */
struct resolution tool_run(struct install_session *s, struct tool_call call);
/* "WHO says: ...", without secrets. */
const char *tool_complaint(struct install_session *s, const char *who, struct str said);
/* On one line, with single blanks. */
struct str tool_flatten(struct arena *arena, struct str said);
void command_add(struct arena *arena, names *command, const char *words);

/* digest.c. SHA-256, as URL-safe base64 without padding and as hexadecimal. */
struct digest {
    const char *base64, *hex;
};

struct digest digest_of(struct arena *arena, struct str bytes);

/* dependents.c. What the installed packages allow. */
struct objection {
    const char *text; /* NULL if there is none */
    const char *subject, *objector;
    names bounds;     /* that would avoid it */
    names dependents; /* keys of those that object and could move themselves */
    bool is_final;    /* the order asks for that very version */
};

/* The order names the package, other than to keep it as it is. */
bool order_moves(struct arena *arena, const struct order *order, const struct package *package);
/* To moves that leave a met requirement unmet, or go against the order's constraints and holds. */
struct objection objection_to(struct install_session *s, const struct order *order, move_list moves);
struct resolution objection_result(struct objection objection);

/* indexes.c. Addresses that the user has not configured. */
/* The order's other index, or the one that alone has a build which it names. Or NULL. */
const char *order_index(const struct plan *plan, const struct order *order);
/* The keys of the packages that need it. */
names order_served(const struct plan *plan, const struct order *order, const char *index);
/* Whether the order wants its index's build of a package, and no local version tells that build from the others. */
bool order_names_build_by_index(const struct plan *plan, const struct order *order, struct requirement *wanted);
bool index_is_page(const char *index);
/* The page of links to one package's files. */
const char *index_page(struct arena *arena, const char *index, const char *key);
bool session_may_contact(struct install_session *s, const char *address);
struct resolution session_lacks_consent(struct install_session *s, const char *address);

/* pip.c and uv.c, which both install wheels from a requirements file. */
struct unpacking {
    const char *file, *directory;
    const char *index; /* that comes before the configured ones, or NULL */
    bool uncached;
};

struct wheel_tool {
    const char *name;
    names (*command)(const struct plan *plan, const char *verb);
    const char *uninstall, *reinstall_options;
    const char *only_index_option, *extra_index_option; /* in place of the configured indexes; besides them */
    bool compiles; /* it writes bytecode, and unpacks so slowly that a stage is worth taking over */
    /* Sets `key`, `to` and `address`. With `again`, installed packages count as absent and dependencies do not count.
     */
    struct resolution (*dry_run)(struct install_session *s, const char *file, bool again);
    struct available (*versions)(struct install_session *s, const char *key, const char *index);
    const char *(*newest_wheel)(struct install_session *s, const char *requirement); /* only if `versions` has gaps */
    struct resolution (*unpack)(struct install_session *s, struct unpacking unpacking);
    /* What stands for the environment's directory below the one that it unpacks into. */
    const char *(*top)(struct install_session *s, const char *directory);
    void (*measure)(struct install_session *s, const char *file, move_list moves);        /* may be NULL */
    names (*all_versions)(struct install_session *s, const char *key, const char *index); /* with or without a wheel */
    /* Whether the package without a wheel has a source distribution. NULL where `needs_build` tells at once. */
    bool (*has_source)(struct install_session *s, const struct resolution *failed);
    /* As installer_wheels_elsewhere. */
    const char *(*wheels_elsewhere)(struct install_session *s, const struct requirement *wanted);
};

extern const struct wheel_tool pip_tool, uv_tool;

/* Reads the " + NAME==VERSION" lines of a dry run. */
move_list uv_moves(struct arena *arena, struct str output);
/* Tells a missing wheel from a conflict. */
struct resolution uv_classify(struct arena *arena, struct resolution failed);
/* The environment variable that sends some packages to an index of uv's choice, whatever else uv is told. */
#define UV_OWN_CHOICE "UV_TORCH_BACKEND" /* a fixed name */

/* wheels.c */
const struct wheel_tool *wheel_tool_of(const struct plan *plan);
/* `settled` are what conda will do, by the keys of Python's packages. If conda must do more, `moves` say what. */
struct resolution wheels_resolve(struct install_session *s, const struct order *order, move_list settled);
/* A new requirements file, or NULL. */
const char *wheels_file(struct install_session *s, names lines, names constraints);
/* Both tools take this after `--only-binary :all:`. */
void wheels_add_builds(struct install_session *s, names *command);
bool wheels_need_build(struct install_session *s, const struct resolution *failed);

/* wheels_stage.c. These pass over the moves that are conda's. */
struct resolution wheels_stage(struct install_session *s, const struct order *order, const char *directory,
                               struct staged *staged);
const char *wheels_prepare(struct install_session *s, struct journal *journal, struct transaction *t);
const char *wheels_apply(struct install_session *s, struct journal *journal, struct transaction *t);
void wheels_measure(struct install_session *s, struct resolution *resolution);
move_list moves_by(struct arena *arena, move_list moves, bool conda);
/* The site-packages directories below `top`. */
names staged_sites(struct install_session *s, const char *top);

/* wheels_render.c */
argv_list wheels_render(const struct plan *plan, const struct order *order);
/* The distribution manages this Python, and pip refuses to change it. */
bool is_externally_managed(const struct plan *plan);
/* Whether only a new environment can take the order. */
bool order_needs_own_environment(const struct plan *plan, const struct order *order);

/* conda_order.c */
struct split_order {
    struct order conda; /* requirements, constraints, removals and reinstalls in conda's names and syntax */
    struct order wheels;
};

struct split_order conda_split(const struct plan *plan, const struct order *order);
/* Among removals and reinstalls, a record of conda's own is told from the distribution of the same name. */
#define CONDA_KEY "conda:"
const char *package_order_key(struct arena *arena, const struct package *package);
const struct package *package_of_order_key(const struct plan *plan, const char *key);
/* conda's name may be another, and the distribution's own may be that of a C library. */
const struct package *as_conda_knows(const struct plan *plan, const struct package *package);
/* "NAME" with the bounds of a requirement, as conda takes them. */
const char *conda_spec_of(struct arena *arena, const char *name, const struct requirement *requirement);
const char *conda_spec_name(struct arena *arena, const char *spec);
/* For the `depends` of a record: NAME, and perhaps versions and a build. What it cannot read allows anything. */
bool conda_spec_allows(struct arena *arena, const char *spec, const char *version, const char *build);
/* The same moves under the keys of the Python packages that they hold. */
move_list conda_python_moves(const struct plan *plan, move_list moves);

/* conda_channels.c */
/* As `-c` takes them. `order` is conda's part. */
names conda_channels(const struct plan *plan, const struct order *order);
/* The channel that the order needs and the user has never used, or NULL. */
const char *conda_new_channel(const struct plan *plan, const struct order *order);

/* conda.c */
/* `prefix` is the environment. */
names conda_command(const struct plan *plan, const char *verb, const char *prefix);
void conda_add_channels(const struct plan *plan, const struct order *order, names *command);
/* Those that fit this Python, in the answer of conda, mamba or pixi to a search. */
names conda_versions_in(struct install_session *s, struct json_object *answer, const char *name);

/* conda_cache.c */
/* Downloads the packages, and gives the files that each holds: `path` below the environment, from `source`. */
struct conda_file {
    const char *path, *source;
};

struct conda_files {
    VEC(struct conda_file) files; /* empty if the cache cannot be read */
    bool pure;                    /* all of them are Python code that fits any system */
    struct resolution result;
};

struct conda_files conda_fetch(struct install_session *s, const struct order *order, move_list moves);
/* The files in conda-meta that belong to no package. */
names conda_loose_files(const struct journal *journal);

#endif
