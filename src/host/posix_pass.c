/* Standing between a command and whoever started us, unseen by either. */
#include "host/posix.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>

/* So that `pkill whyload` does not look like a signal to the group. */
static void take_another_name(void)
{
    prctl(PR_SET_NAME, "(bystander)");
}
#else
static void take_another_name(void)
{
}
#endif

enum { TICK_MILLISECONDS = 5, SETTLE_MILLISECONDS = 20 };

/*
 * A signal sent to our whole group, by the terminal or a scheduler, reaches the command by itself, and one sent to us
 * alone must be passed on. Nothing in a signal says which it is. So an idle process of ours stands in the group, and is
 * asked whether it got the signal too.
 */
struct bystander {
    pid_t id;
    int ask, hear;
};

static bool take_pending(int number)
{
    sigset_t pending, one;
    int taken;
    sigemptyset(&one);
    sigaddset(&one, number);
    return sigpending(&pending) == 0 && sigismember(&pending, number) == 1 && sigwait(&one, &taken) == 0;
}

/* Whoever reads from the command, or writes to it, must see it close its end. Ours are marked close-on-exec. */
static void close_inherited(struct arena *arena, bool errors_too)
{
    os_entries open_ones = {0};
    os_list(arena, "/dev/fd/", SIZE_MAX, &open_ones);
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    vec_each (entry, open_ones) {
        int file = (int)strtol(entry->name, NULL, 10);
        if (fcntl(file, F_GETFD) == 0 && (file != STDERR_FILENO || errors_too))
            dup2(nothing, file);
    }
    close(nothing);
}

static struct bystander start_bystander(struct arena *arena)
{
    int questions[2], answers[2];
    if (!posix_pipe(questions) || !posix_pipe(answers))
        return (struct bystander){-1, -1, -1};
    pid_t id = fork();
    if (!id) {
        take_another_name();
        close(questions[1]);
        close_inherited(arena, true);
        for (unsigned char number; read(questions[0], &number, 1) == 1;)
            if (write(answers[1], &(bool){take_pending(number)}, 1) != 1)
                break;
        _exit(0);
    }
    close(questions[0]);
    close(answers[1]);
    return (struct bystander){id, questions[1], answers[0]};
}

/* A scheduler signals a job's processes one by one, so the bystander may get its signal a moment later. */
static bool group_got(const struct bystander *bystander, int number)
{
    bool got = false;
    for (int tries = 0; tries < 2 && !got && bystander->id > 0; tries++) {
        os_sleep(tries * SETTLE_MILLISECONDS);
        kill(bystander->id, SIGCONT);
        if (write(bystander->ask, &(unsigned char){(unsigned char)number}, 1) != 1 ||
            read(bystander->hear, &got, 1) != 1)
            return false;
    }
    return got;
}

/* True if one of them asks us to stop. */
static bool pass_signals(const struct bystander *bystander, pid_t command)
{
    sigset_t pending;
    bool stops = false;
    sigpending(&pending);
    for (int number = 1; number < NSIG; number++) {
        if (sigismember(&pending, number) != 1 || !take_pending(number) || number == SIGCHLD)
            continue;
        stops |= number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
        if (number == SIGCONT || !group_got(bystander, number) || getpgid(command) != getpgrp())
            kill(command, number);
    }
    return stops;
}

static void restore_mask(void *before)
{
    sigprocmask(SIG_SETMASK, before, NULL);
}

/* As the first process of a container we are given every orphan, so any child is waited for. */
static int wait_for(pid_t command, const struct bystander *bystander, void (*tick)(void *context), void *context)
{
    for (bool asked_to_stop = false;;) {
        int status = 0;
        tick(context);
        asked_to_stop |= pass_signals(bystander, command);
        pid_t changed = waitpid(-1, &status, WNOHANG | WUNTRACED);
        if (changed < 0 || (changed == command && !WIFSTOPPED(status)))
            return status;
        /* The shell is to see the job stop when the command does. */
        if (changed == command && asked_to_stop) {
            asked_to_stop = false;
            raise(SIGSTOP);
        }
        if (!changed)
            os_sleep(TICK_MILLISECONDS);
    }
}

struct ending os_pass_through(struct arena *arena, const struct program *program, void (*tick)(void *context),
                              void *context)
{
    struct ending ending = {0};
    sigset_t all, before;
    sigfillset(&all);
    fflush(NULL);
    sigprocmask(SIG_BLOCK, &all, &before);
    struct bystander bystander = start_bystander(arena);
    pid_t command = posix_start(arena, program, restore_mask, &before, &ending);
    close_inherited(arena, false);
    if (command > 0)
        posix_take_status(wait_for(command, &bystander, tick, context), &ending);
    if (bystander.id > 0 && kill(bystander.id, SIGKILL) == 0)
        waitpid(bystander.id, NULL, 0);
    /* The status is settled, and no late signal or closed pipe is to change it. Only memory faults stay as they were.
     */
    sigemptyset(&all);
    sigaddset(&all, SIGBUS);
    sigprocmask(SIG_UNBLOCK, &all, NULL);
    return ending;
}
