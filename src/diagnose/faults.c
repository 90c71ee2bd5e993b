#include "diagnose/faults.h"

#include "binary/soname.h"
#include "diagnose/weight.h"
#include "packages/reader.h"

enum { FAULT_LIMIT = 4096 };

fault_list *fault_group(struct arena *arena, struct map *groups, const char *key)
{
    void **group = map_at(arena, groups, str_of(key));
    return *group = *group ? *group : arena_new(arena, fault_list);
}

static void find_repeats(struct arena *arena, fault_list faults)
{
    struct map groups = {0};
    vec_each (each, faults) {
        struct fault *fault = *each;
        const char *subject = fault_subject(fault);
        fault->key = text_format(arena, "%d %s", fault_is_absence(fault) ? -1 : (int)fault->failure->kind,
                                 soname_is_dll(subject) ? text_lower(arena, subject) : subject);
        fault->alike = fault_group(arena, &groups, fault->key);
        vec_push(arena, fault->alike, fault);
    }
}

/* The gravest come first, and of those the ones that are surely met. */
fault_list faults_of(const struct run *run)
{
    struct scales scales = {.run = run};
    fault_list ranks[2 * (SEVERITY_NOTE + 1)] = {0}, faults = {0};
    vec_each (step, run->log.steps) {
        scales_pass(&scales, *step);
        if (!(*step)->load || (*step)->superseded)
            continue;
        vec_each (failure, (*step)->load->failures) {
            struct fault weighed = {.step = *step, .failure = failure};
            scales_weigh(&scales, &weighed);
            fault_list *rank = &ranks[2 * weighed.severity + !(weighed.sure || (*step)->blamed)];
            if (rank->len == FAULT_LIMIT)
                continue;
            vec_push(run->arena, rank, arena_new(run->arena, struct fault));
            *vec_last(*rank) = weighed;
        }
    }
    for (size_t i = 0; i < countof(ranks); i++)
        for (size_t k = 0; k < ranks[i].len && faults.len < FAULT_LIMIT; k++)
            vec_push(run->arena, &faults, ranks[i].items[k]);
    find_repeats(run->arena, faults);
    return faults;
}

struct map faults_by_key(struct arena *arena, fault_list faults)
{
    struct map map = {0};
    for (size_t i = faults.len; i--;)
        *map_at(arena, &map, str_of(faults.items[i]->key)) = faults.items[i];
    return map;
}

void fault_weigh_unexplained(struct fault *fault)
{
    if (fault->failure->deferred)
        fault->severity = SEVERITY_NOTE;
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

struct build *fault_build(const struct run *run, const struct fault *fault)
{
    const struct step *step = fault->step;
    return fault->step->mark.build ? fault->step->mark.build : step->name ? run_build_of(run, step->name) : NULL;
}

const char *toolkit_wanted(const struct run *run, const struct fault *fault)
{
    const struct build *build = fault_build(run, fault);
    if (build && build->toolkit)
        return build->toolkit;
    const char *path = fault->failure->object ? fault->failure->object->path : NULL;
    const struct gpu_file *file =
        path && !maker_product(run->plan.machine, path_name(path)) ? reader_file(&run->plan, path) : NULL;
    return file && file->toolkit ? file->toolkit : path ? toolkit_linked(&run->plan, path) : NULL;
}
