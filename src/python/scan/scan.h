/*
 * The import scan. It follows a program's imports in order by working out, statement by statement, what can be known
 * without running it. Each event goes to a hook as it is reached, because whether it fails decides what comes next.
 *
 * - After a fatal failure it goes on, to find the problems behind it.
 * - A value remembers the failure or version that it came from, so a `raise` that depends on it has a cause.
 * - Where code falls back from one build of an extension to the next, the last that works counts as loaded.
 * - A load of an unknown name, or a program that restarts itself, makes warnings of the errors that it might prevent.
 */
#ifndef WHYLOAD_PYTHON_SCAN_SCAN_H
#define WHYLOAD_PYTHON_SCAN_SCAN_H

#include "launch/plugin.h"
#include "loader/process.h"
#include "python/finder.h"
#include "python/read_ahead.h"
#include "python/scan/value.h"
#include "python/step_kinds.h"

/* A statement, and the module that is being imported when it runs. */
struct site {
    struct module *module;
    const struct outline *file;
    const struct line *line;
};

struct event {
    enum step_kind kind;
    enum reachability reachability;
    const char *name;        /* what is opened, or the name of the module that is missing */
    const char *module_name; /* of an extension */
    const char *value;       /* of a variable, or the requirement that is tested; NULL if it is not known */
    const char *symbol;      /* the name that is asked of a module */
    const char *found;       /* by find_library; the hook's to fill */
    const char *says;        /* the error that the code makes of a failure, if a model knows it */
    names searched;          /* for a missing module */
    struct site site;
    bool global, lazy, failed;
    bool has_dll_flags; /* the code gives LoadLibraryEx's flags itself */
    unsigned dll_flags;
    bool doubtful;       /* it may not be reached, whatever would catch its failure */
    bool last_resort;    /* if it is not reached, another build of the same extension has loaded */
    bool crashes;        /* the failure kills the process, so no handler sees it */
    bool superseded;     /* the same load was tried again, or a deeper cause has been found */
    bool unsure;         /* a missing module is surely imported, but may be found in ways that the scan cannot see */
    uint32_t origin;     /* of what its handler binds */
    struct step *logged; /* these two are the hook's to fill */
    const struct image *image;
};

/* What a module does for certain once it is imported, kept in case a firmer import of it follows a doubtful one. */
struct effect {
    struct module *module;
    struct event *event;
    unsigned escapes;
};

/* `from … import *`. */
struct star {
    const struct line *line;
    struct module *from; /* NULL if it is not known */
};

struct module {
    const char *name, *package;
    struct module *root; /* the outermost package around it that is no namespace; else itself */
    struct module_file file;
    const struct outline *outline;
    struct import *logged; /* the hook's own */
    struct scope scope;
    struct site imported_at;
    VEC(struct effect) effects;
    unsigned escapes; /* the classes of exception that would have ended the program from here */
    unsigned failures;
    struct event *caught; /* the latest failure that its code caught */
    bool in_stdlib, failed, hooks_imports, has_opened_library;
    bool is_script;
    bool globals_loose;               /* its functions may have been called unseen */
    VEC(struct function *) functions; /* of a script */
    const struct image *image;        /* of an extension that has loaded */
    VEC(struct star) stars;
    struct value stand_in;  /* the object that it has put in its place in sys.modules */
    enum truth makes_names; /* that no statement spells; unknown until that is asked */
    bool uses_others;       /* it has bound a module of another package */
    bool reorders_path;     /* of a root: its code puts entries first on sys.path */
    bool hides_path;        /* of a root: one of its submodules has added an entry that is not known */
    bool lacks_something;
    bool withdrawn; /* it has taken itself out of sys.modules */
};

struct scan;

struct scan_hooks {
    void *context;
    /* For a load it sets `failed`. Unless the reachability is REACH_FATAL, a failed load must leave nothing behind. */
    void (*event)(void *context, struct event *event);
    /* True if a framework's model has stood in for the function. */
    bool (*call)(void *context, struct scan *scan, struct module *module, struct str function, const char *argument);
    void (*importing)(void *context, struct scan *scan, const char *name);
    /* Whether the package of the module `top` lists an extension of that name, which is not there. */
    bool (*is_lost)(void *context, const struct module *top, names directories, struct str name);
    /* Of the installed distribution with that key, or NULL. */
    const char *(*version_of)(void *context, const char *key);
    /* Whether a loaded binary below `directory` can import, and holds both strings. `second` may be NULL. */
    bool (*natives_hold)(void *context, const char *directory, const char *first, const char *second);
};

enum exception { EXCEPTION_IMPORT, EXCEPTION_NO_MODULE, EXCEPTION_OS, EXCEPTION_NAME, EXCEPTION_OTHER, EXCEPTIONS };

/* A set of exception classes has a bit for each. */
struct context {
    unsigned caught;        /* by some handler that does not raise again */
    unsigned caught_nearby; /* the same, within the module being imported */
    bool doubt, doubt_nearby, deferred;
    bool guessed;     /* within an import that an extension only seems to make */
    bool last_resort; /* the only doubt is whether an alternative has loaded */
    uint32_t tested;  /* the origin of the innermost `if`'s condition */
};

/* What a value was worked out from, so that a `raise` which depends on it can be explained. One of these is set. */
struct value_origin {
    const char *package, *module; /* whose version was read */
    struct event *event;          /* a failure that the code has survived so far */
};

/* A call that is given a requirement which is not met. */
struct version_test {
    const char *text;
    uint32_t origin;
    bool raises, warns;
};

/* A name that one package takes from a module of another, where the scan has not seen it bound. */
struct want {
    enum want_kind { WANT_MODULE, WANT_NAME, WANT_ATTRIBUTE } kind;
    struct module *provider, *asker;
    const char *name;
    const char *through; /* the name that a class's body has for the provider */
    struct site site;
};

/* A flag that a `try` block has changed, and how many risks had been run by then. */
struct rebinding {
    struct value *value;
    const struct frame *frame;
    unsigned risks, import_risks;
};

/* A variable that the code assigns through os.environ. */
struct assignment {
    const char *name;
    struct value value;
};

struct scan {
    struct arena *arena;
    struct python *python;
    struct fs *fs;
    const struct environment *environment;
    struct scan_hooks hooks;
    struct read_ahead *ahead;
    const char *hidden_entry; /* "what if this directory were not on sys.path?" */

    /* Modules of earlier scans, by path. Of these only the sure imports and loads are done again. May be NULL. */
    struct map *digests;

    VEC(struct event *) events;
    VEC(struct module *) modules;
    VEC(struct assignment) assignments;
    struct map by_name; /* sys.modules */
    struct value sys_path;
    bool path_unknown;                 /* it has an entry that is not known, and that may be meant for any code */
    VEC(struct module *) hook_modules; /* that touch sys.meta_path, and so may supply modules with no file */
    size_t startup_modules;
    struct map stems; /* what each package holds, by its directory; and with no name, what sys.path does */
    struct buffer unpacked;
    int64_t dlopen_flags;
    names dll_directories;
    VEC(struct want) wants;
    VEC(struct value_origin) origins;
    VEC(struct rebinding) rebindings;

    struct context context;
    struct site site;
    struct frame *frame;
    uint32_t origin; /* of the values that the statement in hand has read */
    struct version_test *test;
    const char *asked; /* of a `__getattr__`, by lacks.c: the module's globals are taken not to hold it */
    bool unlisted;     /* nor any table that the scan cannot read */
    const struct line *raised_at;
    size_t last_search; /* how many events there were when find_library last found nothing */
    bool restarted;     /* the program may have started itself again, with another search path */
    bool raising;
    enum exception exception;
    struct event *cause, *handling; /* the failure behind the exception in flight, and behind the running handler */
    bool blind;                     /* code that it has not followed may have imported anything */
    struct event *fallback_for;     /* the failed load whose handler is running, in this module or an outer one */
    bool in_script, moved;          /* the second after os.chdir */
    bool shallow;                   /* source that has not been read yet stays unread */
    unsigned depth, calls, effects;
    unsigned fileless;               /* counts imports of submodules that have no file, and so may fail */
    uint64_t searches_left;          /* in bytes of source */
    size_t steps_left, memory_limit; /* the second is of the arena's total */
};

/* scan.c */
/* `directory` is the first entry of sys.path. Runs what Python runs at start-up. */
struct scan *scan_start(struct arena *arena, struct python *python, const struct environment *environment,
                        struct scan_hooks hooks, const char *directory, const char *hidden_entry);
void scan_module(struct scan *scan, const char *name);
void scan_script(struct scan *scan, const struct outline *script);
/* plugin.c. As its application loads it. */
void scan_plugin(struct scan *scan, const struct plugin *plugin, const struct outline *source);
/* Follows the imports in functions that nothing has called. Every scan must end with this. */
void scan_finish(struct scan *scan);
/* Its arena must outlast the later scans. */
void scan_leave_digests(const struct scan *scan);
/* NULL unless it has been imported. */
struct module *scan_find(const struct scan *scan, const char *name);
names scan_sys_path(const struct scan *scan);

/* event.c */
/* As ctypes.CDLL at the current statement. With `caught`, the caller stands for code that catches the failure. */
struct event *scan_open_library(struct scan *scan, const char *name, bool global, bool caught);
/* The code that a model stands for gives up because of `event`. */
void scan_fail(struct scan *scan, struct event *event);

/* dlls.c */
/* As os.add_dll_directory. A directory that does not exist is passed over. */
void scan_add_dll_directory(struct scan *scan, const char *directory);
/* As LoadLibraryEx at the current statement, by code that raises OSError if it fails. */
struct event *scan_open_dll(struct scan *scan, const char *name, unsigned flags, const char *says);

#endif
