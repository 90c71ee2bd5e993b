#include "host/change.h"
#include "host/win32.h"

#include <stdio.h>
#include <wchar.h>

enum { RENAME_TRIES = 20, UNPRIVILEGED_LINK = 2 };

static const char *failure(bool failed)
{
    return failed ? win32_error_text(GetLastError()) : NULL;
}

/* Virus scanners and indexers hold a new file open for a moment. */
static bool replace_file(const wchar_t *from, const wchar_t *to)
{
    for (int tries = 1;
         !MoveFileExW(from, to, MOVEFILE_REPLACE_EXISTING | MOVEFILE_COPY_ALLOWED | MOVEFILE_WRITE_THROUGH); tries++) {
        if (tries == RENAME_TRIES ||
            (GetLastError() != ERROR_SHARING_VIOLATION && GetLastError() != ERROR_ACCESS_DENIED))
            return false;
        Sleep(50);
    }
    return true;
}

const char *os_write(struct arena *arena, const char *path, struct str text)
{
    struct wide_path temporary, final;
    DeleteFileW(win32_long_path(&temporary, text_format(arena, "%s" OS_TEMPORARY_SUFFIX, path)));
    HANDLE file = CreateFileW(temporary.text, GENERIC_WRITE, 0, NULL, CREATE_NEW, FILE_ATTRIBUTE_NORMAL, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return failure(true);
    DWORD written;
    const char *problem =
        failure(!WriteFile(file, text.ptr, (DWORD)text.len, &written, NULL) || !FlushFileBuffers(file));
    CloseHandle(file);
    problem = problem ? problem : failure(!replace_file(temporary.text, win32_long_path(&final, path)));
    if (problem)
        DeleteFileW(temporary.text);
    return problem;
}

const char *os_make_directory(const char *path)
{
    struct wide_path wide;
    return failure(!CreateDirectoryW(win32_long_path(&wide, path), NULL) && GetLastError() != ERROR_ALREADY_EXISTS);
}

const char *os_make_link(const char *path, const char *target)
{
    struct arena arena = {0};
    struct wide_path link, reached;
    struct file_status status;
    const char *from_here = *target == '/' ? target : text_format(&arena, "%s/../%s", path, target);
    DWORD attributes = GetFileAttributesW(win32_long_path(&reached, from_here));
    bool directory = attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY);
    const char *problem = failure(!CreateSymbolicLinkW(
        win32_long_path(&link, path), win32_wide(&arena, str_of(win32_native_path(&arena, target))),
        UNPRIVILEGED_LINK | (directory ? SYMBOLIC_LINK_FLAG_DIRECTORY : 0)));
    arena_release(&arena);
    /* Wine claims success and makes nothing. */
    return !problem && os_status(path, &status) ? win32_error_text(ERROR_NOT_SUPPORTED) : problem;
}

const char *os_move(struct arena *arena, const char *from, const char *to)
{
    struct wide_path source, final;
    return failure(!replace_file(win32_long_path(&source, from), win32_long_path(&final, to)));
}

const char *os_duplicate(struct arena *arena, const char *from, const char *to, bool may_copy)
{
    struct wide_path source, temporary, final;
    if (CreateHardLinkW(win32_long_path(&final, to), win32_long_path(&source, from), NULL))
        return NULL;
    win32_long_path(&temporary, text_format(arena, "%s" OS_TEMPORARY_SUFFIX, to));
    return failure(!may_copy || !CopyFileW(source.text, temporary.text, FALSE) ||
                   !replace_file(temporary.text, final.text));
}

/* Here a new file or directory takes its access from the directory that holds it. */
const char *os_set_mode(const char *path, uint32_t mode)
{
    return NULL;
}

void os_match_access(const char *directory)
{
}

const char *os_remove(const char *path)
{
    struct wide_path wide;
    DWORD attributes = GetFileAttributesW(win32_long_path(&wide, path));
    if (attributes == INVALID_FILE_ATTRIBUTES)
        return failure(GetLastError() != ERROR_FILE_NOT_FOUND && GetLastError() != ERROR_PATH_NOT_FOUND);
    return failure(!(attributes & FILE_ATTRIBUTE_DIRECTORY ? RemoveDirectoryW(wide.text) : DeleteFileW(wide.text)));
}

struct lock {
    HANDLE mutex;
};

/* A directory cannot be locked and a lock file would stay behind, so this is a mutex named after the directory's
 * identity. */
struct lock *os_try_lock(struct arena *arena, const char *directory)
{
    struct file_status status = {0};
    char name[64];
    os_status(directory, &status);
    snprintf(name, sizeof name, "Global\\whyload-%llx-%llx", (unsigned long long)status.device,
             (unsigned long long)status.inode);
    HANDLE mutex = CreateMutexExA(NULL, name, 0, SYNCHRONIZE | MUTEX_MODIFY_STATE);
    bool busy = mutex ? WaitForSingleObject(mutex, 0) == WAIT_TIMEOUT
                      : GetLastError() == ERROR_ACCESS_DENIED; /* another user's */
    if (busy && mutex)
        CloseHandle(mutex);
    struct lock *lock = arena_new(arena, struct lock);
    lock->mutex = mutex;
    return busy ? NULL : lock;
}

void os_unlock(struct lock *lock)
{
    ReleaseMutex(lock->mutex);
    CloseHandle(lock->mutex);
}

/* The user's temporary directory is private already. */
const char *os_temporary_directory(struct arena *arena)
{
    struct wide_path wide;
    if (!GetTempPathW(WIDE_PATH_LIMIT, wide.text))
        return NULL;
    const char *base = win32_internal_path(arena, wide.text);
    for (unsigned serial = 0;; serial++) {
        const char *path = text_format(arena, "%s/whyload-%lu-%u", base[1] ? base : "", GetCurrentProcessId(), serial);
        if (CreateDirectoryW(win32_long_path(&wide, path), NULL))
            return path;
        if (GetLastError() != ERROR_ALREADY_EXISTS)
            return NULL;
    }
}

const char *os_read_answer(struct arena *arena)
{
    char line[64];
    fflush(NULL);
    return text_copy(arena, str_trim(str_of(fgets(line, sizeof line, stdin) ? line : "")));
}
