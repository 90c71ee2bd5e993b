/* package-mismatch: native code that was built for another release of its companion. */
#include "diagnose/family.h"

static bool already_reported(struct diagnosis *d, const struct package *package)
{
    vec_each (finding, d->findings)
        if (cause_package((*finding)->cause) == package && (*finding)->severity == SEVERITY_ERROR)
            return true;
    return false;
}

/* A framework has no stable interface for extensions, so those that pin one release mean it. */
static const char *pinned_release(struct diagnosis *d, const struct package *package, const struct build *build)
{
    const struct requirement *asked = package_requirement(d->plan->python, package, build->framework->project);
    const char *pinned = asked ? requirement_version(asked, COMPARE_EQUAL) : NULL;
    return pinned ? release_public(d->arena, pinned) : NULL;
}

/* The package of an extension that links the framework and is not a part of it. */
static struct package *companion_of(struct diagnosis *d, const struct step *step, const struct build *build,
                                    names linked)
{
    const struct object *object = step->load->need.to;
    if (!object || step->mark.later || step->superseded ||
        (step->reachability == REACH_DEFERRED && step->source != STEP_LISTED) ||
        run_build_of(d->run, object->path) == build)
        return NULL;
    vec_each (need, object->needs)
        vec_each (start, linked)
            if (text_starts((*need)->name, *start))
                return packages_distribution(d->plan->packages, fs_real_directory(d->fs, object->path));
    return NULL;
}

static void check_companions(struct diagnosis *d, struct build *build)
{
    const char *module = build->framework->module;
    names linked = names_words(d->arena, build->framework->linked);
    struct map seen = {0};
    vec_each (each, d->run->log.loads) {
        const struct step *step = *each;
        struct package *package = companion_of(d, step, build, linked);
        if (!package || !map_add(d->arena, &seen, package->record) || already_reported(d, package))
            continue;
        const char *pinned = pinned_release(d, package, build), *toolkit = toolkit_linked(d->plan, step->name);
        bool other_release = pinned && version_compare_series(build->version, version_head(d->arena, pinned, 2));
        if (!other_release &&
            !(toolkit && build->toolkit && version_field(toolkit, 0) != version_field(build->toolkit, 0)))
            continue;
        /* Its own loader swallows the failure, and the import then stops at the first missing operator. */
        bool broken = step->failed && other_release && (!step->at.module || step->at.module->reached);
        struct finding *finding =
            diagnosis_add(d, CAUSE(package_mismatch, .package = package, .companion = build->package),
                          broken ? SEVERITY_ERROR : SEVERITY_WARNING,
                          "%s %s was built for %s %s, but %s %s is installed", package->name, package->version,
                          other_release ? module : d->run->vendor->toolkit, other_release ? pinned : toolkit, module,
                          other_release ? build->version
                                        : text_format(d->arena, "for %s %s", d->run->vendor->toolkit, build->toolkit));
        finding->doubtful = true;
        if (step->failed)
            show_line(d, finding, EVIDENCE_FAILS_WITH, "%s", load_error(step->load)->message);
        show_file_briefly(d, finding, EVIDENCE_FILE, step->name);
        finding->cause->build = build;
    }
}

static void report_interface(struct diagnosis *d, const struct interface *interface, const struct package *provider,
                             const struct step *step, const struct object *object)
{
    const char *path = object->image->file->path;
    struct package *package = packages_distribution(d->plan->packages, path);
    const struct requirement *asked = package_requirement(d->plan->python, package, interface->key);
    /* A library may ask for the interface late, and only warn. One that requires the package is of no use without it,
     * unless its importer is ready to do without the extension. */
    bool sure = step->reachability == REACH_FATAL && step->module_name && object == step->load->need.to;
    bool spared = step->reachability == REACH_CAUGHT && step->module_name && object == step->load->need.to;
    bool needed = !spared && asked && !text_has(asked->marker, "extra") &&
                  map_get(&d->run->log.stack.by_record, str_of(package->record));
    struct finding *finding = diagnosis_add(
        d, CAUSE(package_mismatch, package, provider, interface), sure || needed ? SEVERITY_ERROR : SEVERITY_WARNING,
        "%s was built for %s %ld, but %s %s is installed", owner_label(d->plan, path), interface->title,
        interface->major - 1, interface->title, provider->version);
    show_line(d, finding, EVIDENCE_PYTHON_SAYS, "%s",
              text_replace(d->arena, interface_error(interface, object->image), "{version}", provider->version));
    show_file_briefly(d, finding, EVIDENCE_FILE, path);
    show_step(d, finding, step);
    finding->stops_import = sure;
    finding->doubtful = !sure;
}

/* Such a library is most of its extension. */
static bool is_extension_core(const struct step *step, const struct object *object)
{
    return step->reachability == REACH_FATAL && step->module_name && object->first_need->from == step->load->need.to &&
           text_has(path_name(object->path), "python");
}

/* One file that uses the interface speaks for its package, whose files are built together. */
static void check_objects(struct diagnosis *d, const struct interface *interface, const struct package *provider,
                          const struct step *step, struct map *settled)
{
    vec_each (each, step->load->tree) {
        const struct object *object = *each;
        const char *path = object->image->file->path;
        bool own = object == step->load->need.to && step->module_name && step->reachability != REACH_DEFERRED;
        if (object->load != step->load || python_in_stdlib(d->plan->python, path) ||
            !(own || text_has(path, "-packages/")))
            continue;
        const struct package *package = packages_distribution(d->plan->packages, path);
        if (package == provider || map_get(settled, str_of(package ? package->record : path)) ||
            (!own && !is_extension_core(step, object) &&
             !package_requirement(d->plan->python, package, interface->key)))
            continue;
        enum abi_version abi_version = interface_abi_version(interface, object->image);
        if (abi_version)
            map_add(d->arena, settled, package ? package->record : path);
        if (abi_version == ABI_VERSION_OLD)
            report_interface(d, interface, provider, step, object);
    }
}

static void check_interface(struct diagnosis *d, const struct interface *interface, const struct package *provider)
{
    struct map settled = {0};
    for (enum reachability reachability = REACH_FATAL; reachability <= REACH_DEFERRED; reachability++)
        vec_each (step, d->run->log.loads)
            if ((*step)->reachability == reachability &&
                (reachability != REACH_DEFERRED || (*step)->source == STEP_LISTED))
                check_objects(d, interface, provider, *step, &settled);
}

static bool is_reported_missing(struct diagnosis *d, const char *module)
{
    vec_each (step, d->run->log.steps)
        if ((*step)->kind == STEP_NO_MODULE && (*step)->reachability == REACH_FATAL && text_eq((*step)->name, module))
            return true;
    return false;
}

/* An extension takes the interface by importing its provider, nearly always as it starts. */
static void check_absent_provider(struct diagnosis *d, const struct interface *interface)
{
    const struct python *python = d->plan->python;
    if (d->plan->all_imported || log_module(&d->run->log, interface->key) ||
        finder_find(python, python->path, str_of(interface->key)).path || is_reported_missing(d, interface->key))
        return;
    vec_each (each, d->run->log.loads) {
        const struct step *step = *each;
        if (step->reachability != REACH_FATAL || !step->module_name || !step->image || step->failed ||
            (step->replay && step->replay->worked) || python_in_stdlib(python, step->name))
            continue;
        const struct package *package = packages_distribution(d->plan->packages, step->name);
        const struct requirement *asked = package_requirement(python, package, interface->key);
        if ((asked && text_has(asked->marker, "extra")) || !interface_abi_version(interface, step->image))
            continue;
        /* A package that does not ask for it may take it only when it is given an array. */
        bool sure = asked || (!package && str_has(bytes_str(image_constants(step->image)), "failed to import"));
        struct finding *finding =
            diagnosis_add(d, CAUSE(module_missing, .name = interface->key, .importer = package),
                          sure ? SEVERITY_ERROR : SEVERITY_WARNING, "%s needs %s, which is not installed",
                          owner_label(d->plan, step->name), interface->title);
        show_line(d, finding, sure ? EVIDENCE_PYTHON_SAYS : EVIDENCE_MAY_SAY,
                  "ModuleNotFoundError: No module named '%s'", interface->key);
        show_file_briefly(d, finding, EVIDENCE_NEEDED_BY, step->name);
        show_step(d, finding, step);
        finding->stops_import = sure;
        finding->doubtful = !sure;
        return;
    }
}

void diagnose_mismatches(struct diagnosis *d)
{
    if (d->plan->no_symbols)
        return;
    vec_each (build, d->run->builds)
        if ((*build)->framework->linked && (*build)->version)
            check_companions(d, *build);
    interface_list interfaces = d->plan->packages ? frameworks_interfaces(d->machine) : (interface_list){0};
    vec_each (interface, interfaces) {
        const struct package *provider = packages_named(d->plan->packages->python, interface->key);
        if (provider && version_field(provider->version, 0) >= interface->major)
            check_interface(d, interface, provider);
        else if (!provider)
            check_absent_provider(d, interface);
    }
}
