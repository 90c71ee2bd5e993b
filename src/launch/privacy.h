/*
 * What may be shown of text that whyload did not write: an exception, a log, an installer's output, an address. No list
 * of shapes is complete, so a report for others quotes only what whyload understood: see `for_public` in a finding.
 */
#ifndef WHYLOAD_LAUNCH_PRIVACY_H
#define WHYLOAD_LAUNCH_PRIVACY_H

#include "launch/launcher.h"

bool variable_may_be_shown(const char *name);
/* Whether an address is only a host and a path of plain words. */
bool url_may_be_shown(const char *url);
/*
 * `text` without the values of the launch's other variables, the values in NAME=VALUE, generated keys, and what
 * privacy_mask takes out. Files, libraries and the names in `public_names` stay as they are.
 */
const char *privacy_withhold(const struct launch *launch, names public_names, const char *text);
/* `text`, which may be NULL, without the private parts of addresses and the values of names such as `password`. */
const char *privacy_mask(struct arena *arena, const char *text);

#endif
