#include "engine/run_installer.h"

#include "base/table.h"
#include "explain/explain.h"
#include "install/wheel_tags.h"

enum { LISTING_SECONDS = 60 };

static const char *program_name(struct arena *arena, const char *word)
{
    const char *name = text_lower(arena, path_name(text_replace(arena, word, "\\", "/")));
    return text_copy(arena, str_take(str_of(name), strcspn(name, ".0123456789")));
}

/* How many words start the installer: one for `pip`, and more for `python -s -m pip`. 0 if it is none. */
static size_t installer_words(struct arena *arena, names command)
{
    size_t at = 0;
    if (text_among(program_name(arena, command.items[0]), "python py")) {
        for (at = 1; at < command.len && !text_eq(command.items[at - 1], "-m"); at++)
            if (*command.items[at] != '-')
                return 0;
    }
    return at < command.len && list_has("installers", str_of(program_name(arena, command.items[at]))) ? at + 1 : 0;
}

bool is_installer_command(struct arena *arena, names command)
{
    size_t start = installer_words(arena, command);
    for (size_t i = start; start && i < command.len && !text_eq(command.items[i], "run"); i++)
        if (list_has("installing", str_of(command.items[i])))
            return true;
    return false;
}

/* The same pip asks the same indexes, so nothing is contacted that the user's command did not contact. */
static const char *wheels_on_offer(struct engine *e, struct program program, const char *wanted)
{
    names command = program.arguments;
    size_t start = installer_words(e->arena, command);
    struct requirement requirement;
    if (!text_eq(program_name(e->arena, command.items[start - 1]), "pip") ||
        !requirement_parse(e->arena, wanted, &requirement))
        return NULL;
    program.arguments = (names){0};
    names_extend(e->arena, &program.arguments, (names){command.items, start, start});
    names_extend(e->arena, &program.arguments, names_words(e->arena, "index versions -vv --retries 0"));
    vec_push(e->arena, &program.arguments, requirement.name);
    for (size_t i = start; i < command.len; i++) {
        struct str value = str_of(command.items[i]), option = str_cut(&value, '=');
        bool takes_value =
            str_among(option, "-i --index-url --extra-index-url -f --find-links --trusted-host --proxy --cert");
        /* A requirements file may name the index, and then the configured one may not be meant to hear of the package.
         */
        if (str_starts(option, "-r") || str_is(option, "--requirement"))
            return NULL;
        if (takes_value || str_among(option, "--no-index --pre --isolated") || str_starts(option, "-i") ||
            str_starts(option, "-f"))
            vec_push(e->arena, &program.arguments, command.items[i]);
        if (takes_value && !value.len && i + 1 < command.len)
            vec_push(e->arena, &program.arguments, command.items[++i]);
    }
    program.streams = STREAMS_CAPTURED;
    program.seconds = LISTING_SECONDS;
    return wheel_tags_describe(e->arena, os_run(e->arena, &program).output, &requirement);
}

static struct explanation read_output(struct engine *e, struct str output, const struct python *python,
                                      const char *wheels)
{
    struct explainer *explainer = explain_start(e->machine);
    explain_know(explainer, "system",
                 e->machine->fs->windows                              ? "windows"
                 : fs_is_directory(e->machine->fs, "/System/Library") ? "macos"
                                                                      : "linux");
    explain_know(explainer, "python", python ? python->series : NULL);
    explain_know(explainer, "wheels", wheels);
    explain_feed(explainer, output);
    return explain_finish(explainer);
}

struct run_outcome run_installer(struct engine *e, struct program program)
{
    program.streams = STREAMS_OVERHEARD;
    struct run_outcome outcome = {.ending = os_run(e->arena, &program)};
    if (!outcome.ending.status || outcome.ending.problem)
        return outcome;
    struct plan plan = {.machine = e->machine, .environment = e->launch.environment};
    const char *first = program.arguments.items[0], *problem;
    const char *pip =
        text_eq(program_name(e->arena, first), "pip") ? find_program(e->machine->fs, plan.environment, first) : NULL;
    /* Outside a virtual environment, the `python` beside a pip may be another than the one that runs it. */
    const char *above = pip ? path_directory(e->arena, path_directory(e->arena, pip)) : NULL;
    if (text_eq(program_name(e->arena, first), "python"))
        plan_open_python(&plan, first, &problem);
    else if (above && fs_exists(e->machine->fs, path_join(e->arena, above, "pyvenv.cfg")))
        plan_open_python(&plan, above, &problem);
    struct explanation log = read_output(e, outcome.ending.output, plan.python, NULL);
    const char *wheels = log.requirement ? wheels_on_offer(e, program, log.requirement) : NULL;
    outcome.verdict.findings =
        wheels ? read_output(e, outcome.ending.output, plan.python, wheels).findings : log.findings;
    return outcome;
}
