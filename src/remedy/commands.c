/* Commands as the examined machine's shell takes them. */
#include "remedy/remedy.h"

static enum shell shell_of(const struct plan *plan)
{
    return plan_loader(plan)->kind == LOADER_WINDOWS ? SHELL_POWERSHELL : SHELL_POSIX;
}

const char *shell_word(const struct plan *plan, const char *word)
{
    return quote_word(plan->machine->arena, shell_of(plan), fs_shown(plan->machine->fs, word));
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

names installation_commands(const struct plan *plan, const struct installation *installation)
{
    struct arena *arena = plan->machine->arena;
    names commands = {0};
    vec_each (step, installation->steps) {
        names words = {0};
        vec_each (word, *step)
            vec_push(arena, &words, fs_shown(plan->machine->fs, *word));
        vec_push(arena, &commands, quote_command(arena, shell_of(plan), words));
    }
    return commands;
}
