#include "machine/hardware.h"
#include "machine/vendor.h"
#include <stdlib.h>

bool hardware_withholds(struct machine *machine, const char *device)
{
    return device && machine->fs->source->here && os_device_withheld(device);
}

/* Nearly every PC has integrated graphics with such a driver, so that GPU counts only where it is asked for. */
void hardware_from_driver(struct machine *machine, struct hardware *hardware, const char *name, const char *library,
                          const char *package)
{
    bool windows = machine->fs->windows;
    if (!windows) {
        hardware->platform = PLATFORM_WSL;
        hardware->windows_driver = cards_wsl_driver(machine, package);
    }
    hardware->device_files |=
        windows ? fs_glob(machine->fs, "/Windows/System32", library).len > 0 : hardware->windows_driver != NULL;
    if (hardware->device_files && !hardware->gpus.len)
        vec_push(machine->arena, &hardware->gpus,
                 {.name = windows ? name : text_format(machine->arena, "%s (through WSL2)", name), .minor = true});
}

const struct row *hardware_model(struct machine *machine, const char *table_name, const char *name)
{
    struct arena *arena = machine->arena;
    name = text_replace(arena, text_replace(arena, text_lower(arena, name), "(tm)", " "), "(r)", " ");
    name = text_replace(arena, text_replace(arena, text_replace(arena, name, "rtx", "rtx "), "gtx", "gtx "), "_", " ");
    return table_match(machine_table(machine, table_name), "name",
                       text_format(arena, " %s ", names_join(arena, names_words(arena, name), " ")));
}

static size_t index_named(struct arena *arena, gpu_list gpus, const char *entry)
{
    size_t found = is_digit(*entry) ? strtoul(entry, NULL, 10) : SIZE_MAX;
    for (size_t i = 0, matches = 0; i < gpus.len && text_starts(entry, "GPU-"); i++)
        if (gpus.items[i].uuid && text_starts(text_lower(arena, gpus.items[i].uuid), text_lower(arena, entry)))
            found = matches++ ? SIZE_MAX : i;
    return found;
}

gpu_list hardware_select(struct arena *arena, gpu_list gpus, const char *list)
{
    gpu_list left = {0};
    bool *taken = arena_array(arena, bool, gpus.len + 1);
    for (struct str rest = str_of(list); rest.len;) {
        size_t index = index_named(arena, gpus, text_copy(arena, str_trim(str_cut(&rest, ','))));
        if (index >= gpus.len || taken[index])
            break;
        taken[index] = true;
        vec_push(arena, &left, gpus.items[index]);
    }
    return left;
}

bool gpu_named(struct machine *machine, const char *name, struct gpu *gpu)
{
    struct str stated = text_ends(name, ")") && strrchr(name, '(') ? str_of(strrchr(name, '(') + 1) : str_of("");
    if (stated.len > 1 && gpu_named(machine, text_copy(machine->arena, str_cut(&stated, ')')), gpu)) {
        gpu->name = text_copy(machine->arena, str_trim((struct str){name, (size_t)(strrchr(name, '(') - name)}));
        return true;
    }
    /* The first vendor has the loosest names, such as a bare 4090. */
    for (size_t i = VENDOR_COUNT; i--;) {
        *gpu = (struct gpu){.vendor = vendors[i], .name = name};
        if (vendors[i]->name_gpu(machine, gpu))
            return true;
    }
    return false;
}

const char *gpu_label(struct arena *arena, const struct gpu *gpu)
{
    return !gpu->target || text_has(gpu->name, gpu->target) ? gpu->name
                                                            : text_format(arena, "%s (%s)", gpu->name, gpu->target);
}

/* A driver's number is the first vendor's; the others' runtimes do not depend on one. */
static void assume(struct machine *machine, const struct vendor *vendor, struct hardware *hardware)
{
    struct gpu gpu;
    hardware->assumed = !hardware->gpus.len || !hardware->device_files || vendor != vendors[0];
    hardware->assumed |= hardware->withheld;
    hardware->unseen &= !machine->assumed_gpus.len;
    hardware->withheld = false;
    if (machine->assumed_gpus.len)
        hardware->gpus.len = 0;
    else if (!hardware->gpus.len)
        vec_push(machine->arena, &hardware->gpus, {.vendor = vendor, .name = "some GPU"});
    vec_each (name, machine->assumed_gpus)
        if (gpu_named(machine, *name, &gpu) && gpu.vendor == vendor)
            vec_push(machine->arena, &hardware->gpus, gpu);
    if (machine->assumed_driver && vendor == vendors[0])
        hardware->driver = machine->assumed_driver;
}

bool machine_in_container(struct machine *machine)
{
    struct fs *fs = machine->fs;
    return fs_exists(fs, "/.dockerenv") || fs_exists(fs, "/run/.containerenv") || fs_exists(fs, "/.singularity.d") ||
           fs_exists(fs, "/var/run/secrets/kubernetes.io");
}

const struct hardware *hardware_of(struct machine *machine, const struct vendor *vendor)
{
    struct hardware *hardware = map_get(&machine->hardware, str_of(vendor->name));
    if (hardware)
        return hardware;
    *map_at(machine->arena, &machine->hardware, str_of(vendor->name)) = hardware =
        arena_new(machine->arena, struct hardware);
    hardware->container = machine_in_container(machine);
    hardware->unseen = (machine->fs->windows || machine_is_wsl(machine)) && !cards_listed(machine)->complete;
    vendor->find_gpus(machine, hardware);
    vec_each (gpu, hardware->gpus)
        gpu->vendor = vendor;
    if (machine->assumed_gpus.len || (machine->assumed_driver && vendor == vendors[0]))
        assume(machine, vendor, hardware);
    hardware->assumed |= machine->launch.request.container != NULL;
    return hardware;
}

struct view hardware_view(struct machine *machine, const struct vendor *vendor, const struct environment *environment)
{
    const struct hardware *hardware = hardware_of(machine, vendor);
    struct view view = hardware_has_gpu(hardware) ? vendor->view(machine, hardware, environment) : (struct view){0};
    /* Each that is named must work, whichever a variable picks. */
    if (machine->assumed_gpus.len && !view.hidden_by)
        view = (struct view){.gpus = hardware->gpus, .chosen = true};
    return view;
}

gpu_list hardware_usable(struct machine *machine)
{
    gpu_list usable = {0};
    for (size_t i = 0; i < VENDOR_COUNT; i++) {
        const struct hardware *hardware = hardware_of(machine, vendors[i]);
        vec_each (gpu, hardware->gpus)
            if (hardware->assumed ||
                (!gpu->minor && !hardware->withheld && (hardware->device_files || !hardware->container)))
                vec_push(machine->arena, &usable, *gpu);
    }
    return usable;
}

const struct vendor *hardware_vendor(struct machine *machine)
{
    gpu_list usable = hardware_usable(machine);
    return usable.len ? usable.items[0].vendor : vendors[0];
}
