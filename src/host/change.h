/* Changing the host's files, and starting programs. Only `remedy/` and `trial/` use these, and `cli/` to lock and to
 * ask. */
#ifndef WHYLOAD_HOST_CHANGE_H
#define WHYLOAD_HOST_CHANGE_H

#include "host/os.h"

#define OS_TEMPORARY_SUFFIX ".whyload-tmp"

/* Each gives NULL, or what went wrong. */
/* Whole or not at all: written under OS_TEMPORARY_SUFFIX, flushed and renamed. */
const char *os_write(struct arena *arena, const char *path, struct str text);
const char *os_make_folder(const char *path);
const char *os_make_link(const char *path, const char *target);
/* A file, a link or an empty folder. One that is already gone is no error. */
const char *os_remove(const char *path);
/* Waits a while for any other whyload that holds `folder`. It is held until the program ends. */
const char *os_lock(const char *folder);
/* A new private folder, or NULL. */
const char *os_temporary_folder(struct arena *arena);
/* One line from the terminal; empty at its end. */
const char *os_read_answer(struct arena *arena);

enum streams {
    STREAMS_CAPTURED, /* no input; output and errors are kept */
    STREAMS_SHOWN,    /* output goes to our standard error */
    STREAMS_PASSED,   /* all three are ours, and so are signals */
    STREAMS_WATCHED,  /* the same, but errors are kept as they pass */
};

struct program {
    names arguments;   /* the first is looked for on our PATH */
    names environment; /* as NAME=VALUE */
    const char *folder;
    enum streams streams;
    unsigned seconds;      /* for STREAMS_CAPTURED; 0 for no limit */
    const char *heartbeat; /* output that starts the time again, or NULL */
};

struct ending {
    const char *problem; /* why it could not be started, or NULL */
    int status, signal;
    bool timed_out;
    struct str output; /* the last few megabytes */
};

struct ending os_run(struct arena *arena, const struct program *program);
/* Ends this program as the other one ended. */
void os_end_by_signal(int signal);
const char *os_signal_name(int signal);

/* output.c, for each system's os_run. True if `text` starts the time again. */
bool program_take_output(const struct program *program, struct buffer *kept, struct str text);

#endif
