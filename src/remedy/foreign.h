/* Remedies that exist only on Windows and macOS. Each is true if it has seen to the finding. */
#ifndef WHYLOAD_REMEDY_FOREIGN_H
#define WHYLOAD_REMEDY_FOREIGN_H

#include "remedy/remedy.h"

bool remedy_windows(const struct remedy *r, struct finding *finding);
bool remedy_macos(const struct remedy *r, struct finding *finding);

#endif
