/* Between Python's names and requirements and conda's. */
#include "install/backend.h"

const char *package_order_key(struct arena *arena, const struct package *package)
{
    return package->build ? text_format(arena, CONDA_KEY "%s", package->key) : package->key;
}

const struct package *package_of_order_key(const struct plan *plan, const char *key)
{
    if (text_starts(key, CONDA_KEY))
        return packages_named(plan->packages->conda, key + strlen(CONDA_KEY));
    const struct package *package = packages_named(plan->packages->python, key);
    return package || !plan->python->conda ? package : packages_named(plan->packages->conda, key);
}

const struct package *as_conda_knows(const struct plan *plan, const struct package *package)
{
    const struct package *known = package->build ? package : packages_holder(plan->packages, (struct package *)package);
    if (!known || !known->build)
        known = packages_owner(plan->packages, path_join(plan->machine->arena, package->record, "METADATA"));
    if (!known || !known->build)
        known = packages_named(plan->packages->conda, package->key);
    return known ? known : package;
}

/* conda has neither `===` nor local versions. */
const char *conda_spec_of(struct arena *arena, const char *name, const struct requirement *requirement)
{
    names clauses = {0};
    vec_each (clause, requirement->clauses) {
        struct str text = str_of(text_replace(arena, clause_text(arena, clause), "===", "=="));
        vec_push(arena, &clauses, text_copy(arena, str_cut(&text, '+')));
    }
    return text_format(arena, "%s%s", name, names_join(arena, clauses, ","));
}

const char *conda_spec_name(struct arena *arena, const char *spec)
{
    spec = text_has(spec, "::") ? strstr(spec, "::") + 2 : spec;
    return text_copy(arena, (struct str){spec, strcspn(spec, "=<>!~[ ")});
}

static bool clause_holds(struct arena *arena, const char *text, const char *version)
{
    size_t signs = strspn(text, "=<>!~");
    const char *sign = text_copy(arena, (struct str){text, signs}), *value = text + signs;
    bool series = text_eq(sign, "=") || (text_ends(value, "*") && (!signs || text_among(sign, "== !=")));
    struct str bare = str_of(value);
    while (str_ends(bare, "*") || str_ends(bare, "."))
        bare.len--;
    struct release release = release_parse(arena, str_of(version));
    struct clause clause;
    text = text_format(arena, "%s%.*s%s", signs > 1 || *sign == '<' || *sign == '>' ? sign : "==", STR_ARG(bare),
                       series ? ".*" : "");
    return !release.numbers.len || !clause_parse(arena, str_of(text), &clause) || clause_allows(&clause, &release);
}

bool conda_spec_allows(struct arena *arena, const char *spec, const char *version, const char *build)
{
    names words = names_words(arena, spec), choices = names_split(arena, words.len > 1 ? words.items[1] : "*", "|");
    if (words.len > 2 && build && !text_matches(build, words.items[2]))
        return false;
    vec_each (choice, choices) {
        names clauses = names_split(arena, *choice, ",");
        bool all = true;
        vec_each (clause, clauses)
            all &= clause_holds(arena, *clause, version);
        if (all)
            return true;
    }
    return false;
}

/* A package that is new comes from conda if one of conda's requires it. */
static bool is_wanted_by_conda(const struct plan *plan, const char *key)
{
    vec_each (package, plan->packages->python) {
        requirement_list requirements = package_requirements(plan->machine->fs, *package);
        vec_each (requirement, requirements)
            if (text_eq(requirement->key, key) && marker_holds(plan->python, requirement->marker, NULL) == HOLDS &&
                is_from_conda(plan, *package))
                return true;
    }
    return false;
}

static void split_requirement(const struct plan *plan, const char *text, bool may_be_new, names *conda, names *wheels)
{
    struct arena *arena = plan->machine->arena;
    struct requirement wanted;
    /* A local version names a wheel. */
    if (!requirement_parse(arena, text, &wanted) || wanted.url || strchr(requirement_bounds(arena, &wanted), '+')) {
        vec_push(arena, wheels, text);
        return;
    }
    const struct package *package = packages_named(plan->packages->python, wanted.key);
    if (package ? !is_from_conda(plan, package) : !may_be_new || !is_wanted_by_conda(plan, wanted.key)) {
        vec_push(arena, wheels, text);
    } else if (marker_holds(plan->python, wanted.marker, NULL) != HOLDS_NOT) {
        vec_push(arena, conda,
                 conda_spec_of(arena, package ? as_conda_knows(plan, package)->name : wanted.key, &wanted));
        if (wanted.extras.len && package)
            vec_push(arena, wheels, text);
    }
}

static void split_keys(const struct plan *plan, names keys, names *conda, names *wheels)
{
    vec_each (key, keys) {
        const struct package *package = package_of_order_key(plan, *key);
        if (is_from_conda(plan, package))
            names_add_once(plan->machine->arena, conda, as_conda_knows(plan, package)->name);
        else
            vec_push(plan->machine->arena, wheels, *key);
    }
}

struct split_order conda_split(const struct plan *plan, const struct order *order)
{
    struct arena *arena = plan->machine->arena;
    struct split_order parts = {.conda = {.conda_requirements = order->conda_requirements,
                                          .new_conda_environment = order->new_conda_environment},
                                .wheels = *order};
    parts.wheels.conda_requirements = (names){0};
    names_extend(arena, &parts.conda.requirements, order->conda_requirements);
    if (!plan->python || !plan->python->conda)
        return parts;
    parts.wheels.requirements = parts.wheels.removals = parts.wheels.reinstalls = (names){0};
    names unused = {0};
    vec_each (text, order->requirements)
        split_requirement(plan, *text, true, &parts.conda.requirements, &parts.wheels.requirements);
    vec_each (text, order->constraints)
        split_requirement(plan, *text, false, &parts.conda.constraints, &unused);
    split_keys(plan, order->removals, &parts.conda.removals, &parts.wheels.removals);
    split_keys(plan, order->reinstalls, &parts.conda.reinstalls, &parts.wheels.reinstalls);
    return parts;
}

move_list conda_python_moves(const struct plan *plan, move_list moves)
{
    struct arena *arena = plan->machine->arena;
    move_list renamed = {0};
    vec_each (move, moves) {
        const struct package *old =
            move->by_conda && move->from ? packages_named(plan->packages->conda, package_key(arena, move->key)) : NULL;
        names held = old ? conda_record(plan->machine->fs, old)->distributions : names_of(arena, move->key);
        vec_each (title, held) {
            struct move copy = *move;
            copy.key = package_key(arena, old ? text_copy(arena, (struct str){*title, strcspn(*title, "-")}) : *title);
            vec_push(arena, &renamed, copy);
        }
    }
    return renamed;
}
