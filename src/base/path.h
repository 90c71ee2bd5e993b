/* Paths as text. Only the file system knows what `..` means after a link, so nothing here but path_tidy folds it. */
#ifndef WHYLOAD_BASE_PATH_H
#define WHYLOAD_BASE_PATH_H

#include "base/text.h"

/* An absolute `name` replaces `directory`. */
const char *path_join(struct arena *arena, const char *directory, const char *name);
const char *path_name(const char *path);
const char *path_directory(struct arena *arena, const char *path);
/* What `os.path.normpath` gives. */
const char *path_tidy(struct arena *arena, const char *path);
/* The part of `path` below `directory`, or NULL if it lies elsewhere. */
const char *path_below(const char *path, const char *directory);
/* The path from site-packages on, where it is in one. */
const char *path_in_site(const char *path);
/* Inside whyload, C:\x is /x, D:\x is /D:/x and \\server\share is /UNC:/server/share. This gives Windows's own spelling
 * of a full path. */
const char *path_for_windows(struct arena *arena, const char *path);

#endif
