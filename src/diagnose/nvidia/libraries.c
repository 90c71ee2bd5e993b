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

static const char *version_wanted(struct diagnosis *d, fault_list faults, const char *product)
{
    names sonames = {0};
    vec_each (fault, faults)
        vec_push(d->arena, &sonames, fault_subject(*fault));
    if (!text_eq(product, "CUDA"))
        return catalog_number(d->machine, sonames.items[0]);
    const struct build *build = fault_build(d->run, faults.items[0]);
    const char *told = catalog_describe(d->arena, catalog_releases(d->machine, sonames));
    return build && build->toolkit ? build->toolkit : told ? told : catalog_number(d->machine, sonames.items[0]);
}

void nvidia_report_absent(struct diagnosis *d, fault_list faults, names others, const char *who)
{
    const struct fault *first = faults.items[0];
    const char *product = catalog_product(d->machine, fault_subject(first)),
               *wanted = version_wanted(d, faults, product);
    const char *present = versions_present(d, others, product, wanted);
    const char *toolkit = toolkit_wanted(d->run, first);
    if (!toolkit && text_eq(product, "CUDA") && is_digit(*wanted))
        toolkit = version_head(d->arena, wanted, version_field(wanted, 0) >= 12 ? 1 : 2);
    struct finding *finding;
    if (!others.len)
        finding = diagnosis_add(
            d, CAUSE(library_missing, .toolkit = toolkit), first->severity,
            "%s needs %s%s %s, which is not on this machine", who,
            faults.len == 1 && text_eq(product, "CUDA") ? text_format(d->arena, "%s from ", fault_subject(first)) : "",
            product, wanted);
    else if (faults.len == 1 && text_eq(product, "CUDA"))
        finding = diagnosis_add(d, CAUSE(library_wrong_version, .toolkit = toolkit), first->severity,
                                "%s needs %s from CUDA %s, and this machine has that library only from CUDA %s", who,
                                fault_subject(first), wanted, present);
    else
        finding =
            diagnosis_add(d, CAUSE(library_wrong_version, .toolkit = toolkit), first->severity,
                          "%s was built for %s %s, and this machine has %s %s", who, product, wanted, product, present);
    finding_claim(d, finding, faults);
    show_line(d, finding, EVIDENCE_MISSING, "%s", text_list(d->arena, finding->libraries, 12));
    show_other_versions(d, finding, others);
    if (text_eq(product, "cuDNN"))
        show_line(d, finding, EVIDENCE_NOTE,
                  "cuDNN is a separate download with numbers of its own: %s is cuDNN %s, not CUDA %s",
                  fault_subject(first), wanted, wanted);
}

const char *nvidia_name_wanted(struct diagnosis *d, fault_list faults, const char *copy)
{
    const char *first = fault_subject(faults.items[0]);
    const char *cuda =
        faults.len > 1 && text_eq(catalog_product(d->machine, first), "CUDA") ? origin_of(d->machine, copy).cuda : NULL;
    return cuda ? text_format(d->arena, "CUDA %s", cuda) : first;
}
