#include "result/verdict.h"
#include "base/map.h"
#include "base/path.h"
#include "result/one_cause.h"

const char *verdict_joint(const struct verdict *verdict)
{
    return findings_count(verdict->findings, SEVERITY_ERROR) || text_ends(verdict->subject, ",") ? " " : ": ";
}

bool verdicts_ok(verdict_list verdicts, bool strict)
{
    vec_each (verdict, verdicts)
        if (findings_count(verdict->findings, SEVERITY_ERROR) ||
            (strict && findings_count(verdict->findings, SEVERITY_WARNING)))
            return false;
    return true;
}

/* One cause may hurt several of the targets. The first speaks for all, and names the others. */
static void add_finding(struct arena *arena, finding_list *all, struct map *earlier, const struct finding *finding,
                        size_t before)
{
    struct finding *copy = arena_new(arena, struct finding);
    *copy = *finding;
    copy->evidence.cap = copy->evidence.len;
    copy->key = finding->key ? finding->key : finding_key(arena, finding);
    if (!map_add(arena, earlier, text_format(arena, "%d %d %s", finding->severity, finding->code, finding->message)) &&
        !finding->package)
        return;
    void **place = map_at(arena, earlier, str_of(text_format(arena, "%d %s", finding->severity, copy->key)));
    struct finding *first = *place && *(size_t *)*place < before ? all->items[*(size_t *)*place] : NULL;
    if (first) {
        bool named = !finding->package || text_eq(finding->package, first->package);
        vec_each (evidence, first->evidence)
            named |= text_eq(evidence->text, finding->package);
        if (!named)
            finding_show(arena, first, EVIDENCE_ALSO_HURTS, finding->package, NULL);
        return;
    }
    *place = arena_new(arena, size_t);
    *(size_t *)*place = all->len;
    vec_push(arena, all, copy);
}

finding_list verdicts_findings(struct arena *arena, verdict_list verdicts)
{
    finding_list all = {0};
    struct map earlier = {0};
    vec_each (verdict, verdicts) {
        size_t before = all.len;
        vec_each (finding, verdict->findings)
            add_finding(arena, &all, &earlier, *finding, before);
    }
    return findings_folded(arena, findings_sorted(arena, all));
}

listed_objects listed_paths(struct arena *arena, names paths)
{
    listed_objects objects = {0};
    vec_each (path, paths)
        vec_push(arena, &objects, {.name = path_name(*path), .path = *path, .when = "import"});
    return objects;
}
