/* What `advise` shows. */
#include "plan/advice.h"

/* With another Python the commands would be for an environment that does not exist yet. */
static names commands_of(const struct plan *plan, const struct build_option *option)
{
    if (option->needs_other_python)
        return (names){0};
    names commands =
        option->toolkit_installation ? installation_commands(plan, option->toolkit_installation) : (names){0};
    names_extend(plan->machine->arena, &commands, installation_commands(plan, option->installation));
    return commands;
}

static struct release_offer *offer_of(const struct adviser *a, const struct build_option *option)
{
    const char *toolkit = advice_toolkit(a->vendor, a->arena, option),
               *summary = text_format(a->arena, "%s, built for %s", option->version, toolkit);
    if (option->needs.len)
        summary = text_format(a->arena, "%s, with %s%s", summary, text_list(a->arena, option->needs, 4),
                              option->needs_root ? "" : " (no root)");
    else if (!text_eq(row_get(option->release, "bundled"), "yes"))
        summary = text_format(a->arena,
                              advice_of(a->vendor)->check_toolkit ? "%s, which this machine has"
                                                                  : "%s, which the system must have",
                              summary);
    struct release_offer *offered = arena_new(a->arena, struct release_offer);
    offered->fix =
        (struct fix){.summary = summary, .commands = commands_of(a->plan, option), .needs_root = option->needs_root};
    offered->fix.installation = option->installation;
    offered->needs = option->needs;
    vec_push(a->arena, &offered->record, {"version", option->version});
    vec_push(a->arena, &offered->record, {vendors[0]->toolkit_key, a->vendor == vendors[0] ? option->toolkit : NULL});
    vec_push(a->arena, &offered->record,
             {"requirement", text_replace(a->arena, row_get(option->release, "requirement"), "[{devices}]", "")});
    vec_push(a->arena, &offered->record, {"toolkit", toolkit});
    return offered;
}

/* The best that only this obstacle stands in the way of, and that is newer than `beyond`, which may be NULL. */
static const struct build_option *best_with(const struct adviser *a, build_options options, enum obstacle obstacle,
                                            const struct build_option *beyond)
{
    const struct build_option *best = NULL;
    vec_each (option, options)
        if (option->obstacle == obstacle && option->needs_other_python == (obstacle == OBSTACLE_PYTHON) &&
            (!beyond || version_compare(option->version, beyond->version) > 0) &&
            (!best || advice_prefers(a, option, best)))
            best = option;
    return best;
}

static void add_alternatives(const struct adviser *a, build_options options, const struct build_option *chosen,
                             struct recommendation *result)
{
    build_options plain = {0};
    vec_each (option, options)
        if (!option->own_index)
            vec_push(a->arena, &plain, *option);
    const struct build_option *best = chosen && chosen->own_index ? best_with(a, plain, OBSTACLE_NONE, NULL) : NULL;
    if (best) {
        vec_push(a->arena, &result->alternatives, *offer_of(a, best));
        vec_last(result->alternatives).fix.summary =
            text_format(a->arena, "%s, from the default index", vec_last(result->alternatives).fix.summary);
    }
    for (enum obstacle obstacle = OBSTACLE_TOOLKIT; obstacle <= OBSTACLE_GLIBC; obstacle++)
        if ((best = best_with(a, options, obstacle, chosen)))
            vec_push(a->arena, &result->alternatives, *offer_of(a, best));
}

static void note_newest(const struct adviser *a, build_options options, struct recommendation *result)
{
    const struct build_option *newest = options.items;
    vec_each (option, options) {
        int order = version_compare(option->version, newest->version);
        if (order > 0 || (!order && option->obstacle < newest->obstacle))
            newest = option;
    }
    if (newest->obstacle) {
        result->newest = offer_of(a, newest);
        vec_push(
            a->arena, &result->notes,
            text_format(a->arena, "The newest, %s, needs %s.", newest->version, text_list(a->arena, newest->needs, 4)));
    }
    if (a->installed && version_compare(a->installed->version, newest->version) > 0)
        vec_push(
            a->arena, &result->notes,
            text_format(a->arena,
                        "The installed %s is newer than whyload's tables; `whyload %s` checks it from its own files.",
                        a->installed->version, a->framework->project));
}

static const char *context_of(const struct adviser *a)
{
    names labels = {0};
    gpu_list gpus = hardware_view(a->machine, a->vendor, a->plan->environment).gpus;
    gpus = gpus.len ? gpus : hardware_of(a->machine, a->vendor)->gpus;
    vec_each (gpu, gpus)
        names_add_once(a->arena, &labels, gpu->name);
    const char *context = text_format(a->arena, "Python %s \u00b7 %s", a->plan->python->version,
                                      labels.len ? text_list(a->arena, labels, 3) : "no GPU visible");
    return advice_of(a->vendor)->driver
               ? text_format(a->arena, "%s \u00b7 driver %s", context, a->driver ? a->driver : "unknown")
               : context;
}

/* With no GPU but an integrated one, that is the one which is asked about. */
static const struct vendor *vendor_asked_about(struct machine *machine, const char *project)
{
    const struct vendor *vendor = hardware_vendor(machine);
    bool usual = advice_has_builds(machine, project, vendors[0]);
    for (size_t i = 1; i < VENDOR_COUNT && vendor == vendors[0]; i++)
        if (advice_has_builds(machine, project, vendors[i]) &&
            (!usual ||
             (!hardware_has_gpu(hardware_of(machine, vendor)) && hardware_of(machine, vendors[i])->device_files)))
            vendor = vendors[i];
    return vendor;
}

struct recommendation recommendation_for(const struct plan *plan, const struct framework *framework)
{
    const char *project = framework->project;
    const struct vendor *vendor = vendor_asked_about(plan->machine, project);
    struct adviser a = adviser_for(plan, framework, vendor, NULL);
    build_options options = advice_options(&a);
    const struct build_option *chosen = best_with(&a, options, OBSTACLE_NONE, NULL);
    struct recommendation result = {
        .headline = chosen ? text_format(a.arena, "%s %s is the newest that runs here", project, chosen->version)
                    : options.len
                        ? text_format(a.arena, "no GPU build of %s runs here as things stand", project)
                        : text_format(a.arena, "whyload knows no build of %s for %s's GPUs", project, vendor->name),
        .context = context_of(&a),
        .recommended = chosen ? offer_of(&a, chosen) : NULL,
    };
    add_alternatives(&a, options, chosen, &result);
    if (options.len)
        note_newest(&a, options, &result);
    if (vendor->unchecked)
        vec_push(a.arena, &result.notes,
                 text_format(a.arena, "Not checked: %s. Once it is installed, `whyload %s` reads its own files.",
                             vendor->unchecked, framework->module));
    else if (!hardware_has_gpu(hardware_of(a.machine, vendor)) || !a.driver)
        vec_push(a.arena, &result.notes, "The GPU and its driver were not checked. Name them with --gpu and --driver.");
    return result;
}
