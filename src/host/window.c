#include "host/window.h"

#include <stdlib.h>

static bool is_said_to_have_window(void)
{
    return text_eq(getenv("WHYLOAD_WINDOW"), "1");
}

#ifdef _WIN32
#include "host/win32.h"

const char *os_own_program(struct arena *arena)
{
    struct wide_path path;
    return GetModuleFileNameW(NULL, path.text, WIDE_PATH_LIMIT) ? win32_internal_path(arena, path.text) : NULL;
}

/* A program that reads our output may have given us a hidden console. */
bool os_has_own_window(void)
{
    DWORD processes[2], mode;
    return is_said_to_have_window() || (GetConsoleProcessList(processes, countof(processes)) == 1 &&
                                        GetConsoleMode(GetStdHandle(STD_INPUT_HANDLE), &mode) &&
                                        GetConsoleMode(GetStdHandle(STD_OUTPUT_HANDLE), &mode));
}
#else
#include "host/os.h"

#ifdef __APPLE__
#include <mach-o/dyld.h>

const char *os_own_program(struct arena *arena)
{
    char path[4096], real[4096];
    uint32_t size = sizeof path;
    return !_NSGetExecutablePath(path, &size) && realpath(path, real) ? text_copy(arena, str_of(real)) : NULL;
}
#else
const char *os_own_program(struct arena *arena)
{
    return os_link_target(arena, "/proc/self/exe");
}
#endif

bool os_has_own_window(void)
{
    return is_said_to_have_window();
}
#endif
