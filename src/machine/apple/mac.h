/* What a Mac is, whichever processor its Python was built for. */
#ifndef WHYLOAD_MACHINE_APPLE_MAC_H
#define WHYLOAD_MACHINE_APPLE_MAC_H

#include "machine/vendor.h"

bool mac_has_apple_silicon(struct machine *machine);
/* Whether `program`, which may be NULL, is Intel code that this Mac translates. */
bool mac_translates(struct machine *machine, const struct image *program);

#endif
