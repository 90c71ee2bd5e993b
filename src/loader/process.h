/* A simulated process: the objects in it, how each was found, every place tried, and what failed. */
#ifndef WHYLOAD_LOADER_PROCESS_H
#define WHYLOAD_LOADER_PROCESS_H

#include "binary/image.h"
#include "launch/environment.h"

/* From the most to the least pressing. */
enum when { WHEN_IMPORT, WHEN_LATER, WHEN_OPTIONAL };

enum via {
    VIA_NONE,
    VIA_PROGRAM,
    VIA_PATH,
    VIA_PRELOAD,
    VIA_LOADED,
    VIA_RPATH,
    VIA_LD_LIBRARY_PATH,
    VIA_RUNPATH,
    VIA_CACHE,
    VIA_DEFAULT,
    VIA_PRELOAD_RULE,
    VIA_WHAT_IF,
    VIA_SYSTEM, /* the system answers to the name itself, perhaps with no file */
    VIA_DLL_DIRECTORY,
    VIA_PROGRAM_DIRECTORY,
    VIA_ADDED_DIRECTORY,
    VIA_WORKING_DIRECTORY,
    VIA_PATH_VARIABLE,
    VIA_DYLD_VARIABLE,
    VIA_FALLBACK,
};

enum outcome {
    OUTCOME_TAKEN,
    OUTCOME_ABSENT,
    OUTCOME_NOT_CACHED,
    OUTCOME_DANGLING,
    OUTCOME_LOOP,
    OUTCOME_DENIED,
    OUTCOME_OTHER_CLASS,
    OUTCOME_OTHER_PROCESSOR,
    OUTCOME_REFUSED, /* which ends the search, except on macOS */
};

struct attempt {
    const char *path;
    enum via via;
    const struct object *owner; /* of the run path */
    const char *entry;          /* of the path list, as written */
    enum outcome outcome;
    const struct image *image;
    const char *refusal; /* in the loader's words, of which it has none if it crashes */
};

/* An edge of the tree: one object's requirement for one name. */
struct need {
    const char *name;
    struct object *from, *to;
    struct attempt how; /* the attempt that succeeded */
    VEC(struct attempt) attempts;
    bool dispensable;
};

struct object {
    const char *path; /* as the loader opens it */
    const struct image *image;
    const struct need *first_need;
    const struct load *load; /* that brought it in */
    struct object *parent;   /* in the RPATH chain, which stops at a dlopen */
    VEC(struct need *) needs;
    enum when when;
    bool global, unloaded, relocated, has_static_tls;
    unsigned stamp;
    struct search_list *run_path;
    bool *unbound; /* by symbol, up to `symbol_bound` */
    uint32_t symbol_bound;
};

typedef VEC(struct object *) object_list;

enum failure_kind {
    FAILURE_NOT_FOUND,
    FAILURE_REFUSED,
    FAILURE_VERSION,
    FAILURE_SYMBOL,
    FAILURE_EXEC_STACK,
    FAILURE_STATIC_TLS,
};

struct failure {
    enum failure_kind kind;
    const struct load *load;
    const struct need *need;       /* NOT_FOUND and REFUSED */
    const struct object *object;   /* that has the need, the reference or the demand */
    const struct object *provider; /* that should have had the version or the versioned symbol */
    const char *symbol, *version;
    const char *message; /* as the loader words it */
    bool looked_up;      /* the load succeeds, and dlsym then fails */
    bool deferred;       /* the load succeeds, and the first call ends the process */
};

/* LoadLibraryEx's flags. With none, the search is the standard one, which ends with PATH. */
enum {
    DLL_ALTERED_PATH = 0x8,
    DLL_OWN_DIRECTORY = 0x100,
    DLL_PROGRAM_DIRECTORY = 0x200,
    DLL_ADDED_DIRECTORIES = 0x400,
    DLL_SYSTEM_DIRECTORY = 0x800,
    DLL_DEFAULT_DIRECTORIES = 0x1000,
    DLL_THEN_STANDARD = 0x10000000, /* not Windows's: stands for code that tries again without flags */
};

/* What a Windows process can change about the search while it runs. */
struct dll_search {
    names added;           /* AddDllDirectory, oldest first */
    const char *directory; /* SetDllDirectory */
    const char *path;      /* PATH, if the process has set it */
};

struct load_request {
    const char *name;
    struct object *caller; /* NULL for the program */
    bool global, lazy;
    enum when when;
    unsigned dll_flags;
};

/* One dlopen, or the start of the program. */
struct load {
    struct load_request request;
    struct need need;
    object_list tree; /* breadth first; empty if the library was loaded already */
    VEC(struct failure) failures;
    size_t objects_before, globals_before;
    uint64_t static_tls_before;
};

/* "What if this name were answered by that file?" With no name: "what if that file were not there?" */
struct substitute {
    const char *name, *path;
};

typedef VEC(struct substitute) substitute_list;

struct process {
    struct arena *arena;
    struct loader *loader;
    const struct environment *environment;
    substitute_list substitutes;

    struct object *program; /* NULL where libraries are examined alone */
    object_list objects, globals;
    VEC(struct load *) loads;
    struct map by_name, by_file;
    struct search_list *library_path;
    struct dll_search dlls;
    VEC(const struct object *) unchecked; /* whose symbols could not all be read */
    unsigned stamp;
    size_t looked_up; /* symbols, since the tables' pages were last given back */
    bool binds;       /* false if the user has asked that symbols go unchecked */
    bool started, secure, stack_executable;
    uint64_t static_tls_used, static_tls_size, static_tls_align, optional_tls_left;
};

struct object *process_find(const struct process *process, const char *name);
struct object *process_find_file(const struct process *process, const struct image *image);
struct object *process_add(struct process *process, struct load *load, const struct need *need);
void process_add_name(struct process *process, struct object *object, const char *name);
struct load *process_begin_load(struct process *process, struct load_request request);
/* The search for `need` has ended without an object. */
void process_fail_need(struct process *process, struct load *load, const struct need *need, const char *message);
/* Notes what `load` brought in, and how pressing all of its tree now is. */
void process_end_load(struct process *process, struct load *load);
void process_make_global(struct process *process, object_list tree);
/* RTLD_GLOBAL, which takes effect only once the load has been linked. */
void process_share_load(struct process *process, const struct load *load);
/* The symbol tables of a framework's libraries would otherwise stay resident, 100 MB of them. */
void process_forget_tables(object_list objects);
/* The kernel maps the program and the loader, so neither is searched for. */
struct object *process_add_given(struct process *process, struct load *load, struct need *need, const char *path);
/* A symbol that a missing library may have brought is not a failure of its own. */
bool process_scope_has_hole(const struct process *process, const struct load *load);
/* The file that a what-if puts in the place of `name`, or NULL. */
const char *process_substitute(const struct process *process, const char *name);
/* Whether a what-if has taken the file away. */
bool process_hides(const struct process *process, const char *path);
/* `root` and all that it needs, breadth first. */
object_list process_tree(struct process *process, struct object *root);
/* Takes out again what `load`, the latest, brought in: a failed dlopen leaves nothing behind. */
void process_undo(struct process *process, const struct load *load);

/* The failure that the real loader would stop at, or NULL if the load succeeds. */
const struct failure *load_error(const struct load *load);
/* Whether the loader takes a damaged file for sound, and the process dies of it. */
bool failure_crashes(const struct failure *failure);
/* The name that `object` was first asked for by, without its directory. */
const char *object_name(const struct object *object);
const char *via_name(enum via via);
const char *when_name(enum when when);

#endif
