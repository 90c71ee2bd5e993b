/* The GPU against the build: gpu-arch-unsupported. */
#include "diagnose/nvidia/causes.h"
#include "diagnose/nvidia/coverage.h"
#include "machine/nvidia/catalog.h"
#include "machine/nvidia/hardware.h"
#include "packages/reader.h"

/* The driver compiles about a megabyte of PTX in a few seconds. */
enum { SLOW_PTX_SIZE = 32 << 20 };

/* A framework, or a part that the reader found. */
struct subject {
    struct build *build;
    const struct package *package;
    const char *who, *path;
};

static gpu_code_list code_in_tables(struct diagnosis *d, const struct build *build)
{
    const char *archs = build->archs;
    vec_each (row, *machine_table(d->machine, "releases"))
        if (!archs && text_eq(row_get(row, "vendor"), vendor_nvidia.name) && build->version && build->toolkit &&
            text_eq(row_get(row, "project"), build->framework->project) &&
            !version_compare(row_get(row, "version"), build->version) &&
            !version_compare_series(row_get(row, "toolkit"), build->toolkit))
            archs = row_get(row, "archs");
    return archs && build->toolkit ? kernels_parse(d->arena, archs, build->toolkit) : (gpu_code_list){0};
}

/* A driver that is too old for the toolkit has a finding of its own. */
static struct code_target target_for(struct diagnosis *d, const struct gpu *gpu, const char *toolkit)
{
    bool runs = d->driver && catalog_driver_runs(d->machine, d->driver, toolkit);
    return (struct code_target){gpu->capability, toolkit, runs ? catalog_driver_cuda(d->machine, d->driver) : NULL};
}

static struct finding *add_finding(struct diagnosis *d, const struct gpu *gpu, struct subject subject,
                                   enum severity severity, const char *problem)
{
    struct finding *finding = diagnosis_add(d, CAUSE(gpu_arch_unsupported, gpu->target, subject.package), severity,
                                            "%s %s", subject.who, problem);
    finding->cause->build = subject.build;
    return finding;
}

static void show_codes(struct diagnosis *d, struct finding *finding, struct subject subject, struct coverage coverage)
{
    if (coverage.codes.len)
        finding_show(d->arena, finding, EVIDENCE_BUILT_FOR, kernels_describe(d->arena, coverage.codes), subject.path);
}

static void report_slow(struct diagnosis *d, const struct gpu *gpu, struct subject subject, struct coverage coverage)
{
    const char *problem = text_format(d->arena,
                                      "has no precompiled kernels for %s. The driver compiles them at first use, which "
                                      "can take many minutes",
                                      gpu_label(d->arena, gpu));
    show_codes(d, add_finding(d, gpu, subject, SEVERITY_WARNING, problem), subject, coverage);
}

static struct finding *earlier_error(struct diagnosis *d, struct subject subject)
{
    vec_each (earlier, d->findings)
        if ((*earlier)->code == CODE_GPU_ARCH_UNSUPPORTED && (*earlier)->severity == SEVERITY_ERROR &&
            (subject.build ? (*earlier)->cause->build == subject.build
                           : text_eq(finding_path(*earlier, EVIDENCE_BUILT_FOR), subject.path)))
            return *earlier;
    return NULL;
}

/* NULL where an earlier finding, about another GPU, takes it in. */
static struct finding *report_gap(struct diagnosis *d, const struct gpu *gpu, struct subject subject,
                                  struct coverage coverage, enum severity severity)
{
    const char *name = gpu_label(d->arena, gpu);
    bool partly = coverage.extent == COVERS_PART, old_driver = coverage.fit == FIT_PTX_TOO_NEW;
    if (earlier_error(d, subject)) {
        show_line(d, earlier_error(d, subject), EVIDENCE_NOR_FOR, "%s", name);
        return NULL;
    }
    struct finding *finding = add_finding(
        d, gpu, subject, partly ? SEVERITY_WARNING : severity,
        text_format(d->arena, partly ? "has code for %s in only some of its kernels" : "has no code for %s", name));
    finding->doubtful = partly;
    show_said(d, finding, "CUDA",
              old_driver ? "error 222: the provided PTX was compiled with an unsupported toolchain"
                         : "error 209: no kernel image is available for execution on the device");
    show_codes(d, finding, subject, coverage);
    if (old_driver)
        show_line(d, finding, EVIDENCE_BECAUSE, "driver %s is too old to compile this PTX; a newer driver can",
                  d->driver);
    if (coverage.extent == COVERS_ONLY_LIBRARY)
        show_line(d, finding, EVIDENCE_NOTE, "only an NVIDIA library that is linked into %s has code for this GPU",
                  path_name(subject.path));
    else if (partly && coverage.incompatible == coverage.objects)
        show_line(d, finding, EVIDENCE_NOTE, "none of %s runs on this GPU", path_name(subject.path));
    else if (partly)
        show_line(d, finding, EVIDENCE_NOTE, "%s has no code for this GPU in %zu of its %zu objects",
                  path_name(subject.path), coverage.incompatible, coverage.objects);
    return finding;
}

static void check_build(struct diagnosis *d, const struct gpu *gpu, struct build *build, enum severity severity)
{
    struct code_target target = target_for(d, gpu, build->toolkit);
    struct subject subject = {
        .build = build, .who = build_label(d->arena, build), .path = build->kernels ? build->kernels->path : NULL};
    struct coverage coverage = {.extent = COVERS_UNKNOWN};
    if (build->kernels)
        coverage = coverage_of(d->arena, build->kernels->image, target);
    /* A framework that compiles its kernels as it goes is limited only by its toolkit. */
    if (coverage.extent == COVERS_UNKNOWN && (build->kernels || !build->compiler.xla)) {
        coverage.codes = code_in_tables(d, build);
        coverage.fit = kernels_fit(coverage.codes, gpu->capability, target.toolkit, target.driver_cuda);
        coverage.extent = !coverage.codes.len ? COVERS_UNKNOWN : coverage.fit < FIT_PTX ? COVERS_NOTHING : COVERS_ALL;
    }
    const struct row *toolkit = catalog_toolkit(d->machine, build->toolkit);
    bool too_old =
        toolkit && version_compare(capability_text(d->arena, gpu->capability), row_get(toolkit, "min_cc")) < 0;
    bool refused =
        build->least_gpu && version_compare(capability_text(d->arena, gpu->capability), build->least_gpu) < 0;
    if (too_old || refused)
        coverage.extent = COVERS_NOTHING;
    struct finding *finding = coverage.extent <= COVERS_PART ? report_gap(d, gpu, subject, coverage, severity) : NULL;
    if (finding && refused)
        show_line(d, finding, EVIDENCE_NOTE, "%s needs compute capability %s or later", build->framework->title,
                  build->least_gpu);
    else if (finding && too_old)
        show_line(d, finding, EVIDENCE_NOTE, "CUDA %s supports compute capability %s and later", build->toolkit,
                  row_get(toolkit, "min_cc"));
    if (coverage.extent == COVERS_ALL && coverage.fit == FIT_PTX && !earlier_error(d, subject))
        report_slow(d, gpu, subject, coverage);
}

/* A package may hold a file for each GPU, so the best speaks for all. A small helper that runs does not. */
static void check_part(struct diagnosis *d, const struct gpu *gpu, const struct gpu_part *part, enum severity severity)
{
    const struct gpu_file *best_file = NULL, *main_file = NULL;
    struct coverage best = {0}, main = {0};
    uint64_t served = 0;
    vec_each (each, part->files) {
        const struct gpu_file *file = *each;
        if (!file->code_size || served >= part->files.items[0]->code_size / 4 + 1)
            continue;
        struct coverage coverage = coverage_of(d->arena, file->image, target_for(d, gpu, file->toolkit));
        served += coverage.extent == COVERS_ALL ? file->code_size : 0;
        if (!best_file || coverage.extent > best.extent) {
            best_file = file;
            best = coverage;
        }
        if (!coverage.special && (!main_file || file->code_size > main_file->code_size)) {
            main_file = file;
            main = coverage;
        }
    }
    if (!best_file)
        return;
    if (best.extent == COVERS_ALL && main_file && main.extent <= COVERS_PART && served <= main_file->code_size / 4) {
        best_file = main_file;
        best = main;
        best.extent = COVERS_PART;
    }
    const char *who = part->package ? text_format(d->arena, "%s %s", part->package->name, part->package->version)
                                    : path_name(best_file->path);
    struct subject subject = {part->build, part->package, who, best_file->path};
    if (best.extent <= COVERS_PART)
        report_gap(d, gpu, subject, best, severity);
    else if (best.extent == COVERS_UNKNOWN)
        diagnosis_add(d, CAUSE(undecided, 0), SEVERITY_WARNING, "whyload cannot read all of the GPU code in %s",
                      path_name(subject.path))
            ->at_first_use = true;
    else if (best.fit == FIT_PTX && best.to_compile > SLOW_PTX_SIZE)
        report_slow(d, gpu, subject, best);
}

/* With a card that fits beside one that does not, the variable that picks the first is a way out. */
static void note_way_out(struct diagnosis *d, struct view view, names incompatible)
{
    names fit = {0};
    vec_each (gpu, view.gpus)
        if (gpu->uuid && gpu->target && !names_has(&incompatible, gpu->target))
            vec_push(d->arena, &fit, gpu->uuid);
    vec_each (finding, d->findings)
        if (fit.len && (*finding)->code == CODE_GPU_ARCH_UNSUPPORTED && (*finding)->severity == SEVERITY_ERROR) {
            (*finding)->cause->gpu_arch_unsupported.variable = "CUDA_VISIBLE_DEVICES";
            (*finding)->cause->gpu_arch_unsupported.value = names_join(d->arena, fit, ",");
        }
}

static size_t count_complaints(struct diagnosis *d)
{
    size_t count = 0;
    vec_each (finding, d->findings)
        count += (*finding)->severity == SEVERITY_ERROR ? (*finding)->evidence.len : 0;
    return count;
}

/* Once a framework has no code for the GPU, what was installed to go with it adds nothing. */
void nvidia_check_code(struct diagnosis *d, struct view view)
{
    struct map seen = {0};
    names incompatible = {0};
    bool another_fits = false;
    vec_each (gpu, view.gpus) {
        size_t before = count_complaints(d);
        if (!map_add(d->arena, &seen, capability_text(d->arena, gpu->capability)))
            continue;
        if (!gpu->capability) {
            diagnosis_add(
                d, CAUSE(undecided, 0), SEVERITY_NOTE,
                "whyload does not know this GPU model, so it did not check the GPU code. Name the model with --gpu");
            continue;
        }
        enum severity severity = severity_for(view, gpu, another_fits);
        size_t findings = d->findings.len;
        vec_each (build, d->run->builds)
            if ((*build)->vendor == &vendor_nvidia && count_complaints(d) == before)
                check_build(d, gpu, *build, severity);
        bool condemned = build_is_condemned(d);
        vec_each (part, d->run->gpu_parts)
            if ((*part)->vendor == &vendor_nvidia && !condemned)
                check_part(d, gpu, *part, severity);
        if (count_complaints(d) > before)
            vec_push(d->arena, &incompatible, gpu->target);
        another_fits |= count_complaints(d) == before && (d->findings.len == findings || severity == SEVERITY_ERROR);
    }
    note_way_out(d, view, incompatible);
}
