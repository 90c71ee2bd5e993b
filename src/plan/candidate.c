/* One set of constraints: what the installer makes of it, and how the environment would then be. */
#include "plan/bounds.h"
#include "plan/search.h"

const char *moves_signature(struct arena *arena, move_list moves)
{
    names texts = {0};
    vec_each (move, moves)
        vec_push(arena, &texts, move_text(arena, move));
    names_sort(&texts);
    return names_join(arena, texts, ", ");
}

bool search_is_over(const struct search *s)
{
    return s->planner->failure || s->effort >= s->effort_limit || os_interrupted();
}

void search_obstruct(struct search *s, const char *summary, const char *obstacle)
{
    if (summary && !s->planner->failure)
        names_add_once(s->arena, &s->planner->obstacles, text_format(s->arena, "%s: %s", summary, obstacle));
}

void search_note_failure(struct search *s, enum install_failure failure, const char *obstacle)
{
    if (failure >= INSTALL_UNREACHABLE && !s->planner->failure)
        s->planner->failure = obstacle ? obstacle : "interrupted";
}

/* Another version is about as large as the one that is installed. */
static uint64_t size_of(const struct search *s, const struct move *move)
{
    const struct package *package = packages_named(s->plan->packages->python, move->key);
    listed_files natives = package && !move->bytes ? package_natives(s->plan->machine->fs, package) : (listed_files){0};
    uint64_t size = 2 * move->bytes;
    vec_each (file, natives)
        size += file->size > 0 ? (uint64_t)file->size : 0;
    return size;
}

unsigned search_effort_of(struct search *s, move_list moves, bool spend)
{
    unsigned effort = 0;
    vec_each (move, moves) {
        const char *name = move->to ? text_format(s->arena, "%s==%s", move->key, move->to) : NULL;
        if (name && (spend ? map_add(s->arena, &s->unpacked, name) : !map_get(&s->unpacked, str_of(name))))
            effort += (unsigned)(size_of(s, move) / EFFORT_BYTES);
    }
    s->effort += spend ? effort : 0;
    return effort;
}

const char *candidate_version(const struct search *s, const struct candidate *c, const char *key)
{
    const struct move *move = move_of(c->resolution.moves, key);
    const struct package *package = packages_named(s->plan->packages->python, key);
    return move ? move->to : package ? package->version : NULL;
}

const struct choice *candidate_choice(const struct candidate *c, const char *key)
{
    vec_each (choice, c->choices)
        if (text_eq(choice->package, key))
            return choice;
    return NULL;
}

static struct candidate *child_of(struct search *s, const struct candidate *parent)
{
    struct candidate *child = arena_new(s->arena, struct candidate);
    vec_each (reason, parent->reasons)
        vec_push(s->arena, &child->reasons, *reason);
    return child;
}

struct candidate *candidate_ordering(struct search *s, const struct candidate *parent, const struct order *order)
{
    struct candidate *child = child_of(s, parent);
    struct requirement named;
    child->order = orders_joined(s->arena, &parent->order, order);
    vec_each (choice, parent->choices) {
        vec_push(s->arena, &child->choices, *choice);
        vec_last(child->choices).is_bound |= requirements_name(s->arena, order->requirements, choice->package, &named);
    }
    return child;
}

struct candidate *candidate_choosing(struct search *s, const struct candidate *parent, struct choice choice)
{
    struct candidate *child = child_of(s, parent);
    child->order = parent->order;
    child->order.requirements = (names){0};
    /* A remedy names a package at its present version only to keep the installer from moving it. */
    vec_each (text, parent->order.requirements) {
        struct requirement named;
        if (!requirement_parse(s->arena, *text, &named) || !text_eq(named.key, choice.package) ||
            !requirement_version(&named, COMPARE_EQUAL))
            vec_push(s->arena, &child->order.requirements, *text);
    }
    vec_each (earlier, parent->choices)
        if (!text_eq(earlier->package, choice.package))
            vec_push(s->arena, &child->choices, *earlier);
    vec_push(s->arena, &child->choices, choice);
    return child;
}

static struct order whole_order(struct search *s, const struct candidate *c)
{
    struct order order = orders_joined(s->arena, &s->wanted, &c->order);
    vec_each (choice, c->choices) {
        const char *comparator = !choice->is_bound || !choice->direction ? "=="
                                 : choice->direction == DIRECTION_LATER  ? ">="
                                                                         : "<=";
        /* A package that only came with another may go again. */
        names *list = packages_named(s->plan->packages->python, choice->package) && choice->direction
                          ? &order.requirements
                          : &order.constraints;
        vec_push(s->arena, list, text_format(s->arena, "%s%s%s", choice->package, comparator, choice->version));
    }
    order.frees_dependents = true;
    return order;
}

static unsigned cost_of(const struct search *s, move_list moves)
{
    unsigned cost = 0;
    vec_each (move, moves) {
        bool changes = move->from && !text_eq(move->from, move->to);
        cost += COST_MOVE + (changes && names_has(&s->protected, move->key) ? COST_PROTECTED : 0);
        cost += changes && move->to && version_field(move->from, 0) != version_field(move->to, 0) ? COST_MAJOR : 0;
    }
    return cost;
}

static bool has_consent(struct search *s, const struct order *order, const char *summary)
{
    const struct judge *judge = &s->planner->judge;
    names addresses = installer_needs_consent(s->planner->session, order);
    vec_each (address, addresses) {
        if (!judge->consent(judge->context, *address, summary)) {
            search_obstruct(s, summary, text_format(s->arena, "that needs %s, which was not contacted", *address));
            return false;
        }
        installer_allow(s->planner->session, *address);
    }
    return true;
}

/* The two requirements that cannot both hold say more than an installer's account of all that it tried. */
static const char *obstacle_of(struct search *s, const struct resolution *resolution)
{
    const struct demand *objection =
        resolution->failure == INSTALL_CONFLICT ? bounds_objection(s->plan, &resolution->order) : NULL;
    struct requirement asked;
    if (!objection || !requirements_name(s->arena, resolution->order.requirements, objection->requirement.key, &asked))
        return resolution->obstacle;
    return text_format(s->arena,
                       names_has(&s->wanted.keep, objection->by->key)
                           ? "that needs %s, but %s, and %s is to be kept"
                           : "that needs %s, but %s, and no other version of %s fits",
                       requirement_bounds(s->arena, &asked), demand_text(s->arena, objection), objection->by->name);
}

bool candidate_resolve(struct search *s, struct candidate *c, const char *summary)
{
    struct planner *planner = s->planner;
    struct order order = whole_order(s, c);
    planner->judge.progress(planner->judge.context,
                            text_format(s->arena, "resolving %s", text_list(s->arena, order.requirements, 3)));
    c->resolution = installer_resolve(planner->session, &order);
    if (c->resolution.failure == INSTALL_NO_CONSENT) {
        if (!has_consent(s, &order, summary))
            return false;
        c->resolution = installer_resolve(planner->session, &order);
    }
    s->effort += EFFORT_CHECK;
    if (c->resolution.failure) {
        search_note_failure(s, c->resolution.failure, c->resolution.obstacle);
        search_obstruct(s, summary, obstacle_of(s, &c->resolution));
        return false;
    }
    c->cost = cost_of(s, c->resolution.moves);
    return c->cost < s->cost_limit;
}

/* The same version again has nothing new to show, and would be downloaded past every cache. */
static bool can_be_judged(struct search *s, const struct candidate *c)
{
    if (c->order.reinstalls.len || c->order.conda_requirements.len)
        return false;
    /* Whether versions go together is known only by trying them. */
    vec_each (reason, c->reasons)
        if (reason->problem.provider)
            return true;
    return c->choices.len || !s->planner->spares_download ||
           search_effort_of(s, c->resolution.moves, false) < EFFORT_LARGE;
}

bool candidate_check(struct search *s, struct candidate *c)
{
    const struct judge *judge = &s->planner->judge;
    const char *signature = moves_signature(s->arena, c->resolution.moves);
    if (!can_be_judged(s, c))
        return true;
    judge->progress(judge->context, text_format(s->arena, "trying: %s", signature));
    if (c->resolution.moves.len) {
        struct staged staged = installer_stage(s->planner->session, &c->resolution);
        search_note_failure(s, staged.failure, staged.obstacle);
        if (staged.failure && staged.failure != INSTALL_UNSUPPORTED)
            search_obstruct(s, signature, staged.obstacle);
        if (staged.failure)
            return staged.failure == INSTALL_UNSUPPORTED;
        vec_push(s->arena, &c->staged, staged);
        search_effort_of(s, c->resolution.moves, true);
    }
    c->judged = true;
    if ((c->outlook = map_get(&s->outlooks, str_of(signature))))
        return true;
    *map_at(s->arena, &s->outlooks, str_of(signature)) = c->outlook = arena_new(s->arena, struct outlook);
    judge->check(judge->context, c->staged, NULL, c->outlook);
    s->effort += EFFORT_CHECK;
    return true;
}

/* Staged files can stand ahead of the installed ones, and cannot take any away. */
static bool removes_any(move_list moves)
{
    vec_each (move, moves)
        if (!move->to)
            return true;
    return false;
}

static bool waits_for_rule(const struct outlook *outlook, const char *target)
{
    vec_each (problem, outlook->problems)
        if (problem->by_rule && problem->stops_import && text_eq(problem->target, target))
            return true;
    return false;
}

bool candidate_import(struct search *s, struct candidate *c, names targets)
{
    const struct judge *judge = &s->planner->judge;
    names untried = {0};
    if (!judge->import || !c->judged || removes_any(c->resolution.moves) || os_interrupted())
        return false;
    vec_each (target, targets)
        if (names_has(&c->outlook->checked, *target) && !names_has(&c->outlook->tried, *target) &&
            !waits_for_rule(c->outlook, *target))
            names_add_once(s->arena, &untried, *target);
    if (!untried.len)
        return false;
    judge->progress(judge->context, text_format(s->arena, "importing %s; %s", text_list(s->arena, untried, 2),
                                                moves_signature(s->arena, c->resolution.moves)));
    judge->import(judge->context, c->staged, untried, c->outlook);
    vec_each (target, untried)
        names_add_once(s->arena, &c->outlook->tried, *target);
    s->effort += EFFORT_IMPORT;
    return true;
}
