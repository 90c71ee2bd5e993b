/* `module load` in a job script. Modulefiles are programs in Lua or Tcl, so the site's own program is asked. */
#include "host/program.h"
#include "launch/shell.h"

enum { ANSWER_SECONDS = 30, STEPS_IN_CALL = SHELL_STEP_LIMIT / 100 };

/* What a script has set can name a program only if that is the administrator's. */
static const char *named_program(struct shell_reader *shell, const char *variable)
{
    const char *own = environment_nonempty(shell->launch->request.current, variable),
               *set = shell_value(shell, variable).text;
    struct file *file = set && !own ? fs_find(shell->fs, set, NULL) : NULL;
    bool trusted = file && !fs_status(shell->fs, file)->owner &&
                   (text_eq(path_name(set), "lmod") || text_starts(path_name(set), "modulecmd"));
    return own && fs_is_file(shell->fs, own) ? own : trusted ? set : NULL;
}

static const char *module_program(struct shell_reader *shell)
{
    struct fs *fs = shell->fs;
    const char *named = named_program(shell, "LMOD_CMD"),
               *home = environment_nonempty(shell->launch->request.current, "MODULESHOME");
    named = named ? named : named_program(shell, "MODULES_CMD");
    names found = named ? names_of(shell->arena, named) : (names){0};
    if (home && !named) {
        found = fs_glob(fs, home, "libexec/lmod");
        names_extend(shell->arena, &found, fs_glob(fs, home, "*/modulecmd*"));
    }
    names usual = list_of(shell->arena, "module-programs");
    vec_each (pattern, usual)
        names_extend(shell->arena, &found, found.len ? (names){0} : fs_glob(fs, "/", *pattern));
    return found.len && fs->source->here ? found.items[0] : NULL;
}

bool shell_sets_modules_up(struct shell_reader *shell, const char *path)
{
    return shell->launch->job && list_matches(shell->arena, "module-set-up", path) &&
           environment_nonempty(shell->launch->request.current, "MODULEPATH") && module_program(shell);
}

/* The script does not get to choose the code that the module program runs with. */
static names variables_for(struct shell_reader *shell)
{
    const struct environment *own = shell->launch->request.current, *given = shell->launch->environment,
                             *search = environment_find(given, "MODULEPATH");
    for (const struct environment *each = given; each && shell_spend(shell, 1); each = each->earlier)
        if (each->file && list_matches(shell->arena, "not-for-modules", each->name))
            given = environment_set(shell->arena, given, each->name, environment_get(own, each->name));
    if (!search || search->unknown)
        given = environment_set(shell->arena, given, "MODULEPATH", environment_get(own, "MODULEPATH"));
    return environment_list(shell->arena, given);
}

/* What the answer sets is put down to the script's line. A value that was unknown has not become known. */
static void take_answer(struct shell_reader *shell, struct str answer, enum reach reach)
{
    struct launch heard = {.request = shell->launch->request};
    struct shell_reader reader = {.launch = &heard, .fs = shell->fs, .arena = shell->arena};
    struct map seen = {0};
    shell_read(&reader, "", answer, RUNS_YES);
    for (const struct environment *each = heard.environment; each; each = each->earlier)
        if (map_add(shell->arena, &seen, each->name) && !each->unknown)
            shell_assign(shell, each->name, (struct expansion){each->value, shell_value(shell, each->name).unknown},
                         each->value != NULL, reach);
    /* A module may have the shell run code of its own, as those for conda do. */
    if (str_has(answer, "source ") || str_has(answer, "\n. ") || str_has(answer, "conda"))
        shell->has_conda = true;
    for (struct str line; str_line(&answer, &line);)
        if (str_starts(line, "source ") || str_starts(line, ". ") || str_starts(line, "conda activate"))
            shell_read(shell, shell->file, line, reach);
}

bool shell_ask_modules(struct shell_reader *shell, names words, enum reach reach)
{
    struct job *job = shell->launch->job;
    const char *program = job && !job->module_program_hangs ? module_program(shell) : NULL;
    struct arguments given = shell_arguments(shell, words, 1);
    if (!program || given.unknown || !shell_spend(shell, STEPS_IN_CALL))
        return false;
    const char *verb = "";
    vec_each (word, given.words)
        verb = !*verb && **word != '-' ? *word : verb;
    bool changes = list_has("module-changes", str_of(verb)), brief = text_eq(words.items[0], "ml");
    if (!changes && (!brief || list_has("module-others", str_of(verb))))
        return true;
    struct program call = {.environment = variables_for(shell),
                           .directory = shell->launch->cwd,
                           .streams = STREAMS_ANSWER,
                           .seconds = ANSWER_SECONDS};
    if (text_ends(program, ".tcl"))
        vec_push(shell->arena, &call.arguments, "tclsh");
    vec_push(shell->arena, &call.arguments, program);
    names_extend(shell->arena, &call.arguments, names_words(shell->arena, changes ? "sh" : "sh load"));
    names_extend(shell->arena, &call.arguments, given.words);
    struct ending ending = os_run(shell->arena, &call);
    job->module_program_hangs = ending.timed_out;
    if (ending.problem || ending.timed_out || ending.signal || ending.status > 1)
        return false;
    if (ending.status || str_has(ending.output, "test 0 = 1"))
        shell_note_mishap(shell, MISHAP_MODULE,
                          names_join(shell->arena, names_after(given.words, changes && given.words.len > 1), " "),
                          reach);
    take_answer(shell, ending.output, reach);
    return true;
}
