/* The DLLs that are a part of Windows. */
#include "binary/soname.h"
#include "loader/windows.h"

static bool is_among(const char *name, const char *stems)
{
    if (!soname_is_dll(name))
        return false;
    struct str stem = {name, strlen(name) - strlen(".dll")};
    for (struct str rest = str_of(stems); rest.len;)
        if (soname_same_but_case(stem, str_cut(&rest, ' ')))
            return true;
    return false;
}

static bool begins(const char *name, const char *prefix)
{
    return soname_same_but_case(str_take(str_of(name), strlen(prefix)), str_of(prefix));
}

bool windows_owns(const char *name)
{
    return begins(name, "api-ms-") || begins(name, "ext-ms-") ||
           is_among(name,
                    "advapi32 bcrypt bcryptprimitives cfgmgr32 combase comdlg32 crypt32 gdi32 gdiplus imagehlp "
                    "imm32 kernel32 kernelbase msctf msvcrt normaliz nsi ntdll ole32 oleaut32 psapi rpcrt4 sechost "
                    "setupapi shcore shell32 shlwapi ucrtbase user32 wintrust wldap32 ws2_32");
}

bool windows_ships(const char *name)
{
    return soname_same_but_case(str_of(name), str_of("winspool.drv")) ||
           is_among(name,
                    "authz avicap32 avifil32 avrt bluetoothapis cabinet comctl32 credui cryptbase d2d1 d3d10 d3d11 "
                    "d3d12 d3d8 d3d9 d3dcompiler_47 dbgeng dbghelp dcomp ddraw dhcpcsvc dinput8 dnsapi dsound "
                    "dwmapi dwrite dxcore dxgi dxva2 fltlib glu32 hid icu icuin icuuc iphlpapi ktmw32 mf mfplat "
                    "mfreadwrite mpr msacm32 mscoree msi msimg32 msvfw32 mswsock ncrypt netapi32 ntdsapi odbc32 "
                    "oleacc oledlg opengl32 pdh powrprof propsys rstrtmgr secur32 sspicli tdh uiautomationcore "
                    "urlmon userenv usp10 uxtheme version wer wevtapi windowscodecs winhttp wininet winmm winscard "
                    "winusb wlanapi wsock32 wtsapi32 xinput1_4 xinput9_1_0 xmllite");
}

bool windows_is_side_by_side(const char *name)
{
    return is_among(name, "msvcr80 msvcp80 msvcr90 msvcp90 vcomp90 mfc90 mfc90u");
}

bool windows_is_visual_cpp(const char *name)
{
    return is_among(name, "vcruntime140 vcruntime140_1 vcruntime140_threads msvcp140 msvcp140_1 msvcp140_2 "
                          "msvcp140_atomic_wait msvcp140_codecvt_ids concrt140 vcomp140");
}

bool windows_is_wines(const struct image *image)
{
    return str_starts(str_drop(image->file->mapping, 0x40), "Wine ");
}
