#include "cli/cli.h"

enum { NAMES_SHOWN = 12 };

enum status command_run(struct cli *c)
{
    const struct options *o = &c->options;
    if (!o->program.len || o->words.len || o->choice.root)
        return cli_refuse(c, "run takes a command on this machine, as in: whyload run -- python train.py");
    struct run_outcome outcome = engine_run(&c->engine, o->request, o->program, o->verbose);
    if (outcome.ending.problem)
        print_problem(c->arena, "%s: %s", o->program.items[0], outcome.ending.problem);
    else if (c->engine.problem)
        print_problem(c->arena, "%s", c->engine.problem);
    const char *arguments = outcome.verdict.diagnosis ? outcome.verdict.diagnosis->arguments : NULL;
    if (arguments && cli_can_fix(c, (verdict_list){&outcome.verdict, 1, 1}))
        c->printer.fix_command = text_format(c->arena, "whyload fix%s", arguments);
    c->printer.stream = stderr;
    if (outcome.done_without.len && !o->json)
        print_problem(c->arena, "the command went on without %s, which did not load%s",
                      text_list(c->arena, outcome.done_without, NAMES_SHOWN),
                      o->verbose ? "" : "; `whyload run -v` says why");
    if (outcome.verdict.findings.len && !o->json)
        print_line(&c->printer);
    if (outcome.verdict.findings.len || o->json)
        report_verdicts(&c->printer, (verdict_list){&outcome.verdict, 1, 1});
    if (outcome.ending.signal)
        os_end_by_signal(outcome.ending.signal);
    return (enum status)outcome.ending.status;
}
