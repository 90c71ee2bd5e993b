/* The parts of a library's file name: libcublas.so.10.0 has the stem libcublas and the version 10.0. */
#ifndef WHYLOAD_BINARY_SONAME_H
#define WHYLOAD_BINARY_SONAME_H

#include "base/str.h"

bool soname_is_library(const char *name);
/* Those of libcudart.9.0.dylib and cudart64_110.dll are libcudart and cudart64. */
/* Without a version before `.so` (libhdf5-1.10.so) or the hash that auditwheel adds (libgomp-a34b3233.so.1). */
struct str soname_stem(const char *name);
/* What follows `.so.`; empty if nothing does. */
const char *soname_version(const char *name);
/* Whether `longer` is `name` or only adds version fields to it. */
bool soname_extends(const char *longer, const char *name);

/* As Windows compares names. */
bool soname_same_but_case(struct str a, struct str b);
bool soname_is_dll(const char *name);

#endif
