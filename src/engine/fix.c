/* The steps of `fix`, and the question before them. */
#include "engine/fixer.h"
#include "host/change.h"

enum { STEP_LIMIT = 24, PLAN_LIMIT = 8 };

typedef VEC(struct rule_choice) rule_choices;

/* While steps are pending, only their target is worked on. */
static const char *pending_target(const struct fixer *f)
{
    const struct fix_step *first = f->pending.items;
    if (!f->pending.len || !first->goals.len || !f->outcome->fulfilled)
        return NULL;
    return first->goals.items[0].target;
}

static bool is_safe(struct fixer *f, struct rule_choice rule)
{
    /* Files that a plan has yet to install are judged once they are there, before their rule is written. */
    bool foreseen = rule.d->fs->source != f->e->source;
    const char *unsafe = rule.fix->rule && !foreseen ? preload_rule_unsafe_file(rule.d->plan, rule.fix->rule) : NULL;
    if (unsafe) {
        vec_push(f->arena, &f->spent_rules, rule_id(f->arena, rule.fix));
        fixer_tell(f, FIX_UNSAFE, fs_spelt(rule.d->fs, unsafe));
    }
    return !unsafe;
}

static struct rule_choice rule_for(struct fixer *f, const struct diagnosis *d, const struct finding *finding)
{
    vec_each (fix, finding->fixes) {
        struct rule_choice rule = {d, finding, fix};
        const char *id = rule_id(f->arena, fix);
        if (id && !names_has(&f->spent_rules, id) && is_safe(f, rule))
            return rule;
    }
    return (struct rule_choice){0};
}

/* The first that has not been tried, of each finding. */
static rule_choices rules_for(struct fixer *f, verdict_list verdicts)
{
    rule_choices rules = {0};
    vec_each (verdict, verdicts)
        vec_each (finding, verdict->findings) {
            struct rule_choice rule = rule_for(f, verdict->diagnosis, *finding);
            if (rule.fix)
                vec_push(f->arena, &rules, rule);
        }
    return rules;
}

/* Nothing for the first use of the GPU can be tried until the target imports. */
static struct rule_choice next_rule(struct fixer *f)
{
    rule_choices rules = rules_for(f, f->now.verdicts);
    const char *only = pending_target(f);
    vec_each (rule, rules) {
        const char *target = target_id(f->arena, rule->d->plan);
        bool too_early = rule->finding->at_first_use && outlook_stop(&f->now.outlook, target);
        if ((!only || text_eq(target, only) || names_has(&f->parts, only)) && (!too_early || f->request.dry_run))
            return *rule;
    }
    return (struct rule_choice){0};
}

static bool would_ask(const struct fixer *f)
{
    return !f->request.agreed && !f->request.dry_run;
}

static void note_refusal(struct fixer *f, const struct solution *solution)
{
    f->refusal = solution->resolution;
    if (solution->staged.len && !f->failed.len)
        f->failed = fixer_foresee(f, solution, NULL);
}

/* NULL if no package is to change. */
static const struct solution *next_solution(struct fixer *f)
{
    struct solution *solution = arena_new(f->arena, struct solution);
    bool installed = fixer_installs(f) && f->outcome->fulfilled;
    while (f->planner.session && !installed && !f->planner.failure && f->plans < PLAN_LIMIT && !os_interrupted()) {
        *solution = planner_solve(&f->planner, &f->now.plan, &f->now.outlook, pending_target(f));
        if (solution->refused)
            note_refusal(f, solution);
        else if (!solution->resolution.moves.len && !f->pending.len)
            f->outcome->fulfilled = true;
        if (solution->refused || !solution->resolution.moves.len)
            break;
        f->plans++;
        if (would_ask(f) && !fixer_rehearse(f, solution))
            continue;
        if (!f->request.agreed && !solution->staged.len)
            installer_measure(f->planner.session, &solution->resolution);
        return solution;
    }
    return NULL;
}

static struct fix_step next_step(struct fixer *f)
{
    struct fix_step step = {.solution = next_solution(f)};
    if (step.solution) {
        step.goals = step.solution->goals;
        step.plan = plan_of_solution(f, step.solution);
    } else if ((f->outcome->fulfilled || f->pending.len) && (step.rule = next_rule(f)).fix) {
        vec_push(f->arena, &step.goals, problem_of(f->arena, step.rule.d, step.rule.finding, NULL, f->spent_rules));
        plan_add_rule(f, &step.plan, step.rule);
    }
    return step;
}

/* Shows the step with all the rules that will follow it, unless it was shown with an earlier one. */
static bool is_agreed(struct fixer *f, const struct fix_step *step)
{
    if (!step->solution && names_has(&f->shown_rules, rule_id(f->arena, step->rule.fix)))
        return true;
    struct fix_plan whole = step->solution ? step->plan : (struct fix_plan){0};
    whole.steps.cap = whole.steps.len;
    rule_choices rules = !step->solution             ? rules_for(f, f->now.verdicts)
                         : step->solution->has_rules ? rules_for(f, fixer_foresee(f, step->solution, NULL))
                                                     : (rule_choices){0};
    vec_each (rule, rules)
        if (!names_has(&f->shown_rules, rule_id(f->arena, rule->fix))) {
            vec_push(f->arena, &f->shown_rules, rule_id(f->arena, rule->fix));
            plan_add_rule(f, &whole, *rule);
        }
    f->listener.show(f->listener.context, &whole);
    if (!f->outcome->applied.len)
        f->outcome->plan = whole;
    if (f->request.dry_run && step->solution && fixer_installs(f)) {
        f->outcome->fulfilled = true;
        f->now.verdicts = fixer_foresee(f, step->solution, NULL);
    }
    return !f->request.dry_run && (f->request.agreed || f->listener.ask(f->listener.context, "Go ahead?"));
}

static bool open_journal(struct fixer *f)
{
    unsigned number = f->journal.fix;
    struct plan *plan = arena_new(f->arena, struct plan);
    *plan = f->now.plan;
    f->outcome->problem = journal_open(&f->journal, plan);
    if (f->outcome->applied.len || f->pending.len)
        f->journal.fix = number;
    return !f->outcome->problem;
}

/* Several modules that the user names are imported in turn. Where they cannot all be fixed, some may. */
static bool take_targets_apart(struct fixer *f)
{
    names guards = {0};
    vec_each (module, f->planner.guards)
        if (!names_has(&f->parts, *module))
            vec_push(f->arena, &guards, *module);
    if (guards.len == f->planner.guards.len || !f->planner.session ||
        !outlook_stop(&f->now.outlook, f->now.outlook.checked.items[0]))
        return false;
    f->planner.guards = guards;
    f->planner.given_up.len = 0;
    return true;
}

void fixer_take_steps(struct fixer *f)
{
    for (unsigned steps = 0; steps < STEP_LIMIT && !os_interrupted() && !f->outcome->problem && open_journal(f);
         steps++) {
        struct fix_step step = next_step(f);
        bool none = !step.solution && !step.rule.fix;
        if (none && f->pending.len && !os_interrupted()) {
            fixer_give_up_pending(f);
        } else if (os_interrupted() || (none ? !take_targets_apart(f) : !is_agreed(f, &step))) {
            break;
        } else if (!none) {
            if (step.rule.fix)
                vec_push(f->arena, &f->spent_rules, rule_id(f->arena, step.rule.fix));
            fixer_carry_out(f, step);
            if (!f->outcome->applied.len)
                f->outcome->plan.verified = false;
        }
    }
    if (f->pending.len && !f->outcome->problem)
        fixer_give_up_pending(f);
}

static void choose_guards(struct fixer *f, const struct plan *plan)
{
    names several = {0};
    vec_each (target, plan->targets)
        if (target->kind == TARGET_MODULE && !target->package && plan->targets.len > 1)
            names_add_once(f->arena, &several, target->name);
    f->parts = several;
    names_extend(f->arena, &f->planner.watched, several);
    names_extend(f->arena, &f->planner.guards, several);
    /* A change that leaves a framework importing may still cost it the GPU, which only its check shows. */
    build_list builds = f->request.may_install && (plan->targets.len || fixer_installs(f)) ? frameworks_installed(plan)
                                                                                           : (build_list){0};
    vec_each (build, builds) {
        const char *module = (*build)->framework->module;
        if ((*build)->vendor && !text_eq(target_id(f->arena, plan), module) &&
            !names_has(&f->planner.requested, module))
            names_add_once(f->arena, &f->planner.guards, module);
    }
}

bool fixer_begin(struct fixer *f)
{
    struct engine *e = f->e;
    struct planner *planner = &f->planner;
    struct plan *plan = arena_new(f->arena, struct plan);
    if (!engine_plan_quietly(e, fixer_installs(f) ? request_for(f->request.request, (names){0}) : f->request.request,
                             plan))
        return false;
    if (!plan->python)
        return engine_refuse(e, "fix changes a Python environment; for a program, see what `whyload check` proposes");
    vec_each (name, f->request.keep) {
        vec_push(f->arena, &planner->wanted.keep, package_key(f->arena, *name));
        if (!packages_named(plan->packages->python, vec_last(planner->wanted.keep)))
            return engine_refuse(e, "--keep takes an installed package, and %s is none", *name);
    }
    const char *problem = f->request.dry_run ? NULL : changing_begin(e, plan, &f->journal);
    if (problem)
        return engine_refuse(e, "%s", problem);
    os_hold_interrupts();
    f->setup = (struct trial_setup){f->request.request.seconds, f->runs_code ? os_temporary_directory(f->arena) : NULL};
    planner->arena = f->arena;
    planner->judge = fixer_judge(f);
    planner->strict = f->request.strict;
    planner->spares_download = !f->request.agreed && !fixer_installs(f);
    f->outcome->fulfilled = !fixer_installs(f);
    choose_guards(f, plan);
    if (!fixer_look(f)) {
        fixer_end(f);
        return false;
    }
    f->settled = f->now;
    if (f->request.may_install && !e->choice.root)
        planner->session =
            installer_open(&f->now.plan, (struct install_listener){f->listener.progress, f->listener.context});
    return true;
}

/* The search has been made, so to propose it again would send the user in a circle. */
static void drop_searches(verdict_list verdicts)
{
    vec_each (verdict, verdicts)
        vec_each (finding, verdict->findings) {
            size_t kept = 0;
            vec_each (fix, (*finding)->fixes)
                if (!fix->searches)
                    (*finding)->fixes.items[kept++] = *fix;
            (*finding)->fixes.len = kept;
        }
}

void fixer_end(struct fixer *f)
{
    struct fix_outcome *outcome = f->outcome;
    outcome->verdicts = !outcome->fulfilled && f->failed.len ? f->failed : f->now.verdicts;
    if (f->planner.failure)
        outcome->plan.obstacles = names_of(f->arena, f->planner.failure);
    else if (!outcome->fulfilled || !verdicts_ok(outcome->verdicts, true))
        outcome->plan.obstacles = f->planner.obstacles;
    if (f->planner.session && !f->planner.failure && f->planner.given_up.len)
        drop_searches(outcome->verdicts);
    if (f->planner.session)
        installer_close(f->planner.session);
    os_remove_tree(f->arena, f->setup.caches);
}

bool engine_fix(struct engine *e, struct fix_request request, struct fix_listener listener, struct fix_outcome *outcome)
{
    struct fixer f = {e, e->arena, request, listener, outcome, .runs_code = !e->choice.root};
    if (e->choice.root && !request.dry_run)
        return engine_refuse(e, "fix must start the interpreter, so run it on that machine itself, or add --dry-run");
    if (!fixer_begin(&f))
        return os_interrupted();
    fixer_take_steps(&f);
    fixer_end(&f);
    return true;
}
