/*
 * Since 3.2 Cython joins a module's strings with nothing between them, the names last and in order, and compresses the
 * whole: see generate_pystring_constants in its Compiler/Code.py.
 */
#ifndef WHYLOAD_BINARY_CYTHON_H
#define WHYLOAD_BINARY_CYTHON_H

#include "base/text.h"
#include "binary/bytes.h"

/* The joined strings in `constants`, a module's read-only data. Empty if there are none. `room` is reused. */
struct str cython_strings(struct bytes constants, struct buffer *room);

#endif
