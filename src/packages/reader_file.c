/* One native file: whose GPU code it holds, which toolkit built it, and which libraries it opens by name. */
#include "binary/amd/bundle.h"
#include "binary/nvidia/fatbin.h"
#include "binary/soname.h"
#include "packages/framework.h"
#include "packages/reader.h"

enum { STRETCH = 1 << 20, STRINGS_LIMIT = 256 << 20, NAME_LIMIT = 64, MENTION_LIMIT = 4096, RUNTIME_SPAN = 1 << 17 };

#define OTHER_INTERFACES "libOpenCL.so* libvulkan.so* libze_loader.so* OpenCL.dll vulkan-1.dll ze_loader.dll d3d12.dll"

static void read_needs(const struct plan *plan, struct gpu_file *file)
{
    struct machine *machine = plan->machine;
    names needs = image_needs(machine->arena, file->image);
    vec_each (need, needs) {
        const char *name = path_name(*need);
        file->may_use_gpu |= vendor_matches(OTHER_INTERFACES, name) || vendor_of_library(machine, name);
        for (size_t i = 0; i < VENDOR_COUNT && !file->vendor; i++)
            if (vendor_matches(vendors[i]->runtime, name))
                file->vendor = vendors[i];
    }
}

static void read_code(const struct plan *plan, struct gpu_file *file)
{
    struct arena *arena = plan->machine->arena;
    struct bytes containers = fatbin_section(file->image), bundles = bundle_section(file->image);
    if (containers.len) {
        unsigned toolkit = fatbin_toolkit(containers);
        file->vendor = &vendor_nvidia;
        file->toolkit = toolkit ? text_format(arena, "%u.%u", toolkit / 10, toolkit % 10) : NULL;
        file->code_size = fatbin_read(arena, containers, 1).groups.len ? containers.len : 0;
    } else if (bundles.len || bundle_is_split(file->image)) {
        file->vendor = &vendor_amd;
        file->code_size = bundles.len + !bundles.len;
    }
    /* The runtime that it links is the one that meets the driver. */
    const char *linked = file->vendor == &vendor_nvidia ? toolkit_linked(plan, file->path) : NULL;
    if (linked && (!file->toolkit || version_field(linked, 0) != version_field(file->toolkit, 0)))
        file->toolkit = linked;
}

struct gpu_file *reader_file(const struct plan *plan, const char *path)
{
    struct machine *machine = plan->machine;
    struct gpu_file *file = map_get(&machine->gpu_files, str_of(path));
    if (file)
        return file;
    file = arena_new(machine->arena, struct gpu_file);
    file->path = text_copy(machine->arena, str_of(path));
    file->image = image_open(&machine->images, path);
    *map_at(machine->arena, &machine->gpu_files, str_of(file->path)) = file;
    if (file->image) {
        read_needs(plan, file);
        read_code(plan, file);
    }
    return file;
}

/* NVIDIA's static runtime keeps the names of its errors and of the driver's functions near the driver's own name. Each
 * major version brought functions that none before it had. */
static void read_static_runtime(struct gpu_file *file, struct bytes data, uint64_t at)
{
    static const char *const firsts[][2] = {
        {"cudaMemDiscardBatchAsync", "13"}, {"cuLibraryLoadData", "12"}, {"cuCtxResetPersistingL2Cache", "11"}};
    uint64_t start = at > RUNTIME_SPAN ? at - RUNTIME_SPAN : 0;
    struct str near = bytes_str(bytes_slice(data, start, at - start + RUNTIME_SPAN));
    if ((file->vendor && file->vendor != &vendor_nvidia) || !str_has(near, "cudaErrorCudartUnloading"))
        return;
    file->vendor = &vendor_nvidia;
    for (size_t i = 0; i < countof(firsts) && !file->toolkit; i++)
        if (str_has(near, firsts[i][0]))
            file->toolkit = firsts[i][1];
}

static bool is_in_name(unsigned char c)
{
    return c < 0x80 && (is_name_char((char)c) || c == '.' || c == '-');
}

/* The whole string around `at`, if it is nothing but a file's name. */
static struct str name_around(struct bytes data, uint64_t at)
{
    uint64_t start = at, end = at;
    while (start && at - start < NAME_LIMIT && is_in_name(bytes_u8(data, start - 1)))
        start--;
    while (end - at < NAME_LIMIT && is_in_name(bytes_u8(data, end)))
        end++;
    bool alone = !bytes_u8(data, end) && (!start || bytes_u8(data, start - 1) < ' ' || bytes_u8(data, start - 1) > '~');
    return alone ? bytes_str(bytes_slice(data, start, end - start)) : (struct str){0};
}

static void read_mention(struct machine *machine, struct gpu_file *file, struct bytes data, uint64_t at, names needs)
{
    const char *name = text_copy(machine->arena, name_around(data, at));
    const struct vendor *vendor = soname_is_library(name) ? vendor_of_library(machine, name) : NULL;
    file->may_use_gpu |= vendor || vendor_matches(OTHER_INTERFACES, name);
    if (vendor == &vendor_nvidia && text_eq(name, vendor_driver_name(machine, vendor)))
        read_static_runtime(file, data, at);
    else if (vendor && !vendor_is_driver(machine, name) && !names_has(&needs, name))
        names_add_once(machine->arena, &file->opens, name);
}

void reader_read_strings(const struct plan *plan, struct gpu_file *file)
{
    const struct image *image = file->image;
    bool wanted = !file->strings_read && image && (image->pe || (!image->macho && image_may_import(image, "dlopen")));
    file->strings_read = true;
    if (!wanted)
        return;
    const char *suffix = image->pe ? ".dll" : ".so";
    struct bytes data = image_constants(image);
    names needs = image_needs(plan->machine->arena, image);
    size_t mentions = 0;
    for (uint64_t start = 0; start < data.len && start < STRINGS_LIMIT; start += STRETCH) {
        struct str rest = bytes_str(bytes_slice(data, start, STRETCH + strlen(suffix) - 1));
        for (; mentions < MENTION_LIMIT && (rest = str_find(rest, suffix)).ptr; rest = str_drop(rest, 1), mentions++)
            read_mention(plan->machine, file, data, (uint64_t)(rest.ptr - bytes_str(data).ptr), needs);
        image_forget(image);
    }
}

struct reading reader_package(const struct plan *plan, const struct package *package)
{
    const struct gpu_file *best = NULL;
    listed_files natives = package ? package_natives(plan->machine->fs, package) : (listed_files){0};
    bool complete = natives.len;
    /* Strings are read only where the headers have shown nothing. */
    for (int thorough = 0; thorough < 2 && !best; thorough++)
        vec_each (listed, natives) {
            if (vendor_product(plan->machine, path_name(listed->path)))
                continue;
            struct gpu_file *file = reader_file(plan, listed->path);
            complete &= file->image != NULL;
            if (thorough)
                reader_read_strings(plan, file);
            best = file->vendor && (!best || file->code_size > best->code_size) ? file : best;
        }
    return best ? (struct reading){best->vendor, best->toolkit, best->code_size ? best->path : NULL, complete}
                : (struct reading){.complete = complete};
}
