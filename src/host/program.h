/* Starting other programs, and the signals that stop us meanwhile. */
#ifndef WHYLOAD_HOST_PROGRAM_H
#define WHYLOAD_HOST_PROGRAM_H

#include "host/os.h"

enum streams {
    STREAMS_CAPTURED, /* no input; output and errors are kept */
    STREAMS_ANSWER,   /* the same, but errors are dropped */
    /* From here on the program stays on our terminal. */
    STREAMS_SHOWN,     /* output goes to our standard error */
    STREAMS_OVERHEARD, /* all three are ours, and a copy of the errors is kept */
};

struct program {
    names arguments;   /* the first is looked for on the PATH of `environment` */
    names environment; /* as NAME=VALUE */
    const char *directory;
    enum streams streams;
    unsigned seconds;                                /* 0 for no limit */
    const char *heartbeat;                           /* output that starts the time again, or NULL */
    void (*heard)(void *context, struct str output); /* is given the output as it comes; may be NULL */
    void *context;
    bool despite_interrupt;
    bool tidies_up; /* so it is asked to stop before it is made to */
    bool reads_us;  /* its input is whyload's own executable, on Linux */
};

struct ending {
    const char *problem; /* why it could not be started, or NULL */
    int status, signal;
    bool timed_out;
    struct str output; /* the last few megabytes */
};

/* program.c. An interrupt ends the programs, and then whyload, unless interrupts are being held. */
struct ending os_run(struct arena *arena, const struct program *program);
/* As many at once as there are processors, up to a few. */
struct ending *os_run_all(struct arena *arena, const struct program *programs, size_t count);

/* For programs that only wait on other machines. `done` is told of each as it ends, and its output is then dropped. */
void os_run_many(struct arena *arena, const struct program *programs, size_t count,
                 void (*done)(void *context, size_t index, const struct ending *ending), void *context);

/* posix_run.c, win32_run.c */
/* Ctrl-C and its kin wait from now on. False if they did already. */
bool os_hold_interrupts(void);
bool os_interrupted(void);
/* One that has waited ends whyload now. */
void os_release_interrupts(void);
void os_sleep(unsigned milliseconds);
/* Ends this program as the other one ended. */
void os_end_by_signal(int signal);
const char *os_signal_name(int signal);

/* For program.c. On NULL, `ending->problem` says why. */
struct child *child_start(struct arena *arena, const struct program *program, struct ending *ending);
/* What it has written since; never waits. */
size_t child_read(struct child *child, char *room, size_t size);
/* True once it has ended, and then `ending` has its status. */
bool child_ended(struct child *child, struct ending *ending);
void child_stop(struct child *child, bool gently);
void child_close(struct child *child);

/* posix_pass.c, win32_run.c */
/* Runs it as if we were not there: its streams and signals are ours. `tick` is called now and then meanwhile. */
struct ending os_pass_through(struct arena *arena, const struct program *program, void (*tick)(void *context),
                              void *context);

#endif
