/* Which releases of a framework run on this machine. */
#ifndef WHYLOAD_REMEDY_ADVICE_H
#define WHYLOAD_REMEDY_ADVICE_H

#include "remedy/remedy.h"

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

struct option {
    const struct row *release;
    const char *version, *cuda;
    enum obstacle obstacle; /* the worst */
    names needs;            /* in words, for each obstacle */
    bool needs_root, needs_other_python;
    const struct installation *installation;
    const struct installation *toolkit; /* that would supply what it lacks, or NULL */
};

typedef VEC(struct option) option_list;

struct advice {
    const char *project;
    const struct option *recommended; /* NULL if nothing runs as the machine stands */
    option_list alternatives;
    const struct option *newest; /* if that is out of reach */
    const char *installed_newer; /* an installed release that is newer than the tables */
};

/* The project in the tables that a package's name stands for, or NULL. */
const char *advice_project(struct arena *arena, const char *package);
/* `driver` may be NULL where it is not known. */
struct advice advise(const struct plan *plan, const char *project, const char *driver);
/* The release that runs here and is closest to `build`'s, or NULL. It is never the build that is installed. */
const struct option *advise_nearest(const struct plan *plan, const struct build *build, const char *driver);
/* The oldest driver branch is no use if NVIDIA has dropped the GPU from it. */
bool driver_supports_gpus(struct machine *machine, const char *driver);

#endif
