#include "host/app_alias.h"

/* After the header and a version come the package, the application and the target, each ending in a NUL. */
enum { HEADER = 8, VERSION = 4, TARGET_PLACE = 2 };

struct str app_alias_target(struct str point)
{
    static const char tag[] = {0x1b, 0, 0, (char)0x80};
    if (!str_eq(str_take(point, sizeof tag), (struct str){tag, sizeof tag}))
        return (struct str){0};
    size_t start = HEADER + VERSION, place = 0;
    for (size_t at = start; at + 1 < point.len; at += 2) {
        if (point.ptr[at] || point.ptr[at + 1])
            continue;
        if (place++ == TARGET_PLACE)
            return (struct str){point.ptr + start, at - start};
        start = at + 2;
    }
    return (struct str){0};
}
