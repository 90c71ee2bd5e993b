/* What `list` shows of NVIDIA's. */
#include "diagnose/nvidia/causes.h"
#include "machine/nvidia/catalog.h"
#include "machine/nvidia/inventory.h"

static const char *or_unknown(const char *text)
{
    return text ? text : "of unknown version";
}

static const char *driver_kind(const struct driver_library *library)
{
    return library->stub ? "stub" : library->compat ? "compat" : "driver";
}

static void describe_hardware(struct arena *arena, struct machine_listing *listing, struct machine *machine,
                              const struct inventory *inventory)
{
    const struct hardware *hardware = inventory->hardware;
    if (hardware->platform != PLATFORM_PLAIN || hardware->container)
        listing_add(arena, listing, SECTION_GPUS, "system",
                    hardware->platform == PLATFORM_WSL ? "WSL2, whose driver belongs to Windows"
                    : hardware->platform == PLATFORM_BOARD
                        ? text_format(arena, "Jetson Linux %s", hardware->board_release)
                        : "a container, whose driver belongs to the host");
    if (!machine->fs->windows && !machine->fs->macos && (hardware_has_gpu(hardware) || !listing->gpus.len))
        listing_add(arena, listing, SECTION_GPUS, "kernel module",
                    hardware->kernel_module ? hardware->kernel_module : "not loaded");
    if ((machine->fs->windows || hardware->platform == PLATFORM_WSL) && inventory->driver)
        listing_add(arena, listing, SECTION_GPUS, "NVIDIA driver", inventory->driver);
    vec_each (driver, inventory->drivers)
        listing_add(arena, listing, SECTION_GPUS,
                    driver->library.stub     ? "stub"
                    : driver->library.compat ? "compat"
                                             : "library",
                    text_format(arena, "%s (%s)", fs_spelt(machine->fs, driver->path),
                                driver->library.stub ? "for linking only"
                                : driver->library.compat
                                    ? "a newer driver library, for data centre GPUs"
                                    : "the part that programs load; it must match the kernel module"));
    const char *cuda = inventory->driver ? catalog_driver_cuda(machine, inventory->driver) : NULL;
    if (cuda)
        listing_add(
            arena, listing, SECTION_GPUS, "supports",
            text_format(
                arena,
                "CUDA %s, the number that nvidia-smi shows; it is the driver's level, not an installed toolkit%s", cuda,
                version_field(cuda, 0) >= 11
                    ? text_format(arena, ", and any %ld.x build runs on it", version_field(cuda, 0))
                    : ""));
    else if (inventory->driver && catalog_driver_least_cuda(machine, inventory->driver))
        listing_add(arena, listing, SECTION_GPUS, "supports",
                    text_format(arena, "CUDA %s and later; this driver is newer than whyload's tables",
                                catalog_driver_least_cuda(machine, inventory->driver)));
}

static void record_hardware(struct arena *arena, struct machine_listing *listing, struct machine *machine,
                            const struct inventory *inventory)
{
    const struct hardware *hardware = inventory->hardware;
    const char *platform = hardware->platform == PLATFORM_WSL     ? "wsl2"
                           : hardware->platform == PLATFORM_BOARD ? "jetson"
                           : hardware->container                  ? "container"
                                                                  : NULL;
    listing->driver = RECORD({"version", inventory->driver}, {"kernel_module", hardware->kernel_module},
                             {"cuda", inventory->driver ? catalog_driver_cuda(machine, inventory->driver) : NULL},
                             {"platform", platform});
    vec_each (found, inventory->drivers)
        vec_push(arena, &listing->driver_libraries,
                 RECORD({"path", fs_spelt(machine->fs, found->path)}, {"version", found->library.version},
                        {"kind", driver_kind(&found->library)}));
}

void nvidia_list(const struct plan *plan, struct machine_listing *listing)
{
    struct machine *machine = plan->machine;
    struct arena *arena = machine->arena;
    struct inventory inventory = inventory_take(machine, plan->python);
    describe_hardware(arena, listing, machine, &inventory);
    record_hardware(arena, listing, machine, &inventory);
    vec_each (found, inventory.products) {
        bool for_toolkit = found->origin.cuda && !text_eq(found->product, "CUDA");
        listing_add(arena, listing, SECTION_TOOLKITS, found->product,
                    text_format(arena, "%s%s%s in %s (%s)", or_unknown(found->version), for_toolkit ? " for CUDA " : "",
                                for_toolkit ? found->origin.cuda : "", fs_spelt(machine->fs, found->directory),
                                found->origin.source));
        vec_push(arena, &listing->installed,
                 RECORD({"product", found->product}, {"version", found->version}, {"cuda", found->origin.cuda},
                        {"path", fs_spelt(machine->fs, found->directory)}, {"source", found->origin.source}));
    }
}
