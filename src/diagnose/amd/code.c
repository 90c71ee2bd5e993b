/* The GPUs against the code in offload bundles, in split archives and in rocBLAS's kernel files: gpu-arch-unsupported.
 */
#include "binary/amd/bundle.h"
#include "diagnose/amd/causes.h"

enum { FIRST_BUNDLES = 4, BUNDLE_LIMIT = 100000 };

/* What one package, or one library of ROCm's, has code for. */
struct stock {
    const struct object *object;
    struct build *build;
    names targets;
    const char *directory; /* of kernel files or archives; NULL where the code is in the object */
    bool whole, split;
};

typedef VEC(struct stock) stock_list;

static names targets_in_names(struct arena *arena, names files)
{
    names targets = {0};
    vec_each (file, files) {
        const char *at = strstr(path_name(*file), "gfx");
        size_t len = at ? strspn(at + 3, "0123456789abcdefX") : 0;
        if (len >= 3)
            names_add_once(arena, &targets, text_copy(arena, (struct str){at, 3 + len}));
    }
    return targets;
}

/* library/src/tensile_host.cpp takes the first of these that is there. */
static const char *tensile_directory(struct diagnosis *d, const struct object *blas)
{
    const char *given = run_getenv(d->run, "ROCBLAS_TENSILE_LIBPATH"),
               *home = path_directory(d->arena, fs_real(d->fs, blas->path));
    names patterns = names_words(
        d->arena,
        given
            ? ""
            : "../../Tensile/library library ../rocblas/library ../Tensile/library rocblas/library rocblas/*/library");
    vec_each (pattern, patterns) {
        names found = fs_glob(d->fs, home, *pattern);
        if (found.len)
            return fs_real(d->fs, found.items[0]);
    }
    return given ? given : path_join(d->arena, home, "rocblas/library");
}

/* Split wheels get their code only from a wheel for each GPU, which a plain installation leaves out. */
static bool lacks_all_archives(struct diagnosis *d, const struct object *object)
{
    if (!d->plan->python || !text_has(object->path, "-packages/") || run_getenv(d->run, "ROCM_KPACK_PATH") ||
        run_getenv(d->run, "ROCM_KPACK_PATH_PREFIX"))
        return false;
    vec_each (package, d->plan->packages->python)
        if (text_has((*package)->key, "-device-gfx"))
            return false;
    return true;
}

static struct stock stock_of(struct diagnosis *d, const struct object *object)
{
    struct stock stock = {
        .object = object, .build = run_build_of(d->run, object->path), .split = bundle_is_split(object->image)};
    vec_each (build, d->run->builds)
        stock.build = (*build)->kernels == object ? *build : stock.build;
    if (text_starts(object_name(object), "librocblas.so") && !stock.split) {
        names files = fs_list(d->fs, stock.directory = tensile_directory(d, object));
        stock.targets = targets_in_names(d->arena, files);
        stock.whole = stock.targets.len || !names_has(&files, "TensileLibrary.dat");
    } else if (stock.split) {
        names archives = {0};
        for (const struct file *up = object->image->file->parent;
             !archives.len && up != &d->fs->top && text_has(up->path, "-packages/"); up = up->parent)
            archives = fs_glob(d->fs, stock.directory = up->path, ".kpack/*gfx*");
        stock.targets = targets_in_names(d->arena, archives);
        stock.whole = stock.targets.len || lacks_all_archives(d, object);
    } else {
        stock.whole =
            bundle_read(d->arena, bundle_section(object->image), FIRST_BUNDLES, &stock.targets) && stock.targets.len;
    }
    return stock;
}

/* Archives may be named for a family, as gfx110X. All bundles are read only before saying that there is no code. */
static bool serves(struct diagnosis *d, struct stock *stock, const char *target)
{
    struct gpu gpu = {.target = target};
    vec_each (name, stock->targets)
        if (strchr(*name, 'X') && text_matches(target, text_replace(d->arena, *name, "X", "?")))
            return true;
    if (!vendor_amd.runs(d->machine, stock->targets, &gpu) && !stock->whole && !stock->directory)
        stock->whole = bundle_read(d->arena, bundle_section(stock->object->image), BUNDLE_LIMIT, &stock->targets) &&
                       stock->targets.len;
    return vendor_amd.runs(d->machine, stock->targets, &gpu) || !stock->whole;
}

/* Frameworks first, since what they lack is the cause. Of ROCm's own, only rocBLAS is sure to be called. */
static stock_list stocks_of(struct diagnosis *d)
{
    stock_list stocks = {0};
    for (int own = 0; own < 2; own++)
        vec_each (object, d->run->process->objects) {
            const char *name = object_name(*object);
            if ((*object)->when != WHEN_OPTIONAL &&
                (own ? text_starts(name, "librocblas.so")
                     : !vendor_product(d->machine, name) &&
                           (bundle_section((*object)->image).len || bundle_is_split((*object)->image))))
                vec_push(d->arena, &stocks, stock_of(d, *object));
        }
    return stocks;
}

/* A package may hold a file for each GPU, so one that fits speaks for its package. */
static struct stock *first_incompatible(struct diagnosis *d, stock_list stocks, const char *target)
{
    struct map served = {0};
    vec_each (stock, stocks)
        if (!stock->directory && !stock->build && serves(d, stock, target))
            map_add(d->arena, &served, owner_label(d->plan, stock->object->path));
    vec_each (stock, stocks)
        if (!map_get(&served, str_of(owner_label(d->plan, stock->object->path))) && !serves(d, stock, target))
            return stock;
    return NULL;
}

static struct finding *report_incompatible(struct diagnosis *d, const struct stock *stock, const struct gpu *gpu,
                                           const char *target, enum severity severity)
{
    const struct package *package =
        stock->build ? NULL : packages_distribution(d->plan->packages, fs_real_directory(d->fs, stock->object->path));
    bool files = stock->directory && !stock->split;
    const char *who = stock->build        ? build_label(d->arena, stock->build)
                      : package || !files ? owner_label(d->plan, stock->object->path)
                                          : "this ROCm";
    struct finding *finding =
        diagnosis_add(d, CAUSE(gpu_arch_unsupported, target, package, .split = stock->split), severity,
                      files ? "the rocBLAS of %s has no kernel files for %s" : "%s has no code for %s", who,
                      text_eq(target, gpu->target) ? gpu_label(d->arena, gpu) : target);
    show_said(d, finding, "ROCm",
              files ? "rocBLAS error: Cannot read TensileLibrary.dat, and ends the program"
                    : "hipErrorNoBinaryForGpu: no kernel image is available");
    if (stock->targets.len)
        finding_show(d->arena, finding, EVIDENCE_BUILT_FOR, names_join(d->arena, stock->targets, " "),
                     stock->object->path);
    if (stock->split && !stock->targets.len)
        show_line(d, finding, EVIDENCE_BECAUSE, "its GPU code comes in a separate wheel, and none is installed");
    else if (stock->directory)
        show_file(d, finding, EVIDENCE_LOOKED_IN, stock->directory);
    finding->cause->build = stock->build;
    finding->cause->vendor = &vendor_amd;
    return finding;
}

/* gfx1030 and gfx1031 share their instructions; gfx1030 and gfx1100 do not. */
static bool same_family(const char *a, const char *b)
{
    return strlen(a) == strlen(b) && !strncmp(a, b, strlen(a) - 1);
}

static void report_disguise(struct diagnosis *d, const struct gpu *gpu, struct disguise disguise, bool needless)
{
    bool hopeless = !disguise.target || strncmp(disguise.target, gpu->target, strlen(gpu->target) - 2);
    struct finding *finding =
        !disguise.target
            ? diagnosis_add(d, CAUSE(gpu_arch_unsupported, gpu->target, .variable = disguise.variable), SEVERITY_ERROR,
                            "%s is not three numbers, such as 10.3.0, so ROCm will not start", disguise.variable)
            : diagnosis_add(
                  d,
                  CAUSE(gpu_arch_unsupported, gpu->target, .variable = needless || hopeless ? disguise.variable : NULL),
                  hopeless ? SEVERITY_ERROR : SEVERITY_WARNING, "%s makes ROCm treat %s as %s%s", disguise.variable,
                  gpu_label(d->arena, gpu), disguise.target,
                  hopeless   ? ", and the GPU cannot run that code"
                  : needless ? ", though the package has code for the real GPU"
                             : "");
    if (!hopeless)
        show_line(d, finding, EVIDENCE_NOTE,
                  same_family(disguise.target, gpu->target)
                      ? "this often works, but only a run can show that"
                      : "code for another GPU can end in page faults or wrong results");
    finding->doubtful = !hopeless;
    finding->cause->vendor = &vendor_amd;
}

void amd_check_code(struct diagnosis *d, struct view view)
{
    stock_list stocks = view.gpus.len ? stocks_of(d) : (stock_list){0};
    names fit = {0}, judged = {0};
    for (size_t i = 0; i < view.gpus.len; i++)
        if (view.gpus.items[i].target && !first_incompatible(d, stocks, view.gpus.items[i].target))
            vec_push(d->arena, &fit, text_format(d->arena, "%zu", i));
    vec_each (gpu, view.gpus) {
        if (!gpu->target && view.gpus.len == 1)
            diagnosis_add(
                d, CAUSE(undecided, 0), SEVERITY_NOTE,
                "the GPU's model is not known, so the builds were not checked against it; name it with --gpu");
        if (!gpu->target || names_has(&judged, gpu->target))
            continue;
        vec_push(d->arena, &judged, gpu->target);
        struct disguise disguise = rocm_disguise(d->machine, gpu, d->run->variables);
        bool disguised = disguise.variable && !text_eq(disguise.target, gpu->target),
             native = !first_incompatible(d, stocks, gpu->target);
        const struct stock *incompatible =
            disguise.variable && !disguise.target
                ? NULL
                : first_incompatible(d, stocks, disguised ? disguise.target : gpu->target);
        enum severity severity = severity_for(view, gpu, fit.len);
        struct incompatible_code *cause =
            incompatible
                ? &report_incompatible(d, incompatible, gpu, disguised ? disguise.target : gpu->target, severity)
                       ->cause->gpu_arch_unsupported
                : NULL;
        if (cause && disguised && native) {
            show_line(d, vec_last(d->findings), EVIDENCE_BECAUSE, "%s makes ROCm treat the GPU (%s) as that one",
                      disguise.variable, gpu->target);
            cause->variable = disguise.variable;
        } else if (cause && fit.len && !view.chosen && !d->fs->windows) {
            cause->variable = "ROCR_VISIBLE_DEVICES";
            cause->value = names_join(d->arena, fit, ",");
        } else if (!cause && disguised && (severity == SEVERITY_ERROR || !disguise.target)) {
            report_disguise(d, gpu, disguise, native);
        }
    }
}
