/* The commands in a startup file that set variables or decide which lines run. */
#include "launch/shell.h"

void shell_assign(struct shell_reader *shell, const char *name, struct expansion value, bool exports, enum reach reach)
{
    const struct environment *old = shell_find(shell, name);
    shell->settings++;
    shell->launch->environment = environment_add(
        shell->arena, shell->launch->environment,
        (struct environment){.name = name,
                             .value = value.text,
                             .file = shell->file,
                             .statement = shell->statement,
                             .line = shell->line,
                             .unknown = value.unknown || reach != RUNS_YES,
                             .unexported =
                                 !exports && (!value.text || (!shell->exports_all && (!old || old->unexported)))});
}

struct expansion shell_value(struct shell_reader *shell, const char *name)
{
    const struct environment *found = shell_find(shell, name);
    return found ? (struct expansion){found->value, found->unknown} : (struct expansion){NULL, false};
}

static size_t assigned_name(const char *word)
{
    size_t len = 0;
    while (is_name_char(word[len]))
        len++;
    return word[len] == '=' || text_starts(word + len, "+=") ? len : 0;
}

const char *shell_shown_command(struct shell_reader *shell, names words)
{
    const char *name = words.items[0];
    size_t count = text_among(name, "module ml spack conda mamba micromamba") ? 3
                   : text_among(name, "source . eval")                        ? 2
                                                                              : 1;
    names shown = {0};
    for (size_t i = 0; i < words.len && i < count && !strchr(shell_shown_word(shell, words.items[i]), '='); i++)
        vec_push(shell->arena, &shown, shell_shown_word(shell, words.items[i]));
    if (shown.len < words.len)
        vec_push(shell->arena, &shown, "...");
    return names_join(shell->arena, shown, " ");
}

static void assign_word(struct shell_reader *shell, const char *word, bool exports, enum reach reach)
{
    if (!shell_spend(shell, 1))
        return;
    size_t len = assigned_name(word);
    const char *name = len ? text_copy(shell->arena, (struct str){word, len}) : word;
    struct expansion old = shell_value(shell, name),
                     value = len ? shell_expand(shell, str_of(strchr(word, '=') + 1)) : old;
    if (len && word[len] == '+')
        value = (struct expansion){text_format(shell->arena, "%s%s", old.text ? old.text : "", value.text),
                                   old.unknown || value.unknown};
    const struct environment *before = shell_find(shell, name);
    if (!len && before && before->value) {
        struct environment exported = *before;
        exported.unexported &= !exports;
        shell->settings++;
        shell->launch->environment = environment_add(shell->arena, shell->launch->environment, exported);
    } else if (value.text || exports) {
        /* Its line may set other variables too, which are no business of a report's. */
        shell->statement = text_format(shell->arena, "%s%s", exports ? "export " : "", shell_shown_word(shell, word));
        shell_assign(shell, name, value, exports, reach);
    }
}

static enum reach truth(bool holds)
{
    return holds ? RUNS_YES : RUNS_NO;
}

static enum reach test_words(struct shell_reader *shell, const char **words, size_t count)
{
    if (count > 1 && text_eq(words[0], "!"))
        return RUNS_YES - test_words(shell, words + 1, count - 1);
    if (!count || count > 3)
        return RUNS_MAYBE;
    struct expansion first = shell_expand(shell, str_of(words[0])),
                     last = shell_expand(shell, str_of(words[count - 1]));
    if (first.unknown || last.unknown)
        return RUNS_MAYBE;
    if (count == 3) {
        enum reach same = text_among(words[1], "= == !=") ? shell_matches(shell, first.text, last.text) : RUNS_MAYBE;
        return *words[1] == '!' ? RUNS_YES - same : same;
    }
    if (count == 1 || text_among(first.text, "-n -z"))
        return truth(!*last.text == (count == 2 && text_eq(first.text, "-z")));
    if (text_among(first.text, "-f -d"))
        return truth(*last.text && (text_eq(first.text, "-f") ? fs_is_file : fs_is_directory)(shell->fs, last.text));
    return text_among(first.text, "-e -r -s -x") ? truth(*last.text && fs_exists(shell->fs, last.text)) : RUNS_MAYBE;
}

static enum reach test(struct shell_reader *shell, names words)
{
    enum reach any = RUNS_NO, all = RUNS_YES;
    size_t count = words.len - (*words.items[0] == '[');
    for (size_t start = 1, i = 1; i <= count && count < 64; i++) {
        if (i < count && !text_among(words.items[i], "-a -o"))
            continue;
        enum reach one = test_words(shell, words.items + start, i - start);
        all = one < all ? one : all;
        if (i == count || text_eq(words.items[i], "-o")) {
            any = all > any ? all : any;
            all = RUNS_YES;
        }
        start = i + 1;
    }
    return count && count < 64 ? any : RUNS_MAYBE;
}

static void forget(struct shell_reader *shell, const char *name, bool exports)
{
    shell_assign(shell, name, (struct expansion){shell_value(shell, name).text, true}, exports, RUNS_MAYBE);
}

void shell_forget_paths(struct shell_reader *shell)
{
    shell->has_conda = true;
    shell->front = NULL;
    forget(shell, "LD_LIBRARY_PATH", true);
    forget(shell, "PATH", true);
}

static const char *from_here(struct shell_reader *shell, const char *path)
{
    const char *directory = shell->launch->cwd ? shell->launch->cwd : shell_value(shell, "HOME").text;
    return path_join(shell->arena, directory ? directory : "/", path);
}

/* A venv's script asks programs where it is, and people add lines of their own to it. */
static void activate_venv(struct shell_reader *shell, const char *script, const char *prefix, enum reach reach)
{
    struct expansion path = shell_value(shell, "PATH");
    const char *file = shell->file, *statement = shell->statement;
    size_t line = shell->line;
    shell_source(shell, script, reach);
    path.text = text_format(shell->arena, "%s/bin:%s", prefix, path.text ? path.text : "");
    shell->file = file;
    shell->line = line;
    shell->statement = statement;
    shell_assign(shell, "VIRTUAL_ENV", (struct expansion){prefix, false}, true, reach);
    shell_assign(shell, "PATH", path, true, reach);
    shell->front = reach == RUNS_YES ? path_join(shell->arena, prefix, "bin") : NULL;
}

static void source(struct shell_reader *shell, names words, enum reach reach)
{
    struct expansion given = shell_expand(shell, str_of(words.items[1]));
    struct arguments outer = shell->positional;
    const char *path = from_here(shell, given.text),
               *prefix = path_directory(shell->arena, path_directory(shell->arena, path));
    bool activates = text_eq(path_name(path), "activate");
    if (text_has(words.items[1], "completion") || text_has(path, "completion") || text_ends(path, "/nvm.sh") ||
        text_has(path, "oh-my-") || shell_sets_modules_up(shell, path))
        return;
    shell->has_conda |= text_has(path, "conda.sh") || text_has(path, "mamba.sh");
    if (!given.unknown && strchr(given.text, '/') && !fs_exists(shell->fs, path) && shell->launch->job) {
        if (job_writer_of(shell->launch, path))
            shell_forget_paths(shell);
        else
            shell_note_mishap(shell, MISHAP_SOURCE, path, reach);
        return;
    }
    reach = given.unknown ? RUNS_MAYBE : reach;
    shell->positional = words.len > 2 ? shell_arguments(shell, words, 2) : outer;
    if (text_has(words.items[1], "conda info --base)"))
        shell_conda_found(shell, NULL, reach);
    else if (text_has(path, "$(...)"))
        shell_forget_paths(shell);
    else if (text_ends(path, "/etc/profile.d/conda.sh") ||
             (activates && fs_is_directory(shell->fs, path_join(shell->arena, prefix, "condabin"))))
        shell_assign(
            shell, "CONDA_EXE",
            (struct expansion){
                path_join(shell->arena, activates ? prefix : path_directory(shell->arena, prefix), "bin/conda"), false},
            true, reach);
    else if (activates && fs_is_file(shell->fs, path_join(shell->arena, prefix, "pyvenv.cfg")))
        activate_venv(shell, path, prefix, reach);
    else if (!text_ends(path, "/conda.sh") && (!activates || words.len == 2))
        shell_source(shell, path, reach);
    if (activates && (words.len > 2 || fs_is_directory(shell->fs, path_join(shell->arena, prefix, "condabin"))))
        shell_activate(shell, words.len > 2 ? shell_expand(shell, str_of(words.items[2])).text : "base", reach);
    shell->positional = outer;
}

static void declare(struct shell_reader *shell, names words, enum reach reach)
{
    const char *verb = words.items[0];
    bool exports = text_eq(verb, "export") || (words.len > 1 && text_matches(words.items[1], "-*x*"));
    for (size_t i = 1; i < words.len && shell_spend(shell, 1); i++) {
        const char *word = words.items[i];
        struct expansion plain =
            assigned_name(word) ? (struct expansion){word, false} : shell_expand(shell, str_of(word));
        const char *name = text_copy(shell->arena, (struct str){word, strcspn(word, "+=")});
        if (*word == '-')
            continue;
        if (plain.unknown) {
            shell_forget_paths(shell);
            forget(shell, "PYTHONPATH", true);
        } else if (text_eq(verb, "unset")) {
            shell_assign(shell, word,
                         (struct expansion){reach == RUNS_YES ? NULL : shell_value(shell, word).text, false}, false,
                         reach);
        } else { /* What a local hides is not brought back, so it is unknown from here on. */
            assign_word(shell, plain.text, exports,
                        text_eq(verb, "local") && environment_get(shell->launch->environment, name) ? RUNS_MAYBE
                                                                                                    : reach);
        }
    }
}

/* `read`, `getopts` and their kin give values to the names among their words. */
static void take_input(struct shell_reader *shell, names words)
{
    forget(shell, "REPLY", false);
    forget(shell, "OPTARG", false);
    for (size_t i = 1; i < words.len && shell_spend(shell, 1); i++)
        if (is_name_char(*words.items[i]))
            forget(shell, words.items[i], false);
}

static bool changes_paths(const char *name, const char *second)
{
    if (text_among(name, "module ml spack"))
        return *second && !text_among(second, "list avail spider show");
    return text_eq(name, "eval") && !text_has(second, "dircolors") && !text_has(second, "lesspipe") &&
           !text_has(second, "_setup") && !text_has(second, "pyenv") && !text_has(second, "locale") &&
           !text_has(second, "ssh-agent");
}

/* A job goes on after each Python, with the variables that it had. */
static void run_other(struct shell_reader *shell, names words, struct arguments command, enum reach reach)
{
    if (shell_call(shell, words.items[0], (struct arguments){names_after(command.words, 1), command.unknown}, reach) ||
        !shell->seeks_python)
        return;
    struct launch before = *shell->launch;
    enum reach starts = shell_follow(shell, command.words);
    bool named =
        !shell_arguments(shell, (names){words.items, words.len < 2 ? 1 : 1 + text_eq(words.items[0], "exec"), 0}, 0)
             .unknown;
    if (!before.job) {
        shell->started = starts && (!named || reach != RUNS_YES) ? RUNS_MAYBE : starts;
        return;
    }
    shell->launch->guessed = command.unknown;
    struct str program = str_of(shell_shown_word(shell, words.items[0]));
    if (starts)
        shell_note_step(shell, named ? starts : RUNS_MAYBE, text_copy(shell->arena, str_cut(&program, '=')));
    before.written = shell->launch->written;
    *shell->launch = before;
    shell_note_writing(shell, command.words);
    if (names_has(&command.words, "install") &&
        (starts || text_among(words.items[0], "pip pip3 uv conda mamba micromamba")))
        shell_note_mishap(shell, MISHAP_INSTALLS, NULL, RUNS_YES);
}

/* A job script is no interactive shell, so it does not inherit conda's function. */
static void activate_conda(struct shell_reader *shell, names words, enum reach reach)
{
    const char *name = words.items[0], *inherited = text_format(shell->arena, "BASH_FUNC_%s%%%%", name);
    if (shell->launch->job && shell->seeks_python && !shell->has_conda && !shell_value(shell, inherited).text &&
        !shell_value(shell, "BASH_ENV").text && !map_get(&shell->functions, str_of(name)))
        shell_note_mishap(shell, MISHAP_CONDA, name, reach);
    else
        shell_activate(shell, words.len > 2 ? shell_expand(shell, str_of(words.items[2])).text : "base", reach);
}

static void set_options(struct shell_reader *shell, names words)
{
    const char *first = words.items[1];
    if (text_matches(first, "[-+]*a*") || text_eq(vec_last(words), "allexport"))
        shell->exports_all = *first == '-';
    if (text_matches(first, "[-+]*e*") || text_eq(vec_last(words), "errexit"))
        shell->stops_at_error = *first == '-';
    shell->positional.unknown |= text_eq(first, "--");
}

static enum reach change_directory(struct shell_reader *shell, struct expansion directory)
{
    struct expansion old = shell_value(shell, "PWD");
    bool unknown = directory.unknown || !directory.text || (old.unknown && *directory.text != '/');
    shell_assign(shell, "OLDPWD", old, false, RUNS_YES);
    if (directory.text && !directory.unknown)
        shell->launch->cwd = path_tidy(shell->arena, from_here(shell, directory.text));
    shell_assign(shell, "PWD", (struct expansion){shell->launch->cwd, unknown}, false, RUNS_YES);
    return RUNS_YES;
}

/* `expanded` is NULL unless the words have been expanded already. */
static enum reach run_command(struct shell_reader *shell, names words, const struct arguments *expanded,
                              enum reach reach);

/* Before a command, they hold for that command alone, and its own words do not see them. */
static enum reach run_with_assignments(struct shell_reader *shell, names words, enum reach reach)
{
    size_t count = 0;
    while (count < words.len && assigned_name(words.items[count]))
        count++;
    names command = names_after(words, count);
    const struct environment *before = shell->launch->environment;
    struct arguments expanded = shell_arguments(shell, command, 0);
    for (size_t i = 0; i < count; i++)
        assign_word(shell, words.items[i], command.len, command.len ? RUNS_YES : reach);
    if (!command.len)
        return RUNS_YES;
    shell->statement = shell_shown_command(shell, command);
    enum reach succeeds = run_command(shell, command, &expanded, reach);
    for (size_t i = 0; i < count && !shell->started && shell_spend(shell, 1); i++) {
        const char *name = text_copy(shell->arena, (struct str){words.items[i], assigned_name(words.items[i])});
        const struct environment *old = environment_find(before, name);
        shell->launch->environment =
            environment_add(shell->arena, shell->launch->environment,
                            old ? *old : (struct environment){.name = name, .unexported = true, .file = shell->file});
    }
    return succeeds;
}

static enum reach run_command(struct shell_reader *shell, names words, const struct arguments *expanded,
                              enum reach reach)
{
    const char *name = words.items[0], *second = words.len > 1 ? words.items[1] : "";
    if (text_starts(name, "__conda_setup=") && text_has(name, "$('")) {
        shell_conda_hook(shell, name, reach);
    } else if (assigned_name(name)) {
        return run_with_assignments(shell, words, reach);
    } else if (text_among(name, "read readarray mapfile getopts") ||
               (text_eq(name, "printf") && text_eq(second, "-v"))) {
        take_input(shell, words);
        return RUNS_MAYBE;
    } else if (text_among(name, "export declare typeset readonly local unset")) {
        declare(shell, words, reach);
    } else if (text_among(name, "[ [[ test")) {
        return text_eq(second, "$?") && text_eq(shell_value(shell, "?").text, "0") ? RUNS_YES : test(shell, words);
    } else if (text_among(name, "source . \\.") && words.len > 1) {
        source(shell, words, reach);
    } else if (text_among(name, "conda mamba micromamba") && text_eq(second, "activate")) {
        activate_conda(shell, words, reach);
    } else if (text_eq(name, "eval") && (text_has(second, "conda shell.") || text_has(second, "mamba shell hook"))) {
        shell_conda_found(shell, second, reach);
    } else if (changes_paths(name, second)) {
        if (!text_among(name, "module ml") || !shell_ask_modules(shell, words, reach))
            shell_forget_paths(shell);
    } else if (text_eq(name, "set") && words.len > 1) {
        set_options(shell, words);
    } else if (text_eq(name, "shift")) {
        shell->positional.unknown = true;
    } else if (text_among(name, "cd pushd") && shell->seeks_python && *second) {
        return change_directory(shell, text_eq(second, "-") ? shell_value(shell, "OLDPWD")
                                                            : shell_expand(shell, str_of(vec_last(words))));
    } else if (text_eq(name, "popd") && shell->seeks_python) {
        return change_directory(shell, shell_value(shell, "OLDPWD"));
    } else {
        run_other(shell, words, expanded ? *expanded : shell_arguments(shell, words, 0), reach);
        return text_among(name, "true : false") ? truth(*name != 'f') : RUNS_MAYBE;
    }
    return RUNS_YES;
}

enum reach shell_command(struct shell_reader *shell, names words, enum reach reach)
{
    return run_command(shell, words, NULL, reach);
}
