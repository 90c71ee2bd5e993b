/* What the package files say: what a package was built for, and what it does by code that the scan cannot follow. */
#ifndef WHYLOAD_PACKAGES_FRAMEWORK_H
#define WHYLOAD_PACKAGES_FRAMEWORK_H

#include "base/version.h"
#include "process/run.h"
#include "python/demands.h"

enum accelerator { ACCELERATOR_UNKNOWN, ACCELERATOR_GPU, ACCELERATOR_NONE, ACCELERATOR_OTHER, ACCELERATOR_UNUSED };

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
    bool hands_ptx;        /* it compiles for the newest GPU that its compiler knows, and the driver does the rest */
    bool shipped;          /* its wheel holds all of this */
};

enum compiling { COMPILES_ON_REQUEST, COMPILES_USUALLY, COMPILES_ALWAYS };

/* How a framework has the machine's compilers build something. A text that is NULL is not needed. */
struct recipe {
    const char *product; /* "an extension", "a kernel" */
    enum compiling needed;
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
    bool headers_by_search;       /* it looks in wheels and conda's directories too, and compiles with NVRTC */
};

/* What a package file says about why something is loaded. Each text may be NULL. */
struct purpose {
    const char *feature;
    const char *requirement, *index; /* that provide it */
    bool warns;                      /* a failure is worth a warning, though not every program meets it */
};

/* One installed framework. */
struct build {
    const struct framework *framework;
    const char *directory; /* of its package */
    const char *site;      /* the entry of sys.path that holds that */
    struct package *package;
    const char *version;
    enum accelerator accelerator;
    const struct vendor *vendor; /* of the GPUs that it is for; NULL unless it is for some */
    const char *toolkit, *cudnn; /* as fully as its files tell; NULL if they do not */
    const char *archs;           /* "6.0 9.0+PTX" from its own description, or NULL */
    const char *least_gpu;       /* the lowest compute capability that it accepts, or NULL */
    const char *least_system;    /* the oldest version of the system on which it uses the GPU, or NULL */
    struct compiler compiler;
    const struct object *kernels; /* the library that holds its GPU code */
    const char *relies_on;    /* a call that the program is taken to make, without which its libraries are not found */
    step_list absent_modules; /* that it needs at first use; these steps are not in the log */
    names late_imports;       /* those that are there */
    bool wanted;              /* by the user's own code; a package that another only imports may never be called */
    bool switched_off;        /* the program has told it to leave the GPU alone */

    const struct node *variant; /* the entry of `builds` that fits, or NULL */
    VEC(const struct node *) done;
};

/* A function of the package that an entry of `loads` stands in for. */
struct stand_in {
    struct str module, function; /* the first is empty for any module */
    const struct node *entry;
};

/* One package file. docs/packages.md has the meaning of each key. */
struct framework {
    const char *module; /* whose import brings it into play */
    const char *title;
    names distributions, parts; /* patterns */
    const char *project;        /* in releases.tsv, or NULL */
    const char *says;           /* when a library fails at first use; see struct mark */
    const char *outcome;        /* of that, for the program */
    const char *alias;          /* its name in conda, or NULL */
    const char *shares;    /* its directory of libraries that importing it loads, and that other packages count on */
    const char *linked;    /* how the names of the libraries begin that its companions link */
    const char *variants;  /* how the names of its own libraries begin, where it has one for each toolkit */
    const char *or_import; /* a framework whose import does what `relies_on` does */
    long order;
    bool for_gpu;          /* it is a GPU package at all */
    bool mostly_cpu;       /* most people run it on the CPU */
    bool helper;           /* it mostly comes in with other packages */
    bool first_use;        /* the file says what it opens at first use of the GPU */
    bool linux_only;       /* that is not known for Windows */
    bool one_conda_build;  /* conda has no build of it for the CPU */
    bool exact_toolkit;    /* its wheels bring the very release of the toolkit that they were compiled with */
    bool compiles_kernels; /* ordinary programs use the run-time compilers that it loads */
    bool builds_unasked;   /* ordinary programs may follow its recipe */
    bool needs_no_gpu;     /* it works on the processor too, through a driver */

    const struct node *file;
    VEC(struct stand_in) stand_ins;
    bool hooks_imports;
};

typedef VEC(struct build *) build_list;
typedef VEC(const struct framework *) framework_list;

/* A package's C interface, which extensions are built against and which a major release of it broke. */
struct interface {
    const char *key, *title;
    long major;
    const char *says;                         /* with {version} to fill in */
    const char *marker, *new_text, *old_text; /* in the constants of extensions */
    const char *size_marker, *size_says;      /* of those that fail sooner, at the size of a type; or NULL */
};

typedef VEC(struct interface) interface_list;

/* A requirement that a package enforces as it is imported, and does not declare. */
struct limit {
    struct demand demand;
    const char *module;
    const char *says; /* with the other package's {version} to fill in */
};

typedef VEC(struct limit) limit_list;

enum abi_version { ABI_VERSION_NONE, ABI_VERSION_OLD, ABI_VERSION_NEW };

enum test_needs { NEEDS_GPU, NEEDS_MPS, NEEDS_NOTHING, NEEDS_COMPILERS };

/* One real call. */
struct package_test {
    const char *name, *source;
    enum test_needs needs;
};

typedef VEC(struct package_test) test_list;

/* registry.c. A file is parsed when it is first asked for, and once for each machine. */
/* What is wrong with the files of WHYLOAD_DATA, or NULL. */
const char *frameworks_problem(struct machine *machine);
/* NULL if the module has no file. */
const struct framework *framework_named(struct machine *machine, const char *module);
/* By the name of its module, its project or one of its distributions; or NULL. */
const struct framework *framework_of_project(struct machine *machine, const char *name);
/* The framework that loads the library at `path` for other packages, or NULL. */
const struct framework *framework_sharing(struct machine *machine, const char *path);
/* Those that releases.tsv knows. */
names frameworks_projects(struct arena *arena);

/* limits.c */
/* Those of the installed packages, whether they are kept or not. */
limit_list frameworks_limits(const struct plan *plan);
/* Those of one version, as requirements. */
names framework_limits(struct arena *arena, const struct framework *framework, const char *version);

/* builds.c */
/* Every GPU package on this interpreter's path that has a file. */
build_list frameworks_installed(const struct plan *plan);
/* The build that `path` is a part of, or NULL. */
struct build *run_build_of(const struct run *run, const char *path);
struct build *run_build(const struct run *run, const char *module);

/* interfaces.c */
interface_list frameworks_interfaces(struct machine *machine);
/* Which side of the break a native file was built for. */
enum abi_version interface_abi_version(const struct interface *interface, const struct image *image);
/* What Python says when it imports an old one. */
const char *interface_error(const struct interface *interface, const struct image *image);

/* recipe.c. Its `product` is NULL if the package builds nothing with the machine's compilers. */
struct recipe build_recipe(const struct run *run, const struct build *build);

/* tests.c */
test_list build_tests(const struct run *run, const struct build *build);
/* Whether a line that its import prints says that a part of it is missing. */
bool framework_warns(const struct framework *framework, const char *line);

/* Of every file: the variables that name a cache, or with `settings` those that a trial sets, as NAME=value. */
names frameworks_test_variables(struct machine *machine, bool settings);

/* gpu_modules.c */
/* The modules to check when the user names none: frameworks, and other packages that are built for CUDA. */
names frameworks_gpu_modules(const struct plan *plan);

/* linked.c. The release of the toolkit that a binary's needs point to, or NULL. */
const char *toolkit_linked(const struct plan *plan, const char *path);

#endif
