/* bitsandbytes: cextension.py picks one of its libraries by PyTorch's CUDA version. */
#include "machine/nvidia/catalog.h"
#include "packages/model.h"

#include <stdlib.h>

static const char prefix[] = "libbitsandbytes_cuda";

static const char *suffix(const struct model *m)
{
    enum loader_kind kind = m->run->process->loader->kind;
    return kind == LOADER_WINDOWS ? "dll" : kind == LOADER_DYLD ? "dylib" : "so";
}

static void describe(const struct plan *plan, struct build *build)
{
    if (fs_glob(plan->machine->fs, build->folder, "libbitsandbytes_cuda*").len && maker_of_torch(plan) == &maker_nvidia)
        build_is_for(build, &maker_nvidia);
}

static bool call(const struct model *m, struct build *build, struct module *module, struct str function,
                 const char *argument)
{
    if (!str_among(function, "get_native_library run_cuda_setup"))
        return false;
    model_open(m, build_path(m->plan, build, text_format(m->arena, "libbitsandbytes_cpu.%s", suffix(m))), NULL,
               FATE_DEFERRED, false);
    return true;
}

/* From 0.50 on: the nearest lower release of the same major, else the nearest higher. */
static long nearest(const struct model *m, const struct build *build, long wanted)
{
    names shipped = fs_glob(m->fs, build->folder, text_format(m->arena, "%s*[0-9].%s", prefix, suffix(m)));
    long below = 0, above = 0;
    vec_each (path, shipped) {
        long number = strtol(path_name(*path) + strlen(prefix), NULL, 10);
        if (number / 10 == wanted / 10 && number <= wanted && number > below)
            below = number;
        else if (number / 10 == wanted / 10 && number > wanted && (!above || number < above))
            above = number;
    }
    return below ? below : above ? above : wanted;
}

static void first_use(const struct model *m, struct build *build)
{
    const struct build *torch = run_build(m->run, "torch");
    const char *override = run_getenv(m->run, "BNB_CUDA_VERSION");
    if (!torch || !torch->toolkit)
        return;
    long number = override ? strtol(override, NULL, 10)
                           : version_field(torch->toolkit, 0) * 10 + version_field(torch->toolkit, 1);
    if (!override && build->version && version_compare(build->version, "0.50") >= 0)
        number = nearest(m, build, number);
    build->toolkit = text_format(m->arena, "%ld.%ld", number / 10, number % 10);
    const char *path = text_format(m->arena, "%s/%s%ld.%s", build->folder, prefix, number, suffix(m));
    build->kernels = model_open(m, path, NULL, FATE_FATAL, false)->load->need.to;
}

const struct framework framework_bitsandbytes = {
    .module = "bitsandbytes",
    .title = "bitsandbytes",
    .says = "bitsandbytes library load error: {error}",
    .variants = "libbitsandbytes",
    .describe = describe,
    .call = call,
    .first_use = first_use,
};
