/* What a run did, in order. It is all that the stages after simulate/ know of the program's code. */
#ifndef WHYLOAD_PROCESS_LOG_H
#define WHYLOAD_PROCESS_LOG_H

#include "loader/process.h"
#include "python/finder.h"
#include "python/outline.h"
#include "python/preload_rules.h"
#include "python/stack.h"
#include "python/step_kinds.h"

/* A module that was imported, or a script as `__main__`. */
struct import {
    const char *name;
    struct module_file file;
    const struct import *by; /* NULL for the outermost `__main__` */
    bool in_stdlib, at_startup;
    bool reached; /* surely, and not under a handler that catches everything */
    bool needed;  /* surely, and an ImportError from it would end the program */
};

static inline bool import_is_users(const struct import *module)
{
    return !module->in_stdlib && module->file.kind != MODULE_EXTENSION && !text_has(module->file.path, "-packages/");
}

/* A statement, and the module that is being imported when it runs. Each may be NULL. */
struct statement {
    const struct import *module;
    const struct outline *file;
    const struct line *line;
    const char *path; /* with `number`, where it was observed and there is no outline */
    size_t number;
};

enum step_source {
    STEP_SCANNED,
    STEP_MODELLED,
    STEP_OBSERVED,
    STEP_LISTED, /* a package holds the file, and it is tried whether or not any code is seen to load it */
};

/* What the source of a step knows about it beyond the call itself. */
struct mark {
    bool by_library;               /* a library takes the step, so the framework has no way round its failure */
    struct build *build;           /* whose model asked for it */
    bool later;                    /* at first use of the GPU */
    bool any_device;               /* with `later`: at the first real call, whether or not there is a GPU */
    bool from_strings;             /* GPU code names the library, and is not seen to open it */
    bool delayed;                  /* by Windows, until the first call */
    const char *says;              /* what the framework prints, with {name} and {error} to fill in */
    const struct purpose *purpose; /* from a package file, or NULL */
    const struct preload_rule *rule;
};

struct step {
    enum step_kind kind;
    enum step_source source;
    enum reachability reachability;
    const char *name;        /* what is opened, set or missing */
    const char *module_name; /* of an extension */
    const char *value;       /* of a variable; NULL if it is not known */
    const char *symbol;      /* that is then looked up in what is opened */
    const char *said;        /* the error of an observed step */
    names searched;          /* for a missing module */
    struct statement at;
    struct mark mark;
    struct replay *replay; /* of an observed step */
    struct object *caller; /* of dlopen; NULL for the program */
    bool global, lazy;
    bool has_dll_flags; /* the code gives LoadLibraryEx's flags itself */
    unsigned dll_flags;
    bool doubtful;   /* it may not be reached, whatever would catch its failure */
    bool unsure;     /* a missing module is surely imported, but may be found in ways that files do not show */
    bool superseded; /* the same load was tried again */
    bool vital;      /* it fails, and so does all other native code of its package */
    bool blamed;     /* its failure was swallowed, and the import then failed with no other cause in sight */

    /* What came of it. */
    struct load *load;
    const struct image *image; /* of what it opened, if that was new to the process */
    bool failed;
};

typedef VEC(struct step *) step_list;

struct log {
    step_list steps;
    step_list loads;              /* those of them that went to the loader; the first is the start of the program */
    VEC(struct import *) imports; /* in the order begun */
    struct map modules;           /* by name, as in sys.modules at the end */
    struct stack stack;
};

/* Whether the import, or the first use of the GPU, is known to come to it. */
static inline bool step_is_sure(const struct step *step)
{
    return step->source != STEP_LISTED && !step->blamed &&
           (step->reachability == REACH_FATAL || (step->reachability == REACH_CAUGHT && !step->doubtful));
}

/* A package file says where the DLL is looked for, in place of the package's code that the scan could not follow. */
static inline bool step_search_is_modelled(const struct step *step)
{
    return step->has_dll_flags && step->mark.purpose;
}

static inline const struct import *log_module(const struct log *log, const char *name)
{
    return map_get(&log->modules, str_of(name));
}

#endif
