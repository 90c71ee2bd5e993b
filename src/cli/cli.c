/* What all commands share: opening the engine, the printer, and the exit status. */
#include "cli/cli.h"

static void print_notice(struct arena *arena, const char *text)
{
    print_problem(arena, "%s", text);
}

bool cli_open(struct cli *c, struct engine *e, struct machine_choice choice)
{
    return engine_open(e, c->arena, choice,
                       (struct listener){print_notice, os_errors_go_to_terminal() ? print_progress : NULL});
}

struct printer cli_printer_for(const struct cli *c, const struct engine *e)
{
    const struct options *o = &c->options;
    const char *workspace = environment_nonempty(e->own, "GITHUB_WORKSPACE");
    struct printer p = c->printer;
    p.format = o->json ? FORMAT_JSON : o->markdown ? FORMAT_MARKDOWN : FORMAT_TEXT;
    p.width = os_terminal_width();
    p.colour =
        p.width && !environment_nonempty(e->own, "NO_COLOR") && !text_eq(environment_get(e->own, "TERM"), "dumb");
    if (text_eq(environment_get(e->own, "GITHUB_ACTIONS"), "true") && p.format == FORMAT_TEXT)
        p.workspace = fs_real(e->here, workspace ? workspace : ".");
    p.program = cli_own_name(c);
    p.verbose = o->verbose;
    p.strict = o->strict;
    p.windows = e->machine->fs->windows;
    p.home = e->container ? NULL : e->machine->home;
    return p;
}

enum status cli_refuse(struct cli *c, const char *problem)
{
    if (problem)
        print_problem(c->arena, "%s", c->refusal = problem);
    return STATUS_UNABLE;
}

enum status cli_status(const struct cli *c, verdict_list verdicts)
{
    return verdicts_ok(verdicts, c->options.strict) ? STATUS_OK : STATUS_FOUND;
}

verdict_list cli_shown(const struct cli *c, verdict_list verdicts)
{
    verdict_list shown = {0};
    vec_each (verdict, verdicts)
        vec_push(c->arena, &shown, c->options.markdown ? verdict_for_public(*verdict) : *verdict);
    return shown;
}

const char *cli_arguments(const struct cli *c)
{
    return repeat_arguments(c->engine.machine->fs, c->engine.choice, request_for(c->options.request, (names){0}));
}
