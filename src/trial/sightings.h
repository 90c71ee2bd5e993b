/* What python/embedded/observer.py and the loader's own log have told of a trial. */
#ifndef WHYLOAD_TRIAL_SIGHTINGS_H
#define WHYLOAD_TRIAL_SIGHTINGS_H

#include "process/plan.h"

struct raised_frame {
    const char *path;
    bool called; /* as against the body of a module */
};

/* One of a chain of exceptions. */
struct raised {
    const char *kind; /* the built-in class that it is one of */
    const char *text;
    const char *holder, *holder_path; /* the module that lacks what it is about, and its file; or NULL */
    bool has_cause;                   /* it was raised `from` the next */
    VEC(struct raised_frame) frames;  /* the outermost first */
    names arguments;                  /* the files that define what the innermost function was given */
};

struct sightings {
    VEC(struct raised) errors; /* the final one first */
    replay_list replays;
    names through;       /* the modules that the final error passed through */
    const char *text;    /* of that error, in full; or NULL */
    const char *loading; /* the file that it had begun to load when it ended, or NULL */
    bool of_imports;     /* this Python lets its imports be watched */
};

struct watch {
    struct arena *arena;
    struct fs *fs;
    struct sightings seen;
    VEC(size_t) imports, loads, natives; /* that have begun, by their place among the replays */
    VEC(struct failed_step {
        size_t error;
        size_t place;
    })
    failures;
    VEC(size_t) causes;
};

/* False for a line that is the program's own. */
bool watch_line(struct watch *watch, struct str line);
/* `died` if the process crashed or hung. */
struct sightings watch_finish(struct watch *watch, bool died);

#endif
