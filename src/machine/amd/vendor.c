/* From the kernel's KFD topology, as ROCr reads it: libhsakmt's topology.c and amd_filter_device.cpp. */
#include "base/version.h"
#include "binary/soname.h"
#include "machine/amd/rocm.h"
#include <stdlib.h>

enum { PCI_VENDOR = 0x1002 };

static const struct row *target_row(struct machine *machine, const char *target)
{
    return target ? table_match(machine_table(machine, "amd-gpus"), "target", target) : NULL;
}

static unsigned long long property(struct arena *arena, struct str properties, const char *name)
{
    for (struct str line; str_line(&properties, &line);)
        if (str_is(str_cut(&line, ' '), name))
            return strtoull(text_copy(arena, line), NULL, 10);
    return 0;
}

static const char *target_of(struct arena *arena, long major, long minor, long step)
{
    return text_format(arena, "gfx%ld%lx%lx", major, minor, step);
}

static void add_node(struct machine *machine, struct hardware *hardware, const char *directory, unsigned node)
{
    struct arena *arena = machine->arena;
    struct str properties = fs_text(machine->fs, text_format(arena, "%s/%u/properties", directory, node));
    long version = (long)(property(arena, properties, "gfx_target_version") % 1000000);
    unsigned long long id = property(arena, properties, "unique_id");
    /* The kernel shows nothing of a node whose render device this process's cgroup denies. */
    hardware->withheld |= !properties.len;
    if (!property(arena, properties, "simd_count"))
        return;
    const char *target = version ? target_of(arena, version / 10000, version / 100 % 100, version % 100) : NULL;
    bool integrated = text_eq(row_get(target_row(machine, target), "integrated"), "yes");
    vec_push(arena, &hardware->gpus,
             {.name = text_format(arena, "%sAMD GPU%s%s", integrated ? "integrated " : "", target ? " " : "",
                                  target ? target : ""),
              .target = target,
              .bound_to = "amdgpu",
              .uuid = id ? text_format(arena, "GPU-%016llx", id) : NULL,
              .device = text_format(arena, "/dev/dri/renderD%llu", property(arena, properties, "drm_render_minor")),
              .node = node,
              .minor = integrated});
}

/* A card that the kernel does not offer for computing may only be there for a screen. */
static void find_on_linux(struct machine *machine, struct hardware *hardware)
{
    struct fs *fs = machine->fs;
    const char *directory = fs_is_directory(fs, "/sys/class/kfd") ? "/sys/class/kfd/kfd/topology/nodes"
                                                                  : "/sys/devices/virtual/kfd/kfd/topology/nodes";
    size_t nodes = fs_list(fs, directory).len;
    for (unsigned node = 0; node < nodes; node++)
        add_node(machine, hardware, directory, node);
    hardware->device_files = fs_exists(fs, "/dev/kfd");
    hardware->withheld &= !hardware->gpus.len;
    hardware->unseen |= hardware->device_files && !nodes;
    if (hardware->gpus.len || hardware->withheld)
        hardware->kernel_module = text_copy(fs->arena, str_trim(fs_text(fs, "/sys/module/amdgpu/version")));
    pci_cards cards = hardware->gpus.len ? (pci_cards){0} : cards_of(machine, PCI_VENDOR);
    vec_each (card, cards)
        vec_push(fs->arena, &hardware->gpus,
                 {.name = text_format(fs->arena, "AMD GPU 1002:%04lx", card->id),
                  .bound_to = card->bound_to,
                  .minor = true});
    if (hardware->withheld && !cards.len)
        vec_push(fs->arena, &hardware->gpus, {.name = "AMD GPU", .minor = true});
}

static void find_on_windows(struct machine *machine, struct hardware *hardware)
{
    pci_cards cards = cards_of(machine, PCI_VENDOR);
    vec_each (card, cards) {
        const struct row *row = card->name ? hardware_model(machine, "amd-gpus", card->name) : NULL;
        vec_push(machine->arena, &hardware->gpus,
                 {.name = card->name ? card->name : text_format(machine->arena, "AMD GPU 1002:%04lx", card->id),
                  .target = row_get(row, "target"),
                  .minor = !text_eq(row_get(row, "integrated"), "no")});
        hardware->device_files |= card->name != NULL;
        hardware->windows_driver = card->driver ? card->driver : hardware->windows_driver;
    }
    hardware_from_driver(machine, hardware, "AMD GPU", "amdhip64*.dll", "u[0-9]*/u[0-9]*.inf");
}

static void find_gpus(struct machine *machine, struct hardware *hardware)
{
    if (machine->fs->windows || machine_is_wsl(machine))
        find_on_windows(machine, hardware);
    else
        find_on_linux(machine, hardware);
}

static bool name_gpu(struct machine *machine, struct gpu *gpu)
{
    const char *name = text_lower(machine->arena, gpu->name);
    bool plain = text_matches(name, "gfx[1-9][0-9][0-9a-f]") || text_matches(name, "gfx[1-9][0-9][0-9][0-9a-f]");
    gpu->target = plain ? name : row_get(hardware_model(machine, "amd-gpus", name), "target");
    return gpu->target;
}

/* A GPU whose render node is not there is left out. ROCr filters next, and HIP counts in what is left.
 * An empty list leaves none. Windows has no ROCr. */
static struct view view_of(struct machine *machine, const struct hardware *hardware,
                           const struct environment *environment)
{
    struct view view = {0};
    const char *borrowed = "CUDA_VISIBLE_DEVICES"; /* a fixed name */
    const char *hip = environment_get(environment, "HIP_VISIBLE_DEVICES") ? "HIP_VISIBLE_DEVICES" : borrowed;
    const char *layers[][2] = {
        {"ROCR_VISIBLE_DEVICES", machine->fs->windows ? NULL : environment_get(environment, "ROCR_VISIBLE_DEVICES")},
        {hip, environment_get(environment, hip)}};
    vec_each (gpu, hardware->gpus)
        if (!gpu->device || fs_exists(machine->fs, gpu->device))
            vec_push(machine->arena, &view.gpus, *gpu);
    for (size_t i = 0; i < countof(layers) && view.gpus.len; i++) {
        const char *list = layers[i][1];
        if (!list || (!view.gpus.items[0].device && (is_digit(*list) || text_starts(list, "GPU-"))))
            continue;
        view.gpus = hardware_select(machine->arena, view.gpus, list);
        view.chosen = true;
        view.hidden_by = view.gpus.len ? NULL : layers[i][0];
    }
    return view;
}

static const struct row *library_row(struct machine *machine, const char *name)
{
    name = path_name(name);
    bool dll = soname_is_dll(name);
    const char *bare = dll ? name : name + strlen("lib");
    if ((!dll && !text_starts(name, "lib")) || !vendor_matches("amd* hsa* hip* roc* rccl* MIOpen* migraphx*", bare))
        return NULL;
    return table_match(machine_table(machine, "amd"), "name",
                       text_copy(machine->arena, (struct str){bare, strcspn(bare, ".")}));
}

static const char *product(struct machine *machine, const char *name)
{
    return library_row(machine, name) ? "ROCm" : NULL;
}

/* A feature that the name sets, such as xnack-, depends on how the machine was started, and is taken to fit. */
static bool runs(struct machine *machine, names targets, const struct gpu *gpu)
{
    const char *generic = row_get(target_row(machine, gpu->target), "generic");
    vec_each (target, targets) {
        struct str plain = {*target, strcspn(*target, ":")};
        if (str_is(plain, gpu->target) || str_is(plain, "amdgcnspirv") || (generic && str_is(plain, generic)))
            return true;
    }
    return false;
}

struct disguise rocm_disguise(struct machine *machine, const struct gpu *gpu, const struct environment *environment)
{
    const char *own = text_format(machine->arena, "HSA_OVERRIDE_GFX_VERSION_%u", gpu->node);
    const char *variable = environment_get(environment, own) ? own : "HSA_OVERRIDE_GFX_VERSION",
               *value = environment_get(environment, variable);
    if (!value || machine->fs->windows)
        return (struct disguise){0};
    bool sound = version_fields(value) == 3 && !value[strspn(value, "0123456789.")];
    return (struct disguise){variable, sound ? target_of(machine->arena, version_field(value, 0),
                                                         version_field(value, 1), version_field(value, 2))
                                             : NULL};
}

const char *rocm_release_named(struct machine *machine, const char *soname)
{
    const char *releases = row_get(library_row(machine, soname), "releases"), *name = path_name(soname);
    const char *number =
        soname_is_dll(name) ? (strrchr(name, '_') ? strrchr(name, '_') + 1 : "") : soname_version(name);
    names pairs = names_words(machine->arena, releases && is_digit(*number) ? releases : "");
    vec_each (pair, pairs)
        if (version_field(*pair, 0) == version_field(number, 0))
            return strchr(*pair, '=') + 1;
    return NULL;
}

const char *rocm_release_of(struct machine *machine, const char *path)
{
    struct arena *arena = machine->arena;
    const char *real = fs_real(machine->fs, path), *root = path_directory(arena, path_directory(arena, real));
    const char *stated = version_in(arena, fs_text(machine->fs, path_join(arena, root, ".info/version")), 2);
    const struct image *image = stated ? NULL : image_open(&machine->images, real);
    return stated ? stated : rocm_release_named(machine, image && image_soname(image) ? image_soname(image) : real);
}

const struct vendor vendor_amd = {
    .index = VENDOR_amd,
    .name = "AMD",
    .toolkit = "ROCm",
    .toolkit_key = "rocm",
    .wheels = "rocm rocm-*",
    .example = "--gpu gfx90a",
    .pass_in = "docker run --device /dev/kfd --device /dev/dri, or apptainer run --rocm",
    .bound_list = "rocmliblist.conf",
    .runtime = "libamdhip64* amdhip64*",
    .unchecked = "the kernel driver's version",
    .find_gpus = find_gpus,
    .name_gpu = name_gpu,
    .view = view_of,
    .product = product,
    .runs = runs,
};
