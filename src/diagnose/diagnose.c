#include "diagnose/vendor.h"

/* Nearest the root cause first, since a problem goes to the first family that can explain it. */
static void (*const families[])(struct diagnosis *) = {
    diagnose_preload_rules, diagnose_windows,  diagnose_macos,   diagnose_drivers,       diagnose_collisions,
    diagnose_damage,        diagnose_modules,  diagnose_needs,   diagnose_labels,        diagnose_unusable,
    diagnose_off_path,      diagnose_absent,   diagnose_symbols, diagnose_gpu_libraries, diagnose_mismatches,
    diagnose_limits,        diagnose_runtimes, diagnose_builds,  diagnose_foreign_code,  diagnose_gpus,
    diagnose_toolchains,    diagnose_stock,    diagnose_lacks,   diagnose_requirements,  diagnose_undecided,
};

struct diagnosis *diagnosis_start(const struct run *run)
{
    struct machine *machine = run->plan.machine;
    struct diagnosis *d = arena_new(run->arena, struct diagnosis);
    *d = (struct diagnosis){.arena = run->arena,
                            .machine = machine,
                            .fs = machine->fs,
                            .run = run,
                            .plan = &run->plan,
                            .problems = load_problems_of(run)};
    d->prover = (struct prover){.run = run, .known = d->problems};
    vec_each (step, run->log.loads)
        d->uses_gpu |= (*step)->mark.later && !(*step)->mark.any_device;
    /* The usual vendor's libraries open its driver by a step of their own, which a model may know to be left out. */
    for (size_t i = 1; i < VENDOR_COUNT; i++)
        d->uses_gpu |= run->uses[i];
    return d;
}

struct diagnosis *diagnose(const struct run *run)
{
    struct diagnosis *d = diagnosis_start(run);
    for (size_t i = 0; i < countof(families); i++)
        families[i](d);
    if (d->fs->starved) {
        d->findings.len = 0;
        diagnosis_add(d, CAUSE(undecided, 0), SEVERITY_WARNING, "%s: %s", fs_spelt(d->fs, d->fs->starved),
                      file_error_text(FILE_NO_MEANS));
    }
    return d;
}

struct finding *diagnosis_add(struct diagnosis *d, struct cause cause, enum severity severity, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct finding *finding =
        finding_new(d->arena, &d->findings, cause.code, severity, text_vformat(d->arena, format, args));
    va_end(args);
    finding->cause = arena_new(d->arena, struct cause);
    *finding->cause = cause;
    return finding;
}

enum severity gpu_severity(const struct diagnosis *d, const struct vendor *vendor)
{
    return hardware_has_gpu(hardware_of(d->machine, vendor)) ? SEVERITY_ERROR : SEVERITY_WARNING;
}
