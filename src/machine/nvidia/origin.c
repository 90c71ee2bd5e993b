#include "machine/nvidia/origin.h"

#include "binary/soname.h"
#include "machine/compilers.h"
#include "machine/nvidia/catalog.h"
#include "python/packages.h"

static package_list packages_at(struct machine *machine, const char *directory, bool conda)
{
    package_list *list = map_get(&machine->packages_by_prefix, str_of(directory));
    if (!list) {
        list = arena_new(machine->arena, package_list);
        *list = conda ? packages_in_conda(machine->fs, directory) : packages_in_site(machine->fs, directory);
        *map_at(machine->arena, &machine->packages_by_prefix, str_of(directory)) = list;
    }
    return *list;
}

const char *origin_of_root(struct machine *machine, const char *root)
{
    struct arena *arena = machine->arena;
    struct str json = str_after(fs_text(machine->fs, path_join(arena, root, "version.json")), "\"cuda\"");
    struct str text = str_after(fs_text(machine->fs, path_join(arena, root, "version.txt")), "CUDA Version");
    const char *version = version_in(arena, json.len ? json : text, 2);
    package_list conda = version ? (package_list){0} : packages_at(machine, root, true);
    const struct package *package = packages_named(conda, "cudatoolkit");
    package = package ? package : packages_named(conda, "cuda-version");
    return package ? package->version : version;
}

static struct origin origin_of_wheel(struct machine *machine, const char *path, const char *site)
{
    struct origin origin = {.source = "wheel", .cuda = text_has(path, "/nvidia/cu13/") ? "13" : NULL};
    const struct row *library = catalog_library(machine, path);
    const char *wheel = library ? row_get(library, "wheel") : NULL;
    package_list packages = packages_at(machine, site, false);
    const struct file *file = fs_find(machine->fs, path, NULL);
    int64_t size = file ? (int64_t)fs_status(machine->fs, (struct file *)file)->size : -1;
    vec_each (package, packages) {
        const char *variant = wheel && text_starts((*package)->key, wheel) ? (*package)->key + strlen(wheel) : NULL;
        if (!variant || (*variant && !text_matches(variant, "-cu[0-9][0-9]")))
            continue;
        /* Two wheels may claim one file, and then its size tells whose it is. */
        if (origin.version && package_recorded_size(machine->fs, *package, path) != size)
            continue;
        origin.version = (*package)->version;
        origin.cuda = *variant ? variant + 3 : origin.cuda;
    }
    if (origin.version && text_among(wheel, "nvidia-cuda-runtime nvidia-cuda-nvrtc nvidia-nvjitlink"))
        origin.cuda = version_head(machine->arena, origin.version, 2);
    return origin;
}

/* The runtime's full file name gives the toolkit's version, in a directory that holds just one. */
static const char *runtime_beside(struct machine *machine, const char *directory)
{
    names runtimes = fs_glob(machine->fs, directory, "libcudart.so.*.*.*");
    /* One that was put together from wheels has only the major version. */
    if (!runtimes.len)
        runtimes = fs_glob(machine->fs, directory, "libcudart.so.??");
    return runtimes.len == 1 ? soname_version(path_name(runtimes.items[0])) : NULL;
}

static const char *cudnn_header_version(struct machine *machine, const char *root)
{
    names headers = fs_glob(machine->fs, root, "include/cudnn_version.h");
    struct str text =
        fs_text(machine->fs, headers.len ? headers.items[0] : path_join(machine->arena, root, "include/cudnn.h"));
    const char *major = version_in(machine->arena, str_take(str_after(text, "define CUDNN_MAJOR"), 12), 1);
    const char *minor = version_in(machine->arena, str_take(str_after(text, "define CUDNN_MINOR"), 12), 1);
    return major && minor ? text_format(machine->arena, "%s.%s", major, minor) : NULL;
}

/* The parts of cuDNN check each other by a constant whose bytes are patch, minor and major. */
static const char *cudnn_stated_version(struct machine *machine, const char *path)
{
    names symbols = names_words(machine->arena, "cudnn_graph_version cudnn_ops_infer_version");
    const char *name = path_name(path),
               *part = text_starts(name, "libcudnn.so.9") ? "libcudnn_graph.so.9" : "libcudnn_ops_infer.so.8";
    const struct image *image = image_open(
        &machine->images,
        text_starts(name, "libcudnn.") ? path_join(machine->arena, path_directory(machine->arena, path), part) : path);
    struct elf_symbol found;
    vec_each (symbol, symbols)
        if (image && image->format == IMAGE_ELF && elf_exports(&image->elf, *symbol, &found)) {
            uint32_t number = bytes_u32(elf_at(&image->elf, found.value), 0);
            return text_format(machine->arena, "%u.%u.%u", number >> 16, number >> 8 & 255, number & 255);
        }
    return NULL;
}

struct origin origin_of(struct machine *machine, const char *path)
{
    struct arena *arena = machine->arena;
    const char *real = fs_real(machine->fs, path), *directory = path_directory(arena, real),
               *root = path_directory(arena, directory);
    const char *wheels = strstr(real, "-packages/nvidia/");
    struct origin origin = {0};
    if (wheels) {
        origin = origin_of_wheel(machine, real,
                                 text_copy(arena, (struct str){real, (size_t)(wheels - real) + strlen("-packages")}));
    } else {
        if (text_eq(path_name(path_directory(arena, root)), "targets"))
            root = path_directory(arena, path_directory(arena, root));
        bool system = text_matches(directory, "/usr/lib*") || text_matches(directory, "/lib*");
        bool conda = fs_is_directory(machine->fs, path_join(arena, root, "conda-meta")) || text_has(real, "/pkgs/");
        const char *cuda = origin_of_root(machine, root);
        cuda = cuda ? cuda : runtime_beside(machine, directory);
        /* Distributions put every release's cuDNN in the one system directory. */
        if (cuda && (!system || text_eq(catalog_product(machine, real), "CUDA")))
            origin.cuda = version_head(arena, cuda, 2);
        origin.source = conda ? "conda" : system ? "system package" : "installer";
    }
    const char *number = text_eq(catalog_product(machine, real), "cuDNN") ? catalog_number(machine, path_name(real))
                                                                          : soname_version(path_name(real));
    if (!origin.version && version_fields(number) == 1 && text_starts(path_name(real), "libcudnn")) {
        const char *header = cudnn_stated_version(machine, real);
        header = header ? header : cudnn_header_version(machine, root);
        origin.version = header && !version_compare_series(header, number) ? header : NULL;
    }
    if (soname_is_dll(real) && text_starts(path_name(real), "cudart") && !origin.version)
        origin.version =
            origin.cuda ? origin.cuda : catalog_describe(arena, catalog_releases(machine, names_of(arena, real)));
    if (!origin.version && *number)
        origin.version = number;
    return origin;
}

const char *origin_of_tool(struct machine *machine, const char *path)
{
    struct arena *arena = machine->arena;
    const char *real = program_behind(machine->fs, path), *root = path_directory(arena, path_directory(arena, real));
    const char *wheels = strstr(real, "-packages/nvidia/");
    /* The text lies somewhere in 30 MB, so a wheel is asked first. */
    package_list packages =
        wheels ? packages_at(machine,
                             text_copy(arena, (struct str){real, (size_t)(wheels - real) + strlen("-packages")}), false)
               : (package_list){0};
    vec_each (package, packages)
        if (text_starts((*package)->key, "nvidia-cuda-nvcc") && package_lists(machine->fs, *package, real))
            return (*package)->version;
    const struct image *image = image_open(&machine->images, real);
    names banners = image ? image_strings(arena, image, "Cuda compilation tools, release ") : (names){0};
    if (image)
        image_forget(image);
    const char *version = banners.len ? version_in(arena, str_after(str_of(banners.items[0]), " V"), 3) : NULL;
    return version ? version : origin_of_root(machine, root);
}
