/* The first real error of a build. Those after it, and the installer's own, only follow from it. */
#ifndef WHYLOAD_EXPLAIN_BUILD_LOG_H
#define WHYLOAD_EXPLAIN_BUILD_LOG_H

#include "base/str.h"

/* The first such line of `text` that has the word at an offset from `from` up to `to`; empty if there is none. */
struct str build_log_error(struct str text, size_t from, size_t to);

#endif
