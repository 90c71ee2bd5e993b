/* What the remedy of each code needs to know. Only diagnose/, remedy/ and trial/ open a cause. */
#ifndef WHYLOAD_RESULT_CAUSE_H
#define WHYLOAD_RESULT_CAUSE_H

#include "packages/framework.h"
#include "result/finding.h"

struct diagnosis;

/* A failure of the loader, and how much it matters. */
typedef VEC(struct load_problem *) load_problem_list;

struct load_problem {
    const struct step *step;
    const struct failure *failure;
    enum severity severity;
    bool sure;                /* that the import, or the first use of the GPU, meets it */
    bool claimed;             /* by a finding */
    const char *key;          /* the same for problems that lack the same thing, in any run */
    load_problem_list *alike; /* all of its own run with that key, itself too */
};

/* In these types a `cure` is the files with which the problem is gone, and may be empty. Other pointers may be NULL. */

struct nothing {
    char unused;
};

struct absent_library {
    const char *toolkit;               /* the release to take it from */
    const char *too_old;               /* the copy that loads in its place */
    const char *unlisted;              /* a copy that find_library does not know of */
    names also;                        /* other versions, for which the package has other builds */
    const struct provision *provision; /* the package's own requirements or extras that would bring it */
};

struct stray_library {
    substitute_list cure;
    const char *call;     /* without which the program does not find it */
    bool stale_cache;     /* its directory is one that ldconfig is told of */
    const char *variable; /* that is to name the file, where no search would find it */
};

struct unusable_library {
    const char *path;
    substitute_list cure;
    enum { FLAW_IN_FILE, FLAW_NO_EXECUTION, FLAW_NO_ACCESS, FLAW_UNSIGNED, FLAW_TRANSLATED } flaw;
    const char *repeated_run_path;
    const char *least_system; /* the version of macOS that it was built for, where this one is older */
};

struct rival_copy {
    substitute_list cure;
    const char *entry; /* of the search path, through which the wrong copy wins */
    const char *below; /* the release from which on no copy would do */
    const char *least; /* the release before which none would */
};

struct shadowed_library {
    struct rival_copy rival;
    const char *other_preloads; /* LD_PRELOAD without the wrong copy, where that is how it wins */
};

struct false_names {
    names paths; /* the links and copies that pass one version off as another */
    const char *toolkit;
};

struct missing_symbol {
    const char *needed_by;
    const struct package *package, *provider;
    enum { STRINGS_AGREE, STRINGS_NEW, STRINGS_OLD } string_abi; /* of `needed_by`, where the provider's is the other */
};

struct missing_version {
    const char *version, *provider;
    const struct package *package;
};

struct second_runtime {
    bool python; /* as against OpenMP */
    const char *loaded_for;
    object_list copies;
};

struct refused_library {
    const char *path;
    const struct package *package;
};

struct broken_package {
    const struct package *package;
};

struct missing_module {
    const char *name;
    const struct package *importer;
    const char *other_python; /* that has it */
    const char *meant;        /* an installed module whose name is nearly the same */
    const char *unlisted;     /* the directory that holds it, and that a ._pth file leaves out */
    bool standard;
    bool imports_empty; /* a mere directory has its name */
};

struct hidden_module {
    const char *path, *entry; /* of what hides it, and the entry of sys.path that holds that */
    enum route { ROUTE_FIRST_ENTRY, ROUTE_PYTHONPATH, ROUTE_USER_SITE } route;
};

struct collision {
    const struct package *keep, *drop;
};

/* What an importer's Python code asks for, and its provider does not have. */
struct lack {
    enum wanted_kind { WANTED_NOTHING, WANTED_MODULE, WANTED_NAME, WANTED_ATTRIBUTE } kind;
    const char *module; /* dotted: the one that is missing, or the one that lacks `name` */
    const char *name;   /* NULL for WANTED_MODULE */
};

struct mismatch {
    const struct package *package, *companion; /* the importer, which is NULL for the user's code, and the provider */
    const struct interface *interface;         /* of the companion, where it is that which has changed */
    const struct requirement *requirement;     /* on the companion, where that is not met */
    struct lack wanted;
};

struct absent_driver {
    enum driver_absence {
        DRIVER_NOT_INSTALLED,
        DRIVER_NO_GPU,
        DRIVER_NOT_PASSED_IN,
        DRIVER_NOT_IN_WSL,
        DRIVER_MODULE_NOT_LOADED,
        DRIVER_NONE_FOR_SYSTEM,
        DRIVER_LIBRARY_ABSENT,
    } why;
};

struct old_driver {
    const char *least;
    const char *image_condition;   /* the variable, where it is only the image that asks for more */
    const struct package *package; /* where it is no framework */
};

struct refusing_driver {
    long status; /* with which it would not start, or 0 */
};

struct wrong_driver {
    struct rival_copy rival;
    const char *path;
    bool inside_wsl, in_image;
    struct refusing_driver refusal; /* where only a trial has shown it */
};

struct incompatible_code {
    const char *target;
    const struct package *package; /* where it is no framework */
    const char *variable, *value;  /* a setting that leaves only the GPUs that fit; with no value, it is to go */
    bool split;                    /* the code comes in a package for each GPU */
    const char *least_system;      /* the version of macOS that its GPU code needs */
};

struct hidden_gpu {
    enum { HIDDEN_BY_VARIABLE, HIDDEN_BY_CONTAINER, HIDDEN_BY_PERMISSION, HIDDEN_BY_CGROUP } by;
    const char *variable, *device;
    const char *value;  /* that the variable was probably meant to have */
    const char *making; /* the host's command that makes the device file */
};

struct compiler_part {
    substitute_list cure; /* each by its place in a toolkit */
};

struct unready_compiler {
    enum compiler_need {
        NEED_C,
        NEED_CXX,
        NEED_C_HEADERS,
        NEED_PYTHON_HEADERS,
        NEED_NINJA,
        NEED_TOOLKIT,
        NEED_RUN_TIME,
        NEED_SETTING
    } need;
    const char *variable, *value; /* a setting that fixes it; with no value, the variable is to go */
    const char *also;             /* a second variable that takes the same value */
    const char *entry;            /* of the search path, through which an incompatible library wins */
    long newest_gcc;              /* that would do, or 0 */
};

struct broken_setting {
    const struct environment *setting;
    enum fixing {
        REPAIR_NOT,
        REPAIR_LIST,
        REPAIR_EXPORT,
        REPAIR_NAME,
        REPAIR_BY_VARIABLE,
        REPAIR_BY_ENTRY,
        REPAIR_LINE_ENDS,
        REPAIR_MODULE,
        REPAIR_PATH,
        REPAIR_HOOK
    } fixing;
    const char *name, *value; /* of the variable to use instead */
};

struct late_setting {
    const char *name, *value;
};

struct other_launcher {
    struct diagnosis *there;   /* the same check under it, where a preload rule may help */
    const char *arguments;     /* that repeat the check under it */
    const char *python_source; /* its file that names an interpreter which cannot be started */
};

struct stale_preload_rule {
    const struct preload_rule *rule;
};

struct failed_task {
    enum {
        ENDED_BY_ERROR,
        ENDED_BETWEEN_PACKAGES, /* by an error that other versions may not have */
        ENDED_BY_HANG,
        ENDED_BY_INSTRUCTION,
        ENDED_BY_SYNTAX,
        ENDED_BY_WARNING,
        ENDED_BY_DIRECTORY
    } ending;
};

struct open_question {
    const char *script; /* that only running would settle it for */
};

#define CAUSE_MEMBER(upper, name, text, type, about) struct type name;

struct cause {
    enum code code;
    load_problem_list problems;            /* that it explains; there may be none */
    struct build *build;                   /* that suffers, or NULL */
    const struct step *step;               /* where in the import it arises, or NULL */
    const struct vendor *vendor;           /* of the GPU that it is about; NULL for the usual one */
    const struct environment *withheld_by; /* the rule that keeps a job's variables from its step, or NULL */
    bool remedied;
    union {
        CODES(CAUSE_MEMBER)
    };
};

#define CAUSE_TAG(upper, name, text, type, about) cause_tag_##name = CODE_##upper,
enum { CODES(CAUSE_TAG) };

/* The tag and the member are named once, so they cannot differ: CAUSE(exec_stack, .path = path). */
#define CAUSE(name, ...) ((struct cause){.code = (enum code)cause_tag_##name, .name = {__VA_ARGS__}})

/* What several types have, for the code that serves them all. */
substitute_list cause_cure(const struct cause *cause);
const char *cause_entry(const struct cause *cause);
const struct package *cause_package(const struct cause *cause);
/* It names what is at fault, and no version or place, so it is the same in any run. */
const char *finding_key(struct arena *arena, const struct finding *finding);

#endif
