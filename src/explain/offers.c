/* The commands that would install the libraries that a log names. */
#include "cuda/catalog.h"
#include "explain/libraries.h"

/* One installer's packages. `cuda` is the release to ask for. */
struct order {
    struct machine *machine;
    const char *cuda;
    bool exact; /* no other minor release would do */
    names pip, conda, apt, dnf;
    names archived; /* too old for conda-forge */
};

static void want(struct order *order, names *list, const char *package)
{
    if (package)
        names_add_once(order->machine->arena, list, package);
}

static void order_toolkit_part(struct order *order, const struct library *library)
{
    struct arena *arena = order->machine->arena;
    long major = version_field(order->cuda, 0);
    const char *wheel = catalog_wheel(order->machine, library->row, order->cuda);
    const char *dashed = text_replace(arena, order->cuda, ".", "-");
    bool by_minor = order->exact && text_has(library->soname, "nvrtc");
    want(order, &order->pip, wheel && by_minor ? text_format(arena, "\"%s==%s.*\"", wheel, order->cuda) : wheel);
    if (major >= 12) {
        want(order, &order->conda, row_get(library->row, "conda"));
        want(order, &order->conda,
             text_format(arena, "cuda-version=%s", version_head(arena, order->cuda, order->exact ? 2 : 1)));
    } else if (version_compare(order->cuda, "9.2") >= 0) {
        want(order, &order->conda, text_format(arena, "cudatoolkit=%s", order->cuda));
    } else {
        want(order, &order->archived, text_format(arena, "CUDA %s", order->cuda));
    }
    if (!library->dll && major >= 9)
        want(order, &order->apt,
             text_format(arena, "%s-%s", major >= 11 ? row_get(library->row, "apt") : "cuda-libraries", dashed));
}

static void order_cudnn(struct order *order, const struct library *library)
{
    struct arena *arena = order->machine->arena;
    long major = version_field(library->major, 0);
    const char *wheel = catalog_wheel(order->machine, library->row, order->cuda);
    if (major >= 8 && wheel)
        want(order, &order->pip, text_format(arena, "\"%s==%ld.*\"", wheel, major));
    if (major >= 7)
        want(order, &order->conda, text_format(arena, "cudnn=%ld", major));
    else
        want(order, &order->archived, text_format(arena, "cuDNN %ld", major));
    if (major >= 7 && !library->dll)
        want(order, &order->apt,
             major >= 9 ? text_format(arena, "libcudnn%ld-cuda-%ld", major, version_field(order->cuda, 0))
                        : text_format(arena, "libcudnn%ld", major));
}

static void order_library(struct order *order, const char *name)
{
    struct library library = library_identify(order->machine, name);
    const struct row *system = table_match(machine_table(order->machine, "system"), "soname", name);
    if (text_eq(library.product, "CUDA")) {
        order_toolkit_part(order, &library);
    } else if (text_eq(library.product, "cuDNN") && library.major) {
        order_cudnn(order, &library);
    } else {
        const struct row *row = library.row ? library.row : system;
        want(order, &order->pip, catalog_wheel(order->machine, library.row, order->cuda));
        want(order, &order->conda, row_get(row, "conda"));
        want(order, &order->apt, library.dll || text_eq(library.product, "cuDNN") ? NULL : row_get(row, "apt"));
        want(order, &order->dnf, row_get(system, "dnf"));
    }
}

static void offer(struct arena *arena, struct finding *finding, const char *summary, const char *command, names list)
{
    if (list.len)
        finding_offer(arena, finding, summary, text_format(arena, "%s %s", command, names_join(arena, list, " ")))
            ->needs_root = text_starts(command, "sudo");
}

/* Where the names fit several majors, or tell nothing, the one that most builds use. */
static const char *release_to_order(names releases)
{
    static const char usual[] = "12.8";
    return !releases.len || names_has(&releases, usual) ? usual : vec_last(releases);
}

const char *library_wheel(struct machine *machine, const char *name)
{
    struct order order = {.machine = machine, .cuda = release_to_order(library_releases(machine, name))};
    order_library(&order, name);
    return order.pip.len ? row_get(library_identify(machine, name).row, "wheel") : NULL;
}

void libraries_offer(struct machine *machine, struct finding *finding)
{
    struct arena *arena = machine->arena;
    names releases = libraries_releases(machine, finding->libraries);
    struct order order = {.machine = machine, .cuda = release_to_order(releases), .exact = releases.len == 1};
    bool nvidia = libraries_meaning(machine, finding->libraries);
    vec_each (name, finding->libraries) {
        if (text_ends(*name, ".dylib"))
            return;
        order_library(&order, *name);
    }
    bool sure = releases.len && version_field(releases.items[0], 0) == version_field(vec_last(releases), 0);
    const char *with_pip = sure ? "if it is absent, install it with pip"
                                : text_format(arena, "if it is absent, install it with pip (for a CUDA %ld build)",
                                              version_field(order.cuda, 0));
    offer(arena, finding, with_pip, "python -m pip install", order.pip);
    if (order.archived.len)
        finding_offer(arena, finding,
                      text_format(arena,
                                  "if it is absent, download %s from the archive at developer.nvidia.com, and unpack "
                                  "it in a folder of your own (no root)",
                                  text_list(arena, order.archived, 2)),
                      NULL);
    if (!nvidia)
        offer(arena, finding, "on Debian or Ubuntu", "sudo apt-get install", order.apt);
    offer(arena, finding, "on Fedora or Red Hat", "sudo dnf install", order.dnf);
    offer(arena, finding, "in a conda environment (no root)", "conda install -c conda-forge", order.conda);
    if (nvidia)
        offer(arena, finding, "for the whole system, from NVIDIA's repository", "sudo apt-get install", order.apt);
}
