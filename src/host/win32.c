/* This process on Windows: its console, arguments and variables. */
#include "host/win32.h"

#include "host/window.h"

#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

/* The C runtime's own splitter, which no header declares. CommandLineToArgvW would load the whole desktop shell. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
int __wgetmainargs(int *argc, wchar_t ***argv, wchar_t ***environment, int expand_wildcards, int *new_mode);

/* The console outlives us and must get its code page back. Neither kind of exit handler takes an argument. */
static UINT output_page;

static void restore_console(void)
{
    fflush(stdout);
    SetConsoleOutputCP(output_page);
}

static BOOL WINAPI restore_when_interrupted(DWORD event)
{
    restore_console();
    return FALSE;
}

void os_start(void)
{
    /* No dialog for an empty drive, nor for a DLL that a trial cannot load. */
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    output_page = GetConsoleOutputCP();
    if (!output_page)
        return;
    atexit(restore_console);
    SetConsoleCtrlHandler(restore_when_interrupted, TRUE);
    SetConsoleOutputCP(CP_UTF8);
    /* Written byte by byte, a character would reach the console in pieces. */
    setvbuf(stdout, NULL, _IOFBF, 1 << 16);
}

names os_arguments(struct arena *arena, int argc, char **argv)
{
    names arguments = {0};
    wchar_t **wide = NULL, **environment;
    __wgetmainargs(&argc, &wide, &environment, 0, &(int){0});
    for (int i = 1; wide && i < argc; i++)
        vec_push(arena, &arguments, win32_narrow(arena, wide[i]));
    return arguments;
}

uint32_t os_user(void)
{
    return 0;
}

bool os_input_is_terminal(void)
{
    DWORD mode;
    return GetConsoleMode(GetStdHandle(STD_INPUT_HANDLE), &mode) || os_has_own_window();
}

bool os_errors_go_to_terminal(void)
{
    DWORD mode;
    return GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode);
}

const char *os_working_directory(struct arena *arena)
{
    struct wide_path directory;
    return GetCurrentDirectoryW(WIDE_PATH_LIMIT, directory.text) ? win32_internal_path(arena, directory.text) : NULL;
}

/* Entries that begin with `=` are cmd's notes of each drive's directory. */
names os_environment(struct arena *arena)
{
    names variables = {0};
    wchar_t *block = GetEnvironmentStringsW();
    for (const wchar_t *entry = block; entry && *entry; entry += wcslen(entry) + 1)
        if (*entry != L'=')
            vec_push(arena, &variables, win32_narrow(arena, entry));
    FreeEnvironmentStringsW(block);
    return variables;
}

/* A width invites colour, so a console that would show escape codes as text counts as none. */
size_t os_terminal_width(void)
{
    HANDLE output = GetStdHandle(STD_OUTPUT_HANDLE);
    CONSOLE_SCREEN_BUFFER_INFO screen;
    DWORD mode;
    if (!GetConsoleMode(output, &mode) || !SetConsoleMode(output, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING))
        return 0;
    return GetConsoleScreenBufferInfo(output, &screen) ? (size_t)(screen.srWindow.Right - screen.srWindow.Left + 1)
                                                       : 80;
}
