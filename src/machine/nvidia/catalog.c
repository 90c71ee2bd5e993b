#include "machine/nvidia/catalog.h"

#include "binary/soname.h"

/* cublas64_11.dll has the row of libcublas. */
static const char *linux_name(struct arena *arena, const char *dll)
{
    const char *stem = text_replace(arena, text_copy(arena, soname_stem(dll)), "64", "");
    if (text_among(text_lower(arena, stem), "nvcuda nvml"))
        return "libcuda.so";
    return text_matches(dll, "*_[0-9]*") || text_starts(dll, "nvinfer") ? text_format(arena, "lib%s.so", stem) : "";
}

const struct row *catalog_library(struct machine *machine, const char *name)
{
    name = path_name(name);
    name = soname_is_dll(name) ? linux_name(machine->arena, name) : name;
    if (!text_starts(name, "libcu") && !text_starts(name, "libn"))
        return NULL;
    return table_match(machine_table(machine, "nvidia"), "stem", text_copy(machine->arena, soname_stem(name)));
}

const char *catalog_product(struct machine *machine, const char *name)
{
    const struct row *library = catalog_library(machine, name);
    return library ? row_get(library, "product") : NULL;
}

const struct row *catalog_toolkit(struct machine *machine, const char *cuda)
{
    const struct row *found = NULL;
    if (cuda)
        vec_each (row, *machine_table(machine, "cuda")) {
            const char *version = row_get(row, "version");
            if (version_field(version, 0) == version_field(cuda, 0) && (!found || version_compare(version, cuda) <= 0))
                found = row;
        }
    return found;
}

static const char *dll_of(struct machine *machine, const struct row *toolkit, const char *stem)
{
    names dlls = names_words(machine->arena, toolkit && row_get(toolkit, "dlls") ? row_get(toolkit, "dlls") : "");
    vec_each (dll, dlls)
        if (text_starts(*dll, stem) && strchr("6_", (*dll)[strlen(stem)]))
            return *dll;
    return NULL;
}

const char *catalog_cudnn_name(struct machine *machine, long major)
{
    return text_format(machine->arena, machine->fs->windows ? "cudnn64_%ld.dll" : "libcudnn.so.%ld", major);
}

const char *catalog_number(struct machine *machine, const char *name)
{
    if (!soname_is_dll(name))
        return soname_version(name);
    const char *number = version_in(machine->arena, str_drop(str_of(name), soname_stem(name).len), 1);
    return number ? number : "";
}

const char *catalog_soname(struct machine *machine, const char *cuda, const char *stem)
{
    const struct row *toolkit = catalog_toolkit(machine, cuda);
    if (machine->fs->windows)
        return dll_of(machine, toolkit, stem);
    const struct row *library = catalog_library(machine, text_format(machine->arena, "lib%s.so", stem));
    const char *column = library ? row_get(library, "numbered") : NULL;
    const char *number = toolkit && column ? row_get(toolkit, column) : NULL;
    return number ? text_format(machine->arena, "lib%s.so.%s", stem, number) : NULL;
}

static bool release_has(struct machine *machine, const struct row *toolkit, const char *soname, bool *tells)
{
    const struct row *library = catalog_library(machine, soname);
    const char *column = library ? row_get(library, "numbered") : NULL, *number = soname_version(soname);
    if (column && soname_is_dll(soname)) {
        const char *own = dll_of(
            machine, toolkit, text_replace(machine->arena, text_copy(machine->arena, soname_stem(soname)), "64", ""));
        *tells |= own != NULL;
        return own ? text_eq(own, soname) : !text_starts(soname, "cublasLt") && !text_starts(soname, "nvJitLink");
    }
    if (text_starts(soname, "libnvrtc-builtins.so."))
        column = "version";
    if (!column || !*number)
        return true;
    *tells = true;
    return text_eq(row_get(toolkit, column), number);
}

names catalog_releases(struct machine *machine, names sonames)
{
    names releases = {0};
    vec_each (toolkit, *machine_table(machine, "cuda")) {
        bool all = true, tells = false;
        vec_each (soname, sonames)
            all = all && release_has(machine, toolkit, path_name(*soname), &tells);
        if (all && tells)
            vec_push(machine->arena, &releases, row_get(toolkit, "version"));
    }
    return releases;
}

const char *catalog_describe(struct arena *arena, names releases)
{
    if (releases.len <= 2)
        return releases.len ? names_join(arena, releases, " or ") : NULL;
    const char *first = releases.items[0], *last = vec_last(releases);
    if (version_field(first, 0) == version_field(last, 0) && !version_field(first, 1))
        return text_format(arena, "%ld.x", version_field(first, 0));
    return text_format(arena, "%s to %s", first, last);
}

/* The first branch that the table does not know. NVIDIA numbers them in fives. */
static long next_branch(struct machine *machine)
{
    long last = 0;
    vec_each (toolkit, *machine_table(machine, "cuda"))
        last = row_get(toolkit, "driver") ? version_field(row_get(toolkit, "driver"), 0) : last;
    return last + 5;
}

/* No driver of the table runs a major version that came after it. */
const char *catalog_driver_floor(struct machine *machine, const char *cuda)
{
    const struct row *toolkit = catalog_toolkit(machine, cuda);
    if (!toolkit)
        return cuda && version_compare(cuda, row_get(&vec_last(*machine_table(machine, "cuda")), "version")) > 0
                   ? text_format(machine->arena, "%ld", next_branch(machine))
                   : NULL;
    const char *floor = row_get(toolkit, machine->fs->windows ? "floor_windows" : "floor");
    return floor ? floor : row_get(toolkit, machine->fs->windows ? "driver_windows" : "driver");
}

const char *catalog_driver_least_cuda(struct machine *machine, const char *driver)
{
    const char *cuda = NULL;
    vec_each (toolkit, *machine_table(machine, "cuda")) {
        const char *paired = row_get(toolkit, machine->fs->windows ? "driver_windows" : "driver");
        /* From 580 on Windows has no numbers of its own in NVIDIA's notes, and has Linux's branches. */
        paired = paired ? paired : row_get(toolkit, "driver");
        if (paired && version_field(paired, 0) <= version_field(driver, 0))
            cuda = row_get(toolkit, "version");
    }
    return cuda;
}

const char *catalog_driver_cuda(struct machine *machine, const char *driver)
{
    return version_field(driver, 0) < next_branch(machine) ? catalog_driver_least_cuda(machine, driver) : NULL;
}

/* A driver given by its branch alone stands for any release of that branch. */
bool catalog_driver_runs(struct machine *machine, const char *driver, const char *cuda)
{
    const char *floor = catalog_driver_floor(machine, cuda);
    return !floor || !driver || version_compare_series(floor, driver) <= 0;
}

const char *catalog_wheel(struct machine *machine, const struct row *library, const char *cuda)
{
    const char *wheel = library ? row_get(library, "wheel") : NULL;
    long major = cuda ? version_field(cuda, 0) : 0;
    if (!wheel || major < 11)
        return NULL;
    if (major >= 13 && text_eq(row_get(library, "product"), "CUDA"))
        return wheel;
    return text_format(machine->arena, "%s-cu%ld", text_eq(wheel, "nvidia-nvvm") ? "nvidia-cuda-nvcc" : wheel, major);
}
