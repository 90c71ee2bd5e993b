/* What a framework's model works with. Only packages/ and simulate/ include this, as it opens the scan. */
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

static inline struct step *model_open(const struct model *m, const char *name, struct object *caller, enum fate fate,
                                      bool global)
{
    return run_open(m->run, m->mark, name, caller, fate, global);
}

/* framework.c */
bool frameworks_call(const struct model *m, struct module *module, struct str function, const char *argument);
void frameworks_importing(const struct model *m, const char *module);
void frameworks_first_use(struct model model);
void frameworks_settle_makers(struct run *run);

/* helpers.c */
const char *build_path(const struct plan *plan, const struct build *build, const char *relative);
struct str build_text(const struct plan *plan, const struct build *build, const char *relative);
/* The quoted text that follows `key` in a Python or C file; NULL if the value is anything else. */
const char *quoted_after(struct arena *arena, struct str source, const char *key);
/* Every quoted text in `source`. */
names quoted_texts(struct arena *arena, struct str source);
/* Opens, for certain, each file of the build that matches. Gives the first one's object, or NULL. */
struct object *open_own(const struct model *m, const struct build *build, const char *pattern, bool global);
/* Opens the toolkit's libraries of these `stems` by name, as they are called in the build's CUDA release. */
void open_toolkit(const struct model *m, const struct build *build, const char *stems, struct object *caller);

/* torch.c. For packages that hold code for several makers and follow PyTorch; without it, the machine's. */
const struct maker *maker_of_torch(const struct plan *plan);

/* nvidia.c */
/* What NVIDIA's libraries open by themselves: cuDNN's parts, NVRTC's builtins, the driver. */
void nvidia_first_use(struct model model);

/* amd.c. The root of ROCm, as PyTorch and CuPy look for it; or NULL. */
const char *amd_root(const struct run *run);

/* intel.c. What the SYCL runtime opens by itself: its adapters, Level Zero and the driver. */
void intel_first_use(struct model model);

/* pathfinder.c */
/* As cuda.pathfinder.load_nvidia_dynamic_lib. `cuda` is the release whose name to report if none is found. */
struct step *pathfinder_open(const struct model *m, const char *stem, const char *cuda, enum fate fate);

/* xla.c */
enum ptxas_search { PTXAS_PATH_FIRST, PTXAS_FLAG_FIRST, PTXAS_ROOT_FIRST };

/* Fills in `build->compiler` from the roots that are already in it, after XLA_FLAGS' own. */
void xla_find_compiler(const struct model *m, struct build *build, enum ptxas_search search);

#endif
