#include "diagnose/gpu_use.h"
#include "packages/reader.h"

gpu_list gpus_in_question(const struct diagnosis *d)
{
    gpu_list gpus = d->uses_gpu || d->run->builds.len
                        ? hardware_view(d->machine, d->run->vendor, d->run->variables).gpus
                        : (gpu_list){0};
    return gpus.len ? gpus : hardware_usable(d->machine);
}

static const char *name_of(struct arena *arena, gpu_list gpus)
{
    vec_each (gpu, gpus)
        if (!text_eq(gpu->name, gpus.items[0].name))
            return "the GPUs";
    return text_format(
        arena, gpus.items[0].target && text_eq(gpus.items[0].name, gpus.items[0].target) ? "the %s GPU" : "the %s",
        gpus.items[0].name);
}

bool finding_is_about_gpu(const struct diagnosis *d, const struct finding *finding)
{
    switch (finding->code) {
    case CODE_GPU_ARCH_UNSUPPORTED:
    case CODE_GPU_HIDDEN:
    case CODE_DRIVER_MISSING:
    case CODE_DRIVER_TOO_OLD:
    case CODE_DRIVER_MISMATCH:
    case CODE_DRIVER_STUB:
    case CODE_DRIVER_UNUSABLE: return true;
    default:
        return !finding_is_for_any_device(finding) &&
               (finding->at_first_use ||
                (finding->libraries.len && vendor_is_essential(d->machine, finding->libraries.items[0])));
    }
}

static bool is_in_doubt(const struct diagnosis *d)
{
    vec_each (each, d->findings) {
        const struct finding *finding = *each;
        bool counts = finding->ignored || finding->severity == SEVERITY_ERROR ||
                      (finding->severity == SEVERITY_WARNING && finding->doubtful);
        if ((counts && finding_is_about_gpu(d, finding)) ||
            (finding->severity == SEVERITY_ERROR && code_about(finding->code) != ABOUT_COMPILER))
            return true;
    }
    return false;
}

static bool is_target(const struct run *run, const struct package *package)
{
    const struct layer *layer = package ? map_get(&run->log.stack.by_record, str_of(package->record)) : NULL;
    return !layer || layer->named;
}

/* What has had its kernels held against the GPU. */
struct carriers {
    bool target;
    const char *other;
    const struct vendor *foreign; /* of a target's kernels, where no GPU here is of that vendor */
    const struct build *cpu_only;
};

static struct carriers carriers_of(const struct diagnosis *d)
{
    const struct run *run = d->run;
    struct carriers found = {0};
    vec_each (each, run->builds) {
        const struct build *build = *each;
        bool target = is_target(run, build->package), fits = build->vendor == run->vendor && d->uses_gpu;
        found.target |= fits && target;
        found.other = fits && !found.other ? build->framework->title : found.other;
        found.cpu_only = build->accelerator == ACCELERATOR_NONE && (target || !d->uses_gpu) ? build : found.cpu_only;
    }
    vec_each (each, run->gpu_parts) {
        const struct gpu_part *part = *each;
        bool here = hardware_has_gpu(hardware_of(d->machine, part->vendor));
        bool judged =
            here && d->uses_gpu && part->files.items[0]->code_size && (part->loaded || part->vendor == vendors[0]);
        found.target |= judged && (part->named || !part->package);
        found.other = judged && !found.other && part->package ? part->package->name : found.other;
        found.foreign = !here && part->named ? part->vendor : found.foreign;
    }
    return found;
}

PRINTF_LIKE(3) static struct gpu_answer answer(const struct diagnosis *d, enum gpu_use use, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct gpu_answer result = {use, text_vformat(d->arena, format, args), true};
    va_end(args);
    return result;
}

static struct gpu_answer answer_for_carriers(const struct diagnosis *d, struct carriers found, const char *name)
{
    const struct vendor *vendor = d->run->vendor;
    gpu_list gpus = gpus_in_question(d);
    vec_each (gpu, gpus)
        if (!gpu->target && (!gpu->minor || gpu == gpus.items))
            return answer(d, GPU_UNCHECKED, "GPU not checked, because its model is unknown: give --gpu");
    if (is_in_doubt(d))
        return answer(d, GPU_UNCHECKED, "It may not be able to use %s", name);
    const char *unchecked = vendor->unchecked ? vendor->unchecked : d->driver ? NULL : "driver";
    return answer(d, GPU_USABLE, "It can use %s%s%s%s", name, found.target ? "" : " through ",
                  found.target ? "" : found.other,
                  unchecked ? text_format(d->arena, "; %s not checked", unchecked) : "");
}

struct gpu_answer gpu_use_of(const struct diagnosis *d, const char *tried)
{
    gpu_list gpus = gpus_in_question(d);
    if (!gpus.len)
        return (struct gpu_answer){GPU_UNCHECKED, d->uses_gpu && !(tried && *tried) ? "GPU not checked" : NULL};
    /* With a spare GPU that has no code, only the first is sure to work. */
    vec_each (finding, d->findings)
        if ((*finding)->code == CODE_GPU_ARCH_UNSUPPORTED && (*finding)->severity == SEVERITY_WARNING &&
            (*finding)->cause && (*finding)->cause->gpu_arch_unsupported.value && d->run->vendor == vendors[0])
            gpus.len = 1;
    const char *name = name_of(d->arena, gpus);
    struct carriers found = carriers_of(d);
    if (found.cpu_only)
        return !d->uses_gpu ? answer(d, GPU_NONE, "It has no GPU code, so it runs on the CPU")
                            : answer(d, GPU_UNUSABLE, "%s has no GPU code, so it runs on the CPU",
                                     found.cpu_only->framework->title);
    if (found.foreign && !found.target)
        return answer(d, GPU_UNUSABLE, "It cannot use %s: its GPU code is for %s", name, found.foreign->name);
    if ((found.target || found.other) && !reader_sees_loose_kernels(d->run))
        return answer_for_carriers(d, found, name);
    if (is_in_doubt(d))
        return answer(d, GPU_UNCHECKED, "It may not be able to use %s", name);
    if (d->uses_gpu || d->run->builds.len || d->plan->no_symbols || !d->plan->targets.len ||
        reader_suspects_gpu(d->run))
        return answer(d, GPU_UNCHECKED, "GPU support not checked");
    return answer(d, GPU_NONE, "It has no GPU code");
}
