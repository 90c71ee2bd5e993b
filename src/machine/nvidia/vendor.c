/* NVIDIA, as the stages that know no vendor ask about it. */
#include "machine/nvidia/catalog.h"
#include "machine/nvidia/origin.h"

static bool numbers_by_release(struct machine *machine, const char *name)
{
    return catalog_releases(machine, names_of(machine->arena, name)).len;
}

/* One soname can belong to several toolkits: cuDNN 7 was built for each from 8.0 to 10.2. */
static bool suits_toolkit(struct machine *machine, const char *path, const char *toolkit)
{
    const char *own = origin_of(machine, path).cuda;
    if (!own || text_has(path_name(path), "curand"))
        return true;
    if (version_field(toolkit, 0) < 11 && version_fields(toolkit) > 1 && version_fields(own) > 1)
        return version_compare_series(own, toolkit) == 0;
    return version_field(own, 0) == version_field(toolkit, 0);
}

/* Some wheels for Windows bring only the front of cuDNN. */
static bool is_mere_front(struct machine *machine, const char *path, const struct image *image)
{
    return image->pe && text_starts(path_name(path), "cudnn64_") &&
           version_field(catalog_number(machine, path_name(path)), 0) >= 8 &&
           !fs_glob(machine->fs, image->file->parent->path, "cudnn_ops*.dll").len;
}

const struct vendor vendor_nvidia = {
    .index = VENDOR_nvidia,
    .name = "NVIDIA",
    .toolkit = "CUDA",
    .toolkit_key = "cuda",
    .wheels = "nvidia-*",
    .wheels_directory = "nvidia",
    .example = "--gpu sm_86 --driver 580.65.06",
    .pass_in = "docker run --gpus all, or apptainer run --nv",
    .bound_list = "nvliblist.conf",
    .runtime = "libcudart* cudart64_* libcuda.so* nvcuda.dll",
    .driver = "libcuda.so.1",
    .windows_driver = "nvcuda.dll",
    .find_gpus = nvidia_find_gpus,
    .name_gpu = nvidia_name_gpu,
    .view = nvidia_view,
    .product = catalog_product,
    .numbers_by_release = numbers_by_release,
    .suits_toolkit = suits_toolkit,
    .is_mere_front = is_mere_front,
};
