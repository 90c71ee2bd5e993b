/* Windows's loader, after Microsoft's "Dynamic-link library search order". */
#ifndef WHYLOAD_LOADER_WINDOWS_H
#define WHYLOAD_LOADER_WINDOWS_H

#include "loader/loader.h"

struct windows {
    struct loader loader;
    struct fs *fs;
    const char *system_directory;
    bool whole; /* the system directory is a real one, so what it lacks is really missing */
};

static inline struct windows *windows_of(const struct process *process)
{
    return (struct windows *)process->loader;
}

/* windows.c */
struct loader *windows_open(struct images *images, const struct image *image);

/* windows_search.c */
void windows_search(struct process *process, const struct load *load, struct need *need);

/* windows_system.c */
/* An API set or a known DLL: no file elsewhere can stand in for it. */
bool windows_owns(const char *name);
/* Whether it comes with every desktop edition of Windows. */
bool windows_ships(const char *name);
/* Bound through a manifest to a directory of WinSxS. */
bool windows_is_side_by_side(const char *name);
bool windows_is_visual_cpp(const char *name);
/* The oldest Visual C++ runtime that runs today's code. */
#define VISUAL_CPP_LEAST "14.40"
/* Wine makes up what its own DLLs lack, so their exports prove nothing. */
bool windows_is_wines(const struct image *image);

#endif
