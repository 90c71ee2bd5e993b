#include "host/posix.h"

#include "host/window.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_READ = 1 << 16, SECTOR = 512, READING = O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_NOCTTY | O_CLOEXEC };

extern char **environ;

static enum file_error last_error(void)
{
    switch (errno) {
    case ENOENT:
    case ENOTDIR:
    case ENAMETOOLONG: return FILE_ABSENT;
    case EACCES:
    case EPERM: return FILE_DENIED;
    case ELOOP: return FILE_LOOP;
    case EMFILE:
    case ENFILE:
    case ENOMEM: return FILE_NO_MEANS;
    default: return FILE_IO_ERROR;
    }
}

static void replace_lost_page(int signal_number, siginfo_t *info, void *context)
{
    (void)context;
    size_t size = (size_t)getpagesize();
    char *page = (char *)info->si_addr - (uintptr_t)info->si_addr % size;
    if (mmap(page, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
        signal(signal_number, SIG_DFL);
}

static void do_nothing(int signal_number)
{
}

void os_start(void)
{
    struct sigaction action = {.sa_sigaction = replace_lost_page, .sa_flags = SA_SIGINFO};
    sigaction(SIGBUS, &action, NULL);
    /* Past `ulimit -f` a write then fails, like any other. A handler, unlike SIG_IGN, is not passed to other programs.
     */
    if (signal(SIGXFSZ, do_nothing) == SIG_IGN)
        signal(SIGXFSZ, SIG_IGN);
}

static enum file_kind kind_of(mode_t mode)
{
    return S_ISREG(mode) ? FILE_REGULAR : S_ISDIR(mode) ? FILE_DIRECTORY : S_ISLNK(mode) ? FILE_LINK : FILE_SPECIAL;
}

static struct file_status status_of(const struct stat *st)
{
    return (struct file_status){
        .kind = kind_of(st->st_mode),
        .device = (uint64_t)st->st_dev,
        .inode = st->st_ino,
        .size = (uint64_t)st->st_size,
        .owner = st->st_uid,
        .mode = st->st_mode & 07777,
        .executable = st->st_mode & (S_IXUSR | S_IXGRP | S_IXOTH),
        .set_id =
            ((st->st_mode & S_ISUID) && st->st_uid != getuid()) || ((st->st_mode & S_ISGID) && st->st_gid != getgid()),
    };
}

enum file_error os_status(const char *path, struct file_status *status)
{
    struct stat st;
    if (lstat(path, &st) != 0)
        return last_error();
    *status = status_of(&st);
    return FILE_OK;
}

const char *os_link_target(struct arena *arena, const char *path)
{
    char target[PATH_MAX];
    ssize_t len = readlink(path, target, sizeof target);
    return len > 0 ? text_copy(arena, (struct str){target, (size_t)len}) : NULL;
}

enum file_error os_list(struct arena *arena, const char *path, size_t limit, os_entries *entries)
{
    DIR *directory = opendir(path);
    if (!directory)
        return last_error();
    for (const struct dirent *entry; entries->len <= limit && (entry = readdir(directory));) {
        enum file_kind kind = entry->d_type == DT_UNKNOWN ? FILE_UNKNOWN : kind_of((mode_t)DTTOIF(entry->d_type));
        if (!text_eq(entry->d_name, ".") && !text_eq(entry->d_name, ".."))
            vec_push(arena, entries, {text_copy(arena, str_of(entry->d_name)), kind});
    }
    closedir(directory);
    return entries->len > limit ? FILE_TOO_LARGE : FILE_OK;
}

enum file_error posix_open(const char *path, int *fd, struct file_status *status)
{
    struct stat st;
    *fd = open(path, READING);
    if (*fd < 0)
        return last_error();
    if (fstat(*fd, &st) != 0 || !S_ISREG(st.st_mode)) {
        close(*fd);
        return FILE_IS_SPECIAL;
    }
    *status = status_of(&st);
    return FILE_OK;
}

/*
 * The caller has seen that it is a file, and most fit in one read, so their size is not asked for. Only a file of the
 * kernel's, or one that comes in blocks, can have more after a short read.
 */
static enum file_error read_all(int fd, bool in_pieces, size_t limit, struct buffer *into)
{
    char first[FIRST_READ];
    struct stat st = {0};
    into->len = 0;
    for (;;) {
        bool direct = into->cap - into->len > FIRST_READ;
        ssize_t count =
            direct ? read(fd, into->ptr + into->len, into->cap - into->len - 1) : read(fd, first, sizeof first);
        if (count < 0)
            return last_error();
        bool filled = (size_t)count == (direct ? into->cap - into->len - 1 : sizeof first);
        if (filled && !into->len && (fstat(fd, &st) != 0 || !S_ISREG(st.st_mode)))
            return FILE_IS_SPECIAL;
        if ((size_t)st.st_size > limit || into->len + (size_t)count > limit)
            return FILE_TOO_LARGE;
        size_t end = into->len + (size_t)count;
        into->len = direct ? end : into->len;
        buffer_reserve(into, (size_t)st.st_size > end ? (size_t)st.st_size + FIRST_READ + 1 : end + 1);
        if (!direct)
            memcpy(into->ptr + into->len, first, (size_t)count);
        into->ptr[into->len = end] = '\0';
        if (!count || (!filled && !in_pieces && count % SECTOR))
            return FILE_OK;
    }
}

enum file_error os_read(const char *path, size_t limit, struct buffer *into)
{
    int fd = open(path, READING);
    if (fd < 0)
        return last_error();
    enum file_error error = read_all(fd, text_has(path, "/proc/"), limit, into);
    close(fd);
    return error;
}

enum file_error posix_map(int fd, uint64_t offset, size_t size, struct str *bytes)
{
    void *memory = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, (off_t)offset) : NULL;
    if (memory == MAP_FAILED)
        return errno == ENOMEM || errno == EAGAIN ? FILE_NO_MEANS : FILE_IO_ERROR;
    *bytes = (struct str){memory ? memory : "", size};
    return FILE_OK;
}

enum file_error os_map(const char *path, struct str *bytes, struct file_status *status)
{
    int fd;
    enum file_error error = posix_open(path, &fd, status);
    if (error)
        return error;
    error = posix_map(fd, 0, status->size, bytes);
    close(fd);
    return error;
}

void os_unmap(struct str bytes)
{
    if (bytes.len)
        munmap((void *)bytes.ptr, bytes.len);
}

void os_forget(struct str bytes)
{
    if (bytes.len)
        madvise((void *)bytes.ptr, bytes.len, MADV_DONTNEED);
}

#ifdef MADV_HUGEPAGE
void os_will_fill(void *memory, size_t size)
{
    size_t before = (uintptr_t)memory % (size_t)getpagesize();
    madvise((char *)memory - before, size, MADV_HUGEPAGE);
}
#else
void os_will_fill(void *memory, size_t size)
{
}
#endif

const char *os_working_directory(struct arena *arena)
{
    char directory[PATH_MAX];
    return getcwd(directory, sizeof directory) ? text_copy(arena, str_of(directory)) : NULL;
}

names os_environment(struct arena *arena)
{
    names variables = {0};
    for (char **variable = environ; *variable; variable++)
        vec_push(arena, &variables, *variable);
    return variables;
}

size_t os_terminal_width(void)
{
    struct winsize size;
    if (!isatty(STDOUT_FILENO))
        return 0;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

bool os_may_open(const char *path)
{
    return access(path, R_OK | W_OK) == 0 || errno != EACCES;
}

bool os_may_write(const char *path)
{
    return access(path, W_OK) == 0;
}

enum file_error os_stream(const char *path, void (*take)(void *context, struct str chunk), void *context)
{
    char chunk[1 << 16];
    int file = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : STDIN_FILENO;
    if (file < 0)
        return last_error();
    if (path)
        fcntl(file, F_SETFL, 0);
    ssize_t count;
    while ((count = read(file, chunk, sizeof chunk)) > 0)
        take(context, (struct str){chunk, (size_t)count});
    enum file_error error = !count ? FILE_OK : errno == EISDIR ? FILE_IS_DIRECTORY : FILE_IO_ERROR;
    if (path)
        close(file);
    return error;
}

names os_arguments(struct arena *arena, int argc, char **argv)
{
    names arguments = {0};
    for (int i = 1; i < argc; i++)
        vec_push(arena, &arguments, argv[i]);
    return arguments;
}

uint32_t os_user(void)
{
    return geteuid();
}

bool os_input_is_terminal(void)
{
    return isatty(STDIN_FILENO) || os_has_own_window();
}

bool os_errors_go_to_terminal(void)
{
    return isatty(STDERR_FILENO);
}
