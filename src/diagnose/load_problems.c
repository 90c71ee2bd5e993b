#include "diagnose/load_problems.h"

#include "binary/soname.h"
#include "diagnose/weight.h"
#include "packages/reader.h"

enum { PROBLEM_LIMIT = 4096 };

load_problem_list *load_problem_group(struct arena *arena, struct map *groups, const char *key)
{
    void **group = map_at(arena, groups, str_of(key));
    return *group = *group ? *group : arena_new(arena, load_problem_list);
}

static void find_repeats(struct arena *arena, load_problem_list problems)
{
    struct map groups = {0};
    vec_each (each, problems) {
        struct load_problem *problem = *each;
        const char *subject = load_problem_subject(problem);
        problem->key = text_format(arena, "%d %s", load_problem_is_absence(problem) ? -1 : (int)problem->failure->kind,
                                   soname_is_dll(subject) ? text_lower(arena, subject) : subject);
        problem->alike = load_problem_group(arena, &groups, problem->key);
        vec_push(arena, problem->alike, problem);
    }
}

/* The gravest come first, and of those the ones that are surely met. */
load_problem_list load_problems_of(const struct run *run)
{
    struct scales scales = {.run = run};
    load_problem_list ranks[2 * (SEVERITY_NOTE + 1)] = {0}, problems = {0};
    vec_each (step, run->log.steps) {
        scales_pass(&scales, *step);
        if (!(*step)->load || (*step)->superseded)
            continue;
        vec_each (failure, (*step)->load->failures) {
            struct load_problem weighed = {.step = *step, .failure = failure};
            scales_weigh(&scales, &weighed);
            load_problem_list *rank = &ranks[2 * weighed.severity + !(weighed.sure || (*step)->blamed)];
            if (rank->len == PROBLEM_LIMIT)
                continue;
            vec_push(run->arena, rank, arena_new(run->arena, struct load_problem));
            *vec_last(*rank) = weighed;
        }
    }
    for (size_t i = 0; i < countof(ranks); i++)
        for (size_t k = 0; k < ranks[i].len && problems.len < PROBLEM_LIMIT; k++)
            vec_push(run->arena, &problems, ranks[i].items[k]);
    find_repeats(run->arena, problems);
    return problems;
}

struct map load_problems_by_key(struct arena *arena, load_problem_list problems)
{
    struct map map = {0};
    for (size_t i = problems.len; i--;)
        *map_at(arena, &map, str_of(problems.items[i]->key)) = problems.items[i];
    return map;
}

void load_problem_weigh_unexplained(struct load_problem *problem)
{
    if (problem->failure->deferred)
        problem->severity = SEVERITY_NOTE;
}

bool load_problem_is_absence(const struct load_problem *problem)
{
    return problem->failure->kind == FAILURE_NOT_FOUND || problem->failure->kind == FAILURE_REFUSED;
}

bool load_problem_is_open_symbol(const struct load_problem *problem)
{
    return !problem->claimed && (problem->failure->kind == FAILURE_SYMBOL || problem->failure->kind == FAILURE_VERSION);
}

const char *load_problem_subject(const struct load_problem *problem)
{
    const struct failure *failure = problem->failure;
    if (load_problem_is_absence(problem))
        return path_name(failure->need->name);
    if (failure->kind == FAILURE_VERSION || failure->kind == FAILURE_SYMBOL)
        return failure->kind == FAILURE_VERSION ? failure->version : failure->symbol;
    return object_name(failure->object);
}

struct build *load_problem_build(const struct run *run, const struct load_problem *problem)
{
    const struct step *step = problem->step;
    return problem->step->mark.build ? problem->step->mark.build : step->name ? run_build_of(run, step->name) : NULL;
}

const char *toolkit_wanted(const struct run *run, const struct load_problem *problem)
{
    const struct build *build = load_problem_build(run, problem);
    if (build && build->toolkit)
        return build->toolkit;
    const char *path = problem->failure->object ? problem->failure->object->path : NULL;
    const struct gpu_file *file =
        path && !vendor_product(run->plan.machine, path_name(path)) ? reader_file(&run->plan, path) : NULL;
    return file && file->toolkit ? file->toolkit : path ? toolkit_linked(&run->plan, path) : NULL;
}
