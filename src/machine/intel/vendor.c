/* From the list of cards. On Linux, Intel's driver takes a render node whose kernel driver is i915 or xe. */
#include "machine/intel/selector.h"

enum { PCI_VENDOR = 0x8086 };

static const struct row *row_of(struct machine *machine, const struct pci_card *card)
{
    const char *id = text_format(machine->arena, "%04lx", card->id);
    vec_each (row, *machine_table(machine, "intel-gpus")) {
        names patterns = names_words(machine->arena, row_get(row, "ids") ? row_get(row, "ids") : "");
        vec_each (pattern, patterns)
            if (text_matches(id, *pattern))
                return row;
    }
    return card->name ? hardware_model(machine, "intel-gpus", card->name) : NULL;
}

/* The processor's own always has the same place on the bus, which Windows does not tell. */
static struct gpu gpu_of(struct machine *machine, const struct pci_card *card)
{
    const struct row *row = row_of(machine, card);
    bool integrated =
        row ? text_eq(row_get(row, "integrated"), "yes") : !card->address || text_eq(card->address, "0000:00:02.0");
    const char *name = card->name ? card->name : row_get(row, "title");
    return (struct gpu){.name = name ? name
                                     : text_format(machine->arena, "%sIntel GPU 8086:%04lx",
                                                   integrated && card->address ? "integrated " : "", card->id),
                        .target = row_get(row, "target"),
                        .bound_to = card->bound_to,
                        .minor = integrated};
}

static void add_on_linux(struct machine *machine, struct hardware *hardware, const struct pci_card *card)
{
    struct arena *arena = machine->arena;
    struct gpu gpu = gpu_of(machine, card);
    bool driven = text_among(card->bound_to, "i915 xe");
    if (!gpu.target && !gpu.minor && !driven)
        return;
    names nodes = fs_glob(machine->fs, path_join(arena, "/sys/bus/pci/devices", card->address), "drm/renderD*");
    gpu.device = nodes.len && driven ? path_join(arena, "/dev/dri", path_name(nodes.items[0])) : NULL;
    hardware->kernel_module = driven ? "" : hardware->kernel_module;
    hardware->withheld = (hardware->withheld || !hardware->gpus.len) && hardware_withholds(machine, gpu.device);
    hardware->device_files |= gpu.device && fs_exists(machine->fs, gpu.device);
    vec_push(arena, &hardware->gpus, gpu);
}

static void find_gpus(struct machine *machine, struct hardware *hardware)
{
    pci_cards cards = cards_of(machine, PCI_VENDOR);
    vec_each (card, cards) {
        /* The processor's neural unit has ids among those of its graphics. */
        if (card->compute_only)
            continue;
        if (card->address) {
            add_on_linux(machine, hardware, card);
            continue;
        }
        vec_push(machine->arena, &hardware->gpus, gpu_of(machine, card));
        hardware->device_files |= card->name != NULL;
        hardware->windows_driver = card->driver ? card->driver : hardware->windows_driver;
    }
    if (machine->fs->windows || machine_is_wsl(machine))
        hardware_from_driver(machine, hardware, "Intel GPU", "ze_loader.dll", "iigd_dch*/iigd_dch*.inf");
}

static bool name_gpu(struct machine *machine, struct gpu *gpu)
{
    gpu->target = row_get(hardware_model(machine, "intel-gpus", gpu->name), "target");
    return gpu->target;
}

/* Terms are BACKEND:DEVICES, parted by `;`. One with `!` only takes devices away. */
bool selector_leaves_gpus(struct arena *arena, const char *selector, const char *backend)
{
    names terms = names_split(arena, text_lower(arena, selector), ";");
    bool accepts = false, only_discards = true;
    vec_each (term, terms) {
        bool discards = **term == '!';
        struct str devices = str_of(*term + discards), named = str_cut(&devices, ':');
        bool applies = str_is(named, "*") || str_is(named, backend);
        if (discards && applies && str_among(devices, "* gpu"))
            return false;
        only_discards &= discards;
        accepts |= !discards && applies && !str_among(devices, "cpu fpga");
    }
    return accepts || only_discards;
}

/* A card with several tiles may count as several, so only a mask that names no number hides them all for certain. */
static struct view view_of(struct machine *machine, const struct hardware *hardware,
                           const struct environment *environment)
{
    const char *mask = environment_nonempty(environment, "ZE_AFFINITY_MASK"),
               *selector = environment_nonempty(environment, "ONEAPI_DEVICE_SELECTOR");
    bool counted = !hardware->assumed && !hardware->unseen;
    vec_each (gpu, hardware->gpus)
        counted &= !text_eq(gpu->target, "pvc");
    names entries = mask && !text_eq(mask, "default") ? names_split(machine->arena, mask, ",") : (names){0};
    bool left = !entries.len;
    vec_each (entry, entries)
        left |= is_digit(**entry) && (!counted || hardware_select(machine->arena, hardware->gpus, *entry).len);
    bool selected = !selector || selector_leaves_gpus(machine->arena, selector, "level_zero") ||
                    selector_leaves_gpus(machine->arena, selector, "opencl");
    const char *hidden_by = !left ? "ZE_AFFINITY_MASK" : !selected ? "ONEAPI_DEVICE_SELECTOR" : NULL;
    return (struct view){.gpus = hidden_by ? (gpu_list){0} : hardware->gpus, .hidden_by = hidden_by};
}

static const char *product(struct machine *machine, const char *name)
{
    name = path_name(name);
    return vendor_matches("libze_loader.* libze_intel_gpu* libigc.* libigdfcl.* libigdgmm.* libigdrcl.* ze_loader.dll",
                          name)
               ? "driver"
           : vendor_matches("libsycl.* libur_loader.* libur_adapter_* libumf.* sycl8.dll sycl9.dll ur_loader.dll", name)
               ? "oneAPI"
               : NULL;
}

/* Its kernels are SPIR-V too, which the driver compiles for any GPU from Arc on. */
static bool runs(struct machine *machine, names targets, const struct gpu *gpu)
{
    return !text_eq(gpu->target, "pre-arc");
}

const struct vendor vendor_intel = {
    .index = VENDOR_intel,
    .name = "Intel",
    .toolkit = "oneAPI",
    .toolkit_key = "xpu",
    .wheels = "intel-* umf tcmlib onemkl-*",
    .example = "--gpu 'Arc A770'",
    .pass_in = "docker run --device /dev/dri",
    .runtime = "libsycl.* sycl8.dll sycl9.dll",
    .unchecked = "the driver's version",
    .find_gpus = find_gpus,
    .name_gpu = name_gpu,
    .view = view_of,
    .product = product,
    .runs = runs,
};
