#include "remedy/offers.h"

#include "plan/bounds.h"

struct fix *offer(const struct remedy *r, struct finding *finding, const char *summary, const char *command)
{
    return finding_offer(r->arena, finding, summary, command);
}

void advise_against(const struct remedy *r, struct finding *finding, const char *text)
{
    vec_push(r->arena, &finding->avoid, text);
}

void offer_search(const struct remedy *r, struct finding *finding)
{
    vec_each (fix, finding->fixes)
        if (fix->searches)
            return;
    if (r->fix_command)
        offer(r, finding, "have whyload find the versions that work together; it asks before it changes anything",
              text_format(r->arena, "whyload fix%s --install", r->arguments))
            ->searches = true;
    else
        offer(r, finding, "run `whyload fix` on the module that fails, to find the versions that work together", NULL)
            ->searches = true;
}

struct fix *offer_installation(const struct remedy *r, struct finding *finding, const char *summary,
                               const struct installation *installation)
{
    const struct demand *objection = r->plan->python ? bounds_objection(r->plan, &installation->order) : NULL;
    if (objection && !installation->by_hand && !installation->order.removals.len)
        offer_search(r, finding);
    if (objection)
        summary = text_format(r->arena, "%s; this breaks a requirement: %s", summary, demand_text(r->arena, objection));
    struct fix *fix = offer(r, finding, summary, NULL);
    fix->commands = installation_commands(r->plan, installation);
    fix->installation = installation;
    return fix;
}

void offer_installation_and_fix(const struct remedy *r, struct finding *finding, const char *summary,
                                const struct installation *installation)
{
    struct fix *fix = offer_installation(r, finding, summary, installation);
    if (r->fix_command && r->plan->python)
        vec_push(r->arena, &fix->commands, r->fix_command);
}

names cure_directories(const struct remedy *r, substitute_list cure)
{
    names directories = {0};
    vec_each (substitute, cure)
        names_add_once(r->arena, &directories, fs_spelt(r->fs, path_directory(r->arena, substitute->path)));
    return directories;
}

bool cures_with(const struct remedy *r, const struct finding *finding, const char *variable, const char *value)
{
    struct plan plan = *r->plan;
    plan.environment = environment_set(r->arena, plan.environment, variable, value);
    return what_if_cures(r->prover, plan, finding->cause->problems);
}
