/* Findings for a person at a terminal. */
#include "report/report.h"

enum { FIX_INDENT = 8 };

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
    print_text(p, BOLD, "%s ", verdict->subject);
    print_wrapped(p, colour, strlen(verdict->subject) + 1, 4, verdict->words);
}

static void print_context(const struct printer *p, const struct verdict *verdict)
{
    if (verdict->context.len)
        print_wrapped(p, DIM, 0, 0, names_join(p->arena, verdict->context, " \u00b7 "));
}

void text_headline(const struct printer *p, const struct verdict *verdict)
{
    print_outcome(p, verdict);
    print_context(p, verdict);
}

static bool is_shown(const struct printer *p, const struct finding *finding)
{
    return finding->severity != SEVERITY_NOTE || finding->ignored || p->verbose;
}

static void print_counted(const struct printer *p, size_t counted, bool others)
{
    print_wrapped(p, GREEN, 0, 4,
                  text_format(p->arena, "%zu %spackage%s with native code %s no fault in %s files", counted,
                              others ? "other " : "", counted > 1 ? "s" : "", counted > 1 ? "have" : "has",
                              counted > 1 ? "their" : "its"));
}

/* What they share is said once, and where their words differ, the least that holds for all. */
static void print_all_well(const struct printer *p, verdict_list verdicts)
{
    names subjects = {0};
    const char *words = verdicts.items[0].words;
    bool unchecked = false;
    vec_each (verdict, verdicts) {
        size_t shared = 0;
        while (words[shared] && words[shared] == verdict->words[shared])
            shared++;
        if (!text_eq(words, verdict->words))
            words = text_copy(p->arena, (struct str){words, strcspn(words, ",;") <= shared ? strcspn(words, ",;") : 0});
        unchecked |= verdict->hint != NULL;
        vec_push(p->arena, &subjects, verdict->subject);
    }
    print_wrapped(p, GREEN, 0, 4,
                  text_format(p->arena, "%s: each %s%s", text_list(p->arena, subjects, SIZE_MAX),
                              *words ? words : "shows no fault",
                              unchecked && !text_has(words, "not checked") ? "; GPU not checked" : ""));
}

static void print_outcomes(const struct printer *p, verdict_list verdicts, bool all_well)
{
    verdict_list named = {0};
    size_t counted = 0;
    vec_each (verdict, verdicts) {
        bool only_counted = verdict->one_of_many && !p->verbose && verdicts.len > 1;
        counted += only_counted;
        if (verdict->words && !only_counted)
            vec_push(p->arena, &named, *verdict);
    }
    if (all_well && named.len && counted) {
        vec_push(p->arena, &named,
                 {text_format(p->arena, "%zu more with native code", counted), "has no fault in its files"});
        print_all_well(p, named);
    } else if (all_well && named.len > 1) {
        print_all_well(p, named);
    } else {
        vec_each (verdict, named)
            print_outcome(p, verdict);
        if (counted)
            print_counted(p, counted, named.len);
    }
}

static void text_verdicts(const struct printer *p, verdict_list verdicts)
{
    const struct verdict *fullest = NULL;
    const char *hint = NULL;
    finding_list findings = verdicts_findings(p->arena, verdicts);
    bool all_well = !p->verbose;
    vec_each (verdict, verdicts) {
        fullest = verdict->words && (!fullest || verdict->uses_gpu) ? verdict : fullest;
        hint = hint ? hint : verdict->hint;
    }
    vec_each (finding, findings)
        all_well &= !is_shown(p, *finding);
    print_outcomes(p, verdicts, all_well);
    if (fullest)
        print_context(p, fullest);
    vec_each (finding, findings) {
        if (!is_shown(p, *finding) && fullest)
            continue;
        if (fullest || finding != findings.items)
            print_line(p);
        text_finding(p, *finding);
    }
    if (hint && !all_well)
        print_line(p);
    if (hint)
        print_wrapped(p, PLAIN, 0, 0, hint);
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
