/* Remedies for a module that Python does not find, or finds in the wrong place. */
#include "packages/origins.h"
#include "remedy/offers.h"

static names unmet_requirements(const struct remedy *r, const struct package *package)
{
    names unmet = {0};
    requirement_list all = package_requirements(r->fs, package);
    vec_each (requirement, all)
        if (!requirement->url && marker_holds(r->plan->python, requirement->marker, NULL) == HOLDS &&
            !packages_named(r->plan->packages->python, requirement->key))
            vec_push(r->arena, &unmet, requirement_text(r->arena, requirement));
    return unmet;
}

/* An installed package that asks for a distribution of the module's name, if only under an extra, vouches for it. */
static const char *vouched_for(const struct remedy *r, const char *module)
{
    const char *key = package_key(r->arena, module);
    if (packages_named(r->plan->packages->python, key))
        return NULL;
    vec_each (package, r->plan->packages->python) {
        const struct requirement *asked = package_requirement(r->plan->python, *package, key);
        if (asked && !asked->url && is_from_index(r->plan, *package))
            return asked->name;
    }
    return NULL;
}

/* A later version of the importer may declare it, or do without it. */
static void offer_unknown_module(const struct remedy *r, struct finding *finding, const char *module)
{
    if (finding->severity == SEVERITY_ERROR)
        offer_search(r, finding);
    offer(r, finding, text_format(r->arena, "install the package that provides %s for this Python", module), NULL);
}

/* The planner chooses a build where some code imports it. */
static void offer_framework(const struct remedy *r, struct finding *finding, const char *module)
{
    if (finding->severity == SEVERITY_ERROR && finding->cause->step && finding->cause->step->at.file)
        offer_search(r, finding);
    offer(r, finding, "see which version suits this machine",
          text_format(r->arena, "whyload advise %s%s", module, r->machine_options));
}

static const char *known_requirement(const struct remedy *r, const struct framework *framework, const char *module)
{
    const char *own = framework ? package_to_install(r->plan, framework) : NULL;
    return own ? own : row_get(table_match(machine_table(r->machine, "modules"), "module", module), "requirement");
}

static void offer_path_file_line(const struct remedy *r, struct finding *finding, const char *directory)
{
    const char *line = text_ends(directory, "/site-packages") ? "import site" : fs_spelt(r->fs, directory);
    offer(r, finding,
          text_format(r->arena, "add the line `%s` to %s", line,
                      fs_spelt(r->fs, windows_python_path_file(r->plan->python))),
          NULL);
    advise_against(r, finding, "setting PYTHONPATH: this Python ignores it");
}

static void offer_later_python(const struct remedy *r, struct finding *finding, const char *version)
{
    if (finding->cause->module_missing.importer)
        offer_search(r, finding);
    offer(r, finding, text_format(r->arena, "make a new environment with Python %s or later", version), NULL);
    advise_against(r, finding, "asking pip for it: the module is a part of Python itself");
}

/* A module's name is no safe guess at a package's: installing the wrong one runs a stranger's code. */
void remedy_module_missing(const struct remedy *r, struct finding *finding, const struct missing_module *cause)
{
    const char *module = cause->name;
    const struct framework *framework = framework_named(r->machine, module);
    const struct requirement *declared =
        package_requirement(r->plan->python, cause->importer, package_key(r->arena, module));
    /* The index's namesake is not what was asked for by address. */
    const char *requirement = !declared       ? known_requirement(r, framework, module)
                              : declared->url ? NULL
                                              : requirement_text(r->arena, declared);
    if (cause->standard) {
        offer_standard_module(r, finding, module);
        return;
    }
    if (cause->unlisted) {
        offer_path_file_line(r, finding, cause->unlisted);
        return;
    }
    if (python_needed_for(r->plan->python, module)) {
        offer_later_python(r, finding, python_needed_for(r->plan->python, module));
        return;
    }
    if ((offer_own_requirements(r, finding, requirement) && !requirement) || offer_provider(r, finding))
        return;
    if (cause->meant && finding->cause->step->at.file)
        offer(r, finding, text_format(r->arena, "if %s was meant, import that", cause->meant), NULL);
    else if (cause->meant)
        offer(r, finding, text_format(r->arena, "if %s was meant, check that", cause->meant),
              text_format(r->arena, "whyload %s --python %s", cause->meant,
                          shell_word(r->plan, r->plan->python->executable)));
    /* What a package or an application lacks is for its own Python to get. */
    if (cause->other_python && !cause->importer && !(r->machine->launch.job && r->machine->launch.job->for_desktop))
        offer(r, finding, "use the Python that has it", shell_word(r->plan, cause->other_python));
    names unmet = requirement || declared ? (names){0} : unmet_requirements(r, cause->importer);
    if (!requirement && !declared && !unmet.len && cause->importer)
        requirement = vouched_for(r, module);
    if (framework && framework->project && !declared)
        offer_framework(r, finding, module);
    else if (requirement)
        offer_installation(
            r, finding,
            cause->importer
                ? text_format(r->arena, "install it for this Python, since %s imports it", cause->importer->name)
                : "install it for this Python",
            installation_like(r->plan, declared ? cause->importer : NULL, names_of(r->arena, requirement), NULL));
    else if (unmet.len)
        offer_installation(r, finding,
                           text_format(r->arena, "install what %s requires and lacks", cause->importer->name),
                           installation_of_wheels(r->plan, unmet, NULL));
    else if (declared)
        offer(r, finding,
              text_format(r->arena, "install %s from the address that %s gives for it", declared->name,
                          fs_spelt(r->fs, path_join(r->arena, cause->importer->record, "METADATA"))),
              NULL);
    else if (framework && framework->distributions.len)
        offer(r, finding,
              text_format(r->arena, "if %s is meant, install a build that suits this machine", framework->title),
              text_format(r->arena, "whyload install %s%s", shell_word(r->plan, framework->distributions.items[0]),
                          r->machine_options));
    else if (cause->importer)
        offer_unknown_module(r, finding, module);
    else
        offer(r, finding,
              text_format(r->arena, "check the spelling, then install the package that provides %s for this Python",
                          module),
              NULL);
}

void remedy_module_shadowed(const struct remedy *r, struct finding *finding, const struct hidden_module *cause)
{
    enum route route = cause->route;
    if (route == ROUTE_PYTHONPATH)
        offer(r, finding, "take its directory off PYTHONPATH",
              shell_set(r->plan, "PYTHONPATH", variable_without(r->plan, "PYTHONPATH", cause->entry)));
    else if (route == ROUTE_USER_SITE)
        offer(r, finding, "have Python leave the user's own packages out", shell_set(r->plan, "PYTHONNOUSERSITE", "1"));
    else
        offer(r, finding,
              text_format(r->arena, "rename %s, or start Python from another directory", fs_spelt(r->fs, cause->path)),
              NULL);
    vec_last(finding->fixes).verified = finding->severity == SEVERITY_ERROR && route != ROUTE_PYTHONPATH;
}

bool offer_python_again(const struct remedy *r, struct finding *finding, const char *path)
{
    const struct python *python = r->plan->python;
    if (!python || !python_in_stdlib(python, path))
        return false;
    offer(
        r, finding,
        text_format(r->arena, "install Python %s again, in %s", python->version, fs_spelt(r->fs, python->base_prefix)),
        NULL);
    return true;
}
