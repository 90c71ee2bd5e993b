/* The loader refuses a sound library: exec-stack and static-tls. */
#include "diagnose/family.h"

void diagnose_limits(struct diagnosis *d)
{
    vec_each (each, d->problems) {
        struct load_problem *problem = *each;
        if (problem->claimed)
            continue;
        const char *path = fs_real_directory(d->fs, problem->failure->object->path);
        const struct package *owner = packages_owner(d->plan->packages, path);
        struct finding *finding;
        if (problem->failure->kind == FAILURE_EXEC_STACK) {
            finding = diagnosis_add(d, CAUSE(exec_stack, path, owner), problem->severity,
                                    "%s asks for an executable stack, which glibc refuses since 2.41", path_name(path));
        } else {
            finding =
                diagnosis_add(d, CAUSE(static_tls, path, owner), problem->severity,
                              "%s needs thread-local space that is only there when a program starts", path_name(path));
            show_line(d, finding, EVIDENCE_WANTS, "%llu bytes",
                      (unsigned long long)problem->failure->object->image->elf.tls_size);
        }
        finding_claim_one(d, finding, problem);
    }
}
