#include "launch/launcher.h"

const char *launch_variable(const struct launch_request *request, const char *name)
{
    return environment_nonempty(environment_assign(request->fs->arena, request->current, request->assignments), name);
}

const char *launch_home(const struct launch_request *request)
{
    const char *home = launch_variable(request, "HOME");
    return fs_path(request->fs, home ? home : launch_variable(request, "USERPROFILE"));
}

const char *launch_home_of(struct fs *fs, const char *account)
{
    for (struct str rest = fs_text(fs, "/etc/passwd"), line; str_line(&rest, &line);) {
        struct str fields[6];
        for (size_t i = 0; i < countof(fields); i++)
            fields[i] = str_cut(&line, ':');
        if (fields[5].len && (str_is(fields[0], account) || str_is(fields[2], account)))
            return text_copy(fs->arena, fields[5]);
    }
    return NULL;
}

static const char *launch_current(struct launch *launch, const char *unused)
{
    launch->environment = launch->request.current;
    return NULL;
}

static const char *launch_empty(struct launch *launch, const char *unused)
{
    return NULL;
}

static const char *launch_file(struct launch *launch, const char *path)
{
    struct fs *fs = launch->request.fs;
    launch->environment = environment_assign(fs->arena, launch->request.current, launch->request.assignments);
    if (str_starts(fs_text(fs, path), "\xff\xfe"))
        return "the file is saved as UTF-16; save it as UTF-8";
    return launch_read_assignments(launch, fs_absolute(fs, path), true) ? NULL : "the file cannot be read";
}

static const struct {
    const char *name;
    const char *(*read)(struct launch *launch, const char *argument);
} sources[] = {
    {"current", launch_current}, {"empty", launch_empty}, {"terminal", launch_terminal}, {"desktop", launch_desktop},
    {"cron", launch_cron},       {"sudo", launch_sudo},   {"pid:", launch_process},      {"file:", launch_file},
    {"kernel:", launch_kernel},  {"ide:", launch_ide},    {"systemd:", launch_systemd},  {"slurm:", launch_job},
    {"image", launch_container},
};

bool launch_from(const struct launch_request *request, const char *source, struct launch *launch, const char **problem)
{
    struct arena *arena = request->fs->arena;
    const char *wrong = "there is no such source (see whyload --help)";
    *launch = (struct launch){.source = source, .request = *request};
    for (size_t i = 0; i < countof(sources); i++) {
        const char *name = sources[i].name;
        if (text_ends(name, ":") ? text_starts(source, name) && source[strlen(name)] : text_eq(source, name))
            wrong = sources[i].read(launch, source + strlen(name));
    }
    /* For a source that reads startup files, these two have only said whose files and which shell. */
    bool started = text_among(source, "terminal desktop") || text_starts(source, "ide:");
    vec_each (assignment, request->assignments)
        if (!launch->job && (!started || !text_starts(*assignment, "PATH=")))
            launch->environment = environment_assign(arena, launch->environment, names_of(arena, *assignment));
    if (request->fs->windows)
        launch->environment = environment_fold(arena, launch->environment);
    *problem = !wrong                          ? NULL
               : text_starts(source, "slurm:") ? text_format(arena, "%s: %s", source + strlen("slurm:"), wrong)
                                               : text_format(arena, "--env-from %s: %s", source, wrong);
    return !wrong;
}
