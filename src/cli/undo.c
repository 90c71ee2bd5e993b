#include "cli/cli.h"
#include "report/fixes.h"

enum status command_undo(struct session *s)
{
    struct plan plan;
    struct journal journal;
    if (s->options.words.len || s->options.root)
        return session_refuse(s, "undo takes no targets and no --root; choose the environment with --python");
    if (!session_plan(s, (names){0}, &plan))
        return STATUS_UNABLE;
    const char *problem = os_lock(plan.python->prefix);
    if (problem || (problem = journal_open(&journal, &plan)))
        return session_refuse(s, problem);
    struct last_fix last = undo_last_fix(&journal);
    if (last.other_python)
        return session_refuse(s, text_format(s->arena,
                                             "the last fix here was for the Python in %s; name that one with --python",
                                             last.other_python));
    if (!s->options.dry_run && (problem = undo_changes(&journal, last.first)))
        return session_refuse(s, problem);
    report_undo(&s->printer, plan.python->executable, last.steps, journal.kept, s->options.dry_run);
    return journal.kept.len ? STATUS_FOUND : STATUS_OK;
}
