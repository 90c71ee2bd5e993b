/* The packages that move with a framework, and the index that they come from. */
#include "install/commands.h"

static const struct row *member_row(const struct plan *plan, const char *project, const char *version,
                                    const char *member)
{
    const struct row *found = NULL;
    vec_each (row, *machine_table(plan->machine, "family"))
        if (text_eq(row_get(row, "project"), project) && text_eq(row_get(row, "member"), member) &&
            version_compare(row_get(row, "from"), version) <= 0)
            found = row;
    return found;
}

const char *family_requirement(const struct plan *plan, const char *project, const char *version,
                               const struct package *member)
{
    struct arena *arena = plan->machine->arena;
    const struct row *row = member_row(plan, project, version, member->key);
    const char *wanted = row ? row_get(row, "version") : NULL, *variant = strchr(version, '+');
    if (!wanted)
        return row ? member->key : NULL;
    struct release installed = release_parse(arena, str_of(member->version));
    struct clause also;
    if (row_get(row, "also") && clause_parse(arena, str_of(row_get(row, "also")), &also) &&
        clause_allows(&also, &installed))
        wanted = member->version;
    return text_format(arena, "%s==%s%s", member->key,
                       release_public(arena, text_eq(wanted, "same") ? version : wanted),
                       variant && text_eq(row_get(row, "variants"), "yes") ? variant : "");
}

names family_requirements(const struct plan *plan, const char *project, const char *version)
{
    names requirements = {0};
    vec_each (package, plan->packages->python) {
        const char *requirement = family_requirement(plan, project, version, *package);
        if (requirement)
            names_add_once(plan->machine->arena, &requirements, requirement);
    }
    return requirements;
}

const char *variant_index(struct machine *machine, const char *project, const char *variant)
{
    const struct row *index = table_match(machine_table(machine, "indexes"), "project", project);
    return index ? path_join(machine->arena, row_get(index, "address"), variant) : NULL;
}

/* A build from a checkout has `git` in its variant. */
const char *own_index(struct machine *machine, const char *key, const char *version)
{
    const char *variant = strchr(version, '+');
    vec_each (index, *machine_table(machine, "indexes")) {
        names patterns = names_words(machine->arena, row_get(index, "variants"));
        vec_each (pattern, patterns)
            if (variant && text_among(key, row_get(index, "packages")) && text_matches(variant + 1, *pattern) &&
                !strchr(variant, 'g'))
                return variant_index(machine, row_get(index, "project"), variant + 1);
    }
    return NULL;
}

const char *index_name(struct machine *machine, const char *address)
{
    vec_each (index, *machine_table(machine, "indexes"))
        if (text_starts(address, row_get(index, "address")))
            return text_format(machine->arena, "%s-%s", row_get(index, "name"), path_name(address));
    return path_name(address);
}
