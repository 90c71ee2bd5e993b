/* Processes that are running, through /proc, and the environment modules that are loaded. */
#include "launch/launcher.h"

enum { SHOWN_LIMIT = 8 };

static names split_at_nuls(struct fs *fs, const char *pid, const char *name)
{
    names parts = {0};
    for (struct str rest = fs_text(fs, text_format(fs->arena, "/proc/%s/%s", pid, name)); rest.len;)
        vec_push(fs->arena, &parts, text_copy(fs->arena, str_cut(&rest, '\0')));
    return parts;
}

const char *launch_process(struct launch *launch, const char *pid)
{
    struct fs *fs = launch->request.fs;
    const char *directory = path_join(fs->arena, "/proc", pid);
    if (pid[strspn(pid, "0123456789")] || !fs_is_directory(fs, directory))
        return "there is no such process";
    struct buffer room = {.arena = fs->arena};
    struct str text;
    if (fs_read(fs, path_join(fs->arena, directory, "environ"), &room, &text))
        return "the process belongs to another user, so its environment variables cannot be read";
    names command = split_at_nuls(fs, pid, "cmdline");
    launch->environment = environment_assign(fs->arena, NULL, split_at_nuls(fs, pid, "environ"));
    launch->cwd = fs_link_target(fs, path_join(fs->arena, directory, "cwd"));
    if (command.len && *command.items[0] == '/' && text_starts(path_name(command.items[0]), "python")) {
        launch->python = command.items[0];
        launch->python_source = directory;
    }
    return NULL;
}

static const char *kind_of(struct fs *fs, names command)
{
    static const char *const marks[][2] = {{"ipykernel", "Jupyter kernel"},
                                           {"jupyter-lab", "JupyterLab"},
                                           {"jupyter-notebook", "Jupyter"},
                                           {"pycharm", "PyCharm"},
                                           {"liclipse", "LiClipse"},
                                           {"eclipse", "Eclipse"},
                                           {"spyder", "Spyder"},
                                           {"extensionhost", "VS Code"}};
    for (size_t i = 0; i < command.len && i < 6; i++) {
        const char *word = text_lower(fs->arena, path_name(command.items[i]));
        if (!i && text_among(word, "code codium cursor"))
            return "VS Code";
        for (size_t mark = 0; mark < countof(marks); mark++)
            if (text_has(word, marks[mark][0]) &&
                (!i || text_matches(path_name(command.items[0]), "[pjn][yao][tvd][hae]*")))
                return marks[mark][1];
    }
    return NULL;
}

names launch_running(const struct launch_request *request)
{
    struct fs *fs = request->fs;
    names found = {0}, pids = fs_list(fs, "/proc");
    struct map seen = {0};
    vec_each (pid, pids) {
        struct file *directory = is_digit(**pid) ? fs_find(fs, path_join(fs->arena, "/proc", *pid), NULL) : NULL;
        if (!directory || (fs->source->here && fs_status(fs, directory)->owner != os_user()))
            continue;
        names command = split_at_nuls(fs, *pid, "cmdline");
        const char *kind = kind_of(fs, command);
        if (kind && found.len < SHOWN_LIMIT &&
            map_add(fs->arena, &seen, text_format(fs->arena, "%s %s", kind, command.items[0])))
            vec_push(fs->arena, &found, text_format(fs->arena, "pid:%s %s", *pid, kind));
    }
    return found;
}

/* Module files mostly build their paths from a root, so any directory above the entry counts, the longest first. */
const char *launch_module_of(struct fs *fs, const struct environment *environment, const char *entry)
{
    const char *loaded = environment_nonempty(environment, "LOADEDMODULES"),
               *paths = environment_nonempty(environment, "_LMFILES_");
    if (!loaded || *entry != '/')
        return NULL;
    names modules = names_split(fs->arena, loaded, ":"), files = names_split(fs->arena, paths ? paths : "", ":");
    const char *directory = entry;
    for (int up = 0; up < 4 && strchr(directory + 1, '/'); up++, directory = path_directory(fs->arena, directory))
        for (size_t i = 0; i < modules.len; i++)
            if ((i < files.len && str_has(fs_text(fs, files.items[i]), directory)) ||
                text_ends(directory, text_format(fs->arena, "/%s", modules.items[i])))
                return modules.items[i];
    return NULL;
}
