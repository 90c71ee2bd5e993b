#include "machine/nvidia/kernels.h"

#include "base/version.h"

/* PTX 7.x came with CUDA 11.x, 8.x with 12.x and 9.x with 13.x; 12.6 kept 8.5, and there was no 12.7. */
static unsigned ptx_version_of(const char *cuda)
{
    long major = version_field(cuda, 0), minor = version_field(cuda, 1);
    if (major < 11 || major > 99 || minor > 9)
        return 0;
    return (unsigned)((major - 4) * 10 + (major == 12 && minor >= 6 ? minor - 1 : minor));
}

bool kernels_ptx_too_new(const char *cuda, const char *driver_cuda)
{
    return driver_cuda && ptx_version_of(driver_cuda) && ptx_version_of(cuda) > ptx_version_of(driver_cuda);
}

/* Code for one of Jetson's capabilities runs on no other, and before CUDA 13.2 Orin runs no other's. */
static bool is_embedded(unsigned capability)
{
    return capability == 53 || capability == 62 || capability == 72 || capability == 87;
}

static bool runs_on(const struct gpu_code *code, unsigned gpu, const char *cuda)
{
    unsigned built = code->capability == 101 && gpu == 110 ? gpu : code->capability;
    if (code->suffix == 'a' ||
        (!code->ptx && (is_embedded(built) || (gpu == 87 && (!cuda || version_compare(cuda, "13.2") < 0)))))
        return built == gpu;
    return built <= gpu && ((code->ptx && !code->suffix) || built / 10 == gpu / 10);
}

enum fit kernels_fit(gpu_code_list codes, unsigned capability, const char *cuda, const char *driver_cuda)
{
    unsigned known = driver_cuda ? ptx_version_of(driver_cuda) : 0;
    enum fit best = FIT_NONE;
    vec_each (code, codes) {
        enum fit fit = !code->ptx ? FIT_NATIVE : known && code->ptx_version > known ? FIT_PTX_TOO_NEW : FIT_PTX;
        if (runs_on(code, capability, cuda) && fit > best)
            best = fit;
    }
    return best;
}

gpu_code_list kernels_parse(struct arena *arena, const char *archs, const char *cuda)
{
    gpu_code_list codes = {0};
    names words = names_words(arena, archs);
    vec_each (word, words) {
        unsigned capability = (unsigned)(version_field(*word, 0) * 10 + version_field(*word, 1));
        vec_push(arena, &codes, {.capability = capability, .suffix = text_ends(*word, "a") ? 'a' : '\0'});
        if (text_ends(*word, "+PTX"))
            vec_push(arena, &codes, {.capability = capability, .ptx = true, .ptx_version = ptx_version_of(cuda)});
    }
    return codes;
}

const char *kernels_describe(struct arena *arena, gpu_code_list codes)
{
    names kinds[2] = {{0}, {0}};
    for (unsigned capability = 10; capability < 400; capability++)
        vec_each (code, codes)
            if (code->capability == capability)
                vec_push(arena, &kinds[code->ptx],
                         text_format(arena, "sm_%u%.1s", capability, (char[]){code->suffix, 0}));
    return text_format(arena, "%s%s%s", names_join(arena, kinds[0], " "),
                       !kinds[1].len  ? ""
                       : kinds[0].len ? ", and PTX for "
                                      : "PTX for ",
                       names_join(arena, kinds[1], " "));
}
