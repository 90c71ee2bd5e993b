#include "machine/nvidia/compat.h"

#include "base/version.h"
#include "host/container/container.h"

static const char *class_of(struct machine *machine, const struct gpu *gpu)
{
    return row_get(hardware_model(machine, "nvidia-classes", gpu->name), "class");
}

bool nvidia_is_consumer(struct machine *machine, const struct gpu *gpu)
{
    return text_eq(class_of(machine, gpu), "consumer");
}

/* A GPU that is named only by its capability may be of any class, except that some are made only for servers. */
enum forward forward_on_gpus(struct machine *machine, const struct gpu **worst)
{
    enum forward forward = FORWARD_WORKS;
    vec_each (gpu, nvidia_hardware(machine)->gpus) {
        const char *class = class_of(machine, gpu);
        enum forward own = text_among(class, "consumer laptop") ? FORWARD_REFUSED
                           : text_eq(class, "server") || text_among(gpu->target, "sm_60 sm_80 sm_90 sm_100 sm_103")
                               ? FORWARD_WORKS
                               : FORWARD_DOUBTFUL;
        if (own > forward) {
            forward = own;
            *worst = gpu;
        }
    }
    return forward;
}

bool forward_suits_module(struct arena *arena, const struct driver_library *library, const char *module)
{
    return library->compat && version_compare(library->version, module) > 0 &&
           (!library->branches.len || names_has(&library->branches, version_head(arena, module, 1)));
}

bool machine_is_engine_image(const struct machine *machine)
{
    const struct container *container = machine->launch.request.container;
    return container && container->kind == CONTAINER_OCI;
}

/*
 * The container toolkit's hook takes the copy in compat/ by versions alone, and never looks at the GPU. NGC images keep
 * theirs in lib.real, which their entry point puts on the path only after it has seen the library start.
 */
struct image_compat image_compat_of(struct machine *machine)
{
    const char *host = nvidia_hardware(machine)->driver;
    names copies = {0};
    if (machine_is_engine_image(machine) && host) {
        copies = fs_glob(machine->fs, "/usr/local/cuda/compat", "libcuda.so.*.*");
        names_extend(machine->arena, &copies,
                     fs_glob(machine->fs, "/usr/local/cuda/compat", "lib.real/libcuda.so.*.*"));
    }
    vec_each (copy, copies) {
        const struct image *image = image_open(&machine->images, *copy);
        struct driver_library library = image ? driver_library_read(machine, image) : (struct driver_library){0};
        if (!library.version || !forward_suits_module(machine->arena, &library, host) ||
            version_field(library.version, 0) == version_field(host, 0))
            continue;
        struct image_compat compat = {*copy, library.version, text_has(*copy, "/lib.real/")};
        compat.forward = forward_on_gpus(machine, &compat.gpu);
        if (!compat.tried_first || compat.forward != FORWARD_REFUSED)
            return compat;
    }
    return (struct image_compat){0};
}
