#include "host/devices.h"

#ifdef _WIN32
#include "host/win32.h"

#include <setupapi.h>

enum { TEXT_LIMIT = 512, ADAPTER_LIMIT = 256 };

static const char *property(struct arena *arena, HDEVINFO set, SP_DEVINFO_DATA *device, DWORD which)
{
    wchar_t text[TEXT_LIMIT + 1] = {0};
    return SetupDiGetDeviceRegistryPropertyW(set, device, which, NULL, (BYTE *)text, TEXT_LIMIT * sizeof *text, NULL)
               ? win32_narrow(arena, text)
               : "";
}

static const char *driver_value(struct arena *arena, const char *driver, const wchar_t *name)
{
    wchar_t text[TEXT_LIMIT];
    DWORD size = sizeof text;
    const char *key = text_format(arena, "SYSTEM\\CurrentControlSet\\Control\\Class\\%s", driver);
    return *driver && !RegGetValueW(HKEY_LOCAL_MACHINE, win32_wide(arena, str_of(key)), name, RRF_RT_REG_SZ, NULL, text,
                                    &size)
               ? win32_narrow(arena, text)
               : "";
}

static void add_class(struct arena *arena, display_adapters *adapters, const GUID *class, bool compute_only)
{
    HDEVINFO set = SetupDiGetClassDevsW(class, NULL, NULL, DIGCF_PRESENT);
    if (set == INVALID_HANDLE_VALUE)
        return;
    SP_DEVINFO_DATA device = {.cbSize = sizeof device};
    for (DWORD i = 0; i < ADAPTER_LIMIT && SetupDiEnumDeviceInfo(set, i, &device); i++) {
        wchar_t instance[TEXT_LIMIT];
        if (!SetupDiGetDeviceInstanceIdW(set, &device, instance, TEXT_LIMIT, NULL))
            continue;
        const char *driver = property(arena, set, &device, SPDRP_DRIVER),
                   *description = property(arena, set, &device, SPDRP_DEVICEDESC);
        vec_push(arena, adapters,
                 {win32_narrow(arena, instance),
                  *description ? description : driver_value(arena, driver, L"DriverDesc"),
                  driver_value(arena, driver, L"DriverVersion"), compute_only});
    }
    SetupDiDestroyDeviceInfoList(set);
}

display_adapters os_display_adapters(struct arena *arena)
{
    static const GUID display = {0x4d36e968, 0xe325, 0x11ce, {0xbf, 0xc1, 0x08, 0x00, 0x2b, 0xe1, 0x03, 0x18}},
                      accelerator = {0xf01a9d53, 0x3ff6, 0x48d2, {0x9f, 0x97, 0xc8, 0xa7, 0x00, 0x4b, 0xe1, 0x0c}};
    display_adapters adapters = {0};
    add_class(arena, &adapters, &display, false);
    add_class(arena, &adapters, &accelerator, true);
    return adapters;
}

bool os_device_withheld(const char *path)
{
    return false;
}

bool os_enforces_app_control(void)
{
    DWORD state = 0, size = sizeof state;
    return !RegGetValueW(HKEY_LOCAL_MACHINE, L"SYSTEM\\CurrentControlSet\\Control\\CI\\Policy",
                         L"VerifiedAndReputablePolicyState", RRF_RT_REG_DWORD, NULL, &state, &size) &&
           state == 1;
}
#else
#include <errno.h>
#include <unistd.h>

display_adapters os_display_adapters(struct arena *arena)
{
    return (display_adapters){0};
}

/* Linux's inode_permission gives EACCES for the file's mode, and EPERM for the device cgroup. */
bool os_device_withheld(const char *path)
{
    return access(path, R_OK | W_OK) != 0 && errno == EPERM;
}

bool os_enforces_app_control(void)
{
    return false;
}
#endif
