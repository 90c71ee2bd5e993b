/* What each GPU framework does by code that the scan cannot follow, and what it was built for. One file each. */
#ifndef WHYLOAD_PACKAGES_FRAMEWORK_H
#define WHYLOAD_PACKAGES_FRAMEWORK_H

#include "base/version.h"
#include "process/run.h"

enum accelerator { ACCELERATOR_UNKNOWN, ACCELERATOR_GPU, ACCELERATOR_NONE, ACCELERATOR_OTHER };

/* What a framework needs to compile GPU code while it runs. */
struct compiler {
    names roots;             /* searched in order for nvvm/libdevice and bin/ptxas */
    const char *libdevice;   /* the file that it would use */
    const char *ptxas;       /* the program that it would run */
    const char *newer_ptxas; /* that it runs in its place, from this capability on */
    unsigned newer_from;
    bool xla, wants_libdevice, wants_ptxas;
    bool essential;        /* ordinary programs compile something */
    bool driver_assembles; /* it can have the driver do the work of ptxas */
    bool shipped;          /* its wheel holds all of this */
};

/* How a framework has the machine's compilers build something. A text that is NULL is not needed. */
struct recipe {
    const char *product;       /* "an extension", "a kernel" */
    const char *host;          /* the command for the host's code, as the framework works it out */
    const char *host_variable; /* that chooses it */
    unsigned standard;         /* of C++, as in 17; 0 for C */
    bool python_headers, ninja;

    const char *root, *root_variable;    /* of the toolkit; `root` is NULL if it finds none */
    const char *gpu_compiler;            /* a path, or a name on PATH */
    const char *gpu_host;                /* what it tells that to use for the host's code */
    bool same_major;                     /* it refuses a toolkit of another major release than its own */
    struct str bounds;                   /* the source with its own tables of host compilers */
    const char *headers, *usual_headers; /* of the toolkit, that everything and that most things need */
    const char *link_name;
    const char *targets_variable; /* that names the GPUs, where none is visible */
    names known_targets;          /* that it accepts there; empty for any */
    const char *driver_variable;  /* it links the driver, which it seeks here, in the loader's cache and on its path */
    bool headers_by_search;       /* it looks in wheels and conda's folders too, and compiles with NVRTC */
};

/* One installed framework. */
struct build {
    const struct framework *framework;
    const char *folder; /* of its top-level package */
    struct package *package;
    const char *version;
    enum accelerator accelerator;
    const struct maker *maker;   /* of the GPUs that it is for; NULL unless it is for some */
    const char *toolkit, *cudnn; /* as fully as its files tell; NULL if they do not */
    const char *archs;           /* "6.0 9.0+PTX" from its own description, or NULL */
    struct compiler compiler;
    const struct object *kernels; /* the library that holds its GPU code */
    bool preloaded;
    const char *relies_on; /* a call that the program is taken to make, without which its libraries are not found */
};

struct model;
struct module;

struct framework {
    const char *module; /* whose import brings it into play */
    const char *title;
    const char *project;   /* in releases.tsv, or NULL */
    const char *says;      /* when a library fails at first use; see struct mark */
    const char *outcome;   /* of that, for the program */
    bool linux_only;       /* what it does at first use is not known for Windows */
    bool has_work;         /* python/embedded/probe.py can try it on a GPU */
    const char *alias;     /* another name that people give its project, which is also conda's; or NULL */
    bool one_conda_build;  /* conda has no build of it for the CPU */
    bool exact_toolkit;    /* its wheels bring the very release of the toolkit that they were compiled with */
    bool compiles_kernels; /* ordinary programs use the run-time compilers that it loads */
    bool always_builds;    /* ordinary programs follow its recipe, so a plain check warns */
    bool needs_no_gpu;     /* it works on the processor too, through a driver */
    const char *shares;    /* its folder of libraries that importing it loads, and that other packages count on */
    const char *linked;    /* how the names of the libraries begin that its companions link */
    const char *variants;  /* how the names of its own libraries begin, where it has one for each toolkit */
    const char *or_import; /* a framework whose import does what `relies_on` does */
    void (*describe)(const struct plan *plan, struct build *build);
    /* Stands in for a function of the package, if it knows it. `argument` is the first, if that is known text. */
    bool (*call)(const struct model *m, struct build *build, struct module *module, struct str function,
                 const char *argument);
    /* Just before one of its modules is imported. */
    void (*importing)(const struct model *m, struct build *build, const char *module);
    void (*first_use)(const struct model *m, struct build *build);
    /* NULL if it builds nothing with the machine's compilers. */
    struct recipe (*recipe)(const struct run *run, const struct build *build);
};

typedef VEC(struct build *) build_list;

/* A package's C interface, which extensions are built against and which a major release of it broke. */
struct interface {
    const char *key, *title;
    long major;
    const char *says; /* with {version} to fill in */
    enum vintage { VINTAGE_NONE, VINTAGE_OLD, VINTAGE_NEW } (*vintage)(const struct image *image);
};

extern const struct interface interface_numpy;

/* framework.c */
/* Every framework on this interpreter's path. */
build_list frameworks_installed(const struct plan *plan);
/* NULL past the last. */
const struct interface *frameworks_interface(size_t index);
/* The framework that loads the library at `path` for other packages, or NULL. */
const struct framework *framework_sharing(struct arena *arena, const char *path);
/* By the name of its project, in any of its forms; or NULL. */
const struct framework *framework_of_project(struct arena *arena, const char *name);
/* Those that releases.tsv knows. */
names frameworks_projects(struct arena *arena);
/* The build that `path` is a part of, or NULL. */
struct build *run_build_of(const struct run *run, const char *path);
struct build *run_build(const struct run *run, const char *module);

static inline void build_is_for(struct build *build, const struct maker *maker)
{
    build->accelerator = ACCELERATOR_GPU;
    build->maker = maker;
}

/* gpu_modules.c */
/* The modules to check when the user names none: frameworks, and other packages that are built for CUDA. */
names frameworks_gpu_modules(const struct plan *plan);

/* helpers.c. The release of the toolkit that a binary's needs point to, or NULL. */
const char *toolkit_linked(const struct plan *plan, const char *path);

/* In the order in which they are checked. Each has a file of its name. */
#define FRAMEWORKS(EACH) \
    EACH(torch)          \
    EACH(tensorflow)     \
    EACH(jax)            \
    EACH(cupy) EACH(numba) EACH(onnxruntime) EACH(pycuda) EACH(triton) EACH(bitsandbytes) EACH(ctranslate2) EACH(dpctl)

#define FRAMEWORK_DECLARED(name) extern const struct framework framework_##name;
FRAMEWORKS(FRAMEWORK_DECLARED)
#endif
