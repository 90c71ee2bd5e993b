/* `check`, and the other commands that print verdicts. */
#include "cli/cli.h"
#include "host/change.h"
#include "install/commands.h"

static bool is_untried(verdict_list verdicts)
{
    bool untried = false;
    vec_each (verdict, verdicts)
        untried |= verdict->untried;
    return untried && verdicts_ok(verdicts, false);
}

/* NULL where the files are an image's or a wheel's, whose Python cannot be started. */
static const char *test_command(const struct cli *c)
{
    const struct engine *e = &c->engine;
    struct machine_choice choice = e->choice;
    choice.likes = (names){0};
    if (!e->source->here || e->choice.job)
        return NULL;
    return text_format(c->arena, "whyload test%s%s", c->options.request.all ? " --all" : "",
                       repeat_arguments(e->machine->fs, choice, c->options.request));
}

/* A gate in a script, which --strict marks, must not wait for an answer. */
static bool wants_test(const struct cli *c)
{
    if (c->options.strict || !c->printer.width || !os_input_is_terminal() || !os_errors_go_to_terminal() ||
        environment_nonempty(c->engine.own, "CI"))
        return false;
    print_raw(&c->printer, "Run it now? [y/N] ");
    return text_among(text_lower(c->arena, os_read_answer(c->arena)), "y yes");
}

bool cli_can_fix(const struct cli *c, verdict_list verdicts)
{
    vec_each (verdict, verdicts)
        vec_each (finding, verdict->findings)
            vec_each (fix, (*finding)->fixes)
                if ((*finding)->severity == SEVERITY_ERROR && c->engine.source->here &&
                    (fix->rule || fix->drops || (fix->installation && !fix->installation->by_hand)))
                    return true;
    return false;
}

/* NULL unless `fix` has something to apply. */
static const char *fix_command(const struct cli *c, verdict_list verdicts)
{
    const struct engine *e = &c->engine;
    return cli_can_fix(c, verdicts) ? text_format(c->arena, "whyload fix%s%s", c->options.request.all ? " --all" : "",
                                                  repeat_arguments(e->machine->fs, e->choice, c->options.request))
                                    : NULL;
}

enum status command_check(struct cli *c)
{
    verdict_list verdicts = {0};
    if (!engine_check(&c->engine, c->options.request, &verdicts))
        return cli_refuse(c, c->engine.problem);
    c->printer.fix_command = fix_command(c, verdicts);
    report_verdicts(&c->printer, cli_shown(c, verdicts));
    if (c->printer.format != FORMAT_TEXT || !is_untried(verdicts))
        return cli_status(c, verdicts);
    const char *command = test_command(c);
    text_untried(&c->printer, verdicts, command);
    if (!command || !wants_test(c))
        return cli_status(c, verdicts);
    c->options.request.skip_notes = false;
    return command_test(c);
}

enum status command_test(struct cli *c)
{
    verdict_list verdicts = {0};
    trial_list trials = {0};
    if (c->options.choice.root)
        return cli_refuse(c, "test must start the interpreter, so run it on that machine itself");
    if (!engine_check(&c->engine, c->options.request, &verdicts) ||
        !engine_try(&c->engine, c->options.request, verdicts, &trials))
        return cli_refuse(c, c->engine.problem);
    c->printer.fix_command = fix_command(c, verdicts);
    report_trials(&c->printer, cli_shown(c, verdicts), trial_rows(c->arena, trials));
    return cli_status(c, verdicts);
}

enum status command_tree(struct cli *c)
{
    verdict_list verdicts = {0};
    if (!c->options.request.targets.len)
        return cli_refuse(c, text_format(c->arena, "tree needs a module or a file, as in: whyload tree %s",
                                         list_text(c->arena, "example:tree")));
    if (!engine_check(&c->engine, c->options.request, &verdicts))
        return cli_refuse(c, c->engine.problem);
    if (c->printer.format == FORMAT_JSON)
        report_verdicts(&c->printer, verdicts);
    else
        report_tree(&c->printer, verdicts.items, tree_of(verdicts.items[0].diagnosis->run, c->options.verbose));
    return cli_status(c, verdicts);
}

enum status command_why(struct cli *c)
{
    names words = c->options.words;
    struct verdict verdict;
    if (!words.len)
        return cli_refuse(
            c, text_format(c->arena, "why needs a library, as in: whyload why %s", list_text(c->arena, "example:why")));
    if (!engine_why(&c->engine, request_for(c->options.request, names_after(words, 1)), words.items[0], &verdict))
        return cli_refuse(c, c->engine.problem);
    struct story story = story_of(verdict.diagnosis->run, words.items[0]);
    report_why(&c->printer, &verdict, &story);
    return story.found ? STATUS_OK : STATUS_FOUND;
}

enum status command_env(struct cli *c)
{
    struct verdict verdict;
    launcher_rows rows = {0};
    if (!engine_compare_launchers(&c->engine, c->options.request, c->options.verbose, &verdict, &rows))
        return cli_refuse(c, c->engine.problem);
    report_launchers(&c->printer, &verdict, rows);
    return cli_status(c, (verdict_list){&verdict, 1, 1});
}

enum status command_preview(struct cli *c)
{
    verdict_list verdicts = {0};
    records installs = {0};
    if (!engine_preview(&c->engine, c->options.request, c->options.files, &verdicts, &installs))
        return cli_refuse(c, c->engine.problem);
    report_preview(&c->printer, verdicts, installs);
    return cli_status(c, verdicts);
}
