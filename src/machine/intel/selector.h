/* ONEAPI_DEVICE_SELECTOR. */
#ifndef WHYLOAD_MACHINE_INTEL_SELECTOR_H
#define WHYLOAD_MACHINE_INTEL_SELECTOR_H

#include "machine/vendor.h"

/* `backend` is level_zero or opencl. */
bool selector_leaves_gpus(struct arena *arena, const char *selector, const char *backend);

#endif
