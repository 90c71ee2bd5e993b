#include "cli/cli.h"
#include "engine/changing.h"

enum status command_list(struct cli *c)
{
    struct engine *e = &c->engine;
    struct plan plan = {.machine = e->machine, .environment = e->launch.environment};
    const char *problem = NULL;
    if (c->options.words.len)
        return cli_refuse(c, "list takes no targets");
    if (!plan_open_python(&plan, engine_python(e), &problem)) {
        if (engine_python(e))
            return cli_refuse(c, problem);
        plan.python = NULL;
    }
    changing_tell_unfinished(e, &plan);
    struct machine_listing listing = listing_of(&plan);
    report_listing(&c->printer, &listing);
    return STATUS_OK;
}
