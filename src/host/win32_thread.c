#include "host/thread.h"
#include "host/win32.h"

#include <process.h>

struct thread {
    HANDLE handle;
    void (*work)(void *context);
    void *context;
};

/* Zeroed, both are ready for use. */
struct monitor {
    SRWLOCK lock;
    CONDITION_VARIABLE news;
};

size_t thread_capacity(void)
{
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwNumberOfProcessors;
}

static unsigned __stdcall run_thread(void *context)
{
    const struct thread *thread = context;
    thread->work(thread->context);
    return 0;
}

struct thread *thread_start(struct arena *arena, void (*work)(void *context), void *context)
{
    struct thread *thread = arena_new(arena, struct thread);
    *thread = (struct thread){.work = work, .context = context};
    thread->handle = (HANDLE)_beginthreadex(NULL, 0, run_thread, thread, 0, NULL);
    return thread->handle ? thread : NULL;
}

void thread_join(struct thread *thread)
{
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

struct monitor *monitor_new(struct arena *arena)
{
    return arena_new(arena, struct monitor);
}

void monitor_enter(struct monitor *monitor)
{
    AcquireSRWLockExclusive(&monitor->lock);
}

void monitor_leave(struct monitor *monitor)
{
    ReleaseSRWLockExclusive(&monitor->lock);
}

void monitor_wait(struct monitor *monitor)
{
    SleepConditionVariableSRW(&monitor->news, &monitor->lock, INFINITE, 0);
}

void monitor_wake(struct monitor *monitor)
{
    WakeAllConditionVariable(&monitor->news);
}
