#include "diagnose/weight.h"
#include "diagnose/load_problems.h"
#include "machine/vendor.h"

enum {
    TRAIT_DAMAGE = 1, /* an installed file is gone, truncated or another's */
    TRAIT_MISFIT = 2, /* what it wants is not optional: it is there, and does not fit */
};

static const char *top_of(struct arena *arena, const struct step *step)
{
    if (step->source != STEP_LISTED)
        return step->at.module ? module_top_name(arena, step->at.module->name) : "";
    const char *below = path_in_site(step->name);
    return text_copy(arena, (struct str){below, strcspn(below, "/.")});
}

static struct str load_key(const struct load *const *load)
{
    return (struct str){(const char *)load, sizeof(void *)};
}

void scales_pass(struct scales *scales, const struct step *step)
{
    struct arena *arena = scales->run->arena;
    if (step->kind == STEP_OPAQUE_LOAD)
        map_add(arena, &scales->opaque, top_of(arena, step));
    if (step->load)
        *map_at(arena, &scales->steps, load_key((const struct load *const *)&step->load)) = (void *)step;
}

/* A variable has put it in the place of a package's own file. */
static bool is_intruder(const struct run *run, const struct attempt *how, const char *name)
{
    bool by_variable = how->via == VIA_LD_LIBRARY_PATH || how->via == VIA_PRELOAD || how->via == VIA_DYLD_VARIABLE;
    const struct listed_file *own = by_variable && name ? stack_library(run->arena, &run->log.stack, name) : NULL;
    return own && how->image && fs_find(run->plan.machine->fs, own->path, NULL) != how->image->file;
}

static unsigned traits_of_absence(const struct run *run, const struct need *need)
{
    const struct listed_file *listed = stack_library(run->arena, &run->log.stack, need->name);
    const struct attempt *last = need->attempts.len ? &vec_last(need->attempts) : NULL;
    if (!last || last->outcome != OUTCOME_REFUSED)
        return listed && listed->condition >= CONDITION_BROKEN ? TRAIT_DAMAGE : 0;
    if (is_intruder(run, last, need->name))
        return TRAIT_MISFIT;
    bool cut = last->image->format == IMAGE_ELF && last->image->elf.damage == ELF_CUT_SHORT;
    return cut || stack_condition(&run->log.stack, last->image) == CONDITION_BROKEN ? TRAIT_DAMAGE : 0;
}

static bool links_companion(const struct run *run, const struct object *object)
{
    const struct listed_file *own = stack_library(run->arena, &run->log.stack, object->path);
    vec_each (need, object->needs) {
        const struct listed_file *other = own ? stack_library(run->arena, &run->log.stack, (*need)->name) : NULL;
        const char *path = (*need)->to ? (*need)->to->image->file->path : NULL;
        if (own && text_has(path, "-packages/") && (!other || other->owner != own->owner))
            return true;
    }
    return false;
}

static unsigned traits_of_symbol(const struct run *run, const struct failure *failure)
{
    const struct stack *stack = &run->log.stack;
    bool as_installed = stack_condition(stack, failure->object->image) == CONDITION_AS_LISTED;
    unsigned traits = failure->kind == FAILURE_SYMBOL && !failure->looked_up && links_companion(run, failure->object)
                          ? TRAIT_MISFIT
                          : 0;
    if (failure->looked_up && run->plan.python && python_in_stdlib(run->plan.python, failure->object->path))
        return TRAIT_DAMAGE;
    object_list suspects = process_tree(run->process, (struct object *)failure->object);
    vec_each (each, suspects) {
        const struct object *suspect = *each;
        enum condition condition = stack_condition(stack, suspect->image);
        if (failure->provider && suspect != failure->provider && suspect != failure->object)
            continue;
        if (condition == CONDITION_BROKEN || (condition == CONDITION_CHANGED && as_installed && failure->provider))
            traits |= TRAIT_DAMAGE;
        else if ((condition == CONDITION_CHANGED && as_installed) ||
                 is_intruder(run, &suspect->first_need->how, image_soname(suspect->image)))
            traits |= TRAIT_MISFIT;
    }
    return traits;
}

static unsigned traits_of(struct scales *scales, const struct load_problem *problem)
{
    const struct failure *failure = problem->failure, *latest = scales->latest;
    if (load_problem_is_absence(problem))
        return problem->step->kind == STEP_SOUGHT ? 0 : traits_of_absence(scales->run, failure->need);
    if (failure->kind != FAILURE_SYMBOL && failure->kind != FAILURE_VERSION)
        return 0;
    if (!latest || latest->object != failure->object || latest->provider != failure->provider ||
        latest->kind != failure->kind)
        scales->traits = traits_of_symbol(scales->run, scales->latest = failure);
    return scales->traits;
}

/* The copy that it trips over was brought in by a load that may never happen. */
static bool rests_on_a_guess(const struct scales *scales, const struct failure *failure)
{
    const struct object *provider = failure->provider;
    const struct step *step =
        provider && provider->load != failure->load ? map_get(&scales->steps, load_key(&provider->load)) : NULL;
    enum via via = step ? provider->first_need->how.via : VIA_NONE;
    return step && !failure->looked_up && (step->reachability == REACH_MAYBE || step->reachability == REACH_DEFERRED) &&
           via != VIA_CACHE && via != VIA_DEFAULT && via != VIA_LD_LIBRARY_PATH;
}

static bool follows_opaque_load(const struct scales *scales, const struct step *step)
{
    return scales->opaque.len && map_get(&scales->opaque, str_of(top_of(scales->run->arena, step)));
}

/* Where the scan is blind, code may well have loaded what provides it. */
static bool may_be_provided(const struct scales *scales, const struct load_problem *problem)
{
    return problem->failure->kind == FAILURE_SYMBOL && !problem->failure->provider &&
           follows_opaque_load(scales, problem->step);
}

static bool is_in_stack(const struct run *run, const struct load_problem *problem)
{
    const struct failure *failure = problem->failure;
    const struct listed_file *listed = failure->kind == FAILURE_NOT_FOUND && failure->need != &failure->load->need
                                           ? stack_library(run->arena, &run->log.stack, failure->need->name)
                                           : NULL;
    return listed && listed->condition < CONDITION_BROKEN;
}

static bool wants_absent_gpu(const struct run *run, const struct step *step)
{
    struct machine *machine = run->plan.machine;
    vec_each (failure, step->load->failures)
        if (failure->kind == FAILURE_NOT_FOUND && vendor_is_driver(machine, path_name(failure->need->name)))
            return vendor_lacks_gpu_for(machine, path_name(failure->need->name));
    return false;
}

static enum severity weigh_sure(struct scales *scales, struct load_problem *problem)
{
    const struct step *step = problem->step;
    if (problem->failure->deferred)
        return SEVERITY_WARNING;
    if (step->mark.later && !step->mark.any_device && !hardware_has_gpu(run_hardware(scales->run)) &&
        !(step->mark.build && step->mark.build->framework->needs_no_gpu))
        return traits_of(scales, problem) & TRAIT_DAMAGE ? SEVERITY_ERROR : SEVERITY_WARNING;
    if (step->source == STEP_OBSERVED)
        return SEVERITY_ERROR;
    /* A package that opens libraries by computed names, and then needs one of its own stack, has opened that one. */
    bool preloaded = !step->mark.later && !step_search_is_modelled(step) && is_in_stack(scales->run, problem) &&
                     follows_opaque_load(scales, step);
    problem->sure = !preloaded && !rests_on_a_guess(scales, problem->failure) &&
                    !(may_be_provided(scales, problem) && !traits_of(scales, problem));
    return problem->sure ? SEVERITY_ERROR : preloaded ? SEVERITY_NOTE : SEVERITY_WARNING;
}

/* A library with no user may be a plug-in, whose symbols its host provides. */
static bool is_vital(const struct scales *scales, const struct load_problem *problem, unsigned traits)
{
    const struct step *step = problem->step;
    if (!step->vital || wants_absent_gpu(scales->run, step))
        return false;
    return traits || problem->failure->kind != FAILURE_SYMBOL ||
           (step->module_name && !may_be_provided(scales, problem));
}

static bool is_worrying_guess(const struct scales *scales, const struct load_problem *problem)
{
    const struct failure *failure = problem->failure;
    /* Code that opens a library by its bare name, and only sometimes, is trying its luck. */
    bool probe = failure->need == &failure->load->need && failure->kind == FAILURE_NOT_FOUND;
    if (problem->step->mark.purpose && problem->step->mark.purpose->warns)
        return true;
    if (problem->step->mark.later || problem->step->kind == STEP_SOUGHT)
        return !probe || problem->step->kind == STEP_SOUGHT || problem->step->mark.from_strings;
    return !probe && !failure->looked_up && !is_in_stack(scales->run, problem) &&
           !wants_absent_gpu(scales->run, problem->step);
}

/* That the standard library gets by without it says nothing of the packages, which use its C interfaces too. */
static bool is_standard(const struct run *run, const struct step *step)
{
    return step->module_name && python_in_stdlib(run->plan.python, step->name);
}

static enum severity weigh_unsure(struct scales *scales, struct load_problem *problem)
{
    const struct step *step = problem->step;
    bool for_a_model = step->source == STEP_MODELLED || step->mark.rule;
    unsigned traits = problem->failure->deferred || for_a_model ? 0 : traits_of(scales, problem);
    if (traits & TRAIT_DAMAGE)
        return step->source == STEP_LISTED || step->reachability == REACH_MAYBE || is_standard(scales->run, step)
                   ? SEVERITY_ERROR
                   : SEVERITY_WARNING;
    /* All of Python's own extensions loaded when it was built. */
    if (!problem->failure->deferred && is_standard(scales->run, step) && problem->failure->kind != FAILURE_NOT_FOUND)
        return SEVERITY_WARNING;
    if (!problem->failure->deferred && is_vital(scales, problem, traits))
        return step->reachability == REACH_CAUGHT ? SEVERITY_WARNING : SEVERITY_ERROR;
    return traits || (step->reachability == REACH_MAYBE && is_worrying_guess(scales, problem)) ? SEVERITY_WARNING
                                                                                               : SEVERITY_NOTE;
}

void scales_weigh(struct scales *scales, struct load_problem *problem)
{
    problem->sure = step_is_sure(problem->step);
    problem->severity =
        problem->step->reachability == REACH_FATAL ? weigh_sure(scales, problem) : weigh_unsure(scales, problem);
    problem->sure &= problem->severity != SEVERITY_ERROR || problem->step->reachability == REACH_FATAL;
}
