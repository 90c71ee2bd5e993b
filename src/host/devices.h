/* What only the running system can tell about its GPUs, and about what it lets a process use. */
#ifndef WHYLOAD_HOST_DEVICES_H
#define WHYLOAD_HOST_DEVICES_H

#include "base/text.h"

/* The texts are empty where Windows has none. */
struct display_adapter {
    const char *instance; /* PCI\VEN_10DE&DEV_2C05&… */
    const char *description, *driver_version;
    bool compute_only; /* a server's GPU, or else a processor's neural unit */
};

typedef VEC(struct display_adapter) display_adapters;

/* Those that Windows' Device Manager shows. Empty on other systems. */
display_adapters os_display_adapters(struct arena *arena);
/* Whether this process's cgroup denies a device file, as against the file's own permissions. */
bool os_device_withheld(const char *path);
/* Whether Windows' Smart App Control blocks files, as against being off or only watching. */
bool os_enforces_app_control(void);

#endif
