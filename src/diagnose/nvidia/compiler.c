/* What a framework needs to compile GPU code as it runs: libdevice-missing and ptxas-unfit. */
#include "diagnose/launchers.h"
#include "diagnose/nvidia/causes.h"
#include "machine/nvidia/catalog.h"
#include "machine/nvidia/hardware.h"
#include "machine/nvidia/kernels.h"
#include "machine/nvidia/origin.h"
#include "machine/places.h"

names find_tool(struct diagnosis *d, const struct build *build, const char *patterns)
{
    const struct python *python = d->plan->python;
    names roots = {0}, found = {0}, others = {0}, each = names_words(d->arena, patterns);
    vec_each (site, python->site_directories)
        names_extend(d->arena, &roots, fs_glob(d->fs, *site, "nvidia/cu*"));
    vec_push(d->arena, &roots, python->prefix);
    size_t own = roots.len;
    names_extend(d->arena, &roots, places_of(d->machine)->roots);
    vec_each (site, python->site_directories)
        names_extend(d->arena, &roots, fs_glob(d->fs, *site, list_text(d->arena, "borrowed-compiler")));
    for (size_t i = 0; i < roots.len; i++) {
        const char *cuda = i < own ? NULL : origin_of_root(d->machine, roots.items[i]);
        bool suits = i < own || !build->toolkit || (cuda && version_field(cuda, 0) == version_field(build->toolkit, 0));
        /* A newer libdevice may hold code that an older compiler cannot read. */
        bool newer = cuda && build->toolkit && version_field(cuda, 0) > version_field(build->toolkit, 0);
        vec_each (pattern, each)
            if (!newer)
                names_extend(d->arena, suits ? &found : &others, fs_glob(d->fs, roots.items[i], *pattern));
    }
    names_extend(d->arena, &found, others);
    return found;
}

static names find_libdevice(struct diagnosis *d, const struct build *build)
{
    return find_tool(d, build,
                     "nvvm/libdevice/libdevice.10.bc lib/libdevice.10.bc libdevice/libdevice.10.bc "
                     "Library/bin/libdevice.10.bc DLLs/libdevice.10.bc");
}

const char *toolkit_flaw(struct diagnosis *d, const char *version, gpu_list gpus)
{
    const struct row *toolkit = catalog_toolkit(d->machine, version);
    if (toolkit && !catalog_driver_runs(d->machine, d->driver, version))
        return text_format(d->arena, "whose code driver %s cannot run", d->driver);
    vec_each (gpu, gpus) {
        const char *capability = capability_text(d->arena, gpu->capability),
                   *most = version_fields(version) > 1 ? row_get(toolkit, "max_cc") : NULL;
        if (toolkit && gpu->capability &&
            ((most && version_field(capability, 0) > version_field(most, 0)) ||
             version_compare(capability, row_get(toolkit, "min_cc")) < 0))
            return text_format(d->arena, "which does not support this GPU (sm_%u)", gpu->capability);
    }
    return NULL;
}

static const char *ptxas_flaw(struct diagnosis *d, const struct build *build, const char *path, gpu_list gpus)
{
    /* With nothing to hold it against, its 30 MB need not be searched. */
    const char *version = build->toolkit || gpus.len ? origin_of_tool(d->machine, path) : NULL;
    const char *flaw = version ? toolkit_flaw(d, version, gpus) : NULL;
    if (text_eq(version, "12.3.103") && build->compiler.xla)
        return "is version 12.3.103, which XLA refuses because it miscompiles";
    if (version && build->toolkit && version_field(version, 0) < version_field(build->toolkit, 0))
        return text_format(d->arena, "is from CUDA %s, and the build is for CUDA %s", version, build->toolkit);
    return flaw ? text_format(d->arena, "is from CUDA %s, %s", version, flaw) : NULL;
}

static const char *fit_ptxas(struct diagnosis *d, const struct build *build)
{
    names found = find_tool(d, build, d->fs->windows ? "bin/ptxas.exe" : "bin/ptxas");
    vec_each (path, found)
        if (!ptxas_flaw(d, build, *path, hardware_view(d->machine, &vendor_nvidia, d->run->variables).gpus))
            return *path;
    return NULL;
}

/* It names what a directory of links must hold. */
static substitute_list cure_with(struct diagnosis *d, const struct build *build, const char *libdevice)
{
    const char *ptxas = fit_ptxas(d, build);
    substitute_list cure = {0};
    if (libdevice && build->compiler.xla)
        vec_push(d->arena, &cure, {"nvvm/libdevice/libdevice.10.bc", libdevice});
    if (libdevice && build->compiler.xla && ptxas)
        vec_push(d->arena, &cure, {d->fs->windows ? "bin/ptxas.exe" : "bin/ptxas", ptxas});
    return cure;
}

static const char *roots_searched(struct diagnosis *d, const struct compiler *compiler)
{
    names roots = {0};
    vec_each (root, compiler->roots)
        vec_push(d->arena, &roots, fs_spelt(d->fs, *root));
    return names_join(d->arena, roots, ", ");
}

static bool check_libdevice(struct diagnosis *d, struct build *build)
{
    const struct compiler *compiler = &build->compiler;
    bool only_here = text_starts(compiler->libdevice, "./");
    if (compiler->libdevice && !only_here)
        return false;
    names found = find_libdevice(d, build);
    substitute_list cure = cure_with(d, build, found.len ? found.items[0] : NULL);
    struct finding *finding =
        only_here ? diagnosis_add(d, CAUSE(libdevice_missing, .cure = cure), SEVERITY_WARNING,
                                  "%s finds libdevice only because the working directory holds a copy",
                                  build_label(d->arena, build))
                  : diagnosis_add(d, CAUSE(libdevice_missing, .cure = cure),
                                  compiler->essential ? gpu_severity(d, &vendor_nvidia) : SEVERITY_WARNING,
                                  "%s cannot find libdevice, which it needs to compile GPU code",
                                  build_label(d->arena, build));
    if (only_here)
        finding_show(d->arena, finding, EVIDENCE_IN_USE,
                     text_format(d->arena, "%s; from any other directory, the program fails", compiler->libdevice),
                     fs_absolute(d->fs, compiler->libdevice));
    else if (compiler->xla)
        show_line(d, finding, EVIDENCE_PYTHON_SAYS, "Can't find libdevice directory ${CUDA_DIR}/nvvm/libdevice");
    show_line(d, finding, EVIDENCE_SEARCHED, "%s", roots_searched(d, compiler));
    if (found.len)
        show_file(d, finding, EVIDENCE_FOUND, found.items[0]);
    if (compiler->xla)
        show_line(d, finding, EVIDENCE_NOTE,
                  "CUDA_DIR is only a word in that message: XLA does not read CUDA_DIR, nor CUDA_HOME or CUDA_PATH");
    vec_push(d->arena, &finding->libraries, "libdevice.10.bc");
    finding->cause->build = build;
    return cure.len == 2;
}

static void check_ptxas(struct diagnosis *d, struct build *build, const char *ptxas, gpu_list gpus)
{
    const struct compiler *compiler = &build->compiler;
    const char *flaw = ptxas ? ptxas_flaw(d, build, ptxas, gpus) : NULL;
    if (ptxas && !flaw)
        return;
    bool needed = compiler->essential && !compiler->driver_assembles;
    enum severity severity = needed                ? gpu_severity(d, &vendor_nvidia)
                             : compiler->essential ? SEVERITY_WARNING
                                                   : SEVERITY_NOTE;
    struct finding *finding =
        flaw ? diagnosis_add(d, CAUSE(ptxas_unfit, .cure = {0}), severity, "the ptxas that %s would run %s",
                             build_label(d->arena, build), flaw)
             : diagnosis_add(d, CAUSE(ptxas_unfit, .cure = {0}), severity,
                             "%s cannot find ptxas, NVIDIA's assembler for GPU code", build_label(d->arena, build));
    if (flaw)
        show_file(d, finding, EVIDENCE_IN_USE, ptxas);
    else
        show_line(d, finding, EVIDENCE_SEARCHED, "PATH, and bin under %s", roots_searched(d, compiler));
    finding->cause->build = build;
    if (fit_ptxas(d, build)) {
        show_file(d, finding, EVIDENCE_RIGHT_ONE, fit_ptxas(d, build));
        finding->cause->ptxas_unfit.cure = cure_with(d, build, compiler->libdevice);
    }
}

static void check_assemblers(struct diagnosis *d, struct build *build, gpu_list gpus)
{
    gpu_list served[2] = {{0}, {0}};
    vec_each (gpu, gpus)
        vec_push(d->arena, &served[build->compiler.newer_ptxas && gpu->capability >= build->compiler.newer_from], *gpu);
    if (served[0].len || !served[1].len)
        check_ptxas(d, build, build->compiler.ptxas, served[0]);
    if (served[1].len)
        check_ptxas(d, build, build->compiler.newer_ptxas, served[1]);
}

/* NVRTC names its version in the builtins that it opens. NVVM states its own, which is slow to find. */
static const char *release_of_compiler(struct diagnosis *d, const struct object *object)
{
    const struct object *builtins =
        text_has(object_name(object), "nvrtc") ? run_object(d->run, "libnvrtc-builtins.so.*") : NULL;
    const char *real = object->image->file->path,
               *root = path_directory(d->arena, path_directory(d->arena, path_directory(d->arena, real)));
    struct origin origin = origin_of(d->machine, object->path);
    if (builtins && image_soname(builtins->image))
        return catalog_number(d->machine, image_soname(builtins->image));
    if (text_has(object_name(object), "nvrtc"))
        return origin.cuda
                   ? origin.cuda
                   : catalog_describe(d->arena, catalog_releases(d->machine, names_of(d->arena, object_name(object))));
    const struct package *wheel = packages_distribution(d->plan->packages, real);
    const char *version = wheel && text_starts(wheel->key, "nvidia-") ? wheel->version
                          : text_has(real, "/nvvm/")                  ? origin_of_root(d->machine, root)
                                                                      : origin.cuda;
    return version ? version : origin_of_tool(d->machine, real);
}

/* The driver compiles PTX for a GPU that the compiler does not know, but reads none of a later version than its own. */
static const char *ptx_flaw(struct diagnosis *d, const char *version, gpu_list gpus)
{
    const char *most = d->driver ? catalog_driver_cuda(d->machine, d->driver) : NULL,
               *oldest = row_get(catalog_toolkit(d->machine, version), "min_cc");
    gpu_list too_old = {0};
    vec_each (gpu, gpus)
        if (oldest && version_compare(capability_text(d->arena, gpu->capability), oldest) < 0)
            vec_push(d->arena, &too_old, *gpu);
    const char *flaw = toolkit_flaw(d, version, too_old);
    if (flaw || version_fields(version) < 2 || !kernels_ptx_too_new(version, most))
        return flaw;
    return text_format(d->arena, "and driver %s reads its output only up to CUDA %s (error 222)", d->driver, most);
}

static void check_run_time_compilers(struct diagnosis *d, struct build *build, gpu_list gpus)
{
    names patterns = names_words(d->arena, "libnvrtc.so* libnvvm.so* nvrtc64_*.dll");
    vec_each (pattern, patterns) {
        const struct object *object = run_object(d->run, *pattern);
        const char *release =
            object && object->when != WHEN_OPTIONAL && gpus.len ? release_of_compiler(d, object) : NULL;
        const char *flaw = release ? (build->compiler.hands_ptx ? ptx_flaw : toolkit_flaw)(d, release, gpus) : NULL;
        if (!flaw)
            continue;
        const struct attempt *how = &object->first_need->how;
        struct finding *finding = diagnosis_add(
            d, CAUSE(compiler_unfit, NEED_RUN_TIME, .entry = how->via == VIA_LD_LIBRARY_PATH ? how->entry : NULL),
            SEVERITY_ERROR, "the %s that %s compiles with is from CUDA %s, %s",
            text_has(*pattern, "nvrtc") ? "NVRTC" : "NVVM", build_label(d->arena, build),
            version_head(d->arena, release, 2), flaw);
        vec_push(d->arena, &finding->libraries,
                 image_soname(object->image) ? image_soname(object->image) : object_name(object));
        show_file_found(d, finding, EVIDENCE_IN_USE, object->path, how);
        finding->cause->build = build;
        return;
    }
}

void nvidia_check_compilers(struct diagnosis *d, struct view view)
{
    vec_each (each, d->run->builds) {
        struct build *build = *each;
        bool ptxas_cured = build->compiler.wants_libdevice && check_libdevice(d, build);
        if (build->compiler.wants_ptxas && !ptxas_cured)
            check_assemblers(d, build, view.gpus);
        if (build->vendor == &vendor_nvidia && build->framework->compiles_kernels)
            check_run_time_compilers(d, build, view.gpus);
    }
}

void nvidia_check_settings(struct diagnosis *d, const struct environment *environment)
{
    const struct environment *setting = environment_find(environment, "CUDA_DIR");
    bool xla = false;
    vec_each (build, d->run->builds)
        xla |= (*build)->compiler.xla;
    if (!setting || !setting->value || !xla)
        return;
    bool has_it = fs_is_directory(d->fs, path_join(d->arena, setting->value, "nvvm/libdevice"));
    report_setting(d,
                   CAUSE(env_ignored, setting, has_it ? REPAIR_BY_VARIABLE : REPAIR_NOT, "XLA_FLAGS",
                         text_format(d->arena, "--xla_gpu_cuda_data_dir=%s", setting->value)),
                   setting, "CUDA_DIR is set, but XLA never reads it");
}
