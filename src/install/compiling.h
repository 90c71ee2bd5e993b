/* The commands that compile a package for this machine's GPU. They are for the user: whyload compiles nothing. */
#ifndef WHYLOAD_INSTALL_COMPILING_H
#define WHYLOAD_INSTALL_COMPILING_H

#include "install/commands.h"
#include "packages/origins.h"

/* `bindings`, with as many `jobs` as fit the processors and the memory. */
names compiling_bindings(const struct plan *plan, const struct framework *framework, names bindings);
/* With `replaces`, the installed build must not satisfy the request. */
names compiling_commands(const struct plan *plan, const struct source_build *source, names requirements, bool replaces);

#endif
