/* A job script, by the rules of sbatch(1) and srun(1). */
#include "launch/shell.h"

/* Those whose value may be the next word. */
#define VALUED_OPTIONS                                                                                             \
    "-A -B -C -D -G -J -M -N -S -T -W -a -b -c -d -e -i -m -n -o -p -q -r -t -w -x --account --array --chdir "     \
    "--constraint --cpu-bind --cpus-per-gpu --cpus-per-task --distribution --error --exclude --export --gpu-bind " \
    "--gpus --gpus-per-node --gpus-per-task --gres --hint --input --job-name --jobid --mem --mem-per-cpu "         \
    "--mem-per-gpu --mpi --nodelist --nodes --ntasks --ntasks-per-node --output --partition --qos --time --wait"

struct option {
    struct str name;
    const char *value;
};

static struct option take_option(names *words)
{
    const char *word = words->items[0];
    size_t len = word[1] == '-' ? strcspn(word, "=") : word[1] ? 2 : 1;
    struct option option = {{word, len}, word + len + (word[len] == '=')};
    *words = names_after(*words, 1);
    if (!word[len] && words->len && str_among(option.name, VALUED_OPTIONS)) {
        option.value = words->items[0];
        *words = names_after(*words, 1);
    }
    return option;
}

bool launch_is_job(struct fs *fs, const char *path)
{
    struct file *file = fs_find(fs, path, NULL);
    if (file && (launch_is_application(fs, path) || launch_is_batch(fs->arena, path)))
        return true;
    if (!file || text_ends(path, ".py") || fs_map(fs, file) || launch_script_python(fs, path))
        return false;
    struct str start = str_take(file->mapping, 4096), rest = start, first = str_trim(str_cut(&rest, '\n'));
    return text_ends(path, ".sbatch") || text_ends(path, ".slurm") || text_ends(path, ".sh") ||
           str_has(start, "\n#SBATCH") ||
           (strpbrk(path, "/.") && str_starts(first, "#!") && (str_has(first, "bash") || str_has(first, "/sh")));
}

static void take_directive(struct launch *launch, struct option option, struct environment place)
{
    struct arena *arena = launch->request.fs->arena;
    struct job *job = launch->job;
    if (str_is(option.name, "--export")) {
        job->export_rule = place;
        job->export_rule.value = option.value;
        job->export_rule.statement = text_among(option.value, "NONE NIL")
                                         ? text_format(arena, "#SBATCH --export=%s", option.value)
                                         : "#SBATCH --export=...";
    } else if (str_among(option.name, "-D --chdir")) {
        launch->cwd = path_join(arena, launch->cwd, option.value);
    } else if (str_among(option.name, "-G --gpus --gpus-per-node --gpus-per-task") ||
               (str_is(option.name, "--gres") && text_starts(option.value, "gpu"))) {
        struct str rest = str_of(option.value), kind = str_cut(&rest, ':');
        kind = str_is(kind, "gpu") ? str_cut(&rest, ':') : kind;
        job->gpu_type = kind.len && (rest.len || !is_digit(*kind.ptr)) ? text_copy(arena, kind) : NULL;
    }
}

/* They end at the first command, and nothing in them is expanded. */
static void read_directives(struct launch *launch, const char *path, struct str rest)
{
    struct arena *arena = launch->request.fs->arena;
    size_t number = 1;
    for (struct str line; str_line(&rest, &line) && (!str_trim(line).len || str_starts(str_trim(line), "#"));
         number++) {
        struct str options = str_starts(line, "#SBATCH") ? str_drop(line, strlen("#SBATCH")) : str_of("");
        const char *bare = text_replace(arena, text_copy(arena, str_cut(&options, '#')), "\"", "");
        launch->job->for_slurm |= str_starts(line, "#SBATCH");
        for (names words = names_words(arena, text_replace(arena, bare, "'", "")); words.len;)
            take_directive(launch, take_option(&words), (struct environment){.file = path, .line = number});
    }
}

static bool exports_all(struct arena *arena, const char *rule)
{
    names items = names_split(arena, rule ? text_lower(arena, rule) : "all", ",");
    return names_has(&items, "all");
}

/* Adds what a list such as A,B=1 names to the launch, taking values from `from`. */
static void export_listed(struct launch *launch, const struct environment *from, const struct environment *rule)
{
    struct arena *arena = launch->request.fs->arena;
    names items = names_split(arena, rule->value ? rule->value : "", ",");
    vec_each (item, items) {
        struct str value = str_of(*item);
        const char *name = text_copy(arena, str_cut(&value, '='));
        const struct environment *given = environment_find(from, name);
        if (strchr(*item, '='))
            launch_set(launch, name, text_copy(arena, value), rule->file, rule->line);
        else if (given)
            launch->environment = environment_add(arena, launch->environment, *given);
    }
}

/* A profile mostly chooses PATH by asking `id`, and either choice has the same Python. */
static void log_in(struct shell_reader *shell)
{
    shell_log_in(shell);
    if (!shell_value(shell, "LD_LIBRARY_PATH").unknown)
        launch_set(shell->launch, "PATH", shell_value(shell, "PATH").text, NULL, 0);
}

/* Without the submitter's variables, the job gets those of a fresh login. */
static void start_job(struct shell_reader *shell, const char *submitted_in)
{
    struct launch *launch = shell->launch;
    struct environment *rule = &launch->job->export_rule;
    const struct environment *given = launch->environment;
    const char *forced = environment_nonempty(given, "SBATCH_EXPORT");
    if (forced)
        *rule = (struct environment){.value = forced, .statement = "SBATCH_EXPORT=..."};
    if (!exports_all(shell->arena, rule->value)) {
        launch->environment = NULL;
        launch_start_session(launch, USUAL_PATH);
        launch_set(launch, "BASH_VERSION", "set", NULL, 0);
        log_in(shell);
    }
    export_listed(launch, given, rule);
    if (rule->value)
        launch->environment = environment_add(shell->arena, launch->environment,
                                              (struct environment){"SLURM_EXPORT_ENV", rule->value, .file = rule->file,
                                                                   .statement = rule->statement, .line = rule->line});
    launch_set(launch, "SLURM_SUBMIT_DIR", submitted_in, NULL, 0);
    /* Slurm sets these to the GPUs that it grants. */
    names granted = list_of(shell->arena, "granted");
    vec_each (name, granted)
        launch->environment = environment_set(shell->arena, launch->environment, *name, NULL);
}

const char *launch_job(struct launch *launch, const char *given)
{
    struct fs *fs = launch->request.fs;
    const char *path = fs_absolute(fs, given);
    if (fs_is_directory(fs, path))
        return launch_application(launch,
                                  fs_is_directory(fs, path_tidy(fs->arena, path)) ? path_tidy(fs->arena, path) : path);
    if (launch_is_batch(fs->arena, path))
        return launch_batch(launch, fs_real(fs, path));
    struct str text = fs_text(fs, path), rest = text, first = str_cut(&rest, '\n');
    struct shell_reader shell = {.launch = launch, .fs = fs, .arena = fs->arena, .file = path};
    if (!text.len)
        return "the file is empty, too large, or cannot be read";
    if (memchr(text.ptr, 0, text.len))
        return "the file holds NUL bytes; if it was saved as UTF-16, save it as UTF-8";
    if (str_has(text, "\r\n"))
        return "the file has Windows line ends (CRLF), which sbatch and the shell refuse; save it with Unix line ends";
    launch->job = arena_new(fs->arena, struct job);
    launch->cwd = fs->cwd;
    launch->environment = environment_assign(fs->arena, launch->request.current, launch->request.assignments);
    read_directives(launch, path, text);
    if (launch->job->for_slurm || text_ends(path, ".sbatch") || text_ends(path, ".slurm"))
        start_job(&shell, fs->cwd);
    shell_assign(&shell, "BASH_VERSION", (struct expansion){"set", false}, false, RUNS_YES);
    shell_assign(&shell, "PWD", (struct expansion){launch->cwd, false}, true, RUNS_YES);
    if (str_starts(first, "#!") && (str_has(first, " -l") || str_has(first, " --login")))
        log_in(&shell);
    shell.stops_at_error = str_starts(first, "#!") && str_has(first, " -e");
    shell.seeks_python = true;
    shell.positional.unknown = true;
    shell_read(&shell, path, text, RUNS_YES);
    if (!shell_spend(&shell, 0))
        return "the script is too long or too deeply nested for whyload to read";
    if (launch->job->steps.len)
        *launch = launch->job->steps.items[0];
    return NULL;
}

/* A step gets only what the rule exports, and its program is looked for with that. */
enum reach shell_follow_srun(struct shell_reader *shell, names words)
{
    struct launch *launch = shell->launch;
    const struct environment *before = launch->environment, *stated = shell_find(shell, "SLURM_EXPORT_ENV");
    struct environment rule = stated && !stated->unexported ? *stated : (struct environment){0};
    while (words.len && *words.items[0] == '-') {
        struct option option = take_option(&words);
        if (str_is(option.name, "--export"))
            rule = (struct environment){NULL, option.value, .file = shell->file, .statement = "srun --export=...",
                                        .line = shell->line};
        else if (str_among(option.name, "-D --chdir"))
            launch->cwd = path_join(shell->arena, launch->cwd ? launch->cwd : shell->fs->cwd, option.value);
        else if (str_starts(option.name, "--container-"))
            return RUNS_MAYBE;
    }
    if (words.len && !exports_all(shell->arena, rule.value) && !rule.unknown) {
        launch->before_step = before;
        launch->step_rule = environment_add(shell->arena, NULL, rule);
        launch->environment = NULL;
    }
    export_listed(launch, before, &rule);
    /* What it would meet once that is fixed is checked too. */
    if (launch->step_rule && words.len && !strchr(words.items[0], '/') && !shell_value(shell, "PATH").text) {
        launch->environment = before;
        shell_note_mishap(shell, MISHAP_NO_PATH, words.items[0], RUNS_YES);
    }
    return shell_follow(shell, words);
}
