/* package-mismatch, where one package's Python code asks for what another does not have, or refuses its version. */
#include "diagnose/family.h"

enum { MORE_LIMIT = 3 };

static const char *label_of(struct diagnosis *d, const struct package *package)
{
    return package ? text_format(d->arena, "%s %s", package->name, package->version) : "your code";
}

static const char *full_name(struct diagnosis *d, struct lack lack)
{
    return lack.name ? text_format(d->arena, "%s.%s", lack.module, lack.name) : lack.module;
}

struct finding *report_lack(struct diagnosis *d, const struct package *importer, const struct package *provider,
                            struct lack lack, enum severity severity)
{
    return diagnosis_add(d, CAUSE(package_mismatch, .package = importer, .companion = provider, .wanted = lack),
                         severity, "%s needs %s, which %s does not have", label_of(d, importer), full_name(d, lack),
                         label_of(d, provider));
}

static struct lack lack_of(struct diagnosis *d, const struct step *step)
{
    if (step->kind == STEP_NO_SUBMODULE)
        return (struct lack){WANTED_MODULE, text_format(d->arena, "%s.%s", step->name, step->symbol), NULL};
    return (struct lack){step->kind == STEP_NO_NAME ? WANTED_NAME : WANTED_ATTRIBUTE, step->name, step->symbol};
}

static void show_error(struct diagnosis *d, struct finding *finding, struct lack lack)
{
    if (lack.kind == WANTED_MODULE)
        show_line(d, finding, EVIDENCE_PYTHON_SAYS, "ModuleNotFoundError: No module named '%s'", lack.module);
    else if (lack.kind == WANTED_NAME)
        show_line(d, finding, EVIDENCE_PYTHON_SAYS, "ImportError: cannot import name '%s' from '%s'", lack.name,
                  lack.module);
    else
        show_line(d, finding, EVIDENCE_PYTHON_SAYS, "AttributeError: module '%s' has no attribute '%s'", lack.module,
                  lack.name);
}

static const struct package *distribution_of(struct diagnosis *d, const char *path)
{
    return path ? packages_distribution(d->plan->packages, path) : NULL;
}

static const struct package *provider_of(struct diagnosis *d, const struct step *step)
{
    if (step->kind == STEP_REFUSAL && !step->module_name)
        return packages_named(d->plan->packages->python, step->name);
    const struct import *module = log_module(&d->run->log, step->name);
    return module ? distribution_of(d, module->file.path) : NULL;
}

/* Its files are not those of the version that it claims to be. */
static bool is_damaged(struct diagnosis *d, const struct package *provider)
{
    vec_each (finding, d->findings) {
        const struct cause *cause = (*finding)->cause;
        if ((*finding)->severity == SEVERITY_ERROR &&
            (cause->code == CODE_PACKAGE_DAMAGED || cause->code == CODE_PACKAGES_COLLIDE) &&
            text_eq(cause_package(cause) ? cause_package(cause)->key : NULL, provider->key))
            return true;
    }
    return false;
}

static const struct requirement *unmet_requirement(struct diagnosis *d, const struct package *importer,
                                                   const struct package *provider)
{
    const struct requirement *asked = package_requirement(d->plan->python, importer, provider->key);
    return asked && !requirement_allows(d->arena, asked, provider->version) ? asked : NULL;
}

/* A test that may be passed over counts only if the package's metadata asks for the same. */
static struct finding *report_refusal(struct diagnosis *d, const struct step *step, const struct package *importer,
                                      const struct package *provider)
{
    const struct requirement *asked = unmet_requirement(d, importer, provider);
    if (step->doubtful && (!asked || text_has(asked->marker, "extra")))
        return NULL;
    struct requirement *tested = arena_new(d->arena, struct requirement);
    if (step->value && requirement_parse(d->arena, step->value, tested))
        asked = tested;
    struct cause cause = CAUSE(package_mismatch, .package = importer, .companion = provider, .requirement = asked);
    struct finding *finding =
        asked ? diagnosis_add(d, cause, SEVERITY_ERROR, "%s needs %s, but %s is installed", label_of(d, importer),
                              requirement_bounds(d->arena, asked), label_of(d, provider))
              : diagnosis_add(d, cause, SEVERITY_ERROR, "%s does not accept %s", label_of(d, importer),
                              label_of(d, provider));
    show_line(d, finding, EVIDENCE_WHEN, "on import, where %s tests the version of %s and stops with an error",
              importer ? importer->name : "the code", provider->name);
    return finding;
}

/* All that one package lacks of another. */
struct pair {
    struct finding *finding;
    names wanted;
};

static void add_step(struct diagnosis *d, struct pair *pair, const struct step *step, const struct package *importer,
                     const struct package *provider)
{
    struct lack lack = step->kind == STEP_REFUSAL ? (struct lack){0} : lack_of(d, step);
    if (lack.kind)
        names_add_once(d->arena, &pair->wanted, full_name(d, lack));
    if (pair->finding)
        return;
    pair->finding = lack.kind ? report_lack(d, importer, provider, lack, SEVERITY_ERROR)
                              : report_refusal(d, step, importer, provider);
    if (!pair->finding)
        return;
    if (lack.kind) {
        show_error(d, pair->finding, lack);
        pair->finding->cause->package_mismatch.requirement = unmet_requirement(d, importer, provider);
    }
    show_step(d, pair->finding, step);
    pair->finding->stops_import = true;
}

/* True if it is Python itself that no longer has the name. */
static bool report_dropped(struct diagnosis *d, const struct step *step, const struct package *importer,
                           struct map *reported)
{
    const char *version = step->symbol ? python_dropped(d->plan->python, step->name, str_of(step->symbol)) : NULL;
    if (!version || !map_add(d->arena, reported, importer ? importer->key : ""))
        return version;
    struct lack lack = lack_of(d, step);
    struct finding *finding = diagnosis_add(d, CAUSE(package_mismatch, .package = importer, .wanted = lack),
                                            SEVERITY_ERROR, "%s needs %s, which was removed in Python %s",
                                            label_of(d, importer), full_name(d, lack), version);
    show_error(d, finding, lack);
    show_step(d, finding, step);
    finding->stops_import = true;
    return true;
}

static bool is_lack(struct diagnosis *d, const struct step *step)
{
    if (step->superseded || step->reachability != REACH_FATAL || d->plan->all_imported)
        return false;
    return step->kind == STEP_REFUSAL ||
           ((step->kind == STEP_NO_SUBMODULE || step->kind == STEP_NO_NAME || step->kind == STEP_NO_ATTRIBUTE) &&
            !map_get(&d->lost_modules, str_of(full_name(d, lack_of(d, step)))));
}

void diagnose_lacks(struct diagnosis *d)
{
    struct map by_packages = {0}, too_old = {0};
    VEC(struct pair *) pairs = {0};
    vec_each (each, d->run->log.steps) {
        const struct step *step = *each;
        if (!is_lack(d, step))
            continue;
        const struct package *provider = provider_of(d, step),
                             *importer = distribution_of(d, step->at.file ? step->at.file->path : NULL);
        if (report_dropped(d, step, importer, &too_old) || !provider || provider == importer || is_damaged(d, provider))
            continue;
        const char *key = text_format(d->arena, "%s %s", importer ? importer->key : "", provider->key);
        struct pair **pair = (struct pair **)map_at(d->arena, &by_packages, str_of(key));
        if (!*pair)
            vec_push(d->arena, &pairs, *pair = arena_new(d->arena, struct pair));
        add_step(d, *pair, step, importer, provider);
    }
    vec_each (pair, pairs) {
        struct finding *finding = (*pair)->finding;
        names more =
            finding ? names_after((*pair)->wanted, finding->cause->package_mismatch.wanted.kind != 0) : (names){0};
        if (more.len)
            show_line(d, finding, EVIDENCE_ALSO, "missing: %s", text_list(d->arena, more, MORE_LIMIT));
    }
}
