#include "host/thread.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

/* musl's default is 128 KiB, and macOS's 512. */
enum { STACK_SIZE = 2 << 20 };

struct thread {
    pthread_t id;
    void (*work)(void *context);
    void *context;
};

struct monitor {
    pthread_mutex_t lock;
    pthread_cond_t news;
};

#ifdef __linux__
/* A batch job is given few of its node's processors. The call fails only where there are over a thousand. */
size_t thread_capacity(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? CPU_SETSIZE : (size_t)CPU_COUNT(&allowed);
}
#else
size_t thread_capacity(void)
{
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (size_t)count : 1;
}
#endif

static void *run_thread(void *context)
{
    const struct thread *thread = context;
    thread->work(thread->context);
    return NULL;
}

struct thread *thread_start(struct arena *arena, void (*work)(void *context), void *context)
{
    struct thread *thread = arena_new(arena, struct thread);
    pthread_attr_t attributes;
    *thread = (struct thread){.work = work, .context = context};
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    int error = pthread_create(&thread->id, &attributes, run_thread, thread);
    pthread_attr_destroy(&attributes);
    return error ? NULL : thread;
}

void thread_join(struct thread *thread)
{
    pthread_join(thread->id, NULL);
}

struct monitor *monitor_new(struct arena *arena)
{
    struct monitor *monitor = arena_new(arena, struct monitor);
    pthread_mutex_init(&monitor->lock, NULL);
    pthread_cond_init(&monitor->news, NULL);
    return monitor;
}

void monitor_enter(struct monitor *monitor)
{
    pthread_mutex_lock(&monitor->lock);
}

void monitor_leave(struct monitor *monitor)
{
    pthread_mutex_unlock(&monitor->lock);
}

void monitor_wait(struct monitor *monitor)
{
    pthread_cond_wait(&monitor->news, &monitor->lock); // NOLINT(*-wake-up-functions,cert-con*): the callers loop
}

void monitor_wake(struct monitor *monitor)
{
    pthread_cond_broadcast(&monitor->news);
}
