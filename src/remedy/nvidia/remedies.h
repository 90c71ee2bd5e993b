/* NVIDIA's part of struct vendor_remedies. */
#ifndef WHYLOAD_REMEDY_NVIDIA_REMEDIES_H
#define WHYLOAD_REMEDY_NVIDIA_REMEDIES_H

#include "plan/nvidia/advice.h"
#include "remedy/offers.h"

/* compiler.c */
/* For a build that hands the driver PTX, and so needs a whole toolkit that is no newer. False for any other. */
bool nvidia_offer_for_ptx(const struct remedy *r, struct finding *finding);
void nvidia_offer_toolkit(const struct remedy *r, struct finding *finding, const struct unready_compiler *cause);
/* windows.c */
void nvidia_offer_on_windows(const struct remedy *r, struct finding *finding, const char *cuda);
/* True if its project no longer has GPU builds for Windows. */
bool offer_way_off_windows(const struct remedy *r, struct finding *finding);
/* libraries.c */
void nvidia_offer_libraries(const struct remedy *r, struct finding *finding, const char *cuda);
void nvidia_offer_for_absent(const struct remedy *r, struct finding *finding, const char *cuda);

#endif
