/* Everything of NVIDIA's that is installed. */
#ifndef WHYLOAD_MACHINE_NVIDIA_INVENTORY_H
#define WHYLOAD_MACHINE_NVIDIA_INVENTORY_H

#include "machine/nvidia/hardware.h"
#include "machine/nvidia/origin.h"
#include "python/interpreter.h"

struct installed {
    const char *product; /* CUDA, cuDNN, NCCL or TensorRT */
    const char *version, *directory;
    struct origin origin;
};

struct installed_driver {
    const char *path;
    struct driver_library library;
};

struct inventory {
    const struct hardware *hardware;
    VEC(struct installed_driver) drivers;
    VEC(struct installed) products;
    const char *driver; /* the version to judge by, or NULL */
};

/* `python` may be NULL. */
struct inventory inventory_take(struct machine *machine, const struct python *python);

#endif
