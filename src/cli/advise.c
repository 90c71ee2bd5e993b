#include "cli/cli.h"
#include "plan/advice.h"

enum status command_advise(struct cli *c)
{
    const struct framework *framework =
        c->options.words.len == 1 ? framework_of_project(c->engine.machine, c->options.words.items[0]) : NULL;
    struct plan plan;
    if (!framework || !framework->project)
        return cli_refuse(c, text_format(c->arena, "advise takes one of %s",
                                         text_list(c->arena, frameworks_projects(c->arena), SIZE_MAX)));
    if (!engine_plan(&c->engine, request_for(c->options.request, (names){0}), &plan))
        return cli_refuse(c, c->engine.problem);
    struct recommendation advice = recommendation_for(&plan, framework);
    report_advice(&c->printer, &advice);
    return advice.recommended ? STATUS_OK : STATUS_FOUND;
}
