/* The GPU against the build: gpu-arch-unsupported. */
#include "diagnose/nvidia/causes.h"
#include "machine/nvidia/catalog.h"
#include "machine/nvidia/hardware.h"
#include "machine/nvidia/kernels.h"

enum { FIRST_CONTAINERS = 8, CONTAINER_LIMIT = 100000 };

/* The first few containers nearly always show a fit; all are read only before saying that there is none. */
static gpu_code_list code_in(struct diagnosis *d, const struct object *object, unsigned capability,
                             const char *driver_cuda)
{
    gpu_code_list codes = {0};
    struct bytes section = fatbin_section(object->image);
    if (!fatbin_read(d->arena, section, FIRST_CONTAINERS, &codes) &&
        kernels_fit(codes, capability, NULL, driver_cuda) != FIT_NATIVE &&
        !fatbin_read(d->arena, section, CONTAINER_LIMIT, &codes))
        codes.len = 0;
    return codes;
}

static gpu_code_list code_in_tables(struct diagnosis *d, const struct build *build)
{
    const char *archs = build->archs;
    vec_each (row, *machine_table(d->machine, "releases"))
        if (!archs && text_eq(row_get(row, "vendor"), maker_nvidia.name) && build->version && build->toolkit &&
            text_eq(row_get(row, "project"), build->framework->project) &&
            !version_compare(row_get(row, "version"), build->version) &&
            !version_compare_series(row_get(row, "toolkit"), build->toolkit))
            archs = row_get(row, "archs");
    return archs && build->toolkit ? kernels_parse(d->arena, archs, build->toolkit) : (gpu_code_list){0};
}

static void check_code(struct diagnosis *d, const struct gpu *gpu, struct build *build, const struct object *object,
                       enum severity severity)
{
    const char *driver_cuda = d->driver ? catalog_driver_cuda(d->machine, d->driver) : NULL;
    gpu_code_list codes = object ? code_in(d, object, gpu->capability, driver_cuda) : (gpu_code_list){0};
    codes = codes.len || !build ? codes : code_in_tables(d, build);
    enum fit fit = kernels_fit(codes, gpu->capability, build ? build->toolkit : NULL, driver_cuda);
    const struct row *toolkit = build ? catalog_toolkit(d->machine, build->toolkit) : NULL;
    const char *capability = capability_text(d->arena, gpu->capability);
    bool too_old = toolkit && version_compare(capability, row_get(toolkit, "min_cc")) < 0;
    /* JAX compiles its kernels as it goes, so only its toolkit limits it. */
    if (!too_old && (!codes.len || fit == FIT_NATIVE || (build && !build->kernels && build->compiler.xla)))
        return;
    const char *who = build ? build_label(d->arena, build) : owner_label(d->plan, object->path);
    const char *name = gpu_label(d->arena, gpu);
    vec_each (earlier, d->findings)
        if (build && (*earlier)->code == CODE_GPU_ARCH_UNSUPPORTED && (*earlier)->cause->build == build &&
            (*earlier)->severity == SEVERITY_ERROR) {
            if (fit < FIT_PTX || too_old)
                show_line(d, *earlier, EVIDENCE_NOR_FOR, "%s", name);
            return;
        }
    const struct package *package =
        build ? NULL : packages_distribution(d->plan->packages, fs_real_folder(d->fs, object->path));
    bool compiled = fit == FIT_PTX && !too_old;
    struct finding *finding = diagnosis_add(
        d, CAUSE(gpu_arch_unsupported, gpu->target, package), compiled ? SEVERITY_WARNING : severity,
        compiled
            ? "%s has no ready code for %s, so the driver must compile it at first use, which can take many minutes"
            : "%s has no code for %s",
        who, name);
    if (!compiled)
        show_said(d, finding, "CUDA",
                  fit == FIT_PTX_TOO_NEW ? "error 222: the provided PTX was compiled with an unsupported toolchain"
                                         : "error 209: no kernel image is available for execution on the device");
    if (codes.len)
        finding_show(d->arena, finding, EVIDENCE_BUILT_FOR, kernels_describe(d->arena, codes),
                     object ? object->path : NULL);
    if (too_old)
        show_line(d, finding, EVIDENCE_NOTE, "CUDA %s supports compute capability %s and later", build->toolkit,
                  row_get(toolkit, "min_cc"));
    finding->cause->build = build;
}

/* NVIDIA's own libraries keep code in places that cannot be listed, and a package may hold a file for each GPU. */
static void check_extensions(struct diagnosis *d, const struct gpu *gpu, enum severity severity)
{
    struct map served = {0};
    object_list unfit = {0};
    vec_each (each, d->run->process->objects) {
        struct object *object = *each;
        if (object->when == WHEN_OPTIONAL || catalog_product(d->machine, object_name(object)) ||
            maker_wheels_folder(d->arena, object->image->file->path) || !fatbin_section(object->image).len ||
            run_build_of(d->run, object->path) || run_build_of(d->run, object->load->request.name))
            continue;
        gpu_code_list codes = code_in(d, object, gpu->capability, NULL);
        if (kernels_fit(codes, gpu->capability, NULL, NULL) == FIT_NONE)
            vec_push(d->arena, &unfit, object);
        else
            map_add(d->arena, &served, owner_label(d->plan, object->path));
    }
    vec_each (object, unfit)
        if (map_add(d->arena, &served, owner_label(d->plan, (*object)->path)))
            check_code(d, gpu, NULL, *object, severity);
}

/* With a card that fits beside one that does not, the variable that picks the first is a way out. */
static void note_way_out(struct diagnosis *d, struct view view, names unfit)
{
    names fit = {0};
    vec_each (gpu, view.gpus)
        if (gpu->uuid && gpu->target && !names_has(&unfit, gpu->target))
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
    names unfit = {0};
    vec_each (gpu, view.gpus) {
        size_t before = count_complaints(d);
        if (!map_add(d->arena, &seen, capability_text(d->arena, gpu->capability)))
            continue;
        if (!gpu->capability) {
            diagnosis_add(
                d, CAUSE(undecided, 0), SEVERITY_NOTE,
                "the kind of GPU is not known, so the builds were not checked against it; name it with --gpu");
            continue;
        }
        vec_each (build, d->run->builds)
            if ((*build)->maker == &maker_nvidia && count_complaints(d) == before)
                check_code(d, gpu, *build, (*build)->kernels, severity_for(view, gpu, false));
        if (!build_is_condemned(d))
            check_extensions(d, gpu, severity_for(view, gpu, false));
        if (count_complaints(d) > before)
            vec_push(d->arena, &unfit, gpu->target);
    }
    note_way_out(d, view, unfit);
}
