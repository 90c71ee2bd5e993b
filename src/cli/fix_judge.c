/* How the targets stand, and whether that is better than before. */
#include "cli/fixer.h"

bool fixer_look(struct fixer *f)
{
    struct cli *c = f->c;
    f->now = (struct standing){0};
    return engine_refresh(&c->engine) && engine_check(&c->engine, c->options.request, &f->now.verdicts) &&
           (c->options.dry_run || engine_try(&c->engine, c->options.request, f->now.verdicts, &f->now.trials));
}

const char *standing_failure(const struct standing *standing, size_t target)
{
    if (target >= standing->verdicts.len)
        return "it is no longer installed";
    if (target < standing->trials.len)
        vec_each (task, standing->trials.items[target].tasks)
            if (task_is_import(task) && task->state > TASK_PASSED)
                return task->error;
    vec_each (finding, standing->verdicts.items[target].findings)
        if ((*finding)->stops_import)
            return (*finding)->message;
    return NULL;
}

bool standing_has_cause(struct arena *arena, const struct standing *standing, struct choice choice)
{
    const char *key = finding_key(arena, choice.finding);
    if (choice.target < standing->verdicts.len)
        vec_each (finding, standing->verdicts.items[choice.target].findings)
            if ((*finding)->severity <= choice.finding->severity && text_eq(finding_key(arena, *finding), key))
                return true;
    return false;
}

/* A finding that has lost some of its libraries has another key, and yet is nothing new. */
static bool was_there(const struct verdict *before, const struct finding *finding, const struct finding *mended)
{
    vec_each (other, before->findings)
        if (*other != mended && (*other)->code == finding->code && (*other)->severity <= finding->severity &&
            (!finding->libraries.len || names_has(&(*other)->libraries, finding->libraries.items[0])))
            return true;
    return false;
}

static bool has_new_fault(const struct fixer *f, size_t target, enum severity least)
{
    if (target >= f->settled.verdicts.len)
        return false;
    vec_each (finding, f->now.verdicts.items[target].findings)
        if ((*finding)->severity <= least && (*finding)->code != CODE_UNDECIDED &&
            (*finding)->code != CODE_PIN_INACTIVE &&
            !was_there(&f->settled.verdicts.items[target], *finding, f->first_pending.finding))
            return true;
    return false;
}

bool fixer_has_mended(const struct fixer *f, bool target_gained)
{
    size_t target = f->first_pending.target;
    for (size_t other = 0; other < f->now.verdicts.len; other++)
        if (!standing_failure(&f->settled, other) && has_new_fault(f, other, SEVERITY_ERROR))
            return false;
    if (standing_failure(&f->now, target))
        return target_gained;
    /* Where it imported all along, the cause must have gone and no other have taken its place. */
    return standing_failure(&f->settled, target) || !has_new_fault(f, target, f->first_pending.finding->severity);
}
