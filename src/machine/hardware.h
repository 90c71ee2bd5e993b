/* GPUs and their drivers, from /proc, /sys and the drivers' own files. */
#ifndef WHYLOAD_MACHINE_HARDWARE_H
#define WHYLOAD_MACHINE_HARDWARE_H

#include "machine/cards.h"

struct vendor;

struct gpu {
    const struct vendor *vendor;
    const char *name;
    const char *target;   /* of compilers, as in sm_86 or gfx90a; NULL if it is not known */
    unsigned capability;  /* the same as a number, where its vendor has one; else 0 */
    const char *bound_to; /* the kernel driver that has it; NULL if unknown */
    const char *uuid;
    const char *device; /* the file that a process opens for it, or NULL */
    unsigned node;      /* the kernel's number for it */
    bool minor;         /* integrated, or not known to compute, so it counts only where it is asked for */
};

typedef VEC(struct gpu) gpu_list;

/* A board, such as a Jetson, comes with one toolkit that its driver is a part of. */
enum platform { PLATFORM_PLAIN, PLATFORM_WSL, PLATFORM_BOARD };

/* What a machine has of one vendor's. */
struct hardware {
    gpu_list gpus;
    const char *kernel_module;  /* its version, or empty if it has none; NULL if none is loaded */
    const char *driver;         /* the version to judge by, which may be assumed; NULL if there is none to tell */
    const char *windows_driver; /* its version as Windows gives it, or NULL */
    enum platform platform;
    const char *board_release, *board_toolkit;
    bool container, device_files;
    bool withheld; /* this process's cgroup denies every GPU */
    bool unseen;   /* there may be GPUs that this system does not list */
    bool assumed;  /* the options stand in for what is not here */
};

/* Those that a process would use. */
struct view {
    gpu_list gpus;
    const char *hidden_by; /* the variable that leaves none, or NULL */
    const char *meant;     /* a value of it that would leave some, or NULL */
    bool chosen;           /* a variable names them */
    bool ranked;           /* programs take the first, unless they ask for more */
    bool guessed;          /* the files do not tell which of unlike GPUs that means */
};

const struct hardware *hardware_of(struct machine *machine, const struct vendor *vendor);
struct view hardware_view(struct machine *machine, const struct vendor *vendor, const struct environment *environment);
/* Those of every vendor that a program could be meant for: not the minor ones, nor a host's that a container lacks. */
gpu_list hardware_usable(struct machine *machine);
/* The vendor of the first of those, or else the usual one. */
const struct vendor *hardware_vendor(struct machine *machine);
bool machine_in_container(struct machine *machine);
/* From what `--gpu` takes, or gpu_label gives. False if no vendor knows it. */
bool gpu_named(struct machine *machine, const char *name, struct gpu *gpu);
/* "RTX 3090 (sm_86)" */
const char *gpu_label(struct arena *arena, const struct gpu *gpu);

/* For the vendors' directories. */
bool hardware_withholds(struct machine *machine, const char *device);
/*
 * Where Windows has the vendor's driver and lists none of its cards. `library` is a pattern in System32, and `package`
 * one among the driver packages that WSL2 shows.
 */
void hardware_from_driver(struct machine *machine, struct hardware *hardware, const char *name, const char *library,
                          const char *package);
/* The row whose `name` pattern fits a product's name, in lower case and with a blank at each end. */
const struct row *hardware_model(struct machine *machine, const char *table_name, const char *name);
/* The `gpus` that a list of indices or starts of UUIDs leaves. It ends at an entry that names none, or repeats. */
gpu_list hardware_select(struct arena *arena, gpu_list gpus, const char *list);

static inline bool hardware_has_gpu(const struct hardware *hardware)
{
    return hardware->gpus.len > 0;
}

#endif
