/* How whyload itself was started. */
#ifndef WHYLOAD_HOST_WINDOW_H
#define WHYLOAD_HOST_WINDOW_H

#include "base/text.h"

/* Its own file, or NULL. */
const char *os_own_program(struct arena *arena);
/*
 * Whether it has a console window to itself, which closes when it ends, as after a double-click. WHYLOAD_WINDOW=1 says
 * so on any system, and then standard input counts as a terminal.
 */
bool os_has_own_window(void);

#endif
