/*
 * Threads only make whyload faster: no answer depends on whether one could be started. Each has its own arena, `fs` and
 * tables. What they share goes through answers_get, has its own lock, or does not change while it is shared.
 */
#ifndef WHYLOAD_HOST_THREAD_H
#define WHYLOAD_HOST_THREAD_H

#include "base/map.h"

/* posix_thread.c, win32_thread.c */
/* How many processors this process may use. */
size_t thread_capacity(void);
/* NULL if it could not be started. */
struct thread *thread_start(struct arena *arena, void (*work)(void *context), void *context);
void thread_join(struct thread *thread);

/* A lock, and a way to wait for news while holding it. */
struct monitor *monitor_new(struct arena *arena);
void monitor_enter(struct monitor *monitor);
void monitor_leave(struct monitor *monitor);
void monitor_wait(struct monitor *monitor);
void monitor_wake(struct monitor *monitor);

/* thread.c */
/* Calls `work` for each index below `count`, on up to `threads` threads, of which this is one. */
void thread_share(struct arena *arena, size_t threads, size_t count, void (*work)(void *context, size_t index),
                  void *context);

/* Answers that several threads may want, each worked out by the first to ask. Start from `{monitor_new(arena)}`. */
struct answers {
    struct monitor *monitor;
    struct map by_question;
};

/* `arena` is the calling thread's, and must last as long as `answers`. `work_out` never gives NULL. */
void *answers_get(struct answers *answers, struct arena *arena, const char *question,
                  void *(*work_out)(void *context, const char *question), void *context);

#endif
