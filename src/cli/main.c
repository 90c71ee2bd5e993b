#include "cli/cli.h"
#include "host/window.h"

enum { TRIAL_SECONDS = 120 };

static const struct command {
    const char *name;
    enum status (*run)(struct cli *c);
    enum { TAKES_OTHER, TAKES_FIRST_STEP, TAKES_JOB } jobs;
    bool takes_wheels;
} commands[] = {
    {"check", command_check, TAKES_JOB, true},
    {"tree", command_tree, TAKES_FIRST_STEP, true},
    {"why", command_why},
    {"list", command_list},
    {"advise", command_advise},
    {"env", command_env, TAKES_FIRST_STEP},
    {"explain", command_explain},
    {"fix", command_fix, TAKES_JOB},
    {"install", command_install},
    {"undo", command_undo, TAKES_JOB},
    {"test", command_test, TAKES_JOB},
    {"run", command_run},
    {"preview", command_preview},
    {"snapshot", command_snapshot, TAKES_JOB, true},
    {"diff", command_diff},
    {"fleet", command_fleet},
};

/* A first word that is no command is a target for `check`. */
static const struct command *take_command(struct options *options)
{
    for (size_t i = 0; i < countof(commands) && options->words.len; i++) {
        if (!text_eq(options->words.items[0], commands[i].name))
            continue;
        options->words = (names){options->words.items + 1, options->words.len - 1, options->words.len - 1};
        options->command = commands[i].name;
        return &commands[i];
    }
    return commands;
}

static const char *misplaced_option(const struct options *options)
{
    vec_each (option, options->given)
        if ((*option)->commands && !text_among(options->command, (*option)->commands))
            return strstr((*option)->names, "--");
    return NULL;
}

/* A job stands for a launcher and its targets, and a wheel for other files and a target. */
static bool take_targets(struct engine *e, struct request *request, const struct command *command)
{
    names words = request->targets;
    bool wheels = false;
    vec_each (word, words)
        wheels |= command->jobs && text_ends(*word, ".whl");
    if (wheels)
        return command->takes_wheels ? engine_lay_wheels_over(e, request)
                                     : engine_refuse(e, "a wheel that is not installed can only be checked");
    if (!command->jobs || words.len != 1 || !engine_is_job(e, words.items[0]))
        return true;
    if (!engine_take_job(e, request, command->jobs == TAKES_JOB))
        return false;
    return command->run != command_fix || job_has_one_python(e) ||
           engine_refuse(e, "the job starts more than one Python; name the one to fix with --python");
}

static void complete_request(struct options *o)
{
    o->choice.real_hardware = text_among(o->command, "snapshot test run fix list diff fleet");
    o->request.targets = o->words;
    o->request.skip_notes = !o->json && !o->markdown && !o->verbose && text_among(o->command, "check tree");
    o->request.seconds = o->timeout ? (unsigned)version_field(o->timeout, 0) : TRIAL_SECONDS;
}

static enum status run_command(struct cli *c, names arguments)
{
    struct options *options = &c->options;
    const char *problem = options_parse(c->arena, arguments, options);
    if (problem)
        return cli_refuse(c, text_format(c->arena, "%s (see whyload --help)", problem));
    if (options->words.len && text_eq(options->words.items[0], "help")) {
        options->words = (names){options->words.items + 1, options->words.len - 1, 0};
        options->help = true;
    }
    const struct command *command = take_command(options);
    if (options->help || options->version || options->notices) {
        print_raw(&c->printer, options->help      ? help_text(c->arena, options->command)
                               : options->notices ? embedded_text("notices")
                                                  : "whyload " WHYLOAD_VERSION "\n");
        return STATUS_OK;
    }
    options->command = command->name;
    if ((problem = misplaced_option(options)))
        return cli_refuse(c, text_format(c->arena, "%s does not go with %s", problem, command->name));
    if (options->request.all && options->words.len > (command->run == command_diff ? 2 : 0))
        return cli_refuse(c, "--all chooses the packages, so it takes no target");
    if (command->run != command_run)
        names_extend(c->arena, &options->words, options->program);
    complete_request(options);
    if (!cli_open(c, &c->engine, options->choice))
        return cli_refuse(c, c->engine.problem);
    /* Dropping a directory or a batch file on the program gives one argument. */
    bool by_click = os_has_own_window() && arguments.len == options->words.len && arguments.len < 2;
    const char *application = by_click && !arguments.len ? cli_window_target(c) : NULL;
    if (application)
        options->request.targets = names_of(c->arena, application);
    if (!take_targets(&c->engine, &options->request, command))
        return cli_refuse(c, c->engine.problem);
    if ((problem = frameworks_problem(c->engine.machine)))
        return cli_refuse(c, problem);
    c->printer = cli_printer_for(c, &c->engine);
    if (!text_among(command->name, "explain run diff fleet"))
        cli_choose_python(c);
    return by_click ? command_window(c) : command->run(c);
}

int main(int argc, char **argv)
{
    struct arena arena = {.will_fill = os_will_fill};
    struct cli c = {.arena = &arena, .printer = {.arena = &arena, .stream = stdout}};
    os_start();
    names arguments = os_arguments(&arena, argc, argv);
    c.started_as = argc ? argv[0] : "";
    enum status status = run_command(&c, arguments);
    if (os_has_own_window() && arguments.len < 2)
        cli_keep_window_open(&c);
    /* The options may have been refused before --json was reached. */
    if (status == STATUS_UNABLE && c.refusal &&
        (c.options.json || (!c.options.program.len && names_has(&arguments, "--json"))))
        report_refusal(&c.printer, c.refusal);
    if (fflush(stdout) || ferror(stdout))
        status = cli_refuse(&c, "could not write the output");
    engine_close(&c.engine);
    arena_release(&arena);
    return (int)status;
}
