/* Remedies for the lines that set variables: each gives the corrected line. */
#include "remedy/offers.h"

static bool is_own_name(const struct remedy *r, const char *entry, const char *name)
{
    return text_eq(entry + (*entry == '$'), name) || text_eq(entry, text_format(r->arena, "${%s}", name));
}

/* The line as it should be: its own entries and, on the side where it meant it, the old value only if there is one. */
static const char *rewritten(const struct remedy *r, const struct environment *setting)
{
    const char *name = setting->name;
    names kept = {0}, entries = environment_entries(r->arena, setting),
          old = text_has(setting->statement, "$")
                    ? environment_entries(r->arena, environment_find(setting->earlier, name))
                    : (names){0};
    struct map inherited = {0};
    vec_each (entry, old)
        map_add(r->arena, &inherited, *entry);
    vec_each (entry, entries)
        if (**entry && !is_own_name(r, *entry, name) && !map_get(&inherited, str_of(*entry)))
            vec_push(r->arena, &kept, *entry);
    if (!kept.len)
        return NULL;
    const char *list = names_join(r->arena, kept, ":");
    if (!setting->file)
        return text_format(r->arena, "export %s=%s", name, quote_word(r->arena, SHELL_POSIX, list));
    if (!setting->statement || text_eq(setting->file, "/etc/environment") || text_ends(setting->file, ".env"))
        return text_format(r->arena, "%s=%s", name, list);
    list = quote_word(r->arena, SHELL_POSIX, list);
    return kept.items[0] == entries.items[0] ? text_format(r->arena, "export %s=%s${%s:+:$%s}", name, list, name, name)
                                             : text_format(r->arena, "export %s=${%s:+$%s:}%s", name, name, name, list);
}

static const char *exported(const struct remedy *r, const char *name, const char *value)
{
    return text_format(r->arena, "export %s=%s", name, quote_word(r->arena, SHELL_POSIX, value));
}

/* A line from which a command has been left out cannot be given back. */
static const char *renamed(const struct remedy *r, const struct environment *setting, const char *name)
{
    const char *line = setting->statement ? setting->statement : exported(r, setting->name, setting->value);
    return text_has(line, "$(...)") ? NULL
                                    : text_replace(r->arena, line, text_format(r->arena, "%s=", setting->name),
                                                   text_format(r->arena, "%s=", name));
}

static const char *corrected(const struct remedy *r, const struct broken_setting *cause)
{
    switch (cause->fixing) {
    case REPAIR_LIST: return rewritten(r, cause->setting);
    case REPAIR_EXPORT: return text_format(r->arena, "export %s", cause->setting->statement);
    case REPAIR_NAME: return renamed(r, cause->setting, cause->name);
    case REPAIR_BY_VARIABLE: return exported(r, cause->name, cause->value);
    case REPAIR_BY_ENTRY:
        return text_format(r->arena, "%s${%s:+:$%s}", exported(r, cause->name, cause->value), cause->name, cause->name);
    default: break;
    }
    return NULL;
}

static void offer_correction(const struct remedy *r, struct finding *finding, const struct broken_setting *cause)
{
    const struct environment *setting = cause->setting;
    const char *line = corrected(r, cause);
    if (cause->fixing == REPAIR_LINE_ENDS)
        offer(r, finding, "save it with Unix line ends",
              text_format(r->arena, "sed -i 's/\\r$//' %s", shell_word(r->plan, setting->file)));
    else if (cause->fixing == REPAIR_MODULE)
        offer(r, finding, "see why the module does not load, and which versions exist",
              quote_command(r->arena, SHELL_POSIX,
                            names_words(r->arena, text_format(r->arena, "module load %s", cause->name))));
    else if (cause->fixing == REPAIR_PATH)
        offer(r, finding, "correct the path. A relative path starts in the directory where you submit the job", NULL);
    else if (cause->fixing == REPAIR_HOOK)
        offer(r, finding, text_format(r->arena, "put this before line %zu", setting->line),
              text_eq(cause->name, "conda")
                  ? "eval \"$(conda shell.bash hook)\""
                  : text_format(r->arena, "eval \"$(%s shell hook --shell bash)\"", cause->name));
    else if (line)
        offer(r, finding,
              setting->file ? text_format(r->arena, "change that setting, on line %zu of %s, to", setting->line,
                                          fs_spelt(r->fs, setting->file))
                            : "set it like this",
              line);
}

void remedy_env_typo(const struct remedy *r, struct finding *finding, const struct broken_setting *cause)
{
    offer_correction(r, finding, cause);
}

void remedy_env_empty_entry(const struct remedy *r, struct finding *finding, const struct broken_setting *cause)
{
    offer_correction(r, finding, cause);
}

void remedy_env_not_exported(const struct remedy *r, struct finding *finding, const struct broken_setting *cause)
{
    offer_correction(r, finding, cause);
}

void remedy_env_ignored(const struct remedy *r, struct finding *finding, const struct broken_setting *cause)
{
    offer_correction(r, finding, cause);
}

void remedy_env_set_too_late(const struct remedy *r, struct finding *finding, const struct late_setting *cause)
{
    offer(r, finding, "remove the line, and set it before Python starts",
          cause->value ? exported(r, cause->name, cause->value) : NULL);
}
