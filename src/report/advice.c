#include "report/inventory.h"

/* With another Python the commands would be for an environment that does not exist yet. */
static names commands_of(const struct printer *p, const struct plan *plan, const struct option *option)
{
    if (option->needs_other_python)
        return (names){0};
    names commands = option->toolkit ? installation_commands(plan, option->toolkit) : (names){0};
    names_extend(p->arena, &commands, installation_commands(plan, option->installation));
    return commands;
}

static void add_option(const struct printer *p, struct json_object *row, const struct plan *plan,
                       const struct option *option)
{
    names commands = commands_of(p, plan, option);
    json_add_text(p, row, "version", option->version);
    json_add_text(p, row, "cuda", option->cuda);
    json_add_text(p, row, "requirement", row_get(option->release, "requirement"));
    json_add_text(p, row, "command", commands.len ? names_join(p->arena, commands, "\n") : NULL);
    json_add_texts(p, row, "needs", option->needs);
    json_add_bool(row, "needs_root", option->needs_root);
}

static void json_advice(const struct printer *p, const struct plan *plan, const struct advice *advice)
{
    struct json_object *document = json_document(p, (verdict_list){0});
    json_add_bool(document, "ok", advice->recommended != NULL);
    json_add_text(p, document, "recommended", NULL);
    if (advice->recommended)
        add_option(p, json_add_object(document, "recommended"), plan, advice->recommended);
    struct json_object *alternatives = json_add_array(document, "alternatives");
    vec_each (option, advice->alternatives)
        add_option(p, json_add_object(alternatives, NULL), plan, option);
    if (advice->newest)
        add_option(p, json_add_object(document, "newest"), plan, advice->newest);
    json_print(p, document);
}

static void text_option(const struct printer *p, const struct plan *plan, const struct option *option,
                        const char *label)
{
    const char *summary = text_format(p->arena, "%s, built for CUDA %s", option->version, option->cuda);
    if (option->needs.len)
        summary = text_format(p->arena, "%s, with %s%s", summary, text_list(p->arena, option->needs, 4),
                              option->needs_root ? "" : " (no root)");
    else if (!text_eq(row_get(option->release, "bundled"), "yes"))
        summary = text_format(p->arena, "%s, which this machine has", summary);
    text_fix(
        p,
        &(struct fix){.summary = summary, .commands = commands_of(p, plan, option), .needs_root = option->needs_root},
        label);
}

static void print_note(const struct printer *p, const char *text)
{
    print_line(p);
    print_wrapped(p, PLAIN, 0, 0, text);
}

void report_advice(const struct printer *p, const struct plan *plan, const struct advice *advice, const char *driver)
{
    const struct hardware *hardware = hardware_of(plan->machine);
    if (p->format == FORMAT_JSON) {
        json_advice(p, plan, advice);
        return;
    }
    print_wrapped(
        p, BOLD, 0, 0,
        advice->recommended
            ? text_format(p->arena, "%s %s is the newest that runs here", advice->project, advice->recommended->version)
            : text_format(p->arena, "no GPU build of %s runs here as things stand", advice->project));
    print_wrapped(p, DIM, 0, 0,
                  text_format(p->arena, "Python %s \u00b7 %s \u00b7 driver %s", plan->python->version,
                              hardware_has_gpu(hardware) ? hardware->gpus.items[0].name : "no GPU visible",
                              driver ? driver : "unknown"));
    if (advice->recommended || advice->alternatives.len)
        print_line(p);
    if (advice->recommended)
        text_option(p, plan, advice->recommended, "use");
    vec_each (option, advice->alternatives)
        text_option(p, plan, option, advice->recommended || option != advice->alternatives.items ? "or" : "try");
    if (advice->newest)
        print_note(p, text_format(p->arena, "The newest, %s, needs %s.", advice->newest->version,
                                  text_list(p->arena, advice->newest->needs, 4)));
    if (advice->installed_newer)
        print_note(p, text_format(
                          p->arena,
                          "The installed %s is newer than whyload's tables; `whyload %s` checks it from its own files.",
                          advice->installed_newer, advice->project));
    if (!hardware_has_gpu(hardware) || !driver)
        print_note(p, "The GPU and its driver were not checked. Name them with --gpu and --driver.");
}
