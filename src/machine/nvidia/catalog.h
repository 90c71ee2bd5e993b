/* What the names and numbers of NVIDIA's libraries, toolkits and drivers mean. */
#ifndef WHYLOAD_MACHINE_NVIDIA_CATALOG_H
#define WHYLOAD_MACHINE_NVIDIA_CATALOG_H

#include "base/version.h"
#include "machine/nvidia/hardware.h"

/* The row of nvidia.tsv for a library's file name, or NULL. */
const struct row *catalog_library(struct machine *machine, const char *name);
const char *catalog_product(struct machine *machine, const char *name);
/* The row of cuda.tsv for a release; for one newer than the table, the last of its major; else NULL. */
const struct row *catalog_toolkit(struct machine *machine, const char *cuda);
/* `stem` is cudart, cublasLt and so on. NULL if the release is not known or has no such library. */
const char *catalog_soname(struct machine *machine, const char *cuda, const char *stem);
/* The releases that have all of these sonames, oldest first. Names that tell nothing are passed over. */
names catalog_releases(struct machine *machine, names sonames);
/* "10.0", "10.1 or 10.2", "12.x". */
const char *catalog_describe(struct arena *arena, names releases);
/* The oldest driver that runs programs built with `cuda`, or NULL if that is not known. */
const char *catalog_driver_floor(struct machine *machine, const char *cuda);
/* The CUDA version that a driver reports; NULL for a driver that is newer than the table, which sets no limit. */
const char *catalog_driver_cuda(struct machine *machine, const char *driver);
/* The same, but for such a driver the last version that it is sure to support. */
const char *catalog_driver_least_cuda(struct machine *machine, const char *driver);
bool catalog_driver_runs(struct machine *machine, const char *driver, const char *cuda);
/* The name of the wheel that holds a library for this CUDA release, or NULL if there is none. */
const char *catalog_wheel(struct machine *machine, const struct row *library, const char *cuda);

/* The file name of cuDNN on the examined machine. */
const char *catalog_cudnn_name(struct machine *machine, long major);
/* The version in a library's name: 8 for libcudnn.so.8 and cudnn64_8.dll. Empty if it has none. */
const char *catalog_number(struct machine *machine, const char *name);

#endif
