/* What has become of the preload rules that `whyload fix` made. */
#include "diagnose/family.h"

static void report_aside(struct diagnosis *d, const struct preload_rule *rule)
{
    struct finding *finding =
        diagnosis_add(d, CAUSE(pin_inactive, rule), rule->other_python ? SEVERITY_NOTE : SEVERITY_WARNING,
                      "the preload rule of an earlier fix is inactive: %s", rule->aside);
    if (rule->libraries.len)
        show_file(d, finding, EVIDENCE_PINNED, rule->libraries.items[0]);
}

static void report_unloadable(struct diagnosis *d, const struct load_problem *problem)
{
    struct finding *finding = diagnosis_add(d, CAUSE(pin_inactive, problem->step->mark.rule), SEVERITY_WARNING,
                                            "a library that an earlier fix preloads no longer loads");
    show_line(d, finding, EVIDENCE_FAILS_WITH, "%s", problem->failure->message);
    vec_push(d->arena, &finding->libraries, path_name(problem->step->name));
    vec_each (other, d->problems)
        (*other)->claimed |= (*other)->step->mark.rule == problem->step->mark.rule;
}

/* The pinned library that was to supply what `failure` lacks, or NULL. */
static const struct step *pinned_supplier(struct diagnosis *d, const struct failure *failure)
{
    vec_each (step, d->run->log.loads) {
        const struct object *pinned = (*step)->mark.rule ? (*step)->load->need.to : NULL;
        if (!pinned || (failure->provider && failure->provider != pinned))
            continue;
        vec_each (need, failure->object->needs)
            if ((*need)->to == pinned)
                return *step;
    }
    return NULL;
}

/* Without the preload rule the loader looks for the library again, so the cause is then one that has a cure of its own.
 */
static void check_fit(struct diagnosis *d, struct load_problem *problem)
{
    const struct step *supplier = pinned_supplier(d, problem->failure);
    if (!supplier)
        return;
    struct arena scratch = {0};
    struct plan plan = *d->plan;
    plan.rules = preload_rules_changed(&scratch, plan.rules, NULL, supplier->mark.rule);
    struct map left = load_problems_by_key(&scratch, load_problems_of(run_plan(&scratch, plan)));
    bool stays = map_get(&left, str_of(problem->key));
    arena_release(&scratch);
    if (stays)
        return;
    struct finding *finding =
        diagnosis_add(d, CAUSE(pin_inactive, supplier->mark.rule), problem->severity,
                      "%s, which an earlier fix preloads, is no longer compatible", path_name(supplier->name));
    finding_claim_one(d, finding, problem);
    show_file(d, finding, EVIDENCE_PINNED, supplier->name);
    vec_each (other, d->problems)
        (*other)->claimed |= load_problem_is_open_symbol(*other) && pinned_supplier(d, (*other)->failure) == supplier;
}

void diagnose_preload_rules(struct diagnosis *d)
{
    struct map seen = {0};
    vec_each (rule, d->plan->rules)
        if (rule->aside)
            report_aside(d, rule);
    vec_each (problem, d->problems)
        if ((*problem)->step->mark.rule && !(*problem)->claimed)
            report_unloadable(d, *problem);
    vec_each (problem, d->problems)
        if (d->run->fired.len && load_problem_is_open_symbol(*problem) && (*problem)->severity != SEVERITY_NOTE &&
            !(*problem)->failure->deferred && map_add(d->arena, &seen, (*problem)->failure->object->path))
            check_fit(d, *problem);
}
