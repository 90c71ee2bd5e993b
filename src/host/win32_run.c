#include "host/program.h"
#include "host/win32.h"

#include <stdio.h>
#include <stdlib.h>

enum { TICK_MILLISECONDS = 10 };

struct child {
    HANDLE process, input, job;
};

static bool same_name(const char *variable, const char *other)
{
    return !_strnicmp(variable, other, strcspn(variable, "=") + 1);
}

static const char *find_variable(names variables, const char *like)
{
    const char *found = NULL;
    vec_each (variable, variables)
        found = same_name(like, *variable) ? *variable : found;
    return found;
}

static int compare_variables(const void *a, const void *b)
{
    return _stricmp(*(const char *const *)a, *(const char *const *)b);
}

/* Names have no case, so the last spelling wins. Without SystemRoot, Python cannot even seed its hashes. */
static wchar_t *environment_block(struct arena *arena, names given)
{
    names variables = {0};
    const char *system_root = find_variable(os_environment(arena), "SystemRoot=");
    if (system_root && !find_variable(given, system_root))
        vec_push(arena, &variables, system_root);
    for (size_t i = 0; i < given.len; i++) {
        struct str value = str_of(given.items[i]), name = str_cut(&value, '=');
        if (!find_variable((names){given.items + i + 1, given.len - i - 1, 0}, given.items[i]))
            vec_push(arena, &variables,
                     text_concat(arena, name, "=", str_of(win32_native_word(arena, text_copy(arena, value)))));
    }
    if (variables.len)
        qsort(variables.items, variables.len, sizeof *variables.items, compare_variables);
    struct buffer block = {.arena = arena};
    vec_each (variable, variables)
        buffer_add(&block, (struct str){*variable, strlen(*variable) + 1});
    buffer_put(&block, '\0');
    return win32_wide(arena, (struct str){block.ptr, block.len});
}

static HANDLE inheritable(HANDLE handle)
{
    HANDLE self = GetCurrentProcess(), copy = NULL;
    return DuplicateHandle(self, handle, self, &copy, 0, TRUE, DUPLICATE_SAME_ACCESS) ? copy : NULL;
}

/* Without a `pipe`, all three are ours. */
static STARTUPINFOW choose_streams(enum streams streams, HANDLE pipe)
{
    bool kept = pipe && streams < STREAMS_SHOWN, overheard = streams == STREAMS_OVERHEARD;
    HANDLE nothing = CreateFileW(L"NUL", GENERIC_READ | GENERIC_WRITE, SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL);
    HANDLE errors = !kept && !overheard ? GetStdHandle(STD_ERROR_HANDLE) : streams == STREAMS_ANSWER ? nothing : pipe;
    STARTUPINFOW startup = {
        .cb = sizeof startup,
        .dwFlags = STARTF_USESTDHANDLES,
        .hStdInput = inheritable(kept ? nothing : GetStdHandle(STD_INPUT_HANDLE)),
        .hStdOutput =
            inheritable(kept ? pipe : GetStdHandle(pipe && !overheard ? STD_ERROR_HANDLE : STD_OUTPUT_HANDLE)),
        .hStdError = inheritable(errors),
    };
    CloseHandle(nothing);
    return startup;
}

/* It starts suspended, so that it is in the job before it can start anything else. */
static const char *start(struct arena *arena, const struct program *program, HANDLE pipe, PROCESS_INFORMATION *child)
{
    const char *path = find_variable(program->environment, "PATH=");
    path = path ? path : find_variable(os_environment(arena), "PATH=");
    struct command_line command = win32_command_line(arena, program->arguments, path ? path + strlen("PATH=") : "");
    if (command.problem)
        return command.problem;
    const wchar_t *directory =
        program->directory ? win32_wide(arena, str_of(win32_native_path(arena, program->directory))) : NULL;
    DWORD flags = CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | (pipe ? 0 : CREATE_DEFAULT_ERROR_MODE);
    STARTUPINFOW startup = choose_streams(program->streams, pipe);
    bool started =
        CreateProcessW(win32_wide(arena, str_of(command.application)), win32_wide(arena, str_of(command.text)), NULL,
                       NULL, TRUE, flags, environment_block(arena, program->environment), directory, &startup, child);
    const char *problem = started ? NULL : win32_error_text(GetLastError());
    CloseHandle(startup.hStdInput);
    CloseHandle(startup.hStdOutput);
    CloseHandle(startup.hStdError);
    return problem;
}

/* Closing the job, also by our own end, ends all that the child has started. */
static HANDLE confine(HANDLE process)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                                       JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION};
    HANDLE job = CreateJobObjectW(NULL, NULL);
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    AssignProcessToJobObject(job, process);
    return job;
}

struct child *child_start(struct arena *arena, const struct program *program, struct ending *ending)
{
    struct child *child = arena_new(arena, struct child);
    PROCESS_INFORMATION started;
    HANDLE output;
    if (!CreatePipe(&child->input, &output, NULL, 1 << 20)) {
        ending->problem = win32_error_text(GetLastError());
        return NULL;
    }
    ending->problem = start(arena, program, output, &started);
    CloseHandle(output);
    if (ending->problem) {
        CloseHandle(child->input);
        return NULL;
    }
    child->process = started.hProcess;
    child->job = confine(child->process);
    ResumeThread(started.hThread);
    CloseHandle(started.hThread);
    return child;
}

size_t child_read(struct child *child, char *room, size_t size)
{
    DWORD count;
    return PeekNamedPipe(child->input, NULL, 0, NULL, &count, NULL) && count &&
                   ReadFile(child->input, room, (DWORD)size, &count, NULL)
               ? count
               : 0;
}

/* What stands for a signal here is an exception that nothing handled; its code becomes the exit status. */
bool child_ended(struct child *child, struct ending *ending)
{
    DWORD status = 1;
    if (WaitForSingleObject(child->process, 0) == WAIT_TIMEOUT)
        return false;
    GetExitCodeProcess(child->process, &status);
    ending->status = (int)status;
    ending->signal = status >> 28 == 0xC ? (int)status : 0;
    return true;
}

void child_stop(struct child *child, bool gently)
{
    TerminateProcess(child->process, 1);
}

void child_close(struct child *child)
{
    CloseHandle(child->job);
    CloseHandle(child->process);
    CloseHandle(child->input);
}

/* A console's handler is given no context, so it finds this by its name. */
static HANDLE interrupt_event(bool create)
{
    char name[48];
    snprintf(name, sizeof name, "whyload-interrupt-%lu", GetCurrentProcessId());
    return create ? CreateEventA(NULL, TRUE, FALSE, name) : OpenEventA(EVENT_ALL_ACCESS, FALSE, name);
}

static BOOL WINAPI note_interrupt(DWORD event)
{
    HANDLE noted = interrupt_event(false);
    SetEvent(noted);
    CloseHandle(noted);
    return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
}

bool os_hold_interrupts(void)
{
    /* Removing the handler is the only way to ask whether it is there. */
    bool held = SetConsoleCtrlHandler(note_interrupt, FALSE);
    SetConsoleCtrlHandler(note_interrupt, TRUE);
    if (!held)
        interrupt_event(true);
    return !held;
}

bool os_interrupted(void)
{
    HANDLE noted = interrupt_event(false);
    bool set = noted && WaitForSingleObject(noted, 0) == WAIT_OBJECT_0;
    if (noted)
        CloseHandle(noted);
    return set;
}

void os_release_interrupts(void)
{
    SetConsoleCtrlHandler(note_interrupt, FALSE);
    if (os_interrupted())
        os_end_by_signal((int)CONTROL_C_EXIT);
}

void os_sleep(unsigned milliseconds)
{
    Sleep(milliseconds);
}

/* The console sends Ctrl+C to the command as well, and it is for the command to answer. */
struct ending os_pass_through(struct arena *arena, const struct program *program, void (*tick)(void *context),
                              void *context)
{
    PROCESS_INFORMATION started;
    fflush(NULL);
    struct ending ending = {.problem = start(arena, program, NULL, &started), .status = 127};
    if (ending.problem)
        return ending;
    os_hold_interrupts();
    ResumeThread(started.hThread);
    for (struct child child = {.process = started.hProcess}; !child_ended(&child, &ending); Sleep(TICK_MILLISECONDS))
        tick(context);
    return ending;
}

void os_end_by_signal(int code)
{
    exit(code);
}

const char *os_signal_name(int code)
{
    switch ((DWORD)code) {
    case 0xC0000005: return "Access violation (0xC0000005)";
    case 0xC000001D: return "Illegal instruction (0xC000001D)";
    case 0xC000007B: return "A DLL is damaged or for another processor (0xC000007B)";
    case 0xC00000FD: return "Stack overflow (0xC00000FD)";
    case 0xC0000135: return "A DLL was not found (0xC0000135)";
    case 0xC0000139: return "A DLL lacks a function (0xC0000139)";
    case 0xC000013A: return "Interrupted (0xC000013A)";
    case 0xC0000142: return "A DLL failed to initialise (0xC0000142)";
    case 0xC0000374: return "Heap corruption (0xC0000374)";
    case 0xC0000409: return "Aborted (0xC0000409)";
    case 0xC06D007E: return "A delay-loaded DLL was not found (0xC06D007E)";
    case 0xC06D007F: return "A delay-loaded DLL lacks a function (0xC06D007F)";
    default: return "Unhandled exception";
    }
}
