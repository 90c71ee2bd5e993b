/* The variables that Windows keeps in its registry, and gives to each program that the desktop starts. */
#ifndef WHYLOAD_HOST_REGISTRY_H
#define WHYLOAD_HOST_REGISTRY_H

#include "base/text.h"

enum registry_scope { REGISTRY_MACHINE, REGISTRY_USER };

/* As NAME=VALUE, with %NAME% left as it is. Empty on other systems. */
names registry_variables(struct arena *arena, enum registry_scope scope);
/* registry_pythons.c. Their executables, python.org's newest first. `version`, such as 3.11, may be NULL. */
names registry_pythons(struct arena *arena, const char *version);

#endif
