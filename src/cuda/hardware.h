/* GPUs and the driver, from /proc, /sys and the driver's own files. */
#ifndef WHYLOAD_CUDA_HARDWARE_H
#define WHYLOAD_CUDA_HARDWARE_H

#include "cuda/machine.h"

struct gpu {
    const char *name;
    unsigned capability;  /* major * 10 + minor; 0 if it is not known */
    const char *bound_to; /* the kernel driver that has it: nvidia, nouveau, vfio-pci; NULL if unknown */
    const char *uuid;
};

enum platform { PLATFORM_PLAIN, PLATFORM_WSL, PLATFORM_JETSON };

struct hardware {
    VEC(struct gpu) gpus;
    const char *kernel_module; /* its version; NULL if none is loaded */
    const char *driver;        /* the version to judge by, which may be assumed; NULL if there is none to tell */
    enum platform platform;
    const char *jetson_release, *jetson_cuda;
    bool container, device_files;
    bool assumed; /* --gpu or --driver stands in for what is not here */
};

/* One copy of libcuda. */
struct driver_library {
    const char *version; /* NULL if its files do not tell */
    const char *cuda;    /* from its own note, or NULL */
    names branches;      /* of the kernel module, that it can run on through forward compatibility */
    bool stub, compat;
};

/* hardware.c */
const struct hardware *hardware_of(struct machine *machine);
/* From "sm_86", "8.6" or a product's name; 0 if it is not known. */
unsigned gpu_capability(struct machine *machine, const char *name);
const char *capability_text(struct arena *arena, unsigned capability);

/* driver.c */
struct driver_library driver_library_read(struct machine *machine, const struct image *image);
/* NVIDIA's number for the version that Windows gives, or NULL. */
const char *driver_version_on_windows(struct arena *arena, const char *version);

static inline bool hardware_has_gpu(const struct hardware *hardware)
{
    return hardware->gpus.len > 0;
}

#endif
