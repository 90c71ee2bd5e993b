/* An installer looks only at the packages that it is given. This looks at all the others. */
#include "install/backend.h"

bool order_moves(struct arena *arena, const struct order *order, const struct package *package)
{
    vec_each (text, order->requirements) {
        struct requirement named;
        if (requirement_parse(arena, *text, &named) && text_eq(named.key, package->key) &&
            (!named.clauses.len || !requirement_allows(arena, &named, package->version)))
            return true;
    }
    return names_has(&order->removals, package->key);
}

static bool is_asked_for_exactly(struct arena *arena, const struct order *order, const char *key)
{
    vec_each (text, order->requirements) {
        struct requirement named;
        if (requirement_parse(arena, *text, &named) && text_eq(named.key, key))
            vec_each (clause, named.clauses)
                if (clause->comparator == COMPARE_SAME_TEXT ||
                    (clause->comparator == COMPARE_EQUAL && !clause->wildcard))
                    return true;
    }
    return false;
}

static void object(struct install_session *s, const struct order *order, struct objection *objection,
                   const struct move *move, const char *reason, const char *bounds)
{
    if (!objection->text) {
        objection->text = text_format(s->arena, "it would %s, and %s", move_text(s->arena, move), reason);
        objection->subject = move->key;
    }
    objection->is_final |= is_asked_for_exactly(s->arena, order, move->key);
    names_add_once(s->arena, &objection->bounds, bounds);
}

/* One that is unmet already is no reason to stop, and the demands of what moves go with its old version. */
static bool binds(struct install_session *s, const struct demand *demand, move_list moves)
{
    const struct package *provider = session_package(s, demand->requirement.key);
    const struct move *own = move_of(moves, demand->by->key);
    /* A project's own package states the manifest's requirements, which the project's tool looks after. */
    return demand->requirement.clauses.len && (!own || text_eq(own->from, own->to)) &&
           !(s->project.tool && is_from_directory(s->plan, demand->by)) &&
           (!provider || requirement_allows(s->arena, &demand->requirement, provider->version));
}

static void hear_dependents(struct install_session *s, const struct order *order, move_list moves,
                            struct objection *objection)
{
    vec_each (demand, s->demands) {
        const struct move *move = move_of(moves, demand->requirement.key);
        const struct package *by = demand->by;
        /* conda keeps to its own packages' demands, which may differ from those in their metadata. */
        if (!move || !move->to || requirement_allows(s->arena, &demand->requirement, move->to) ||
            !binds(s, demand, moves) || (move->by_conda && (!move->from || is_from_conda(s->plan, by))))
            continue;
        const char *bounds = requirement_bounds(s->arena, &demand->requirement);
        objection->objector = objection->text ? objection->objector : by->key;
        object(s, order, objection, move, text_format(s->arena, "%s %s requires %s", by->name, by->version, bounds),
               bounds);
        if (!names_has(&order->keep, by->key) && is_from_index(s->plan, by))
            names_add_once(s->arena, &objection->dependents, by->key);
    }
}

static const char *reason_to_stay(struct install_session *s, const struct order *order, const struct move *move,
                                  const struct package *package)
{
    if (names_has(&order->keep, move->key))
        return "that package is to be kept as it is";
    if (order->hold == HOLD_ALL && !move->by_conda && !order_moves(s->arena, order, package))
        return "no other package is to move";
    if (!move->by_conda && is_from_conda(s->plan, package))
        return "conda installed that package";
    return move->to && !is_from_index(s->plan, package) && !move->address ? "that did not come from a package index"
                                                                          : NULL;
}

struct objection objection_to(struct install_session *s, const struct order *order, move_list moves)
{
    struct objection objection = {0};
    moves = conda_python_moves(s->plan, moves);
    hear_dependents(s, order, moves, &objection);
    vec_each (move, moves) {
        const struct package *package = text_eq(move->from, move->to) ? NULL : session_package(s, move->key);
        const char *reason = package ? reason_to_stay(s, order, move, package) : NULL;
        if (reason)
            object(s, order, &objection, move, reason, text_format(s->arena, "%s==%s", move->key, package->version));
    }
    vec_each (text, order->constraints) {
        struct requirement bounds;
        const struct move *move = requirement_parse(s->arena, *text, &bounds) ? move_of(moves, bounds.key) : NULL;
        if (move && move->to && !requirement_allows(s->arena, &bounds, move->to))
            object(s, order, &objection, move, text_format(s->arena, "%s is needed", *text), *text);
    }
    return objection;
}

struct resolution objection_result(struct objection objection)
{
    return (struct resolution){.failure = INSTALL_CONFLICT,
                               .obstacle = objection.text,
                               .subject = objection.subject,
                               .objector = objection.objector};
}
