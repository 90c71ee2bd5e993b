/* Text and paths on their way to and from Windows. */
#include "host/win32.h"

#include <stdlib.h>
#include <wchar.h>

wchar_t *win32_wide(struct arena *arena, struct str text)
{
    wchar_t *wide = arena_array(arena, wchar_t, text.len + 1);
    MultiByteToWideChar(CP_UTF8, 0, text.ptr, (int)text.len, wide, (int)text.len);
    return wide;
}

const char *win32_narrow(struct arena *arena, const wchar_t *text)
{
    int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *narrow = arena_array(arena, char, (size_t)size + 1);
    WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, size, NULL, NULL);
    return narrow;
}

size_t os_from_utf16(struct str *units, bool big_endian, char *out)
{
    wchar_t wide[4096];
    size_t count = units->len / 2 < countof(wide) ? units->len / 2 : countof(wide);
    if (big_endian)
        _swab((char *)units->ptr, (char *)wide, (int)count * 2);
    else
        memcpy(wide, units->ptr, count * 2);
    *units = str_drop(*units, count * 2);
    return (size_t)WideCharToMultiByte(CP_UTF8, 0, wide, (int)count, out, (int)count * 3, NULL, NULL);
}

static bool starts_with_drive(const char *path)
{
    return (unsigned)((path[0] | 0x20) - 'a') < 26 && path[1] == ':';
}

/* The native path is what this returns, followed by what it leaves in `*path`. */
static struct str take_top(const char **path)
{
    const char *top = *path;
    if (top[0] != '/' || top[1] == '/')
        return str_of("");
    if (text_starts(top, "/UNC:/")) {
        *path += strlen("/UNC:");
        return str_of("\\");
    }
    if (!starts_with_drive(top + 1) || (top[3] && top[3] != '/'))
        return str_of("C:");
    *path = top[3] ? top + 3 : "/";
    return (struct str){top + 1, 2};
}

const char *win32_native_path(struct arena *arena, const char *path)
{
    struct str top = take_top(&path);
    return text_replace(arena, text_concat(arena, top, "", str_of(path)), "/", "\\");
}

const wchar_t *win32_long_path(struct wide_path *into, const char *path)
{
    struct wide_path native, full;
    struct str top = take_top(&path);
    for (size_t i = 0; i < top.len; i++)
        native.text[i] = (wchar_t)top.ptr[i];
    into->text[0] = L'\0';
    if (!MultiByteToWideChar(CP_UTF8, 0, path, -1, native.text + top.len, WIDE_PATH_LIMIT - (int)top.len))
        return into->text;
    DWORD room = WIDE_PATH_LIMIT - countof(L"\\\\?\\UNC"), len = GetFullPathNameW(native.text, room, full.text, NULL);
    if (!len || len >= room)
        return into->text;
    if (!wcsncmp(full.text, L"\\\\?\\", 4) || !wcsncmp(full.text, L"\\\\.\\", 4))
        return wcscpy(into->text, full.text);
    bool shared = full.text[0] == L'\\';
    return wcscat(wcscpy(into->text, shared ? L"\\\\?\\UNC" : L"\\\\?\\"), full.text + shared);
}

const char *win32_internal_path(struct arena *arena, const wchar_t *native)
{
    const char *path = text_replace(arena, win32_narrow(arena, native), "\\", "/");
    bool prefixed = text_starts(path, "//?/") || text_starts(path, "/?\?/");
    path += prefixed ? 4 : 0;
    if (text_starts(path, prefixed ? "UNC/" : "//"))
        path = text_format(arena, "/UNC:%s", path + (prefixed ? 3 : 1));
    else if (starts_with_drive(path) && (path[0] | 0x20) == 'c')
        path = path[2] ? path + 2 : "/";
    else if (starts_with_drive(path))
        path = text_format(arena, "/%c%s", path[0] & ~0x20, path + 1);
    return path[0] && path[1] && text_ends(path, "/") ? text_copy(arena, (struct str){path, strlen(path) - 1}) : path;
}

const char *win32_error_text(DWORD error)
{
    switch (error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_DIRECTORY: return "No such file or directory";
    case ERROR_ACCESS_DENIED: return "Permission denied";
    case ERROR_SHARING_VIOLATION:
    case ERROR_USER_MAPPED_FILE: return "Another program is using it";
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: return "The disk is full";
    case ERROR_WRITE_PROTECT: return "The disk is read-only";
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: return "It exists already";
    case ERROR_DIR_NOT_EMPTY: return "The directory is not empty";
    case ERROR_INVALID_NAME: return "Windows allows no such name";
    case ERROR_FILENAME_EXCED_RANGE: return "The path or the command is too long";
    case ERROR_PRIVILEGE_NOT_HELD: return "Making a link needs Developer Mode or an administrator";
    case ERROR_NOT_SUPPORTED: return "This disk does not support it";
    case ERROR_BAD_EXE_FORMAT:
    case ERROR_EXE_MACHINE_TYPE_MISMATCH: return "It is not a program for this machine";
    default: return "Windows refused";
    }
}
