/* NVIDIA's GPUs and driver. */
#ifndef WHYLOAD_MACHINE_NVIDIA_HARDWARE_H
#define WHYLOAD_MACHINE_NVIDIA_HARDWARE_H

#include "machine/vendor.h"

/* One copy of libcuda. */
struct driver_library {
    const char *version; /* NULL if its files do not tell */
    const char *cuda;    /* from its own note, or NULL */
    names branches;      /* of the kernel module, that it can run on through forward compatibility */
    bool stub, compat;
};

static inline const struct hardware *nvidia_hardware(struct machine *machine)
{
    return hardware_of(machine, &vendor_nvidia);
}

/* hardware.c */
void nvidia_find_gpus(struct machine *machine, struct hardware *hardware);
bool nvidia_name_gpu(struct machine *machine, struct gpu *gpu);
struct view nvidia_view(struct machine *machine, const struct hardware *hardware,
                        const struct environment *environment);
const char *capability_text(struct arena *arena, unsigned capability);

/* driver.c */
struct driver_library driver_library_read(struct machine *machine, const struct image *image);
/* NVIDIA's number for the version that Windows gives, or NULL. */
const char *driver_version_on_windows(struct arena *arena, const char *version);

#endif
