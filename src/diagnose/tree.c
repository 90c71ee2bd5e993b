/* What loads, from where, and by which rule. */
#include "diagnose/diagnose.h"

enum { DEPTH_LIMIT = 64 };

static const char *rule_of(const struct run *run, const struct need *need)
{
    const struct attempt *how = &need->how;
    if (how->via == VIA_RPATH && how->owner != need->from)
        return text_format(run->arena, "RPATH of %s", path_name(how->owner->path));
    return how->via == VIA_LOADED ? "already loaded" : via_name(how->via);
}

static struct branch leaf_of(const struct run *run, const struct need *need)
{
    struct branch leaf = {.name = path_name(need->name)};
    leaf.refused = !need->to && need->attempts.len && vec_last(need->attempts).outcome == OUTCOME_REFUSED;
    leaf.path = need->to       ? fs_real_directory(run->plan.machine->fs, need->to->path)
                : leaf.refused ? vec_last(need->attempts).path
                               : NULL;
    leaf.rule = need->to ? rule_of(run, need) : NULL;
    return leaf;
}

/* Each library is opened out once, under the object that brought it in. */
static void open_out(const struct run *run, struct branch *branch, const struct object *object, bool all,
                     unsigned depth)
{
    vec_each (failure, object->load->failures)
        if (failure->object == object && !failure->need && (!failure->deferred || all))
            vec_push(run->arena, &branch->failures,
                     text_starts(failure->message, object->path) ? failure->message + strlen(object->path) + 2
                                                                 : failure->message);
    vec_each (each, object->needs) {
        const struct need *need = *each;
        bool opens = need->to && need->to->first_need == need;
        if (!all && need->to && !opens && loader_owns(path_name(need->name)))
            continue;
        struct branch below = leaf_of(run, need);
        below.cut = opens && depth == DEPTH_LIMIT && need->to->needs.len;
        if (opens && depth < DEPTH_LIMIT)
            open_out(run, &below, need->to, all, depth + 1);
        vec_push(run->arena, &branch->needs, below);
    }
}

branch_list tree_of(const struct run *run, bool all)
{
    branch_list tree = {0};
    vec_each (each, run->log.loads) {
        const struct step *step = *each;
        const struct load *load = step->load;
        bool fresh = load->need.to && load->need.to->load == load;
        bool standard = step->at.module && step->at.module->in_stdlib;
        if (step->superseded || !step->name || (step->source == STEP_LISTED && !step->vital && !all) ||
            (!fresh && load->need.to) || (standard && !step->failed && !all))
            continue;
        struct branch branch = leaf_of(run, &load->need);
        if (load->request.when != WHEN_IMPORT)
            branch.when = load->request.when == WHEN_LATER ? "at first use" : "optional";
        if (fresh)
            open_out(run, &branch, load->need.to, all, 0);
        vec_push(run->arena, &tree, branch);
    }
    return tree;
}
