/* The user's own shell, asked for what its startup files set. */
#include "trial/trial.h"

enum { SHELL_SECONDS = 15 };

/* The shell gives the true values; the files, as read, still say which line set each. */
void trial_ask_shell(struct launch *terminal)
{
    struct arena *arena = terminal->request.fs->arena;
    struct launch bare;
    const char *problem;
    launch_from(&terminal->request, "cron", &bare, &problem);
    const struct environment *start = environment_set(arena, bare.environment, "PATH",
                                                      "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin");
    const char *shell = launch_shell(&terminal->request), *home = launch_home(&terminal->request);
    struct program program = {.arguments = names_of(arena, shell),
                              .environment = environment_list(arena, start),
                              .seconds = SHELL_SECONDS,
                              .directory = home};
    /* A login bash reads .bashrc only if the profile says so, and a terminal on the desktop always does. */
    names_extend(arena, &program.arguments, names_words(arena, text_ends(shell, "csh") ? "-c" : "-l -i -c"));
    vec_push(
        arena, &program.arguments,
        text_has(shell, "bash")
            ? "grep -qs bashrc ~/.bash_profile ~/.bash_login ~/.profile || . ~/.bashrc; printf '\\0@whyload\\0'; env -0"
            : "printf '\\0@whyload\\0'; env -0");
    struct ending ending = os_run(arena, &program);
    struct str rest = str_drop(str_after(ending.output, "@whyload"), 1);
    const struct environment *real = NULL;
    while (rest.len && !ending.timed_out)
        real = environment_assign(arena, real, names_of(arena, text_copy(arena, str_cut(&rest, '\0'))));
    real = real ? environment_assign(arena, real, terminal->request.assignments) : NULL;
    if (!real)
        return;
    names variables = list_of(arena, "loading");
    names_extend(arena, &variables, names_words(arena, "PATH VIRTUAL_ENV CONDA_PREFIX LOADEDMODULES _LMFILES_"));
    vec_each (name, variables) {
        const struct environment *read = environment_find(terminal->environment, *name);
        struct environment setting = read ? *read : (struct environment){.name = *name};
        setting.value = environment_get(real, *name);
        setting.unknown = setting.unexported = false;
        if (!read || read->unknown || (!read->unexported && !text_eq(read->value, setting.value)))
            terminal->environment = environment_add(arena, terminal->environment, setting);
    }
}
