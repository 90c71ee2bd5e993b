/* What Windows' C library lacks in headers that it does have. The build forces this into every file. */
#ifndef WHYLOAD_HOST_WIN32_LIBC_H
#define WHYLOAD_HOST_WIN32_LIBC_H

#include <stddef.h>

void *memmem(const void *haystack, size_t len, const void *needle, size_t needle_len);

#endif
