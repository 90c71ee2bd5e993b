/* CuPy. Each of its wrappers is imported at first use; from 14 on, cuda-pathfinder loads the library first. */
#include "machine/nvidia/catalog.h"
#include "packages/model.h"

static void describe(const struct plan *plan, struct build *build)
{
    struct arena *arena = plan->machine->arena;
    const char *line = quoted_after(arena, build_text(plan, build, ".data/_wheel.json"), "\"cuda\"");
    names wrappers = fs_glob(plan->machine->fs, build_path(plan, build, "../cupy_backends/cuda/libs"),
                             plan->machine->fs->windows ? "cublas.*.pyd" : "cublas.*.so");
    const char *linked = wrappers.len ? toolkit_linked(plan, wrappers.items[0]) : NULL;
    build->toolkit = line ? version_in(arena, str_of(line), 1) : linked;
    /* The wheel for 11.x serves 11.2 and later. */
    build->toolkit = text_eq(build->toolkit, "11") ? "11.2" : build->toolkit;
    if (text_starts(line, "rocm") || (build->package && text_has(build->package->key, "rocm")))
        build_is_for(build, &maker_amd);
    else if (build->toolkit)
        build_is_for(build, &maker_nvidia);
}

/* Its optional libraries are looked for in ways that never decide whether it works. */
static bool call(const struct model *m, struct build *build, struct module *module, struct str function,
                 const char *argument)
{
    return text_eq(module->name, "cupy._environment") &&
           str_among(function, "_preload_library _preload_libraries _setup_win32_dll_directory");
}

/* _setup_win32_dll_directory, whose search for the toolkit is beyond the scan. */
static void importing(const struct model *m, struct build *build, const char *module)
{
    struct fs *fs = m->fs;
    if (!fs->windows || build->preloaded)
        return;
    const char *root = run_getenv(m->run, "CUDA_PATH"), *nvcc = find_program(fs, m->plan->environment, "nvcc");
    root = root ? root : nvcc ? path_folder(m->arena, path_folder(m->arena, nvcc)) : NULL;
    build->preloaded = true;
    if (root) {
        scan_add_dll_folder(m->scan, path_join(m->arena, root, "bin"));
        scan_add_dll_folder(m->scan, path_join(m->arena, root, "bin/x64"));
    }
    scan_add_dll_folder(m->scan, build_path(m->plan, build, ".data/lib"));
}

static void first_use(const struct model *m, struct build *build)
{
    bool cuda = build->maker == &maker_nvidia;
    bool pathfinder = cuda && str_has(build_text(m->plan, build, "_environment.py"), "load_nvidia_dynamic_lib");
    names stems = names_words(m->arena, "nvrtc cublas curand cusparse cusolver cufft");
    vec_each (stem, stems) {
        if (pathfinder)
            pathfinder_open(m, *stem, build->toolkit, FATE_FATAL);
        else if (cuda && text_eq(*stem, "nvrtc"))
            open_toolkit(m, build, *stem, NULL);
        open_own(m, build,
                 text_format(m->arena, m->fs->windows ? "%s/%s.*.pyd" : "%s/%s.*.so",
                             text_eq(*stem, "cufft") ? "cupy/cuda" : "cupy_backends/cuda/libs", *stem),
                 false);
    }
}

/* cuda/compiler.py. For ROCm it asks hipcc where the headers are. */
static struct recipe recipe(const struct run *run, const struct build *build)
{
    if (build->maker != &maker_amd)
        return (struct recipe){.product = "a kernel",
                               .root = run_getenv(run, "CUDA_PATH"),
                               .root_variable = "CUDA_PATH",
                               .headers = "cuda_fp16.h",
                               .headers_by_search = true};
    const char *root = amd_root(run);
    return (struct recipe){.product = "a kernel",
                           .root = root,
                           .root_variable = "ROCM_HOME",
                           .headers = "hip/hip_runtime.h",
                           .gpu_compiler = root ? path_join(run->arena, root, "bin/hipcc") : ""};
}

const struct framework framework_cupy = {
    .module = "cupy",
    .title = "CuPy",
    .project = "cupy",
    .says = "CuPy failed to load {name}: {error}",
    .has_work = true,
    .one_conda_build = true,
    .compiles_kernels = true,
    .describe = describe,
    .call = call,
    .importing = importing,
    .first_use = first_use,
    .recipe = recipe,
};
