#include "host/watch.h"

#ifdef WHYLOAD_WATCHER
#include "base/path.h"
#include "base/table.h"
#include "host/posix.h"
#include "host/watcher/fit.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>

enum { PIPE_SIZE = 1 << 20, LAUNCH_LIMIT = 64, LINGER_MILLISECONDS = 1000, READS_AT_ONCE = 64 };

/* A program that has been given the watcher and has not been heard from. */
struct launch {
    struct news news;
    char text[NEWS_LIMIT];
    long since;
};

struct watch {
    int library, pipe, gate;
    char unread[1 << 16];
    size_t unread_len;
    struct launch launches[LAUNCH_LIMIT];
    size_t next_launch;
    void (*hear)(void *context, const struct news *news);
    void *context;
};

static long milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static struct news news_in(struct str text)
{
    struct news_header header;
    memcpy(&header, text.ptr, sizeof header);
    struct news news = {(enum news_kind)header.kind, header.process, header.thread, {{0}}};
    text = str_drop(text, sizeof header);
    for (size_t i = 0; i < NEWS_FIELDS; i++)
        news.fields[i] = str_cut(&text, '\0');
    return news;
}

static struct launch *launch_at(struct watch *watch, size_t age)
{
    return &watch->launches[(watch->next_launch + LAUNCH_LIMIT - 1 - age) % LAUNCH_LIMIT];
}

/* With posix_spawn the process's number changes, so a launch is known by its path. */
static void take_news(struct watch *watch, struct str text)
{
    struct news news = news_in(text);
    if (news.kind == NEWS_LAUNCH) {
        struct launch *launch = &watch->launches[watch->next_launch++ % LAUNCH_LIMIT];
        launch->news = news_in((struct str){memcpy(launch->text, text.ptr, text.len), text.len});
        launch->since = milliseconds();
    } else if (news.kind != NEWS_BEGUN && news.kind != NEWS_CALLED_OFF) {
        watch->hear(watch->context, &news);
        return;
    }
    for (size_t age = 0; news.kind != NEWS_LAUNCH && age < LAUNCH_LIMIT; age++) {
        struct news *awaited = &launch_at(watch, age)->news;
        if (awaited->kind && str_eq(awaited->fields[0], news.fields[0])) {
            awaited->kind = 0;
            break;
        }
    }
}

static void drain(void *context)
{
    struct watch *watch = context;
    for (int reads = 0; reads < READS_AT_ONCE; reads++) {
        ssize_t count = read(watch->pipe, watch->unread + watch->unread_len, sizeof watch->unread - watch->unread_len);
        if (count <= 0)
            return;
        struct str rest = {watch->unread, watch->unread_len + (size_t)count};
        for (struct news_header header; rest.len >= sizeof header; rest = str_drop(rest, header.size)) {
            memcpy(&header, rest.ptr, sizeof header);
            if (header.size < sizeof header || header.size > NEWS_LIMIT)
                rest.len = 0;
            if (header.size > rest.len || !rest.len)
                break;
            take_news(watch, str_take(rest, header.size));
        }
        memmove(watch->unread, rest.ptr, watch->unread_len = rest.len);
    }
}

/* The loader finds the library, and the watcher the pipe, among our descriptors in /proc. Nothing is on any disk. */
static const char *open_watch(struct arena *arena, struct watch *watch)
{
    struct str code = embedded_bytes("watcher");
    struct watcher_address address = {.mark = WATCHER_MARK, .whyload = (uint32_t)getpid()};
    struct stat ours, seen;
    struct rlimit file_size;
    int ends[2];
    watch->library = (int)syscall(SYS_memfd_create, "whyload", MFD_CLOEXEC);
    if (watch->library < 0 || !posix_pipe(ends) || fstat(ends[0], &ours) || getrlimit(RLIMIT_FSIZE, &file_size) ||
        file_size.rlim_cur < code.len)
        return NULL;
    watch->pipe = ends[0];
    watch->gate = ends[1];
    fcntl(watch->pipe, F_SETFL, O_NONBLOCK);
    fcntl(watch->pipe, F_SETPIPE_SZ, PIPE_SIZE);
    address.inode = ours.st_ino;
    snprintf(address.library, sizeof address.library, "/proc/%d/fd/%d", getpid(), watch->library);
    snprintf(address.pipe, sizeof address.pipe, "/proc/%d/fd/%d", getpid(), watch->pipe);
    snprintf(address.gate, sizeof address.gate, "/proc/%d/fd/%d", getpid(), watch->gate);
    off_t place = str_find(code, WATCHER_MARK).ptr - code.ptr;
    if (write(watch->library, code.ptr, code.len) != (ssize_t)code.len ||
        pwrite(watch->library, &address, sizeof address, place) != sizeof address || stat(address.pipe, &seen) ||
        seen.st_ino != ours.st_ino)
        return NULL;
    int reopened = open(address.library, O_RDONLY | O_CLOEXEC);
    void *runnable = mmap(NULL, code.len, PROT_READ | PROT_EXEC, MAP_PRIVATE, reopened, 0);
    close(reopened);
    return runnable != MAP_FAILED && !munmap(runnable, code.len) ? text_copy(arena, str_of(address.library)) : NULL;
}

/* Gives the command's path if it can take the watcher. */
static const char *add_watcher(struct arena *arena, struct program *program, const char *library)
{
    names environment = {0};
    names_extend(arena, &environment, program->environment);
    vec_push(arena, &environment, NULL);
    char *const *entries = (char *const *)environment.items;
    const char **old = (const char **)entry_named(entries, "LD_PRELOAD="),
               *path = program_on_path(arena_alloc(arena, FIT_PATH_LIMIT, 1), program->arguments.items[0], entries);
    if (!path || !program_fits(program->directory ? path_join(arena, program->directory, path) : path, 0))
        return NULL;
    environment.len -= old != NULL;
    *(old ? old : &vec_last(environment)) =
        text_format(arena, "%s%s", old ? text_format(arena, "%s:", *old) : "LD_PRELOAD=", library);
    program->environment = environment;
    return path;
}

/* A job left in the background may be about to load the watcher from us, and its loader would complain. */
static void linger(struct watch *watch)
{
    close(watch->gate);
    for (bool awaited = true; awaited; os_sleep(awaited)) {
        drain(watch);
        awaited = false;
        for (const struct launch *launch = watch->launches; launch < watch->launches + LAUNCH_LIMIT; launch++)
            awaited |= launch->news.kind && milliseconds() - launch->since < LINGER_MILLISECONDS;
    }
}

bool os_can_watch(void)
{
    return !text_eq(getenv("WHYLOAD_WATCHER"), "0");
}

struct watched os_watch(struct arena *arena, struct program program,
                        void (*hear)(void *context, const struct news *news), void *context)
{
    struct watch *watch = arena_new(arena, struct watch);
    watch->pipe = -1;
    watch->hear = hear;
    watch->context = context;
    const char *library = open_watch(arena, watch), *path = library ? add_watcher(arena, &program, library) : NULL;
    if (path)
        watch->launches[watch->next_launch++].news = (struct news){NEWS_LAUNCH, .fields = {str_of(path)}};
    struct watched result = {.ending = os_pass_through(arena, &program, drain, watch), .heard = path != NULL};
    if (path)
        linger(watch);
    for (size_t age = LAUNCH_LIMIT; age--;)
        result.unstarted = launch_at(watch, age)->news.kind ? launch_at(watch, age)->news : result.unstarted;
    return result;
}
#else
bool os_can_watch(void)
{
    return false;
}

struct watched os_watch(struct arena *arena, struct program program,
                        void (*hear)(void *context, const struct news *news), void *context)
{
    return (struct watched){.ending.problem = "it cannot be watched on this system"};
}
#endif
