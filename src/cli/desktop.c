/* For a person with no habit of terminals: choosing among Pythons, and the whole journey after a double-click. */
#include "base/quote.h"
#include "cli/cli.h"
#include "host/change.h"
#include "host/window.h"
#include "report/text.h"

#include <stdlib.h>

#define REPORT_NAME "whyload-report.txt"

static const char *ask_for_python(struct cli *c, names pythons)
{
    struct printer talk = c->printer;
    talk.stream = stderr;
    print_wrapped(&talk, PLAIN, 0, 0, "There is more than one Python here:");
    for (size_t i = 0; i < pythons.len; i++) {
        print_text(&talk, PLAIN, "  %zu  %s", i + 1, spelt(&talk, pythons.items[i]));
        print_line(&talk);
    }
    for (;;) {
        print_raw(&talk, "Which one does your program use? [1] ");
        const char *answer = os_read_answer(c->arena);
        size_t number = *answer ? strtoul(answer, NULL, 10) : 1;
        if (number && number <= pythons.len)
            return pythons.items[number - 1];
    }
}

void cli_choose_python(struct cli *c)
{
    struct engine *e = &c->engine;
    struct fs *fs = e->machine->fs;
    names pythons = engine_python_choices(e, c->options.request), others = {0};
    if (pythons.len < 2)
        return;
    if (os_input_is_terminal() && (os_errors_go_to_terminal() || os_has_own_window()) && !c->options.yes &&
        !c->options.json) {
        e->choice.python = fs_spelt(fs, ask_for_python(c, pythons));
        return;
    }
    for (size_t i = 1; i < pythons.len; i++)
        vec_push(c->arena, &others, fs_spelt(fs, pythons.items[i]));
    engine_notice(e, "using %s; there is also %s. Choose with --python", fs_spelt(fs, pythons.items[0]),
                  text_list(c->arena, others, 4));
}

/* A script or a wrapper starts it by its full path, and its user still types `whyload`. */
const char *cli_own_name(const struct cli *c)
{
    struct fs *fs = c->engine.here;
    const char *name = c->started_as, *own = os_own_program(c->arena);
    if (!name || !own || (!fs->windows && (text_eq(name, "whyload") || (*name == '/' && text_ends(name, "/whyload")))))
        return NULL;
    const char *on_path = find_program(fs, environment_fold(c->arena, c->engine.own), "whyload"),
               *below = path_below(own, fs->cwd);
    if (on_path && fs_find(fs, on_path, NULL) == fs_find(fs, own, NULL))
        return NULL;
    if (fs->windows)
        name = below && !strchr(below, ':') ? text_format(c->arena, ".\\%s", text_replace(c->arena, below, "/", "\\"))
                                            : fs_spelt(fs, own);
    return quote_word(c->arena, fs->windows ? SHELL_CMD : SHELL_POSIX, name);
}

const char *cli_window_target(struct cli *c)
{
    struct fs *fs = c->engine.here;
    const char *program = os_own_program(c->arena), *home = launch_home(&c->engine.launch.request);
    const char *directories[] = {fs->cwd, program ? path_directory(c->arena, program) : fs->cwd};
    for (size_t i = 0; i < countof(directories); i++)
        if (launch_pythons_near(fs, directories[i], home, true).len ||
            launch_has_start_script(&c->engine.launch.request, directories[i]))
            return i ? fs_spelt(fs, directories[i]) : ".";
    return NULL;
}

static const char *report_of(struct cli *c, verdict_list verdicts)
{
    verdict_list shown = {0};
    vec_each (verdict, verdicts)
        if (verdict->diagnosis)
            vec_push(c->arena, &shown, verdict_for_public(*verdict));
    return shown.len ? markdown_text(&c->printer, shown) : "";
}

/* The application may lie where its user cannot write. */
static void save_report(struct cli *c, const char *text)
{
    const char *directories[] = {c->engine.here->cwd, launch_home(&c->engine.launch.request)}, *problem = NULL;
    for (size_t i = 0; i < countof(directories) && directories[i]; i++) {
        const char *path = path_join(c->arena, directories[i], REPORT_NAME);
        if ((problem = os_write(c->arena, path, str_of(text))))
            continue;
        print_line(&c->printer);
        print_wrapped(&c->printer, PLAIN, 0, 0, "To ask for help, attach this report:");
        print_command(&c->printer, 2, spelt(&c->printer, path));
        return;
    }
    print_problem(c->arena, "cannot save the report: %s", problem);
}

/* Who double-clicks has a problem, so the imports are tried for real even where the files show none. */
enum status command_window(struct cli *c)
{
    verdict_list before = {0}, after = {0};
    print_raw(&c->printer, "Checking. This changes nothing.\n\n");
    if (!engine_check(&c->engine, c->options.request, &before) || !before.len)
        return cli_refuse(c, c->engine.problem);
    const char *report = report_of(c, before);
    enum status status = cli_status(c, before);
    if (c->options.choice.root || !before.items[0].python) {
        report_verdicts(&c->printer, before);
    } else {
        text_outcomes(&c->printer, before);
        text_context(&c->printer, before.items, NULL);
        print_raw(&c->printer, "\nTrying the imports, and looking for a fix. Nothing changes until you agree.\n\n");
        status = cli_fix(c, &after);
    }
    if (after.len)
        report = text_format(c->arena, "%s\n---\n\nAfter `whyload fix`, with real imports:\n\n%s", report,
                             report_of(c, after));
    save_report(c, report);
    return status;
}

void cli_keep_window_open(struct cli *c)
{
    print_raw(&c->printer, "\nPress Enter to close this window.\n");
    os_read_answer(c->arena);
}
