/*
 * dl_iterate_phdr holds a lock that glibc does not release in a forked child, whose next load would then wait for ever.
 * So a fork waits for our walks, and a walk for a fork. Neither waits long, as the other may be waiting for it.
 */
#include "host/watcher/watcher.h"

#include <link.h>
#include <stdatomic.h>
#include <time.h>

enum { PAUSE_NANOSECONDS = 50000, PAUSE_LIMIT = 10000 };

typedef void fork_handler(void);

/* glibc's pthread_atfork lies in a static library, and calls the first. musl has only the second. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
__attribute__((weak)) int __register_atfork(fork_handler *, fork_handler *, fork_handler *, void *);
__attribute__((weak)) int pthread_atfork(fork_handler *, fork_handler *, fork_handler *);

static atomic_int walks, forks;

static void pause_briefly(void)
{
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = PAUSE_NANOSECONDS}, NULL);
}

static void before_fork(void)
{
    forks++;
    for (int pauses = 0; walks > 0 && pauses < PAUSE_LIMIT; pauses++)
        pause_briefly();
}

static void in_parent(void)
{
    forks--;
}

static void in_child(void)
{
    walks = forks = 0;
}

void objects_start(void)
{
    if (__register_atfork)
        __register_atfork(before_fork, in_parent, in_child, NULL);
    else if (pthread_atfork)
        pthread_atfork(before_fork, in_parent, in_child);
}

bool objects_walk(int (*visit)(struct dl_phdr_info *object, size_t size, void *context), void *context)
{
    for (int pauses = 0; pauses < PAUSE_LIMIT; pauses++) {
        walks++;
        bool may_walk = !forks;
        if (may_walk)
            dl_iterate_phdr(visit, context);
        walks--;
        if (may_walk)
            return true;
        pause_briefly();
    }
    return false;
}
