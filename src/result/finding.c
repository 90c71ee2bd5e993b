#include "result/finding.h"
#include "python/requirement.h"

struct finding *finding_new(struct arena *arena, finding_list *findings, enum code code, enum severity severity,
                            const char *message)
{
    struct finding *finding = arena_new(arena, struct finding);
    *finding = (struct finding){.code = code, .severity = severity, .message = message};
    vec_push(arena, findings, finding);
    return finding;
}

void finding_show(struct arena *arena, struct finding *finding, enum evidence_kind kind, const char *text,
                  const char *path)
{
    vec_push(arena, &finding->evidence, {.kind = kind, .text = text, .path = path});
}

const char *finding_path(const struct finding *finding, enum evidence_kind kind)
{
    vec_each (evidence, finding->evidence)
        if (evidence->kind == kind)
            return evidence->path;
    return NULL;
}

struct fix *finding_offer(struct arena *arena, struct finding *finding, const char *summary, const char *command)
{
    vec_push(arena, &finding->fixes, {.summary = summary, .commands = command ? names_of(arena, command) : (names){0}});
    return &vec_last(finding->fixes);
}

size_t findings_count(finding_list findings, enum severity severity)
{
    size_t count = 0;
    vec_each (finding, findings)
        count += (*finding)->severity == severity;
    return count;
}

/* The error that the user has seen comes before those that lie behind it. */
static unsigned rank_of(const struct finding *finding)
{
    return 3 * finding->severity + (!finding->stops_import ? 2 : finding->behind);
}

finding_list findings_sorted(struct arena *arena, finding_list findings)
{
    finding_list sorted = {0};
    for (unsigned rank = 0; rank < 3 * (SEVERITY_NOTE + 1); rank++)
        vec_each (finding, findings)
            if (rank_of(*finding) == rank)
                vec_push(arena, &sorted, *finding);
    return sorted;
}

const char *severity_name(enum severity severity)
{
    return severity == SEVERITY_ERROR ? "error" : severity == SEVERITY_WARNING ? "warning" : "note";
}

bool finding_is_accepted(struct arena *arena, const struct finding *finding, names ignored)
{
    vec_each (each, ignored) {
        struct str package = str_of(*each), code = str_cut(&package, ':');
        if (code_named(code) == finding->code &&
            (!package.len || text_eq(package_key(arena, text_copy(arena, package)), finding->package)))
            return true;
    }
    return false;
}
