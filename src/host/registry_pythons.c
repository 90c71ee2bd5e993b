/* The Pythons that installers have registered, as PEP 514 lays them out. */
#include "host/registry.h"

#ifdef _WIN32
#include "base/version.h"
#include "host/win32.h"

enum { KEY_LIMIT = 256 };

struct registered {
    const char *tag, *path;
    bool official;
};

typedef VEC(struct registered) registered_list;

static names subkeys(struct arena *arena, HKEY top, const char *path)
{
    names found = {0};
    HKEY key;
    wchar_t name[KEY_LIMIT];
    if (RegOpenKeyExW(top, win32_wide(arena, str_of(path)), 0, KEY_ENUMERATE_SUB_KEYS, &key))
        return found;
    for (DWORD i = 0; i < KEY_LIMIT && !RegEnumKeyW(key, i, name, KEY_LIMIT); i++)
        vec_push(arena, &found, win32_narrow(arena, name));
    RegCloseKey(key);
    return found;
}

static const char *value_of(struct arena *arena, HKEY top, const char *path, const wchar_t *name)
{
    struct wide_path value;
    DWORD size = sizeof value.text;
    return RegGetValueW(top, win32_wide(arena, str_of(path)), name, RRF_RT_REG_SZ, NULL, value.text, &size)
               ? NULL
               : win32_narrow(arena, value.text);
}

static bool comes_before(const struct registered *a, const struct registered *b)
{
    return a->official != b->official ? a->official : version_compare(a->tag, b->tag) > 0;
}

static void add_in_order(struct arena *arena, registered_list *all, struct registered one)
{
    vec_push(arena, all, one);
    for (size_t i = all->len - 1; i && comes_before(&one, &all->items[i - 1]); i--) {
        all->items[i] = all->items[i - 1];
        all->items[i - 1] = one;
    }
}

static void read_company(struct arena *arena, HKEY top, const char *company, registered_list *all)
{
    names tags = subkeys(arena, top, company);
    vec_each (tag, tags) {
        const char *key = text_format(arena, "%s\\%s\\InstallPath", company, *tag);
        const char *path = value_of(arena, top, key, L"ExecutablePath"), *directory = value_of(arena, top, key, NULL);
        struct file_status status;
        if (!path && directory)
            path = text_format(arena, "%s%spython.exe", directory, text_ends(directory, "\\") ? "" : "\\");
        if (path && !os_status(path, &status))
            add_in_order(arena, all, (struct registered){*tag, path, text_ends(company, "\\PythonCore")});
    }
}

names registry_pythons(struct arena *arena, const char *version)
{
    static const char *const places[] = {"Software\\Python", "Software\\Python", "Software\\WOW6432Node\\Python"};
    registered_list all = {0};
    names paths = {0};
    for (size_t i = 0; i < countof(places); i++) {
        HKEY top = i ? HKEY_LOCAL_MACHINE : HKEY_CURRENT_USER;
        names companies = subkeys(arena, top, places[i]);
        vec_each (company, companies)
            read_company(arena, top, text_format(arena, "%s\\%s", places[i], *company), &all);
    }
    vec_each (one, all)
        if (!version || (text_starts(one->tag, version) && !is_digit(one->tag[strlen(version)])))
            names_add_once(arena, &paths, one->path);
    return paths;
}
#else
names registry_pythons(struct arena *arena, const char *version)
{
    return (names){0};
}
#endif
