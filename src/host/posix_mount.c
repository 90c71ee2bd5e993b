/* Mount options, for which POSIX has no call. */
#include "host/os.h"

#ifdef __linux__
#include <sys/statvfs.h>

bool os_forbids_execution(const char *path)
{
    struct statvfs mount;
    return statvfs(path, &mount) == 0 && (mount.f_flag & ST_NOEXEC);
}
#else
#include <sys/mount.h>

bool os_forbids_execution(const char *path)
{
    struct statfs mount;
    return statfs(path, &mount) == 0 && (mount.f_flags & MNT_NOEXEC);
}
#endif
