/* All that one simulated start of a program depends on. */
#ifndef WHYLOAD_PROCESS_PLAN_H
#define WHYLOAD_PROCESS_PLAN_H

#include "launch/plugin.h"
#include "loader/loader.h"
#include "machine/machine.h"
#include "python/outline.h"
#include "python/packages.h"
#include "python/preload_rules.h"
#include "python/step_kinds.h"

/* A package is a distribution that has no module to import. */
enum target_kind { TARGET_MODULE, TARGET_PACKAGE, TARGET_SCRIPT, TARGET_LIBRARY, TARGET_PROGRAM };

struct target {
    enum target_kind kind;
    const char *name;             /* a dotted name, or an absolute path */
    const struct outline *script; /* of a script, a notebook or a zip application */
    struct package *package;      /* where it stands for a distribution */
    const struct plugin *plugin;  /* where the script is one */
};

typedef VEC(struct target) target_list;

/* A step that a real process took. STEP_ASKED is the start of an import. */
struct replay {
    enum step_kind kind;
    const char *name;
    const char *caller;                       /* of dlopen, where that is native code */
    const char *module_name, *symbol, *value; /* as in a step */
    const char *said;                         /* its error, if it was seen to fail */
    const char *failed;                       /* the library that stopped it, where only the loader was heard */
    const char *importer, *path;              /* the module that ran, and its file */
    size_t line;
    bool global, lazy, for_gpu;
    bool worked;          /* of an import, that it came to its end */
    bool fatal;           /* it ended the program, or is an import that this ended */
    bool blamed;          /* as in a step */
    bool by_preload_rule; /* so it is simulated from the preload rule, which a what-if may take away */
    bool trusted;         /* it worked, whatever the simulation makes of it */
};

typedef VEC(struct replay) replay_list;

/* A what-if is a changed copy. */
struct plan {
    struct machine *machine;
    struct python *python; /* NULL where binaries are examined alone */
    struct packages *packages;
    const struct environment *environment;
    target_list targets;
    replay_list replays;
    bool all_imported; /* the targets were really tried, and worked */
    preload_rule_list rules;
    substitute_list substitutes;
    const char *hidden_entry; /* of sys.path */
    struct map *digests;      /* for a quick look at one of many packages; see scan.h. Or NULL */
    names ignored;            /* as CODE or CODE:PACKAGE */
    bool no_symbols;
    bool notes_unseen; /* so the disk need not be searched for what only a note would say */
    bool compiles;     /* the question is whether extensions and kernels can be built */
};

/* What Python puts first on sys.path for a script. */
const char *target_directory(struct fs *fs, const struct target *script);
struct loader *plan_loader(const struct plan *plan);

#endif
