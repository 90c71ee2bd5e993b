/* Commands as the examined machine's shell takes them. */
#include "install/backend.h"

static enum shell shell_of(const struct plan *plan)
{
    return plan_loader(plan)->kind == LOADER_WINDOWS ? SHELL_POWERSHELL : SHELL_POSIX;
}

const char *shell_word(const struct plan *plan, const char *word)
{
    return quote_word(plan->machine->arena, shell_of(plan), fs_spelt(plan->machine->fs, word));
}

const char *shell_set(const struct plan *plan, const char *name, const char *value)
{
    struct arena *arena = plan->machine->arena;
    if (shell_of(plan) == SHELL_POSIX)
        return value ? text_format(arena, "export %s=%s", name, quote_word(arena, SHELL_POSIX, value))
                     : text_format(arena, "unset %s", name);
    if (!value)
        return text_format(arena, "Remove-Item Env:%s", name);
    const char *quoted = quote_word(arena, SHELL_POWERSHELL, value);
    return text_format(arena, *quoted == '\'' ? "$env:%s = %s" : "$env:%s = '%s'", name, quoted);
}

const char *variable_without(const struct plan *plan, const char *name, const char *entry)
{
    struct fs *fs = plan->machine->fs;
    names kept = {0}, entries = fs_path_list(fs, environment_get(plan->environment, name));
    const struct file *folder = fs_find(fs, *entry ? entry : ".", NULL);
    vec_each (each, entries)
        if (!text_eq(*each, entry) && (!folder || fs_find(fs, **each ? *each : ".", NULL) != folder))
            vec_push(fs->arena, &kept, fs_spelt(fs, *each));
    return kept.len ? names_join(fs->arena, kept, fs->windows ? ";" : ":") : NULL;
}

const char *shell_line(const struct plan *plan, names words)
{
    names spelt = {0};
    vec_each (word, words)
        vec_push(plan->machine->arena, &spelt, fs_spelt(plan->machine->fs, *word));
    return quote_command(plan->machine->arena, shell_of(plan), spelt);
}

const char *python_snippet(const struct plan *plan, const char *code)
{
    return shell_of(plan) == SHELL_POSIX ? text_replace(plan->machine->arena, code, "'", "\"") : code;
}

names installation_commands(const struct plan *plan, const struct installation *installation)
{
    struct arena *arena = plan->machine->arena;
    names commands = {0};
    if (environment_nonempty(plan->environment, UV_OWN_CHOICE) && !installation->new_folder &&
        wheel_tool_of(plan) == &uv_tool && order_index(plan, &installation->order))
        vec_push(arena, &commands, shell_set(plan, UV_OWN_CHOICE, NULL));
    vec_each (step, installation->steps)
        vec_push(arena, &commands, shell_line(plan, *step));
    return commands;
}
