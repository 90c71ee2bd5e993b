/* Findings for a person at a terminal. */
#include "base/map.h"
#include "report/report.h"

enum { FIX_INDENT = 8, SUBJECT_LIMIT = 8 };

void text_fix(const struct printer *p, const struct fix *fix, const char *label)
{
    print_text(p, GREEN, "  %-5s ", label);
    print_wrapped(p, PLAIN, FIX_INDENT, FIX_INDENT,
                  text_format(p->arena, "%s%s", fix->summary,
                              !fix->needs_root ? ""
                              : p->windows     ? " (needs an administrator)"
                                               : " (needs root)"));
    vec_each (command, fix->commands)
        print_command(p, FIX_INDENT + 2, *command);
}

void text_finding(const struct printer *p, const struct finding *finding)
{
    const char *tag = text_format(p->arena, "%s[%s]:", severity_name(finding->severity), code_name(finding->code));
    print_text(p,
               finding->severity == SEVERITY_ERROR     ? RED
               : finding->severity == SEVERITY_WARNING ? YELLOW
                                                       : DIM,
               "%s ", tag);
    print_wrapped(p, BOLD, strlen(tag) + 1, 4, finding->message);
    vec_each (evidence, finding->evidence)
        print_row(p, evidence_label(p->arena, finding, evidence),
                  evidence->line && evidence->path
                      ? text_format(p->arena, "%s:%zu: %s", spelt(p, path_in_site(evidence->path)), evidence->line,
                                    evidence->text)
                  : evidence->text ? evidence->text
                                   : spelt(p, evidence->path));
    if (finding->fixes.len || finding->avoid.len)
        print_line(p);
    vec_each (fix, finding->fixes)
        text_fix(p, fix, fix == finding->fixes.items ? "fix" : fix->follows ? "then" : "or");
    vec_each (text, finding->avoid) {
        print_text(p, YELLOW, "  avoid ");
        print_wrapped(p, PLAIN, FIX_INDENT, FIX_INDENT, *text);
    }
    if (p->workspace && finding->severity != SEVERITY_NOTE)
        annotate(p, finding);
}

static void print_outcome(const struct printer *p, const struct verdict *verdict)
{
    enum colour colour = findings_count(verdict->findings, SEVERITY_ERROR)     ? RED
                         : findings_count(verdict->findings, SEVERITY_WARNING) ? YELLOW
                                                                               : GREEN;
    const char *start = text_format(p->arena, "%s%s", verdict->subject, verdict_joint(verdict));
    print_text(p, BOLD, "%s", start);
    print_wrapped(p, colour, strlen(start), 4, verdict->words);
}

static void print_context(const struct printer *p, const struct verdict *verdict, const char *hint)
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
    print_context(p, verdict, NULL);
}

static bool is_shown(const struct printer *p, const struct finding *finding)
{
    return finding->severity != SEVERITY_NOTE || finding->ignored || p->verbose;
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
        if (*rest_of(verdict))
            names_add_once(p->arena, &rests, rest_of(verdict));
    }
    if (counted)
        vec_push(p->arena, &subjects, text_format(p->arena, "%zu more with native code", counted));
    const char *outcome = outcome_of(p->arena, &shared);
    buffer_format(&line, "%s", subjects.len > 1 ? in_plural(p->arena, outcome) : outcome);
    vec_each (rest, rests)
        add_rest(&line, group, *rest, !counted);
    shared.subject = text_list(p->arena, subjects, counted ? SIZE_MAX : SUBJECT_LIMIT);
    shared.words = buffer_text(&line);
    print_outcome(p, &shared);
}

static void print_outcomes(const struct printer *p, verdict_list verdicts)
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
    vec_each (group, groups)
        print_group(p, **group, *group == with_counted ? counted : 0);
    if (counted && !with_counted)
        print_wrapped(p, GREEN, 0, 4,
                      text_format(p->arena, "%zu %spackage%s with native code: %s", counted, groups.len ? "other " : "",
                                  counted > 1 ? "s" : "", of_counted));
}

static void text_verdicts(const struct printer *p, verdict_list verdicts)
{
    const struct verdict *fullest = NULL;
    const char *hint = NULL;
    finding_list findings = verdicts_findings(p->arena, verdicts);
    vec_each (verdict, verdicts) {
        fullest = verdict->words && (!fullest || verdict->uses_gpu) ? verdict : fullest;
        hint = hint ? hint : verdict->hint;
    }
    print_outcomes(p, verdicts);
    if (fullest)
        print_context(p, fullest, hint);
    vec_each (finding, findings) {
        if (!is_shown(p, *finding) && fullest)
            continue;
        if (fullest || finding != findings.items)
            print_line(p);
        text_finding(p, *finding);
    }
}

void text_untried(const struct printer *p, verdict_list verdicts, const char *command)
{
    finding_list findings = verdicts_findings(p->arena, verdicts);
    bool any_shown = false;
    vec_each (finding, findings)
        any_shown |= is_shown(p, *finding);
    if (any_shown)
        print_line(p);
    print_text(p, PLAIN, "The import was not run%s", command ? "; to run it: " : "");
    print_command(p, 0, command ? command : "");
}

void report_verdicts(const struct printer *p, verdict_list verdicts)
{
    if (p->format == FORMAT_JSON)
        json_print(p, json_document(p, verdicts));
    else if (p->format == FORMAT_MARKDOWN)
        markdown_verdicts(p, verdicts);
    else
        text_verdicts(p, verdicts);
}
