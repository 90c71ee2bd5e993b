/* Everything that whyload asks of the operating system. Paths here are the host's own; see fs.h for the examined
 * machine's. On Windows they are POSIX-style too (see win32.h), and native ones are accepted. */
#ifndef WHYLOAD_HOST_OS_H
#define WHYLOAD_HOST_OS_H

#include "base/text.h"

enum file_kind { FILE_UNKNOWN, FILE_REGULAR, FILE_DIRECTORY, FILE_LINK, FILE_SPECIAL };

enum file_error {
    FILE_OK,
    FILE_ABSENT,
    FILE_DENIED,
    FILE_LOOP,
    FILE_IS_DIRECTORY,
    FILE_IS_SPECIAL,
    FILE_TOO_LARGE,
    FILE_NO_MEANS, /* whyload itself is out of memory or descriptors */
    FILE_IO_ERROR
};

struct file_status {
    enum file_kind kind;
    uint64_t device, inode, size;
    uint32_t owner, mode;
    bool executable, set_id;
};

struct os_entry {
    const char *name;
    enum file_kind kind;
};

typedef VEC(struct os_entry) os_entries;

/* Call once, first. From then on a mapped file that shrinks reads as zeros. */
void os_start(void);

/* None of these follows a link in the last place, or waits on a FIFO. */
enum file_error os_status(const char *path, struct file_status *status);
const char *os_link_target(struct arena *arena, const char *path);
enum file_error os_list(struct arena *arena, const char *path, size_t limit, os_entries *entries);
/* Replaces the contents of `into`, reusing its memory. */
enum file_error os_read(const char *path, size_t limit, struct buffer *into);
enum file_error os_map(const char *path, struct str *bytes, struct file_status *status);
void os_unmap(struct str bytes);
/* Gives back the pages of a mapping that have been read. They are read again on demand. */
void os_forget(struct str bytes);
/* Asks for large pages, which spare a sixth of a large check. */
void os_will_fill(void *memory, size_t size);
bool os_forbids_execution(const char *path);

bool os_may_open(const char *path);
bool os_may_write(const char *path);
/* Hands the file, or with NULL standard input, to `take` piece by piece. It may be a pipe. */
enum file_error os_stream(const char *path, void (*take)(void *context, struct str chunk), void *context);

/* In UTF-8, without the program's name. Paths among these and in variables keep their native spelling. */
names os_arguments(struct arena *arena, int argc, char **argv);
uint32_t os_user(void);
bool os_input_is_terminal(void);
bool os_errors_go_to_terminal(void);
const char *os_working_directory(struct arena *arena);
/* As NAME=VALUE. */
names os_environment(struct arena *arena);
/* The width of the terminal on standard output, or 0 if it is not one. */
size_t os_terminal_width(void);

/*
 * Writes UTF-16 as UTF-8, at most three bytes to a unit, and gives the length. It may stop early, as before a unit
 * that is half a character. `*units` moves past what was written.
 */
size_t os_from_utf16(struct str *units, bool big_endian, char *out);

const char *file_error_text(enum file_error error);

#endif
