/* Paths as text. Only the file system knows what `..` means after a link, so nothing here but path_tidy folds it. */
#ifndef WHYLOAD_BASE_PATH_H
#define WHYLOAD_BASE_PATH_H

#include "base/text.h"

/* An absolute `name` replaces `folder`. */
const char *path_join(struct arena *arena, const char *folder, const char *name);
const char *path_name(const char *path);
const char *path_folder(struct arena *arena, const char *path);
/* What `os.path.normpath` gives. */
const char *path_tidy(struct arena *arena, const char *path);
/* The part of `path` below `folder`, or NULL if it lies elsewhere. */
const char *path_below(const char *path, const char *folder);

#endif
