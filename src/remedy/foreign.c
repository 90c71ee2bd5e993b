/* Remedies that exist only on Windows and macOS. */
#include "remedy/remedy.h"

bool remedy_foreign(const struct remedy *r, struct finding *finding)
{
    return false;
}
