#include "report/undo.h"
#include "cli/cli.h"
#include "engine/changing.h"
#include "host/change.h"
#include "host/program.h"

static enum status forget(struct cli *c, struct journal *journal)
{
    uint64_t held = undo_bytes_held(journal);
    /* An image build has no terminal, and has asked for exactly this. */
    if (undo_can_forget(journal) && !c->options.yes && !c->options.dry_run && os_input_is_terminal()) {
        struct printer talk = c->printer;
        talk.stream = c->options.json ? stderr : stdout;
        report_forget_question(&talk, held);
        if (!text_among(text_lower(c->arena, os_read_answer(c->arena)), "y yes"))
            return cli_refuse(c, "nothing was deleted");
    }
    const char *problem = c->options.dry_run ? NULL : undo_forget(journal);
    if (problem)
        return cli_refuse(c, problem);
    report_forgotten(&c->printer, held, c->options.dry_run);
    return STATUS_OK;
}

static enum status undo(struct cli *c, struct journal *journal)
{
    struct last_fix last = undo_last_fix(journal, false);
    const char *forget_command = text_format(c->arena, "whyload undo --forget%s", cli_arguments(c));
    if (last.other_python)
        return cli_refuse(c, text_format(c->arena,
                                         "the last fix here was for the Python in %s; name that one with --python",
                                         spelt(&c->printer, last.other_python)));
    const char *problem = last.obstacle || c->options.dry_run ? last.obstacle : undo_fix(journal, last.first);
    if (problem)
        return cli_refuse(c, text_format(c->arena, "%s: %s. To keep the packages as they are, run: %s",
                                         last.obstacle ? "nothing was undone" : "the rollback is not finished", problem,
                                         command_as_typed(&c->printer, forget_command)));
    struct undone done = c->options.dry_run ? last.would_be : journal->undone;
    if (!done.steps.len && last.was_cut_off)
        vec_push(c->arena, &done.steps, "clear away what an interrupted fix left");
    report_rollback(&c->printer, &(struct rollback_view){journal->plan->python->executable, done.steps, done.kept,
                                                         done.left, done.rescued, forget_command, c->options.dry_run});
    return done.kept.len ? STATUS_FOUND : STATUS_OK;
}

/* An interrupt waits for the end: half an undo is worse than a whole one. */
enum status command_undo(struct cli *c)
{
    struct plan plan;
    struct journal journal = {0};
    if (c->options.request.targets.len || c->options.choice.root)
        return cli_refuse(c, "undo takes no targets and no --root; choose the environment with --python");
    if (!engine_plan_quietly(&c->engine, c->options.request, &plan))
        return cli_refuse(c, c->engine.problem);
    const char *problem = c->options.dry_run ? NULL : changing_lock(&c->engine, &plan);
    if (problem || (problem = journal_open(&journal, &plan)))
        return cli_refuse(c, problem);
    enum status status = c->options.forget ? forget(c, &journal) : undo(c, &journal);
    os_release_interrupts();
    return status;
}
