#include "diagnose/what_if.h"

#include "diagnose/copies.h"
#include "diagnose/load_problems.h"
#include "machine/vendor.h"
#include "simulate/simulate.h"

enum { WHAT_IF_LIMIT = 48, ROUND_LIMIT = 8 };

static bool among(const struct load_problem *problem, const struct map *gravest)
{
    const struct load_problem *other = map_get(gravest, str_of(problem->key));
    return other && other->severity <= problem->severity;
}

static bool is_changed(const struct object *object)
{
    return object && (object->first_need->how.via == VIA_WHAT_IF || object->first_need->how.via == VIA_PRELOAD_RULE);
}

/* Supplying a library lets the loader go further, and what it then meets in other files is another cause. */
static bool follows_from_change(const struct load_problem *problem)
{
    const struct failure *failure = problem->failure;
    bool related = is_changed(failure->object) || is_changed(failure->provider);
    if (failure->kind == FAILURE_SYMBOL && !failure->provider)
        vec_each (need, failure->object->needs)
            related |= is_changed((*need)->to);
    return related;
}

/* The first problem that spoils the cure, or NULL. A missing driver never does: it is a finding of its own. */
static const struct load_problem *objection(struct prover *prover, struct run *run, load_problem_list problems)
{
    load_problem_list now = load_problems_of(run);
    struct map wanted_gone = load_problems_by_key(run->arena, problems),
               known = load_problems_by_key(run->arena, prover->known);
    bool supplying = load_problem_is_absence(problems.items[0]);
    vec_each (each, now) {
        const struct load_problem *problem = *each;
        bool pinned =
            problem->step->mark.rule && problem->step->mark.rule >= run->plan.rules.items + prover->run->plan.rules.len;
        if (problem->severity == SEVERITY_NOTE && !pinned)
            continue;
        if (among(problem, &wanted_gone))
            return problem;
        if (among(problem, &known) || problem->failure->deferred ||
            (load_problem_is_absence(problem) && vendor_is_driver(run->plan.machine, load_problem_subject(problem))))
            continue;
        if (!supplying || pinned || follows_from_change(problem))
            return problem;
    }
    return NULL;
}

bool what_ifs_left(const struct prover *prover)
{
    return prover->spent < WHAT_IF_LIMIT;
}

bool what_if_cures(struct prover *prover, struct plan plan, load_problem_list problems)
{
    if (!problems.len || prover->spent++ >= WHAT_IF_LIMIT)
        return false;
    struct arena scratch = {0};
    bool cured = !objection(prover, run_plan(&scratch, plan), problems);
    arena_release(&scratch);
    return cured;
}

static bool supply_beside(struct prover *prover, struct run *run, substitute_list *cure)
{
    size_t before = cure->len;
    load_problem_list now = load_problems_of(run);
    vec_each (problem, now) {
        const struct object *object = (*problem)->failure->object;
        if ((*problem)->failure->kind != FAILURE_NOT_FOUND || (*problem)->severity == SEVERITY_NOTE ||
            !is_changed(object))
            continue;
        const char *name = text_copy(prover->run->arena, str_of((*problem)->failure->need->name));
        bool known = false;
        vec_each (substitute, *cure)
            known |= text_eq(substitute->name, name);
        names fit = known ? (names){0}
                          : copies_fit(prover->run, name, text_copy(prover->run->arena, str_of(object->path)), NULL);
        if (fit.len)
            vec_push(prover->run->arena, cure, {name, fit.items[0]});
    }
    return cure->len > before;
}

bool what_if_substituted(struct prover *prover, substitute_list *cure, load_problem_list problems)
{
    bool cured = false, again = true;
    for (unsigned round = 0; again && round < ROUND_LIMIT && prover->spent++ < WHAT_IF_LIMIT; round++) {
        struct arena scratch = {0};
        struct plan plan = prover->run->plan;
        plan.substitutes = *cure;
        struct run *run = run_plan(&scratch, plan);
        again = supply_beside(prover, run, cure);
        cured = !again && !objection(prover, run, problems);
        arena_release(&scratch);
    }
    return cured;
}
