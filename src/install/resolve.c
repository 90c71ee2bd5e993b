/* Packages that need not move are held, and one that must move stays within what its dependents allow. */
#include "install/resolve.h"

#include "host/change.h"
#include "python/demands.h"

enum { ROUND_LIMIT = 4 };

struct resolver {
    const struct plan *plan;
    const struct installation *installation;
    struct arena *arena;
    struct map installed;
    demand_list demands;
    const char *scratch;
};

const struct move *move_of(move_list moves, const char *key)
{
    vec_each (move, moves)
        if (text_eq(move->key, key))
            return move;
    return NULL;
}

const char *move_text(struct arena *arena, const struct move *move)
{
    if (!move->from || !move->to)
        return text_format(arena, "%s %s %s", move->to ? "add" : "remove", move->key, move->to ? move->to : move->from);
    return text_eq(move->from, move->to) ? text_format(arena, "reinstall %s %s", move->key, move->to)
                                         : text_format(arena, "move %s from %s to %s", move->key, move->from, move->to);
}

static const char *installed_version(const struct resolver *r, const char *key)
{
    const struct package *package = map_get(&r->installed, str_of(key));
    return package ? package->version : NULL;
}

static bool is_same_version(struct arena *arena, const char *a, const char *b)
{
    struct release first = release_parse(arena, str_of(a)), second = release_parse(arena, str_of(b));
    return !release_compare(&first, &second);
}

/* Those that the fix names, other than to keep them as they are. */
static bool is_meant_to_move(const struct resolver *r, const struct package *package)
{
    vec_each (text, r->installation->requirements) {
        struct requirement named;
        if (requirement_parse(r->arena, *text, &named) && text_eq(named.key, package->key))
            return !named.clauses.len || !requirement_allows(r->arena, &named, package->version);
    }
    return names_has(&r->installation->removals, package->key);
}

static names holds(const struct resolver *r)
{
    names held = {0};
    vec_each (each, r->plan->packages->python) {
        const struct package *package = *each;
        struct requirement hold;
        const char *text = text_format(r->arena, "%s==%s", package->key, package->version);
        if (map_get(&r->installed, str_of(package->key)) == package && !is_meant_to_move(r, package) &&
            requirement_parse(r->arena, text, &hold))
            vec_push(r->arena, &held, text);
    }
    return held;
}

/* One that is unmet already is no reason to stop, and the demands of what moves go with its old release. */
static bool binds(const struct resolver *r, const struct demand *demand, move_list moves)
{
    const char *version = installed_version(r, demand->requirement.key);
    return demand->requirement.clauses.len && !move_of(moves, demand->by->key) && !is_meant_to_move(r, demand->by) &&
           (!version || requirement_allows(r->arena, &demand->requirement, version));
}

/* Bounds on what is not installed join the holds only when it comes, since two packages may disagree about it. */
static names bounds_on(const struct resolver *r, move_list moves)
{
    names bounds = {0};
    vec_each (demand, r->demands)
        if (move_of(moves, demand->requirement.key) && binds(r, demand, moves))
            vec_push(r->arena, &bounds, requirement_bounds(r->arena, &demand->requirement));
    return bounds;
}

static const char *objection_to(const struct resolver *r, move_list moves)
{
    vec_each (demand, r->demands) {
        const struct move *move = move_of(moves, demand->requirement.key);
        if (move && move->to && binds(r, demand, moves) &&
            !requirement_allows(r->arena, &demand->requirement, move->to))
            return text_format(r->arena, "it would %s, and %s %s requires %s", move_text(r->arena, move),
                               demand->by->name, demand->by->version,
                               requirement_bounds(r->arena, &demand->requirement));
    }
    vec_each (move, moves) {
        const struct package *package = map_get(&r->installed, str_of(move->key));
        if (package && (!is_from_index(r->plan, package) || installer_of(r->plan, package) == INSTALLER_CONDA))
            return text_format(r->arena, "it would %s, and that did not come from a package index",
                               move_text(r->arena, move));
    }
    return NULL;
}

static struct resolution rehearse(const struct resolver *r, names constraints)
{
    struct resolution answer = installer_rehearse(r->plan, r->installation, constraints, r->scratch),
                      result = {.obstacle = answer.obstacle};
    vec_each (move, answer.moves) {
        move->from = installed_version(r, move->key);
        if (!move->from || !is_same_version(r->arena, move->from, move->to))
            vec_push(r->arena, &result.moves, *move);
    }
    return result;
}

/* If the bounds leave no answer, the first objection says what stands in the way. */
static struct resolution within_bounds(const struct resolver *r, names constraints)
{
    const char *first = NULL;
    for (unsigned round = 0; round < ROUND_LIMIT; round++) {
        struct resolution tried = rehearse(r, constraints);
        const char *objection = tried.obstacle ? NULL : objection_to(r, tried.moves);
        size_t before = constraints.len;
        if (!objection)
            return tried.obstacle && first ? (struct resolution){.obstacle = first} : tried;
        first = first ? first : objection;
        names bounds = bounds_on(r, tried.moves);
        vec_each (bound, bounds)
            names_add_once(r->arena, &constraints, *bound);
        if (constraints.len == before)
            break;
    }
    return (struct resolution){.obstacle = first};
}

static struct resolution resolve_wheels(struct resolver *r)
{
    const struct package *repaired = r->installation->repaired;
    struct resolution result =
        repaired ? installer_rehearse(r->plan, r->installation, (names){0}, r->scratch) : within_bounds(r, holds(r));
    if (!repaired && result.obstacle)
        result = within_bounds(r, (names){0});
    if (repaired && !result.obstacle) {
        result.moves = (move_list){0};
        vec_push(r->arena, &result.moves, {repaired->key, repaired->version, repaired->version});
    }
    vec_each (key, r->installation->removals)
        if (!move_of(result.moves, *key))
            vec_push(r->arena, &result.moves, {*key, installed_version(r, *key), NULL});
    return result;
}

/* conda keeps to its own packages' demands, and knows nothing of those that pip installed. */
static const char *objection_to_conda(const struct resolver *r, move_list moves)
{
    vec_each (demand, r->demands) {
        const struct move *move = move_of(moves, demand->requirement.key);
        const char *to = move && move->to ? names_split(r->arena, move->to, "=").items[0] : NULL;
        if (to && binds(r, demand, moves) && installer_of(r->plan, demand->by) != INSTALLER_CONDA &&
            installed_version(r, move->key) && !requirement_allows(r->arena, &demand->requirement, to))
            return text_format(r->arena, "it would %s, and %s %s requires %s", move_text(r->arena, move),
                               demand->by->name, demand->by->version,
                               requirement_bounds(r->arena, &demand->requirement));
    }
    const struct move *python = move_of(moves, "python");
    bool leaves_series = python && (!python->to || version_compare_series(python->to, r->plan->python->series));
    return leaves_series ? text_format(r->arena, "it would %s", move_text(r->arena, python)) : NULL;
}

struct resolution resolve(const struct plan *plan, const struct installation *installation)
{
    struct arena *arena = plan->machine->arena;
    struct resolver r = {.plan = plan,
                         .installation = installation,
                         .arena = arena,
                         .installed = packages_by_key(arena, plan->packages->python),
                         .demands = demands_of(plan->python, plan->packages->python)};
    struct resolution result = {.obstacle = "there is no temporary folder to work in"};
    if (installation->installer == INSTALLER_CONDA) {
        result = conda_rehearse(plan, installation);
        if (!result.obstacle && !installation->new_folder)
            result.obstacle = objection_to_conda(&r, result.moves);
    } else if ((r.scratch = os_temporary_folder(arena))) {
        result = resolve_wheels(&r);
        os_remove_tree(arena, r.scratch);
    }
    if (!result.obstacle && !result.moves.len)
        result.obstacle = "the installer finds nothing to change";
    return result;
}
