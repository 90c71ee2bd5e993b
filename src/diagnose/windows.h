/* The parts of diagnose_windows. */
#ifndef WHYLOAD_DIAGNOSE_WINDOWS_H
#define WHYLOAD_DIAGNOSE_WINDOWS_H

#include "diagnose/family.h"

/* visual_cpp.c */
void check_visual_cpp(struct diagnosis *d);

#endif
