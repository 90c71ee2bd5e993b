/* JAX: jax_plugins/xla_cuda<N>/__init__.py, which runs when the first array is made. */
#include "machine/nvidia/catalog.h"
#include "packages/model.h"

static const char *plugin_folder(const struct plan *plan, const struct build *build)
{
    names plugins = fs_glob(plan->machine->fs, build_path(plan, build, "../jax_plugins"), "xla_cuda[0-9]*");
    return plugins.len ? vec_last(plugins) : NULL;
}

static void describe(const struct plan *plan, struct build *build)
{
    struct fs *fs = plan->machine->fs;
    const char *plugin = plugin_folder(plan, build);
    const struct package *library = packages_named(plan->packages->python, "jaxlib");
    const char *local = library ? strstr(library->version, "+cuda") : NULL;
    names rocm = plugin ? (names){0} : fs_glob(fs, build_path(plan, build, "../jax_plugins"), "xla_rocm[0-9]*");
    if (rocm.len) {
        const char *number = path_name(vec_last(rocm)) + strlen("xla_rocm");
        build_is_for(build, &maker_amd);
        build->toolkit = text_eq(number, "60") ? "6" : number;
    } else if (plugin || local) {
        build_is_for(build, &maker_nvidia);
        build->toolkit =
            version_head(fs->arena, plugin ? path_name(plugin) + strlen("xla_cuda") : local + strlen("+cuda"), 1);
    } else if (fs_glob(fs, build_path(plan, build, "../jax_plugins"), "*").len ||
               packages_named(plan->packages->python, "libtpu")) {
        build->accelerator = ACCELERATOR_OTHER;
    } else if (library && !fs_glob(fs, build_path(plan, build, "../jaxlib"), "cuda/*.so").len) {
        build->accelerator = ACCELERATOR_NONE;
    }
    const struct package *package =
        plugin ? packages_named(plan->packages->python, text_format(fs->arena, "jax-cuda%s-plugin", build->toolkit))
               : NULL;
    const struct requirement *cudnn = package_requirement(plan->python, package, "nvidia-cudnn*");
    build->cudnn = cudnn ? requirement_version(cudnn, COMPARE_AT_LEAST) : NULL;
}

static const char *in_wheels(const struct model *m, const char *relative)
{
    names entries = scan_sys_path(m->scan);
    vec_each (entry, entries) {
        const char *path = text_format(m->arena, "%s/nvidia/%s", *entry, relative);
        if (fs_exists(m->fs, path))
            return path;
    }
    return NULL;
}

/* Lines such as `_load("cublas", ["libcublas.so.12"])`, whose failures are silent. */
static void preload(const struct model *m, struct str source)
{
    for (struct str line; str_line(&source, &line);) {
        names words = str_starts(str_trim(line), "_load(") ? quoted_texts(m->arena, line) : (names){0};
        for (size_t i = 1; i < words.len; i++) {
            const char *path = in_wheels(m, text_format(m->arena, "%s/lib/%s", words.items[0], words.items[i]));
            if (path)
                model_open(m, path, NULL, FATE_CAUGHT, false);
        }
    }
}

static void find_compiler(const struct model *m, struct build *build)
{
    const char *roots[] = {run_getenv(m->run, "CUDA_ROOT"),
                           in_wheels(m, "cu13"),
                           in_wheels(m, "cuda_nvcc"),
                           "/usr/local/cuda",
                           "/opt/cuda",
                           m->plan->python->prefix};
    for (size_t i = 0; i < countof(roots); i++)
        if (roots[i])
            vec_push(m->arena, &build->compiler.roots, roots[i]);
    xla_find_compiler(m, build, roots[0] || roots[1] || roots[2] ? PTXAS_ROOT_FIRST : PTXAS_FLAG_FIRST);
    build->compiler.essential = true;
}

/* Its kernels for linear algebra are ready code; the rest is compiled as it goes. */
static void open_rocm(const struct model *m, struct build *build)
{
    open_own(m, build, "jax_rocm*_plugin/rocm_plugin_extension*.so", false);
    open_own(m, build, "jax_plugins/xla_rocm*/xla_rocm_plugin.so", false);
    build->kernels = open_own(m, build, "jax_rocm*_plugin/_prng*.so", false);
}

static void first_use(const struct model *m, struct build *build)
{
    const char *plugin = plugin_folder(m->plan, build), *platforms = run_getenv(m->run, "JAX_PLATFORMS");
    if (build->maker == &maker_amd && (!platforms || text_has(platforms, "rocm") || text_has(platforms, "gpu")))
        open_rocm(m, build);
    if (!plugin || (platforms && !text_has(platforms, "cuda") && !text_has(platforms, "gpu")))
        return;
    preload(m, fs_text(m->fs, path_join(m->arena, plugin, "__init__.py")));
    open_own(m, build, text_format(m->arena, "jax_cuda%s_plugin/cuda_plugin_extension*.so", build->toolkit), false);
    struct object *checker =
        open_own(m, build, text_format(m->arena, "jax_cuda%s_plugin/_versions*.so", build->toolkit), false);
    struct object *xla =
        model_open(m, path_join(m->arena, plugin, "xla_cuda_plugin.so"), NULL, FATE_FATAL, false)->load->need.to;
    if (!xla)
        return;
    open_toolkit(m, build, checker ? "cudart cufft cusolver cublas cupti cusparse" : "cudart cublas",
                 checker ? checker : xla);
    if (build->cudnn)
        model_open(m, text_format(m->arena, "libcudnn.so.%ld", version_field(build->cudnn, 0)), checker ? checker : xla,
                   FATE_FATAL, false);
    find_compiler(m, build);
}

const struct framework framework_jax = {
    .module = "jax",
    .title = "JAX",
    .project = "jax",
    .says = "RuntimeError: Unable to load {name}. Is it installed?",
    .outcome = "falls back to the CPU",
    .linux_only = true,
    .has_work = true,
    .alias = "jaxlib",
    .describe = describe,
    .first_use = first_use,
};
