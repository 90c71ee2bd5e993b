/* Forward compatibility: a newer driver library on an older kernel module. */
#ifndef WHYLOAD_MACHINE_NVIDIA_COMPAT_H
#define WHYLOAD_MACHINE_NVIDIA_COMPAT_H

#include "machine/nvidia/hardware.h"

/* From the best to the worst. */
enum forward { FORWARD_WORKS, FORWARD_DOUBTFUL, FORWARD_REFUSED };

/* The driver library that an image brings. */
struct image_compat {
    const char *path; /* NULL if the container would start with the host's */
    const char *version;
    bool tried_first; /* by the entry point, which falls back to the host's */
    enum forward forward;
    const struct gpu *gpu; /* that has the worst answer */
};

bool nvidia_is_consumer(struct machine *machine, const struct gpu *gpu);
/* For all of this machine's GPUs. `*worst` is the one that decides, unless all work. */
enum forward forward_on_gpus(struct machine *machine, const struct gpu **worst);
/* Whether `library` is made to run on that kernel module, whatever the GPU. */
bool forward_suits_module(struct arena *arena, const struct driver_library *library, const char *module);
/* Whether the examined machine is an image that Docker or the like would start. */
bool machine_is_engine_image(const struct machine *machine);
struct image_compat image_compat_of(struct machine *machine);

#endif
