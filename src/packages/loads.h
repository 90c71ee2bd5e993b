/* Takes the entries of a package file's `loads`. */
#ifndef WHYLOAD_PACKAGES_LOADS_H
#define WHYLOAD_PACKAGES_LOADS_H

#include "packages/model.h"
#include "packages/query.h"

bool stand_in_fits(const struct stand_in *stand_in, const struct module *module, struct str function);
/* In place of a function of `module`, which is NULL where the program is only taken to call it. False if no entry
 * stands in for it. */
bool loads_call(const struct model *m, struct build *build, const struct module *module, struct str function,
                const char *argument);
/* Just before one of its modules is imported. */
void loads_importing(const struct model *m, struct build *build, const char *module);
/* The entries whose `at` is `moment`. */
void loads_at(const struct model *m, struct build *build, const char *moment);

#endif
