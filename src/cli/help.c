#include "cli/cli.h"

static const struct {
    const char *name, *usage, *summary, *detail;
} commands[] = {
    {"check", "[check] [TARGET...]", "say whether it will load, and if not, why",
     "A target is a module, a package, a script, a notebook, a command, a binary, a\n"
     "wheel, a job script, a .bat file or an application's directory; several load in\n"
     "order into one process. With none, each GPU package is checked. None of your\n"
     "code is run.\n"},
    {"fix", "fix [TARGET...]", "show a fix, ask, apply it and verify it",
     "Needs no root, and edits no binary, system folder or shell file.\n"},
    {"install", "install REQUIREMENT...", "install versions that work on this machine",
     "Takes what pip install takes. Keeps the installed frameworks where it can, tries\n"
     "the imports, asks, installs and verifies. `whyload undo` rolls it back.\n"},
    {"undo", "undo", "take back the last fix", "Puts back what was set aside, and needs no package index.\n"},
    {"test", "test [TARGET...]", "try the real import and the GPU",
     "Changes nothing. A crash or a hang becomes a finding.\n"},
    {"explain", "explain [FILE|-|TEXT|CODE]", "put an error or a log in plain words",
     "Where the log fits this machine, the cause is checked too. Given a finding's\n"
     "code, such as library-off-path, prints its page.\n"},
    {"env", "env [TARGET...]", "compare terminal, desktop, IDEs and kernels",
     "Shows which Python each launcher starts, whether the targets load there, and\n"
     "the line that decides it. Asks your shell for its variables.\n"},
    {"list", "list", "show GPUs, driver, toolkits and frameworks", ""},
    {"advise", "advise REQUIREMENT...", "say which versions run here",
     "Installs nothing. With -o, writes the versions as a requirements file. Needs no\n"
     "network for {projects} alone.\n"},
    {"tree", "tree TARGET...", "show what loads, from where, by which rule",
     "With -v, the C library and Python's own modules are shown too.\n"},
    {"why", "why LIBRARY [TARGET...]", "show each place tried for one library", ""},
    {"preview", "preview REQUIREMENT...", "check before installing",
     "Judges the environment as it would be. Its installer fetches wheels into a\n"
     "scratch folder, and nothing is built or installed.\n"},
    {"snapshot", "snapshot [TARGET...]", "save the answer and the machine as JSON",
     "It holds no secrets and no source text.\n"},
    {"diff", "diff A B [TARGET...]", "say why it loads in one and not the other",
     "Each side is a snapshot, an environment or an image.\n"},
    {"fleet", "fleet [TARGET...]", "check many nodes, grouped by their answer", "Nothing is left on the nodes.\n"},
    {"run", "run -- COMMAND...", "run it, and explain a failure to load",
     "Input, output, signals and the exit status pass through. Findings go to\nstandard error.\n"},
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
                      "whyload says why Python cannot load a native library, and fixes it.\n\n"
                      "Start with the module that fails:  whyload %s\n\nCommands:\n",
                      list_text(arena, "example:check"));
    for (size_t i = 0; i < countof(commands); i++) {
        if (!command)
            buffer_format(&text, "  %-27s %s\n", commands[i].usage, commands[i].summary);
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
