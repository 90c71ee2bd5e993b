/* The commands of a batch file that set environment variables, change the directory, or start Python. */
#include "launch/batch.h"

#include "host/registry.h"

static bool is_guess(const char *text)
{
    return text_has(text, BATCH_GUESS);
}

/* What surely leads PATH decides which Python a bare name starts, whatever follows it. */
static void assign(struct batch *b, const char *name, const char *marked, enum odds reach)
{
    struct shell_reader *shell = &b->shell;
    const char *value =
        reach >= ODDS_LIKELY ? text_replace(shell->arena, marked, BATCH_GUESS, "") : shell_value(shell, name).text;
    if (text_eq(text_lower(shell->arena, name), "path")) {
        const char *known = text_copy(shell->arena, (struct str){marked, strcspn(marked, BATCH_GUESS)});
        const char *old =
            shell->front && text_starts(marked + (*marked == *BATCH_GUESS), shell->front) ? shell->front : NULL;
        shell->front = reach == ODDS_SURE && *known ? known : old;
    }
    shell->statement = text_format(shell->arena, "set %s=...", name);
    shell_assign(shell, name, (struct expansion){value && *value ? value : NULL, is_guess(marked)}, true,
                 reach == ODDS_SURE ? RUNS_YES : RUNS_MAYBE);
}

static void set(struct batch *b, const char *text, enum odds reach)
{
    struct arena *arena = b->shell.arena;
    bool computed = *text == '/' && text[1];
    text += computed ? 2 + strspn(text + 2, " \t") : 0;
    struct str value = str_of(text);
    if (*text == '"')
        value = strrchr(text, '"') > text ? (struct str){text + 1, (size_t)(strrchr(text, '"') - text - 1)}
                                          : str_drop(value, 1);
    if (!str_has(value, "="))
        return;
    const char *name = text_copy(arena, str_cut(&value, '='));
    if (!is_guess(name)) {
        assign(b, name, computed ? BATCH_GUESS : text_copy(arena, value), reach);
        return;
    }
    /* As where a loop sets the variables that a file lists. */
    assign(b, "PATH", BATCH_GUESS, ODDS_UNLIKELY);
    assign(b, "PYTHONPATH", BATCH_GUESS, ODDS_UNLIKELY);
}

static void change_directory(struct batch *b, const char *text, enum odds reach)
{
    struct launch *launch = b->shell.launch;
    const char *lower = text_lower(b->shell.arena, text);
    const char *directory = batch_plain(b->shell.arena, text + (text_starts(lower, "/d") ? 2 : 0));
    directory = text_copy(b->shell.arena, str_trim(str_of(directory)));
    if (!*directory)
        return;
    bool unknown = is_guess(text) || reach != ODDS_SURE;
    launch->guessed = unknown || (launch->guessed && *fs_path(b->shell.fs, directory) != '/');
    if (reach >= ODDS_LIKELY && fs_is_directory(b->shell.fs, launch_path(launch, directory)))
        launch->cwd = fs_real(b->shell.fs, launch_path(launch, directory));
}

static const char *with_extension(struct batch *b, const char *path)
{
    static const char *const extensions[] = {"", ".exe", ".bat", ".cmd"};
    for (size_t i = !strchr(path_name(path), '.'); i < countof(extensions) && shell_spend(&b->shell, 1); i++) {
        const char *whole = text_format(b->shell.arena, "%s%s", path, extensions[i]);
        if (fs_is_file(b->shell.fs, whole))
            return fs_real_directory(b->shell.fs, whole);
    }
    return NULL;
}

/* cmd looks in the working directory first. Sets `*sure` to false where an unknown part of PATH could come earlier. */
static const char *find_program(struct batch *b, const char *name, bool *sure)
{
    struct fs *fs = b->shell.fs;
    const char *found = with_extension(b, launch_path(b->shell.launch, name));
    if (found || strchr(fs_path(fs, name), '/'))
        return found;
    struct expansion path = shell_value(&b->shell, "PATH");
    names directories = fs_path_list(fs, path.text), known = fs_path_list(fs, b->shell.front);
    vec_each (directory, directories)
        if ((found = with_extension(b, path_join(fs->arena, launch_path(b->shell.launch, *directory), name)))) {
            *sure &= !path.unknown || names_has(&known, *directory);
            return found;
        }
    *sure &= !path.unknown;
    return NULL;
}

static void activate(struct batch *b, const char *variable, const char *prefix, const char *directories,
                     enum odds reach)
{
    struct arena *arena = b->shell.arena;
    struct buffer path = {.arena = arena};
    names below = names_words(arena, directories);
    vec_each (directory, below)
        buffer_format(&path, "%s;", fs_spelt(b->shell.fs, path_tidy(arena, path_join(arena, prefix, *directory))));
    batch_expand(b, str_of("%PATH%"), &path);
    assign(b, variable, fs_spelt(b->shell.fs, prefix), reach);
    assign(b, "PATH", buffer_text(&path), reach);
}

/* `root` is conda's own directory, or NULL. */
static void activate_conda(struct batch *b, const char *root, const char *name, enum odds reach)
{
    struct arena *arena = b->shell.arena;
    const char *home = launch_home(&b->shell.launch->request), *plain = batch_plain(arena, name);
    names places = strpbrk(plain, "/\\") ? names_of(arena, launch_path(b->shell.launch, plain)) : (names){0};
    if (root)
        vec_push(arena, &places, text_eq(plain, "base") ? root : text_format(arena, "%s/envs/%s", root, plain));
    if (home)
        vec_push(arena, &places, text_format(arena, "%s/.conda/envs/%s", home, plain));
    vec_each (prefix, places)
        if (!is_guess(name) && fs_is_directory(b->shell.fs, path_join(arena, *prefix, "conda-meta"))) {
            activate(b, "CONDA_PREFIX", fs_real(b->shell.fs, *prefix),
                     ". Library/mingw-w64/bin Library/usr/bin Library/bin Scripts bin", reach);
            return;
        }
    assign(b, "PATH", BATCH_GUESS, ODDS_UNLIKELY);
}

/* The scripts that activate an environment ask programs where they are, so they are modelled and not read. */
static bool follow_activation(struct batch *b, const char *name, const char *path, names words, enum odds reach)
{
    struct arena *arena = b->shell.arena;
    const char *prefix = path ? path_directory(arena, path_directory(arena, path)) : NULL;
    bool by_conda = text_among(name, "conda mamba micromamba");
    if (!text_eq(by_conda && words.len > 1 ? words.items[1] : name, "activate"))
        return by_conda && (words.len < 2 || !text_among(words.items[1], "run install"));
    words = names_after(words, 1 + (size_t)by_conda);
    if (!by_conda && prefix && fs_is_file(b->shell.fs, path_join(arena, prefix, "pyvenv.cfg")))
        activate(b, "VIRTUAL_ENV", prefix, "Scripts", reach);
    else
        activate_conda(b, prefix, words.len ? words.items[0] : "base", reach);
    return true;
}

/* `py`, with its choice of a version taken out of `*arguments`. NULL if that cannot be told. */
static const char *follow_py(struct batch *b, names *arguments)
{
    struct fs *fs = b->shell.fs;
    const char *first = arguments->len ? arguments->items[0] : "", *active = shell_value(&b->shell, "VIRTUAL_ENV").text;
    bool chooses = *first == '-' && is_digit(first[1]);
    *arguments = names_after(*arguments, chooses);
    if (!chooses && active)
        return launch_python_in(fs, active);
    names registered = fs->source->here ? registry_pythons(fs->arena, chooses ? first + 1 : NULL) : (names){0};
    return registered.len ? fs_path(fs, registered.items[0]) : NULL;
}

/* A command of an environment, such as a web framework's, goes on to run the script that it is given. */
static bool skip_to_script(names *arguments)
{
    while (arguments->len && !text_ends(arguments->items[0], ".py"))
        *arguments = names_after(*arguments, 1);
    return arguments->len;
}

static void start_program(struct batch *b, const char *name, const char *path, bool sure, names words, enum odds reach)
{
    struct shell_reader *shell = &b->shell;
    struct launch *launch = shell->launch, before = *launch;
    const char *program = batch_plain(shell->arena, words.items[0]);
    for (size_t i = 1; i < words.len; i++) {
        launch->guessed |= is_guess(words.items[i]);
        vec_push(shell->arena, &launch->arguments, batch_plain(shell->arena, words.items[i]));
    }
    bool is_python = text_starts(name, "python"), starts = is_python || text_eq(name, "py");
    if (names_has(&launch->arguments, "install") &&
        (starts || text_among(name, "pip pip3 uv conda mamba micromamba"))) {
        *launch = before;
        shell_note_mishap(shell, MISHAP_INSTALLS, NULL, RUNS_YES);
        return;
    }
    /* pythonw is the same interpreter with no console. */
    if (path && text_eq(name, "pythonw"))
        path = launch_python_in(shell->fs, path_directory(shell->arena, path));
    if (is_python)
        launch->python = path ? path : strpbrk(program, "/\\") ? launch_path(launch, program) : program;
    else if (starts)
        launch->python = follow_py(b, &launch->arguments);
    else if ((starts =
                  !text_among(name, "echo title copy move del type notepad") && skip_to_script(&launch->arguments)))
        launch->python =
            text_eq(name, "uv") ? launch_python_in(shell->fs, launch_path(launch, ".venv"))
            : path && text_eq(path_name(path_directory(shell->arena, path)), "Scripts")
                ? launch_python_in(shell->fs, path_directory(shell->arena, path_directory(shell->arena, path)))
                : NULL;
    if (starts && reach >= ODDS_LIKELY && (launch->python || is_python || text_among(name, "py uv poetry pixi conda")))
        shell_note_step(shell, sure && launch->python ? RUNS_YES : RUNS_MAYBE, name);
    *launch = before;
}

/* The program's name in lower case, with no directory and no extension. */
static const char *command_name(struct batch *b, const char *word)
{
    struct arena *arena = b->shell.arena;
    const char *name = text_lower(arena, path_name(fs_path(b->shell.fs, batch_plain(arena, word))));
    bool extended = text_ends(name, ".exe") || launch_is_batch(arena, name);
    return text_copy(arena, (struct str){name, strlen(name) - (extended ? strlen(".exe") : 0)});
}

/* Without `call`, a batch file does not come back. */
static void run_program(struct batch *b, names words, bool returns, enum odds reach)
{
    struct shell_reader *shell = &b->shell;
    bool sure = !is_guess(words.items[0]);
    const char *name = command_name(b, words.items[0]),
               *path = find_program(b, batch_plain(shell->arena, words.items[0]), &sure);
    shell->statement = text_format(shell->arena, "%s ...", name);
    b->succeeded = text_among(name, "find findstr") ? ODDS_UNLIKELY : ODDS_LIKELY;
    if (follow_activation(b, name, path, words, sure ? reach : reach < ODDS_LIKELY ? reach : ODDS_LIKELY))
        return;
    if (!path || !launch_is_batch(shell->arena, path)) {
        start_program(b, name, path, sure, words, reach);
        if (!sure && launch_is_batch(shell->arena, batch_plain(shell->arena, words.items[0])))
            assign(b, "PATH", BATCH_GUESS, ODDS_UNLIKELY);
    } else if (reach >= ODDS_LIKELY) {
        batch_call(b, path, fs_text(shell->fs, path), NULL, names_after(words, 1));
        if (!returns)
            batch_goto(b, "eof", reach);
    } else {
        assign(b, "PATH", BATCH_GUESS, ODDS_UNLIKELY);
    }
}

/* `start` takes a title in quotes and switches, and `cmd` only switches. What they run changes nothing here. */
static void run_apart(struct batch *b, const char *name, names words, enum odds reach)
{
    struct launch before = *b->shell.launch;
    bool titled = text_eq(name, "cmd");
    for (words = names_after(words, 1); words.len && (*words.items[0] == '/' || (!titled && *words.items[0] == '"'));
         words = names_after(words, 1)) {
        titled |= *words.items[0] == '"';
        if (text_eq(name, "start") && text_eq(text_lower(b->shell.arena, words.items[0]), "/d") && words.len > 1) {
            words = names_after(words, 1);
            change_directory(b, words.items[0], reach);
        }
    }
    const char *text = names_join(b->shell.arena, words, " ");
    if (text_eq(name, "cmd") && words.len == 1 && *text == '"')
        text = text_copy(b->shell.arena, str_take(str_of(text + 1), strlen(text + 1) - text_ends(text + 1, "\"")));
    if (words.len && reach >= ODDS_LIKELY)
        batch_call(b, b->frame->path, str_of(text), NULL, (names){0});
    b->ended = false;
    *b->shell.launch = before;
}

static void call(struct batch *b, names words, enum odds reach)
{
    if (*words.items[0] != ':')
        run_program(b, words, true, reach);
    else if (reach >= ODDS_LIKELY)
        batch_call(b, b->frame->path, b->frame->text, words.items[0] + 1, names_after(words, 1));
}

static void begin_scope(struct batch *b, const char *options)
{
    vec_push(b->shell.arena, &b->frame->scopes, {b->shell.launch->environment, b->shell.launch->cwd, b->delayed});
    b->delayed = text_has(options, "enabledelayed") || (b->delayed && !text_has(options, "disabledelayed"));
}

enum odds batch_command(struct batch *b, const char *text, enum odds reach)
{
    struct arena *arena = b->shell.arena;
    text += strspn(text, " \t");
    names words = batch_words(arena, text);
    size_t len = strcspn(text, " \t=/:(");
    len = text_starts(text_lower(arena, text), "cd.") || text_starts(text_lower(arena, text), "cd\\") ? 2 : len;
    const char *name = text_lower(arena, text_copy(arena, (struct str){text, len})), *rest = text + len;
    rest += strspn(rest, " \t");
    if (!words.len || text_starts(name, "echo") || text_among(name, "title color cls pause chcp timeout mode"))
        return ODDS_LIKELY;
    if (text_eq(name, "set")) {
        set(b, rest, reach);
    } else if (text_eq(name, "path") && *rest) {
        assign(b, "PATH", rest + (*rest == '='), reach);
    } else if (text_among(name, "cd chdir pushd")) {
        if (*name == 'p' && reach >= ODDS_LIKELY)
            vec_push(arena, &b->pushed, b->shell.launch->cwd);
        change_directory(b, rest, reach);
    } else if (text_eq(name, "popd") && b->pushed.len && reach >= ODDS_LIKELY) {
        b->shell.launch->cwd = b->pushed.items[--b->pushed.len];
    } else if (text_eq(name, "goto") && *rest) {
        batch_goto(b, batch_words(arena, rest).items[0], reach);
    } else if (text_eq(name, "exit")) {
        b->ended = reach >= ODDS_LIKELY && !text_starts(text_lower(arena, rest), "/b");
        batch_goto(b, "eof", reach);
    } else if (text_eq(name, "setlocal") && reach >= ODDS_LIKELY) {
        begin_scope(b, text_lower(arena, rest));
    } else if (text_eq(name, "endlocal") && reach >= ODDS_LIKELY) {
        batch_end_scope(b);
    } else if (text_eq(name, "shift") && reach >= ODDS_LIKELY) {
        b->frame->arguments = names_after(b->frame->arguments, 1);
    } else if (text_among(name, "start cmd cmd.exe")) {
        run_apart(b, command_name(b, name), words, reach);
    } else {
        bool calls = text_eq(name, "call") && *rest;
        if (calls)
            call(b, batch_words(arena, rest), reach);
        else
            run_program(b, words, false, reach);
        return b->succeeded;
    }
    return ODDS_SURE;
}
