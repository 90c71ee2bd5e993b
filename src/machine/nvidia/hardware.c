#include "machine/nvidia/hardware.h"

#include "base/version.h"

#include <stdlib.h>

enum { PCI_VENDOR = 0x10de };

static unsigned dotted_capability(const char *text)
{
    return (unsigned)(version_field(text, 0) * 10 + version_field(text, 1));
}

static unsigned capability_named(struct machine *machine, const char *name)
{
    name = text_lower(machine->arena, name);
    if (text_matches(name, "sm_[1-9][0-9]") || text_matches(name, "sm_[1-9][0-9][0-9af]") ||
        text_matches(name, "sm_[1-9][0-9][0-9][af]"))
        return (unsigned)strtoul(name + 3, NULL, 10);
    if (text_matches(name, "[1-9].[0-9]") || text_matches(name, "[1-9][0-9].[0-9]"))
        return dotted_capability(name);
    const struct row *row = hardware_model(machine, "nvidia-gpus", name);
    return row ? dotted_capability(row_get(row, "capability")) : 0;
}

static void set_capability(struct machine *machine, struct gpu *gpu, unsigned capability)
{
    gpu->capability = capability;
    gpu->target = capability ? text_format(machine->arena, "sm_%u", capability) : NULL;
}

bool nvidia_name_gpu(struct machine *machine, struct gpu *gpu)
{
    set_capability(machine, gpu, capability_named(machine, gpu->name));
    return gpu->capability;
}

const char *capability_text(struct arena *arena, unsigned capability)
{
    return text_format(arena, "%u.%u", capability / 10, capability % 10);
}

static unsigned pci_capability(struct machine *machine, unsigned long id)
{
    vec_each (range, *machine_table(machine, "pci"))
        if (id >= strtoul(row_get(range, "first"), NULL, 16) && id <= strtoul(row_get(range, "last"), NULL, 16))
            return dotted_capability(row_get(range, "capability"));
    return 0;
}

static const char *information(struct machine *machine, const char *address, const char *key)
{
    if (!address)
        return NULL;
    const char *path = text_format(machine->arena, "/proc/driver/nvidia/gpus/%s/information", address);
    struct str rest = str_after(fs_text(machine->fs, path), key);
    const char *value = text_copy(machine->arena, str_trim(str_cut(&rest, '\n')));
    return *value && !text_eq(value, "Unknown") ? value : NULL;
}

static struct gpu gpu_at(struct machine *machine, struct pci_card card)
{
    const char *minor = information(machine, card.address, "Device Minor:");
    const char *uuid = information(machine, card.address, "GPU UUID:");
    /* Some cards give their UUID only once they are in use, and until then the driver shows question marks. */
    struct gpu gpu = {.name = card.name ? card.name : information(machine, card.address, "Model:"),
                      .bound_to = card.bound_to,
                      .uuid = text_has(uuid, "?") ? NULL : uuid,
                      .device = minor ? text_format(machine->arena, "/dev/nvidia%ld", version_field(minor, 0)) : NULL};
    unsigned capability = pci_capability(machine, card.id);
    set_capability(machine, &gpu, capability || !gpu.name ? capability : capability_named(machine, gpu.name));
    if (!gpu.name)
        gpu.name = card.id ? text_format(machine->arena, "NVIDIA GPU 10de:%04lx", card.id) : "NVIDIA GPU";
    return gpu;
}

/* A container or a job may see all of the host's cards in /proc, and can open only its own. */
static void find_gpus(struct machine *machine, struct hardware *hardware)
{
    names addresses = fs_list(machine->fs, "/proc/driver/nvidia/gpus");
    pci_cards cards = addresses.len ? (pci_cards){0} : cards_of(machine, PCI_VENDOR);
    gpu_list granted = {0};
    vec_each (address, addresses)
        vec_push(machine->arena, &cards, card_at(machine, *address));
    vec_each (card, cards) {
        struct gpu gpu = gpu_at(machine, *card);
        bool withheld = hardware_withholds(machine, gpu.device);
        vec_push(machine->arena, &hardware->gpus, gpu);
        hardware->withheld |= withheld;
        if (!withheld && (!hardware->container || (gpu.device && fs_exists(machine->fs, gpu.device))))
            vec_push(machine->arena, &granted, gpu);
    }
    hardware->gpus = granted.len ? granted : hardware->gpus;
    hardware->withheld = (hardware->withheld && !granted.len) || hardware_withholds(machine, "/dev/nvidiactl");
}

static void read_jetson(struct machine *machine, struct hardware *hardware)
{
    struct str chips = fs_text(machine->fs, "/proc/device-tree/compatible");
    const char *chip = text_copy(machine->arena, str_take(str_find(chips, "tegra"), strlen("tegra234")));
    long release =
        strtol(text_copy(machine->arena, str_after(fs_text(machine->fs, "/etc/nv_tegra_release"), "# R")), NULL, 10);
    hardware->platform = PLATFORM_BOARD;
    hardware->board_release = text_format(machine->arena, "R%ld", release);
    hardware->board_toolkit = release >= 40   ? NULL
                              : release >= 38 ? "13"
                              : release >= 36 ? "12"
                              : release >= 34 ? "11"
                              : release >= 31 ? "10"
                                              : NULL;
    hardware->device_files = true;
    vec_push(machine->arena, &hardware->gpus, {.name = "Jetson"});
    set_capability(machine, hardware->gpus.items, capability_named(machine, chip));
}

/* The driver is installed only where there is a card, even if none is listed. */
static void read_windows(struct machine *machine, struct hardware *hardware)
{
    const struct image *library = image_open(&machine->images, "/Windows/System32/nvcuda.dll");
    pci_cards cards = cards_of(machine, PCI_VENDOR);
    vec_each (card, cards) {
        vec_push(machine->arena, &hardware->gpus, gpu_at(machine, *card));
        hardware->windows_driver = card->driver ? card->driver : hardware->windows_driver;
    }
    hardware->device_files = library && library->pe;
    if (hardware->device_files)
        hardware->driver = driver_version_on_windows(machine->arena, pe_file_version(machine->arena, library->pe));
    if (!hardware->driver)
        hardware->driver = driver_version_on_windows(machine->arena, hardware->windows_driver);
    if (hardware->device_files && !cards.len)
        vec_push(machine->arena, &hardware->gpus, {.name = "NVIDIA GPU"});
}

/* NVIDIA's other drivers, for sound and the like, have low numbers. */
static void read_wsl(struct machine *machine, struct hardware *hardware)
{
    const char *driver = driver_version_on_windows(machine->arena, cards_wsl_driver(machine, "nv*/nv*.inf"));
    hardware->platform = PLATFORM_WSL;
    hardware->device_files = true;
    hardware->driver = driver && version_field(driver, 0) >= 400 ? driver : NULL;
    /* A container is given the store's library, and not the one in /usr/lib/wsl/lib. */
    if (fs_exists(machine->fs, "/usr/lib/wsl/lib/libcuda.so.1") ||
        (hardware->container && fs_glob(machine->fs, "/usr/lib/wsl/drivers", "nv*/libcuda.so.1*").len))
        vec_push(machine->arena, &hardware->gpus, {.name = "NVIDIA GPU (through WSL2)"});
}

static void read_driver(struct machine *machine, struct hardware *hardware)
{
    struct fs *fs = machine->fs;
    struct str banner = fs_text(fs, "/proc/driver/nvidia/version");
    hardware->kernel_module = version_in(machine->arena, fs_text(fs, "/sys/module/nvidia/version"), 2);
    if (!hardware->kernel_module)
        hardware->kernel_module = version_in(machine->arena, str_cut(&banner, '\n'), 2);
    hardware->driver = hardware->kernel_module;
    hardware->device_files = fs_exists(fs, "/dev/nvidiactl");
    find_gpus(machine, hardware);
    /* Sandboxes such as gVisor pass the device on and show nothing of it in /proc or /sys. */
    if (!hardware->gpus.len && hardware->device_files && fs_glob(fs, "/dev", "nvidia[0-9]*").len)
        vec_push(machine->arena, &hardware->gpus, {.name = "NVIDIA GPU"});
}

void nvidia_find_gpus(struct machine *machine, struct hardware *hardware)
{
    struct fs *fs = machine->fs;
    if (fs->windows)
        read_windows(machine, hardware);
    else if (fs_exists(fs, "/etc/nv_tegra_release"))
        read_jetson(machine, hardware);
    else if (machine_is_wsl(machine))
        read_wsl(machine, hardware);
    else
        read_driver(machine, hardware);
}

/* Unless told otherwise CUDA counts from the fastest card, and the newest is taken for that. */
static gpu_list in_cuda_order(struct arena *arena, gpu_list gpus, bool by_bus, bool *unlike)
{
    gpu_list ordered = {0};
    vec_each (gpu, gpus) {
        *unlike |= !by_bus && gpu->capability != gpus.items[0].capability;
        vec_push(arena, &ordered, *gpu);
        for (size_t i = ordered.len - 1; !by_bus && i && ordered.items[i - 1].capability < gpu->capability; i--) {
            ordered.items[i] = ordered.items[i - 1];
            ordered.items[i - 1] = *gpu;
        }
    }
    return ordered;
}

/* The list without its repeats, if it has any before it ends. */
static const char *without_repeats(struct arena *arena, const char *list)
{
    names entries = {0};
    bool repeats = false;
    for (struct str rest = str_of(list); rest.len;) {
        const char *entry = text_copy(arena, str_trim(str_cut(&rest, ',')));
        if (!is_digit(*entry) && !text_starts(entry, "GPU-"))
            break;
        repeats |= names_has(&entries, entry);
        names_add_once(arena, &entries, entry);
    }
    return repeats ? names_join(arena, entries, ",") : NULL;
}

/* Whether the files tell which cards the entries of such a list stand for. Each instance that MIG makes is a device. */
static bool can_follow(struct machine *machine, const struct hardware *hardware, const char *list)
{
    bool identified = true, listed = hardware->kernel_module || (machine->fs->windows && !hardware->unseen);
    vec_each (gpu, hardware->gpus)
        identified &= gpu->uuid != NULL;
    if (is_digit(*list))
        return listed && !hardware->assumed && !machine->assumed_gpus.len &&
               !fs_glob(machine->fs, "/proc/driver/nvidia/capabilities", "gpu*/mig/gi*").len;
    return !text_starts(list, "MIG-") && (identified || !text_starts(list, "GPU-"));
}

static bool names_known_cards(struct arena *arena, gpu_list gpus, const char *list)
{
    return text_starts(list, "GPU-") && hardware_select(arena, gpus, list).len == names_split(arena, list, ",").len;
}

struct view nvidia_view(struct machine *machine, const struct hardware *hardware, const struct environment *environment)
{
    struct arena *arena = machine->arena;
    const char *list = environment_get(environment, "CUDA_VISIBLE_DEVICES");
    bool by_bus = text_eq(environment_get(environment, "CUDA_DEVICE_ORDER"), "PCI_BUS_ID"), unlike = false;
    struct view view = {.gpus = in_cuda_order(arena, hardware->gpus, by_bus, &unlike), .ranked = true};
    if (!list)
        return view;
    list += strspn(list, " ");
    if (without_repeats(arena, list))
        return (struct view){.hidden_by = "CUDA_VISIBLE_DEVICES", .meant = without_repeats(arena, list)};
    if (!can_follow(machine, hardware, list) && !names_known_cards(arena, view.gpus, list))
        return view;
    gpu_list left = hardware_select(arena, view.gpus, list);
    /* Windows does not list its cards in the order of the bus. */
    unlike |= machine->fs->windows && view.gpus.items[0].capability != vec_last(view.gpus).capability;
    return (struct view){.gpus = left,
                         .hidden_by = left.len ? NULL : "CUDA_VISIBLE_DEVICES",
                         .chosen = true,
                         .guessed = unlike && is_digit(*list) && left.len < view.gpus.len};
}
