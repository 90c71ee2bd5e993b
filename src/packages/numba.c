/* Numba's CUDA target, built in or from numba-cuda: cuda_paths.py and cudadrv/driver.py. It is tied to no toolkit. */
#include "machine/nvidia/catalog.h"
#include "packages/model.h"

static void describe(const struct plan *plan, struct build *build)
{
    struct package *separate = packages_named(plan->packages->python, "numba-cuda");
    if (separate) {
        build->package = separate;
        build->version = separate->version;
        build_is_for(build, &maker_nvidia);
    }
    /* Most who have Numba use it on the CPU, so the built-in target counts only when it is asked for. */
    vec_each (target, plan->targets)
        if (target->kind == TARGET_SCRIPT || text_starts(target->name, "numba.cuda"))
            build_is_for(build, &maker_nvidia);
}

static const char *first_match(const struct model *m, names roots, const char *patterns)
{
    names each = names_words(m->arena, patterns);
    vec_each (root, roots)
        vec_each (pattern, each) {
            names found = fs_glob(m->fs, *root, *pattern);
            if (found.len)
                return vec_last(found);
        }
    return NULL;
}

static names toolkit_roots(const struct model *m)
{
    const struct python *python = m->plan->python;
    const char *home =
        run_getenv(m->run, "CUDA_HOME") ? run_getenv(m->run, "CUDA_HOME") : run_getenv(m->run, "CUDA_PATH");
    names roots = python->conda ? names_of(m->arena, python->prefix) : (names){0};
    vec_each (site, python->site_folders)
        names_extend(m->arena, &roots, fs_glob(python->fs, *site, "nvidia/cu[1d][3a]*"));
    if (home)
        vec_push(m->arena, &roots, home);
    vec_push(m->arena, &roots, "/usr/local/cuda");
    vec_push(m->arena, &roots, "/usr/lib/nvidia-cuda-toolkit");
    return roots;
}

static void first_use(const struct model *m, struct build *build)
{
    if (environment_is_on(m->run->variables, "NUMBA_ENABLE_CUDASIM") ||
        environment_is_on(m->run->variables, "NUMBA_DISABLE_CUDA"))
        return;
    names roots = toolkit_roots(m);
    const char *nvvm = first_match(m, roots, "nvvm/lib64/libnvvm.so* lib/libnvvm.so*");
    if (str_has(build_text(m->plan, build, "../numba_cuda/numba/cuda/cuda_paths.py"), "pathfinder")) {
        const struct step *found = pathfinder_open(m, "nvvm", NULL, FATE_FATAL);
        if (!found)
            model_open(m, nvvm ? nvvm : "libnvvm.so.4", NULL, FATE_FATAL, false);
        pathfinder_open(m, "nvrtc", "13", FATE_FATAL);
    } else {
        /* It tries the bare name first, which is the one that a folder of stubs answers. */
        if (run_finds(m->run, "libcuda.so", NULL))
            model_open(m, "libcuda.so", NULL, FATE_FATAL, false);
        model_open(m, nvvm ? nvvm : "libnvvm.so", NULL, FATE_FATAL, false);
    }
    build->compiler = (struct compiler){
        .roots = roots,
        .libdevice = first_match(m, roots, "nvvm/libdevice/libdevice*.bc lib/libdevice*.bc libdevice/libdevice*.bc"),
        .wants_libdevice = true,
        .essential = true,
    };
}

const struct framework framework_numba = {
    .module = "numba.cuda",
    .title = "Numba",
    .says = "NvvmSupportError: {error}",
    .linux_only = true,
    .compiles_kernels = true,
    .describe = describe,
    .first_use = first_use,
};
