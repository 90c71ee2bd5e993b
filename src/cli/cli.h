/* The command line. Each command has a file, and a line in main.c. */
#ifndef WHYLOAD_CLI_CLI_H
#define WHYLOAD_CLI_CLI_H

#include "engine/engine.h"
#include "report/report.h"

enum status { STATUS_OK, STATUS_FOUND, STATUS_UNABLE };

struct option {
    const char *names, *value;
    enum { TAKES_NOTHING, TAKES_ONE, TAKES_MANY } takes;
    size_t field;         /* of struct options */
    const char *commands; /* that take it; NULL for all */
    const char *summary;
};

struct options {
    VEC(const struct option *) given;
    const char *command;
    struct machine_choice choice;
    struct request request;
    struct node_choice nodes;
    names words, files, keep;
    names program; /* what follows `--` */
    const char *timeout, *output;
    bool json, markdown, verbose, strict, yes, dry_run, install, build, forget, text_only, help, version, notices;
};

struct cli {
    struct arena *arena;
    struct options options;
    struct printer printer;
    struct engine engine;
    const char *started_as;
    const char *refusal; /* the reason for giving up */
};

/* options.c */
/* The last has no names. */
extern const struct option all_options[];
/* Gives what is wrong, or NULL. */
const char *options_parse(struct arena *arena, names arguments, struct options *options);
/* help.c. `command` may be NULL. */
const char *help_text(struct arena *arena, const char *command);

/* cli.c */
bool cli_open(struct cli *c, struct engine *e, struct machine_choice choice);
/* The printer for what is said of that machine. */
struct printer cli_printer_for(const struct cli *c, const struct engine *e);
/* Prints the problem, unless it is NULL. */
enum status cli_refuse(struct cli *c, const char *problem);
enum status cli_status(const struct cli *c, verdict_list verdicts);
/* As they may be printed in the chosen format. */
verdict_list cli_shown(const struct cli *c, verdict_list verdicts);
/* The options that choose this environment, for a printed command. */
const char *cli_arguments(const struct cli *c);

/* desktop.c */
/* Where several Pythons may be meant, asks which, or says which is taken. */
void cli_choose_python(struct cli *c);
/* The command that starts this whyload, or NULL if that is `whyload`. */
const char *cli_own_name(const struct cli *c);
/* After a double-click: the application's directory, or NULL. */
const char *cli_window_target(struct cli *c);
/* Checks, offers to fix, and saves a report. */
enum status command_window(struct cli *c);
void cli_keep_window_open(struct cli *c);

bool cli_can_fix(const struct cli *c, verdict_list verdicts);
enum status command_check(struct cli *c);
enum status command_tree(struct cli *c);
enum status command_why(struct cli *c);
enum status command_list(struct cli *c);
enum status command_advise(struct cli *c);
enum status command_env(struct cli *c);
enum status command_explain(struct cli *c);
enum status command_fix(struct cli *c);
/* The same, and gives the verdicts that it ends with. */
enum status cli_fix(struct cli *c, verdict_list *verdicts);
enum status command_install(struct cli *c);
/* `advise` by the planner, for what the table of releases does not answer. */
enum status command_advise_any(struct cli *c);
/* To the file that -o names. */
enum status cli_write_requirements(struct cli *c, names lines);
enum status command_undo(struct cli *c);
enum status command_test(struct cli *c);
enum status command_preview(struct cli *c);
enum status command_snapshot(struct cli *c);
enum status command_diff(struct cli *c);
enum status command_fleet(struct cli *c);
/* Gives the program's own status. */
enum status command_run(struct cli *c);

#endif
