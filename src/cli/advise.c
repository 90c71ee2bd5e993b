#include "cli/cli.h"
#include "report/inventory.h"

enum status command_advise(struct session *s)
{
    const char *project = s->options.words.len == 1 ? advice_project(s->arena, s->options.words.items[0]) : NULL;
    struct plan plan;
    if (!project)
        return session_refuse(s, "advise takes one of tensorflow, torch, jax, cupy and onnxruntime");
    if (!session_plan(s, (names){0}, &plan))
        return STATUS_UNABLE;
    const char *driver = inventory_take(s->machine, plan.python).driver;
    struct advice advice = advise(&plan, project, driver);
    report_advice(&s->printer, &plan, &advice, driver);
    return advice.recommended ? STATUS_OK : STATUS_FOUND;
}
