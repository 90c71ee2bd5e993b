#include "cli/cli.h"
#include "engine/changing.h"
#include "host/program.h"
#include "report/fixes.h"

static enum status forget(struct cli *c, struct journal *journal)
{
    uint64_t held = undo_bytes_held(journal);
    const char *problem = c->options.dry_run ? NULL : undo_forget(journal);
    if (problem)
        return cli_refuse(c, problem);
    report_forgetting(&c->printer, held, c->options.dry_run);
    return STATUS_OK;
}

static enum status undo(struct cli *c, struct journal *journal, bool recovered)
{
    /* The fix that the user means is the one that was cut off, and not the one before it. */
    struct last_fix last = recovered ? (struct last_fix){.first = journal->changes.len,
                                                         .steps = names_of(c->arena, "take back what was cut off")}
                                     : undo_last_fix(journal);
    if (last.other_python)
        return cli_refuse(c, text_format(c->arena,
                                         "the last fix here was for the Python in %s; name that one with --python",
                                         last.other_python));
    const char *problem = last.obstacle || c->options.dry_run ? last.obstacle : undo_changes(journal, last.first);
    if (problem && !last.obstacle)
        journal_settle(journal);
    if (problem)
        return cli_refuse(
            c,
            text_format(c->arena,
                        "%s%s. To keep the packages as they are, and reach earlier pins, run: whyload undo --forget%s",
                        last.obstacle ? "nothing was undone: " : "", problem, cli_arguments(c)));
    report_undo(&c->printer, journal->plan->python->executable, last.steps, journal->kept, c->options.dry_run);
    return journal->kept.len ? STATUS_FOUND : STATUS_OK;
}

/* An interrupt waits for the end: half an undo is worse than a whole one. */
enum status command_undo(struct cli *c)
{
    struct plan plan;
    struct journal journal = {0};
    bool recovered = false;
    if (c->options.words.len || c->options.choice.root)
        return cli_refuse(c, "undo takes no targets and no --root; choose the environment with --python");
    if (!engine_plan_quietly(&c->engine, c->options.request, &plan))
        return cli_refuse(c, c->engine.problem);
    const char *problem =
        c->options.dry_run ? NULL : changing_begin(&c->engine, &plan, c->options.forget, &journal, &recovered);
    if (problem || (!journal.plan && (problem = journal_open(&journal, &plan))))
        return cli_refuse(c, problem);
    enum status status = c->options.forget ? forget(c, &journal) : undo(c, &journal, recovered);
    os_release_interrupts();
    return status;
}
