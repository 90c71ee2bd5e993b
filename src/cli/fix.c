/* `fix`, `install`, and `advise` for any requirement. */
#include "engine/fix.h"
#include "cli/cli.h"
#include "host/change.h"
#include "install/commands.h"
#include "report/fixes.h"

struct dialogue {
    struct cli *c;
    struct printer talk; /* standard error, where the result is JSON */
    bool busy;           /* a line of progress is showing */
    bool showed;         /* a plan, or what became of it */
};

static const struct printer *talk_of(void *context)
{
    struct dialogue *d = context;
    if (d->busy)
        report_activity(d->c->arena, NULL);
    d->busy = false;
    return &d->talk;
}

static void show_progress(void *context, const char *text)
{
    struct dialogue *d = context;
    if (!os_errors_go_to_terminal())
        return;
    fflush(d->talk.stream);
    report_activity(d->c->arena, text);
    d->busy = true;
}

static void show_plan(void *context, const struct fix_plan *plan)
{
    struct dialogue *d = context;
    const struct printer *talk = talk_of(d);
    if (d->showed)
        print_line(talk);
    report_plan(talk, plan);
    d->showed = true;
}

static void tell(void *context, enum fix_event event, const char *text)
{
    report_event(talk_of(context), event, text);
}

static void tell_kept(void *context, uint64_t backed_up)
{
    report_kept(talk_of(context), backed_up, cli_arguments(((struct dialogue *)context)->c));
}

static bool ask(void *context, const char *question)
{
    const struct printer *talk = talk_of(context);
    if (!os_input_is_terminal()) {
        print_wrapped(talk, PLAIN, 0, 0,
                      "Nothing was changed, as there is no terminal to ask at. Add --yes to go ahead.");
        return false;
    }
    print_raw(talk, text_format(talk->arena, "%s [y/N] ", question));
    return text_among(text_lower(talk->arena, os_read_answer(talk->arena)), "y yes");
}

static bool offers_installation(verdict_list verdicts)
{
    vec_each (verdict, verdicts)
        vec_each (finding, verdict->findings)
            vec_each (fix, (*finding)->fixes)
                if (fix->searches || (fix->installation && !fix->installation->by_hand))
                    return true;
    return false;
}

static void report_outcome(struct dialogue *d, const struct fix_outcome *outcome, bool ok)
{
    const struct printer *printer = &d->c->printer;
    if (d->showed && outcome->plan.obstacles.len)
        print_line(&d->talk);
    report_obstacles(&d->talk, outcome->plan.obstacles);
    if (printer->format == FORMAT_JSON) {
        report_fix_as_json(printer, outcome, ok);
        return;
    }
    if (outcome->verdicts.len && (d->showed || outcome->plan.obstacles.len))
        print_line(printer);
    if (outcome->verdicts.len)
        report_verdicts(printer, outcome->verdicts);
}

typedef bool planning_command(struct engine *e, struct fix_request request, struct fix_listener listener,
                              struct fix_outcome *outcome);

/* On STATUS_OK or STATUS_FOUND, `outcome` is set and has been reported. */
static enum status run(struct cli *c, planning_command *command, struct fix_outcome *outcome)
{
    const struct options *o = &c->options;
    struct dialogue d = {c, c->printer};
    bool can_ask = !o->yes && os_input_is_terminal();
    struct fix_request request = {.request = o->request,
                                  .files = o->files,
                                  .keep = o->keep,
                                  .output = o->output,
                                  .may_install = o->install || can_ask,
                                  .may_build = o->build,
                                  .can_ask = can_ask,
                                  .dry_run = o->dry_run,
                                  .strict = o->strict,
                                  .agreed = o->yes};
    d.talk.stream = o->json ? stderr : stdout;
    bool done = command(&c->engine, request, (struct fix_listener){&d, show_plan, tell, tell_kept, show_progress, ask},
                        outcome);
    bool ok = outcome->fulfilled && !outcome->problem && !os_interrupted() && verdicts_ok(outcome->verdicts, o->strict);
    talk_of(&d);
    if (outcome->problem)
        print_problem(c->arena, "%s", outcome->problem);
    if (os_interrupted())
        print_problem(c->arena, outcome->problem ? "interrupted; `whyload undo` rolls back the unfinished step"
                                : outcome->applied.len
                                    ? "interrupted; what was verified before stays, and `whyload undo` rolls it back"
                                    : "interrupted; the environment is as it was");
    else if (done)
        report_outcome(&d, outcome, ok);
    if (done && !o->json && command == engine_fix && !request.may_install && offers_installation(outcome->verdicts))
        print_raw(&d.talk, "\nAdd --install to have whyload run the installer for you.\n");
    fflush(NULL);
    os_release_interrupts();
    return !done ? cli_refuse(c, c->engine.problem) : ok ? STATUS_OK : STATUS_FOUND;
}

enum status cli_fix(struct cli *c, verdict_list *verdicts)
{
    struct fix_outcome outcome = {0};
    enum status status = run(c, engine_fix, &outcome);
    *verdicts = outcome.verdicts;
    return status;
}

enum status command_fix(struct cli *c)
{
    return cli_fix(c, &(verdict_list){0});
}

enum status command_install(struct cli *c)
{
    return run(c, engine_install, &(struct fix_outcome){0});
}

enum status cli_write_requirements(struct cli *c, names lines)
{
    const char *path = c->options.output;
    const char *problem = !lines.len
                              ? "these packages would be installed by conda, which a requirements file cannot say"
                              : os_write(c->arena, fs_absolute(c->engine.here, path),
                                         str_of(text_format(c->arena, "%s\n", names_join(c->arena, lines, "\n"))));
    return problem ? cli_refuse(c, text_format(c->arena, "cannot write %s: %s", path, problem)) : STATUS_OK;
}

enum status command_advise_any(struct cli *c)
{
    struct fix_outcome outcome = {0};
    enum status status = run(c, engine_advise, &outcome);
    /* An error that no version avoids, such as a library that the system lacks, leaves the choice of versions good. */
    bool writes = c->options.output && outcome.fulfilled && !os_interrupted();
    return writes && cli_write_requirements(c, outcome.requirements) != STATUS_OK ? STATUS_UNABLE : status;
}
