/* What the remedies for Windows and macOS share. */
#ifndef WHYLOAD_REMEDY_DESKTOP_H
#define WHYLOAD_REMEDY_DESKTOP_H

#include "remedy/offers.h"

/* suites.c. False unless the finding's libraries are a numbered version of a suite. */
bool offer_suite(const struct remedy *r, struct finding *finding);
/* visual_cpp.c. `old` is the copy that loads; NULL where there is none. */
void offer_visual_cpp(const struct remedy *r, struct finding *finding, const char *old);
/* macos.c. From the Homebrew that has libraries for this Python's processor. */
struct fix *offer_brew(const struct remedy *r, struct finding *finding, const char *summary, const char *formula);

#endif
