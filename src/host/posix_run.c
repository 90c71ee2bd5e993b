#include "host/change.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { TICK_MILLISECONDS = 20 };

extern char **environ;

static char **terminated(struct arena *arena, names list)
{
    char **array = arena_array(arena, char *, list.len + 1);
    for (size_t i = 0; i < list.len; i++)
        array[i] = (char *)list.items[i];
    return array;
}

static void become(struct arena *arena, const struct program *program, int output, int report)
{
    if (program->streams == STREAMS_CAPTURED) {
        /* A session of its own keeps an interactive shell off our terminal, and lets us end all that it starts. */
        setsid();
        dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
        dup2(output, STDOUT_FILENO);
    }
    if (program->streams == STREAMS_CAPTURED || program->streams == STREAMS_WATCHED)
        dup2(output, STDERR_FILENO);
    if (program->streams == STREAMS_SHOWN)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    environ = terminated(arena, program->environment);
    if (!program->folder || chdir(program->folder) == 0)
        execvp(program->arguments.items[0], terminated(arena, program->arguments));
    int error = errno;
    _exit(write(report, &error, sizeof error) < 0 ? 126 : 127);
}

static bool take_output(const struct program *program, int input, struct buffer *kept, time_t *started)
{
    char chunk[1 << 16];
    ssize_t count = read(input, chunk, sizeof chunk);
    if (count <= 0)
        return count < 0 && errno == EINTR;
    if (program_take_output(program, kept, (struct str){chunk, (size_t)count}))
        *started = time(NULL);
    return true;
}

/* The terminal sends its signals to the child as well; those sent to us alone are passed on. */
static void pass_signals(const struct program *program, pid_t child, const sigset_t *held)
{
    sigset_t pending;
    sigpending(&pending);
    for (int number = 1; number < NSIG; number++) {
        sigset_t one;
        int taken;
        if (sigismember(held, number) != 1 || sigismember(&pending, number) != 1)
            continue;
        sigemptyset(&one);
        sigaddset(&one, number);
        sigwait(&one, &taken);
        bool from_terminal = (number == SIGINT || number == SIGQUIT) && tcgetpgrp(STDIN_FILENO) == getpgrp();
        if (program->streams == STREAMS_CAPTURED) {
            kill(-child, SIGKILL);
            os_end_by_signal(number);
        } else if (!from_terminal) {
            kill(child, number);
        }
    }
}

static void watch(struct arena *arena, const struct program *program, pid_t child, int input, const sigset_t *held,
                  struct ending *ending)
{
    struct buffer kept = {.arena = arena};
    struct pollfd source = {.fd = input, .events = POLLIN};
    time_t started = time(NULL);
    int status = 0;
    for (bool running = true; running;) {
        if (poll(&source, 1, source.fd < 0 ? TICK_MILLISECONDS / 4 : TICK_MILLISECONDS) > 0 &&
            !take_output(program, input, &kept, &started))
            source.fd = -1;
        pass_signals(program, child, held);
        if (program->seconds && time(NULL) - started > (time_t)program->seconds) {
            ending->timed_out = true;
            kill(-child, SIGKILL);
        }
        running = waitpid(child, &status, WNOHANG) == 0;
    }
    if (program->streams == STREAMS_CAPTURED)
        kill(-child, SIGKILL);
    for (int turns = 0;
         turns < 256 && source.fd >= 0 && poll(&source, 1, 0) > 0 && take_output(program, input, &kept, &started);)
        turns++;
    ending->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    ending->status = ending->signal ? 128 + ending->signal : WEXITSTATUS(status);
    ending->output = (struct str){kept.ptr, kept.len};
}

static bool open_pipe(int ends[2])
{
    return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 && fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

/* As SIGHUP is under nohup. Blocking it would keep it pending, and we would then act on it. */
static bool is_ignored(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

struct ending os_run(struct arena *arena, const struct program *program)
{
    static const int passed[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};
    struct ending ending = {.status = 127};
    int output[2], report[2], error = 0;
    sigset_t held, before;
    sigemptyset(&held);
    for (size_t i = 0; i < countof(passed); i++)
        if (!is_ignored(passed[i]))
            sigaddset(&held, passed[i]);
    signal(SIGCHLD, SIG_DFL); /* if our parent had it ignored, the child's status would be lost */
    if (!open_pipe(output) || !open_pipe(report))
        return (struct ending){.problem = strerror(errno), .status = 127};
    fflush(NULL);
    sigprocmask(SIG_BLOCK, &held, &before);
    pid_t child = fork();
    if (!child) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        become(arena, program, output[1], report[1]);
    }
    error = child < 0 ? errno : 0;
    close(output[1]);
    close(report[1]);
    if (child > 0 && read(report[0], &error, sizeof error) <= 0)
        error = 0;
    if (child > 0)
        watch(arena, program, child, output[0], &held, &ending);
    ending.problem = error ? strerror(error) : NULL;
    close(output[0]);
    close(report[0]);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return ending;
}

void os_end_by_signal(int number)
{
    sigset_t all;
    fflush(NULL);
    signal(number, SIG_DFL);
    sigfillset(&all);
    sigprocmask(SIG_UNBLOCK, &all, NULL);
    raise(number);
}

const char *os_signal_name(int number)
{
    return strsignal(number);
}
