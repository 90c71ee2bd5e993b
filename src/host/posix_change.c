#include "host/change.h"

#include "host/program.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *failure(bool failed)
{
    return failed ? strerror(errno) : NULL;
}

/* `like` is the file whose mode and time it is to have, or NULL. */
static const char *write_whole(struct arena *arena, const char *path, struct str text, const struct stat *like)
{
    const char *temporary = text_format(arena, "%s" OS_TEMPORARY_SUFFIX, path);
    unlink(temporary);
    struct stat old;
    /* A private file stays private. */
    mode_t mode = stat(path, &old) == 0 ? 0644 & (old.st_mode | 0600) : 0644;
    int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    const char *problem = failure(file < 0);
    while (!problem && text.len) {
        ssize_t written = write(file, text.ptr, text.len);
        problem = failure(written < 0);
        text = str_drop(text, written < 0 ? 0 : (size_t)written);
    }
    if (!problem && like)
        problem =
            failure(fchmod(file, like->st_mode & 07777) < 0 ||
                    futimens(file, (struct timespec[]){{.tv_sec = like->st_atime}, {.tv_sec = like->st_mtime}}) < 0);
    problem = problem ? problem : failure(fsync(file) < 0 && errno != EINVAL);
    if (file >= 0 && close(file) < 0 && !problem)
        problem = failure(true);
    problem = problem ? problem : failure(rename(temporary, path) < 0);
    if (problem)
        unlink(temporary);
    return problem;
}

const char *os_write(struct arena *arena, const char *path, struct str text)
{
    return write_whole(arena, path, text, NULL);
}

static const char *copy_file(struct arena *arena, const char *from, const char *to)
{
    const char *target = os_link_target(arena, from);
    struct file_status status;
    struct stat like;
    struct str bytes;
    if (target)
        return os_remove(to) ? failure(true) : os_make_link(to, target);
    if (lstat(from, &like) < 0 || os_map(from, &bytes, &status))
        return failure(true);
    const char *problem = write_whole(arena, to, bytes, &like);
    os_unmap(bytes);
    return problem;
}

/* In a container, site-packages is often a volume, and bin is not. */
const char *os_move(struct arena *arena, const char *from, const char *to)
{
    const char *problem = rename(from, to) == 0 ? NULL : errno == EXDEV ? copy_file(arena, from, to) : failure(true);
    /* Renaming does nothing where both are links to one file. */
    return problem ? problem : os_remove(from);
}

const char *os_duplicate(struct arena *arena, const char *from, const char *to, bool may_copy)
{
    if (linkat(AT_FDCWD, from, AT_FDCWD, to, 0) == 0)
        return NULL;
    return may_copy ? copy_file(arena, from, to) : failure(true);
}

const char *os_set_mode(const char *path, uint32_t mode)
{
    return failure(chmod(path, (mode_t)mode) < 0);
}

void os_match_access(const char *directory)
{
    struct stat status;
    if (stat(directory, &status) == 0)
        umask((mode_t)((~status.st_mode & (S_IRWXG | S_IRWXO)) | S_IWOTH));
}

const char *os_make_directory(const char *path)
{
    return failure(mkdir(path, 0775) < 0 && errno != EEXIST);
}

const char *os_make_link(const char *path, const char *target)
{
    return failure(symlink(target, path) < 0);
}

const char *os_remove(const char *path)
{
    return failure(remove(path) < 0 && errno != ENOENT);
}

struct lock {
    int file;
};

/* Some network disks have no locks; there each write is still whole. */
struct lock *os_try_lock(struct arena *arena, const char *directory)
{
    struct lock *lock = arena_new(arena, struct lock);
    lock->file = open(directory, O_RDONLY | O_CLOEXEC);
    bool busy = lock->file >= 0 && flock(lock->file, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK;
    if (busy)
        os_unlock(lock);
    return busy ? NULL : lock;
}

void os_unlock(struct lock *lock)
{
    close(lock->file);
}

const char *os_temporary_directory(struct arena *arena)
{
    const char *base = getenv("TMPDIR");
    return mkdtemp((char *)text_format(arena, "%s/whyload-XXXXXX", base && *base == '/' ? base : "/tmp"));
}

const char *os_read_answer(struct arena *arena)
{
    char line[64];
    while (!poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 50))
        if (os_interrupted())
            return "";
    return text_copy(arena, str_trim(str_of(fgets(line, sizeof line, stdin) ? line : "")));
}
