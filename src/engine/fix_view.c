/* A plan as it is shown. */
#include "engine/fixer.h"

static const char *why_it_moves(const struct fixer *f, const struct solution *solution, const char *key)
{
    vec_each (reason, solution->reasons)
        if (names_has(&reason->packages, key))
            return reason->problem.message;
    return names_has(&f->planner.requested, key) ? "it was asked for" : "the other changes need it";
}

static const char *cause_text(struct arena *arena, enum code code, const char *message)
{
    return text_format(arena, "%s: %s", code_name(code), message);
}

/* A later step with the same package has gone further, and only that one's version holds. */
static bool is_overtaken(const struct solution *solution, const struct reason *reason)
{
    for (const struct reason *later = reason + 1; later < solution->reasons.items + solution->reasons.len; later++)
        if (reason->packages.len == 1 && names_has(&later->packages, reason->packages.items[0]))
            return true;
    return false;
}

struct fix_plan plan_of_solution(struct fixer *f, const struct solution *solution)
{
    struct arena *arena = f->arena;
    struct fix_plan plan = {.download_bytes = solution->resolution.download_bytes,
                            .verified = solution->verified,
                            .reaches_others = environment_is_shared(&f->now.plan),
                            .runner_up = solution->runner_up,
                            .held_back = solution->held_back};
    if (solution->resolution.moves.len) {
        plan.commands = installer_render(f->planner.session, &solution->resolution);
        plan.edited = installer_edited_files(f->planner.session, &solution->resolution);
    }
    if (fixer_installs(f) && !f->pending.len)
        vec_push(arena, &plan.steps,
                 {NULL, text_format(arena, "install %s", text_list(arena, f->planner.requested, 6))});
    vec_each (reason, solution->reasons)
        if (!is_overtaken(solution, reason))
            vec_push(arena, &plan.steps,
                     {cause_text(arena, reason->problem.code, reason->problem.message), reason->summary});
    vec_each (move, solution->resolution.moves)
        vec_push(arena, &plan.changes,
                 {move->key, move->from, move->to, move_text(arena, move), why_it_moves(f, solution, move->key)});
    return plan;
}

void plan_add_rule(struct fixer *f, struct fix_plan *plan, struct rule_choice rule)
{
    struct proposal proposal = proposal_of(&f->journal, rule.fix, NULL);
    struct planned_step step = {cause_text(f->arena, rule.finding->code, rule.finding->message), rule.fix->summary,
                                proposal.details};
    vec_each (fix, rule.finding->fixes)
        if (rule.fix->rule && !step.by_hand && !fix->rule && fix->commands.len &&
            (fix->verified || fix->like_preload_rule))
            step.by_hand = fix->commands.items[0];
    plan->reaches_others = proposal.reaches_others;
    vec_push(f->arena, &plan->steps, step);
}

void plan_add_later(struct arena *arena, struct fix_plan *plan, const struct fix_plan *later)
{
    vec_each (change, later->changes) {
        struct planned_change *same = NULL;
        vec_each (earlier, plan->changes)
            same = text_eq(earlier->package, change->package) ? earlier : same;
        if (same)
            same->to = change->to;
        else
            vec_push(arena, &plan->changes, *change);
    }
    names_extend(arena, &plan->commands, later->commands);
    names_extend(arena, &plan->held_back, later->held_back);
    plan->download_bytes += later->download_bytes;
}
