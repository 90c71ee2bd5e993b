/* NVIDIA's part of struct vendor_causes. */
#ifndef WHYLOAD_DIAGNOSE_NVIDIA_CAUSES_H
#define WHYLOAD_DIAGNOSE_NVIDIA_CAUSES_H

#include "diagnose/vendor.h"
#include "machine/nvidia/catalog.h"
#include "machine/nvidia/compat.h"

/* driver.c */
void nvidia_check_driver(struct diagnosis *d);
void nvidia_report_refusal(struct diagnosis *d, const char *error);
/* A newer driver library than the kernel module's is in use, on a `gpu` that may not allow that. */
struct finding *nvidia_report_forward(struct diagnosis *d, enum forward forward, const struct gpu *gpu,
                                      const char *version, const char *module);
/* container.c */
/* Raises `d->driver` to the image's own copy, where the toolkit would put that first. */
void nvidia_take_compat(struct diagnosis *d, const struct hardware *hardware);
void nvidia_check_conditions(struct diagnosis *d, const struct hardware *hardware);
/* libraries.c */
void nvidia_report_absent(struct diagnosis *d, load_problem_list problems, names others, const char *who);
const char *nvidia_name_wanted(struct diagnosis *d, load_problem_list problems, const char *copy);
bool nvidia_provides(struct diagnosis *d, const struct requirement *requirement, const struct load_problem *problem);
long nvidia_variant_fit(struct diagnosis *d, const char *key);
const char *nvidia_misfit(struct diagnosis *d, const char *path);
/* code.c */
void nvidia_check_code(struct diagnosis *d, struct view view);
/* cudnn.c */
void nvidia_check_cudnn(struct diagnosis *d);
void nvidia_check_cudnn_fit(struct diagnosis *d, struct view view);
/* compiler.c */
void nvidia_check_compilers(struct diagnosis *d, struct view view);
void nvidia_check_settings(struct diagnosis *d, const struct environment *environment);
/* Why that release cannot make code for these GPUs and this driver, to follow "is from CUDA 13.0, "; or NULL. */
const char *toolkit_flaw(struct diagnosis *d, const char *version, gpu_list gpus);
/* The files of this kind on the machine: the environment's own first, then those of the build's CUDA major. */
names find_tool(struct diagnosis *d, const struct build *build, const char *patterns);
/* toolchain.c */
void nvidia_check_toolchain(struct diagnosis *d, const struct compilation *c, const char *path);
const char *nvidia_other_toolkit(struct diagnosis *d, const struct compilation *c);
/* listing.c */
void nvidia_list(const struct plan *plan, struct machine_listing *listing);

#endif
