/* The bound on the time and memory that a set of startup files can take. */
#include "launch/shell.h"

enum { MEMORY_LIMIT = 64 << 20, BYTES_IN_STEP = 32, SETTINGS_IN_STEP = 64, PAIRS_IN_STEP = 1024 };

bool shell_spend(struct shell_reader *shell, size_t steps)
{
    if (!shell->steps)
        shell->memory_before = shell->arena->total;
    shell->steps += steps;
    if (shell->arena->total - shell->memory_before > MEMORY_LIMIT)
        shell_give_up(shell);
    return shell->steps < SHELL_STEP_LIMIT;
}

bool shell_spend_on_text(struct shell_reader *shell, size_t bytes)
{
    return shell_spend(shell, 1 + bytes / BYTES_IN_STEP);
}

void shell_give_up(struct shell_reader *shell)
{
    shell->steps = SHELL_STEP_LIMIT;
}

/* The environment is a list of every assignment so far. */
const struct environment *shell_find(struct shell_reader *shell, const char *name)
{
    shell_spend(shell, shell->settings / SETTINGS_IN_STEP);
    return environment_find(shell->launch->environment, name);
}

/* A wildcard can make each character of the text meet each of the pattern. */
enum reach shell_matches(struct shell_reader *shell, const char *text, const char *pattern)
{
    if (!shell_spend(shell, strchr(pattern, '*') ? strlen(text) * strlen(pattern) / PAIRS_IN_STEP : 0))
        return RUNS_MAYBE;
    return text_matches(text, pattern) ? RUNS_YES : RUNS_NO;
}
