/* Whether the targets can use the GPU. It claims only what was looked at. */
#ifndef WHYLOAD_DIAGNOSE_GPU_USE_H
#define WHYLOAD_DIAGNOSE_GPU_USE_H

#include "diagnose/diagnose.h"

struct gpu_answer {
    enum gpu_use use;
    const char *words; /* a sentence; NULL where there is nothing to say */
    bool present;      /* a GPU is here, or assumed */
};

/* Those that the process would use; failing them, those that it might have been meant for. */
gpu_list gpus_in_question(const struct diagnosis *d);
bool finding_is_about_gpu(const struct diagnosis *d, const struct finding *finding);
/* Apart from errors, which the verdict weighs. `tried` is as for verdict_of. */
struct gpu_answer gpu_use_of(const struct diagnosis *d, const char *tried);

/* It stops a package's first real call, GPU or not. */
static inline bool finding_is_for_any_device(const struct finding *finding)
{
    return finding->cause && finding->cause->step && finding->cause->step->mark.any_device;
}

#endif
