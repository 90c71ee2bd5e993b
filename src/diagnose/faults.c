/* The failures of a run, and which finding has claimed each. */
#include "binary/soname.h"
#include "diagnose/diagnose.h"

enum { FAULT_LIMIT = 4096 };

static enum severity severity_of(struct run *run, const struct use *use, const struct failure *failure)
{
    enum fate fate = use->event->fate;
    if (fate == FATE_CAUGHT || fate == FATE_DEFERRED)
        return SEVERITY_NOTE;
    bool no_gpu = use->later && !hardware_has_gpu(hardware_of(run->plan.machine));
    return fate == FATE_MAYBE || failure->deferred || no_gpu ? SEVERITY_WARNING : SEVERITY_ERROR;
}

fault_list faults_of(struct run *run)
{
    fault_list faults = {0};
    for (enum severity severity = SEVERITY_ERROR; severity <= SEVERITY_NOTE; severity++)
        vec_each (use, run->uses)
            vec_each (failure, (*use)->event->load->failures) {
                if ((*use)->event->superseded || severity_of(run, *use, failure) != severity ||
                    faults.len == FAULT_LIMIT)
                    continue;
                struct fault *fault = arena_new(run->arena, struct fault);
                *fault = (struct fault){*use, failure, severity, false};
                vec_push(run->arena, &faults, fault);
            }
    return faults;
}

bool fault_is_absence(const struct fault *fault)
{
    return fault->failure->kind == FAILURE_NOT_FOUND || fault->failure->kind == FAILURE_REFUSED;
}

bool fault_is_open_symbol(const struct fault *fault)
{
    return !fault->claimed && (fault->failure->kind == FAILURE_SYMBOL || fault->failure->kind == FAILURE_VERSION);
}

const char *fault_subject(const struct fault *fault)
{
    const struct failure *failure = fault->failure;
    if (fault_is_absence(fault))
        return path_name(failure->need->name);
    if (failure->kind == FAILURE_VERSION || failure->kind == FAILURE_SYMBOL)
        return failure->kind == FAILURE_VERSION ? failure->version : failure->symbol;
    return object_name(failure->object);
}

bool faults_alike(const struct fault *a, const struct fault *b)
{
    return (a->failure->kind == b->failure->kind || (fault_is_absence(a) && fault_is_absence(b))) &&
           (soname_is_dll(fault_subject(a)) ? soname_same_but_case(str_of(fault_subject(a)), str_of(fault_subject(b)))
                                            : text_eq(fault_subject(a), fault_subject(b)));
}

struct build *fault_build(struct diagnosis *d, const struct fault *fault)
{
    const struct event *event = fault->use->event;
    return fault->use->build ? fault->use->build : event->name ? run_build_of(d->run, event->name) : NULL;
}

const char *cuda_wanted(struct diagnosis *d, const struct fault *fault)
{
    const struct build *build = fault_build(d, fault);
    if (build && build->cuda)
        return build->cuda;
    return fault->failure->object ? cuda_linked(d->plan, fault->failure->object->path) : NULL;
}

void claim(struct diagnosis *d, struct finding *finding, fault_list faults)
{
    vec_each (fault, faults) {
        vec_each (other, d->faults)
            (*other)->claimed |= faults_alike(*fault, *other);
        const struct object *holder =
            (*fault)->failure->provider ? (*fault)->failure->provider : (*fault)->failure->object;
        names_add_once(d->arena, &finding->libraries,
                       fault_is_absence(*fault) ? fault_subject(*fault) : object_name(holder));
        finding->stops_import |= (*fault)->severity == SEVERITY_ERROR && !(*fault)->use->later;
    }
    finding->at_first_use = faults.items[0]->use->later;
    finding->cause.faults = faults;
    finding->cause.build = fault_build(d, faults.items[0]);
    show_fault(d, finding, faults.items[0]);
}

void claim_one(struct diagnosis *d, struct finding *finding, struct fault *fault)
{
    fault_list faults = {0};
    vec_push(d->arena, &faults, fault);
    claim(d, finding, faults);
}
