/* The packages that hold NVIDIA's libraries. */
#include "explain/nvidia/libraries.h"
#include "machine/nvidia/catalog.h"

static void order_toolkit_part(struct order *order, const struct library *library)
{
    struct arena *arena = order->machine->arena;
    long major = version_field(order->toolkit, 0);
    const char *wheel = catalog_wheel(order->machine, library->row, order->toolkit);
    const char *dashed = text_replace(arena, order->toolkit, ".", "-");
    bool by_minor = order->exact && text_has(library->soname, "nvrtc");
    order_add(order, &order->pip,
              wheel && by_minor ? text_format(arena, "\"%s==%s.*\"", wheel, order->toolkit) : wheel);
    if (major >= 12) {
        order_add(order, &order->conda, row_get(library->row, "conda"));
        order_add(order, &order->conda,
                  text_format(arena, "cuda-version=%s", version_head(arena, order->toolkit, order->exact ? 2 : 1)));
    } else if (version_compare(order->toolkit, "9.2") >= 0) {
        order_add(order, &order->conda, text_format(arena, "cudatoolkit=%s", order->toolkit));
    } else {
        order_add(order, &order->archived, text_format(arena, "CUDA %s", order->toolkit));
    }
    if (!library->dll && major >= 9)
        order_add(order, &order->apt,
                  text_format(arena, "%s-%s", major >= 11 ? row_get(library->row, "apt") : "cuda-libraries", dashed));
}

static void order_cudnn(struct order *order, const struct library *library)
{
    struct arena *arena = order->machine->arena;
    long major = version_field(library->major, 0);
    const char *wheel = catalog_wheel(order->machine, library->row, order->toolkit);
    if (major >= 8 && wheel)
        order_add(order, &order->pip, text_format(arena, "\"%s==%ld.*\"", wheel, major));
    if (major >= 7)
        order_add(order, &order->conda, text_format(arena, "cudnn=%ld", major));
    else
        order_add(order, &order->archived, text_format(arena, "cuDNN %ld", major));
    if (major >= 7 && !library->dll)
        order_add(order, &order->apt,
                  major >= 9 ? text_format(arena, "libcudnn%ld-cuda-%ld", major, version_field(order->toolkit, 0))
                             : text_format(arena, "libcudnn%ld", major));
}

bool vendor_order_library(struct order *order, const char *name)
{
    struct library library = library_identify(order->machine, name);
    if (text_eq(library.product, "CUDA")) {
        order_toolkit_part(order, &library);
    } else if (text_eq(library.product, "cuDNN") && library.major) {
        order_cudnn(order, &library);
    } else if (text_eq(library.product, "TensorRT") && library.major) {
        order_add(order, &order->pip,
                  text_format(order->machine->arena, "\"tensorrt==%ld.*\"", version_field(library.major, 0)));
    } else {
        order_add(order, &order->pip, catalog_wheel(order->machine, library.row, order->toolkit));
        order_add(order, &order->conda, row_get(library.row, "conda"));
        order_add(order, &order->apt,
                  library.dll || text_eq(library.product, "cuDNN") ? NULL : row_get(library.row, "apt"));
    }
    return library.row;
}

/* Where the names fit several majors, or tell nothing, the one that most builds use. */
static const char *release_to_order(names releases)
{
    static const char usual[] = "12.8";
    return !releases.len || names_has(&releases, usual) ? usual : vec_last(releases);
}

const char *library_wheel(struct machine *machine, const char *name)
{
    struct order order = {.machine = machine, .toolkit = release_to_order(library_releases(machine, name))};
    vendor_order_library(&order, name);
    return order.pip.len ? row_get(library_identify(machine, name).row, "wheel") : NULL;
}

struct order vendor_order_for(struct machine *machine, names libraries)
{
    names releases = libraries_releases(machine, libraries);
    struct order order = {.machine = machine, .toolkit = release_to_order(releases), .exact = releases.len == 1};
    if (!releases.len || version_field(releases.items[0], 0) != version_field(vec_last(releases), 0))
        order.pip_caveat = text_format(machine->arena, " (for a CUDA %ld build)", version_field(order.toolkit, 0));
    return order;
}

void vendor_offer_archive(const struct order *order, struct finding *finding)
{
    struct arena *arena = order->machine->arena;
    if (order->archived.len)
        finding_offer(arena, finding,
                      text_format(arena,
                                  "if it is absent, download %s from the archive at developer.nvidia.com, and unpack "
                                  "it in a directory of your own (no root)",
                                  text_list(arena, order->archived, 2)),
                      NULL);
}
