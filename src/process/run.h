/* One simulated start of a program: Python importing its targets, or a binary alone. What-ifs are further runs. */
#ifndef WHYLOAD_PROCESS_RUN_H
#define WHYLOAD_PROCESS_RUN_H

#include "machine/vendor.h"
#include "process/log.h"
#include "process/plan.h"

struct run {
    struct arena *arena;
    struct plan plan;
    struct process *process;
    struct log log;
    const struct environment *variables;      /* as the program's code has left them; one of unknown value is unset */
    VEC(struct build *) builds, all_builds;   /* of the GPU packages that have a file; of all packages that have one */
    VEC(struct gpu_part *) gpu_parts;         /* GPU code that no package file describes */
    VEC(const struct gpu_file *) gpu_callers; /* targets' files that only open vendors' libraries by name */
    const struct vendor *vendor;              /* whose GPUs the program is for; the usual one if it is for none */
    bool uses[VENDOR_COUNT];
    VEC(const struct preload_rule *) fired;
    struct object *interpreter; /* libpython, where the program is not all of Python */
    struct object *ctypes;      /* the object that calls dlopen for ctypes */
};

/* run.c */
/* Starts the plan's program, and in Python the preload rules that wait for no import. */
struct run *run_start(struct arena *arena, struct plan plan);
/* The one way to drive the process. Gives the step as it is logged, with what came of it. */
struct step *run_step(struct run *run, struct step step);
/* A step that is a dlopen by `caller`, or with NULL by ctypes. */
struct step *run_open(struct run *run, struct mark mark, const char *name, struct object *caller,
                      enum reachability reachability, bool global);
/* A step that is LoadLibraryEx by native code. */
struct step *run_open_dll(struct run *run, struct mark mark, const char *name, unsigned flags,
                          enum reachability reachability);
/* Whether `name` would open from `caller`. It leaves no trace. */
bool run_finds(struct run *run, const char *name, struct object *caller);
/* The first loaded object whose file's name matches. */
struct object *run_object(const struct run *run, const char *pattern);
/* NULL also for an empty value. */
const char *run_getenv(const struct run *run, const char *name);

/* lookups.c */
/* Fails a load that has succeeded if it lacks the step's symbol, or an extension its entry point. */
void run_look_up(struct run *run, struct step *step);
/* Fails the step, or sets its value to what find_library gives, where that is known. */
void run_seek(struct run *run, struct step *step);

/* preload_rules.c. `module` is about to be imported; it is NULL at start-up. */
void run_fire_preload_rules(struct run *run, const char *module);

static inline const struct hardware *run_hardware(const struct run *run)
{
    return hardware_of(run->plan.machine, run->vendor);
}

static inline bool run_on_windows(const struct run *run)
{
    return run->process->loader->kind == LOADER_WINDOWS;
}

#endif
