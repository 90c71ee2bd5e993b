/* gpu-arch-unsupported: a target's kernels are all for a vendor whose GPUs are not here. */
#include "diagnose/family.h"
#include "packages/reader.h"

static bool is_served(const struct diagnosis *d, const struct package *package)
{
    vec_each (part, d->run->gpu_parts)
        if ((*part)->package == package && hardware_has_gpu(hardware_of(d->machine, (*part)->vendor)))
            return true;
    return false;
}

/* Many such packages run on the CPU too, and a desktop's display card does not show that they are meant for it. */
void diagnose_foreign_code(struct diagnosis *d)
{
    gpu_list gpus = d->run->gpu_parts.len ? hardware_usable(d->machine) : (gpu_list){0};
    vec_each (each, d->run->gpu_parts) {
        const struct gpu_part *part = *each;
        if (!gpus.len || !part->named || part->build || !part->files.items[0]->code_size || is_served(d, part->package))
            continue;
        struct finding *finding = diagnosis_add(d, CAUSE(gpu_arch_unsupported, gpus.items[0].target, part->package),
                                                d->machine->assumed_gpus.len ? SEVERITY_ERROR : SEVERITY_WARNING,
                                                "%s was built for %s's GPUs (%s), and has no code for %s",
                                                owner_label(d->plan, part->files.items[0]->path), part->vendor->name,
                                                part->vendor->toolkit, gpu_label(d->arena, gpus.items));
        finding->cause->vendor = gpus.items[0].vendor;
    }
}
