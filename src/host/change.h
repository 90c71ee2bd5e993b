/* Changing the host's files. Only `install/` changes an environment with these. */
#ifndef WHYLOAD_HOST_CHANGE_H
#define WHYLOAD_HOST_CHANGE_H

#include "host/os.h"

#define OS_TEMPORARY_SUFFIX ".whyload-tmp"

/* Each gives NULL, or what went wrong. */
/* Whole or not at all: written under OS_TEMPORARY_SUFFIX, flushed and renamed. */
const char *os_write(struct arena *arena, const char *path, struct str text);
const char *os_make_directory(const char *path);
const char *os_make_link(const char *path, const char *target);
/* A file or a link, with its mode and time. It replaces `to`. */
const char *os_move(struct arena *arena, const char *from, const char *to);
/* A second name for a file or a link: a hard link, or with `may_copy` a copy where the disk has no hard links. */
const char *os_duplicate(struct arena *arena, const char *from, const char *to, bool may_copy);
const char *os_set_mode(const char *path, uint32_t mode);
/* A file, a link or an empty directory. One that is already gone is no error. */
const char *os_remove(const char *path);

/* From now on, whoever may read `directory` may read what we and our children make, whatever the umask was. */
void os_match_access(const char *directory);
/* NULL while another whyload holds `directory`. It is held until os_unlock, or the end of the program. */
struct lock *os_try_lock(struct arena *arena, const char *directory);
void os_unlock(struct lock *lock);
/* A new private directory, or NULL. */
const char *os_temporary_directory(struct arena *arena);
/* One line from the terminal; empty at its end, or after an interrupt. */
const char *os_read_answer(struct arena *arena);

/* posix_access.c, win32_access.c */
/*
 * Whether someone but this user, `trusted` and the administrators can change the file, or with `only_passed` can
 * replace what the directory holds now. A link is not followed.
 */
bool os_others_may_write(struct arena *arena, const char *path, uint32_t trusted, bool only_passed);

/* tree.c. No link is followed. */
/* All that is below `directory`, relative to it, each directory before what it holds. */
os_entries os_list_tree(struct arena *arena, const char *directory);
/* With those above it. */
const char *os_make_directories(struct arena *arena, const char *path);
/* `path` may be NULL. */
void os_remove_tree(struct arena *arena, const char *path);
bool os_exists(const char *path);

#endif
