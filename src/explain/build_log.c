#include "explain/build_log.h"

#include "base/vec.h"
#include "explain/decode.h"

enum { LONGEST_HALF = 240 };

static bool has_any(struct str line, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (str_has(line, texts[i]))
            return true;
    return false;
}

/* As GCC, Clang, nvcc, MSVC, CMake, Cargo, setuptools and Python word theirs. */
static bool is_real_error(struct str line)
{
    static const char *const marks[] = {"error: ",          "error : ",  ": error C",  "error LNK", "fatal error",
                                        "CMake Error",      "error[E",   "Error: ",    "[Errno ",   "error D8",
                                        " setup command: ", ": ERROR: ", " fatal   : "};
    static const char *const echoes[] = {"subprocess-exited",
                                         "generation-failed",
                                         "legacy-install",
                                         "failed-wheel",
                                         "error: command ",
                                         "error: Command ",
                                         "CalledProcessError",
                                         "Error compiling objects",
                                         "Failed to build",
                                         "Failed to prepare distributions",
                                         "ld returned",
                                         "arning",
                                         "WARNING",
                                         "raise ",
                                         "except ",
                                         "Retrying ("};
    return has_any(line, marks, countof(marks)) && !has_any(line, echoes, countof(echoes));
}

static size_t end_of_line(struct str text, size_t at)
{
    for (size_t most = LONGEST_HALF; at < text.len && most && !is_break(text.ptr[at]); most--)
        at++;
    return at;
}

struct str build_log_error(struct str text, size_t from, size_t to)
{
    for (size_t at = from; at < to; at++) {
        struct str word = str_find(str_drop(str_take(text, to + 1), at), "rr");
        if (!word.len)
            break;
        at = (size_t)(word.ptr - text.ptr);
        if (!str_starts(str_drop(text, at), "rror") && !str_starts(str_drop(text, at), "rrno"))
            continue;
        size_t start = at, end = end_of_line(text, at);
        while (start && at - start < LONGEST_HALF && !is_break(text.ptr[start - 1]))
            start--;
        struct str line = {text.ptr + start, end - start};
        if (is_real_error(line)) {
            /* CMake gives the place, and the reason on the next line. */
            if (str_ends(str_trim(line), ":") && end < text.len)
                line.len = end_of_line(text, end + 1) - start;
            return line;
        }
        at = end;
    }
    return (struct str){0};
}
