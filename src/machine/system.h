/* The packages that hold a library, and the command that gets them on this system. */
#ifndef WHYLOAD_MACHINE_SYSTEM_H
#define WHYLOAD_MACHINE_SYSTEM_H

#include "machine/machine.h"

enum manager { MANAGER_UNKNOWN, MANAGER_APT, MANAGER_DNF, MANAGER_ZYPPER, MANAGER_APK, MANAGER_PACMAN, MANAGER_BREW };

struct wanted_library {
    names sonames; /* of several with one stem, any will do */
    bool any_version;
    bool headers;
};

struct system_order {
    const char *install; /* one line, or NULL */
    const char *search;  /* for the libraries that are left, or NULL */
    names left;
};

enum manager system_manager(struct machine *machine);
/* "sudo ", or nothing for one who is root here. */
const char *system_as_root(struct machine *machine);
const char *system_install(struct machine *machine, enum manager manager, names packages);
/* Where `manager` is not this machine's, a usual system that has it is meant. */
struct system_order system_order(struct machine *machine, enum manager manager, struct wanted_library wanted);
/* Empty unless conda-forge has them all. */
names system_conda_packages(struct machine *machine, struct wanted_library wanted);
bool system_knows(struct machine *machine, const char *soname);
/* As in "FFmpeg", or NULL. */
const char *system_title(struct machine *machine, const char *soname);

#endif
