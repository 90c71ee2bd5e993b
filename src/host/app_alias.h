/* The Microsoft Store puts a program on PATH as an alias: a reparse point that names the real file. */
#ifndef WHYLOAD_HOST_APP_ALIAS_H
#define WHYLOAD_HOST_APP_ALIAS_H

#include "base/str.h"

/* From the whole reparse point, header included, to the target in UTF-16. Empty if it is no such alias. */
struct str app_alias_target(struct str point);

#endif
