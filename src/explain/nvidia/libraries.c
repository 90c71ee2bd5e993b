#include "explain/nvidia/libraries.h"

#include "binary/soname.h"
#include "machine/nvidia/catalog.h"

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

struct library library_identify(struct machine *machine, const char *name)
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

names library_releases(struct machine *machine, const char *name)
{
    struct library library = library_identify(machine, name);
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
names libraries_releases(struct machine *machine, names libraries)
{
    names common = {0};
    vec_each (name, libraries) {
        names own = library_releases(machine, *name), both = {0};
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
    names releases = libraries_releases(machine, libraries), products = {0}, meanings = {0};
    vec_each (name, libraries) {
        struct library library = library_identify(machine, *name);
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
    names releases = library_releases(machine, name);
    if (releases.len == 1)
        return text_format(arena, "%s comes with CUDA %s and with no other version", name, releases.items[0]);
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
        struct library library = library_identify(machine, *name);
        const char *text = names_has(&described, library.product) ? NULL : describe(machine, *name, &library);
        if (!text)
            continue;
        vec_push(machine->arena, &described, library.product);
        finding_show(machine->arena, finding, EVIDENCE_THE_NAME, text, NULL);
    }
}
