/* Limits of NVIDIA's GPUs and drivers that both the adviser and the remedies need. */
#ifndef WHYLOAD_PLAN_NVIDIA_ADVICE_H
#define WHYLOAD_PLAN_NVIDIA_ADVICE_H

#include "machine/nvidia/catalog.h"
#include "machine/nvidia/hardware.h"
#include "plan/advice.h"

/* The oldest driver branch is no use if NVIDIA has dropped the GPU from it. */
bool driver_supports_gpus(struct machine *machine, const char *driver);
/* Whether a GPU that is in use is one that cuDNN has dropped. */
bool predates_turing(const struct plan *plan);
/* A conda environment that only holds CUDA, beside the user's. NULL if conda-forge has no such version. */
struct installation *install_toolkit(const struct plan *plan, const char *cuda, const char *cudnn);

#endif
