/* Commands as the examined machine's shell takes them. */
#include "install/backend.h"

/* cmd.exe exports PROMPT. PowerShell adds the user's own modules to PSModulePath. A double-click has neither. */
static bool is_in_powershell(const struct plan *plan)
{
    struct arena *arena = plan->machine->arena;
    const char *path = environment_get(plan->environment, "PSModulePath");
    names directories = names_split(arena, text_lower(arena, path ? path : ""), ";");
    vec_each (directory, directories)
        if (text_has(*directory, "powershell\\modules") && !text_has(*directory, "\\program files"))
            return !environment_get(plan->environment, "PROMPT");
    return false;
}

enum shell shell_of(const struct plan *plan)
{
    return plan_loader(plan)->kind != LOADER_WINDOWS ? SHELL_POSIX
           : is_in_powershell(plan)                  ? SHELL_POWERSHELL
                                                     : SHELL_CMD;
}

const char *shell_word(const struct plan *plan, const char *word)
{
    return quote_word(plan->machine->arena, shell_of(plan), fs_spelt(plan->machine->fs, word));
}

/* `set` takes the rest of the line, and no quote can protect a `%`. Without quotes, `^` escapes any character. */
static const char *cmd_set(struct arena *arena, const char *name, const char *value, const char *tail)
{
    if (!strpbrk(value, "\"%"))
        return quote_label(arena, SHELL_CMD, text_format(arena, "set \"%s=%s%s\"", name, value, tail));
    struct buffer escaped = {.arena = arena};
    for (; *value; value++)
        buffer_format(&escaped, strchr("\"%&|<>^()", *value) ? "^%c" : "%c", *value);
    return text_format(arena, "set %s=%s%s& rem in cmd.exe", name, buffer_text(&escaped), tail);
}

static const char *powershell_string(struct arena *arena, const char *value)
{
    const char *quoted = quote_word(arena, SHELL_POWERSHELL, value);
    return quoted == value ? text_format(arena, "\"%s\"", value) : quoted;
}

const char *shell_set(const struct plan *plan, const char *name, const char *value)
{
    struct arena *arena = plan->machine->arena;
    switch (shell_of(plan)) {
    case SHELL_CMD: return cmd_set(arena, name, value ? value : "", "");
    case SHELL_POWERSHELL:
        return quote_label(arena, SHELL_POWERSHELL,
                           text_format(arena, "$env:%s = %s", name, value ? powershell_string(arena, value) : "$null"));
    default:
        return value ? text_format(arena, "export %s=%s", name, quote_word(arena, SHELL_POSIX, value))
                     : text_format(arena, "unset %s", name);
    }
}

const char *shell_prepend(const struct plan *plan, const char *name, const char *entries)
{
    struct arena *arena = plan->machine->arena;
    switch (shell_of(plan)) {
    case SHELL_CMD: return cmd_set(arena, name, entries, text_format(arena, ";%%%s%%", name));
    case SHELL_POWERSHELL:
        return quote_label(arena, SHELL_POWERSHELL,
                           text_format(arena, "$env:%s = %s + $env:%s", name,
                                       powershell_string(arena, text_format(arena, "%s;", entries)), name));
    default: return text_format(arena, "export %s=%s:\"$%s\"", name, quote_word(arena, SHELL_POSIX, entries), name);
    }
}

const char *variable_without(const struct plan *plan, const char *name, const char *entry)
{
    struct fs *fs = plan->machine->fs;
    names kept = {0}, entries = fs_path_list(fs, environment_get(plan->environment, name));
    const struct file *directory = fs_find(fs, *entry ? entry : ".", NULL);
    vec_each (each, entries)
        if (!text_eq(*each, entry) && (!directory || fs_find(fs, **each ? *each : ".", NULL) != directory))
            vec_push(fs->arena, &kept, fs_spelt(fs, *each));
    return kept.len ? names_join(fs->arena, kept, fs->windows ? ";" : ":") : NULL;
}

static names spelt_words(const struct plan *plan, names words)
{
    names spelt = {0};
    vec_each (word, words)
        vec_push(plan->machine->arena, &spelt, fs_spelt(plan->machine->fs, *word));
    return spelt;
}

const char *shell_line(const struct plan *plan, names words)
{
    words = spelt_words(plan, words);
    const char *line = quote_command(plan->machine->arena, shell_of(plan), words);
    return quote_needs_label(shell_of(plan), words) ? quote_label(plan->machine->arena, shell_of(plan), line) : line;
}

const char *python_snippet(const struct plan *plan, const char *code)
{
    return shell_of(plan) == SHELL_POSIX ? text_replace(plan->machine->arena, code, "'", "\"") : code;
}

names installation_commands(const struct plan *plan, const struct installation *installation)
{
    struct arena *arena = plan->machine->arena;
    enum shell shell = shell_of(plan);
    names commands = {0};
    vec_each (step, installation->steps)
        if (quote_needs_label(shell, spelt_words(plan, *step)))
            commands = names_of(arena, shell == SHELL_CMD ? "rem in cmd.exe" : "# in PowerShell");
    if (environment_nonempty(plan->environment, UV_OWN_CHOICE) && !installation->new_directory &&
        wheel_tool_of(plan) == &uv_tool && order_index(plan, &installation->order))
        vec_push(arena, &commands, shell_set(plan, UV_OWN_CHOICE, NULL));
    vec_each (step, installation->steps)
        vec_push(arena, &commands, quote_command(arena, shell, spelt_words(plan, *step)));
    return commands;
}
