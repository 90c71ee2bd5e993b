/* The pipe is opened for each piece of news and closed again, so the process is left with no descriptor of ours. */
#include "host/watcher/watcher.h"

struct watcher_address address = {.mark = WATCHER_MARK};

/* Once whyload has gone, another process may have its number. access() judges as the next program will be judged. */
long news_open(const char *path)
{
    struct stat status;
    if (syscall(SYS_faccessat, AT_FDCWD, path, W_OK) || syscall(SYS_newfstatat, AT_FDCWD, path, &status, 0) ||
        !S_ISFIFO(status.st_mode) || status.st_ino != address.inode)
        return -1;
    /* As a reader too we can get no SIGPIPE, and a full pipe loses news rather than hold the program up. */
    return syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
}

bool news_write(long pipe, enum news_kind kind, uint32_t thread, const char *const *fields)
{
    char room[NEWS_LIMIT];
    size_t size = sizeof(struct news_header);
    for (size_t i = 0; i < NEWS_FIELDS; i++) {
        size_t len = fields[i] ? strlen(fields[i]) : 0;
        len = size + len + NEWS_FIELDS > sizeof room ? 0 : len;
        memcpy(room + size, fields[i] ? fields[i] : "", len);
        room[size + len] = '\0';
        size += len + 1;
    }
    struct news_header header = {(uint32_t)size, kind, (uint32_t)syscall(SYS_getpid),
                                 thread ? thread : (uint32_t)syscall(SYS_gettid)};
    memcpy(room, &header, sizeof header);
    return pipe >= 0 && syscall(SYS_write, pipe, room, size) == (long)size;
}

bool news_tell(const char *path, enum news_kind kind, const char *first)
{
    long pipe = news_open(path);
    bool told = news_write(pipe, kind, 0, (const char *[NEWS_FIELDS]){first});
    if (pipe >= 0)
        syscall(SYS_close, pipe);
    return told;
}

bool news_of_program(long pipe, enum news_kind kind, const char *path, char *const *environment, const char *last)
{
    char directory[FIT_PATH_LIMIT];
    char *const *search = entry_named(environment, "LD_LIBRARY_PATH=");
    const char *fields[] = {path, syscall(SYS_getcwd, directory, sizeof directory) > 0 ? directory : NULL,
                            search ? *search : "LD_LIBRARY_PATH=", last};
    return news_write(pipe, kind, 0, fields);
}
