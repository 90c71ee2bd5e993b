/* One finding for a person at a terminal: the problem, the evidence, what to avoid, and last what to type. */
#include "report/text.h"

enum { FIX_INDENT = 8 };

static const struct allowance {
    size_t rows, ways, warnings; /* of evidence, of alternative fixes, and against harmful ones */
} allowances[] = {
    [DETAIL_PROOF] = {SIZE_MAX, SIZE_MAX, SIZE_MAX},
    [DETAIL_USUAL] = {6, 3, 2},
    [DETAIL_SHORT] = {4, 2, 1},
    [DETAIL_ONE_FIX] = {4, 1, 0},
    [DETAIL_LEAST] = {1, 1, 0},
    [DETAIL_HEADLINE] = {0, 0, 0},
};

static bool is_quotation(const struct evidence *evidence)
{
    return evidence->kind <= EVIDENCE_PROGRAM_SAYS;
}

/* Proof is what only someone who doubts the finding needs: which file asked, and where the loader looked. */
static bool is_proof(const struct finding *finding, const struct evidence *evidence)
{
    switch (evidence->kind) {
    case EVIDENCE_NEEDED_BY:
    case EVIDENCE_DEPENDS_ON:
    case EVIDENCE_ASKED_IN:
    case EVIDENCE_SEARCHED:
    case EVIDENCE_LOOKED_IN:
    case EVIDENCE_SHARED:
    case EVIDENCE_ON_DISK:
    case EVIDENCE_NEXT_ERROR: return true;
    case EVIDENCE_PYTHON: return finding->code == CODE_MODULE_MISSING;
    case EVIDENCE_REACHED_BY: return !evidence->path || text_has(evidence->path, "-packages/");
    default: return evidence->text && !evidence->line && text_has(finding->message, evidence->text);
    }
}

/* A quotation names files that the user will know from site-packages on. */
static const char *without_site(struct arena *arena, const char *text)
{
    names words = names_split(arena, text, " ");
    vec_each (word, words)
        if (**word == '/' && path_in_site(*word) != *word)
            *word = text_format(arena, ".../%s", path_in_site(*word));
    return names_join(arena, words, " ");
}

static void print_evidence(const struct printer *p, const struct finding *finding, const struct evidence *evidence,
                           enum detail detail)
{
    const char *text = evidence->line && evidence->path
                           ? text_format(p->arena, "%s:%zu: %s", spelt(p, path_in_site(evidence->path)), evidence->line,
                                         evidence->text)
                       : evidence->text ? evidence->text
                                        : spelt(p, evidence->path);
    if (!p->verbose)
        text = text_demangled(p->arena, text);
    if (detail != DETAIL_PROOF && is_quotation(evidence))
        text = without_site(p->arena, text);
    print_row(p, evidence_label(p->arena, finding, evidence), text);
}

/* Gives how many rows were printed. A row that continues another goes with it. */
static size_t print_rows(const struct printer *p, const struct finding *finding, enum detail detail)
{
    size_t count = 0;
    bool shown = false;
    vec_each (evidence, finding->evidence) {
        if (evidence->kind != EVIDENCE_CONTINUED)
            shown = detail == DETAIL_PROOF || !is_proof(finding, evidence);
        if (shown && count < allowances[detail].rows) {
            print_evidence(p, finding, evidence, detail);
            count++;
        }
    }
    return count;
}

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

struct printed text_finding_in(const struct printer *p, const struct finding *finding, enum detail detail)
{
    static const enum colour colours[] = {[SEVERITY_ERROR] = RED, [SEVERITY_WARNING] = YELLOW, [SEVERITY_NOTE] = DIM};
    const char *tag = text_format(p->arena, "%s[%s]:", severity_name(finding->severity), code_name(finding->code));
    print_text(p, colours[finding->severity], "%s ", tag);
    print_wrapped(p, BOLD, strlen(tag) + 1, 4,
                  p->verbose ? finding->message : text_demangled(p->arena, finding->message));
    struct printed printed = {.left_out = print_rows(p, finding, detail) < finding->evidence.len};
    if (detail < DETAIL_LEAST && (finding->fixes.len || finding->avoid.len))
        print_line(p);
    for (size_t i = 0; i < finding->avoid.len && i < allowances[detail].warnings; i++) {
        print_text(p, YELLOW, "  avoid ");
        print_wrapped(p, PLAIN, FIX_INDENT, FIX_INDENT, finding->avoid.items[i]);
    }
    size_t ways = 0;
    vec_each (fix, finding->fixes) {
        ways += !fix->follows || !ways;
        if (ways > allowances[detail].ways)
            break;
        text_fix(p, fix, fix == finding->fixes.items ? "fix" : fix->follows ? "then" : "or");
        printed.ends_in_command = fix->commands.len;
    }
    printed.left_out |= ways > allowances[detail].ways || finding->avoid.len > allowances[detail].warnings;
    return printed;
}

void text_finding(const struct printer *p, const struct finding *finding)
{
    text_finding_in(p, finding, DETAIL_PROOF);
    if (p->workspace && finding->severity != SEVERITY_NOTE)
        annotate(p, finding);
}
