#include "cli/cli.h"

/* The first of the table, which are all that most people need. */
enum { MAIN_COMMANDS = 4 };

static const struct {
    const char *name, *usage, *summary, *detail;
} commands[] = {
    {"check", "[check] [TARGET...]", "say whether it works, and if not, why",
     "A target is a module, a package, a script, a notebook, a command, a binary, a\n"
     "wheel, a job script, a .bat file or an application's directory. Several load in\n"
     "order into one process. With none, each GPU package is checked. None of your\n"
     "code is run.\n"},
    {"fix", "fix [TARGET...]", "show a plan, ask, apply it and verify it",
     "Needs no root, and edits no binary, system directory or shell file.\n"
     "`whyload undo` rolls it back.\n"},
    {"install", "install REQUIREMENT...", "install versions that work on this machine",
     "Takes what pip install takes. Keeps the installed frameworks where it can, tries\n"
     "the imports, asks, installs and verifies. `whyload undo` rolls it back.\n"},
    {"undo", "undo", "roll back the last fix or install", "Restores the backup, and needs no package index.\n"},
    {"test", "test [TARGET...]", "run the real import, and try the GPU",
     "Changes nothing. A crash or a hang becomes a finding.\n"},
    {"explain", "explain [FILE|-|TEXT|CODE]", "explain an error message or a log",
     "If the log is from this machine, the cause is checked too. Given a finding's\n"
     "code, such as library-off-path, prints its page.\n"},
    {"run", "run -- COMMAND...", "run a program or pip; explain a failure",
     "Input, output, signals and the exit status pass through. Findings go to\nstandard error.\n"},
    {"advise", "advise REQUIREMENT...", "say which versions run here",
     "Installs nothing. With -o, writes the versions as a requirements file. Needs no\n"
     "network for {projects} alone.\n"},
    {"preview", "preview REQUIREMENT...", "check what a plain pip install would do",
     "The installer downloads wheels into a temporary directory. Nothing is built or\n"
     "installed.\n"},
    {"list", "list", "show GPUs, driver, toolkits and frameworks", ""},
    {"env", "env [TARGET...]", "compare terminal, desktop, IDEs and notebooks",
     "Shows which Python each one starts, whether the targets load there, and the\n"
     "line that decides it. Asks your shell for its environment variables.\n"},
    {"tree", "tree TARGET...", "show which libraries load, and from where",
     "With -v, the C library and Python's own modules are shown too.\n"},
    {"why", "why LIBRARY [TARGET...]", "show each place tried for one library", ""},
    {"snapshot", "snapshot [TARGET...]", "save the answer and the machine as JSON",
     "It holds no secrets and no source text.\n"},
    {"diff", "diff A B [TARGET...]", "say why it works in one and not the other",
     "Each side is a snapshot, an environment or an image.\n"},
    {"fleet", "fleet [TARGET...]", "check many nodes, grouped by their answer", "Nothing is left on the nodes.\n"},
};

static void add_option(struct buffer *text, const struct option *option, bool with_commands)
{
    const char *usage =
        text_format(text->arena, "%s %s", text_replace(text->arena, option->names, " ", ", "), option->value);
    buffer_format(text, "  %-24s%s%s%s\n", usage,
                  with_commands && option->commands ? text_replace(text->arena, option->commands, " ", ", ") : "",
                  with_commands && option->commands ? ": " : "",
                  text_replace(text->arena, option->summary, "\n", text_format(text->arena, "\n%26s", "")));
}

const char *help_text(struct arena *arena, const char *command)
{
    struct buffer text = {.arena = arena};
    if (!command)
        buffer_format(&text,
                      "whyload says why a Python package will not import or use the GPU, and fixes it.\n\n"
                      "Start with the module that fails:  whyload %s\n\nMain commands:\n",
                      list_text(arena, "example:check"));
    for (size_t i = 0; i < countof(commands); i++) {
        if (!command)
            buffer_format(&text, "%s  %-27s %s\n", i == MAIN_COMMANDS ? "\nMore commands:\n" : "", commands[i].usage,
                          commands[i].summary);
        else if (text_eq(command, commands[i].name))
            buffer_format(&text, "whyload %s\n    %s\n%s%s", commands[i].usage, commands[i].summary,
                          *commands[i].detail ? "\n" : "", commands[i].detail);
    }
    buffer_format(&text, "\nOptions:\n");
    for (const struct option *option = all_options; option->names; option++)
        if (!command || !option->commands || text_among(command, option->commands))
            add_option(&text, option, !command);
    buffer_format(&text, "\nExit status: 0 no error, 1 errors found, 2 wrong usage or nothing checked.\n");
    const char *projects = text_list(arena, frameworks_projects(arena), SIZE_MAX);
    return text_replace(arena, buffer_text(&text), "{projects}", text_replace(arena, projects, " and ", " or "));
}
