/* `why`: the run that has most to say about one library. */
#include "engine/engine.h"

static bool mentions(const struct verdict *verdict, const char *library)
{
    vec_each (object, verdict->objects)
        if (text_has(object->name, library))
            return true;
    return false;
}

bool engine_why(struct engine *e, struct request request, const char *library, struct verdict *verdict)
{
    verdict_list verdicts = {0};
    struct plan plan;
    if (!engine_plan(e, request, &plan))
        return false;
    if (request.targets.len || !frameworks_gpu_modules(&plan).len)
        vec_push(e->arena, &verdicts, engine_check_plan(e, request, plan));
    else if (!engine_check(e, request, &verdicts))
        return false;
    *verdict = verdicts.items[0];
    for (size_t i = verdicts.len; i--;)
        if (mentions(&verdicts.items[i], path_name(library)))
            *verdict = verdicts.items[i];
    return true;
}
