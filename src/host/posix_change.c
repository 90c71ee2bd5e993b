#include "host/change.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LOCK_SECONDS = 600 };

static const char *failure(bool failed)
{
    return failed ? strerror(errno) : NULL;
}

const char *os_write(struct arena *arena, const char *path, struct str text)
{
    const char *temporary = text_format(arena, "%s" OS_TEMPORARY_SUFFIX, path);
    unlink(temporary);
    int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    const char *problem = failure(file < 0);
    while (!problem && text.len) {
        ssize_t written = write(file, text.ptr, text.len);
        problem = failure(written < 0);
        text = str_drop(text, written < 0 ? 0 : (size_t)written);
    }
    problem = problem ? problem : failure(fsync(file) < 0 && errno != EINVAL);
    if (file >= 0 && close(file) < 0 && !problem)
        problem = failure(true);
    problem = problem ? problem : failure(rename(temporary, path) < 0);
    if (problem)
        unlink(temporary);
    return problem;
}

const char *os_make_folder(const char *path)
{
    return failure(mkdir(path, 0755) < 0 && errno != EEXIST);
}

const char *os_make_link(const char *path, const char *target)
{
    return failure(symlink(target, path) < 0);
}

const char *os_remove(const char *path)
{
    return failure(remove(path) < 0 && errno != ENOENT);
}

/* Some network disks have no locks; there each write is still whole. */
const char *os_lock(const char *folder)
{
    int file = open(folder, O_RDONLY | O_CLOEXEC);
    for (int tenths = 0; file >= 0 && flock(file, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK; tenths++) {
        if (tenths == 10 * LOCK_SECONDS)
            return "another whyload is changing this environment";
        usleep(100000);
    }
    return NULL;
}

const char *os_temporary_folder(struct arena *arena)
{
    const char *base = getenv("TMPDIR");
    return mkdtemp((char *)text_format(arena, "%s/whyload-XXXXXX", base && *base == '/' ? base : "/tmp"));
}

const char *os_read_answer(struct arena *arena)
{
    char line[64];
    return text_copy(arena, str_trim(str_of(fgets(line, sizeof line, stdin) ? line : "")));
}
