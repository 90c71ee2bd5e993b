/* ONNX Runtime, which opens its CUDA provider when a session is made, and finds wheels only through preload_dlls(). */
#include "machine/nvidia/catalog.h"
#include "packages/model.h"

static const char *provider_path(const struct plan *plan, const struct build *build)
{
    return build_path(plan, build,
                      plan->machine->fs->windows ? "capi/onnxruntime_providers_cuda.dll"
                                                 : "capi/libonnxruntime_providers_cuda.so");
}

static const char *amd_provider(const struct plan *plan, const struct build *build)
{
    names found = fs_glob(plan->machine->fs, build->folder, "capi/libonnxruntime_providers_[rm][oi][cg]*.so");
    return found.len ? vec_last(found) : NULL;
}

static void describe(const struct plan *plan, struct build *build)
{
    struct arena *arena = plan->machine->arena;
    struct str info = build_text(plan, build, "capi/build_and_package_info.py");
    const char *name = quoted_after(arena, info, "package_name"), *cuda = quoted_after(arena, info, "cuda_version");
    /* Its variants share one folder. The last one installed wrote this file, and the extension that decides. */
    struct package *named = name ? packages_named(plan->packages->python, package_key(arena, name)) : NULL;
    build->package = named ? named : build->package;
    build->version = build->package ? build->package->version : NULL;
    name = name ? name : build->package ? build->package->key : NULL;
    bool overwritten = text_eq(name, "onnxruntime") && packages_named(plan->packages->python, "onnxruntime-gpu");
    bool has_provider = fs_exists(plan->machine->fs, provider_path(plan, build));
    if (!overwritten && (has_provider || text_eq(name, "onnxruntime-gpu"))) {
        build_is_for(build, &maker_nvidia);
        build->toolkit = cuda ? version_head(arena, cuda, 2) : toolkit_linked(plan, provider_path(plan, build));
    } else if (!overwritten && amd_provider(plan, build)) {
        build_is_for(build, &maker_amd);
    } else if (name) {
        build->accelerator = text_eq(name, "onnxruntime") ? ACCELERATOR_NONE : ACCELERATOR_OTHER;
    }
}

static void preload(const struct model *m, struct build *build)
{
    struct fs *fs = m->fs;
    bool merged = str_has(build_text(m->plan, build, "__init__.py"), "use_consolidated_layout");
    names stems = names_words(m->arena, "cublasLt cublas nvrtc curand cufft cudart cudnn");
    vec_each (stem, stems) {
        const char *name = text_eq(*stem, "cudnn") ? catalog_cudnn_name(m->plan->machine, 9)
                                                   : catalog_soname(m->plan->machine, build->toolkit, *stem);
        names found = name ? fs_glob(fs, build_path(m->plan, build, "../nvidia"),
                                     text_format(m->arena, fs->windows ? "*/bin/%s" : "*/lib/%s", name))
                           : (names){0};
        if (name && fs->windows && !found.len && merged)
            found = fs_glob(fs, build_path(m->plan, build, "../nvidia"), text_format(m->arena, "cu13/bin/*/%s", name));
        if (name && fs->windows && !found.len)
            found = fs_glob(fs, build_path(m->plan, build, "../torch/lib"), name);
        if (found.len && (merged || !text_has(found.items[0], "/cu13/")))
            model_open(m, found.items[0], NULL, FATE_CAUGHT, false);
    }
    build->preloaded = true;
}

static bool call(const struct model *m, struct build *build, struct module *module, struct str function,
                 const char *argument)
{
    if (str_is(function, "preload_dlls") && !build->preloaded && build->maker != &maker_amd)
        preload(m, build);
    return str_is(function, "preload_dlls");
}

/* Without the program's text there is no knowing whether it calls preload_dlls(), so it is taken to. */
static bool program_may_preload(const struct model *m, const struct build *build)
{
    bool scripts = false, mentioned = false;
    vec_each (target, m->plan->targets) {
        scripts |= target->kind == TARGET_SCRIPT;
        mentioned |= target->kind == TARGET_SCRIPT && str_has(fs_text(m->fs, target->name), "preload_dlls");
    }
    return (mentioned || !scripts) && str_has(build_text(m->plan, build, "__init__.py"), "def preload_dlls");
}

static void open_provider(const struct model *m, struct build *build, enum fate fate)
{
    const char *path = provider_path(m->plan, build);
    struct object *object = (m->fs->windows ? run_open_dll(m->run, m->mark, path, DLL_ALTERED_PATH, fate)
                                            : model_open(m, path, NULL, fate, false))
                                ->load->need.to;
    build->kernels = object;
    /* Releases that do not link cuDNN open it when the first convolution is set up. */
    if (object && !object->unloaded &&
        !text_has(names_join(m->arena, image_needs(m->arena, object->image), " "), "cudnn") && build->toolkit &&
        version_field(build->toolkit, 0) >= 12)
        model_open(m, catalog_cudnn_name(m->plan->machine, 9), object, fate, false);
}

static bool finds_libraries(const struct model *m, const struct build *build)
{
    const char *blas = catalog_soname(m->plan->machine, build->toolkit, "cublas");
    return (!blas || run_finds(m->run, blas, NULL)) &&
           (run_finds(m->run, catalog_cudnn_name(m->plan->machine, 9), NULL) ||
            run_finds(m->run, catalog_cudnn_name(m->plan->machine, 8), NULL));
}

static void first_use(const struct model *m, struct build *build)
{
    open_own(m, build, "onnxruntime/capi/libonnxruntime_providers_shared.so", true);
    if (build->maker == &maker_amd) {
        struct model own = model_saying(m, "Failed to load library {name} with error: {error}");
        build->kernels = model_open(&own, amd_provider(m->plan, build), NULL, FATE_FATAL, false)->load->need.to;
        return;
    }
    if (!build->preloaded && !finds_libraries(m, build) && program_may_preload(m, build)) {
        preload(m, build);
        build->relies_on = "onnxruntime.preload_dlls()";
    }
    struct model own = m->fs->windows ? model_saying(m, "Error loading \"{name}\": {error}") : *m;
    open_provider(&own, build, FATE_FATAL);
}

const struct framework framework_onnxruntime = {
    .module = "onnxruntime",
    .title = "ONNX Runtime",
    .project = "onnxruntime",
    .says = "Failed to load library libonnxruntime_providers_cuda.so with error: {error}",
    .outcome = "falls back to the CPU",
    .or_import = "torch",
    .describe = describe,
    .call = call,
    .first_use = first_use,
};
