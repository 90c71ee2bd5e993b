/* What is checked of NVIDIA's GPUs, and in which order. */
#include "diagnose/nvidia/causes.h"

/* A host makes this file when it is first wanted. A container has it only if it was passed in. */
static void check_memory_device(struct diagnosis *d, struct view view)
{
    const struct hardware *hardware = nvidia_hardware(d->machine);
    if (!hardware->container || !hardware->kernel_module || !hardware->device_files || hardware->assumed ||
        !view.gpus.len || fs_exists(d->fs, "/dev/nvidia-uvm") || findings_count(d->findings, SEVERITY_ERROR))
        return;
    struct finding *finding =
        diagnosis_add(d, CAUSE(gpu_hidden, .by = HIDDEN_BY_CONTAINER, .making = "nvidia-modprobe -u -c=0"),
                      SEVERITY_ERROR, "this container has the GPU, but not /dev/nvidia-uvm, which CUDA needs");
    show_said(d, finding, "CUDA", "error 999: unknown error");
    show_line(d, finding, EVIDENCE_NOTE, "nvidia-smi works without that file");
    finding->cause->vendor = &vendor_nvidia;
}

/* The GPUs that programs take unless they ask for more: the first, and those like it. */
static struct view first_of(struct diagnosis *d, struct view view)
{
    struct view first = view;
    first.gpus = (gpu_list){0};
    vec_each (gpu, view.gpus)
        if (severity_for(view, gpu, true) == SEVERITY_ERROR || view.guessed)
            vec_push(d->arena, &first.gpus, *gpu);
    return first;
}

/* Programs that spread over all GPUs would meet the spare one, so a variable should keep them from it. */
static void note_spare_gpus(struct diagnosis *d, struct view view)
{
    const struct gpu *first = view.gpus.items;
    names choice = {0};
    for (size_t i = 0; i < view.gpus.len; i++)
        if (text_eq(view.gpus.items[i].target, first->target))
            vec_push(d->arena, &choice, text_format(d->arena, "%zu", i));
    vec_each (each, d->findings) {
        struct finding *finding = *each;
        struct incompatible_code *cause = &finding->cause->gpu_arch_unsupported;
        if (finding->code != CODE_GPU_ARCH_UNSUPPORTED || finding->severity != SEVERITY_WARNING || !cause->target ||
            text_eq(cause->target, first->target))
            continue;
        show_line(d, finding, EVIDENCE_NOTE, "programs use the %s unless they ask for more GPUs", first->name);
        cause->variable = "CUDA_VISIBLE_DEVICES";
        cause->value = names_join(d->arena, choice, ",");
    }
}

static void check_gpus(struct diagnosis *d)
{
    struct view view = check_view(d, &vendor_nvidia, "/dev/nvidiactl"), first = first_of(d, view);
    check_memory_device(d, view);
    nvidia_check_code(d, view);
    if (build_is_condemned(d))
        return;
    if (first.gpus.len < view.gpus.len)
        note_spare_gpus(d, view);
    nvidia_check_cudnn_fit(d, view);
    nvidia_check_compilers(d, first);
}

const struct vendor_causes causes_of_nvidia = {
    .driver = nvidia_check_driver,
    .libraries = nvidia_check_cudnn,
    .gpu = check_gpus,
    .toolchain = nvidia_check_toolchain,
    .other_toolkit = nvidia_other_toolkit,
    .report_absent = nvidia_report_absent,
    .name_wanted = nvidia_name_wanted,
    .provides = nvidia_provides,
    .variant_fit = nvidia_variant_fit,
    .misfit = nvidia_misfit,
    .check_settings = nvidia_check_settings,
    .report_refusal = nvidia_report_refusal,
    .list = nvidia_list,
};
