/* PyTorch: _load_global_deps in torch/__init__.py, whose handling of errors the scan cannot follow. */
#include "machine/nvidia/catalog.h"
#include "packages/model.h"

static void describe(const struct plan *plan, struct build *build)
{
    struct arena *arena = plan->machine->arena;
    struct str source = build_text(plan, build, "version.py");
    const char *version = quoted_after(arena, source, "\n__version__");
    build->version = version ? version : build->version;
    build->toolkit = quoted_after(arena, source, "\ncuda");
    if (build->toolkit)
        build_is_for(build, &maker_nvidia);
    else if (quoted_after(arena, source, "\nhip"))
        build_is_for(build, &maker_amd);
    else if (quoted_after(arena, source, "\nxpu") || text_has(version, "+xpu"))
        build_is_for(build, &maker_intel);
    else if (str_has(source, "\ncuda"))
        build->accelerator = ACCELERATOR_NONE;
    /* It refuses a cuDNN older than the one that it was built with, which its wheel pins. */
    const struct requirement *cudnn =
        build->toolkit ? package_requirement(plan->python, build->package, "nvidia-cudnn*") : NULL;
    build->cudnn = cudnn ? requirement_version(cudnn, COMPARE_EQUAL) : NULL;
    if (build->maker == &maker_amd)
        build->toolkit = version_head(arena, quoted_after(arena, source, "\nhip"), 2);
}

const struct maker *maker_of_torch(const struct plan *plan)
{
    struct module_file file = finder_find(plan->python, plan->python->path, str_of("torch"));
    struct build build = {.folder = file.folders.len ? file.folders.items[0] : NULL};
    if (build.folder)
        describe(plan, &build);
    return build.maker ? build.maker : hardware_maker(plan->machine);
}

static const char *find_in_wheels(const struct model *m, const struct build *build, const char *folder,
                                  const char *pattern)
{
    names entries = scan_sys_path(m->scan);
    names places = names_words(m->arena, text_format(m->arena, "nvidia/%s nvidia/cu%ld %s", folder,
                                                     build->toolkit ? version_field(build->toolkit, 0) : 0, folder));
    vec_each (entry, entries)
        vec_each (place, places) {
            names found = fs_glob(m->fs, *entry, text_format(m->arena, "%s/lib/%s", *place, pattern));
            if (found.len)
                return found.items[0];
        }
    return NULL;
}

/* Pairs of a wheel's folder and a file pattern, in the order of the source. */
static names preload_list(const struct model *m, struct str source)
{
    names pairs = {0}, texts = quoted_texts(m->arena, source);
    for (size_t i = 1; i < texts.len; i++) {
        if (!text_matches(texts.items[i], "lib*.so.[*]*") || text_has(texts.items[i - 1], " ") ||
            names_has(&pairs, texts.items[i]))
            continue;
        vec_push(m->arena, &pairs, texts.items[i - 1]);
        vec_push(m->arena, &pairs, texts.items[i]);
    }
    return pairs;
}

/* False if a library is absent or fails, at which point the real code raises. */
static bool preload(const struct model *m, const struct build *build, names pairs, bool required)
{
    for (size_t i = 0; i < pairs.len; i += 2) {
        const char *path = find_in_wheels(m, build, pairs.items[i], pairs.items[i + 1]);
        if (path ? scan_open_library(m->scan, path, false, true)->failed : required && !text_eq(pairs.items[i], "nvtx"))
            return false;
    }
    return true;
}

static bool mentions_listed(struct arena *arena, const struct event *failed, names pairs)
{
    for (size_t i = 1; i < pairs.len; i += 2)
        if (text_has(load_error(failed->logged->load)->message,
                     text_copy(arena, (struct str){pairs.items[i], strcspn(pairs.items[i], ".")})))
            return true;
    return false;
}

static void load_global_deps(const struct model *m, struct build *build, struct str source)
{
    const char *path = build_path(m->plan, build, "lib/libtorch_global_deps.so");
    struct str function = str_find(source, "def _load_global_deps");
    names pairs = preload_list(m, source);
    struct event *first = scan_open_library(m->scan, path, true, true);
    if (!first->failed) {
        scan_open_library(m->scan, path, true, false);
        if (str_has(function, "/proc/self/maps") && run_object(m->run, "libcudart.so*"))
            preload(m, build, pairs, !str_has(function, "required=False"));
        return;
    }
    first->superseded = true;
    bool retried = mentions_listed(m->arena, first, pairs) && preload(m, build, pairs, true);
    struct event *second = scan_open_library(m->scan, path, true, false);
    /* The real code stops with the first error, even if what it preloaded before giving up would have been enough. */
    if (!retried && !second->failed) {
        first->superseded = false;
        scan_fail(m->scan, first);
    }
}

static void add_windows_folders(const struct model *m, const struct build *build)
{
    struct arena *arena = m->arena;
    const struct python *python = m->plan->python;
    const char *programs = run_getenv(m->run, "ProgramFiles"), *tools = run_getenv(m->run, "NVTOOLSEXT_PATH");
    names folders = names_of(arena, build_path(m->plan, build, "lib"));
    programs = programs ? programs : "/Program Files";
    vec_push(arena, &folders, path_join(arena, python->prefix, "Library/bin"));
    vec_push(arena, &folders, path_join(arena, python->base_prefix, "Library/bin"));
    vec_push(arena, &folders, path_join(arena, python->prefix, "bin"));
    if (python->user_site)
        vec_push(arena, &folders, path_join(arena, python->user_site, "../../Library/bin"));
    vec_push(arena, &folders,
             text_format(arena, tools ? "%s/bin/x64" : "%s/NVIDIA Corporation/NvToolsExt/bin/x64",
                         tools ? tools : programs));
    bool has_runtime = false;
    vec_each (folder, folders)
        has_runtime |= fs_glob(python->fs, *folder, "cudart64*.dll").len > 0;
    if (build->toolkit && !has_runtime) {
        const char *toolkit =
            run_getenv(m->run, text_format(arena, "CUDA_PATH_V%s", text_replace(arena, build->toolkit, ".", "_")));
        vec_push(arena, &folders,
                 toolkit
                     ? path_join(arena, toolkit, "bin")
                     : text_format(arena, "%s/NVIDIA GPU Computing Toolkit/CUDA/v%s/bin", programs, build->toolkit));
    }
    vec_each (folder, folders)
        scan_add_dll_folder(m->scan, *folder);
}

/* It opens every DLL that it ships, needed or not, and tries again with PATH if one is not found. */
static void load_dlls(const struct model *m, struct build *build)
{
    names dlls = fs_glob(m->fs, build->folder, "lib/*.dll");
    build->preloaded = true;
    add_windows_folders(m, build);
    for (size_t i = 0; i < dlls.len && !m->scan->raising; i++)
        scan_open_dll(m->scan, dlls.items[i], DLL_OWN_FOLDER | DLL_DEFAULT_FOLDERS | DLL_THEN_STANDARD,
                      "OSError: {error}. Error loading \"{name}\" or one of its dependencies.");
}

/* It hands rocm_sdk a list of short names, and that opens each from its wheel. */
static bool preload_rocm(const struct model *m, const struct build *build, const struct module *module)
{
    struct str rest = str_after(fs_text(m->fs, module->file.path), "preload_shortnames");
    names wanted = quoted_texts(m->arena, str_cut(&rest, ']')),
          files = fs_glob(m->fs, path_folder(m->arena, build->folder), "_rocm_sdk_*/lib/lib*.so.?");
    vec_each (name, wanted)
        vec_each (file, files)
            if (text_starts(text_lower(m->arena, path_name(*file)), text_format(m->arena, "lib%s.so", *name)))
                scan_open_library(m->scan, *file, true, false);
    return wanted.len;
}

/* Older releases do the same at the top of __init__.py, in no function. */
static void importing(const struct model *m, struct build *build, const char *module)
{
    if (m->fs->windows && !build->preloaded && text_eq(module, "torch._C"))
        load_dlls(m, build);
}

static bool call(const struct model *m, struct build *build, struct module *module, struct str function,
                 const char *argument)
{
    /* It returns early under torch::deploy, by a test that the scan cannot settle. */
    if (text_eq(module->name, "torch._ops") && str_is(function, "load_library") && text_starts(argument, "/"))
        return scan_open_library(m->scan, argument, false, false);
    if (str_is(function, "_load_dll_libraries")) {
        load_dlls(m, build);
        return true;
    }
    if (text_eq(module->name, "torch._rocm_init") && str_is(function, "initialize") && !m->fs->windows)
        return preload_rocm(m, build, module);
    if (!str_is(function, "_load_global_deps") || m->plan->python->image->format != IMAGE_ELF)
        return false;
    struct str source = str_find(fs_text(m->fs, module->file.path), "def _preload_cuda");
    struct str rest = str_after(source, "def _load_global_deps"), end = str_find(rest, "\nif ");
    if (!rest.len)
        return false;
    load_global_deps(m, build, (struct str){source.ptr, source.len - end.len});
    return true;
}

static void first_use(const struct model *m, struct build *build)
{
    if (build->maker != &maker_nvidia) {
        build->kernels = run_object(m->run, "*torch_hip.*");
        return;
    }
    struct object *cuda = run_object(m->run, "libtorch_cuda.so");
    names own = names_words(m->arena, "libtorch_cuda_linalg.so libcaffe2_nvrtc.so");
    build->kernels = run_object(m->run, "libtorch_cuda_cu.so") ? run_object(m->run, "libtorch_cuda_cu.so") : cuda;
    if (m->fs->windows)
        build->kernels = run_object(m->run, "torch_cuda_cu.dll") ? run_object(m->run, "torch_cuda_cu.dll")
                                                                 : run_object(m->run, "torch_cuda.dll");
    vec_each (name, own) {
        const char *path = text_format(m->arena, "%s/lib/%s", build->folder, *name);
        if (cuda && (run_finds(m->run, *name, cuda) ||
                     (build->package && package_recorded_size(m->fs, build->package, path) >= 0)))
            model_open(m, *name, cuda, FATE_FATAL, false);
    }
}

static const char *cuda_root(const struct run *run, const char **variable)
{
    const char *nvcc = find_program(run->plan.machine->fs, run->variables, "nvcc");
    *variable = run_getenv(run, "CUDA_HOME") || !run_getenv(run, "CUDA_PATH") ? "CUDA_HOME" : "CUDA_PATH";
    return run_getenv(run, *variable) ? run_getenv(run, *variable)
           : nvcc                     ? path_folder(run->arena, path_folder(run->arena, nvcc))
           : fs_exists(run->plan.machine->fs, "/usr/local/cuda") ? "/usr/local/cuda"
                                                                 : NULL;
}

/* utils/cpp_extension.py */
static struct recipe recipe(const struct run *run, const struct build *build)
{
    struct str source = build_text(&run->plan, build, "utils/cpp_extension.py"),
               listed = str_after(source, "supported_arches = [");
    const char *standard = version_in(run->arena, str_take(str_after(source, "'-std=c++"), 2), 1);
    struct recipe r = {.product = "an extension",
                       .host = run_getenv(run, "CXX") ? run_getenv(run, "CXX") : "c++",
                       .host_variable = "CXX",
                       .standard = standard ? (unsigned)version_field(standard, 0) : 17,
                       .python_headers = true,
                       .ninja = true};
    if (build->maker == &maker_nvidia) {
        r.root = cuda_root(run, &r.root_variable);
        r.gpu_compiler = run_getenv(run, "PYTORCH_NVCC") && r.root ? run_getenv(run, "PYTORCH_NVCC")
                         : r.root                                  ? path_join(run->arena, r.root, "bin/nvcc")
                                                                   : "";
        r.gpu_host = run_getenv(run, "CC");
        r.same_major = true;
        r.bounds = run_getenv(run, "TORCH_DONT_CHECK_COMPILER_ABI") ? (struct str){0} : source;
        r.headers = "cuda_runtime.h";
        r.usual_headers = "cusparse.h cublas_v2.h cusolverDn.h";
        r.link_name = "libcudart.so";
        r.targets_variable = "TORCH_CUDA_ARCH_LIST";
        r.known_targets = quoted_texts(run->arena, str_cut(&listed, ']'));
    } else if (build->maker == &maker_amd) {
        r.root = amd_root(run);
        r.root_variable = "ROCM_HOME";
        r.gpu_compiler = r.root ? path_join(run->arena, r.root, "bin/hipcc") : "";
        r.headers = "hip/hip_runtime.h";
        r.usual_headers = "hipblas/hipblas.h hipsparse/hipsparse.h";
        r.link_name = "libamdhip64.so";
    } else if (build->maker == &maker_intel) {
        r.gpu_compiler = find_program(run->plan.machine->fs, run->variables, "dpclang++") ? "dpclang++" : "icpx";
    }
    return r;
}

const struct framework framework_torch = {
    .module = "torch",
    .title = "PyTorch",
    .project = "torch",
    .says = "RuntimeError: Error in dlopen: {error}",
    .has_work = true,
    .alias = "pytorch",
    .exact_toolkit = true,
    .shares = "lib",
    .linked = "libtorch libc10",
    .describe = describe,
    .call = call,
    .importing = importing,
    .first_use = first_use,
    .recipe = recipe,
};
