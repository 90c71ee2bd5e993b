#include "install/journal.h"

static labelled_list details_of(const struct journal *journal, const struct preload_rule *rule)
{
    struct arena *arena = journal->arena;
    struct fs *fs = journal->plan->machine->fs;
    labelled_list details = {0};
    vec_each (path, rule->libraries)
        vec_push(arena, &details, {path == rule->libraries.items ? "loads" : "", fs_spelt(fs, *path)});
    vec_each (path, rule->directories)
        vec_push(arena, &details, {"searches", fs_spelt(fs, *path)});
    vec_each (link, rule->links)
        vec_push(arena, &details, {"links", fs_spelt(fs, link->target)});
    if (rule->compiler_data)
        vec_push(arena, &details, {"XLA looks in", fs_spelt(fs, rule->compiler_data)});
    vec_push(arena, &details,
             {"when", rule->triggers.len
                          ? text_format(arena, "just before %s is imported", names_join(arena, rule->triggers, " or "))
                          : "as Python starts"});
    vec_push(arena, &details,
             {"writes", text_format(arena,
                                    PRELOAD_RULES_STARTER ", " PRELOAD_RULES_ENTRY_POINT ", " PRELOAD_RULES_MODULE
                                                          ".py and " JOURNAL_NAME " in %s",
                                    fs_spelt(fs, journal->directory))});
    return details;
}

struct proposal proposal_of(const struct journal *journal, const struct fix *fix,
                            const struct installation *installation)
{
    return (struct proposal){.details = fix->rule ? details_of(journal, fix->rule) : (labelled_list){0},
                             .commands = installation ? installation_commands(journal->plan, installation) : (names){0},
                             .reaches_others = environment_is_shared(journal->plan)};
}
