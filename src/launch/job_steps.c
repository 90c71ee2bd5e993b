/* What is recorded of a job script: each Python that it starts, the lines that fail, and the files that it makes. */
#include "launch/privacy.h"
#include "launch/shell.h"

/* A sweep starts one script many times, with environment variables that seldom bear on loading. */
enum { STEP_LIMIT = 64, SWEEP_LIMIT = 8 };

enum likeness { UNLIKE, ALIKE, SAME };

static bool same_text(const char *a, const char *b)
{
    return a == b || text_eq(a, b);
}

/* All that decides what is imported, apart from the environment variables. */
static const char *work_of(struct arena *arena, const struct launch *step)
{
    struct python_work work = launch_work(step->arguments);
    struct buffer text = {.arena = arena};
    buffer_format(&text, "%s\n%s\n%s", step->python ? step->python : "", step->cwd ? step->cwd : "",
                  work.word ? work.word : "");
    vec_each (word, work.rest)
        if (text_ends(*word, ".py"))
            buffer_format(&text, "\n%s", *word);
    return buffer_text(&text);
}

static enum likeness compare_variables(struct shell_reader *shell, const struct environment *older,
                                       const struct environment *newer)
{
    enum likeness likeness = SAME;
    const struct environment *sides[] = {older, newer};
    for (size_t i = 0; i < countof(sides); i++) {
        for (const struct environment *each = sides[i]; each; each = each->earlier) {
            if (!each->file || (each->unexported && each->value))
                continue;
            if (!shell_spend(shell, 1))
                return UNLIKE;
            if (same_text(environment_get(older, each->name), environment_get(newer, each->name)))
                continue;
            if (variable_may_be_shown(each->name))
                return UNLIKE;
            likeness = ALIKE;
        }
    }
    return likeness;
}

static bool repeats_a_step(struct shell_reader *shell, const struct launch *step)
{
    const char *work = work_of(shell->arena, step);
    size_t alike = 0;
    vec_each (known, step->job->steps) {
        if (known->place.line != step->place.line || !text_eq(known->place.file, step->place.file) ||
            !known->step_rule != !step->step_rule || !text_eq(work_of(shell->arena, known), work))
            continue;
        enum likeness likeness = compare_variables(shell, known->environment, step->environment);
        alike += likeness == ALIKE;
        if (likeness == SAME || alike == SWEEP_LIMIT)
            return true;
    }
    return false;
}

static void add_mishap(struct arena *arena, struct launch *launch, struct mishap mishap)
{
    struct mishap *kept = arena_new(arena, struct mishap);
    *kept = mishap;
    kept->earlier = launch->mishaps;
    launch->mishaps = kept;
}

static void note_staged_entries(struct shell_reader *shell, struct launch *step, const char *variable, int kind)
{
    names entries = environment_entries(shell->arena, environment_find(step->environment, variable));
    const struct environment *writer = NULL;
    vec_each (entry, entries)
        writer = writer || !shell_spend(shell, 1) ? writer : job_writer_of(step, *entry);
    if (writer)
        add_mishap(shell->arena, step, (struct mishap){kind, variable, *writer});
}

/* Each of these options does what an environment variable would. */
static void take_python_options(struct launch *step)
{
    struct python_work work = launch_work(step->arguments);
    names ignored = names_words(step->request.fs->arena,
                                work.ignores_variables ? "PYTHONPATH PYTHONHOME PYTHONNOUSERSITE PYTHONSAFEPATH" : "");
    vec_each (name, ignored)
        step->environment = environment_set(step->request.fs->arena, step->environment, *name, NULL);
    if (work.no_user_site)
        launch_set(step, "PYTHONNOUSERSITE", "1", NULL, 0);
    if (work.safe_path)
        launch_set(step, "PYTHONSAFEPATH", "1", NULL, 0);
}

/* Asking Python for its version is no work. */
void shell_note_step(struct shell_reader *shell, enum reach starts, const char *program)
{
    struct launch step = *shell->launch;
    struct job *job = step.job;
    const char *first = step.arguments.len ? step.arguments.items[0] : "";
    struct python_work work = launch_work(step.arguments);
    bool installs = work.is_module
                        ? text_among(work.word, "pip venv virtualenv ensurepip uv")
                        : text_matches(path_name(first), "pip") || text_matches(path_name(first), "pip[23]*");
    if (starts == RUNS_YES && (installs || text_among(first, "-V -VV --version")))
        return;
    bool is_staged = step.python && strchr(step.python, '/') && !fs_exists(shell->fs, step.python) &&
                     job_writer_of(&step, step.python);
    bool followed = starts == RUNS_YES && !is_staged;
    step.place = (struct environment){
        .file = shell->file, .line = shell->line, .statement = text_format(shell->arena, "%s ...", path_name(program))};
    step.python_source = text_format(shell->arena, "%s:%zu", fs_spelt(shell->fs, shell->file), shell->line);
    step.unfollowed = followed ? NULL : program;
    step.python = followed ? step.python : NULL;
    step.guessed |= shell_value(shell, "PWD").unknown;
    take_python_options(&step);
    if (job->unchecked.file || repeats_a_step(shell, &step))
        return;
    note_staged_entries(shell, &step, "LD_LIBRARY_PATH", MISHAP_STAGES_LIBRARIES);
    note_staged_entries(shell, &step, "PYTHONPATH", MISHAP_STAGES_MODULES);
    if (job->steps.len == STEP_LIMIT)
        job->unchecked = step.place;
    else
        vec_push(shell->arena, &job->steps, step);
}

void shell_note_mishap(struct shell_reader *shell, int kind, const char *subject, enum reach reach)
{
    if (shell->launch->job && shell->seeks_python && reach == RUNS_YES)
        add_mishap(shell->arena, shell->launch,
                   (struct mishap){kind,
                                   subject,
                                   {.file = shell->file, .statement = shell->statement, .line = shell->line},
                                   shell->stops_at_error && !shell->tested});
}

const char *launch_path(const struct launch *launch, const char *path)
{
    struct fs *fs = launch->request.fs;
    const char *whole = path_join(fs->arena, launch->cwd ? launch->cwd : fs->cwd, fs_path(fs, path));
    return fs_exists(fs, whole) ? whole : path_tidy(fs->arena, whole);
}

/* The value of one of `options`, or else `otherwise`. */
static const char *option_value(names words, const char *options, const char *otherwise)
{
    for (size_t i = 1; i < words.len; i++) {
        struct str value = str_of(words.items[i]), name = str_cut(&value, '=');
        if (str_among(name, options))
            return value.len ? value.ptr : i + 1 < words.len ? words.items[i + 1] : otherwise;
    }
    return otherwise;
}

static const char *last_operand(names words)
{
    while (words.len > 1 && *vec_last(words) == '-')
        words.len--;
    return vec_last(words);
}

static const char *destination_of(names words)
{
    const char *name = path_name(words.items[0]), *second = words.len > 1 ? words.items[1] : "";
    if (text_eq(name, "tar"))
        return text_matches(second, "*x*") || names_has(&words, "-x") || names_has(&words, "-xf")
                   ? option_value(words, "-C --directory", ".")
                   : NULL;
    if (list_has("unpackers", str_of(name)))
        return option_value(words, "-d -C -P -O -o -B --target --prefix", ".");
    if (list_has("copiers", str_of(name)) || names_has(&words, "venv"))
        return option_value(words, "-t --target-directory", last_operand(words));
    return names_has(&words, "install") ? option_value(words, "-t --target --prefix", NULL) : NULL;
}

void shell_note_writing(struct shell_reader *shell, names command)
{
    const char *destination = command.len ? destination_of(command) : NULL;
    if (destination)
        shell->launch->written =
            environment_add(shell->arena, shell->launch->written,
                            (struct environment){
                                .name = path_tidy(shell->arena, launch_path(shell->launch, destination)),
                                .file = shell->file,
                                .statement = shell->statement,
                                .line = shell->line,
                            });
}

/* What exists already far below the place that is written to, such as below the working directory, is taken to stay. */
const struct environment *job_writer_of(const struct launch *step, const char *path)
{
    struct fs *fs = step->request.fs;
    path = path_tidy(fs->arena, launch_path(step, path));
    bool exists = fs_exists(fs, path);
    for (const struct environment *each = step->written; each; each = each->earlier)
        if (text_eq(path, each->name) || (!exists && path_below(path, each->name)) ||
            (!fs_is_directory(fs, each->name) && text_eq(path, path_directory(fs->arena, each->name))))
            return each;
    return NULL;
}
