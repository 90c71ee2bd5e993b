/* C++ symbol names, as a person would write them. */
#ifndef WHYLOAD_BINARY_DEMANGLE_H
#define WHYLOAD_BINARY_DEMANGLE_H

#include "base/text.h"

/* `symbol` itself if it is not a C++ name. */
const char *demangle(struct arena *arena, const char *symbol);
/* The demangled name, spelt so that it is the same under libstdc++'s old and new string ABI. */
const char *demangle_across_abis(struct arena *arena, const char *symbol);

#endif
