/* C interfaces that a major version broke. An extension tells which side it was built for by the texts in it. */
#include "packages/registry.h"

enum { LARGE_DATA = 1 << 18 };

interface_list frameworks_interfaces(struct machine *machine)
{
    interface_list interfaces = {0};
    framework_list providers = registry_with(machine, "abi");
    vec_each (each, providers) {
        const struct framework *provider = *each;
        const struct node *abi = node_get(provider->file, "abi");
        vec_push(machine->arena, &interfaces,
                 {.key = package_key(machine->arena,
                                     provider->distributions.len ? provider->distributions.items[0] : provider->module),
                  .title = provider->title,
                  .major = version_field(node_text(abi, "major"), 0),
                  .says = node_text(abi, "error"),
                  .marker = node_text(abi, "marker"),
                  .new_text = node_text(abi, "new"),
                  .old_text = node_text(abi, "old"),
                  .size_marker = node_text(abi, "size_marker"),
                  .size_says = node_text(abi, "size_error")});
    }
    return interfaces;
}

enum abi_version interface_abi_version(const struct interface *interface, const struct image *image)
{
    struct str data = bytes_str(image_constants(image));
    /* Such an interface comes in a capsule. */
    if (data.len > LARGE_DATA && !image_may_import(image, "PyCapsule_GetPointer"))
        return ABI_VERSION_NONE;
    enum abi_version abi_version = ABI_VERSION_NONE;
    if (str_has(data, interface->marker))
        abi_version = str_has(data, interface->new_text)   ? ABI_VERSION_NEW
                      : str_has(data, interface->old_text) ? ABI_VERSION_OLD
                                                           : ABI_VERSION_NONE;
    if (data.len > LARGE_DATA)
        image_forget(image);
    return abi_version;
}

const char *interface_error(const struct interface *interface, const struct image *image)
{
    bool sized = interface->size_marker && str_has(bytes_str(image_constants(image)), interface->size_marker);
    return sized ? interface->size_says : interface->says;
}
