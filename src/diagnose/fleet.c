/* Nodes, grouped by their answer. */
#include "diagnose/snapshot.h"

#include <stdlib.h>

struct tally {
    struct node_group group;
    struct map varying; /* what its nodes do not agree on */
};

static const char *difference_name(struct arena *arena, const struct difference *difference)
{
    return text_concat(arena, str_of(aspect_name(difference->aspect)), ":", str_of(difference->name));
}

static const char *read_node(const struct census *census, struct arena *arena, struct str text,
                             struct snapshot *snapshot)
{
    const char *problem = snapshot_read(arena, text, snapshot);
    problem = problem ? problem : snapshot_silence(arena, snapshot, census->targets);
    if (!problem)
        vec_each (finding, snapshot->verdicts.items[0].findings)
            if (finding_is_accepted(arena, *finding, census->ignored))
                finding_revise(*finding, REVISION_ACCEPTED);
    return problem;
}

static const char *answer_of(struct arena *arena, const struct snapshot *snapshot)
{
    const struct verdict *first = snapshot->verdicts.items;
    names parts = names_of(arena, !first->words ? "nothing" : first->gpu_checked ? "with a GPU" : "without");
    vec_each (finding, first->findings)
        if ((*finding)->severity != SEVERITY_NOTE)
            vec_push(arena, &parts, text_format(arena, "%d %s", (*finding)->severity, (*finding)->key));
    names_sort(&parts);
    return names_join(arena, parts, "\n");
}

static struct tally *start_group(struct census *census, const char *answer, struct str text)
{
    struct tally *tally = arena_new(census->arena, struct tally);
    read_node(census, census->arena, text, &tally->group.first);
    tally->group.ok = verdicts_ok(tally->group.first.verdicts, census->strict);
    *map_at(census->arena, &census->groups, str_of(text_copy(census->arena, str_of(answer)))) = tally;
    vec_push(census->arena, &census->fleet.groups, &tally->group);
    return tally;
}

void census_add(struct census *census, const char *node, struct str text)
{
    struct arena scratch = {0};
    struct snapshot snapshot;
    const char *problem = read_node(census, &scratch, text, &snapshot),
               *answer = problem ? NULL : answer_of(&scratch, &snapshot);
    struct tally *tally = answer ? map_get(&census->groups, str_of(answer)) : NULL;
    difference_list differences =
        tally ? differences_between(&scratch, &tally->group.first, &snapshot) : (difference_list){0};
    vec_each (difference, differences)
        if (!map_get(&tally->varying, str_of(difference_name(&scratch, difference))))
            map_add(census->arena, &tally->varying, difference_name(census->arena, difference));
    tally = tally || !answer ? tally : start_group(census, answer, text);
    if (tally)
        vec_push(census->arena, &tally->group.nodes, node);
    else
        vec_push(census->arena, &census->fleet.unreached, {node, text_copy(census->arena, str_of(problem))});
    arena_release(&scratch);
}

static int by_usualness(const void *left, const void *right)
{
    const struct node_group *a = *(struct node_group *const *)left, *b = *(struct node_group *const *)right;
    return a->ok != b->ok                 ? b->ok - a->ok
           : a->nodes.len != b->nodes.len ? a->nodes.len < b->nodes.len ? 1 : -1
                                          : strcmp(a->nodes.items[0], b->nodes.items[0]);
}

struct fleet census_finish(struct census *census)
{
    struct fleet fleet = census->fleet;
    vec_each (group, fleet.groups)
        names_sort(&(*group)->nodes);
    if (fleet.groups.len)
        qsort(fleet.groups.items, fleet.groups.len, sizeof *fleet.groups.items, by_usualness);
    for (size_t i = 1; i < fleet.groups.len; i++) {
        struct tally *odd = (struct tally *)fleet.groups.items[i], *usual = (struct tally *)fleet.groups.items[0];
        struct arena scratch = {0};
        difference_list all = differences_between(&scratch, &odd->group.first, &usual->group.first);
        vec_each (each, all) {
            struct str name = str_of(difference_name(&scratch, each));
            if (!each->decisive && (each->implied || map_get(&odd->varying, name) || map_get(&usual->varying, name)))
                continue;
            each->a = each->a ? text_copy(census->arena, str_of(each->a)) : NULL;
            each->b = each->b ? text_copy(census->arena, str_of(each->b)) : NULL;
            vec_push(census->arena, &odd->group.apart, *each);
        }
        arena_release(&scratch);
    }
    return fleet;
}
