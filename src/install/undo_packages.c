/* The changes that only an installer can roll back. */
#include "base/table.h"
#include "host/change.h"
#include "install/backend.h"

struct swap swap_of_packages(const struct journal *journal, const struct change *change)
{
    struct arena *arena = journal->arena;
    struct swap swap = {.before = change->packages_before};
    move_list moves = {0};
    const names sides[] = {change->packages_before, change->packages_after};
    for (size_t side = 0; side < countof(sides); side++)
        vec_each (title, sides[side]) {
            names parts = names_words(arena, text_replace(arena, *title, "=", " "));
            if (parts.len < 2 || *parts.items[0] == '-')
                continue;
            if (!move_of(moves, parts.items[0]))
                vec_push(arena, &moves, {.key = parts.items[0], .by_conda = text_eq(change->installer, "conda")});
            struct move *move = (struct move *)move_of(moves, parts.items[0]);
            *(side ? &move->to : &move->from) = parts.items[1];
            *(side ? &move->to_build : &move->from_build) = parts.len > 2 ? parts.items[2] : NULL;
        }
    vec_each (move, moves)
        if (!text_eq(move->from, move->to) || (move->from_build && !text_eq(move->from_build, move->to_build)))
            vec_push(arena, &swap.moves, *move);
    return swap;
}

static const char *run(struct journal *journal, const char *who, names command)
{
    struct install_session *session = installer_open(journal->plan, (struct install_listener){0});
    return tool_run(session, (struct tool_call){.who = who,
                                                .command = command,
                                                .directory = journal->base,
                                                .despite_interrupt = true,
                                                .downloads = true})
        .obstacle;
}

/* The old versions come first: if they cannot be had, nothing is lost. */
const char *undo_packages(struct journal *journal, const struct swap *swap, const struct since *since)
{
    const struct plan *plan = journal->plan;
    const struct wheel_tool *tool = wheel_tool_of(plan);
    bool conda = swap->moves.len && swap->moves.items[0].by_conda;
    names restore = conda ? conda_command(plan, "install -y", plan->python->prefix) : tool->command(plan, "install"),
          removal = conda ? conda_command(plan, "remove -y --force", plan->python->prefix)
                          : tool->command(plan, tool->uninstall);
    vec_push(journal->arena, &restore, "--no-deps");
    size_t restore_len = restore.len, removal_len = removal.len;
    vec_each (move, swap->moves) {
        struct move back = {.key = move->key, .to = move->from, .by_conda = conda, .to_build = move->from_build};
        const char *index = back.to && !conda ? own_index(plan->machine, back.key, back.to) : NULL;
        if (map_get(&since->staying, str_of(move->key)))
            continue;
        vec_push(journal->arena, back.to ? &restore : &removal,
                 back.to ? move_requirement(journal->arena, &back) : back.key);
        if (index)
            vec_push(journal->arena, &restore,
                     text_format(journal->arena, "--find-links=%s", index_page(journal->arena, index, back.key)));
    }
    const char *who = conda ? path_name(conda_program(plan)) : tool->name,
               *problem = restore.len > restore_len ? run(journal, who, restore) : NULL;
    return problem || removal.len == removal_len ? problem : run(journal, who, removal);
}

/* One that conda had only begun to make is no environment to it. */
const char *undo_environment(struct journal *journal, const struct change *change)
{
    if (!os_exists(path_join(journal->arena, change->path, "conda-meta")) ||
        !list_matches(journal->arena, "beside", path_name(change->path)))
        return NULL;
    return run(journal, path_name(conda_program(journal->plan)),
               conda_command(journal->plan, "env remove -y", change->path));
}
