#include "host/change.h"
#include "host/win32.h"

#include <stdio.h>
#include <stdlib.h>

enum { TICK_MILLISECONDS = 10 };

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

static STARTUPINFOW choose_streams(enum streams streams, HANDLE pipe)
{
    bool captured = streams == STREAMS_CAPTURED;
    HANDLE nothing = CreateFileW(L"NUL", GENERIC_READ, SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL);
    HANDLE output = GetStdHandle(streams == STREAMS_SHOWN ? STD_ERROR_HANDLE : STD_OUTPUT_HANDLE);
    STARTUPINFOW startup = {
        .cb = sizeof startup,
        .dwFlags = STARTF_USESTDHANDLES,
        .hStdInput = inheritable(captured ? nothing : GetStdHandle(STD_INPUT_HANDLE)),
        .hStdOutput = inheritable(captured ? pipe : output),
        .hStdError = inheritable(captured || streams == STREAMS_WATCHED ? pipe : GetStdHandle(STD_ERROR_HANDLE)),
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
    const wchar_t *folder =
        program->folder ? win32_wide(arena, str_of(win32_native_path(arena, program->folder))) : NULL;
    DWORD flags = CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT |
                  (program->streams == STREAMS_CAPTURED ? 0 : CREATE_DEFAULT_ERROR_MODE);
    STARTUPINFOW startup = choose_streams(program->streams, pipe);
    bool started =
        CreateProcessW(win32_wide(arena, str_of(command.application)), win32_wide(arena, str_of(command.text)), NULL,
                       NULL, TRUE, flags, environment_block(arena, program->environment), folder, &startup, child);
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

static bool take_output(const struct program *program, HANDLE input, struct buffer *kept, ULONGLONG *started)
{
    char chunk[1 << 16];
    DWORD count;
    if (!PeekNamedPipe(input, NULL, 0, NULL, &count, NULL) || !count ||
        !ReadFile(input, chunk, sizeof chunk, &count, NULL))
        return false;
    if (program_take_output(program, kept, (struct str){chunk, count}))
        *started = GetTickCount64();
    return true;
}

static void watch(struct arena *arena, const struct program *program, HANDLE child, HANDLE input, struct ending *ending)
{
    struct buffer kept = {.arena = arena};
    ULONGLONG started = GetTickCount64();
    DWORD status = 1;
    while (WaitForSingleObject(child, take_output(program, input, &kept, &started) ? 0 : TICK_MILLISECONDS) ==
           WAIT_TIMEOUT) {
        if (program->seconds && GetTickCount64() - started > program->seconds * 1000ULL) {
            ending->timed_out = true;
            TerminateProcess(child, 1);
        }
    }
    for (int turns = 0; turns < 256 && take_output(program, input, &kept, &started);)
        turns++;
    GetExitCodeProcess(child, &status);
    /* What stands for a signal here is an exception that nothing handled; its code becomes the exit status. */
    ending->status = (int)status;
    ending->signal = status >> 28 == 0xC ? (int)status : 0;
    ending->output = (struct str){kept.ptr, kept.len};
}

/* The console sends Ctrl+C to the child as well, and it is for the child to answer. */
static BOOL WINAPI leave_to_child(DWORD event)
{
    return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
}

struct ending os_run(struct arena *arena, const struct program *program)
{
    struct ending ending = {.status = 127};
    PROCESS_INFORMATION child = {0};
    HANDLE input, output;
    if (!CreatePipe(&input, &output, NULL, 1 << 20))
        return (struct ending){.problem = win32_error_text(GetLastError()), .status = 127};
    fflush(NULL);
    ending.problem = start(arena, program, output, &child);
    CloseHandle(output);
    if (!ending.problem) {
        HANDLE job = program->streams == STREAMS_CAPTURED ? confine(child.hProcess) : NULL;
        if (!job)
            SetConsoleCtrlHandler(leave_to_child, TRUE);
        ResumeThread(child.hThread);
        watch(arena, program, child.hProcess, input, &ending);
        if (job)
            CloseHandle(job);
        else
            SetConsoleCtrlHandler(leave_to_child, FALSE);
        CloseHandle(child.hThread);
        CloseHandle(child.hProcess);
    }
    CloseHandle(input);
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
