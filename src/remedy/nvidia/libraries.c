/* Getting one of NVIDIA's libraries: as a wheel, from conda, or by hand. */
#include "binary/soname.h"
#include "plan/bounds.h"
#include "remedy/nvidia/remedies.h"

/* The version that the package itself asks for, under any extra, or through NVIDIA's package of pinned versions. */
static const char *requirement_for(const struct remedy *r, const struct build *build, const char *wheel)
{
    const struct package *package = build ? build->package : NULL;
    const struct requirement *asked = package_requirement(r->plan->python, package, wheel),
                             *toolkit = package_requirement(r->plan->python, package, "cuda-toolkit");
    const struct package *rules = packages_named(r->plan->packages->python, "cuda-toolkit");
    if (!asked && toolkit && (!rules || !requirement_allows(r->arena, toolkit, rules->version)))
        asked = toolkit;
    else if (!asked && (toolkit || !package))
        asked = package_requirement(r->plan->python, rules, wheel);
    return asked && asked->clauses.len ? requirement_text(r->arena, asked) : NULL;
}

static names nvidia_requirements(const struct remedy *r, const struct finding *finding, bool conda, const char *cuda)
{
    names requirements = {0};
    vec_each (library, finding->libraries) {
        const struct row *row = catalog_library(r->machine, *library);
        const char *name = row && conda ? row_get(row, "conda") : catalog_wheel(r->machine, row, cuda);
        const char *asked = name && !conda ? requirement_for(r, finding->cause->build, name) : NULL;
        if (!name)
            return (names){0};
        /* Only these are numbered as their sonames are. */
        bool numbered = text_starts(*library, "libcudnn") || text_starts(*library, "libcublas") ||
                        text_starts(*library, "libcudart") || text_starts(*library, "libnvrtc");
        if (!asked && numbered && *soname_version(*library))
            asked = text_format(r->arena, "%s%s%ld.*", name,
                                conda ? "=" : "==", version_field(soname_version(*library), 0));
        /* Later releases have left that library out. */
        if (text_starts(*library, "libnvToolsExt") && (!asked || !strstr(asked, "==12.")) && !text_ends(name, "-cu11"))
            asked = conda ? "cuda-nvtx<12.9" : "nvidia-nvtx-cu12<12.9";
        /* And the GPUs before Turing. */
        if (text_starts(*library, "libcudnn") && text_ends(*library, ".9") && predates_turing(r->plan) &&
            !text_has(asked, "==9.1"))
            asked = text_format(r->arena, "%s>=9,<9.11", name);
        names_add_once(r->arena, &requirements, asked ? asked : name);
    }
    if (conda)
        vec_push(r->arena, &requirements, text_format(r->arena, "cuda-version=%ld", version_field(cuda, 0)));
    return requirements;
}

static void offer_download(const struct remedy *r, struct finding *finding, const char *cuda)
{
    const char *name = finding->libraries.items[0], *product = catalog_product(r->machine, name);
    const char *what = text_eq(product, "CUDA")
                           ? text_format(r->arena, "the CUDA %s runfile", cuda ? cuda : "toolkit's")
                           : text_format(r->arena, "%s %s%s%s", product, soname_version(name), cuda ? " for CUDA " : "",
                                         cuda ? cuda : "");
    offer(r, finding,
          text_format(r->arena, "download %s from NVIDIA's archive and unpack it into ~/cuda-%s; no root is needed",
                      what, cuda ? cuda : "local"),
          r->fix_command);
}

/* Never a CUDA that the driver cannot run. */
void nvidia_offer_libraries(const struct remedy *r, struct finding *finding, const char *cuda)
{
    const struct build *build = finding->cause->build;
    if (cuda && !catalog_driver_runs(r->machine, r->driver, cuda))
        return;
    bool conda = !r->plan->python || is_from_conda(r->plan, build ? build->package : NULL);
    long major = cuda ? version_field(cuda, 0) : 0;
    bool wheels = r->plan->python && (major >= 12 || (major == 11 && !conda && version_compare(cuda, "11.2") >= 0));
    names requirements = wheels ? nvidia_requirements(r, finding, conda, cuda) : (names){0};
    const char *cudnn = text_starts(finding->libraries.items[0], "libcudnn")
                            ? soname_version(finding->libraries.items[0])
                        : build ? build->cudnn
                                : NULL;
    const struct installation *installation = requirements.len && conda ? installation_of_conda(r->plan, requirements)
                                              : requirements.len ? installation_of_wheels(r->plan, requirements, NULL)
                                              : cuda             ? install_toolkit(r->plan, cuda, cudnn)
                                                                 : NULL;
    if (!installation) {
        offer_download(r, finding, cuda);
        return;
    }
    offer_installation_and_fix(r, finding,
                               requirements.len ? "install the missing libraries into this environment"
                                                : text_format(r->arena, "add CUDA %s for this environment only", cuda),
                               installation);
}

/* Where the names fit several majors, as libcurand.so.10 does, the newest that the driver runs knows the most GPUs. */
static const char *release_to_install(const struct remedy *r, const struct finding *finding, const char *chosen)
{
    names releases = catalog_releases(r->machine, finding->libraries);
    const struct load_problem *first = finding->cause->problems.len ? finding->cause->problems.items[0] : NULL;
    if (!releases.len || !first || toolkit_wanted(r->run, first) ||
        version_field(releases.items[0], 0) == version_field(vec_last(releases), 0))
        return chosen;
    vec_each (release, releases)
        if (r->driver ? catalog_driver_runs(r->machine, r->driver, *release) : version_field(*release, 0) <= 12)
            chosen = *release;
    return chosen;
}

void nvidia_offer_for_absent(const struct remedy *r, struct finding *finding, const char *toolkit)
{
    if (run_on_windows(r->run)) {
        nvidia_offer_on_windows(r, finding, toolkit);
        return;
    }
    nvidia_offer_libraries(r, finding, release_to_install(r, finding, toolkit));
    if (finding->code == CODE_LIBRARY_WRONG_VERSION || !finding->fixes.len)
        offer_build(r, finding, &vendor_nvidia, NULL);
    if (!finding->fixes.len)
        offer(r, finding, "upgrade the NVIDIA driver, which is too old for that CUDA version", NULL)->needs_root = true;
}

/* Another framework may require the older cuDNN, and then only a search can tell which of the two should move. */
static void offer_later_cudnn(const struct remedy *r, struct finding *finding, const char *least)
{
    const struct package *owner = packages_owner(r->plan->packages, finding_path(finding, EVIDENCE_IN_USE));
    if (!owner || is_from_conda(r->plan, owner))
        return;
    long major = version_field(least, 0);
    const char *below = major == 9 && predates_turing(r->plan) ? "9.11" : text_format(r->arena, "%ld", major + 1);
    const struct installation *later = installation_like(
        r->plan, owner, names_of(r->arena, text_format(r->arena, "%s>=%s,<%s", owner->name, least, below)), NULL);
    if (version_compare(least, below) < 0 && !bounds_objection(r->plan, &later->order))
        offer_installation(r, finding, text_format(r->arena, "install cuDNN %s or later", least), later);
    else
        offer_search(r, finding);
}

void remedy_cudnn_mismatch(const struct remedy *r, struct finding *finding, const struct rival_copy *cause)
{
    const struct build *build = finding->cause->build;
    const struct package *owner =
        cause->below ? packages_owner(r->plan->packages, finding_path(finding, EVIDENCE_IN_USE)) : NULL;
    if (owner)
        offer_installation(
            r, finding, "install the last cuDNN that has code for it",
            installation_like(r->plan, owner,
                              names_of(r->arena, text_format(r->arena, "%s>=9,<%s", owner->name, cause->below)), NULL));
    if (cause->cure.len || cause->below)
        offer_without_entry(r, finding, cause->entry);
    offer_preload_rule_of(r, finding, cause->cure);
    if (!finding->fixes.len && cause->least)
        offer_later_cudnn(r, finding, cause->least);
    if (!finding->fixes.len)
        nvidia_offer_libraries(r, finding, build ? build->toolkit : NULL);
    advise_against(r, finding, "copying single cuDNN files between installations");
}
