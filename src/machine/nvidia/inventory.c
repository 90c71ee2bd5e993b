#include "machine/nvidia/inventory.h"

#include "machine/nvidia/catalog.h"
#include "machine/places.h"

static void add_product(struct machine *machine, struct inventory *inventory, names directories, const char *name)
{
    names copies = places_find(machine, directories, name);
    struct map seen = {0};
    vec_each (copy, copies) {
        const struct image *image = place_is_cache(*copy) ? NULL : image_open(&machine->images, *copy);
        if (!image || !map_add(machine->arena, &seen, image->file->path))
            continue;
        struct installed found = {.product = catalog_product(machine, name),
                                  .directory = image->file->parent->path,
                                  .origin = origin_of(machine, *copy)};
        found.version = found.origin.version;
        if (text_eq(found.product, "driver"))
            vec_push(machine->arena, &inventory->drivers, {image->file->path, driver_library_read(machine, image)});
        else
            vec_push(machine->arena, &inventory->products, found);
    }
}

struct inventory inventory_take(struct machine *machine, const struct python *python)
{
    struct inventory inventory = {.hardware = nvidia_hardware(machine), .driver = nvidia_hardware(machine)->driver};
    names directories = {0},
          libraries = names_words(machine->arena, machine->fs->windows
                                                      ? "nvcuda.dll cudart64_0.dll cudnn64_0.dll nvinfer.dll"
                                                      : "libcuda.so libcudart.so libcudnn.so libnccl.so libnvinfer.so");
    if (python) {
        vec_each (site, python->site_directories)
            names_extend(machine->arena, &directories, places_in_site(machine, *site));
        vec_push(machine->arena, &directories,
                 path_join(machine->arena, python->prefix, machine->fs->windows ? "Library/bin" : "lib"));
    }
    vec_each (directory, places_of(machine)->directories) {
        vec_push(machine->arena, &directories, *directory);
        vec_push(machine->arena, &directories, path_join(machine->arena, *directory, "stubs"));
    }
    vec_each (library, libraries)
        add_product(machine, &inventory, directories, *library);
    vec_each (driver, inventory.drivers)
        if (!inventory.driver && hardware_has_gpu(inventory.hardware) && !driver->library.stub &&
            !driver->library.compat)
            inventory.driver = driver->library.version;
    return inventory;
}
