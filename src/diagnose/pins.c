/* What has become of the pins that `whyload fix` made. */
#include "diagnose/family.h"

static void report_aside(struct diagnosis *d, const struct pin *pin)
{
    struct finding *finding =
        diagnosis_add(d, CAUSE(pin_inactive, pin), pin->other_python ? SEVERITY_NOTE : SEVERITY_WARNING,
                      "the preload rule of an earlier fix is inactive: %s", pin->aside);
    if (pin->libraries.len)
        show_file(d, finding, EVIDENCE_PINNED, pin->libraries.items[0]);
}

static void report_unloadable(struct diagnosis *d, const struct fault *fault)
{
    struct finding *finding = diagnosis_add(d, CAUSE(pin_inactive, fault->step->mark.pin), SEVERITY_WARNING,
                                            "a library that an earlier fix preloads no longer loads");
    show_line(d, finding, EVIDENCE_FAILS_WITH, "%s", fault->failure->message);
    vec_push(d->arena, &finding->libraries, path_name(fault->step->name));
    vec_each (other, d->faults)
        (*other)->claimed |= (*other)->step->mark.pin == fault->step->mark.pin;
}

/* The pinned library that was to supply what `failure` lacks, or NULL. */
static const struct step *pinned_supplier(struct diagnosis *d, const struct failure *failure)
{
    vec_each (step, d->run->log.loads) {
        const struct object *pinned = (*step)->mark.pin ? (*step)->load->need.to : NULL;
        if (!pinned || (failure->provider && failure->provider != pinned))
            continue;
        vec_each (need, failure->object->needs)
            if ((*need)->to == pinned)
                return *step;
    }
    return NULL;
}

/* Without the pin the loader looks for the library again, so the cause is then one that has a cure of its own. */
static void check_fit(struct diagnosis *d, struct fault *fault)
{
    const struct step *supplier = pinned_supplier(d, fault->failure);
    if (!supplier)
        return;
    struct arena scratch = {0};
    struct plan plan = *d->plan;
    plan.pins = pins_changed(&scratch, plan.pins, NULL, supplier->mark.pin);
    struct map left = faults_by_key(&scratch, faults_of(run_plan(&scratch, plan)));
    bool stays = map_get(&left, str_of(fault->key));
    arena_release(&scratch);
    if (stays)
        return;
    struct finding *finding =
        diagnosis_add(d, CAUSE(pin_inactive, supplier->mark.pin), fault->severity,
                      "%s, which an earlier fix preloads, is no longer compatible", path_name(supplier->name));
    finding_claim_one(d, finding, fault);
    show_file(d, finding, EVIDENCE_PINNED, supplier->name);
    vec_each (other, d->faults)
        (*other)->claimed |= fault_is_open_symbol(*other) && pinned_supplier(d, (*other)->failure) == supplier;
}

void diagnose_pins(struct diagnosis *d)
{
    struct map seen = {0};
    vec_each (pin, d->plan->pins)
        if (pin->aside)
            report_aside(d, pin);
    vec_each (fault, d->faults)
        if ((*fault)->step->mark.pin && !(*fault)->claimed)
            report_unloadable(d, *fault);
    vec_each (fault, d->faults)
        if (d->run->fired.len && fault_is_open_symbol(*fault) && (*fault)->severity != SEVERITY_NOTE &&
            !(*fault)->failure->deferred && map_add(d->arena, &seen, (*fault)->failure->object->path))
            check_fit(d, *fault);
}
