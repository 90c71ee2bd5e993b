#include "cli/cli.h"
#include "report/fixes.h"

static const char *describe(struct session *s, const struct change *change)
{
    if (change->kind == CHANGE_PACKAGES)
        return "put the packages back as they were";
    return text_format(s->arena, "%s %s", change->before ? "restore" : "remove", change->path);
}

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
    size_t first = journal.changes.len;
    names steps = {0};
    for (; first && journal.changes.items[first - 1].fix == vec_last(journal.changes).fix; first--)
        if (journal.changes.items[first - 1].kind != CHANGE_FOLDER)
            names_add_once(s->arena, &steps, describe(s, &journal.changes.items[first - 1]));
    /* Interpreters of one version share the user's site folder, and its changes come off in order. */
    const char *prefix = journal.changes.len ? vec_last(journal.changes).prefix : plan.python->prefix;
    if (!text_eq(fs_real(plan.python->fs, prefix), fs_real(plan.python->fs, plan.python->prefix)) &&
        fs_exists(plan.python->fs, prefix))
        return session_refuse(
            s,
            text_format(s->arena, "the last fix here was for the Python in %s; name that one with --python", prefix));
    if (!s->options.dry_run && (problem = undo_changes(&journal, first)))
        return session_refuse(s, problem);
    report_undo(&s->printer, plan.python->executable, steps, journal.kept, s->options.dry_run);
    return journal.kept.len ? STATUS_FOUND : STATUS_OK;
}
