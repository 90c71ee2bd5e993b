#include "install/journal.h"

static labelled_list details_of(const struct journal *journal, const struct pin *pin)
{
    struct arena *arena = journal->arena;
    struct fs *fs = journal->plan->machine->fs;
    labelled_list details = {0};
    vec_each (path, pin->libraries)
        vec_push(arena, &details, {path == pin->libraries.items ? "loads" : "", fs_spelt(fs, *path)});
    vec_each (path, pin->folders)
        vec_push(arena, &details, {"searches", fs_spelt(fs, *path)});
    vec_each (link, pin->links)
        vec_push(arena, &details, {"links", fs_spelt(fs, link->target)});
    if (pin->compiler_data)
        vec_push(arena, &details, {"XLA looks in", fs_spelt(fs, pin->compiler_data)});
    vec_push(arena, &details,
             {"when", pin->triggers.len
                          ? text_format(arena, "just before %s is imported", names_join(arena, pin->triggers, " or "))
                          : "as Python starts"});
    vec_push(arena, &details,
             {"writes",
              text_format(arena, PINS_STARTER ", " PINS_ENTRY_POINT ", " PINS_MODULE ".py and " JOURNAL_NAME " in %s",
                          fs_spelt(fs, journal->folder))});
    return details;
}

struct proposal proposal_of(const struct journal *journal, const struct fix *fix,
                            const struct installation *installation)
{
    return (struct proposal){.details = fix->pin ? details_of(journal, fix->pin) : (labelled_list){0},
                             .commands = installation ? installation_commands(journal->plan, installation) : (names){0},
                             .reaches_others = environment_is_shared(journal->plan)};
}
