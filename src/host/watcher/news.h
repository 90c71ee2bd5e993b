/* What the watcher tells whyload. Each piece of news is one write to a pipe, which keeps it whole. */
#ifndef WHYLOAD_HOST_WATCHER_NEWS_H
#define WHYLOAD_HOST_WATCHER_NEWS_H

#include <stdint.h>

enum { NEWS_FIELDS = 4, NEWS_LIMIT = 4096 };

enum news_kind {
    NEWS_LAUNCH = 1, /* a program is about to start with the watcher: its path, directory and LD_LIBRARY_PATH entry */
    NEWS_CALLED_OFF, /* it will not: its path */
    NEWS_BEGUN,      /* its libraries have loaded: its path */
    NEWS_PROCESS,    /* before a process's first load: as for a launch, and then its first argument */
    NEWS_FORKED,     /* in its place, in a copy of a process that has told of itself; `thread` is that process */
    NEWS_OPENING,    /* dlopen: the name, the caller, and "g" for global and "l" for lazy */
    NEWS_ERROR,      /* what dlerror gave */
    NEWS_SOUGHT,     /* Python's find_library is at its last resort, the linker: the name; `thread` is the parent */
    NEWS_OBJECT,     /* a file that has loaded */
};

/* The fields follow it, each ending in a NUL. */
struct news_header {
    uint32_t size, kind, process, thread;
};

#define WATCHER_MARK "whyload watcher address"

/* whyload fills this in, in the watcher's own bytes, before any process loads them. */
struct watcher_address {
    char mark[sizeof WATCHER_MARK];
    char library[48], pipe[48];
    char gate[48]; /* the same pipe, for as long as further programs may be given the watcher */
    uint64_t inode;
    uint32_t whyload;
};

#endif
