/* What NVIDIA's container toolkit makes of an image: forward compatibility, and the conditions in its variables. */
#include "diagnose/nvidia/causes.h"

static bool host_driver_will_do(struct diagnosis *d, const struct hardware *hardware)
{
    vec_each (build, d->run->builds)
        if ((*build)->vendor == &vendor_nvidia && !catalog_driver_runs(d->machine, hardware->driver, (*build)->toolkit))
            return false;
    return true;
}

void nvidia_take_compat(struct diagnosis *d, const struct hardware *hardware)
{
    struct image_compat compat = image_compat_of(d->machine);
    vec_each (finding, d->findings)
        if ((*finding)->code == CODE_DRIVER_MISMATCH)
            return;
    if (compat.path && compat.forward != FORWARD_REFUSED)
        d->driver = compat.version;
    if (!compat.path || compat.forward == FORWARD_WORKS || (compat.tried_first && host_driver_will_do(d, hardware)))
        return;
    struct finding *finding = nvidia_report_forward(d, compat.forward, compat.gpu, compat.version, hardware->driver);
    finding->cause->driver_mismatch = (struct wrong_driver){.path = compat.path, .in_image = true};
    show_file(d, finding, EVIDENCE_IN_USE, compat.path);
}

static bool compares(const char *have, struct str test)
{
    size_t signs = 0;
    while (signs < test.len && strchr("<>=!", test.ptr[signs]))
        signs++;
    struct str sign = str_take(test, signs);
    int order = version_compare(have, test.ptr + signs);
    return order < 0 ? str_among(sign, "< <= !=") : order ? str_among(sign, "> >= !=") : str_among(sign, "= <= >=");
}

/* What the files do not tell is taken to hold. */
static bool term_holds(struct diagnosis *d, const struct hardware *hardware, const struct gpu *gpu, const char *term)
{
    struct str name = {term, strcspn(term, "<>=!")}, test = str_of(term + name.len);
    const char *have = str_is(name, "driver")                     ? hardware->driver
                       : str_is(name, "cuda") && hardware->driver ? catalog_driver_cuda(d->machine, hardware->driver)
                       : str_is(name, "arch") && gpu->capability  ? capability_text(d->arena, gpu->capability)
                                                                  : NULL;
    if (str_is(name, "brand") && str_starts(test, "=") && !text_starts(gpu->name, "sm_") && gpu->target)
        return nvidia_is_consumer(d->machine, gpu) == (str_has(test, "geforce") || str_has(test, "titan"));
    return !have || compares(have, test);
}

/* Blanks mean or, and commas and. */
static bool condition_holds(struct diagnosis *d, const struct hardware *hardware, const char *condition)
{
    names choices = names_words(d->arena, condition);
    vec_each (gpu, hardware->gpus) {
        bool any = !choices.len;
        vec_each (choice, choices) {
            names terms = names_split(d->arena, *choice, ",");
            bool all = true;
            vec_each (term, terms)
                all &= term_holds(d, hardware, gpu, *term);
            any |= all;
        }
        if (!any)
            return false;
    }
    return true;
}

/* Only the older hook reads them, which an engine uses unless the host describes its GPUs through CDI. */
static void report_unmet(struct diagnosis *d, const char *variable, const char *condition)
{
    struct fs *host = d->machine->host ? d->machine->host->fs : NULL;
    bool may_pass = host && (fs_glob(host, "/etc/cdi", "*nvidia*").len || fs_glob(host, "/run/cdi", "*nvidia*").len);
    const char *first = text_copy(d->arena, (struct str){condition, strcspn(condition, " ")}),
               *cuda = text_starts(first, "cuda>") ? version_in(d->arena, str_of(first), 1) : NULL;
    struct finding *finding = diagnosis_add(
        d, CAUSE(driver_too_old, .image_condition = variable), may_pass ? SEVERITY_WARNING : SEVERITY_ERROR,
        "the image requires %s, and will not start with this driver and GPU", first);
    finding->doubtful = may_pass;
    show_said(d, finding, "Docker", "requirement error: unsatisfied condition: %s", first);
    show_line(d, finding, EVIDENCE_SET_BY, "the image's %s", variable);
    if (cuda && d->driver && catalog_driver_cuda(d->machine, d->driver))
        show_line(d, finding, EVIDENCE_DRIVER, "%s is for CUDA %s", nvidia_hardware(d->machine)->driver,
                  catalog_driver_cuda(d->machine, nvidia_hardware(d->machine)->driver));
}

void nvidia_check_conditions(struct diagnosis *d, const struct hardware *hardware)
{
    const struct environment *variables = d->plan->environment;
    const char *off = environment_get(variables, "NVIDIA_DISABLE_REQUIRE"),
               *stated = environment_get(variables, "CUDA_VERSION"),
               *version = stated ? version_in(d->arena, str_of(stated), 2) : NULL;
    if (!machine_is_engine_image(d->machine) || build_is_condemned(d) || text_among(off, "1 t T true TRUE True"))
        return;
    names all = environment_list(d->arena, variables);
    if (version && !environment_get(variables, "NVIDIA_REQUIRE_CUDA"))
        vec_push(d->arena, &all, text_format(d->arena, "CUDA_VERSION=cuda>=%s", version_head(d->arena, version, 2)));
    vec_each (each, all) {
        struct str condition = str_of(*each), name = str_cut(&condition, '=');
        bool counts = str_starts(name, "NVIDIA_REQUIRE_")
                          ? !str_starts(name, "NVIDIA_REQUIRE_JETPACK")
                          : str_is(name, "CUDA_VERSION") && str_starts(condition, "cuda");
        if (counts && condition.len && !condition_holds(d, hardware, condition.ptr)) {
            report_unmet(d, text_copy(d->arena, name), condition.ptr);
            return;
        }
    }
}
