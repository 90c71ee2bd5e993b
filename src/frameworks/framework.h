/* What each GPU framework does by code that the scan cannot follow, and what it was built for. One file each. */
#ifndef WHYLOAD_FRAMEWORKS_FRAMEWORK_H
#define WHYLOAD_FRAMEWORKS_FRAMEWORK_H

#include "run/run.h"

enum accelerator { ACCELERATOR_UNKNOWN, ACCELERATOR_CUDA, ACCELERATOR_NONE, ACCELERATOR_OTHER };

/* What a framework needs to compile GPU code while it runs. */
struct compiler {
    names roots;           /* searched in order for nvvm/libdevice and bin/ptxas */
    const char *libdevice; /* the file that it would use */
    const char *ptxas;     /* the program that it would run */
    const char *lacks;     /* another tool that it needs and would not find, in words */
    bool xla, wants_libdevice, wants_ptxas;
    bool essential; /* ordinary programs compile something */
};

/* One installed framework. */
struct build {
    const struct framework *framework;
    const char *folder; /* of its top-level package */
    struct package *package;
    const char *version;
    enum accelerator accelerator;
    const char *cuda, *cudnn; /* as fully as its files tell; NULL if they do not */
    const char *archs;        /* "6.0 9.0+PTX" from its own description, or NULL */
    struct compiler compiler;
    const struct object *kernels; /* the library that holds its GPU code */
    bool preloaded;
    const char *relies_on; /* a call that the program is taken to make, without which its libraries are not found */
};

struct framework {
    const char *module; /* whose import brings it into play */
    const char *title;
    const char *project; /* in releases.tsv, or NULL */
    const char *says;    /* when a library fails at first use; see struct use */
    const char *outcome; /* of that, for the program */
    bool linux_only;     /* what it does at first use is not known for Windows */
    void (*describe)(const struct plan *plan, struct build *build);
    /* Stands in for a function of the package, if it knows it. `argument` is the first, if that is known text. */
    bool (*call)(struct run *run, struct build *build, struct module *module, struct str function,
                 const char *argument);
    /* Just before one of its modules is imported. */
    void (*importing)(struct run *run, struct build *build, const char *module);
    void (*first_use)(struct run *run, struct build *build);
};

typedef VEC(struct build *) build_list;

/* framework.c */
bool frameworks_call(struct run *run, struct module *module, struct str function, const char *argument);
void frameworks_importing(struct run *run, const char *module);
void frameworks_first_use(struct run *run);
/* Every framework on this interpreter's path. */
build_list frameworks_installed(const struct plan *plan);
/* The build that `path` is a part of, or NULL. */
struct build *run_build_of(const struct run *run, const char *path);
struct build *run_build(const struct run *run, const char *module);

/* gpu_modules.c */
/* The modules to check when the user names none: frameworks, and other packages that are built for CUDA. */
names frameworks_gpu_modules(const struct plan *plan);

/* helpers.c, for the models */
const char *build_path(const struct plan *plan, const struct build *build, const char *relative);
struct str build_text(const struct plan *plan, const struct build *build, const char *relative);
/* The quoted text that follows `key` in a Python or C file; NULL if the value is anything else. */
const char *quoted_after(struct arena *arena, struct str source, const char *key);
/* Every quoted text in `source`. */
names quoted_texts(struct arena *arena, struct str source);
/* Opens, for certain, each file of the build that matches. Gives the first one's object, or NULL. */
struct object *open_own(struct run *run, const struct build *build, const char *pattern, bool global);
/* Opens the toolkit's libraries of these `stems` by name, as they are called in the build's CUDA release. */
void open_toolkit(struct run *run, const struct build *build, const char *stems, struct object *caller);
/* The CUDA release that a binary's needs point to, or NULL. */
const char *cuda_linked(const struct plan *plan, const char *path);

/* nvidia.c */
/* What NVIDIA's libraries open by themselves: cuDNN's parts, NVRTC's builtins, the driver. */
void nvidia_first_use(struct run *run);

/* pathfinder.c */
/* As cuda.pathfinder.load_nvidia_dynamic_lib. `cuda` is the release whose name to report if none is found. */
struct event *pathfinder_open(struct run *run, const char *stem, const char *cuda, enum fate fate);

/* xla.c */
/* Fills in `build->compiler` from the roots that are already in it, after XLA_FLAGS' own. */
void xla_find_compiler(struct run *run, struct build *build, bool path_first);
/* The value of --xla_gpu_cuda_data_dir that the process ends up with, or NULL. */
const char *xla_data_dir(const struct run *run);

extern const struct framework framework_bitsandbytes, framework_ctranslate2, framework_cupy, framework_jax,
    framework_numba, framework_onnxruntime, framework_pycuda, framework_tensorflow, framework_torch, framework_triton;

#endif
