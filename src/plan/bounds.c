#include "plan/bounds.h"

#include "packages/framework.h"

/* Below zero for a floor, above it for a ceiling. */
static int side_of(const struct clause *clause)
{
    enum comparator c = clause->comparator;
    return (c == COMPARE_BELOW || c == COMPARE_AT_MOST) - (c == COMPARE_ABOVE || c == COMPARE_AT_LEAST);
}

static bool implies(struct arena *arena, const struct clause *strong, const struct clause *weak)
{
    if (strong->comparator == COMPARE_EQUAL && !strong->wildcard)
        return clause_allows(weak, &strong->release);
    if (side_of(strong) && side_of(strong) == side_of(weak) && clause_allows(weak, &strong->release))
        return true;
    if (side_of(strong) && weak->comparator == COMPARE_UNEQUAL && !weak->wildcard)
        return !clause_allows(strong, &weak->release);
    if (side_of(strong) && strong->comparator == weak->comparator)
        return !release_compare(&strong->release, &weak->release);
    return text_eq(clause_text(arena, strong), clause_text(arena, weak));
}

static void add_clause(struct arena *arena, struct requirement *bounds, const struct clause *clause)
{
    struct requirement before = *bounds;
    vec_each (known, before.clauses)
        if (implies(arena, known, clause))
            return;
    bounds->clauses.len = bounds->clauses.cap = 0;
    vec_each (known, before.clauses)
        if (!implies(arena, clause, known))
            vec_push(arena, &bounds->clauses, *known);
    vec_push(arena, &bounds->clauses, *clause);
}

void bounds_narrow(struct arena *arena, struct requirement *bounds, const struct requirement *more)
{
    vec_each (clause, more->clauses)
        add_clause(arena, bounds, clause);
}

/* Every range that the clauses leave open begins at zero, at a version that one of them names, or just above one. */
bool bounds_can_hold(struct arena *arena, const struct requirement *bounds)
{
    names trials = names_words(arena, "0 0.0.0.0.1");
    vec_each (clause, bounds->clauses) {
        struct buffer head = {.arena = arena};
        size_t count = clause->release.numbers.len;
        vec_push(arena, &trials, clause->release.text);
        buffer_format(&head, "%lld!", (long long)clause->release.epoch);
        for (size_t i = 0; i + 1 < count; i++)
            buffer_format(&head, "%lld.", (long long)clause->release.numbers.items[i]);
        unsigned long long last = count ? (unsigned long long)vec_last(clause->release.numbers) : 0;
        vec_push(arena, &trials, text_format(arena, "%s%llu", buffer_text(&head), last));
        vec_push(arena, &trials, text_format(arena, "%s%llu.0.0.0.1", buffer_text(&head), last));
        vec_push(arena, &trials, text_format(arena, "%s%llu", buffer_text(&head), last + 1));
    }
    vec_each (version, trials)
        if (requirement_allows(arena, bounds, *version))
            return true;
    return false;
}

/* A command that breaks a limit which is not declared does as much harm. */
static demand_list all_demands(const struct plan *plan)
{
    demand_list demands = demands_of(plan->python, plan->packages->python);
    limit_list limits = frameworks_limits(plan);
    vec_each (limit, limits)
        vec_push(plan->machine->arena, &demands, limit->demand);
    return demands;
}

struct requirement bounds_on(const struct plan *plan, const struct package *package, package_list *unmet)
{
    struct arena *arena = plan->machine->arena;
    struct requirement bounds = {.name = package->key, .key = package->key};
    demand_list demands = all_demands(plan);
    vec_each (demand, demands) {
        if (!demand->sure || !text_eq(demand->requirement.key, package->key) || demand->by == package)
            continue;
        bounds_narrow(arena, &bounds, &demand->requirement);
        if (!requirement_allows(arena, &demand->requirement, package->version) &&
            !packages_named(*unmet, demand->by->key))
            vec_push(arena, unmet, (struct package *)demand->by);
    }
    return bounds;
}

bool requirements_name(struct arena *arena, names requirements, const char *key, struct requirement *found)
{
    vec_each (text, requirements)
        if (requirement_parse(arena, *text, found) && text_eq(found->key, key))
            return true;
    return false;
}

static bool may_move(struct arena *arena, const struct order *order, const struct package *package)
{
    struct requirement named;
    if (!requirements_name(arena, order->requirements, package->key, &named))
        return names_has(&order->removals, package->key);
    return !requirement_version(&named, COMPARE_EQUAL) || !requirement_allows(arena, &named, package->version);
}

static bool is_broken_by(struct arena *arena, const struct order *order, const struct requirement *met)
{
    struct requirement asked;
    if (!requirements_name(arena, order->requirements, met->key, &asked))
        return names_has(&order->removals, met->key);
    bounds_narrow(arena, &asked, met);
    return !bounds_can_hold(arena, &asked);
}

const struct demand *bounds_objection(const struct plan *plan, const struct order *order)
{
    struct arena *arena = plan->machine->arena;
    struct map installed = packages_by_key(arena, plan->packages->python), named = {0};
    struct requirement asked;
    vec_each (text, order->requirements)
        if (requirement_parse(arena, *text, &asked) && map_get(&installed, str_of(asked.key)))
            map_add(arena, &named, asked.key);
    vec_each (key, order->removals)
        map_add(arena, &named, *key);
    demand_list demands = named.len ? all_demands(plan) : (demand_list){0};
    vec_each (demand, demands) {
        const struct package *package = map_get(&installed, str_of(demand->requirement.key));
        if (demand->sure && package && package != demand->by && map_get(&named, str_of(package->key)) &&
            requirement_allows(arena, &demand->requirement, package->version) &&
            is_broken_by(arena, order, &demand->requirement) && !may_move(arena, order, demand->by))
            return demand;
    }
    return NULL;
}

const char *demand_text(struct arena *arena, const struct demand *demand)
{
    return text_format(arena, "%s %s requires %s", demand->by->name, demand->by->version,
                       requirement_bounds(arena, &demand->requirement));
}
