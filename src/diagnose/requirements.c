/* package-mismatch and module-missing, where one package does not have what it asks for of another. */
#include "diagnose/family.h"

static struct finding *report_unmet(struct diagnosis *d, const struct unmet *unmet, enum severity severity)
{
    const struct package *by = unmet->by, *installed = unmet->installed;
    const char *pinned = requirement_version(unmet->requirement, COMPARE_EQUAL);
    struct cause cause =
        CAUSE(package_mismatch, .package = by, .companion = installed, .requirement = unmet->requirement);
    return diagnosis_add(d, cause, severity, "%s %s needs %s, but %s %s is installed", by->name, by->version,
                         pinned ? text_format(d->arena, "%s %s", installed->name, pinned)
                                : requirement_bounds(d->arena, unmet->requirement),
                         installed->name, installed->version);
}

static bool links(struct diagnosis *d, const struct object *object, const struct package *package)
{
    object_list tree = process_tree(d->run->process, (struct object *)object);
    for (size_t i = 1; i < tree.len && i < SUSPECT_LIMIT; i++)
        if (text_has(tree.items[i]->image->file->path, "-packages/") &&
            packages_distribution(d->plan->packages, tree.items[i]->image->file->path) == package)
            return true;
    return false;
}

static const struct package *package_of(struct diagnosis *d, const struct load_problem *problem)
{
    return packages_distribution(d->plan->packages, problem->failure->object->image->file->path);
}

/* An error even where the failure is caught: such a package then stops at the first operator that it lacks. */
bool diagnose_strain(struct diagnosis *d, load_problem_list problems)
{
    const struct load_problem *first = problems.items[0];
    vec_each (unmet, d->run->log.stack.unmet) {
        if (!unmet->installed || unmet->by != package_of(d, first) ||
            !links(d, first->failure->object, unmet->installed))
            continue;
        load_problem_list all = {0};
        vec_each (problem, d->problems)
            if (load_problem_is_open_symbol(*problem) && package_of(d, *problem) == unmet->by)
                vec_push(d->arena, &all, *problem);
        struct finding *finding = report_unmet(d, unmet, SEVERITY_ERROR);
        finding_claim(d, finding, all);
        finding->doubtful |= first->step->reachability != REACH_FATAL;
        return true;
    }
    return false;
}

static bool is_accounted_for(struct diagnosis *d, const struct unmet *unmet)
{
    vec_each (finding, d->findings) {
        const struct cause *cause = (*finding)->cause;
        if ((*finding)->severity == SEVERITY_NOTE)
            continue;
        if (cause->code == CODE_PACKAGE_MISMATCH
                ? cause->package_mismatch.package == unmet->by && cause->package_mismatch.companion == unmet->installed
            : cause->code == CODE_SYMBOL_MISSING
                ? cause->symbol_missing.provider == unmet->installed
                : cause->code == CODE_PACKAGES_COLLIDE && cause_package(cause) == unmet->installed)
            return true;
    }
    return false;
}

static bool has_native_code(struct diagnosis *d, const struct package *package)
{
    const struct layer *layer = map_get(&d->run->log.stack.by_record, str_of(package->record));
    return layer->natives.len;
}

/* The records of the distributions that the import surely reaches. */
static struct map reached_packages(struct diagnosis *d)
{
    struct map reached = {0};
    vec_each (each, d->run->log.imports) {
        const struct import *module = *each;
        const char *dot = strrchr(module->name, '.');
        const struct import *parent =
            dot ? map_get(&d->run->log.modules, (struct str){module->name, (size_t)(dot - module->name)}) : NULL;
        if (!module->reached || module->in_stdlib || module->at_startup || !module->file.path ||
            (parent && parent->file.kind != MODULE_NAMESPACE))
            continue;
        const struct package *package = packages_distribution(d->plan->packages, module->file.path);
        if (package)
            map_add(d->arena, &reached, package->record);
    }
    return reached;
}

/* Pure Python code does no harm unless both packages are imported. */
static bool matters(struct diagnosis *d, const struct unmet *unmet, const struct map *reached)
{
    return has_native_code(d, unmet->installed) ||
           (map_get(reached, str_of(unmet->installed->record)) && map_get(reached, str_of(unmet->by->record)));
}

static void check_versions(struct diagnosis *d)
{
    struct map findings = {0}, reached = reached_packages(d);
    vec_each (unmet, d->run->log.stack.unmet) {
        if (!unmet->installed || !matters(d, unmet, &reached) || is_accounted_for(d, unmet))
            continue;
        struct finding **finding = (struct finding **)map_at(d->arena, &findings, str_of(unmet->installed->record));
        if (*finding) {
            show_line(d, *finding, EVIDENCE_ALSO, "%s %s needs %s", unmet->by->name, unmet->by->version,
                      requirement_bounds(d->arena, unmet->requirement));
            continue;
        }
        *finding = report_unmet(d, unmet, SEVERITY_WARNING);
        (*finding)->doubtful = true;
        show_file_briefly(d, *finding, EVIDENCE_ASKED_IN, path_join(d->arena, unmet->by->record, "METADATA"));
    }
}

/* The name under which the file would import a distribution, if its data holds one that Python cannot find. */
static const char *names_absent_module(struct diagnosis *d, const struct image *image, const char *key)
{
    names modules = names_of(d->arena, text_replace(d->arena, key, "-", "_"));
    vec_each (row, *machine_table(d->machine, "modules"))
        if (text_eq(row_get(row, "requirement"), key))
            vec_push(d->arena, &modules, row_get(row, "module"));
    vec_each (module, modules) {
        struct module_file file = finder_find(d->plan->python, d->plan->python->path, str_of(*module));
        names strings = file.path || file.directories.len ? (names){0} : image_strings(d->arena, image, *module);
        vec_each (string, strings)
            if (strchr(".", (*string)[strlen(*module)]))
                return *module;
    }
    return NULL;
}

/* Native code imports unseen. That it names what its own package requires is as near as files come to showing it. */
static const struct step *native_importer(struct diagnosis *d, const struct unmet *unmet, const char **module)
{
    vec_each (step, d->run->log.loads)
        if ((*step)->kind == STEP_EXTENSION && (*step)->reachability == REACH_FATAL && (*step)->source != STEP_LISTED &&
            (*step)->image && !d->plan->all_imported &&
            packages_distribution(d->plan->packages, (*step)->image->file->path) == unmet->by &&
            (*module = names_absent_module(d, (*step)->image, unmet->requirement->key)))
            return *step;
    return NULL;
}

/* Another distribution may provide the same module, so an absent one matters only where its import would fail. */
static void check_absences(struct diagnosis *d)
{
    struct map wanted = {0};
    vec_each (step, d->run->log.steps)
        if ((*step)->kind == STEP_NO_MODULE && (*step)->reachability != REACH_CAUGHT &&
            (!(*step)->superseded || (*step)->reachability != REACH_FATAL)) {
            const char *holder =
                row_get(table_match(machine_table(d->machine, "modules"), "module", (*step)->name), "requirement");
            struct step **known = (struct step **)map_at(
                d->arena, &wanted, str_of(package_key(d->arena, holder ? holder : (*step)->name)));
            *known = *known && (*known)->reachability <= (*step)->reachability ? *known : *step;
        }
    struct map seen = {0};
    vec_each (finding, d->findings)
        if ((*finding)->code == CODE_MODULE_MISSING && (*finding)->severity != SEVERITY_NOTE)
            map_add(d->arena, &seen, package_key(d->arena, (*finding)->cause->module_missing.name));
    vec_each (unmet, d->run->log.stack.unmet) {
        const struct step *step = map_get(&wanted, str_of(unmet->requirement->key));
        if (unmet->installed || (step && step->reachability == REACH_FATAL) ||
            map_get(&seen, str_of(unmet->requirement->key)))
            continue;
        const char *module = step ? step->name : NULL;
        step = step && !unmet->of_packager ? step : native_importer(d, unmet, &module);
        if (!step && unmet->of_packager)
            continue;
        map_add(d->arena, &seen, unmet->requirement->key);
        struct finding *finding = diagnosis_add(
            d, CAUSE(module_missing, .name = module ? module : unmet->requirement->name, .importer = unmet->by),
            step ? SEVERITY_WARNING : SEVERITY_NOTE, "%s %s needs %s, which is not installed", unmet->by->name,
            unmet->by->version, unmet->requirement->name);
        finding->doubtful = true;
        if (step)
            show_step(d, finding, step);
    }
}

static void check_limit(struct diagnosis *d, const struct limit *limit)
{
    struct unmet unmet = {packages_named(d->plan->packages->python, limit->demand.by->key),
                          packages_named(d->plan->packages->python, limit->demand.requirement.key),
                          &limit->demand.requirement};
    if (!unmet.installed || requirement_allows(d->arena, unmet.requirement, unmet.installed->version))
        return;
    vec_each (each, d->run->log.imports) {
        const struct import *module = *each;
        if (!text_eq(module->name, limit->module) || !module->file.path ||
            packages_distribution(d->plan->packages, module->file.path) != unmet.by)
            continue;
        bool fatal =
            !d->plan->all_imported && (text_starts(limit->says, "ImportError") ? module->needed : module->reached);
        struct finding *finding = report_unmet(d, &unmet, fatal ? SEVERITY_ERROR : SEVERITY_WARNING);
        show_line(d, finding, fatal ? EVIDENCE_PYTHON_SAYS : EVIDENCE_MAY_SAY, "%s",
                  text_replace(d->arena, limit->says, "{version}", unmet.installed->version));
        show_line(d, finding, EVIDENCE_WHEN, "%s is imported. It does not declare this limit, so installers ignore it",
                  module->name);
        finding->stops_import = fatal;
        finding->doubtful = !fatal;
        return;
    }
}

void diagnose_requirements(struct diagnosis *d)
{
    limit_list limits = d->plan->packages ? frameworks_limits(d->plan) : (limit_list){0};
    vec_each (limit, limits)
        check_limit(d, limit);
    if (!d->run->log.stack.unmet.len)
        return;
    check_versions(d);
    check_absences(d);
}
