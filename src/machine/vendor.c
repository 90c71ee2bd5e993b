#include "machine/vendor.h"

#define VENDOR_LISTED(name) &vendor_##name,
const struct vendor *const vendors[VENDOR_COUNT] = {VENDORS(VENDOR_LISTED)};

const struct vendor *vendor_of_library(struct machine *machine, const char *name)
{
    for (size_t i = 0; i < VENDOR_COUNT; i++)
        if (vendors[i]->product(machine, name))
            return vendors[i];
    return NULL;
}

const char *vendor_product(struct machine *machine, const char *name)
{
    const struct vendor *vendor = vendor_of_library(machine, name);
    return vendor ? vendor->product(machine, name) : NULL;
}

bool vendor_is_driver(struct machine *machine, const char *name)
{
    return text_eq(vendor_product(machine, name), "driver");
}

bool vendor_is_essential(struct machine *machine, const char *name)
{
    const char *product = vendor_product(machine, name);
    return product && list_has("essential", str_of(product));
}

bool vendor_is_optional(struct machine *machine, const char *name)
{
    const char *product = vendor_product(machine, name);
    return product && list_has("optional", str_of(product));
}

bool vendor_numbers_by_release(struct machine *machine, const char *name)
{
    const struct vendor *vendor = vendor_of_library(machine, name);
    return vendor && vendor->numbers_by_release && vendor->numbers_by_release(machine, name);
}

bool vendor_suits_toolkit(struct machine *machine, const char *path, const char *toolkit)
{
    const struct vendor *vendor = toolkit ? vendor_of_library(machine, path) : NULL;
    return !vendor || !vendor->suits_toolkit || vendor->suits_toolkit(machine, path, toolkit);
}

bool vendor_is_mere_front(struct machine *machine, const char *path, const struct image *image)
{
    const struct vendor *vendor = vendor_of_library(machine, path);
    return vendor && vendor->is_mere_front && vendor->is_mere_front(machine, path, image);
}

bool vendor_lacks_gpu_for(struct machine *machine, const char *name)
{
    return vendor_is_driver(machine, name) && !hardware_has_gpu(hardware_of(machine, vendor_of_library(machine, name)));
}

const char *vendor_driver_name(struct machine *machine, const struct vendor *vendor)
{
    return machine->fs->windows ? vendor->windows_driver : vendor->driver;
}

const char *vendor_wheels_directory(struct arena *arena, const char *path)
{
    const char *below = path_in_site(path);
    for (size_t i = 0; i < VENDOR_COUNT && below != path; i++) {
        const char *directory = vendors[i]->wheels_directory;
        if (directory && text_starts(below, directory) && below[strlen(directory)] == '/')
            return text_copy(arena, (struct str){path, (size_t)(below - path) + strlen(directory)});
    }
    return NULL;
}

/* Each is a plain name, or one that ends in `*`. */
bool vendor_matches(const char *patterns, const char *text)
{
    for (struct str rest = str_of(patterns); text && rest.len;) {
        struct str pattern = str_cut(&rest, ' ');
        if (str_ends(pattern, "*") ? !strncmp(text, pattern.ptr, pattern.len - 1) : str_is(pattern, text))
            return true;
    }
    return false;
}

bool vendor_has_wheel(const char *key)
{
    for (size_t i = 0; i < VENDOR_COUNT; i++)
        if (vendor_matches(vendors[i]->wheels, key))
            return true;
    return false;
}
