/* NVIDIA's libraries that are absent or astray, named by product and release. */
#include "diagnose/nvidia/causes.h"
#include "machine/nvidia/catalog.h"
#include "machine/nvidia/origin.h"

static const char *versions_present(struct diagnosis *d, names others, const char *product, const char *wanted)
{
    names versions = {0};
    vec_each (path, others) {
        struct origin origin = origin_of(d->machine, *path);
        const char *version = origin.version && *origin.version ? version_head(d->arena, origin.version, 2) : NULL;
        if (text_eq(product, "CUDA"))
            version = origin.cuda ? origin.cuda
                                  : catalog_describe(d->arena, catalog_releases(d->machine, names_of(d->arena, *path)));
        else if (version && origin.cuda && !version_compare_series(version, wanted))
            version = text_format(d->arena, "%s (for CUDA %s)", version, origin.cuda);
        if (version)
            names_add_once(d->arena, &versions, version);
    }
    versions_sort(&versions);
    return versions.len ? text_list(d->arena, versions, 6) : "another version";
}

static const char *version_wanted(struct diagnosis *d, load_problem_list problems, const char *product)
{
    names sonames = {0};
    vec_each (problem, problems)
        vec_push(d->arena, &sonames, load_problem_subject(*problem));
    if (!text_eq(product, "CUDA"))
        return catalog_number(d->machine, sonames.items[0]);
    const struct build *build = load_problem_build(d->run, problems.items[0]);
    const char *told = catalog_describe(d->arena, catalog_releases(d->machine, sonames));
    return build && build->toolkit ? build->toolkit : told ? told : catalog_number(d->machine, sonames.items[0]);
}

void nvidia_report_absent(struct diagnosis *d, load_problem_list problems, names others, const char *who)
{
    const struct load_problem *first = problems.items[0];
    const char *product = catalog_product(d->machine, load_problem_subject(first)),
               *wanted = version_wanted(d, problems, product);
    const char *present = versions_present(d, others, product, wanted);
    const char *toolkit = toolkit_wanted(d->run, first);
    if (!toolkit && text_eq(product, "CUDA") && is_digit(*wanted))
        toolkit = version_head(d->arena, wanted, version_field(wanted, 0) >= 12 ? 1 : 2);
    struct finding *finding;
    if (!*wanted)
        finding = diagnosis_add(d, CAUSE(library_missing, .toolkit = toolkit), first->severity,
                                "%s needs %s from %s, and this machine has no file of that name", who,
                                load_problem_subject(first), product);
    else if (!others.len)
        finding = diagnosis_add(d, CAUSE(library_missing, .toolkit = toolkit), first->severity,
                                "%s needs %s%s %s, which is not on this machine", who,
                                problems.len == 1 && text_eq(product, "CUDA")
                                    ? text_format(d->arena, "%s from ", load_problem_subject(first))
                                    : "",
                                product, wanted);
    else if (problems.len == 1 && text_eq(product, "CUDA"))
        finding = diagnosis_add(d, CAUSE(library_wrong_version, .toolkit = toolkit), first->severity,
                                "%s needs %s from CUDA %s, and this machine has that library only from CUDA %s", who,
                                load_problem_subject(first), wanted, present);
    else
        finding =
            diagnosis_add(d, CAUSE(library_wrong_version, .toolkit = toolkit), first->severity,
                          "%s was built for %s %s, and this machine has %s %s", who, product, wanted, product, present);
    finding_claim(d, finding, problems);
    show_line(d, finding, EVIDENCE_MISSING, "%s", text_list(d->arena, finding->libraries, 12));
    show_other_versions(d, finding, others);
    if (text_eq(product, "cuDNN") && *wanted)
        show_line(d, finding, EVIDENCE_NOTE,
                  "cuDNN is a separate download with its own version numbers: %s is cuDNN %s, not CUDA %s",
                  load_problem_subject(first), wanted, wanted);
}

const char *nvidia_name_wanted(struct diagnosis *d, load_problem_list problems, const char *copy)
{
    const char *first = load_problem_subject(problems.items[0]);
    const char *cuda = problems.len > 1 && text_eq(catalog_product(d->machine, first), "CUDA")
                           ? origin_of(d->machine, copy).cuda
                           : NULL;
    return cuda ? text_format(d->arena, "CUDA %s", cuda) : first;
}

/* NVIDIA's package of pinned versions brings the toolkit's libraries as its extras. */
static bool is_toolkit_of(struct diagnosis *d, const struct requirement *requirement, const char *release)
{
    const char *version = version_in(d->arena, str_of(requirement_bounds(d->arena, requirement)), 1);
    return text_eq(requirement->key, "cuda-toolkit") && requirement->extras.len && version &&
           version_field(version, 0) == version_field(release, 0);
}

static bool is_wheel(struct diagnosis *d, const char *key, const char *wheel)
{
    return wheel && (text_eq(key, wheel) || text_eq(key, text_format(d->arena, "%s-libs", wheel)));
}

bool nvidia_provides(struct diagnosis *d, const struct requirement *requirement, const struct load_problem *problem)
{
    const char *library = load_problem_subject(problem), *toolkit = toolkit_wanted(d->run, problem);
    const struct row *row = catalog_library(d->machine, library);
    names releases = toolkit ? names_of(d->arena, toolkit) : catalog_releases(d->machine, names_of(d->arena, library));
    if (!releases.len)
        releases = names_words(d->arena, "11 12 13");
    vec_each (release, releases)
        if (catalog_driver_runs(d->machine, d->driver, *release) &&
            (is_wheel(d, requirement->key, catalog_wheel(d->machine, row, *release)) ||
             (text_eq(row_get(row, "product"), "CUDA") && is_toolkit_of(d, requirement, *release))))
            return true;
    return false;
}

/* Why programs for that major version of CUDA do not run here, or NULL. */
static const char *obstacle_to(struct diagnosis *d, const char *cuda)
{
    const struct hardware *hardware = nvidia_hardware(d->machine);
    const char *driver = d->driver ? d->driver : hardware->driver;
    const struct row *toolkit = catalog_toolkit(d->machine, cuda);
    if (!catalog_driver_runs(d->machine, driver, cuda))
        return text_format(d->arena, "needs driver %s or later, and this driver is %s",
                           catalog_driver_floor(d->machine, cuda), driver);
    gpu_list gpus = hardware_view(d->machine, &vendor_nvidia, d->run->variables).gpus;
    if (toolkit && gpus.len && gpus.items[0].capability &&
        version_compare(capability_text(d->arena, gpus.items[0].capability), row_get(toolkit, "min_cc")) < 0)
        return text_format(d->arena, "does not support %s", gpu_label(d->arena, gpus.items));
    return NULL;
}

long nvidia_variant_fit(struct diagnosis *d, const char *key)
{
    struct str rest = str_after(str_of(key), "-cu");
    const char *number = version_in(d->arena, rest, 1);
    if (!str_starts(rest, "da") && !(rest.len && is_digit(*rest.ptr)))
        return 0;
    const char *major = number ? text_copy(d->arena, str_take(str_of(number), 2)) : NULL;
    return !major ? 2 : obstacle_to(d, major) ? -1 : version_field(major, 0);
}

const char *nvidia_misfit(struct diagnosis *d, const char *path)
{
    const char *cuda = origin_of(d->machine, path).cuda, *obstacle = cuda ? obstacle_to(d, cuda) : NULL;
    return obstacle ? text_format(d->arena, "is now for CUDA %s, which %s", cuda, obstacle) : NULL;
}
