/* A plug-in says what it needs in a requirements.txt of its own, which no installer has seen. */
#include "install/requirements_file.h"
#include "remedy/offers.h"

/* The name without the words by which a project's variants differ, which overwrite each other's files. */
static const char *project_of_variant(struct arena *arena, const char *key)
{
    names words = names_split(arena, key, "-"), kept = {0};
    vec_each (word, words)
        if (!list_matches(arena, "variant-words", *word))
            vec_push(arena, &kept, *word);
    return names_join(arena, kept, "-");
}

/* What is installed stays: plug-ins ask for versions that suit only themselves, and the application must go on working.
 */
static names missing_requirements(const struct remedy *r, const char *file)
{
    struct requirement_lines wanted = {0};
    struct map installed = {0};
    names missing = {0};
    if (requirements_read(r->fs, &wanted, file))
        return missing;
    vec_each (package, r->plan->packages->python)
        map_add(r->arena, &installed, project_of_variant(r->arena, (*package)->key));
    vec_each (line, wanted.lines) {
        struct requirement requirement;
        if (!text_ends(*line, ".whl") && requirement_parse(r->arena, *line, &requirement) && !requirement.url &&
            marker_holds(r->plan->python, requirement.marker, NULL) == HOLDS &&
            map_add(r->arena, &installed, project_of_variant(r->arena, requirement.key)))
            vec_push(r->arena, &missing, requirement_text(r->arena, &requirement));
    }
    return missing;
}

bool offer_plugin_requirements(const struct remedy *r, struct finding *finding)
{
    const struct plugin *plugin = r->plan->targets.len ? r->plan->targets.items[0].plugin : NULL;
    const struct import *importer = finding->cause->step ? finding->cause->step->at.module : NULL;
    if (!plugin || !plugin->folder || !importer || !importer->file.path ||
        !path_below(importer->file.path, plugin->folder))
        return false;
    names requirements = missing_requirements(r, path_join(r->arena, plugin->folder, "requirements.txt"));
    if (!requirements.len)
        return false;
    vec_each (name, plugin->first) {
        const struct package *held = packages_named(r->plan->packages->python, package_key(r->arena, *name));
        if (held)
            vec_push(r->arena, &requirements, text_format(r->arena, "%s==%s", held->name, held->version));
    }
    offer_installation(
        r, finding,
        text_format(r->arena, "install the missing packages from the requirements.txt of %s", plugin->label),
        installation_of_wheels(r->plan, requirements, NULL));
    return true;
}
