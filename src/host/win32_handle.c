#include "host/handle.h"
#include "host/win32.h"

enum { VIEW_ALIGNMENT = 1 << 16, LARGEST_PART = 1 << 30 };

enum file_error handle_open(const char *path, struct extent *whole)
{
    HANDLE file;
    struct file_status status = {0};
    enum file_error error = win32_open(path, &file, &status);
    *whole = (struct extent){(handle)file, 0, status.size};
    return error;
}

bool handle_scratch(struct arena *arena, handle *file)
{
    wchar_t directory[MAX_PATH + 1], path[MAX_PATH + 1];
    if (!GetTempPathW(MAX_PATH, directory) || !GetTempFileNameW(directory, L"why", 0, path))
        return false;
    HANDLE made = CreateFileW(path, GENERIC_READ | GENERIC_WRITE, 0, NULL, OPEN_EXISTING,
                              FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, NULL);
    *file = (handle)made;
    return made != INVALID_HANDLE_VALUE;
}

static OVERLAPPED place(uint64_t offset)
{
    return (OVERLAPPED){.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
}

bool handle_read(handle file, uint64_t offset, void *into, size_t size)
{
    OVERLAPPED at = place(offset);
    DWORD count = 0;
    return !size || (size <= LARGEST_PART && ReadFile((HANDLE)file, into, (DWORD)size, &count, &at) && count == size);
}

bool handle_write(handle file, uint64_t offset, struct str bytes)
{
    OVERLAPPED at = place(offset);
    DWORD count = 0;
    return bytes.len <= LARGEST_PART && WriteFile((HANDLE)file, bytes.ptr, (DWORD)bytes.len, &count, &at) &&
           count == bytes.len;
}

void handle_close(handle file)
{
    CloseHandle((HANDLE)file);
}

enum file_error handle_map(struct extent extent, struct str *bytes)
{
    size_t before = extent.size ? extent.offset % VIEW_ALIGNMENT : 0;
    enum file_error error = win32_map((HANDLE)extent.file, extent.offset - before, extent.size + before, bytes);
    *bytes = str_drop(*bytes, before);
    return error;
}

struct str handle_pages(struct str bytes)
{
    size_t before = bytes.len ? (uintptr_t)bytes.ptr % VIEW_ALIGNMENT : 0;
    return (struct str){bytes.ptr - before, bytes.len + before};
}
