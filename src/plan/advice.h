/* The one adviser: which builds of a package, of those in data/releases.tsv, run on this machine. */
#ifndef WHYLOAD_PLAN_ADVICE_H
#define WHYLOAD_PLAN_ADVICE_H

#include "install/commands.h"
#include "machine/vendor.h"
#include "packages/framework.h"
#include "result/views.h"

/* From the least to the most that stands in the way. */
enum obstacle {
    OBSTACLE_NONE,
    OBSTACLE_TOOLKIT,
    OBSTACLE_PYTHON,
    OBSTACLE_DRIVER,
    OBSTACLE_GLIBC,
    OBSTACLE_GPU,
    OBSTACLE_PLATFORM
};

/* One row of the table, judged for this machine. */
struct build_option {
    const struct row *release;
    const char *version, *toolkit;
    enum obstacle obstacle; /* the worst */
    names needs;            /* in words, for each obstacle */
    bool needs_root, needs_other_python;
    bool own_index; /* it is not on the configured index */
    const struct installation *installation;
    const struct installation *toolkit_installation; /* that would supply what it lacks, or NULL */
};

typedef VEC(struct build_option) build_options;

struct adviser {
    const struct plan *plan;
    struct machine *machine;
    struct arena *arena;
    const struct framework *framework;
    const struct vendor *vendor;
    const char *driver;              /* NULL where it is not known */
    const struct package *installed; /* or NULL */
};

/* advice.c */
/* `driver` is the one that a run was seen to load, or NULL for the machine's. */
struct adviser adviser_for(const struct plan *plan, const struct framework *framework, const struct vendor *vendor,
                           const char *driver);
/* Every build for that vendor, oldest first. */
build_options advice_options(const struct adviser *a);
/*
 * Those that run here, the closest to the installed `build` first, and never that one. With a `toolkit`, only those for
 * its major version.
 */
build_options advice_nearest(const struct plan *plan, const struct build *build, const struct vendor *vendor,
                             const char *driver, const char *toolkit);
/* The newer version, and of one version's builds the more usual. */
bool advice_prefers(const struct adviser *a, const struct build_option *one, const struct build_option *other);
bool advice_has_builds(struct machine *machine, const char *project, const struct vendor *vendor);

/* As in "built for …". */
const char *advice_toolkit(const struct vendor *vendor, struct arena *arena, const struct build_option *option);

/* recommendation.c. What `advise` shows. */
struct recommendation recommendation_for(const struct plan *plan, const struct framework *framework);

/* For the vendors' directories. */
void advice_obstruct(const struct adviser *a, struct build_option *option, enum obstacle obstacle, const char *need);
bool advice_on_arm(const struct adviser *a);

/* What is particular to a vendor. Any of it may be NULL. */
struct vendor_advice {
    const char *toolkit; /* what a row's toolkit is a version of, where that is not the vendor's toolkit */
    const char *(*driver)(const struct plan *plan);
    /* The newest toolkit that a driver fully supports. */
    const char *(*toolkit_of_driver)(struct machine *machine, const char *driver);
    /* In place of the plain test of the row's targets. */
    void (*check_gpus)(const struct adviser *a, struct build_option *option, gpu_list gpus);
    /* For a build that does not bring its toolkit. */
    void (*check_toolkit)(const struct adviser *a, struct build_option *option);
    void (*add_requirements)(const struct adviser *a, const struct build_option *option, names *requirements);
    struct installation *(*from_conda)(const struct adviser *a, const struct build_option *option);
};

#define ADVICE_DECLARED(name) extern const struct vendor_advice advice_of_##name;
VENDORS(ADVICE_DECLARED)

const struct vendor_advice *advice_of(const struct vendor *vendor);

#endif
