/*
 * Where a package's builds come from, by its file. `bindings` hold PLACEHOLDER=value, and go before what is installed:
 * "version=2.8.3", "package.NAME.toolkit=12.8", "gpu.vendor=amd", "jobs=4". An empty value takes one away.
 */
#ifndef WHYLOAD_PACKAGES_ORIGINS_H
#define WHYLOAD_PACKAGES_ORIGINS_H

#include "packages/framework.h"

/* How to compile it for the GPU. */
struct source_build {
    const char *url; /* of its source, where the package index has none; or NULL */
    bool isolation;
    names requires;            /* what must be installed first, where there is no isolation */
    names variables, settings; /* as NAME=value; the second for --config-settings */
    double gigabytes_per_job;  /* 0 if it is not known */
};

/* A build that its authors publish outside the package index. It has one of the three addresses. */
struct published_wheel {
    const char *url, *index, *find_links;
    const char *requirement; /* may be NULL */
};

typedef VEC(struct published_wheel) published_wheels;

/* The package's own way from a CPU build to a GPU build. Each text may be NULL. */
struct gpu_build {
    const char *summary;
    names install, remove;
    const char *index, *find_links;
    const char *conda;
    bool from_source;
    struct source_build source;
};

/* The requirement that its file gives for this system, where the module is missing; or NULL. */
const char *package_to_install(const struct plan *plan, const struct framework *framework);
/* Best first. */
published_wheels package_wheels(const struct plan *plan, const struct framework *framework, names bindings);
/* These give NULL where the file has no entry that applies. */
const struct source_build *package_source(const struct plan *plan, const struct framework *framework, names bindings);
const struct gpu_build *package_gpu_build(const struct plan *plan, const struct build *build, names bindings);

#endif
