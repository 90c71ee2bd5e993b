#include "diagnose/nvidia/coverage.h"

enum { FIRST_OBJECTS = 8 };

static enum fit fit_of(gpu_code_list codes, struct code_target target)
{
    return kernels_fit(codes, target.capability, target.toolkit, target.driver_cuda);
}

static bool is_special(gpu_code_list codes)
{
    vec_each (code, codes)
        if (!code->suffix)
            return false;
    return true;
}

/* Code for several generations is meant for everybody. */
static bool is_general(gpu_code_list codes)
{
    vec_each (code, codes)
        if (code->capability / 10 != codes.items[0].capability / 10)
            return !is_special(codes);
    return false;
}

/* A build narrows its list of GPUs for some sources. A GPU that is not on the list shows another build. */
static bool is_narrowed_from(gpu_code_list codes, gpu_code_list all)
{
    vec_each (code, codes) {
        bool listed = code->suffix || code->capability == 87;
        vec_each (other, all)
            listed |= other->capability == code->capability;
        if (!listed)
            return false;
    }
    return true;
}

static bool has_vendor_library(const struct image *image)
{
    static const char *const marks[] = {"NCCL_DEBUG", "CUBLAS_LOGINFO_DBG", "CUBLASLT_LOG_LEVEL", "CUSPARSE_LOG_LEVEL",
                                        "CUDNN_LOGDEST_DBG"};
    bool found = false;
    for (size_t i = 0; i < countof(marks) && !found; i++)
        found = str_has(bytes_str(image_constants(image)), marks[i]);
    return found;
}

static void add_codes(struct arena *arena, gpu_code_list *all, gpu_code_list more)
{
    vec_each (code, more)
        gpu_code_add(arena, all, *code);
}

/* A linker puts a package's own objects first, and after them those that it takes from libraries. */
static void find_gap(struct arena *arena, const struct image *image, struct fatbin fatbin, struct code_target target,
                     struct coverage *coverage)
{
    gpu_code_list lacking = {0};
    size_t incompatible = 0, general = 0, leading = 0;
    bool foreign = false, met_fit = false;
    vec_each (group, fatbin.groups) {
        met_fit |= fit_of(group->codes, target) >= FIT_PTX;
        if (fit_of(group->codes, target) >= FIT_PTX || is_special(group->codes))
            continue;
        add_codes(arena, &lacking, group->codes);
        incompatible += group->objects;
        leading += met_fit ? 0 : group->objects;
        general += is_general(group->codes) ? group->objects : 0;
        foreign |= is_general(group->codes) && !is_narrowed_from(group->codes, coverage->codes);
    }
    if (!leading && !foreign && general <= coverage->objects - coverage->incompatible)
        return;
    coverage->extent = leading == incompatible && has_vendor_library(image) ? COVERS_ONLY_LIBRARY : COVERS_PART;
    coverage->codes = lacking;
    coverage->fit = fit_of(lacking, target);
    coverage->incompatible = incompatible;
}

static struct coverage judge(struct arena *arena, const struct image *image, struct fatbin fatbin,
                             struct code_target target)
{
    struct coverage coverage = {.extent = COVERS_ALL};
    gpu_code_list all = {0};
    vec_each (group, fatbin.groups) {
        enum fit fit = fit_of(group->codes, target);
        add_codes(arena, &all, group->codes);
        if (fit >= FIT_PTX)
            add_codes(arena, &coverage.codes, group->codes);
        coverage.objects += group->objects;
        coverage.incompatible += fit >= FIT_PTX ? 0 : group->objects;
        coverage.to_compile += fit == FIT_PTX ? group->ptx_size : 0;
    }
    coverage.fit = fit_of(all, target);
    coverage.special = is_special(all);
    if (coverage.incompatible == coverage.objects) {
        coverage.extent = COVERS_NOTHING;
        coverage.codes = all;
    } else if (coverage.incompatible) {
        find_gap(arena, image, fatbin, target, &coverage);
    }
    return coverage;
}

/* The code may take a gigabyte, and the first few objects nearly always show a fit. */
struct coverage coverage_of(struct arena *arena, const struct image *image, struct code_target target)
{
    struct fatbin fatbin = fatbin_read(arena, fatbin_section(image), FIRST_OBJECTS);
    struct coverage coverage = judge(arena, image, fatbin, target);
    if (!fatbin.whole && (coverage.extent != COVERS_ALL || coverage.fit != FIT_NATIVE)) {
        fatbin = fatbin_read(arena, fatbin_section(image), SIZE_MAX);
        coverage = judge(arena, image, fatbin, target);
        image_forget(image);
    }
    if (!coverage.objects || (!fatbin.whole && coverage.extent != COVERS_ALL))
        return (struct coverage){.extent = COVERS_UNKNOWN};
    return coverage;
}
