/* The environments that a login gives: the desktop, a terminal, cron and sudo. */
#include "launch/shell.h"

const char *launch_shell(const struct launch_request *request)
{
    const char *shell = launch_variable(request, "SHELL"), *home = launch_home(request);
    struct str entry =
        shell || !home ? (struct str){0}
                       : str_after(fs_text(request->fs, "/etc/passwd"), text_format(request->fs->arena, ":%s:", home));
    return shell ? shell : entry.len ? text_copy(request->fs->arena, str_trim(str_cut(&entry, '\n'))) : "/bin/bash";
}

void launch_start_session(struct launch *launch, const char *path)
{
    names kept = names_words(launch->request.fs->arena, "USER LOGNAME LANG");
    launch_set(launch, "HOME", launch_home(&launch->request), NULL, 0);
    launch_set(launch, "PATH", path, NULL, 0);
    vec_each (name, kept)
        launch_set(launch, *name, launch_variable(&launch->request, *name), NULL, 0);
    launch_read_assignments(launch, "/etc/environment", false);
}

static void source_each(struct shell_reader *shell, const char *files, bool first_only)
{
    const char *home = launch_home(&shell->launch->request);
    names each = names_words(shell->arena, files);
    vec_each (file, each) {
        const char *path = **file == '/' ? *file : home ? path_join(shell->arena, home, *file) : NULL;
        if (!path || !fs_is_file(shell->fs, path))
            continue;
        if (!names_has(&shell->files_read, path))
            shell_source(shell, path, RUNS_YES);
        if (first_only)
            return;
    }
}

void shell_log_in(struct shell_reader *shell)
{
    bool seeks = shell->seeks_python;
    const char *file = shell->file;
    shell->seeks_python = false;
    source_each(shell, "/etc/profile", false);
    source_each(shell, ".bash_profile .bash_login .profile", true);
    shell->seeks_python = seeks;
    shell->file = file;
}

void launch_read_environment_d(struct launch *launch)
{
    struct fs *fs = launch->request.fs;
    const char *home = launch_home(&launch->request);
    names files = fs_glob(fs, "/etc/environment.d", "*.conf");
    if (home)
        names_extend(fs->arena, &files, fs_glob(fs, home, ".config/environment.d/*.conf"));
    vec_each (file, files)
        launch_read_assignments(launch, *file, true);
}

static void start_desktop(struct launch *launch)
{
    const char *given = NULL;
    vec_each (assignment, launch->request.assignments)
        given = text_starts(*assignment, "PATH=") ? *assignment + strlen("PATH=") : given;
    launch_start_session(launch, given ? given : USUAL_PATH);
    launch_read_environment_d(launch);
}

static struct shell_reader start_shell(struct launch *launch, bool interactive, const char *marks)
{
    struct fs *fs = launch->request.fs;
    struct shell_reader shell = {.launch = launch, .fs = fs, .arena = fs->arena, .interactive = interactive};
    names each = names_words(fs->arena, marks);
    vec_each (mark, each)
        shell_assign(&shell, *mark, (struct expansion){"set", false}, false, RUNS_YES);
    shell_assign(&shell, "OSTYPE", (struct expansion){fs->macos ? "darwin" : "linux-gnu", false}, false, RUNS_YES);
    return shell;
}

/* Display managers read the profile with a shell that is not interactive, so .bashrc returns at its top. */
const char *launch_desktop(struct launch *launch, const char *unused)
{
    if (launch->request.fs->windows)
        return launch_windows(launch);
    start_desktop(launch);
    struct shell_reader shell = start_shell(launch, false, "BASH BASH_VERSION");
    source_each(&shell, "/etc/profile .profile .xprofile .xsessionrc", false);
    return NULL;
}

/* A terminal on the desktop and one over ssh read different files; what either reads is taken. */
const char *launch_terminal(struct launch *launch, const char *unused)
{
    if (launch->request.fs->windows)
        return launch_windows(launch);
    const char *name = path_name(launch_shell(&launch->request));
    bool zsh = text_has(name, "zsh");
    start_desktop(launch);
    if (!zsh && !text_has(name, "bash") && !text_among(name, "sh dash ash nologin false")) {
        launch_unknown(launch, NULL, 0, text_format(launch->request.fs->arena, "(the startup files of %s)", name));
        return NULL;
    }
    struct shell_reader shell = start_shell(launch, true, zsh ? "PS1 ZSH_VERSION" : "PS1 BASH BASH_VERSION");
    if (zsh) {
        source_each(
            &shell,
            "/etc/profile /etc/zsh/zshenv /etc/zshenv .zshenv /etc/zsh/zprofile /etc/zprofile .zprofile /etc/zsh/zshrc "
            "/etc/zshrc .zshrc .zlogin",
            false);
    } else {
        shell_log_in(&shell);
        source_each(&shell, "/etc/bash.bashrc .bashrc", false);
    }
    return NULL;
}

/* cron expands nothing in its own assignments. */
const char *launch_cron(struct launch *launch, const char *unused)
{
    struct fs *fs = launch->request.fs;
    const char *home = launch_home(&launch->request), *user = launch_variable(&launch->request, "USER");
    user = user ? user : home ? path_name(home) : "root";
    launch_start_session(launch, NULL);
    launch_set(launch, "PATH", "/usr/bin:/bin", NULL, 0);
    if (!launch_read_assignments(launch, path_join(fs->arena, "/var/spool/cron/crontabs", user), false))
        launch_read_assignments(launch, path_join(fs->arena, "/var/spool/cron", user), false);
    return NULL;
}

/* The loader strips LD_* from sudo itself, so not even `sudo -E` keeps them. */
const char *launch_sudo(struct launch *launch, const char *unused)
{
    struct fs *fs = launch->request.fs;
    const char *path = USUAL_PATH;
    for (struct str rest = fs_text(fs, "/etc/sudoers"), line; str_line(&rest, &line);)
        if (str_starts(line, "Defaults") && str_has(line, "secure_path"))
            path = text_replace(fs->arena, text_copy(fs->arena, str_trim(str_after(line, "="))), "\"", "");
    launch_start_session(launch, NULL);
    launch_set(launch, "PATH", path, "/etc/sudoers", 0);
    launch_set(launch, "HOME", "/root", NULL, 0);
    return NULL;
}
