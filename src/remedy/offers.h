/* What the remedy of each code is given, and what remedies share. */
#ifndef WHYLOAD_REMEDY_OFFERS_H
#define WHYLOAD_REMEDY_OFFERS_H

#include "remedy/remedy.h"

struct remedy {
    struct arena *arena;
    struct machine *machine;
    struct fs *fs;
    const struct run *run;
    const struct plan *plan;
    struct prover *prover;
    const char *driver;          /* the version that programs would meet, or NULL */
    finding_list findings;       /* of this check */
    size_t errors;               /* that the check has found */
    const char *arguments;       /* as remedy_all takes them */
    const char *machine_options; /* of those, the ones that name the Python and the GPUs */
    const char *fix_command;     /* `whyload fix` with those, or NULL */
};

/* Each code has one, which sees no other code's cause. */
#define REMEDY_DECLARED(upper, name, text, type, about) \
    void remedy_##name(const struct remedy *r, struct finding *finding, const struct type *cause);
CODES(REMEDY_DECLARED)

/* offers.c */
/* `command` may be NULL. */
struct fix *offer(const struct remedy *r, struct finding *finding, const char *summary, const char *command);
void advise_against(const struct remedy *r, struct finding *finding, const char *text);
/* `whyload fix`, where the right versions cannot be known without an index. It is offered once. */
void offer_search(const struct remedy *r, struct finding *finding);
/* Where that would break a requirement, its summary says so, and the search comes first. */
struct fix *offer_installation(const struct remedy *r, struct finding *finding, const char *summary,
                               const struct installation *installation);
/* For what is installed where only a preload rule will find it. */
void offer_installation_and_fix(const struct remedy *r, struct finding *finding, const char *summary,
                                const struct installation *installation);
/* As the examined machine spells them. */
names cure_directories(const struct remedy *r, substitute_list cure);
/* Whether its problems are gone with `variable` set to `value`, or with NULL unset. */
bool cures_with(const struct remedy *r, const struct finding *finding, const char *variable, const char *value);

/* needs.c. Offers what a package's file says provides the missing library or module, and is false if it does not say.
 */
bool offer_provider(const struct remedy *r, struct finding *finding);

/* mismatches.c */
void offer_matching(const struct remedy *r, struct finding *finding, const struct mismatch *cause);

/* pinning.c */
void offer_preload_rule_of(const struct remedy *r, struct finding *finding, substitute_list cure);
/* An empty one, for this Python and the package that has the finding. */
struct preload_rule *new_preload_rule(const struct remedy *r, const struct finding *finding);
/* For a cause that is no failure of the loader: whether the same check no longer finds it under `plan`. */
bool finding_goes(const struct remedy *r, const struct finding *finding, struct plan plan);
/* Only if the simulation passes with it. */
void offer_preload_rule(const struct remedy *r, struct finding *finding, const struct preload_rule *rule,
                        const char *summary);

/* search.c */
/* Takes `entry`, which may be NULL, out of the search path. */
void offer_without_entry(const struct remedy *r, struct finding *finding, const char *entry);
/* Puts `path` ahead of what LD_PRELOAD holds. */
void offer_preload(const struct remedy *r, struct finding *finding, const char *summary, const char *path);

/* system.c. `also` names other versions that would do as well as the finding's. */
/* True if it has named the system's packages for its libraries. */
bool offer_system_packages(const struct remedy *r, struct finding *finding, names also);
/* Those, another wheel, or else a way to look for them. */
void offer_ways_to_library(const struct remedy *r, struct finding *finding, names also);
void offer_standard_module(const struct remedy *r, struct finding *finding, const char *module);
struct fix *offer_as_root(const struct remedy *r, struct finding *finding, const char *summary, const char *command);

/* applications.c. From a requirements.txt beside the importing code. `known` provides the module, or is NULL. */
bool offer_own_requirements(const struct remedy *r, struct finding *finding, const char *known);

/* modules.c. True if `path` is a file of Python itself. */
bool offer_python_again(const struct remedy *r, struct finding *finding, const char *path);

/* windows.c and macos.c. These take the place of the remedies for Linux. */
void offer_windows_search(const struct remedy *r, struct finding *finding, substitute_list cure);
void offer_windows_library(const struct remedy *r, struct finding *finding, const struct absent_library *cause);
void offer_macos_search(const struct remedy *r, struct finding *finding, substitute_list cure);
void offer_macos_library(const struct remedy *r, struct finding *finding, const struct absent_library *cause);
/* These three are false where they have nothing to say. */
bool offer_windows_repair(const struct remedy *r, struct finding *finding, const struct unusable_library *cause);
bool offer_windows_runtime(const struct remedy *r, struct finding *finding);
bool offer_macos_repair(const struct remedy *r, struct finding *finding, const struct unusable_library *cause);

/* What a vendor's directory has. `toolkit` is the release to get the finding's libraries from, or NULL. */
struct vendor_remedies {
    void (*libraries)(const struct remedy *r, struct finding *finding, const char *toolkit);
    /* Those, or else a build that does without them. */
    void (*for_absent)(const struct remedy *r, struct finding *finding, const char *toolkit);
    void (*driver)(const struct remedy *r, struct finding *finding, const struct absent_driver *cause);
    /* Builds of the finding's framework that run on this machine's GPUs of this vendor. */
    void (*other_build)(const struct remedy *r, struct finding *finding);
    /* Its compiler, headers and link names. */
    void (*toolkit)(const struct remedy *r, struct finding *finding, const struct unready_compiler *cause);
};

#define REMEDIES_DECLARED(name) extern const struct vendor_remedies remedies_of_##name;
VENDORS(REMEDIES_DECLARED)

/* gpu.c. NULL stands for the usual vendor. */
const struct vendor_remedies *remedies_of(const struct vendor *vendor);

/*
 * builds.c. The nearest build for that vendor that runs here, and one on the configured index if that is not. `toolkit`
 * is the major version to keep to, or NULL.
 */
bool offer_build(const struct remedy *r, struct finding *finding, const struct vendor *vendor, const char *toolkit);

static inline bool on_macos(const struct remedy *r)
{
    return r->run->process->loader->kind == LOADER_DYLD;
}

#endif
