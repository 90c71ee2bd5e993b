/* The loader refuses a sound library: exec-stack and static-tls. */
#include "diagnose/diagnose.h"

void diagnose_limits(struct diagnosis *d)
{
    vec_each (each, d->faults) {
        struct fault *fault = *each;
        if (fault->claimed)
            continue;
        const char *path = fs_real_folder(d->fs, fault->failure->object->path);
        struct finding *finding;
        if (fault->failure->kind == FAILURE_EXEC_STACK) {
            finding = report(d, "exec-stack", fault->severity,
                             "%s asks for an executable stack, which glibc refuses since 2.41", path_name(path));
        } else {
            finding = report(d, "static-tls", fault->severity,
                             "%s needs thread-local space that is only there when a program starts", path_name(path));
            show(d, finding, "wants", "%llu bytes", (unsigned long long)fault->failure->object->image->elf.tls_size);
        }
        claim_one(d, finding, fault);
        finding->cause.path = path;
        finding->cause.package = d->plan->packages ? packages_owner(d->plan->packages, path) : NULL;
    }
}
