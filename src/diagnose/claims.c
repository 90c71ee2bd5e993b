#include "diagnose/family.h"

/* A file that is opened by its path is not the one that a search by name has missed. */
static bool is_another_failure(const struct load_problem *other, const struct load_problem *problem)
{
    return other->severity < problem->severity && load_problem_is_absence(other) &&
           strchr(other->failure->need->name, '/') && !strchr(problem->failure->need->name, '/');
}

void finding_claim(struct diagnosis *d, struct finding *finding, load_problem_list problems)
{
    struct map named = {0};
    vec_each (problem, problems) {
        if (!(*problem)->claimed)
            vec_each (other, *(*problem)->alike)
                (*other)->claimed |= !is_another_failure(*other, *problem);
        const struct object *holder =
            (*problem)->failure->provider ? (*problem)->failure->provider : (*problem)->failure->object;
        const char *library = load_problem_is_absence(*problem) ? load_problem_subject(*problem) : object_name(holder);
        if (map_add(d->arena, &named, library))
            vec_push(d->arena, &finding->libraries, library);
        finding->stops_import |= (*problem)->severity == SEVERITY_ERROR &&
                                 (*problem)->step->reachability == REACH_FATAL && !(*problem)->step->mark.later;
    }
    finding->doubtful = !problems.items[0]->sure;
    finding->at_first_use = problems.items[0]->step->mark.later;
    finding->cause->problems = problems;
    finding->cause->build = load_problem_build(d->run, problems.items[0]);
    show_problem(d, finding, problems.items[0]);
}

void finding_claim_one(struct diagnosis *d, struct finding *finding, struct load_problem *problem)
{
    load_problem_list problems = {0};
    vec_push(d->arena, &problems, problem);
    finding_claim(d, finding, problems);
}
