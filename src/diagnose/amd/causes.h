/* AMD's part of struct vendor_causes. */
#ifndef WHYLOAD_DIAGNOSE_AMD_CAUSES_H
#define WHYLOAD_DIAGNOSE_AMD_CAUSES_H

#include "diagnose/vendor.h"
#include "machine/amd/rocm.h"

/* code.c */
void amd_check_code(struct diagnosis *d, struct view view);

#endif
