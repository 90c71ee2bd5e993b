/* TensorFlow. Up to 1.13 it links CUDA; since then it opens each library by name, and uses the CPU if one fails. */
#include "machine/nvidia/catalog.h"
#include "packages/model.h"

#include <stdlib.h>

static struct str config_header(const struct plan *plan, const struct build *build)
{
    struct str text = build_text(plan, build, "include/third_party/gpus/cuda/cuda_config.h");
    return text.len ? text : build_text(plan, build, "include/external/local_config_cuda/cuda/cuda/cuda_config.h");
}

static const char *build_value(struct arena *arena, struct str info, const char *key)
{
    const char *value = quoted_after(arena, info, text_format(arena, "'%s'", key));
    return value ? value : quoted_after(arena, info, text_format(arena, "%s_number", key));
}

static bool build_flag(struct str info, const char *key)
{
    return str_has(str_take(str_after(info, key), strlen("', True") + 1), "True");
}

static const char *listed_archs(struct arena *arena, struct str info)
{
    struct str rest = str_after(info, "'cuda_compute_capabilities'");
    names archs = {0}, listed = quoted_texts(arena, str_cut(&rest, ']'));
    vec_each (arch, listed) {
        long number = strchr(*arch, '_') ? strtol(strchr(*arch, '_') + 1, NULL, 10) : 0;
        if (number)
            vec_push(arena, &archs,
                     text_format(arena, "%ld.%ld%s", number / 10, number % 10, **arch == 'c' ? "+PTX" : ""));
    }
    return archs.len ? names_join(arena, archs, " ") : NULL;
}

static const struct row *tested_configuration(const struct plan *plan, const char *version)
{
    vec_each (row, *machine_table(plan->machine, "releases"))
        if (text_eq(row_get(row, "project"), "tensorflow") &&
            !version_compare_series(row_get(row, "version"), version_head(plan->machine->arena, version, 2)))
            return row;
    return NULL;
}

/* On Windows the versions are parts of DLL names: 64_112 for CUDA 11.2, and 64_8 for cuDNN 8. */
static const char *plain_version(struct arena *arena, const char *version, bool has_minor)
{
    if (!text_starts(version, "64_"))
        return version;
    version += strlen("64_");
    size_t len = strlen(version);
    return has_minor && len > 1 ? text_format(arena, "%.*s.%s", (int)len - 1, version, version + len - 1) : version;
}

static void describe(const struct plan *plan, struct build *build)
{
    struct arena *arena = plan->machine->arena;
    if (fs_is_folder(plan->machine->fs, build_path(plan, build, "../tensorflow_core/python")))
        build->folder = build_path(plan, build, "../tensorflow_core");
    struct str info = build_text(plan, build, "python/platform/build_info.py"), header = config_header(plan, build);
    const char *linked =
        toolkit_linked(plan, build_path(plan, build,
                                        plan->machine->fs->windows ? "python/_pywrap_tensorflow_internal.pyd"
                                                                   : "python/_pywrap_tensorflow_internal.so"));
    bool named_gpu = build->package && text_eq(build->package->key, "tensorflow-gpu");
    if (build_flag(info, "is_cuda_build") || linked || (named_gpu && !str_has(info, "is_cuda_build")))
        build_is_for(build, &maker_nvidia);
    else if (build_flag(info, "is_rocm_build"))
        build_is_for(build, &maker_amd);
    else if (fs_exists(plan->machine->fs, build_path(plan, build, "../tensorflow-plugins")))
        build->accelerator = ACCELERATOR_OTHER;
    else if (str_has(info, "is_cuda_build"))
        build->accelerator = ACCELERATOR_NONE;
    if (build->maker != &maker_nvidia)
        return;

    const char *cuda = quoted_after(arena, header, "define TF_CUDA_VERSION");
    const char *cudnn = quoted_after(arena, header, "define TF_CUDNN_VERSION");
    cuda = cuda ? cuda : linked ? linked : build_value(arena, info, "cuda_version");
    cudnn = cudnn ? cudnn : build_value(arena, info, "cudnn_version");
    cuda = plain_version(arena, cuda, true);
    cudnn = plain_version(arena, cudnn, false);
    const struct row *tested = build->version ? tested_configuration(plan, build->version) : NULL;
    if (tested && (!cuda || (version_fields(cuda) < 2 && !version_compare_series(row_get(tested, "toolkit"), cuda))))
        cuda = row_get(tested, "toolkit");
    build->toolkit = cuda && is_digit(*cuda) ? version_head(arena, cuda, 2) : NULL;
    /* Before 2.20 the files give only cuDNN's major. The minor in the table is that of Google's builds, which conda's
     * are not. */
    bool upstream = tested && build->package && !text_eq(package_installer(plan->machine->fs, build->package), "conda");
    build->cudnn = upstream && (!cudnn || !version_compare_series(row_get(tested, "cudnn"), cudnn))
                       ? row_get(tested, "cudnn")
                       : cudnn;
    struct str stated = build_text(plan, build, "include/external/cuda_cudnn/include/cudnn_version.h");
    const char *major = version_in(arena, str_take(str_after(stated, "define CUDNN_MAJOR"), 8), 1),
               *minor = version_in(arena, str_take(str_after(stated, "define CUDNN_MINOR"), 8), 1);
    build->cudnn = major && minor ? text_format(arena, "%s.%s", major, minor) : build->cudnn;
    build->archs = listed_archs(arena, info);
}

static bool at_least(const struct build *build, const char *series)
{
    return !build->version || version_compare_series(build->version, series) >= 0;
}

/* The header knows the names in a release that is newer than the tables. */
static void open_checked(const struct model *m, const struct build *build, struct object *caller, struct str header,
                         const char *stem)
{
    char key[32] = "define TF_";
    for (size_t i = 0; stem[i] >= 'a'; i++)
        key[strlen("define TF_") + i] = (char)(stem[i] - 'a' + 'A');
    const char *number = quoted_after(m->arena, header, text_format(m->arena, "%s_VERSION", key));
    if (number && !m->fs->windows)
        model_open(m, text_format(m->arena, "lib%s.so.%s", stem, number), caller, FATE_FATAL, false);
    else if (text_eq(stem, "cudnn") && build->cudnn)
        model_open(m, catalog_cudnn_name(m->plan->machine, version_field(build->cudnn, 0)), caller, FATE_FATAL, false);
    else
        open_toolkit(m, build, stem, caller);
}

static void find_compiler(const struct model *m, struct build *build, struct str header)
{
    const struct plan *plan = m->plan;
    const char *toolkit = quoted_after(m->arena, header, "define TF_CUDA_TOOLKIT_PATH");
    const char *wheel =
        build->toolkit && version_field(build->toolkit, 0) >= 13 ? "../nvidia/cu13" : "../nvidia/cuda_nvcc";
    names *roots = &build->compiler.roots;
    if (plan->machine->fs->windows && build->toolkit)
        vec_push(m->arena, roots,
                 toolkit
                     ? fs_path(plan->machine->fs, toolkit)
                     : text_format(m->arena, "/Program Files/NVIDIA GPU Computing Toolkit/CUDA/v%s", build->toolkit));
    else if (toolkit || (!header.len && build->toolkit))
        vec_push(m->arena, roots, toolkit ? toolkit : text_format(m->arena, "/usr/local/cuda-%s", build->toolkit));
    names_add_once(m->arena, roots, "/usr/local/cuda");
    if (at_least(build, "2.20"))
        vec_push(m->arena, roots, "/opt/cuda");
    if (at_least(build, "2.14"))
        vec_push(m->arena, roots, build_path(plan, build, wheel));
    if (at_least(build, "2.18"))
        vec_push(m->arena, roots, build_path(plan, build, "cuda"));
    if (at_least(build, "2.19"))
        vec_push(m->arena, roots, build_path(plan, build, "../../../.."));
    xla_find_compiler(m, build,
                      at_least(build, "2.10") && !at_least(build, "2.16") ? PTXAS_PATH_FIRST : PTXAS_FLAG_FIRST);
    /* Since 2.8 some ordinary kernels are compiled when first called, and since 2.11 so are Keras's optimizers. */
    build->compiler.essential = at_least(build, "2.8");
    build->compiler.driver_assembles = true;
}

/* dlopen_checker.cc. The code that calls dlopen is in libtensorflow_framework, so only its run path counts. */
static void first_use(const struct model *m, struct build *build)
{
    struct object *main = run_object(m->run, "_pywrap_tensorflow_internal.*"),
                  *caller = run_object(m->run, "libtensorflow_framework.so*");
    struct str header = config_header(m->plan, build);
    build->kernels = run_object(m->run, "libtensorflow_cc.so*") ? run_object(m->run, "libtensorflow_cc.so*") : main;
    caller = caller ? caller : main;
    if (!caller || !at_least(build, "1.14") || !build->toolkit)
        return;
    struct model own = at_least(build, "2.12")
                           ? model_saying(m, "Cannot dlopen some GPU libraries. Skipping registering GPU devices...")
                           : *m;
    names stems = names_words(m->arena, "cudart cublas cublasLt cufft curand cusolver cusparse cudnn");
    vec_each (stem, stems)
        if (text_eq(*stem, "cublasLt") ? version_field(build->toolkit, 0) >= 11
                                       : !text_eq(*stem, "curand") || !at_least(build, "2.14"))
            open_checked(&own, build, caller, header, *stem);
    if (at_least(build, "2"))
        find_compiler(m, build, header);
}

const struct framework framework_tensorflow = {
    .module = "tensorflow",
    .title = "TensorFlow",
    .project = "tensorflow",
    .says = "Could not load dynamic library '{name}'; dlerror: {error}",
    .outcome = "falls back to the CPU",
    .has_work = true,
    .describe = describe,
    .first_use = first_use,
};
