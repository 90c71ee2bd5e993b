/* One step of `fix`, as a transaction. */
#include "engine/fixer.h"

static void roll_back(struct fixer *f, size_t first, const char *why)
{
    if (first >= f->journal.changes.len) {
        fixer_tell(f, FIX_NOT_MADE, why);
        return;
    }
    f->outcome->problem = undo_changes(&f->journal, first);
    fixer_tell(f, f->outcome->problem ? FIX_NOT_ROLLED_BACK : FIX_ROLLED_BACK, os_interrupted() ? "interrupted" : why);
}

static void reject(struct fixer *f, const struct solution *solution, const char *lost_module)
{
    if (solution)
        vec_push(f->arena, &f->planner.rejected, moves_signature(f->arena, solution->resolution.moves));
    if (solution && lost_module && !os_interrupted())
        fixer_watch(f, lost_module);
}

static void stand_at(struct fixer *f, struct standing standing)
{
    f->now = standing;
    f->dependents_before = (struct map){0};
    if (f->planner.session)
        installer_refresh(f->planner.session, &f->now.plan);
}

/* Why the pending steps have fixed nothing. */
static const char *what_remains(const struct fixer *f)
{
    vec_each (problem, f->now.outlook.problems)
        if (problem->stops_import && !names_has(&f->planner.guards, problem->target))
            return text_format(f->arena, "the import still fails: %s", problem->error);
    vec_each (problem, f->now.outlook.problems)
        if (!outlook_knows(&f->settled.outlook, problem))
            return text_format(f->arena, "it brings another problem: %s", problem->message);
    return "it brings another problem in place of this one";
}

void fixer_give_up_pending(struct fixer *f)
{
    roll_back(f, f->journal.settled, what_remains(f));
    reject(f, f->pending.items[0].solution, NULL);
    f->failed = f->now.verdicts;
    f->pending.len = 0;
    stand_at(f, f->settled);
}

static struct touch touch_of_rule(struct arena *arena, const struct fix *fix)
{
    const struct preload_rule *rules[] = {fix->rule, fix->drops};
    struct touch touch = {0};
    for (size_t i = 0; i < countof(rules); i++) {
        names_extend(arena, &touch.words, rules[i] ? rules[i]->triggers : (names){0});
        touch.all_native |= rules[i] && !rules[i]->triggers.len;
    }
    return touch;
}

static struct touch touch_of_staged(struct fixer *f, const struct solution *solution)
{
    struct fs *fs = fs_open_here(f->arena);
    struct touch touch = {0};
    vec_each (move, solution->resolution.moves) {
        const struct package *old = packages_named(f->now.plan.packages->python, move->key);
        vec_push(f->arena, &touch.packages, move->key);
        names_extend(f->arena, &touch.files, old ? package_files(fs, old, "") : (names){0});
    }
    vec_each (staged, solution->staged)
        vec_each (site, staged->sites)
            names_extend(f->arena, &touch.words, fs_list(fs, *site));
    return touch;
}

/* The targets are imported anyway. One that fails has no part that works. */
static dependent_list dependents_of(struct fixer *f, struct touch touch, bool each_alone)
{
    const struct outlook *outlook = &f->now.outlook;
    /* A lazy package that an installation takes along imports whatever is broken in it. */
    touch.own_parts = fixer_installs(f);
    dependent_list all = reach_of(f->now.plan.python, f->now.plan.packages, touch), others = {0};
    vec_each (dependent, all) {
        dependent->alone |= each_alone;
        if (!names_has(&outlook->tried, dependent->module) ||
            (dependent->parts.len && names_has(&outlook->imported, dependent->module)))
            vec_push(f->arena, &others, *dependent);
    }
    return others;
}

static names modules_of(struct arena *arena, dependent_list dependents)
{
    names modules = {0};
    vec_each (dependent, dependents)
        vec_push(arena, &modules, dependent->module);
    return modules;
}

static void show_progress(struct fixer *f, dependent_list dependents, const char *when)
{
    if (dependents.len)
        f->listener.progress(f->listener.context,
                             text_format(f->arena, "importing %s %s the change",
                                         text_list(f->arena, modules_of(f->arena, dependents), 3), when));
}

bool fixer_rehearse(struct fixer *f, const struct solution *solution)
{
    if (!solution->verified)
        return true;
    dependent_list dependents = dependents_of(f, touch_of_staged(f, solution), false);
    show_progress(f, dependents, "without");
    dependents_note(&f->now.plan, f->setup, dependents, &f->dependents_before);
    show_progress(f, dependents, "with");
    struct loss loss =
        dependents_loss(&f->now.plan, fixer_setup(f, solution->staged), dependents, &f->dependents_before);
    if (!loss.text || error_is_the_loaders(loss.text))
        return true;
    vec_push(f->arena, &f->planner.obstacles,
             text_format(f->arena, "%s: %s", moves_signature(f->arena, solution->resolution.moves), loss.text));
    reject(f, solution, loss.module);
    return false;
}

/* The targets as they were just tried, and one of them with no variables set. */
static trial_list try_targets(struct fixer *f, const char *bare_target)
{
    trial_list trials = {0};
    vec_each (verdict, f->now.verdicts)
        if (!trials.len && text_eq(target_id(f->arena, verdict->diagnosis->plan), bare_target))
            vec_push(f->arena, &trials, trial_without_variables(verdict->diagnosis));
    if (trials.len)
        trials_run_with(&f->now.plan, trials, f->setup);
    vec_each (trial, f->now.trials)
        vec_push(f->arena, &trials, *trial);
    return trials;
}

static bool has_changed_nothing(const struct fixer *f, problem_list goals)
{
    vec_each (goal, goals)
        if (!outlook_has(&f->now.outlook, goal))
            return false;
    return goals.len && (!fixer_installs(f) || f->pending.len);
}

/* Its `text` says why the step must go, or is NULL. */
static struct loss make_and_try(struct fixer *f, const struct fix_step *step)
{
    struct install_session *session = f->planner.session;
    struct prepared prepared = step->solution ? installer_prepare(session, &f->journal, &step->solution->resolution)
                                              : (struct prepared){.touch = touch_of_rule(f->arena, step->rule.fix)};
    if (prepared.obstacle)
        return (struct loss){prepared.obstacle};
    /* Other packages cannot make a target that does not import any worse under other variables. */
    const char *bare_target =
        step->goals.len && (!step->solution || !step->goals.items[0].stops_import) ? step->goals.items[0].target : NULL;
    dependent_list dependents = dependents_of(f, prepared.touch, !step->solution);
    if (dependents.len)
        fixer_tell(f, FIX_ALSO_TRIES, text_list(f->arena, modules_of(f->arena, dependents), 8));
    show_progress(f, dependents, "before");
    dependents_note(&f->now.plan, f->setup, dependents, &f->dependents_before);
    trial_list before = try_targets(f, bare_target);
    const char *problem = os_interrupted() ? "interrupted"
                          : step->solution ? installer_apply(session, &f->journal, &prepared)
                                           : apply_preload_rule(&f->journal, step->rule.fix);
    if (problem || !fixer_look(f))
        return (struct loss){problem ? problem : "the environment could no longer be read"};
    struct loss loss = trials_loss(f->arena, before, try_targets(f, bare_target));
    if (!loss.text && has_changed_nothing(f, step->goals))
        loss.text = "the cause is still there";
    show_progress(f, dependents, "after");
    loss = loss.text ? loss : dependents_loss(&f->now.plan, f->setup, dependents, &f->dependents_before);
    return os_interrupted() ? (struct loss){"interrupted"} : loss;
}

static bool has_new_problem(const struct fixer *f, const char *target, enum severity least)
{
    vec_each (problem, f->now.outlook.problems)
        if (text_eq(problem->target, target) && problem->severity <= least && problem->code != CODE_PIN_INACTIVE &&
            !outlook_knows(&f->settled.outlook, problem))
            return true;
    return false;
}

static bool is_any_worse(const struct fixer *f)
{
    const struct outlook *before = &f->settled.outlook;
    vec_each (target, before->checked)
        if (!outlook_stop(before, *target) && has_new_problem(f, *target, SEVERITY_ERROR))
            return true;
    return false;
}

static bool has_fixed_any(const struct fixer *f)
{
    const struct outlook *before = &f->settled.outlook, *now = &f->now.outlook;
    vec_each (target, now->imported)
        if (outlook_stop(before, *target) && !outlook_stop(now, *target))
            return true;
    /* Where it imported all along, the cause must have gone and no other have taken its place. */
    vec_each (step, f->pending)
        vec_each (goal, step->goals)
            if (outlook_has(before, goal) && !outlook_has(now, goal) && !outlook_stop(now, goal->target) &&
                !has_new_problem(f, goal->target, goal->severity))
                return true;
    return false;
}

static bool requested_all_work(const struct fixer *f)
{
    vec_each (problem, f->now.outlook.problems)
        if (names_has(&f->planner.requested, problem->target) && problem_is_fatal(problem))
            return false;
    return true;
}

static void settle(struct fixer *f)
{
    struct fix_outcome *outcome = f->outcome;
    const char *problem = journal_settle(&f->journal);
    bool installed = false;
    if (problem) {
        roll_back(f, f->journal.settled, problem);
        f->pending.len = 0;
        stand_at(f, f->settled);
        return;
    }
    if (!outcome->applied.len)
        outcome->plan = (struct fix_plan){.verified = true};
    vec_each (step, f->pending) {
        installed |= step->solution != NULL;
        plan_add_later(f->arena, &outcome->plan, &step->plan);
        vec_each (planned, step->plan.steps)
            vec_push(f->arena, &outcome->applied, planned->summary);
    }
    outcome->fulfilled = true;
    f->pending.len = 0;
    f->settled = f->now;
    f->listener.kept(f->listener.context, installed ? undo_bytes_held(&f->journal) : 0);
}

void fixer_carry_out(struct fixer *f, struct fix_step step)
{
    size_t first = f->journal.changes.len;
    struct standing before = f->now;
    /* The rule that is to go is one of those that its own check has read. */
    f->journal.plan = step.rule.fix ? step.rule.d->plan : f->journal.plan;
    struct loss loss = make_and_try(f, &step);
    if (loss.text) {
        roll_back(f, first, loss.text);
        f->now = before;
        /* The planner judges candidates on the engine's files. */
        engine_refresh(f->e);
        reject(f, step.solution, loss.module);
        return;
    }
    stand_at(f, f->now);
    vec_push(f->arena, &f->pending, step);
    if (!is_any_worse(f) && (f->outcome->fulfilled ? has_fixed_any(f) : requested_all_work(f)))
        settle(f);
    else
        fixer_tell(f, FIX_PENDING, "another problem shows now; this change stays only if that one is fixed too");
}
