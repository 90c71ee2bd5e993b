#include "cli/cli.h"
#include "plan/advice.h"
#include "plan/problem.h"

/* The table of releases answers for one framework by its bare name, with no network. */
enum status command_advise(struct cli *c)
{
    const struct options *o = &c->options;
    const struct framework *framework = o->words.len == 1 && !o->files.len && !o->keep.len
                                            ? framework_of_project(c->engine.machine, o->words.items[0])
                                            : NULL;
    struct plan plan;
    if (!framework || !framework->project)
        return command_advise_any(c);
    if (!engine_plan(&c->engine, request_for(o->request, (names){0}), &plan))
        return cli_refuse(c, c->engine.problem);
    struct recommendation advice = recommendation_for(&plan, framework);
    report_advice(&c->printer, &advice);
    if (!advice.recommended)
        return STATUS_FOUND;
    return o->output ? cli_write_requirements(c, order_lines(c->arena, &advice.recommended->fix.installation->order))
                     : STATUS_OK;
}
