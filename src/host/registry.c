#include "host/registry.h"

#ifdef _WIN32
#include "host/win32.h"

enum { VARIABLE_LIMIT = 32768 };

names registry_variables(struct arena *arena, enum registry_scope scope)
{
    names variables = {0};
    HKEY key;
    if (RegOpenKeyExW(scope == REGISTRY_USER ? HKEY_CURRENT_USER : HKEY_LOCAL_MACHINE,
                      scope == REGISTRY_USER ? L"Environment"
                                             : L"SYSTEM\\CurrentControlSet\\Control\\Session Manager\\Environment",
                      0, KEY_QUERY_VALUE, &key))
        return variables;
    wchar_t *name = arena_array(arena, wchar_t, VARIABLE_LIMIT),
            *value = arena_array(arena, wchar_t, VARIABLE_LIMIT + 1);
    LSTATUS status = ERROR_SUCCESS;
    for (DWORD i = 0; status == ERROR_SUCCESS || status == ERROR_MORE_DATA; i++) {
        DWORD name_size = VARIABLE_LIMIT, size = VARIABLE_LIMIT * sizeof *value, type;
        status = RegEnumValueW(key, i, name, &name_size, NULL, &type, (BYTE *)value, &size);
        if (status || (type != REG_SZ && type != REG_EXPAND_SZ))
            continue;
        value[size / sizeof *value] = 0;
        vec_push(arena, &variables, text_format(arena, "%s=%s", win32_narrow(arena, name), win32_narrow(arena, value)));
    }
    RegCloseKey(key);
    return variables;
}
#else
names registry_variables(struct arena *arena, enum registry_scope scope)
{
    return (names){0};
}
#endif
