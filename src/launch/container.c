/* The variables that a container starts with. */
#include "host/container/container.h"
#include "base/table.h"
#include "launch/shell.h"

static void set_up(struct launch *launch, const char *name, const char *value, const char *statement)
{
    launch->environment = environment_add(launch->request.fs->arena, launch->environment,
                                          (struct environment){.name = name, .value = value, .statement = statement});
}

/* The engine looks for a bare name on PATH, also where it is a script. */
static enum reach follow_command(struct launch *followed, names entrypoint, names command)
{
    struct fs *fs = followed->request.fs;
    struct shell_reader shell = {.launch = followed,
                                 .fs = fs,
                                 .arena = fs->arena,
                                 .seeks_python = true,
                                 .file = "the image's ENTRYPOINT or CMD"};
    names words = {0};
    names_extend(fs->arena, &words, entrypoint);
    names_extend(fs->arena, &words, command);
    const char *script = words.len && text_ends(words.items[0], ".sh") ? shell_program(&shell, words.items[0]) : NULL;
    if (script)
        words.items[0] = script;
    return shell_follow(&shell, words);
}

/* Where the image's own command starts no Python, the user gives `python3` in its place. */
static void follow_entrypoint(struct launch *launch, const struct container *container)
{
    struct fs *fs = launch->request.fs;
    names entrypoint = container->entrypoint;
    if (entrypoint.len && list_has("plain-entrypoints", str_of(path_name(entrypoint.items[0]))))
        entrypoint.len = 0;
    struct launch own = *launch, plain = *launch;
    enum reach starts = follow_command(&own, entrypoint, container->command);
    launch->python_source = "the image";
    if (starts == RUNS_YES) {
        launch->environment = own.environment;
        launch->python = own.python;
        launch->cwd = own.cwd;
        return;
    }
    if (follow_command(&plain, entrypoint, names_of(fs->arena, "python3")) == RUNS_YES) {
        launch->environment = plain.environment;
        launch->python = text_eq(plain.python, "python3") ? NULL : plain.python;
    } else if (entrypoint.len) {
        struct str script = fs_text(fs, entrypoint.items[0]);
        if (str_starts(script, "#!") && str_has(script, "LD_LIBRARY_PATH"))
            launch_unknown(launch, entrypoint.items[0], launch_line_of(script, "LD_LIBRARY_PATH"), "ENTRYPOINT");
    }
    /* Such as `poetry run`, which has packages of its own. */
    if (starts == RUNS_MAYBE && container->command.len)
        launch->environment =
            environment_add(fs->arena, launch->environment,
                            (struct environment){"PYTHONPATH", environment_get(launch->environment, "PYTHONPATH"),
                                                 .statement = "the image's CMD", .unknown = true});
}

static void start_by_engine(struct launch *launch, const struct container *container)
{
    struct fs *fs = launch->request.fs;
    struct str user = str_of(container->user && *container->user ? container->user : "0");
    const char *home = launch_home_of(fs, text_copy(fs->arena, str_cut(&user, ':')));
    set_up(launch, "PATH", USUAL_PATH, NULL);
    set_up(launch, "HOME", home ? home : "/root", NULL);
    vec_each (variable, container->variables) {
        struct str value = str_of(*variable), name = str_cut(&value, '=');
        set_up(launch, text_copy(fs->arena, name), text_copy(fs->arena, value),
               text_format(fs->arena, "ENV %s", *variable));
    }
    launch->cwd = container->directory && *container->directory ? container->directory : NULL;
    follow_entrypoint(launch, container);
}

static void pass_override(struct launch *launch, const char *variable)
{
    struct arena *arena = launch->request.fs->arena;
    struct str value = str_after(str_of(variable), "ENV_"), name = str_cut(&value, '=');
    const char *path = environment_get(launch->environment, "PATH"), *given = text_copy(arena, value);
    const char *whole = str_is(name, "PREPEND_PATH")      ? text_format(arena, "%s:%s", given, path ? path : "")
                        : str_is(name, "APPEND_PATH")     ? text_format(arena, "%s:%s", path ? path : "", given)
                        : str_is(name, "LD_LIBRARY_PATH") ? text_format(arena, "%s:" APPTAINER_LIBRARIES, given)
                                                          : given;
    set_up(launch, str_among(name, "PREPEND_PATH APPEND_PATH") ? "PATH" : text_copy(arena, name), whole, variable);
}

/* apptainer's internal/pkg/util/env/create.go: the host's variables, then the image's scripts, then the overrides. */
static void start_by_apptainer(struct launch *launch)
{
    struct fs *fs = launch->request.fs;
    struct shell_reader shell = {.launch = launch, .fs = fs, .arena = fs->arena};
    names outside = environment_list(fs->arena, launch->request.outside),
          scripts = fs_glob(fs, "/.singularity.d/env", "*.sh");
    launch->environment = environment_set(fs->arena, launch->request.outside, "LD_LIBRARY_PATH", NULL);
    set_up(launch, "PATH", USUAL_PATH, NULL);
    vec_each (script, scripts)
        shell_source(&shell, *script, RUNS_YES);
    vec_each (variable, outside)
        if (text_starts(*variable, "APPTAINERENV_") || text_starts(*variable, "SINGULARITYENV_"))
            pass_override(launch, *variable);
    const char *list = environment_get(launch->environment, "PATH");
    /* The host's active environment is named in here too, but its directory is not on PATH. */
    names active = names_words(fs->arena, "VIRTUAL_ENV CONDA_PREFIX");
    vec_each (name, active)
        if (environment_nonempty(launch->environment, *name) &&
            !text_has(list, environment_get(launch->environment, *name)))
            set_up(launch, *name, NULL, NULL);
}

const char *launch_container(struct launch *launch, const char *unused)
{
    const struct container *container = launch->request.container;
    if (!container)
        return "this source needs an image; name one with --root";
    if (container->kind == CONTAINER_APPTAINER)
        start_by_apptainer(launch);
    else
        start_by_engine(launch, container);
    if (container->kind == CONTAINER_BARE)
        launch_read_assignments(launch, "/etc/environment", false);
    return NULL;
}
