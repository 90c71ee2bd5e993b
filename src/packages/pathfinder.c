/* cuda-pathfinder, which CuPy, numba-cuda and cuda-bindings ask for their libraries: _dynamic_libs/. */
#include "machine/nvidia/catalog.h"
#include "packages/model.h"

static const char *newest_in(const struct model *m, const char *root, const char *directories, const char *stem)
{
    names each = names_words(m->arena, root ? directories : "");
    vec_each (directory, each) {
        names found = fs_glob(m->fs, root, text_format(m->arena, "%s/lib%s.so*", *directory, stem));
        if (found.len)
            return vec_last(found);
    }
    return NULL;
}

static const char *soname_in(const struct model *m, const char *cuda, const char *stem)
{
    if (text_among(stem, "nvvm nccl cudnn") && !m->fs->windows)
        return text_eq(stem, "nvvm") ? "libnvvm.so.4" : text_eq(stem, "nccl") ? "libnccl.so.2" : "libcudnn.so.9";
    return catalog_soname(m->plan->machine, cuda, stem);
}

static const char *newest_dll_in(const struct model *m, const char *root, const char *directories, const char *pattern)
{
    names each = names_words(m->arena, root ? directories : "");
    vec_each (directory, each) {
        names found = fs_glob(m->fs, root, path_join(m->arena, *directory, pattern));
        for (size_t i = found.len; i--;)
            if (!text_ends(found.items[i], ".alt.dll"))
                return found.items[i];
    }
    return NULL;
}

static const char *home_of(const struct model *m, const char *stem)
{
    const char *own =
        text_among(stem, "cudnn nccl") ? run_getenv(m->run, *stem == 'c' ? "CUDNN_PATH" : "NCCL_HOME") : NULL;
    return own ? own : run_getenv(m->run, run_getenv(m->run, "CUDA_PATH") ? "CUDA_PATH" : "CUDA_HOME");
}

static const char *locate_dll(const struct model *m, const char *stem)
{
    const char *pattern = text_format(m->arena, text_eq(stem, "nvJitLink") ? "%s_*.dll" : "%s64_*.dll", stem);
    const struct object *loaded = run_object(m->run, pattern);
    const char *path = loaded ? loaded->path : NULL;
    vec_each (site, m->plan->python->site_directories)
        path = path ? path : newest_dll_in(m, *site, "nvidia/cu13/bin/x86_64 nvidia/*/bin nvidia/*/nvvm/bin", pattern);
    path = path ? path : newest_dll_in(m, run_getenv(m->run, "CONDA_PREFIX"), "Library/bin/x64 Library/bin", pattern);
    names directories = fs_path_list(m->fs, run_getenv(m->run, "PATH"));
    vec_each (directory, directories)
        path = path ? path : newest_dll_in(m, *directory, ".", pattern);
    return path ? path : newest_dll_in(m, home_of(m, stem), "bin/x64 bin nvvm/bin/x64 nvvm/bin", pattern);
}

static const char *locate(const struct model *m, const char *stem)
{
    if (m->fs->windows)
        return locate_dll(m, stem);
    const struct object *loaded = run_object(m->run, text_format(m->arena, "lib%s.so*", stem));
    const char *path = loaded ? object_name(loaded) : NULL;
    vec_each (site, m->plan->python->site_directories)
        path = path ? path : newest_in(m, *site, "nvidia/cu13/lib nvidia/*/lib nvidia/*/nvvm/lib64", stem);
    path = path ? path : newest_in(m, run_getenv(m->run, "CONDA_PREFIX"), "lib nvvm/lib64", stem);
    for (const char *cuda = "13"; cuda && !path; cuda = cuda[1] == '3' ? "12" : NULL) {
        const char *name = soname_in(m, cuda, stem);
        path = name && run_finds(m->run, name, NULL) ? name : NULL;
    }
    path = path ? path : newest_in(m, home_of(m, stem), "lib64 lib nvvm/lib64 extras/CUPTI/lib64", stem);
    if (path || !text_eq(stem, "nvvm"))
        return path;
    /* NVVM is never on the loader's path, so the toolkit is found through a library that is. */
    const struct step *runtime = pathfinder_open(m, "cudart", NULL, REACH_DEFERRED);
    const struct object *object = runtime && runtime->load ? runtime->load->need.to : NULL;
    return object ? newest_in(m, path_directory(m->arena, object->image->file->path),
                              "../nvvm/lib64 ../../../nvvm/lib64", stem)
                  : NULL;
}

struct step *pathfinder_open(const struct model *m, const char *stem, const char *cuda, enum reachability reachability)
{
    names first = names_words(m->arena, text_eq(stem, "cublas")     ? "cublasLt"
                                        : text_eq(stem, "cusparse") ? "nvJitLink"
                                        : text_eq(stem, "cusolver") ? "cusparse cublas"
                                                                    : "");
    vec_each (dependency, first)
        pathfinder_open(m, *dependency, cuda, reachability);
    const char *name = locate(m, stem);
    name = name ? name : cuda ? soname_in(m, cuda, stem) : NULL;
    if (name && m->fs->windows)
        return run_open_dll(m->run, m->mark, name, DLL_OWN_DIRECTORY | DLL_DEFAULT_DIRECTORIES | DLL_THEN_STANDARD,
                            reachability);
    return name ? model_open(m, name, NULL, reachability, true) : NULL;
}
