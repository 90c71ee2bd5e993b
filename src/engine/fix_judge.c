/* How the targets stand, and how they would with staged packages laid over the environment. */
#include "engine/fixer.h"
#include "engine/test.h"

static bool check_requested(struct fixer *f, struct engine *e, const char *key, verdict_list *verdicts)
{
    struct plan plan;
    if (!engine_plan_quietly(e, request_for(f->request.request, (names){0}), &plan))
        return false;
    struct package *package = packages_named(plan.packages->python, key);
    if (package) {
        plan_add_package(&plan, package);
        vec_push(e->arena, verdicts,
                 engine_check_plan(e, request_for(f->request.request, names_of(e->arena, key)), plan));
    }
    return true;
}

static bool check_targets(struct fixer *f, struct engine *e, verdict_list *verdicts)
{
    if (!fixer_installs(f))
        return engine_check(e, f->request.request, verdicts);
    vec_each (key, f->planner.requested)
        if (!check_requested(f, e, *key, verdicts))
            return false;
    return true;
}

/* The same question as `earlier` asked, of the engine's files. */
static void check_again(struct fixer *f, struct engine *e, const struct plan *earlier, target_list targets,
                        verdict_list *verdicts)
{
    struct plan plan = *earlier;
    const char *problem;
    plan.machine = e->machine;
    plan.targets = (target_list){0};
    plan.replays = (replay_list){0};
    plan.all_imported = false;
    if (!plan_open_python(&plan, earlier->python->executable, &problem))
        return;
    vec_each (target, targets) {
        vec_push(e->arena, &plan.targets, *target);
        if (target->package)
            vec_last(plan.targets).package = packages_named(plan.packages->python, target->package->key);
    }
    vec_push(e->arena, verdicts, engine_check_plan(e, f->request.request, plan));
}

static void check_guard(struct fixer *f, struct engine *e, const char *module, verdict_list *verdicts)
{
    struct target target = {.kind = TARGET_MODULE, .name = module};
    check_again(f, e, &f->now.plan, (target_list){&target, 1, 1}, verdicts);
}

static void check_one(struct fixer *f, struct engine *e, const char *id, verdict_list *verdicts)
{
    if (names_has(&f->planner.requested, id)) {
        check_requested(f, e, id, verdicts);
        return;
    }
    vec_each (verdict, f->now.verdicts) {
        const struct plan *plan = verdict->diagnosis->plan;
        if (plan->python && text_eq(target_id(e->arena, plan), id)) {
            check_again(f, e, plan, plan->targets, verdicts);
            return;
        }
    }
    check_guard(f, e, id, verdicts);
}

static void add_checks(struct fixer *f, struct outlook *outlook, verdict_list verdicts)
{
    vec_each (verdict, verdicts)
        outlook_add_check(f->arena, outlook, verdict, f->spent_rules);
}

/* Staged libraries are not where their dependents' RPATHs lead. For loading them, the simulation is the better judge.
 */
static bool failed_for_being_staged(const struct trial *trial)
{
    vec_each (replay, trial->seen.replays)
        if (replay->fatal && error_is_the_loaders(replay->said))
            return true;
    return false;
}

static bool add_trials(struct fixer *f, struct engine *e, struct trial_setup setup, verdict_list verdicts,
                       struct outlook *outlook, trial_list *trials)
{
    if (!engine_try_with(e, setup, verdicts, trials))
        return false;
    for (size_t i = 0; i < verdicts.len; i++)
        if (trials->items[i].tasks.len && !(setup.staged.len && failed_for_being_staged(&trials->items[i])))
            outlook_add_trial(f->arena, outlook, &verdicts.items[i], &trials->items[i], f->spent_rules);
    return true;
}

static bool look_at_guard(struct fixer *f, const char *module)
{
    verdict_list verdicts = {0};
    trial_list trials = {0};
    if (!names_has(&f->now.outlook.checked, module))
        check_guard(f, f->e, module, &verdicts);
    add_checks(f, &f->now.outlook, verdicts);
    return !f->runs_code || !names_has(&f->planner.watched, module) ||
           add_trials(f, f->e, f->setup, verdicts, &f->now.outlook, &trials);
}

static void say_nothing(struct arena *arena, const char *text)
{
}

static bool look(struct fixer *f)
{
    struct standing *now = &f->now;
    struct request request = fixer_installs(f) ? request_for(f->request.request, (names){0}) : f->request.request;
    *now = (struct standing){0};
    f->listener.progress(f->listener.context, f->runs_code ? "importing" : "checking");
    if (!engine_refresh(f->e) || !engine_plan_quietly(f->e, request, &now->plan) ||
        !check_targets(f, f->e, &now->verdicts))
        return false;
    add_checks(f, &now->outlook, now->verdicts);
    if (f->runs_code && !add_trials(f, f->e, f->setup, now->verdicts, &now->outlook, &now->trials))
        return false;
    vec_each (module, f->planner.guards)
        if (!look_at_guard(f, *module))
            return false;
    return true;
}

/* The first look has given the notices. A later one would tell of our own pending change as of another's. */
bool fixer_look(struct fixer *f)
{
    struct listener listener = f->e->listener;
    if (f->now.plan.python)
        f->e->listener.notice = say_nothing;
    bool seen = look(f);
    f->e->listener = listener;
    return seen;
}

void fixer_watch(struct fixer *f, const char *module)
{
    if (!names_has(&f->now.outlook.checked, module))
        vec_push(f->arena, &f->planner.guards, module);
    names_add_once(f->arena, &f->planner.watched, module);
    look_at_guard(f, module);
    if (!f->pending.len)
        f->settled = f->now;
}

struct trial_setup fixer_setup(const struct fixer *f, staged_list staged)
{
    struct trial_setup setup = f->setup;
    vec_each (each, staged)
        names_extend(f->arena, &setup.staged, each->sites);
    return setup;
}

static bool open_overlay(struct fixer *f, struct engine *e, struct arena *arena, staged_list staged)
{
    struct source *overlay = source_overlay(arena, f->e->source);
    vec_each (each, staged)
        installer_lay_over(f->planner.session, each, overlay);
    *e = *f->e;
    e->arena = arena;
    e->listener = (struct listener){say_nothing};
    e->source = overlay;
    e->machine = NULL;
    e->said = (names){0};
    return engine_refresh(e);
}

/* A search looks at dozens of candidates, so each has memory and mappings of its own. */
static void close_overlay(struct engine *e)
{
    if (e->machine)
        fs_close(e->machine->fs);
    arena_release(e->arena);
}

static void judge_check(void *context, staged_list staged, const char *target, struct outlook *outlook)
{
    struct fixer *f = context;
    struct arena scratch = {0};
    struct engine e;
    verdict_list verdicts = {0};
    bool open = open_overlay(f, &e, &scratch, staged);
    if (open && target)
        check_one(f, &e, target, &verdicts);
    else if (open)
        check_targets(f, &e, &verdicts);
    add_checks(f, outlook, verdicts);
    vec_each (module, f->planner.guards) {
        verdicts.len = 0;
        if (open && !target && !names_has(&outlook->checked, *module))
            check_guard(f, &e, *module, &verdicts);
        add_checks(f, outlook, verdicts);
    }
    close_overlay(&e);
}

static void judge_import(void *context, staged_list staged, names targets, struct outlook *outlook)
{
    struct fixer *f = context;
    struct arena scratch = {0};
    struct engine e;
    verdict_list verdicts = {0};
    trial_list trials = {0};
    if (open_overlay(f, &e, &scratch, staged)) {
        vec_each (target, targets)
            check_one(f, &e, *target, &verdicts);
        add_trials(f, &e, fixer_setup(f, staged), verdicts, outlook, &trials);
    }
    close_overlay(&e);
}

static bool judge_consent(void *context, const char *address, const char *purpose)
{
    struct fixer *f = context;
    if (f->request.dry_run || names_has(&f->declined, address))
        return false;
    fixer_tell(f, FIX_OTHER_ADDRESS,
               text_format(f->arena, "%s is not one of your indexes. It is needed to %s", address,
                           purpose ? purpose : "install this"));
    if (f->request.agreed || f->listener.ask(f->listener.context, "Download from there?"))
        return true;
    vec_push(f->arena, &f->declined, address);
    return false;
}

static bool judge_may_build(void *context, const char *key)
{
    struct fixer *f = context;
    if (f->request.may_build)
        return true;
    if (f->request.can_ask && !f->request.dry_run && !names_has(&f->declined, key) &&
        f->listener.ask(f->listener.context,
                        text_format(f->arena, "%s has no wheel here. Build it from source, which runs its code?", key)))
        return true;
    names_add_once(f->arena, &f->declined, key);
    return false;
}

static void judge_progress(void *context, const char *text)
{
    struct fixer *f = context;
    f->listener.progress(f->listener.context, text);
}

struct judge fixer_judge(struct fixer *f)
{
    return (struct judge){
        f, judge_check, f->runs_code ? judge_import : NULL, judge_consent, judge_may_build, judge_progress};
}

verdict_list fixer_foresee(struct fixer *f, const struct solution *solution, struct plan *plan)
{
    struct engine e;
    trial_list trials = {0};
    staged_list staged = solution->staged;
    verdict_list verdicts = {0};
    if (!open_overlay(f, &e, f->arena, staged))
        return verdicts;
    check_targets(f, &e, &verdicts);
    /* A refusal is to show its reason, which may lie in a guard, or show only in an import. */
    if (solution->refused && solution->failing && !names_has(&f->planner.requested, solution->failing))
        check_guard(f, &e, solution->failing, &verdicts);
    if (solution->refused && f->runs_code && verdicts_ok(verdicts, false))
        engine_try_with(&e, fixer_setup(f, staged), verdicts, &trials);
    if (plan)
        engine_plan_quietly(&e, request_for(f->request.request, (names){0}), plan);
    /* Windows moves no file that is mapped. */
    fs_close(e.machine->fs);
    return verdicts;
}
