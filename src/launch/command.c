/* A launcher's command, followed through the programs that wrap Python. */
#include "launch/shell.h"

/* With a blank in its path, an installer starts it through sh. */
const char *launch_script_python(struct fs *fs, const char *path)
{
    struct file *file = fs_find(fs, path, NULL);
    struct str rest = file && !fs_map(fs, file) ? str_take(file->mapping, 4096) : (struct str){0},
               line = str_trim(str_cut(&rest, '\n'));
    if (!str_starts(line, "#!"))
        return NULL;
    line = str_trim(str_drop(line, 2));
    struct str program = str_cut(&line, ' ');
    if (str_starts(rest, "'''exec' ")) {
        rest = str_after(rest, " ");
        program = str_cut(&rest, '\n');
        bool beside = str_starts(program, "\"$(dirname");
        program = beside ? str_after(program, ")\"/") : program;
        char quote = str_starts(program, "'") || str_starts(program, "\"") ? *program.ptr : ' ';
        program = str_drop(program, quote != ' ');
        program = str_cut(&program, quote);
        if (beside)
            program = str_of(path_join(fs->arena, file->parent->path, text_copy(fs->arena, program)));
    } else if (str_ends(program, "/env")) {
        program = str_starts(line, "-S ") ? str_trim(str_drop(line, 3)) : line;
        program = str_cut(&program, ' ');
    }
    const char *python = text_copy(fs->arena, program);
    return text_starts(path_name(python), "python") ? python : NULL;
}

static enum reach starts(struct shell_reader *shell, const char *python, names arguments)
{
    shell->launch->python = python;
    shell->launch->arguments = arguments;
    struct expansion path = shell_value(shell, "PATH");
    bool leads = shell->front && text_starts(path.text, shell->front) &&
                 fs_is_file(shell->fs, path_join(shell->arena, shell->front, python));
    return strchr(python, '/') || !path.unknown || leads ? RUNS_YES : RUNS_MAYBE;
}

static enum reach follow_env(struct shell_reader *shell, names words)
{
    for (; words.len && (strchr(words.items[0], '=') || *words.items[0] == '-'); words = names_after(words, 1)) {
        struct str value = str_of(words.items[0]), name = str_cut(&value, '=');
        shell->statement = NULL;
        if (str_among(name, "-i - --ignore-environment")) {
            shell->launch->environment = NULL;
        } else if (str_is(name, "-u") && words.len > 1) {
            words = names_after(words, 1);
            shell_assign(shell, words.items[0], (struct expansion){NULL, false}, false, RUNS_YES);
        } else if (!str_starts(name, "-")) {
            const char *text = text_copy(shell->arena, value);
            shell_assign(shell, text_copy(shell->arena, name), (struct expansion){text, text_has(text, "$(...)")}, true,
                         RUNS_YES);
        } else if (!str_is(name, "--")) {
            return RUNS_MAYBE;
        }
    }
    return shell_follow(shell, words);
}

/* Takes the options before a wrapped command, and gives the value of the last that is among `wanted`. */
static const char *take_options(struct arena *arena, names *words, const char *wanted, const char *valued)
{
    const char *found = NULL;
    while (words->len && *words->items[0] == '-') {
        struct str value = str_of(words->items[0]), name = str_cut(&value, '=');
        bool apart = !value.len && words->len > 1 && (str_among(name, wanted) || str_among(name, valued));
        if (str_among(name, wanted))
            found = apart ? words->items[1] : text_copy(arena, value);
        *words = names_after(*words, 1 + (size_t)apart);
    }
    return found;
}

static enum reach follow_conda(struct shell_reader *shell, const char *program, names words)
{
    names again = words;
    const char *root = take_options(shell->arena, &again, "-r --root-prefix", "-n --name -p --prefix --cwd"),
               *name = take_options(shell->arena, &words, "-n --name -p --prefix", "--cwd -r --root-prefix");
    if (root || (strchr(program, '/') && !text_ends(program, "micromamba")))
        shell_assign(shell, "CONDA_EXE",
                     (struct expansion){root ? path_join(shell->arena, root, "bin/conda") : program, false}, true,
                     RUNS_YES);
    shell_activate(shell, name ? name : "base", RUNS_YES);
    return shell_follow(shell, words);
}

/* uv, like pixi and Poetry, may keep an environment anywhere, so only the usual place is trusted. */
static enum reach follow_uv(struct shell_reader *shell, names words)
{
    const char *project = take_options(shell->arena, &words, "--project --directory", "--with --extra --group");
    const char *here = shell->launch->cwd ? shell->launch->cwd : shell->fs->cwd;
    const char *python =
        path_join(shell->arena, project ? path_join(shell->arena, here, project) : here, ".venv/bin/python");
    return fs_exists(shell->fs, python) && !shell_value(shell, "UV_PROJECT_ENVIRONMENT").text
               ? starts(shell, python, names_after(words, words.len && text_starts(words.items[0], "python")))
               : RUNS_MAYBE;
}

static enum reach follow_script(struct shell_reader *shell, const char *path, const char *text, names arguments)
{
    struct arguments outer = shell->positional;
    shell->positional = (struct arguments){arguments, false};
    if (text)
        shell_read(shell, path, str_of(text), RUNS_YES);
    else
        shell_source(shell, path, RUNS_YES);
    shell->positional = outer;
    return shell->started;
}

static enum reach follow_shell(struct shell_reader *shell, names words)
{
    bool text = false, login = false;
    for (; words.len && *words.items[0] == '-'; words = names_after(words, 1)) {
        text |= text_matches(words.items[0], "-*c*") && words.items[0][1] != '-';
        login |= text_eq(words.items[0], "--login") || (strpbrk(words.items[0], "li") && words.items[0][1] != '-');
    }
    if (login)
        shell_log_in(shell);
    if (!words.len)
        return RUNS_NO;
    return text ? follow_script(shell, shell->file, words.items[0], names_after(words, 2))
                : follow_script(
                      shell,
                      path_join(shell->arena, shell->launch->cwd ? shell->launch->cwd : shell->fs->cwd, words.items[0]),
                      NULL, names_after(words, 1));
}

const char *shell_program(struct shell_reader *shell, const char *program)
{
    const char *list = shell_value(shell, "PATH").text;
    names directories = strchr(program, '/')
                            ? names_of(shell->arena, shell->launch->cwd ? shell->launch->cwd : shell->fs->cwd)
                            : names_split(shell->arena, list ? list : "", ":");
    vec_each (directory, directories)
        if (shell_spend(shell, 1) && fs_is_file(shell->fs, path_join(shell->arena, *directory, program)))
            return path_join(shell->arena, *directory, program);
    return NULL;
}

/* Such as mpirun or timeout: it has options of its own, and passes the variables on. */
static enum reach follow_wrapper(struct shell_reader *shell, names words)
{
    for (; words.len && shell_spend(shell, 1); words = names_after(words, 1))
        if (text_starts(path_name(words.items[0]), "python") ||
            (*words.items[0] != '-' && shell_program(shell, words.items[0])))
            return shell_follow(shell, words);
    return RUNS_NO;
}

static enum reach follow(struct shell_reader *shell, names command)
{
    const char *program = command.items[0], *name = path_name(program);
    bool runs = command.len > 1 && text_eq(command.items[1], "run");
    if (text_starts(name, "python"))
        return starts(shell, program, names_after(command, 1));
    if (text_eq(name, "env") || strchr(program, '='))
        return follow_env(shell, names_after(command, !strchr(program, '=')));
    if (text_among(name, "exec command nohup time"))
        return shell_follow(shell, names_after(command, 1));
    if (text_eq(name, "srun"))
        return shell_follow_srun(shell, names_after(command, 1));
    if (list_has("wrappers", str_of(name)))
        return follow_wrapper(shell, names_after(command, 1));
    if (text_among(name, "apptainer singularity") && command.len > 2 && text_eq(command.items[1], "exec")) {
        shell->launch->arguments = names_after(command, 1);
        return RUNS_MAYBE;
    }
    if (runs && text_among(name, "conda mamba micromamba"))
        return follow_conda(shell, program, names_after(command, 2));
    if (runs)
        return text_eq(name, "uv") ? follow_uv(shell, names_after(command, 2)) : RUNS_MAYBE;
    if (text_among(name, "sh bash dash zsh"))
        return follow_shell(shell, names_after(command, 1));
    const char *path = shell_program(shell, program), *python = path ? launch_script_python(shell->fs, path) : NULL;
    if (python) {
        names arguments = names_of(shell->arena, path);
        names_extend(shell->arena, &arguments, names_after(command, 1));
        return starts(shell, python, arguments);
    }
    struct file *file = path && strchr(program, '/') ? fs_find(shell->fs, path, NULL) : NULL;
    struct str start = file && !fs_map(shell->fs, file) ? str_take(file->mapping, 128) : (struct str){0},
               line = str_cut(&start, '\n');
    return str_starts(line, "#!") && (str_has(line, "bash") || str_has(line, "/sh") || str_has(line, "zsh"))
               ? follow_script(shell, path, NULL, names_after(command, 1))
               : RUNS_NO;
}

enum reach shell_follow(struct shell_reader *shell, names command)
{
    const struct environment *before = shell->launch->environment;
    if (!command.len || shell->depth > SHELL_DEPTH_LIMIT || !shell_spend(shell, command.len))
        return RUNS_NO;
    shell->depth++;
    enum reach reach = follow(shell, command);
    shell->depth--;
    shell->launch->environment = reach ? shell->launch->environment : before;
    return reach;
}

void launch_follow(struct launch *launch, names command, const char *file)
{
    struct fs *fs = launch->request.fs;
    struct shell_reader shell = {.launch = launch, .fs = fs, .arena = fs->arena, .seeks_python = true, .file = file};
    launch->python_source = file;
    if (!command.len || shell_follow(&shell, command) == RUNS_YES)
        return;
    launch->python = NULL;
    launch->unfollowed = text_copy(fs->arena, (struct str){command.items[0], strcspn(command.items[0], "=")});
    launch_unknown(launch, file, 0, text_format(fs->arena, "%s ...", launch->unfollowed));
}

struct python_work launch_work(names arguments)
{
    struct python_work work = {0};
    for (; arguments.len && *arguments.items[0] == '-' && arguments.items[0][1];
         arguments = names_after(arguments, 1)) {
        const char *option = arguments.items[0], *last = option + 1;
        for (; *last && strchr("bBdEiIOPqsSuvx", *last); last++) {
            work.ignores_variables |= *last == 'E' || *last == 'I';
            work.no_user_site |= *last == 's' || *last == 'I';
            work.safe_path |= *last == 'P' || *last == 'I';
        }
        const char *value = !*last ? NULL : last[1] ? last + 1 : arguments.len > 1 ? arguments.items[1] : NULL;
        arguments = names_after(arguments, *last && *last != '-' && !last[1]);
        if (*last == 'c' || *last == 'm') {
            work.word = value;
            work.rest = names_after(arguments, 1);
            work.is_text = value && *last == 'c';
            work.is_module = *last == 'm';
            return work;
        }
    }
    if (arguments.len && *arguments.items[0] != '-') {
        work.word = arguments.items[0];
        work.rest = names_after(arguments, 1);
    }
    return work;
}
