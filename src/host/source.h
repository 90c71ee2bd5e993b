/* Where the examined machine's files come from. A path starts at its root, and holds no link but perhaps its last name.
 */
#ifndef WHYLOAD_HOST_SOURCE_H
#define WHYLOAD_HOST_SOURCE_H

#include "host/os.h"

/* Each call is as the one of that name in os.h, and may come from any thread. */
struct source {
    enum file_error (*status)(const struct source *source, const char *path, struct file_status *status);
    const char *(*link_target)(const struct source *source, struct arena *arena, const char *path);
    enum file_error (*list)(const struct source *source, struct arena *arena, const char *path, size_t limit,
                            os_entries *entries);
    enum file_error (*read)(const struct source *source, const char *path, size_t limit, struct buffer *into);
    enum file_error (*map)(const struct source *source, const char *path, struct str *bytes,
                           struct file_status *status);
    void (*unmap)(struct str bytes), (*forget)(struct str bytes);
    bool here; /* they are the files of the machine that whyload runs on */
};

/* source_directory.c. `root` is the host's directory that is the machine's `/`; empty for this machine. */
const struct source *source_directory(struct arena *arena, const char *root);

/* source_overlay.c. Paths hold no link. */
struct source *source_overlay(struct arena *arena, const struct source *under);
/* A file, or a directory with all that it holds. */
void overlay_add(struct source *overlay, const char *path, const struct source *from, const char *there);
void overlay_remove(struct source *overlay, const char *path);
/* For mappings that may begin inside a page. */
void source_unmap(struct str bytes);
void source_forget(struct str bytes);

#endif
