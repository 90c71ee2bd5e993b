#include "result/one_cause.h"

enum { NAMED_IMPORTERS = 4, LISTED_FINDINGS = 12 };

struct mismatched_pair finding_pair(const struct finding *finding)
{
    const struct cause *cause = finding->cause;
    if (cause && cause->code == CODE_PACKAGE_MISMATCH)
        return (struct mismatched_pair){cause->package_mismatch.package, cause->package_mismatch.companion};
    if (cause && cause->code == CODE_SYMBOL_MISSING && cause->symbol_missing.package &&
        cause->symbol_missing.package != cause->symbol_missing.provider)
        return (struct mismatched_pair){cause->symbol_missing.package, cause->symbol_missing.provider};
    return (struct mismatched_pair){0};
}

static void fold(struct arena *arena, finding_list group)
{
    struct finding *first = group.items[0];
    const struct package *provider = finding_pair(first).provider;
    names importers = {0}, messages = {0};
    vec_each (finding, group) {
        const struct package *importer = finding_pair(*finding).importer;
        names_add_once(arena, &importers,
                       importer ? text_format(arena, "%s %s", importer->name, importer->version) : "your code");
        names_add_once(arena, &messages, (*finding)->message);
    }
    bool several = importers.len > 1;
    if (several && first->fixes.len > 1 && vec_last(first->fixes).for_one_importer)
        first->fixes.len--;
    if (several)
        first->message = text_format(arena, "%s %s is the wrong version for %s", provider->name, provider->version,
                                     text_list(arena, importers, NAMED_IMPORTERS));
    for (size_t i = !several; i < messages.len && i < LISTED_FINDINGS; i++)
        finding_show(arena, first,
                     !several ? EVIDENCE_ALSO
                     : i      ? EVIDENCE_CONTINUED
                              : EVIDENCE_BECAUSE,
                     messages.items[i], NULL);
    if (messages.len > LISTED_FINDINGS)
        finding_show(arena, first, EVIDENCE_AND, text_format(arena, "%zu more", messages.len - LISTED_FINDINGS), NULL);
}

finding_list findings_folded(struct arena *arena, finding_list sorted)
{
    finding_list kept = {0};
    VEC(finding_list *) groups = {0};
    struct map by_provider = {0};
    vec_each (finding, sorted) {
        const struct package *provider = (*finding)->severity == SEVERITY_NOTE ? NULL : finding_pair(*finding).provider;
        finding_list *group = provider ? map_get(&by_provider, str_of(provider->record)) : NULL;
        if (!group)
            vec_push(arena, &kept, *finding);
        if (provider && !group) {
            *map_at(arena, &by_provider, str_of(provider->record)) = group = arena_new(arena, finding_list);
            vec_push(arena, &groups, group);
        }
        if (group)
            vec_push(arena, group, *finding);
    }
    vec_each (group, groups)
        fold(arena, **group);
    return kept;
}
