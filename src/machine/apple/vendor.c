/* Apple silicon has one GPU, and its driver is a part of macOS. */
#include "machine/apple/mac.h"

static const char target[] = "apple-silicon";

/* The system's own libraries tell, and a translated process sees the same files. */
bool mac_has_apple_silicon(struct machine *machine)
{
    struct fs *fs = machine->fs;
    const char *cache = "System/Library/dyld/dyld_shared_cache_arm64*";
    return fs->macos && (fs_glob(fs, "/System/Volumes/Preboot/Cryptexes/OS", cache).len || fs_glob(fs, "/", cache).len);
}

bool mac_translates(struct machine *machine, const struct image *program)
{
    return program && program->macho && program->macho->cpu == MACHO_X86_64 && mac_has_apple_silicon(machine);
}

static void find_gpus(struct machine *machine, struct hardware *hardware)
{
    hardware->device_files = mac_has_apple_silicon(machine);
    if (hardware->device_files)
        vec_push(machine->arena, &hardware->gpus, {.name = "Apple GPU", .target = target});
}

static bool name_gpu(struct machine *machine, struct gpu *gpu)
{
    const char *name = text_lower(machine->arena, gpu->name);
    if (text_starts(name, "apple") || text_matches(name, "m[1-5]") || text_matches(name, "m[1-5] [pmu]*"))
        gpu->target = target;
    return gpu->target;
}

static struct view view_of(struct machine *machine, const struct hardware *hardware,
                           const struct environment *environment)
{
    return (struct view){.gpus = hardware->gpus};
}

static const char *product(struct machine *machine, const char *name)
{
    return NULL;
}

/* Metal compiles kernels for the GPU that is there. */
static bool runs(struct machine *machine, names targets, const struct gpu *gpu)
{
    return true;
}

const struct vendor vendor_apple = {
    .index = VENDOR_apple,
    .name = "Apple",
    .toolkit = "Metal",
    .toolkit_key = "metal",
    .wheels = "",
    .example = "--gpu M2",
    .pass_in = "none can; run it on macOS itself",
    .runtime = "",
    .find_gpus = find_gpus,
    .name_gpu = name_gpu,
    .view = view_of,
    .product = product,
    .runs = runs,
};
