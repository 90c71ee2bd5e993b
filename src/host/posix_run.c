#include "host/posix.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>

static void end_with_parent(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}
#else
static void end_with_parent(void)
{
}
#endif

extern char **environ;

struct child {
    pid_t id;
    int input, output;
    enum streams streams;
    bool reads_us;
};

/* One that is ignored, as SIGHUP is under nohup, is left out: held, it would stay pending and be acted on. */
static sigset_t interrupts(void)
{
    static const int numbers[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGPIPE};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < countof(numbers); i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&set, numbers[i]);
    }
    return set;
}

static bool has_interrupt(const sigset_t *set)
{
    return sigismember(set, SIGINT) == 1 || sigismember(set, SIGQUIT) == 1 || sigismember(set, SIGTERM) == 1 ||
           sigismember(set, SIGHUP) == 1;
}

bool os_hold_interrupts(void)
{
    sigset_t held = interrupts(), before;
    sigprocmask(SIG_BLOCK, &held, &before);
    return !has_interrupt(&before);
}

bool os_interrupted(void)
{
    sigset_t pending;
    return sigpending(&pending) == 0 && has_interrupt(&pending);
}

void os_release_interrupts(void)
{
    sigset_t held = interrupts();
    fflush(NULL);
    sigprocmask(SIG_UNBLOCK, &held, NULL);
}

void os_sleep(unsigned milliseconds)
{
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000L}, NULL);
}

void os_end_by_signal(int number)
{
    sigset_t one;
    fflush(NULL);
    /* A core of ours would take the place of the other program's. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(number, SIG_DFL);
    sigemptyset(&one);
    sigaddset(&one, number);
    sigprocmask(SIG_UNBLOCK, &one, NULL);
    raise(number);
}

const char *os_signal_name(int number)
{
    return strsignal(number);
}

static char **terminated(struct arena *arena, names list)
{
    char **array = arena_array(arena, char *, list.len + 1);
    for (size_t i = 0; i < list.len; i++)
        array[i] = (char *)list.items[i];
    return array;
}

bool posix_pipe(int ends[2])
{
    return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 && fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

pid_t posix_start(struct arena *arena, const struct program *program, void (*prepare)(void *context), void *context,
                  struct ending *ending)
{
    char **arguments = terminated(arena, program->arguments), **environment = terminated(arena, program->environment);
    int report[2], error = 0;
    if (!posix_pipe(report)) {
        ending->problem = strerror(errno);
        return -1;
    }
    /* If our parent had it ignored, the child's status would be lost. */
    void (*on_child)(int) = signal(SIGCHLD, SIG_DFL);
    pid_t child = fork();
    if (!child) {
        signal(SIGCHLD, on_child);
        end_with_parent();
        prepare(context);
        environ = environment;
        if (!program->directory || chdir(program->directory) == 0)
            execvp(arguments[0], arguments);
        error = errno;
        _exit(write(report[1], &error, sizeof error) < 0 ? 126 : 127);
    }
    error = child < 0 ? errno : 0;
    close(report[1]);
    if (child > 0 && read(report[0], &error, sizeof error) > 0)
        waitpid(child, NULL, 0);
    close(report[0]);
    ending->problem = error ? strerror(error) : NULL;
    ending->status = error == EACCES ? 126 : 127;
    return error ? -1 : child;
}

void posix_take_status(int status, struct ending *ending)
{
    ending->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    ending->status = ending->signal ? 128 + ending->signal : WEXITSTATUS(status);
}

static void arrange_streams(void *context)
{
    const struct child *child = context;
    sigset_t held = interrupts();
    if (child->streams == STREAMS_SHOWN) {
        dup2(STDERR_FILENO, STDOUT_FILENO);
    } else if (child->streams == STREAMS_OVERHEARD) {
        dup2(child->output, STDERR_FILENO);
    } else {
        /* A session of its own keeps an interactive shell off our terminal, and lets us end all that it starts. */
        setsid();
        int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
        int self = child->reads_us ? open("/proc/self/exe", O_RDONLY | O_CLOEXEC) : -1;
        dup2(self < 0 ? nothing : self, STDIN_FILENO);
        dup2(child->output, STDOUT_FILENO);
        dup2(child->streams == STREAMS_ANSWER ? nothing : child->output, STDERR_FILENO);
    }
    sigprocmask(SIG_UNBLOCK, &held, NULL);
}

struct child *child_start(struct arena *arena, const struct program *program, struct ending *ending)
{
    struct child *child = arena_new(arena, struct child);
    int ends[2];
    if (!posix_pipe(ends)) {
        ending->problem = strerror(errno);
        return NULL;
    }
    *child =
        (struct child){.input = ends[0], .output = ends[1], .streams = program->streams, .reads_us = program->reads_us};
    fcntl(child->input, F_SETFL, O_NONBLOCK);
    child->id = posix_start(arena, program, arrange_streams, child, ending);
    close(child->output);
    if (child->id < 0)
        child_close(child);
    return child->id < 0 ? NULL : child;
}

size_t child_read(struct child *child, char *room, size_t size)
{
    ssize_t count = read(child->input, room, size);
    return count > 0 ? (size_t)count : 0;
}

bool child_ended(struct child *child, struct ending *ending)
{
    int status = 0;
    if (!waitpid(child->id, &status, WNOHANG))
        return false;
    if (child->streams < STREAMS_SHOWN)
        kill(-child->id, SIGKILL);
    posix_take_status(status, ending);
    return true;
}

void child_stop(struct child *child, bool gently)
{
    kill(gently ? child->id : -child->id, gently ? SIGTERM : SIGKILL);
}

void child_close(struct child *child)
{
    close(child->input);
}
