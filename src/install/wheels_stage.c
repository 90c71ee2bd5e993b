/* pip and uv unpack wheels into a directory of ours. They never touch the environment: a swap moves the files in. */
#include "host/change.h"
#include "install/backend.h"

enum { MANY_FILES = 200 };

move_list moves_by(struct arena *arena, move_list moves, bool conda)
{
    move_list chosen = {0};
    vec_each (move, moves)
        if (move->by_conda == conda)
            vec_push(arena, &chosen, *move);
    return chosen;
}

static bool is_reinstall(const struct move *move)
{
    return text_eq(move->from, move->to) && !move->address;
}

/* The cache may hold the very file that is damaged, so a reinstall has a call of its own. So has each index. */
static bool go_together(const struct move *a, const struct move *b)
{
    return b->to && is_reinstall(a) == is_reinstall(b) && (a->index == b->index || text_eq(a->index, b->index)) &&
           !a->hashes.len == !b->hashes.len;
}

static const char *file_for(struct install_session *s, const struct order *order, move_list moves)
{
    const char *index = order_index(s->plan, order);
    names lines = {0};
    names_extend(s->arena, &lines, order->options);
    vec_each (move, moves) {
        const char *links = move->links;
        if (!links && !move->index && text_has(move->to, "+") && index && session_may_contact(s, index))
            links = index_page(s->arena, index, move->key);
        if (links)
            names_add_once(s->arena, &lines, text_format(s->arena, "--find-links %s", links));
        if (move->to)
            vec_push(s->arena, &lines,
                     text_format(s->arena, "%s%s%s", move_requirement(s->arena, move),
                                 move->hashes.len ? " --hash=" : "", names_join(s->arena, move->hashes, " --hash=")));
    }
    return wheels_file(s, lines, (names){0});
}

struct resolution wheels_stage(struct install_session *s, const struct order *order, const char *directory,
                               struct staged *staged)
{
    const struct wheel_tool *tool = wheel_tool_of(s->plan);
    move_list moves = moves_by(s->arena, staged->moves, false), done = {0};
    struct resolution result = {0};
    staged->top = tool->top(s, directory);
    vec_each (first, moves) {
        move_list group = {0};
        if (!first->to || move_of(done, first->key) || result.failure)
            continue;
        vec_each (move, moves)
            if (go_together(first, move)) {
                vec_push(s->arena, &group, *move);
                vec_push(s->arena, &done, *move);
            }
        const char *file = file_for(s, order, group);
        result = file ? tool->unpack(s, (struct unpacking){file, directory, first->index, is_reinstall(first)})
                      : session_lacks_directory(s);
    }
    return result;
}

void wheels_measure(struct install_session *s, struct resolution *resolution)
{
    const struct wheel_tool *tool = wheel_tool_of(s->plan);
    move_list moves = moves_by(s->arena, resolution->moves, false);
    const char *file = tool->measure && moves.len ? file_for(s, &resolution->order, moves) : NULL;
    if (file)
        tool->measure(s, file, resolution->moves);
}

names staged_sites(struct install_session *s, const char *top)
{
    struct fs *fs = fs_open_here(s->arena);
    names patterns = names_words(s->arena, "*/*-packages */*/*-packages */*/*/*-packages"), sites = {0};
    vec_each (pattern, patterns) {
        names found = fs_glob(fs, top, *pattern);
        vec_each (site, found)
            names_add_once(s->arena, &sites, fs_real(fs, *site));
    }
    return sites;
}

/* As pip would have, so that a user who cannot write here does not compile them at every start. */
static void compile(struct install_session *s, const char *top)
{
    names sites = staged_sites(s, top), command = names_of(s->arena, lasting_python(s->plan));
    bool in_parallel = python_at_least(s->plan->python, "3.5") && os_list_tree(s->arena, top).len > MANY_FILES;
    command_add(s->arena, &command, in_parallel ? "-B -E -S -m compileall -q -j0" : "-B -E -S -m compileall -q");
    names_extend(s->arena, &command, sites);
    if (sites.len)
        tool_run(s, (struct tool_call){.who = "Python", .command = command, .directory = top});
}

/* Files that were made in the temporary directory would keep its group and its access list. */
static bool take_over_stage(struct install_session *s, move_list moves, const char *directory)
{
    const char *earlier =
        wheel_tool_of(s->plan)->compiles && !environment_is_shared(s->plan) ? session_take_stage(s, moves) : NULL;
    return earlier && !os_move(s->arena, earlier, directory);
}

const char *wheels_prepare(struct install_session *s, struct journal *journal, struct transaction *t)
{
    struct staged staged = {.moves = moves_by(s->arena, t->resolution.moves, false)};
    const char *problem = staged.moves.len ? swap_begin(journal, staged.moves, &t->wheels) : NULL;
    if (problem || !staged.moves.len)
        return problem;
    const char *directory = path_join(s->arena, t->wheels.directory, SWAP_STAGE);
    if (!take_over_stage(s, staged.moves, directory))
        problem = wheels_stage(s, &t->resolution.order, directory, &staged).obstacle;
    t->wheels.staged = wheel_tool_of(s->plan)->top(s, directory);
    return problem ? problem : swap_inspect(journal, &t->wheels, &t->touch);
}

const char *wheels_apply(struct install_session *s, struct journal *journal, struct transaction *t)
{
    if (!t->wheels.moves.len)
        return NULL;
    session_progress(s, "installing");
    if (wheel_tool_of(s->plan)->compiles)
        compile(s, t->wheels.staged);
    swap_list_files(journal, &t->wheels);
    return swap_in(journal, &t->wheels);
}
