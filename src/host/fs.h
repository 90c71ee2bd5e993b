/*
 * The files of the examined machine, as a process there would see them. Links are resolved here and never by the host,
 * so none leads out of the root. Every answer is remembered: what-if runs cost no further system calls.
 */
#ifndef WHYLOAD_HOST_FS_H
#define WHYLOAD_HOST_FS_H

#include "base/map.h"
#include "base/path.h"
#include "host/source.h"

enum { FS_TEXT_LIMIT = 64 << 20, FS_DIRECTORY_LIMIT = 200000 };

/* One entry of a directory. Its `path` holds no link, except perhaps itself. */
struct file {
    const char *path;
    struct file *parent;
    enum file_error error;
    struct file_status status; /* beyond `kind`, filled by fs_status and fs_map */
    bool has_status, listed, complete;
    const char *link_target;
    struct map children;
    struct map folded; /* the listing by lower-case name, where names have no case */
    names listing;
    struct str mapping;
};

struct fs {
    struct arena *arena;
    const struct source *source;
    const char *cwd;
    bool windows, macos; /* the examined machine is */
    struct file top;
    struct map found; /* by fs_find_again */
    struct map executable_directories;
    VEC(struct file *) mapped;
    struct fs *earlier;       /* that this one has taken over from, and closes too */
    names too_large;          /* files and directories that were taken as empty, or listed in part */
    const char *starved;      /* the first file that whyload lacked the means to read, after which no answer holds */
    struct answers *listings; /* shared with a twin, or NULL */
};

/* The files tell which system it is. */
struct fs *fs_open(struct arena *arena, const struct source *source, const char *cwd);
/* For a part of a Windows machine, which may lack the files that would tell. */
struct fs *fs_open_windows(struct arena *arena, const struct source *source, const char *cwd);
/* This machine's files as they are now. */
struct fs *fs_open_here(struct arena *arena);
/* The same files for another thread. A directory that both want is listed once. */
struct fs *fs_twin(struct arena *arena, struct fs *fs, struct answers *listings);
void fs_close(struct fs *fs);

/* Follows every link. On NULL, `*error` (which may be NULL) says why. */
struct file *fs_find(struct fs *fs, const char *path, enum file_error *error);
/* The same, for a path that starts at `directory`. */
struct file *fs_find_in(struct fs *fs, struct file *directory, struct str path, enum file_error *error);
/* The same, and quicker for a path that is asked for thousands of times. */
struct file *fs_find_again(struct fs *fs, const char *path);
bool fs_exists(struct fs *fs, const char *path);
bool fs_is_file(struct fs *fs, const char *path);
bool fs_is_directory(struct fs *fs, const char *path);
/* What `path` points at if it is itself a link, else NULL. */
const char *fs_link_target(struct fs *fs, const char *path);
/* Without links or `..`; `path` itself if it leads nowhere. */
const char *fs_real(struct fs *fs, const char *path);
/* The real directory, with the last name kept as it is: the form to show to a person. */
const char *fs_real_directory(struct fs *fs, const char *path);
const char *fs_absolute(struct fs *fs, const char *path);
const struct file_status *fs_status(struct fs *fs, struct file *file);
/* By this user. Another machine's files are taken to allow it. */
bool fs_may_open(struct fs *fs, const char *path);
bool fs_may_write(struct fs *fs, const char *path);

bool fs_forbids_execution(struct fs *fs, const struct file *file);

/* Sorted. Empty if the directory is absent or cannot be read. */
names fs_list(struct fs *fs, const char *path);
names fs_list_directory(struct fs *fs, struct file *directory);
/* The paths that match `pattern`, with the shell's wildcards in any of its parts. */
names fs_glob(struct fs *fs, const char *directory, const char *pattern);

/* For binaries. The mapping lasts until fs_close. */
enum file_error fs_map(struct fs *fs, struct file *file);
/* Reads into `into`, whose memory is reused, and gives the text without a byte order mark. */
enum file_error fs_read(struct fs *fs, const char *path, struct buffer *into, struct str *text);
/* A small file's text; empty if it cannot be read. */
struct str fs_text(struct fs *fs, const char *path);

/* fs_spelling.c. base/path.h has whyload's spelling. */
/* One path as the examined machine spells it, in whyload's spelling. NULL stays NULL. */
const char *fs_path(struct fs *fs, const char *path);
/* The entries of a list such as PATH, in whyload's spelling. */
names fs_path_list(struct fs *fs, const char *list);
/* The reverse: one path as the examined machine spells it. A path is spelt so as it goes into a sentence. */
const char *fs_spelt(struct fs *fs, const char *path);

#endif
