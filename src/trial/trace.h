/* A command under watch, for `run`. */
#ifndef WHYLOAD_TRIAL_TRACE_H
#define WHYLOAD_TRIAL_TRACE_H

#include "diagnose/diagnose.h"
#include "host/watch.h"

struct heard_load {
    struct replay replay;
    const char *error; /* that dlerror gave next, which may be about a symbol of a library that did load */
    uint32_t thread;
    uint64_t turn; /* when it was last tried */
    struct heard_load *namesake;
};

/* One process. */
struct trace {
    struct arena arena;
    uint32_t process;
    const char *program, *directory, *search_path; /* the last two are NULL if they are not known */
    VEC(struct heard_load *) loads;
    names objects;
    struct map by_name, seen;
    struct heard_load *latest;
    uint64_t turns, last_heard;
    bool kept, has_ended;
};

struct traces {
    struct ending ending;
    bool heard;  /* the command could be watched */
    size_t lost; /* processes that were forgotten, though they were running or a load had failed in them */
    VEC(struct trace *) latest_first;
    struct trace *unstarted; /* a program whose own libraries did not load, or NULL */
};

/* trace.c */
struct traces trace_command(struct machine *machine, struct program program);
/* By its path, or the name of its file. */
bool trace_has_loaded(const struct trace *trace, const char *name);

/* weigh.c */
struct weighed {
    replay_list loads;
    bool matters;       /* a failure ended the program or cost it the GPU */
    names done_without; /* the other libraries that failed, and of which no other version loaded */
    const char *errors; /* what the loader said of those that matter */
};

/* Whether any load is not known to have worked. */
bool trace_may_have_failed(const struct trace *trace);
/* `plan` starts the trace's program, or is NULL if that cannot be simulated. */
struct weighed trace_weigh(struct machine *machine, const struct trace *trace, const struct plan *plan, bool failed);

#endif
