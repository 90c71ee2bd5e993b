/* What the loads of a package file work with. Only packages/ and simulate/ include this, as it opens the scan. */
#ifndef WHYLOAD_PACKAGES_MODEL_H
#define WHYLOAD_PACKAGES_MODEL_H

#include "packages/framework.h"
#include "python/scan/scan.h"

struct model {
    struct run *run;
    struct scan *scan; /* NULL where there is no Python */
    struct mark mark;  /* of each step that it takes */
    struct arena *arena;
    const struct plan *plan;
    struct fs *fs;
};

static inline struct model model_of(struct run *run, struct scan *scan)
{
    return (struct model){
        .run = run, .scan = scan, .arena = run->arena, .plan = &run->plan, .fs = run->plan.machine->fs};
}

/* The same, for code that words a failure in its own way. */
static inline struct model model_saying(const struct model *m, const char *says)
{
    struct model saying = *m;
    saying.mark.says = says;
    return saying;
}

static inline struct step *model_open(const struct model *m, const char *name, struct object *caller,
                                      enum reachability reachability, bool global)
{
    return run_open(m->run, m->mark, name, caller, reachability, global);
}

/* framework.c */
bool frameworks_call(const struct model *m, struct module *module, struct str function, const char *argument);
void frameworks_importing(const struct model *m, const char *module);
void frameworks_first_use(struct model model);
void frameworks_settle_vendors(struct run *run);

/* nvidia.c */
/* What NVIDIA's libraries open by themselves: cuDNN's parts, NVRTC's builtins, the driver. */
void nvidia_first_use(struct model model);

/* intel.c. What the SYCL runtime opens by itself: its adapters, Level Zero and the driver. */
void intel_first_use(struct model model);

/* The named mechanisms. */
/* pathfinder.c. As load_nvidia_dynamic_lib. With no `cuda`, it gives NULL if it finds no such library. */
struct step *pathfinder_open(const struct model *m, const char *stem, const char *cuda, enum reachability reachability);

/* preload.c. `source` lists the wheels, and `function` is the code that opens `path`. */
void retry_after_preload(const struct model *m, const struct build *build, const char *path, struct str source,
                         struct str function);

/* amd.c */
void rocm_sdk_preload(const struct model *m, names short_names);

/* xla.c */
enum ptxas_search { PTXAS_PATH_FIRST, PTXAS_FLAG_FIRST, PTXAS_ROOT_FIRST };

/* Fills in `build->compiler` from the roots that are already in it, after XLA_FLAGS' own. */
void xla_find_compiler(const struct model *m, struct build *build, enum ptxas_search search);

#endif
