/* Seeing started programs to their end, on any system. */
#include "host/program.h"

#include "host/thread.h"

#include <stdio.h>
#include <time.h>

/* Each import of a framework takes hundreds of megabytes, so few run at once. */
enum { OUTPUT_LIMIT = 4 << 20, TICK_MILLISECONDS = 4, AT_ONCE = 4, WAITING_AT_ONCE = 200, LAST_READS = 256 };
enum { GRACE_SECONDS = 2 };

struct job {
    const struct program *program;
    struct ending *ending;
    struct child *child;
    struct buffer output;
    time_t started, stopped;
};

static bool take_output(struct job *job)
{
    char chunk[1 << 16];
    struct str text = {chunk, child_read(job->child, chunk, sizeof chunk)};
    struct buffer *kept = &job->output;
    if (kept->len > 2 * (size_t)OUTPUT_LIMIT) {
        memmove(kept->ptr, kept->ptr + kept->len - OUTPUT_LIMIT, OUTPUT_LIMIT);
        kept->len = OUTPUT_LIMIT;
    }
    buffer_add(kept, text);
    if (job->program->streams == STREAMS_OVERHEARD)
        fwrite(text.ptr, 1, text.len, stderr);
    if (job->program->heard && text.len)
        job->program->heard(job->program->context, text);
    if (job->program->heartbeat && str_has(text, job->program->heartbeat))
        job->started = time(NULL);
    return text.len;
}

static bool is_called_off(const struct program *program)
{
    return !program->despite_interrupt && os_interrupted();
}

static struct job start(struct arena *arena, const struct program *program, struct ending *ending)
{
    *ending = (struct ending){.problem = is_called_off(program) ? "interrupted" : NULL, .status = 127};
    return (struct job){.program = program,
                        .ending = ending,
                        .child = ending->problem ? NULL : child_start(arena, program, ending),
                        .output.arena = arena,
                        .started = time(NULL)};
}

/* True if anything has happened. */
static bool advance(struct job *job)
{
    const struct program *program = job->program;
    bool spoke = take_output(job);
    job->ending->timed_out |= program->seconds && time(NULL) - job->started > (time_t)program->seconds;
    if (!job->stopped && (job->ending->timed_out || is_called_off(program))) {
        job->stopped = time(NULL);
        child_stop(job->child, program->tidies_up || program->streams >= STREAMS_SHOWN);
    } else if (job->stopped && program->tidies_up && time(NULL) - job->stopped > GRACE_SECONDS) {
        child_stop(job->child, false);
    }
    if (!child_ended(job->child, job->ending))
        return spoke;
    for (int reads = 0; reads < LAST_READS && take_output(job);)
        reads++;
    job->ending->output = (struct str){job->output.ptr, job->output.len};
    child_close(job->child);
    job->child = NULL;
    return true;
}

struct batch {
    const struct program *programs;
    struct ending *endings;
    size_t count, places;
    void (*done)(void *context, size_t index, const struct ending *ending); /* may be NULL */
    void *context;
};

static void run_batch(struct arena *arena, struct batch batch)
{
    struct job *jobs = arena_array(arena, struct job, batch.places);
    size_t next = 0;
    bool held_here = os_hold_interrupts();
    fflush(NULL);
    for (bool running = true; running || next < batch.count;) {
        bool busy = running = false;
        for (struct job *job = jobs; job < jobs + batch.places; job++) {
            bool begun = !job->child && next < batch.count;
            if (begun) {
                struct buffer room = {arena, job->output.ptr, 0, job->output.cap};
                *job = start(arena, &batch.programs[next], &batch.endings[next]);
                job->output = batch.done ? room : job->output;
                next++;
            }
            bool was_running = begun || job->child;
            busy |= job->child && advance(job);
            running |= job->child != NULL;
            if (was_running && !job->child && batch.done)
                batch.done(batch.context, (size_t)(job->program - batch.programs), job->ending);
        }
        if (running && !busy)
            os_sleep(TICK_MILLISECONDS);
    }
    if (held_here)
        os_release_interrupts();
}

struct ending *os_run_all(struct arena *arena, const struct program *programs, size_t count)
{
    struct ending *endings = arena_array(arena, struct ending, count);
    run_batch(arena,
              (struct batch){programs, endings, count, thread_capacity() < AT_ONCE ? thread_capacity() : AT_ONCE});
    return endings;
}

void os_run_many(struct arena *arena, const struct program *programs, size_t count,
                 void (*done)(void *context, size_t index, const struct ending *ending), void *context)
{
    run_batch(arena, (struct batch){programs, arena_array(arena, struct ending, count), count, WAITING_AT_ONCE, done,
                                    context});
}

struct ending os_run(struct arena *arena, const struct program *program)
{
    return *os_run_all(arena, program, 1);
}
