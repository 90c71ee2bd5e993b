/* From causes to fixes. Nothing here changes a file. */
#ifndef WHYLOAD_REMEDY_REMEDY_H
#define WHYLOAD_REMEDY_REMEDY_H

#include "diagnose/diagnose.h"
#include "install/commands.h"

/* Gives fixes to the findings that have had none proposed. `arguments` would repeat this check, each after a blank;
 * NULL where none would. */
void remedy_all(struct diagnosis *d, const char *arguments);

#endif
