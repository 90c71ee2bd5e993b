/* The vendors of GPUs. Each has a word in VENDORS, and a directory of that name in the stages that need one. */
#ifndef WHYLOAD_MACHINE_VENDOR_H
#define WHYLOAD_MACHINE_VENDOR_H

#include "machine/hardware.h"

#define VENDORS(EACH) EACH(nvidia) EACH(amd) EACH(intel) EACH(apple) /* a fixed name */

#define VENDOR_INDEX(name) VENDOR_##name,
enum { VENDORS(VENDOR_INDEX) VENDOR_COUNT };

struct vendor {
    unsigned index;
    const char *name, *toolkit;   /* as people write them */
    const char *toolkit_key;      /* in JSON */
    const char *wheels;           /* patterns of its packages' keys */
    const char *wheels_directory; /* below site-packages, over whose subdirectories they spread one toolkit; or NULL */
    const char *example;          /* options that describe one of its machines */
    const char *pass_in;          /* the options that give a container its GPUs */
    const char *bound_list;       /* Apptainer's file of the libraries that it passes in with them, or NULL */
    const char *runtime;          /* patterns of the libraries that a program for its GPUs loads */
    const char *driver, *windows_driver; /* the library that a trial starts, or NULL */
    const char *unchecked;               /* what its files never tell, or NULL */

    /* Fills in all but `container` and `assumed`. */
    void (*find_gpus)(struct machine *machine, struct hardware *hardware);
    /* Fills in the rest from `gpu->name`, if that is one of its own. */
    bool (*name_gpu)(struct machine *machine, struct gpu *gpu);
    struct view (*view)(struct machine *machine, const struct hardware *hardware,
                        const struct environment *environment);
    /* The product that a library's file name belongs to, such as "driver"; NULL if it is not the vendor's. */
    const char *(*product)(struct machine *machine, const char *name);
    /* Whether code for one of `targets` runs on the GPU. NULL where releases are judged by the vendor's own rules. */
    bool (*runs)(struct machine *machine, names targets, const struct gpu *gpu);

    /* The rest may be NULL. */
    /* Whether the version in a library's name stands for a release of the toolkit. */
    bool (*numbers_by_release)(struct machine *machine, const char *name);
    /* Whether a copy may be used by code that was built for `toolkit`. */
    bool (*suits_toolkit)(struct machine *machine, const char *path, const char *toolkit);
    /* Whether it is only the front of a library whose other parts are not beside it. */
    bool (*is_mere_front)(struct machine *machine, const char *path, const struct image *image);
};

#define VENDOR_DECLARED(name) extern const struct vendor vendor_##name;
VENDORS(VENDOR_DECLARED)
/* The first is the usual one. */
extern const struct vendor *const vendors[VENDOR_COUNT];

/* These ask whichever vendor the library belongs to. */
const struct vendor *vendor_of_library(struct machine *machine, const char *name);
const char *vendor_product(struct machine *machine, const char *name);
bool vendor_is_driver(struct machine *machine, const char *name);
/* Whether every program that uses the GPU needs it; whether frameworks only try it. */
bool vendor_is_essential(struct machine *machine, const char *name);
bool vendor_is_optional(struct machine *machine, const char *name);
bool vendor_numbers_by_release(struct machine *machine, const char *name);
/* `toolkit` may be NULL. */
bool vendor_suits_toolkit(struct machine *machine, const char *path, const char *toolkit);
bool vendor_is_mere_front(struct machine *machine, const char *path, const struct image *image);
/* Whether it is a driver's library, and no GPU of that vendor is here. */
bool vendor_lacks_gpu_for(struct machine *machine, const char *name);

const char *vendor_driver_name(struct machine *machine, const struct vendor *vendor);
/* The vendor's directory of wheels if `path` is below one, else NULL. */
const char *vendor_wheels_directory(struct arena *arena, const char *path);
bool vendor_has_wheel(const char *key);
/* Whether one of `patterns`, which blanks part, matches. */
bool vendor_matches(const char *patterns, const char *text);

#endif
