/*
 * Each problem of the environment is a goal. Its ways are followed depth first, and whatever fails next in a candidate
 * gives the next constraint. A goal that is reached stays in the plan, and one that is not is left out.
 */
#include "plan/search.h"

#include "plan/bounds.h"

#include <limits.h>

enum { DEPTH_LIMIT = 16, GOOD_ENOUGH = 3 * COST_MOVE };

struct goal {
    struct problem problem; /* if it stops the import, the goal is that the target imports */
    const struct candidate *base;
    struct candidate *best;
    unsigned best_cost, effort_limit;
    const char *runner_up;
};

static bool is_open(const struct goal *g, const struct problem *problem)
{
    const struct outlook *before = g->base->outlook;
    bool own = text_eq(problem->target, g->problem.target);
    if (problem->by_rule)
        return false;
    if (own &&
        (g->problem.stops_import ? problem->stops_import
                                 : text_eq(problem->key, g->problem.key) && problem->severity <= g->problem.severity))
        return true;
    /* A target that did not import has nothing to lose, and one that imports has no problem that stops it. */
    if (outlook_stop(before, problem->target) || !names_has(&before->checked, problem->target))
        return false;
    return problem->severity == SEVERITY_ERROR && !outlook_knows(before, problem);
}

/* One that has a way comes first: it may be what the others come from. NULL if none is open. */
static const struct problem *next_problem(const struct goal *g, const struct candidate *c)
{
    const struct problem *first = NULL;
    vec_each (problem, c->outlook->problems) {
        if (is_open(g, problem) && problem->ways.len)
            return problem;
        first = !first && is_open(g, problem) ? problem : first;
    }
    return first;
}

static bool import_for(struct search *s, const struct goal *g, struct candidate *c)
{
    names targets = names_of(s->arena, g->problem.target);
    names_extend(s->arena, &targets, s->planner->watched);
    return candidate_import(s, c, targets);
}

static bool is_rejected(struct search *s, const struct candidate *c)
{
    return names_has(&s->planner->rejected, moves_signature(s->arena, c->resolution.moves));
}

static void offer(struct search *s, struct goal *g, struct candidate *c)
{
    unsigned cost = c->cost;
    if (is_rejected(s, c))
        return;
    vec_each (problem, c->outlook->problems)
        if (problem->severity == SEVERITY_ERROR && !problem->by_rule && !outlook_knows(g->base->outlook, problem))
            cost += COST_NEW_ERROR;
    struct candidate *second = !g->best || cost < g->best_cost ? g->best : c;
    if (second != c) {
        g->best = c;
        s->cost_limit = g->best_cost = cost;
    }
    if (second && second->reasons.len > g->base->reasons.len)
        g->runner_up = moves_signature(s->arena, second->resolution.moves);
    if (!second && s->effort + EFFORT_TO_IMPROVE < g->effort_limit)
        g->effort_limit = s->effort + EFFORT_TO_IMPROVE;
}

static names packages_in(struct arena *arena, const struct order *order)
{
    names keys = {0};
    struct requirement named;
    vec_each (text, order->requirements)
        if (requirement_parse(arena, *text, &named))
            vec_push(arena, &keys, named.key);
    names_extend(arena, &keys, order->removals);
    names_extend(arena, &keys, order->reinstalls);
    return keys;
}

static bool includes(const names *all, names some)
{
    vec_each (text, some)
        if (!names_has(all, *text))
            return false;
    return true;
}

static bool is_answered(const struct candidate *c, const struct problem *problem)
{
    vec_each (reason, c->reasons)
        if (text_eq(reason->problem.key, problem->key) ||
            (text_eq(reason->problem.provider, problem->provider) && names_has(&reason->packages, problem->provider)))
            return true;
    vec_each (way, problem->ways)
        if (!way->package && includes(&c->order.requirements, way->order.requirements) &&
            includes(&c->order.reinstalls, way->order.reinstalls) &&
            includes(&c->order.removals, way->order.removals) &&
            includes(&c->order.conda_requirements, way->order.conda_requirements))
            return true;
    return false;
}

static bool changes_a_version(move_list moves)
{
    vec_each (move, moves)
        if (move->from && move->to && !text_eq(move->from, move->to))
            return true;
    return false;
}

/*
 * A candidate that cannot be judged is taken at its word, until it is applied. Which of two twins should go depends on
 * the versions around them, so that waits too.
 */
static void assume_outlook(struct search *s, struct candidate *c, const struct candidate *parent)
{
    bool unforeseen = changes_a_version(c->resolution.moves) && !changes_a_version(parent->resolution.moves);
    c->outlook = arena_new(s->arena, struct outlook);
    c->outlook->checked = parent->outlook->checked;
    vec_each (problem, parent->outlook->problems)
        if (!is_answered(c, problem) && !(unforeseen && problem->code == CODE_PACKAGES_COLLIDE))
            vec_push(s->arena, &c->outlook->problems, *problem);
}

static struct candidate *follow_order(struct search *s, const struct candidate *parent, const struct problem *problem,
                                      const struct way *way)
{
    struct candidate *c = candidate_ordering(s, parent, &way->order);
    bool two_places = (parent->order.index && way->order.index && !text_eq(parent->order.index, way->order.index)) ||
                      (parent->resolution.moves.len &&
                       !text_eq(parent->order.new_conda_environment, way->order.new_conda_environment) &&
                       (parent->order.new_conda_environment || way->order.new_conda_environment));
    vec_push(s->arena, &c->reasons, {way->summary, *problem, packages_in(s->arena, &way->order)});
    vec_each (key, way->order.removals)
        if (names_has(&s->planner->requested, *key) || names_has(&s->wanted.keep, *key))
            return NULL;
    if (two_places || !candidate_resolve(s, c, way->summary))
        return NULL;
    if (text_eq(moves_signature(s->arena, c->resolution.moves), moves_signature(s->arena, parent->resolution.moves)))
        return NULL;
    if (!candidate_check(s, c))
        return NULL;
    if (c->judged && !problem->in_files)
        candidate_import(s, c, names_of(s->arena, problem->target));
    if (c->judged && outlook_has(c->outlook, problem)) {
        /* The same provider may be found wanting again, and then the versions are searched from here. */
        if (problem->provider && problem->stops_import && move_of(c->resolution.moves, problem->provider))
            return c;
        search_obstruct(s, way->summary, "the problem would still be there");
        return NULL;
    }
    return c;
}

/* A provider that only moved along with something else can stay where it was. */
static struct candidate *hold_provider(struct search *s, const struct candidate *parent, const struct problem *problem)
{
    const struct move *move = problem->provider ? move_of(parent->resolution.moves, problem->provider) : NULL;
    bool named = false;
    vec_each (reason, parent->reasons)
        named |= move && names_has(&reason->packages, move->key);
    if (!move || !move->from || named || !parent->judged)
        return NULL;
    const char *summary = text_format(s->arena, "keep %s at %s", move->key, move->from);
    struct candidate *c = candidate_choosing(s, parent, (struct choice){move->key, move->from});
    vec_push(s->arena, &c->reasons, {summary, *problem, names_of(s->arena, move->key)});
    return candidate_resolve(s, c, summary) && candidate_check(s, c) ? c : NULL;
}

/* Within a rank, ways keep their order. */
enum rank { RANK_PLAIN, RANK_PROTECTED, RANK_LARGE, RANK_OTHER_ADDRESS, RANKS };

static enum rank rank_of(struct search *s, const struct way *way)
{
    struct move some = {way->package, NULL, "another"};
    if (way->is_last_resort || (!way->package && installer_needs_consent(s->planner->session, &way->order).len))
        return RANK_OTHER_ADDRESS;
    if (!way->package)
        return way->moved_provider && names_has(&s->protected, way->moved_provider) ? RANK_PROTECTED : RANK_PLAIN;
    if (search_effort_of(s, (move_list){&some, 1, 1}, false) >= EFFORT_LARGE)
        return RANK_LARGE;
    return way->is_pinned || names_has(&s->protected, way->package) ? RANK_PROTECTED : RANK_PLAIN;
}

static way_list ranked_ways(struct search *s, const struct problem *problem)
{
    way_list ways = {0};
    for (enum rank rank = RANK_PLAIN; rank < RANKS; rank++)
        vec_each (way, problem->ways)
            if (rank_of(s, way) == rank)
                vec_push(s->arena, &ways, *way);
    return ways;
}

static bool could_do_better(struct search *s, const struct goal *g, const struct way *way)
{
    return g->best_cost >= g->base->cost + GOOD_ENOUGH && rank_of(s, way) == RANK_PLAIN &&
           s->effort < g->effort_limit &&
           !(way->package && names_has(&vec_last(g->best->reasons).packages, way->package));
}

static void note_runner_up(struct search *s, struct goal *g, const struct way *way)
{
    bool same_package = false;
    vec_each (reason, g->best->reasons)
        same_package |=
            way->package ? names_has(&reason->packages, way->package) : text_eq(reason->summary, way->summary);
    names addresses = installer_needs_consent(s->planner->session, &way->order);
    if (!g->runner_up && !same_package && !way->only_if_last_helps)
        g->runner_up = text_format(s->arena, "%s%s%s (not tried)", way->summary, addresses.len ? ", from " : "",
                                   addresses.len ? addresses.items[0] : "");
}

static void solve(struct search *s, struct goal *g, struct candidate *c, unsigned depth);

static void descend(struct search *s, struct goal *g, struct candidate *child, const struct candidate *parent,
                    unsigned depth)
{
    if (child && !child->judged)
        assume_outlook(s, child, parent);
    if (child)
        solve(s, g, child, depth + 1);
}

/* Once there is a plan, only the first problem's other ways are still looked at. */
static void follow_ways(struct search *s, struct goal *g, struct candidate *c, struct problem problem, unsigned depth)
{
    const struct candidate *best = g->best;
    way_list ways = ranked_ways(s, &problem);
    if (!search_is_over(s))
        descend(s, g, hold_provider(s, c, &problem), c, depth);
    vec_each (way, ways) {
        if (!depth) {
            unsigned limit = s->effort + EFFORT_FOR_WAY;
            s->effort_limit = limit < g->effort_limit ? limit : g->effort_limit;
        }
        if (!depth && g->best && !could_do_better(s, g, way))
            note_runner_up(s, g, way);
        else if ((depth && g->best != best) || search_is_over(s))
            return;
        else if (!way->package)
            descend(s, g, follow_order(s, c, &problem, way), c, depth);
        else if (c->judged && (problem.in_files || s->planner->judge.import))
            descend(s, g, follow_versions(s, c, &problem, way), c, depth);
    }
}

static void solve(struct search *s, struct goal *g, struct candidate *c, unsigned depth)
{
    const struct candidate *best = g->best;
    const char *attempted = NULL;
    size_t obstacles = s->planner->obstacles.len;
    /* The files come first. Where they show no way, the real import says what is wrong, if anything is. */
    for (bool again = true; again && g->best == best && !s->planner->failure; again = import_for(s, g, c)) {
        if (!next_problem(g, c))
            import_for(s, g, c);
        const struct problem *problem = next_problem(g, c);
        if (!problem) {
            offer(s, g, c);
            return;
        }
        if (depth < DEPTH_LIMIT && !text_eq(problem->key, attempted))
            follow_ways(s, g, c, *problem, depth);
        attempted = problem->key;
        if (g->best != best)
            return;
    }
    const struct problem *left = g->best == best ? next_problem(g, c) : NULL;
    if (left && depth && !c->judged)
        offer(s, g, c);
    else if (left && depth && (!left->ways.len || obstacles == s->planner->obstacles.len))
        search_obstruct(s, vec_last(c->reasons).summary,
                        text_format(s->arena, "%s: %s",
                                    left->stops_import ? "the import still fails" : "it brings an error", left->error));
}

bool problem_is_fatal(const struct problem *problem)
{
    return problem->stops_import ||
           (problem->severity == SEVERITY_ERROR &&
            (problem->code == CODE_GPU_ARCH_UNSUPPORTED || problem->code == CODE_DRIVER_TOO_OLD));
}

struct agenda {
    const char *only;
    const struct outlook *now;
    names done; /* problems by key, and imports by target */
};

static const char *goal_name(struct arena *arena, const struct problem *problem)
{
    return text_format(arena, "%s\n%s", problem->target, problem->stops_import ? "" : problem->key);
}

static bool is_goal(const struct search *s, const struct agenda *a, const struct candidate *c,
                    const struct problem *problem)
{
    const struct planner *planner = s->planner;
    bool old = outlook_knows(a->now, problem);
    if (problem->by_rule || (a->only && !text_eq(problem->target, a->only)) ||
        (old && names_has(&planner->guards, problem->target)) || names_has(&planner->given_up, problem->key) ||
        names_has(&a->done, goal_name(s->arena, problem)))
        return false;
    if (problem->stops_import)
        return true;
    /* Nothing is moved for a package that does not import anyway, nor for a doubt while there are errors. */
    const struct problem *stop = outlook_stop(c->outlook, problem->target);
    if ((stop && !stop->by_rule) || !problem->ways.len)
        return false;
    if (planner->requested.len && problem->severity != SEVERITY_ERROR)
        return !old && problem->code == CODE_PACKAGES_COLLIDE;
    return !problem->harmless || planner->strict || !planner->had_errors;
}

/* Imports before other errors, and those before warnings. */
static const struct problem *next_goal(const struct search *s, const struct agenda *a, const struct candidate *c)
{
    const struct problem *next = NULL;
    vec_each (problem, c->outlook->problems)
        if (is_goal(s, a, c, problem) && (!next || problem->stops_import > next->stops_import ||
                                          (!next->stops_import && problem->severity < next->severity)))
            next = problem;
    return next;
}

static void protect(struct search *s, const struct outlook *now)
{
    build_list builds = frameworks_installed(s->plan);
    vec_each (build, builds)
        if ((*build)->package && (*build)->vendor)
            names_add_once(s->arena, &s->protected, (*build)->package->key);
    vec_each (problem, now->problems)
        if (problem->target_package && problem->severity == SEVERITY_ERROR)
            names_add_once(s->arena, &s->protected, problem->target_package);
}

static struct candidate *pursue(struct search *s, struct agenda *a, struct candidate *c, struct problem problem,
                                struct solution *solution)
{
    struct planner *planner = s->planner;
    struct goal g = {problem, c, .effort_limit = EFFORT_IN_ALL};
    size_t obstacles = planner->obstacles.len;
    vec_push(s->arena, &a->done, goal_name(s->arena, &problem));
    s->cost_limit = UINT_MAX;
    s->effort_limit = EFFORT_IN_ALL;
    solve(s, &g, c, 0);
    if (!g.best) {
        if (s->effort >= EFFORT_IN_ALL)
            search_obstruct(s, "the search stopped early", "it has tried as many versions as it may");
        vec_push(s->arena, &planner->given_up, problem.key);
        return c;
    }
    planner->obstacles.len = obstacles;
    solution->runner_up = solution->runner_up ? solution->runner_up : g.runner_up;
    vec_push(s->arena, &solution->goals, problem);
    return g.best;
}

/* What only an import shows of the other targets has to be looked for again after each change. */
static names targets_to_import(const struct search *s, const struct agenda *a)
{
    names targets = {0};
    names_extend(s->arena, &targets, s->planner->requested);
    names_extend(s->arena, &targets, s->planner->watched);
    vec_each (problem, a->now->problems)
        if (problem->stops_import && !names_has(&a->done, goal_name(s->arena, problem)) &&
            !names_has(&s->planner->given_up, problem->key) && !names_has(&s->planner->guards, problem->target))
            vec_push(s->arena, &targets, problem->target);
    return targets;
}

/* New requirements are installed only if they work, and break nothing. NULL if that is so. */
static const char *failing_target(const struct search *s, const struct outlook *now, const struct candidate *c)
{
    const struct planner *planner = s->planner;
    vec_each (problem, c->outlook->problems)
        if (planner->requested.len && c->judged && !problem->by_rule &&
            (names_has(&planner->requested, problem->target)
                 ? problem_is_fatal(problem)
                 : problem->severity == SEVERITY_ERROR && !outlook_knows(now, problem)))
            return problem->target;
    return NULL;
}

static bool is_verified(const struct search *s, const struct candidate *c, problem_list goals)
{
    bool verified = c->judged;
    vec_each (goal, goals)
        verified &= names_has(&c->outlook->imported, goal->target) || !names_has(&c->outlook->tried, goal->target);
    return verified && c->outlook->imported.len && includes(&c->outlook->imported, s->planner->requested);
}

struct solution planner_solve(struct planner *planner, const struct plan *plan, const struct outlook *now,
                              const char *only)
{
    struct search s = {
        planner, planner->arena, plan, planner->wanted, .effort_limit = EFFORT_IN_ALL, .cost_limit = UINT_MAX};
    struct outlook first = *now;
    struct candidate start = {.outlook = &first, .judged = true}, *c = &start;
    struct agenda a = {only, now};
    struct solution solution = {0};
    vec_each (problem, now->problems)
        planner->had_errors |= problem->severity == SEVERITY_ERROR && !names_has(&planner->guards, problem->target);
    protect(&s, now);
    *map_at(s.arena, &s.outlooks, str_of("")) = &first;
    if (planner->requested.len && !(c = candidate_for_wanted(&s, &start))->outlook)
        return (struct solution){c->resolution, .refused = true};
    while (!planner->failure && !os_interrupted()) {
        const struct problem *problem = next_goal(&s, &a, c);
        if ((!problem || !problem->stops_import) && candidate_import(&s, c, targets_to_import(&s, &a)))
            problem = next_goal(&s, &a, c);
        if (!problem)
            break;
        c = pursue(&s, &a, c, *problem, &solution);
    }
    if (planner->failure || os_interrupted())
        return (struct solution){.refused = planner->requested.len};
    vec_each (problem, c->outlook->problems)
        solution.has_rules |= problem->by_rule;
    solution.failing = failing_target(&s, now, c);
    solution.refused = solution.failing || is_rejected(&s, c);
    solution.resolution = c->resolution;
    solution.staged = c->staged;
    solution.verified = !solution.refused && is_verified(&s, c, solution.goals);
    solution.held_back = solution.refused ? (names){0} : held_back_in(&s, c);
    vec_each (reason, c->reasons)
        vec_push(s.arena, &solution.reasons, *reason);
    return solution;
}
