/* An application and each of its plug-ins say what they need in a requirements.txt, which no installer has recorded. */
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

/* The directory of the plug-in or the application whose own code makes the import, or NULL. */
static const char *owner_of(const struct remedy *r, const struct step *step)
{
    const struct target *target = r->plan->targets.items;
    const struct job *job = r->machine->launch.job;
    const struct import *importer = step ? step->at.module : NULL;
    if (!target || target->kind != TARGET_SCRIPT || !importer || !importer->file.path || !import_is_users(importer))
        return NULL;
    if (target->plugin && target->plugin->directory && path_below(importer->file.path, target->plugin->directory))
        return target->plugin->directory;
    const char *directory = target_directory(r->fs, target);
    bool is_application = (job && job->for_desktop) || plugin_host_in(r->fs, directory);
    return is_application && !plugin_at(r->fs, importer->file.path) ? directory : NULL;
}

static const char *project_of_requirement(struct arena *arena, const char *text)
{
    const char *key = requirement_key(arena, text);
    return key ? project_of_variant(arena, key) : NULL;
}

/* The module's own package is the better answer if that is known and the file does not name it. */
static bool may_provide(struct arena *arena, names requirements, const char *known)
{
    vec_each (requirement, requirements)
        if (!known || text_eq(project_of_requirement(arena, *requirement), project_of_requirement(arena, known)))
            return true;
    return false;
}

/* Which build of a framework suits the machine is for the adviser to say, and one that is installed must not move. */
static bool hold_frameworks(const struct remedy *r, names *requirements)
{
    names held = list_of(r->arena, "held-by-applications");
    vec_each (requirement, *requirements)
        if (names_has(&held, requirement_key(r->arena, *requirement)))
            return false;
    vec_each (key, held) {
        const struct package *package = packages_named(r->plan->packages->python, *key);
        if (package)
            vec_push(r->arena, requirements, text_format(r->arena, "%s==%s", package->name, package->version));
    }
    return true;
}

bool offer_own_requirements(const struct remedy *r, struct finding *finding, const char *known)
{
    const char *directory = owner_of(r, finding->cause->step);
    names requirements =
        directory ? missing_requirements(r, path_join(r->arena, directory, "requirements.txt")) : (names){0};
    if (!may_provide(r->arena, requirements, known) || !hold_frameworks(r, &requirements))
        return false;
    offer_installation(
        r, finding,
        text_format(r->arena, "install the missing packages from the requirements.txt of %s", path_name(directory)),
        installation_of_wheels(r->plan, requirements, NULL));
    return true;
}
