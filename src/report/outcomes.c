/* The first lines of a report: whether each target works, and on what. */
#include "base/map.h"
#include "report/text.h"

enum { SUBJECT_LIMIT = 6 };

static void print_outcome(const struct printer *p, const struct verdict *verdict)
{
    enum colour colour = findings_count(verdict->findings, SEVERITY_ERROR)     ? RED
                         : findings_count(verdict->findings, SEVERITY_WARNING) ? YELLOW
                                                                               : GREEN;
    const char *start = text_format(p->arena, "%s%s", verdict->subject, verdict_joint(verdict));
    print_text(p, BOLD, "%s", start);
    print_wrapped(p, colour, strlen(start), 4, verdict->words);
}

void text_context(const struct printer *p, const struct verdict *verdict, const char *hint)
{
    names parts = {0};
    names_extend(p->arena, &parts, verdict->context);
    if (hint)
        vec_push(p->arena, &parts, hint);
    if (parts.len)
        print_wrapped(p, DIM, 0, 0, names_join(p->arena, parts, " \u00b7 "));
}

void text_headline(const struct printer *p, const struct verdict *verdict)
{
    print_outcome(p, verdict);
    text_context(p, verdict, NULL);
}

static const char *in_plural(struct arena *arena, const char *words)
{
    static const char *const forms[][2] = {
        {"imports", "import"}, {"loads", "load"}, {"has ", "have "}, {"finds its", "find their"}, {"its ", "their "}};
    for (size_t i = 0; i < countof(forms); i++)
        if (text_starts(words, forms[i][0]))
            words = text_format(arena, "%s%s", forms[i][1], words + strlen(forms[i][0]));
    return words;
}

/* The first sentence of a verdict says whether it works. The rest, which may be empty, is about the GPU. */
static const char *rest_of(const struct verdict *verdict)
{
    return text_has(verdict->words, ". ") ? strstr(verdict->words, ". ") + 2 : "";
}

static const char *outcome_of(struct arena *arena, const struct verdict *verdict)
{
    const char *end = strstr(verdict->words, ". ");
    return end ? text_copy(arena, (struct str){verdict->words, (size_t)(end - verdict->words)}) : verdict->words;
}

static void add_rest(struct buffer *line, verdict_list group, const char *rest, bool of_all)
{
    names subjects = {0};
    vec_each (verdict, group)
        if (text_eq(rest_of(verdict), rest))
            vec_push(line->arena, &subjects, verdict->subject);
    const char *who = text_list(line->arena, subjects, SUBJECT_LIMIT);
    bool several = subjects.len > 1, all = of_all && subjects.len == group.len;
    if (!text_starts(rest, "It "))
        buffer_format(line, ". %s%s%s", rest, all ? "" : " for ", all ? "" : who);
    else if (all)
        buffer_format(line, ". %s %s", several ? "Each" : "It", rest + 3);
    else
        buffer_format(line, ". %s %s", who, several ? in_plural(line->arena, rest + 3) : rest + 3);
}

/* Targets with one outcome share a line. `counted` more are not named. */
static void print_group(const struct printer *p, verdict_list group, size_t counted)
{
    struct verdict shared = group.items[0];
    struct buffer line = {.arena = p->arena};
    names subjects = {0}, rests = {0};
    vec_each (verdict, group) {
        vec_push(p->arena, &subjects, verdict->subject);
        if (*rest_of(verdict) && rests.len < SUBJECT_LIMIT)
            names_add_once(p->arena, &rests, rest_of(verdict));
    }
    size_t unnamed = counted + (subjects.len > SUBJECT_LIMIT ? subjects.len - SUBJECT_LIMIT : 0);
    subjects.len -= unnamed - counted;
    if (unnamed)
        vec_push(p->arena, &subjects, text_format(p->arena, "%zu more%s", unnamed, counted ? " with native code" : ""));
    const char *outcome = outcome_of(p->arena, &shared);
    buffer_format(&line, "%s", subjects.len > 1 ? in_plural(p->arena, outcome) : outcome);
    vec_each (rest, rests)
        add_rest(&line, group, *rest, !counted);
    shared.subject = text_list(p->arena, subjects, SUBJECT_LIMIT + 1);
    shared.words = buffer_text(&line);
    print_outcome(p, &shared);
}

static enum severity gravest(verdict_list group)
{
    return !verdicts_ok(group, false) ? SEVERITY_ERROR : !verdicts_ok(group, true) ? SEVERITY_WARNING : SEVERITY_NOTE;
}

void text_outcomes(const struct printer *p, verdict_list verdicts)
{
    VEC(verdict_list *) groups = {0};
    struct map by_outcome = {0};
    size_t counted = 0;
    const char *of_counted = NULL;
    vec_each (verdict, verdicts) {
        if (verdict->one_of_many && !p->verbose && verdicts.len > 1) {
            of_counted = outcome_of(p->arena, verdict);
            counted++;
        } else if (verdict->words) {
            void **group = map_at(p->arena, &by_outcome, str_of(outcome_of(p->arena, verdict)));
            if (!*group || p->verbose)
                vec_push(p->arena, &groups, *group = arena_new(p->arena, verdict_list));
            vec_push(p->arena, (verdict_list *)*group, *verdict);
        }
    }
    const verdict_list *with_counted = counted ? map_get(&by_outcome, str_of(of_counted)) : NULL;
    for (enum severity severity = SEVERITY_ERROR; severity <= SEVERITY_NOTE; severity++)
        vec_each (group, groups)
            if (gravest(**group) == severity)
                print_group(p, **group, *group == with_counted ? counted : 0);
    if (counted && !with_counted)
        print_wrapped(p, GREEN, 0, 4,
                      text_format(p->arena, "%zu %spackage%s with native code: %s", counted, groups.len ? "other " : "",
                                  counted > 1 ? "s" : "", of_counted));
}
