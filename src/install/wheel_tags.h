/* Which Pythons and systems the index has wheels for, where pip has found none for this one. */
#ifndef WHYLOAD_INSTALL_WHEEL_TAGS_H
#define WHYLOAD_INSTALL_WHEEL_TAGS_H

#include "python/requirement.h"

/* As in "Python 3.8 to 3.11". */
const char *wheel_tags_pythons(struct arena *arena, names pythons);
/*
 * From the file names in `listing`, which is what `pip index versions -vv` prints. As in "Python 3.8 to 3.11, on Linux
 * x86_64 and Windows amd64"; NULL if no wheel meets the requirement.
 */
const char *wheel_tags_describe(struct arena *arena, struct str listing, const struct requirement *requirement);

#endif
