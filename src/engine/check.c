/* A check from end to end, as most commands begin with one. */
#include "diagnose/launchers.h"
#include "engine/changing.h"
#include "host/container/container.h"
#include "remedy/remedy.h"

bool engine_plan_quietly(struct engine *e, struct request request, struct plan *plan)
{
    const char *problem = NULL, *python = engine_python(e);
    *plan = (struct plan){.machine = e->machine,
                          .environment = e->launch.environment,
                          .ignored = request.ignored,
                          .no_symbols = request.no_symbols,
                          .notes_unseen = request.skip_notes,
                          .compiles = request.compile};
    if (!python && e->launch.unfollowed)
        return engine_refuse(e, "%s starts Python through %s, which whyload cannot follow; name %s",
                             e->launch.python_source, e->launch.unfollowed,
                             names_has(&e->launch.arguments, "exec") ? "its image with --root"
                                                                     : "that Python with --python");
    if (plan_make(plan, request.targets, python, &problem))
        return true;
    if (!e->choice.python && e->launch.python)
        problem = text_format(e->arena, "%s (it is the interpreter that %s names)", problem, e->launch.python_source);
    if (!plan->python && e->container && e->container->files->user)
        problem = text_format(e->arena, "%s. The image runs as USER %s, who must be allowed to read that Python",
                              problem, e->container->user);
    return engine_refuse(e, "%s", problem);
}

bool engine_plan(struct engine *e, struct request request, struct plan *plan)
{
    if (!engine_plan_quietly(e, request, plan))
        return false;
    changing_tell_unfinished(e, plan);
    return true;
}

struct verdict engine_conclude(struct diagnosis *d, const char *arguments)
{
    diagnose_launch(d);
    remedy_all(d, d->arguments = arguments);
    return verdict_of(d, NULL);
}

struct verdict engine_check_plan(struct engine *e, struct request request, struct plan plan)
{
    return engine_conclude(diagnose(run_plan(e->arena, plan)), repeat_arguments(e->machine->fs, e->choice, request));
}

static bool is_fine(const struct verdict *verdict)
{
    vec_each (finding, verdict->findings)
        if ((*finding)->severity != SEVERITY_NOTE || (*finding)->ignored)
            return false;
    return !verdict->uses_gpu;
}

static bool raises_no_question(const struct run *run)
{
    load_problem_list problems = load_problems_of(run);
    vec_each (step, run->log.steps)
        if (((*step)->failed && !(*step)->load && (*step)->reachability == REACH_FATAL) || (*step)->unsure ||
            (*step)->kind == STEP_RAISE || ((*step)->kind == STEP_NO_FILE && run->log.stack.flawed.len))
            return false;
    return !problems.len || problems.items[0]->severity == SEVERITY_NOTE;
}

/* Most packages stand on the same few. So each is first looked at with what is known of those, and in full only if need
 * be. */
struct verdict engine_check_among_many(struct engine *e, struct request request, struct plan plan, struct map *digests,
                                       bool *unproved)
{
    request.targets = names_of(e->arena, plan.targets.len == 1 ? fs_spelt(e->machine->fs, plan.targets.items[0].name)
                                                               : plan.targets.items[0].package->key);
    plan.digests = digests;
    struct run *run = run_plan(e->arena, plan);
    run->plan.digests = plan.digests = NULL;
    bool settled = raises_no_question(run);
    if (unproved)
        *unproved = !settled;
    return settled || unproved ? engine_conclude(diagnose(run), repeat_arguments(e->machine->fs, e->choice, request))
                               : engine_check_plan(e, request, plan);
}

static void check_packages(struct engine *e, struct request request, struct plan plan, verdict_list *verdicts)
{
    struct map seen = {0}, digests = {0};
    vec_each (package, plan.packages->python) {
        const struct package *holder = packages_holder(plan.packages, *package);
        if (!map_add(e->arena, &seen, (*package)->key) ||
            !package_natives(e->machine->fs, holder ? holder : *package).len)
            continue;
        plan.targets = (target_list){0};
        plan_add_package(&plan, *package);
        vec_push(e->arena, verdicts, engine_check_among_many(e, request, plan, &digests, NULL));
        vec_last(*verdicts).one_of_many = is_fine(&vec_last(*verdicts));
    }
}

bool engine_check_targets(struct engine *e, struct request request, verdict_list *verdicts)
{
    struct plan plan;
    if (!engine_plan(e, request, &plan))
        return false;
    names modules = request.targets.len || request.all ? (names){0} : frameworks_gpu_modules(&plan);
    if (request.targets.len || (!modules.len && plan.compiles))
        vec_push(e->arena, verdicts, engine_check_plan(e, request, plan));
    else if (!modules.len)
        check_packages(e, request, plan, verdicts);
    if (request.targets.len)
        engine_check_plugins(e, request, plan, verdicts);
    vec_each (module, modules) {
        plan.targets = (target_list){0};
        vec_push(e->arena, &plan.targets, {.kind = TARGET_MODULE, .name = *module});
        vec_push(e->arena, verdicts, engine_check_plan(e, request_for(request, names_of(e->arena, *module)), plan));
    }
    return verdicts->len || request.may_be_empty ||
           engine_refuse(e, "no package with native code is installed for %s; name what to check, or another --python",
                         plan.python->executable);
}

bool engine_check(struct engine *e, struct request request, verdict_list *verdicts)
{
    bool nothing_left = e->remarks.len && !request.targets.len && !request.all, several = e->assumed_each.len > 1;
    for (size_t i = 0; !nothing_left && (!i || i < e->assumed_each.len); i++) {
        struct assumed_hardware assumed = several ? e->assumed_each.items[i] : e->assumed;
        size_t before = verdicts->len;
        if (several)
            engine_enter(e, &e->launch, assumed);
        if (!(e->choice.job ? job_check(e, request, assumed, verdicts) : engine_check_targets(e, request, verdicts)))
            return false;
        for (struct verdict *each = verdicts->items + before; several && each < verdicts->items + verdicts->len; each++)
            each->subject = text_format(e->arena, "%s, %s,", each->subject, assumed.origin);
    }
    vec_each (remark, e->remarks)
        vec_push(e->arena, verdicts, *remark);
    return engine_is_sound(e);
}

struct verdict engine_remark(struct plan plan, const char *subject, struct cause cause, const char *message)
{
    plan.targets = (target_list){0};
    struct diagnosis *d = diagnosis_start(run_plan(plan.machine->arena, plan));
    bool open = cause.code == CODE_UNDECIDED;
    diagnosis_add(d, cause, open ? SEVERITY_WARNING : SEVERITY_ERROR, "%s", message)->cause->remedied = true;
    diagnosis_conclude(d);
    struct verdict verdict = verdict_of(d, NULL);
    verdict.subject = subject;
    verdict.words = open ? "could not be checked" : "cannot be installed here";
    return verdict;
}
