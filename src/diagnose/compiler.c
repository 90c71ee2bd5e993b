/* What a framework needs to compile GPU code as it runs: libdevice-missing and ptxas-unfit. */
#include "cuda/origin.h"
#include "cuda/places.h"
#include "diagnose/diagnose.h"

/* The files of this kind on the machine: the environment's own first, then those of the build's CUDA major. */
static names find_tool(struct diagnosis *d, const struct build *build, const char *patterns)
{
    const struct python *python = d->plan->python;
    names roots = {0}, found = {0}, others = {0}, each = names_words(d->arena, patterns);
    vec_each (site, python->site_folders)
        names_extend(d->arena, &roots, fs_glob(d->fs, *site, "nvidia/cu*"));
    vec_push(d->arena, &roots, python->prefix);
    size_t own = roots.len;
    names_extend(d->arena, &roots, places_of(d->machine)->roots);
    vec_each (site, python->site_folders)
        names_extend(d->arena, &roots, fs_glob(d->fs, *site, "triton/backends/nvidia"));
    for (size_t i = 0; i < roots.len; i++) {
        const char *cuda = i < own ? NULL : origin_of_root(d->machine, roots.items[i]);
        bool suits = i < own || !build->cuda || (cuda && version_field(cuda, 0) == version_field(build->cuda, 0));
        /* A newer libdevice may hold code that an older compiler cannot read. */
        bool newer = cuda && build->cuda && version_field(cuda, 0) > version_field(build->cuda, 0);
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

static const char *ptxas_version(struct diagnosis *d, const char *path)
{
    const char *real = fs_real(d->fs, path), *root = path_folder(d->arena, path_folder(d->arena, real));
    const struct package *wheel =
        text_has(real, "-packages/nvidia/") ? packages_distribution(d->plan->packages, real) : NULL;
    const char *version = wheel ? wheel->version : NULL;
    const struct image *image = version ? NULL : image_open(&d->machine->images, path);
    names banners = image ? image_strings(d->arena, image, "Cuda compilation tools, release ") : (names){0};
    if (banners.len)
        version = version_in(d->arena, str_after(str_of(banners.items[0]), " V"), 3);
    return version ? version : origin_of_root(d->machine, root);
}

static const char *ptxas_flaw(struct diagnosis *d, const struct build *build, const char *path)
{
    const char *version = ptxas_version(d, path);
    const struct row *toolkit = catalog_toolkit(d->machine, version);
    if (!toolkit)
        return NULL;
    if (text_eq(version, "12.3.103"))
        return "is release 12.3.103, which XLA refuses because it miscompiles";
    if (build->cuda && version_field(version, 0) < version_field(build->cuda, 0))
        return text_format(d->arena, "is from CUDA %s, and the build is for CUDA %s", version, build->cuda);
    if (!catalog_driver_runs(d->machine, d->driver, version))
        return text_format(d->arena, "is from CUDA %s, whose code driver %s cannot run", version, d->driver);
    vec_each (gpu, hardware_of(d->machine)->gpus) {
        const char *capability = capability_text(d->arena, gpu->capability), *most = row_get(toolkit, "max_cc");
        if (gpu->capability && ((most && version_field(capability, 0) > version_field(most, 0)) ||
                                version_compare(capability, row_get(toolkit, "min_cc")) < 0))
            return text_format(d->arena, "is from CUDA %s, which does not know this GPU (sm_%u)", version,
                               gpu->capability);
    }
    return NULL;
}

static const char *fit_ptxas(struct diagnosis *d, const struct build *build)
{
    names found = find_tool(d, build, d->fs->windows ? "bin/ptxas.exe" : "bin/ptxas");
    vec_each (path, found)
        if (!ptxas_flaw(d, build, *path))
            return *path;
    return NULL;
}

/* The cure names what a folder of links must hold. */
static void find_cure(struct diagnosis *d, struct finding *finding, const struct build *build, const char *libdevice)
{
    const char *ptxas = fit_ptxas(d, build);
    if (libdevice && build->compiler.xla)
        vec_push(d->arena, &finding->cause.cure, {"nvvm/libdevice/libdevice.10.bc", libdevice});
    if (libdevice && build->compiler.xla && ptxas)
        vec_push(d->arena, &finding->cause.cure, {d->fs->windows ? "bin/ptxas.exe" : "bin/ptxas", ptxas});
}

static bool check_libdevice(struct diagnosis *d, struct build *build)
{
    const struct compiler *compiler = &build->compiler;
    bool only_here = text_starts(compiler->libdevice, "./");
    if (compiler->libdevice && !only_here)
        return false;
    names found = find_libdevice(d, build);
    struct finding *finding =
        only_here ? report(d, "libdevice-missing", SEVERITY_WARNING,
                           "%s finds libdevice only because the working folder holds a copy", build_label(d, build))
                  : report(d, "libdevice-missing", compiler->essential ? gpu_severity(d) : SEVERITY_WARNING,
                           "%s cannot find libdevice, which it needs to compile GPU code", build_label(d, build));
    if (only_here)
        finding_show(d->arena, finding, "in use",
                     text_format(d->arena, "%s; started from any other folder, it fails", compiler->libdevice),
                     fs_absolute(d->fs, compiler->libdevice));
    else if (compiler->xla)
        show(d, finding, "Python says", "Can't find libdevice directory ${CUDA_DIR}/nvvm/libdevice");
    show(d, finding, "searched", "%s", names_join(d->arena, compiler->roots, ", "));
    if (found.len)
        finding_show(d->arena, finding, "found", NULL, found.items[0]);
    if (compiler->xla)
        show(d, finding, "note",
             "CUDA_DIR is only a word in that message: XLA does not read the variable, nor CUDA_HOME or CUDA_PATH");
    vec_push(d->arena, &finding->libraries, "libdevice.10.bc");
    finding->cause.build = build;
    find_cure(d, finding, build, found.len ? found.items[0] : NULL);
    return finding->cause.cure.len == 2;
}

static void check_ptxas(struct diagnosis *d, struct build *build)
{
    const struct compiler *compiler = &build->compiler;
    const char *flaw = compiler->ptxas ? ptxas_flaw(d, build, compiler->ptxas) : NULL;
    if (compiler->ptxas && !flaw)
        return;
    /* TensorFlow can have the driver compile in its place, and the others cannot. */
    bool needed = compiler->essential && !text_eq(build->framework->module, "tensorflow");
    enum severity severity = needed ? gpu_severity(d) : compiler->essential ? SEVERITY_WARNING : SEVERITY_NOTE;
    struct finding *finding =
        flaw ? report(d, "ptxas-unfit", severity, "the ptxas that %s would run %s", build_label(d, build), flaw)
             : report(d, "ptxas-unfit", severity, "%s cannot find ptxas, NVIDIA's assembler for GPU code",
                      build_label(d, build));
    if (flaw)
        finding_show(d->arena, finding, "in use", NULL, compiler->ptxas);
    else
        show(d, finding, "searched", "PATH, and bin under %s", names_join(d->arena, compiler->roots, ", "));
    finding->cause.build = build;
    finding->cause.path = compiler->ptxas;
    if (fit_ptxas(d, build)) {
        finding_show(d->arena, finding, "right one", NULL, fit_ptxas(d, build));
        find_cure(d, finding, build, compiler->libdevice);
    }
}

static void check_tool(struct diagnosis *d, struct build *build)
{
    const char *tool = build->compiler.lacks;
    names found =
        text_eq(tool, "nvcc") ? find_tool(d, build, d->fs->windows ? "bin/nvcc.exe" : "bin/nvcc") : (names){0};
    struct finding *finding =
        report(d, "ptxas-unfit", SEVERITY_WARNING, "%s runs %s to compile kernels, and there is none on PATH",
               build_label(d, build), tool);
    finding->cause.advice =
        found.len ? text_format(d->arena, "add %s to PATH", path_folder(d->arena, found.items[0]))
                  : text_format(d->arena, "install %s",
                                text_eq(tool, "nvcc") ? "the CUDA toolkit that it was built with" : "gcc or clang");
}

void diagnose_compiler(struct diagnosis *d)
{
    vec_each (each, d->run->builds) {
        struct build *build = *each;
        bool ptxas_cured = build->compiler.wants_libdevice && check_libdevice(d, build);
        if (build->compiler.wants_ptxas && !ptxas_cured)
            check_ptxas(d, build);
        if (build->compiler.lacks)
            check_tool(d, build);
    }
}
