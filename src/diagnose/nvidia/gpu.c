/* What is checked of NVIDIA's GPUs, and in which order. */
#include "diagnose/nvidia/causes.h"

static void check_gpus(struct diagnosis *d)
{
    struct view view = check_view(d, &maker_nvidia, "/dev/nvidiactl");
    nvidia_check_code(d, view);
    if (build_is_condemned(d))
        return;
    nvidia_check_cudnn_fit(d, view);
    nvidia_check_compilers(d, view);
}

const struct maker_causes causes_of_nvidia = {
    .driver = nvidia_check_driver,
    .libraries = nvidia_check_cudnn,
    .gpu = check_gpus,
    .toolchain = nvidia_check_toolchain,
    .other_toolkit = nvidia_other_toolkit,
    .report_absent = nvidia_report_absent,
    .name_wanted = nvidia_name_wanted,
    .check_settings = nvidia_check_settings,
    .report_refusal = nvidia_report_refusal,
    .list = nvidia_list,
};
