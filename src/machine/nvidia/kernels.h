/* Whether GPU code runs on a GPU. */
#ifndef WHYLOAD_MACHINE_NVIDIA_KERNELS_H
#define WHYLOAD_MACHINE_NVIDIA_KERNELS_H

#include "base/text.h"
#include "binary/nvidia/fatbin.h"

/* From the worst to the best. */
enum fit { FIT_NONE, FIT_PTX_TOO_NEW, FIT_PTX, FIT_NATIVE };

/* `cuda` built the code, and the driver reports `driver_cuda`. Each may be NULL. */
enum fit kernels_fit(gpu_code_list codes, unsigned capability, const char *cuda, const char *driver_cuda);
/* Whether a driver that reports `driver_cuda`, which may be NULL, refuses the PTX that `cuda` makes. */
bool kernels_ptx_too_new(const char *cuda, const char *driver_cuda);
/* From "5.0 8.6 9.0+PTX", as built by `cuda`. */
gpu_code_list kernels_parse(struct arena *arena, const char *archs, const char *cuda);
const char *kernels_describe(struct arena *arena, gpu_code_list codes);

#endif
