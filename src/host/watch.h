/*
 * Hearing what a command's processes load, without a file or a descriptor of ours in any of them. Only on Linux, and
 * only for programs that are dynamically linked for the same processor. watcher/watcher.c is the other end.
 */
#ifndef WHYLOAD_HOST_WATCH_H
#define WHYLOAD_HOST_WATCH_H

#include "host/program.h"
#include "host/watcher/news.h"

struct news {
    enum news_kind kind;
    uint32_t process, thread;
    struct str fields[NEWS_FIELDS]; /* good only during the call */
};

struct watched {
    struct ending ending;
    bool heard;            /* the command could be watched */
    struct news unstarted; /* the last NEWS_LAUNCH whose program never began, if its `kind` is set */
};

/* False on other systems, and under WHYLOAD_WATCHER=0, by which the tests reach what those do. */
bool os_can_watch(void);
/* As os_pass_through. */
struct watched os_watch(struct arena *arena, struct program program,
                        void (*hear)(void *context, const struct news *news), void *context);

#endif
