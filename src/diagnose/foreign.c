/* Causes that exist only on Windows and macOS. */
#include "diagnose/diagnose.h"

void diagnose_foreign(struct diagnosis *d)
{
}
