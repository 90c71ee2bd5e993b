#include "explain/libraries.h"

#include "binary/soname.h"
#include "cuda/catalog.h"

struct library {
    const struct row *row;
    const char *product;
    const char *soname; /* the name that it has on Linux; a DLL's number is not always the same there */
    const char *major;  /* NULL if the name has no number */
    bool dll;
};

/* cudnn_ops64_9.dll, nvJitLink_120_0.dll, nvinfer.dll. */
static const char *soname_of_dll(struct arena *arena, const char *name)
{
    size_t stem = strcspn(name, "0123456789.");
    const char *number = name + stem + (text_starts(name + stem, "64_") ? 3 : 0);
    stem -= stem && name[stem - 1] == '_';
    int digits = (int)strspn(number, "0123456789");
    return text_format(arena, "lib%.*s.so%s%.*s", (int)stem, name, digits ? "." : "", digits, number);
}

/* libcudart.7.5.dylib. */
static const char *soname_of_dylib(struct arena *arena, const char *name)
{
    struct str version = str_take(str_of(name), strlen(name) - strlen(".dylib")), stem = str_cut(&version, '.');
    return text_concat(arena, stem, version.len ? ".so." : ".so", version);
}

static struct library identify(struct machine *machine, const char *name)
{
    struct arena *arena = machine->arena;
    struct library library = {.soname = name, .dll = text_ends(name, ".dll")};
    if (library.dll)
        library.soname = soname_of_dll(arena, name);
    else if (text_ends(name, ".dylib"))
        library.soname = soname_of_dylib(arena, name);
    library.row = catalog_library(machine, library.soname);
    library.product = row_get(library.row, "product");
    if (*soname_version(library.soname))
        library.major = version_head(arena, soname_version(library.soname), 1);
    return library;
}

const char *library_product(struct machine *machine, const char *name)
{
    return name ? identify(machine, name).product : NULL;
}

static names releases_of(struct machine *machine, const char *name)
{
    struct library library = identify(machine, name);
    if (!library.dll)
        return catalog_releases(machine, names_of(machine->arena, library.soname));
    names releases = {0};
    vec_each (toolkit, *machine_table(machine, "cuda")) {
        const char *version = row_get(toolkit, "version"), *dlls = row_get(toolkit, "dlls");
        bool numbered_by_release = text_starts(name, "nvrtc-builtins") || text_starts(name, "cupti");
        if (numbered_by_release ? text_eq(text_replace(machine->arena, version, ".", ""), library.major)
                                : dlls && text_among(name, dlls))
            vec_push(machine->arena, &releases, version);
    }
    return releases;
}

/* The CUDA releases that have all the libraries. A log of several runs may name two, and then the first counts. */
static names common_releases(struct machine *machine, names libraries)
{
    names common = {0};
    vec_each (name, libraries) {
        names own = releases_of(machine, *name), both = {0};
        vec_each (release, own)
            if (!common.len || names_has(&common, *release))
                vec_push(machine->arena, &both, *release);
        if (both.len)
            common = both;
    }
    return common;
}

static const char *product_release(struct machine *machine, const struct library *library, names releases)
{
    const char *release = library->major;
    if (text_eq(library->product, "CUDA"))
        release = catalog_describe(machine->arena, releases);
    else if (!text_among(library->product, "cuDNN TensorRT NCCL NVSHMEM cuTENSOR"))
        release = NULL;
    return release ? text_format(machine->arena, "%s %s", library->product, release) : library->product;
}

const char *libraries_meaning(struct machine *machine, names libraries)
{
    names releases = common_releases(machine, libraries), products = {0}, meanings = {0};
    vec_each (name, libraries) {
        struct library library = identify(machine, *name);
        if (library.product && !names_has(&products, library.product)) {
            vec_push(machine->arena, &products, library.product);
            vec_push(machine->arena, &meanings, product_release(machine, &library, releases));
        }
    }
    return meanings.len ? text_list(machine->arena, meanings, 4) : NULL;
}

static const char *describe(struct machine *machine, const char *name, const struct library *library)
{
    struct arena *arena = machine->arena;
    if (text_eq(library->product, "cuDNN") && library->major)
        return text_format(arena, "%s is cuDNN %s, not CUDA %s: cuDNN is a separate download with numbers of its own",
                           name, library->major, library->major);
    names releases = releases_of(machine, name);
    if (releases.len == 1)
        return text_format(arena, "%s comes with CUDA %s and with no other release", name, releases.items[0]);
    if (releases.len)
        return text_format(arena, "%s has this name in CUDA %s", name, catalog_describe(arena, releases));
    if (!library->major && !library->dll && text_among(library->product, "CUDA cuDNN"))
        return text_format(arena, "the message does not show which version of %s is wanted", name);
    return NULL;
}

void libraries_describe(struct machine *machine, struct finding *finding)
{
    names described = {0};
    vec_each (name, finding->libraries) {
        struct library library = identify(machine, *name);
        const char *text = names_has(&described, library.product) ? NULL : describe(machine, *name, &library);
        if (!text)
            continue;
        vec_push(machine->arena, &described, library.product);
        finding_show(machine->arena, finding, "the name", text, NULL);
    }
}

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
    struct library library = identify(order->machine, name);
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
    struct order order = {.machine = machine, .cuda = release_to_order(releases_of(machine, name))};
    order_library(&order, name);
    return order.pip.len ? row_get(identify(machine, name).row, "wheel") : NULL;
}

void libraries_offer(struct machine *machine, struct finding *finding)
{
    struct arena *arena = machine->arena;
    names releases = common_releases(machine, finding->libraries);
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
