/* A report for a bug tracker. All that comes from the machine stands in code blocks. */
#include "base/quote.h"
#include "report/report.h"

/* An indented block has no fence that its text could close. */
PRINTF_LIKE(2) static void code_line(struct buffer *out, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    buffer_format(out, "    %s\n", quote_terminal(out->arena, text_vformat(out->arena, format, args)));
    va_end(args);
}

static void write_finding(const struct printer *p, struct buffer *out, const struct finding *finding)
{
    buffer_format(out, "\n### %s `%s`\n\n", severity_name(finding->severity), code_name(finding->code));
    code_line(out, "%s", finding->message);
    vec_each (evidence, finding->evidence)
        code_line(out, "  %-13s %s%s", evidence_label(p->arena, finding, evidence),
                  evidence->line && evidence->path ? text_format(p->arena, "%s:%zu: ", evidence->path, evidence->line)
                                                   : "",
                  evidence->text ? evidence->text : evidence->path);
    vec_each (fix, finding->fixes) {
        code_line(out, "  %-13s %s", fix == finding->fixes.items ? "fix" : "or", fix->summary);
        vec_each (command, fix->commands)
            code_line(out, "  %-13s   %s", "", *command);
    }
}

const char *markdown_text(const struct printer *p, verdict_list verdicts)
{
    struct buffer text = {.arena = p->arena}, *out = &text;
    buffer_format(out, "## whyload report\n\n");
    vec_each (verdict, verdicts)
        code_line(out, "%s%s%s", verdict->subject, verdict_joint(verdict), verdict->words);
    finding_list findings = verdicts_findings(p->arena, verdicts);
    vec_each (finding, findings)
        if ((*finding)->severity != SEVERITY_NOTE || p->verbose)
            write_finding(p, out, *finding);
    buffer_format(out, "\n### Setting\n\n");
    vec_each (line, verdicts.items[0].setting)
        code_line(out, "%s", *line);
    return buffer_text(out);
}

void markdown_verdicts(const struct printer *p, verdict_list verdicts)
{
    print_raw(p, markdown_text(p, verdicts));
}
