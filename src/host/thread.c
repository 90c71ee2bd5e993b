#include "host/thread.h"

#include "base/text.h"

#include <stdatomic.h>

enum { THREAD_LIMIT = 4 };

struct shared_work {
    atomic_size_t next;
    size_t count;
    void (*work)(void *context, size_t index);
    void *context;
};

static void take_turns(void *context)
{
    struct shared_work *shared = context;
    for (size_t index; (index = atomic_fetch_add(&shared->next, 1)) < shared->count;)
        shared->work(shared->context, index);
}

void thread_share(struct arena *arena, size_t threads, size_t count, void (*work)(void *context, size_t index),
                  void *context)
{
    struct shared_work shared = {.count = count, .work = work, .context = context};
    struct thread *others[THREAD_LIMIT] = {0};
    size_t capacity = threads > 1 ? thread_capacity() : 1;
    for (size_t i = 1; i < THREAD_LIMIT && i < threads && i < capacity; i++)
        others[i] = thread_start(arena, take_turns, &shared);
    take_turns(&shared);
    for (size_t i = 1; i < THREAD_LIMIT; i++)
        if (others[i])
            thread_join(others[i]);
}

struct answer {
    void *value; /* NULL while it is being worked out */
};

void *answers_get(struct answers *answers, struct arena *arena, const char *question,
                  void *(*work_out)(void *context, const char *question), void *context)
{
    monitor_enter(answers->monitor);
    struct answer *answer = map_get(&answers->by_question, str_of(question));
    if (!answer) {
        question = text_copy(arena, str_of(question));
        *map_at(arena, &answers->by_question, str_of(question)) = answer = arena_new(arena, struct answer);
        monitor_leave(answers->monitor);
        void *value = work_out(context, question);
        monitor_enter(answers->monitor);
        answer->value = value;
        monitor_wake(answers->monitor);
    }
    while (!answer->value)
        monitor_wait(answers->monitor);
    monitor_leave(answers->monitor);
    return answer->value;
}
