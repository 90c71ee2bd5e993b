/* Reading files and directories on Windows. */
#include "host/app_alias.h"
#include "host/win32.h"

#include <wchar.h>
#include <winioctl.h>

static enum file_error last_error(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_DIRECTORY:
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME:
    case ERROR_FILENAME_EXCED_RANGE:
    case ERROR_INVALID_DRIVE:
    case ERROR_NOT_READY:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME: return FILE_ABSENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION: return FILE_DENIED;
    case ERROR_CANT_RESOLVE_FILENAME: return FILE_LOOP;
    default: return FILE_IO_ERROR;
    }
}

static HANDLE open_existing(const char *path, DWORD access, DWORD flags)
{
    struct wide_path wide;
    return CreateFileW(win32_long_path(&wide, path), access, SHARE_ALL, NULL, OPEN_EXISTING,
                       flags | FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

/* REPARSE_DATA_BUFFER, which only the driver kit declares. A symbolic link has four bytes of flags before its names. */
struct reparse_point {
    DWORD tag;
    WORD size, reserved, target_offset, target_size, shown_offset, shown_size;
    wchar_t names[MAXIMUM_REPARSE_DATA_BUFFER_SIZE / sizeof(wchar_t)];
};

/* Symbolic links, junctions and the Store's aliases. A mounted volume or a cloud file is a reparse point too, but no
 * link. */
static const wchar_t *read_link(HANDLE file, struct reparse_point *point)
{
    DWORD size;
    if (!DeviceIoControl(file, FSCTL_GET_REPARSE_POINT, NULL, 0, point, sizeof *point, &size, NULL))
        return NULL;
    struct str alias = app_alias_target((struct str){(const char *)point, size});
    if (point->tag != IO_REPARSE_TAG_SYMLINK && point->tag != IO_REPARSE_TAG_MOUNT_POINT)
        return alias.len ? (const wchar_t *)alias.ptr : NULL;
    size_t start = (point->tag == IO_REPARSE_TAG_SYMLINK ? 2 : 0) + point->target_offset / sizeof(wchar_t);
    size_t end = start + point->target_size / sizeof(wchar_t);
    if (end >= countof(point->names))
        return NULL;
    point->names[end] = L'\0';
    return wcsncmp(point->names + start, L"\\??\\Volume{", 11) ? point->names + start : NULL;
}

static struct file_status status_of(HANDLE file)
{
    BY_HANDLE_FILE_INFORMATION info;
    struct reparse_point point;
    if (GetFileType(file) != FILE_TYPE_DISK || !GetFileInformationByHandle(file, &info))
        return (struct file_status){.kind = FILE_SPECIAL};
    bool link = (info.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) && read_link(file, &point);
    bool directory = info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
    return (struct file_status){
        .kind = link ? FILE_LINK : (directory ? FILE_DIRECTORY : FILE_REGULAR),
        .device = info.dwVolumeSerialNumber,
        .inode = (uint64_t)info.nFileIndexHigh << 32 | info.nFileIndexLow,
        .size = (uint64_t)info.nFileSizeHigh << 32 | info.nFileSizeLow,
        .executable = true, /* there is no such bit, and a tree under --root may have had it */
    };
}

/* A path is walked one name at a time, and Windows can open nothing above a share. */
static bool is_above_share(const char *path)
{
    return text_eq(path, "/UNC:") || (text_starts(path, "/UNC:/") && !strchr(path + strlen("/UNC:/"), '/'));
}

enum file_error os_status(const char *path, struct file_status *status)
{
    if (is_above_share(path)) {
        *status = (struct file_status){.kind = FILE_DIRECTORY, .executable = true};
        return FILE_OK;
    }
    HANDLE file = open_existing(path, FILE_READ_ATTRIBUTES, FILE_FLAG_OPEN_REPARSE_POINT);
    if (file == INVALID_HANDLE_VALUE)
        return last_error();
    *status = status_of(file);
    CloseHandle(file);
    return FILE_OK;
}

const char *os_link_target(struct arena *arena, const char *path)
{
    struct reparse_point point;
    HANDLE file = open_existing(path, FILE_READ_ATTRIBUTES, FILE_FLAG_OPEN_REPARSE_POINT);
    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    const wchar_t *target = read_link(file, &point);
    CloseHandle(file);
    return target ? win32_internal_path(arena, target) : NULL;
}

static enum file_kind listed_kind(DWORD attributes)
{
    if (attributes & FILE_ATTRIBUTE_REPARSE_POINT)
        return FILE_UNKNOWN;
    return attributes & FILE_ATTRIBUTE_DIRECTORY ? FILE_DIRECTORY : FILE_REGULAR;
}

enum file_error os_list(struct arena *arena, const char *path, size_t limit, os_entries *entries)
{
    struct wide_path pattern;
    WIN32_FIND_DATAW entry;
    if (is_above_share(path))
        return FILE_DENIED;
    win32_long_path(&pattern, text_format(arena, text_ends(path, "/") ? "%s*" : "%s/*", path));
    HANDLE directory =
        FindFirstFileExW(pattern.text, FindExInfoBasic, &entry, FindExSearchNameMatch, NULL, FIND_FIRST_EX_LARGE_FETCH);
    if (directory == INVALID_HANDLE_VALUE)
        return last_error();
    do {
        if (wcscmp(entry.cFileName, L".") && wcscmp(entry.cFileName, L".."))
            vec_push(arena, entries, {win32_narrow(arena, entry.cFileName), listed_kind(entry.dwFileAttributes)});
    } while (entries->len <= limit && FindNextFileW(directory, &entry));
    FindClose(directory);
    return entries->len > limit ? FILE_TOO_LARGE : FILE_OK;
}

enum file_error win32_open(const char *path, HANDLE *file, struct file_status *status)
{
    *file = open_existing(path, GENERIC_READ, 0);
    if (*file == INVALID_HANDLE_VALUE)
        return last_error();
    struct file_status found = status_of(*file);
    if (found.kind != FILE_REGULAR) {
        CloseHandle(*file);
        return FILE_IS_SPECIAL;
    }
    *status = found;
    return FILE_OK;
}

static enum file_error stream(HANDLE file, void (*take)(void *context, struct str chunk), void *context)
{
    char chunk[1 << 16];
    for (DWORD count; ReadFile(file, chunk, sizeof chunk, &count, NULL); take(context, (struct str){chunk, count}))
        if (!count)
            return FILE_OK;
    return GetLastError() == ERROR_BROKEN_PIPE ? FILE_OK : FILE_IO_ERROR;
}

static void keep(void *buffer, struct str chunk)
{
    buffer_add(buffer, chunk);
}

enum file_error os_read(const char *path, size_t limit, struct buffer *into)
{
    HANDLE file;
    struct file_status status = {0};
    enum file_error error = win32_open(path, &file, &status);
    if (error)
        return error;
    into->len = 0;
    buffer_add(into, str_of(""));
    error = status.size > limit ? FILE_TOO_LARGE : stream(file, keep, into);
    CloseHandle(file);
    return error;
}

/* Windows lets nobody shorten a mapped file, so there is no lost page to replace. */
enum file_error win32_map(HANDLE file, uint64_t offset, size_t size, struct str *bytes)
{
    HANDLE mapping = size ? CreateFileMappingW(file, NULL, PAGE_READONLY, 0, 0, NULL) : NULL;
    const char *memory =
        mapping ? MapViewOfFile(mapping, FILE_MAP_READ, (DWORD)(offset >> 32), (DWORD)offset, size) : NULL;
    enum file_error error = GetLastError() == ERROR_NOT_ENOUGH_MEMORY ? FILE_NO_MEANS : FILE_IO_ERROR;
    if (mapping)
        CloseHandle(mapping);
    if (size && !memory)
        return error;
    *bytes = (struct str){memory ? memory : "", size};
    return FILE_OK;
}

enum file_error os_map(const char *path, struct str *bytes, struct file_status *status)
{
    HANDLE file;
    enum file_error error = win32_open(path, &file, status);
    if (error)
        return error;
    error = win32_map(file, 0, status->size, bytes);
    CloseHandle(file);
    return error;
}

void os_unmap(struct str bytes)
{
    if (bytes.len)
        UnmapViewOfFile(bytes.ptr);
}

/* Unlocking pages that were never locked takes them out of the working set. */
void os_forget(struct str bytes)
{
    if (bytes.len)
        VirtualUnlock((void *)bytes.ptr, bytes.len);
}

/* Large pages need a privilege here. */
void os_will_fill(void *memory, size_t size)
{
}

bool os_forbids_execution(const char *path)
{
    return false;
}

static bool can_open(const char *path, DWORD access)
{
    HANDLE file = open_existing(path, access, 0);
    return file != INVALID_HANDLE_VALUE && CloseHandle(file);
}

bool os_may_open(const char *path)
{
    return can_open(path, FILE_READ_DATA | FILE_WRITE_DATA) || GetLastError() != ERROR_ACCESS_DENIED;
}

/* For a directory, this same right is that of adding a file. */
bool os_may_write(const char *path)
{
    return can_open(path, FILE_WRITE_DATA) || GetLastError() == ERROR_SHARING_VIOLATION;
}

enum file_error os_stream(const char *path, void (*take)(void *context, struct str chunk), void *context)
{
    if (!path)
        return stream(GetStdHandle(STD_INPUT_HANDLE), take, context);
    HANDLE file = open_existing(path, GENERIC_READ, 0);
    if (file == INVALID_HANDLE_VALUE)
        return last_error();
    enum file_error error = status_of(file).kind == FILE_DIRECTORY ? FILE_IS_DIRECTORY : stream(file, take, context);
    CloseHandle(file);
    return error;
}
