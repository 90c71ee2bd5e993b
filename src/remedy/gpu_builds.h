#ifndef WHYLOAD_REMEDY_GPU_BUILDS_H
#define WHYLOAD_REMEDY_GPU_BUILDS_H

#include "remedy/offers.h"

/* For the finding's build and vendor. `summary` serves where the package's file has none. False if it names no way. */
bool offer_gpu_build(const struct remedy *r, struct finding *finding, const char *summary);

#endif
