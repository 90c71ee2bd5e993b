/* A report for a bug tracker. All that comes from the machine stands in code blocks. */
#include "base/quote.h"
#include "report/report.h"

/* An indented block has no fence that its text could close. */
PRINTF_LIKE(2) static void code_line(const struct printer *p, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fprintf(p->stream, "    %s\n", quote_terminal(p->arena, text_vformat(p->arena, format, args)));
    va_end(args);
}

static void write_finding(const struct printer *p, const struct finding *finding)
{
    fprintf(p->stream, "\n### %s `%s`\n\n", severity_name(finding->severity), code_name(finding->code));
    code_line(p, "%s", finding->message);
    vec_each (evidence, finding->evidence)
        code_line(p, "  %-13s %s%s", evidence_label(p->arena, finding, evidence),
                  evidence->line && evidence->path ? text_format(p->arena, "%s:%zu: ", evidence->path, evidence->line)
                                                   : "",
                  evidence->text ? evidence->text : evidence->path);
    vec_each (fix, finding->fixes) {
        code_line(p, "  %-13s %s", fix == finding->fixes.items ? "fix" : "or", fix->summary);
        vec_each (command, fix->commands)
            code_line(p, "  %-13s   %s", "", *command);
    }
}

void markdown_verdicts(const struct printer *p, verdict_list verdicts)
{
    fputs("## whyload report\n\n", p->stream);
    vec_each (verdict, verdicts)
        code_line(p, "%s%s%s", verdict->subject, verdict_joint(verdict), verdict->words);
    finding_list findings = verdicts_findings(p->arena, verdicts);
    vec_each (finding, findings)
        if ((*finding)->severity != SEVERITY_NOTE || p->verbose)
            write_finding(p, *finding);
    fputs("\n### Setting\n\n", p->stream);
    vec_each (line, verdicts.items[0].setting)
        code_line(p, "%s", *line);
}
