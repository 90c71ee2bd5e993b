/* Rolling changes back. Each step can be repeated, so an undo that is cut off is finished by the next. */
#include "host/change.h"
#include "install/project.h"

static const char *undo_file(struct journal *journal, const struct change *change)
{
    const char *now = journal_read_file(journal, change->path);
    os_remove(text_format(journal->arena, "%s" OS_TEMPORARY_SUFFIX, change->path));
    if (now && !text_eq(now, change->after)) {
        if (!text_eq(now, change->before))
            names_add_once(journal->arena, &journal->undone.kept, change->path);
        return NULL;
    }
    const char *problem = change->before && now ? os_write(journal->arena, change->path, str_of(change->before))
                                                : os_remove(change->path);
    forget_bytecode(journal);
    return problem;
}

static const char *undo_link(struct journal *journal, const struct change *change)
{
    const char *now = os_link_target(journal->arena, change->path);
    const char *problem = text_eq(now, change->after) ? os_remove(change->path) : NULL;
    return problem || !change->before || os_link_target(journal->arena, change->path)
               ? problem
               : os_make_link(change->path, change->before);
}

/* A record may come from anywhere, so it counts only for the project that governs this environment now. */
static const char *project_obstacle(const struct journal *journal, const struct change *change, const char *now)
{
    const struct plan *plan = journal->plan;
    struct project project = project_of(plan);
    const char *spelt = fs_spelt(plan->machine->fs, change->path);
    if (!project.tool || !change->before ||
        (!text_eq(change->path, project_manifest(plan, project)) &&
         !text_eq(change->path, project_lock(plan, project))))
        return text_format(journal->arena, "the fix changed %s; run `whyload undo` in the directory of that project",
                           spelt);
    return !change->after || text_eq(now, change->after) || text_eq(now, change->before)
               ? NULL
               : text_format(journal->arena, "%s has changed since the fix, and rolling back would lose that change",
                             spelt);
}

static const char *undo_project_file(struct journal *journal, const struct change *change, bool forced)
{
    const char *now = journal_read_file(journal, change->path),
               *problem = forced ? NULL : project_obstacle(journal, change, now);
    struct file_status status;
    if (problem || text_eq(now, change->before))
        return problem;
    bool was_there = !os_status(change->path, &status);
    if (now && !text_eq(now, change->after))
        problem = journal_rescue(journal, RESCUED_CHANGED, path_name(change->path), change->path);
    problem = problem ? problem : os_write(journal->arena, change->path, str_of(change->before));
    return problem || !was_there ? problem : os_set_mode(change->path, status.mode);
}

static void tell_of_swap(struct arena *arena, const struct swap *swap, const struct since *since, struct undone *undone)
{
    vec_each (move, swap->moves)
        if (!map_get(&since->staying, str_of(move->key)))
            vec_push(arena, &undone->steps,
                     move->from ? text_format(arena, "put back %s %s%s", move->key, move->from,
                                              swap->directory ? " as it was" : "")
                                : text_format(arena, "remove %s %s", move->key, move->to));
    vec_each (text, since->kept)
        names_add_once(arena, &undone->kept, *text);
    vec_each (text, since->left)
        names_add_once(arena, &undone->left, *text);
}

static void tell_of_file(const struct journal *journal, const struct change *change, struct undone *undone)
{
    if (change->kind != CHANGE_DIRECTORY && !names_has(&undone->kept, change->path))
        names_add_once(journal->arena, &undone->steps,
                       text_format(journal->arena, "%s %s", change->before ? "restore" : "remove",
                                   fs_spelt(journal->plan->machine->fs, change->path)));
}

static bool is_installation(const struct change *change)
{
    return change->kind == CHANGE_SWAP || change->kind == CHANGE_PACKAGES;
}

static const char *open_installation(const struct journal *journal, const struct change *change, struct swap *swap)
{
    if (change->kind == CHANGE_SWAP)
        return swap_open(journal, change, swap);
    *swap = swap_of_packages(journal, change);
    return NULL;
}

static const char *undo_installation(struct journal *journal, const struct change *change, bool forced)
{
    struct swap swap;
    const char *problem = open_installation(journal, change, &swap);
    if (problem)
        return problem;
    if (swap.unmarked)
        in_place_recover(journal, &swap);
    struct since since = since_swap(journal, &swap, forced, (names){0});
    problem = since.obstacle   ? since.obstacle
              : swap.directory ? swap_out(journal, &swap, &since)
                               : undo_packages(journal, &swap, &since);
    if (problem)
        return problem;
    tell_of_swap(journal->arena, &swap, &since, &journal->undone);
    if (swap.directory)
        swap_discard(journal->arena, swap.directory);
    return NULL;
}

static const char *undo_change(struct journal *journal, const struct change *change, bool forced)
{
    switch (change->kind) {
    case CHANGE_FILE: return undo_file(journal, change);
    case CHANGE_LINK: return undo_link(journal, change);
    case CHANGE_PROJECT: return undo_project_file(journal, change, forced);
    case CHANGE_SWAP:
    case CHANGE_PACKAGES: return undo_installation(journal, change, forced);
    case CHANGE_ENVIRONMENT: return undo_environment(journal, change);
    default: os_remove(change->path); return NULL; /* a directory that holds something else by now stays */
    }
}

static const char *remove_record(struct journal *journal, size_t count)
{
    const char *path = path_join(journal->arena, journal->directory, JOURNAL_NAME), *mark = journal_mark(journal);
    if (mark)
        os_make_directory(mark);
    os_remove(text_format(journal->arena, "%s" OS_TEMPORARY_SUFFIX, path));
    const char *problem = os_remove(path);
    for (size_t i = count; i--;)
        if (journal->changes.items[i].kind == CHANGE_DIRECTORY)
            os_remove(journal->changes.items[i].path);
    if (mark)
        os_remove(mark);
    journal->changes.len = journal->settled = 0;
    return problem;
}

/* They are marked as pending first, so that the next command goes on after a kill. A full disk must not stop this. */
static const char *roll_back(struct journal *journal, size_t first, bool forced)
{
    size_t count = journal->changes.len;
    if (first < journal->settled) {
        journal->settled = first;
        journal_save(journal);
    }
    for (size_t i = count; i > first; i--) {
        const struct change *change = &journal->changes.items[i - 1];
        const char *problem = undo_change(journal, change, forced);
        if (problem)
            return problem;
        if (!is_installation(change))
            tell_of_file(journal, change, &journal->undone);
        /* The directories that hold the record go with it, and it must name them to the end. */
        if (change->kind != CHANGE_DIRECTORY && i > 1) {
            journal->changes.len = i - 1;
            journal_save(journal);
        }
    }
    if (!first)
        return remove_record(journal, journal->changes.len);
    journal->changes.len = first;
    return journal_save(journal);
}

const char *undo_changes(struct journal *journal, size_t first)
{
    return roll_back(journal, first, true);
}

/* What the later changes of the same fix will have rolled back by the time that an earlier one is reached. */
struct going {
    names packages, files;
};

static const char *foresee(const struct journal *journal, const struct change *change, struct going *going,
                           struct undone *undone)
{
    struct arena *arena = journal->arena;
    struct swap swap;
    if (!is_installation(change)) {
        bool is_latest = !names_has(&going->files, change->path);
        vec_push(arena, &going->files, change->path);
        tell_of_file(journal, change, undone);
        return change->kind == CHANGE_PROJECT && is_latest
                   ? project_obstacle(journal, change, journal_read_file(journal, change->path))
                   : NULL;
    }
    const char *problem = open_installation(journal, change, &swap);
    if (problem)
        return problem;
    if (swap.directory && !os_exists(swap.directory) && !change->was_pending)
        return text_format(arena, "the backups in %s are gone", fs_spelt(journal->plan->machine->fs, change->path));
    struct since since = since_swap(journal, &swap, false, going->packages);
    tell_of_swap(arena, &swap, &since, undone);
    vec_each (move, swap.moves)
        if (!map_get(&since.staying, str_of(move->key)))
            vec_push(arena, &going->packages, move->key);
    return since.obstacle;
}

static bool changes_project(const struct journal *journal, size_t first)
{
    for (size_t i = first; i < journal->changes.len; i++)
        if (journal->changes.items[i].kind == CHANGE_PROJECT && !journal->changes.items[i].was_pending)
            return true;
    return false;
}

struct last_fix undo_last_fix(const struct journal *journal, bool pending_only)
{
    const struct python *python = journal->plan->python;
    struct last_fix last = {.first = journal->changes.len};
    struct going going = {0};
    last.was_cut_off = journal->settled < journal->changes.len;
    while (pending_only ? last.first > journal->settled
                        : last.first && journal->changes.items[last.first - 1].fix == vec_last(journal->changes).fix) {
        const char *obstacle = foresee(journal, &journal->changes.items[--last.first], &going, &last.would_be);
        last.obstacle = last.obstacle ? last.obstacle : obstacle;
    }
    /* The next sync would overwrite a package that is out of step with the lock file, and the user's edit with it. */
    if (!last.obstacle && last.would_be.kept.len && changes_project(journal, last.first))
        last.obstacle =
            text_format(journal->arena, "the lock file would no longer hold %s", last.would_be.kept.items[0]);
    /* Interpreters of one version share the user's site directory, and its changes come off in order. */
    const char *prefix = journal->changes.len ? vec_last(journal->changes).prefix : python->lasting_prefix;
    if (!text_eq(fs_real(python->fs, prefix), fs_real(python->fs, python->lasting_prefix)) &&
        fs_exists(python->fs, prefix))
        last.other_python = prefix;
    return last;
}

uint64_t undo_bytes_held(const struct journal *journal)
{
    const char *backups = path_join(journal->arena, journal->directory, BACKUPS_NAME);
    os_entries tree = os_list_tree(journal->arena, backups);
    uint64_t bytes = 0;
    vec_each (entry, tree) {
        struct file_status status;
        if (entry->kind == FILE_REGULAR && (is_digit(*path_name(entry->name)) || text_starts(entry->name, "kept-")) &&
            !os_status(path_join(journal->arena, backups, entry->name), &status))
            bytes += status.size;
    }
    return bytes;
}

/* Of what a killed run left pending, what is whole can be kept. The rest goes, with all that came after it. */
static size_t first_half_done(const struct journal *journal)
{
    for (size_t i = journal->settled; i < journal->changes.len; i++) {
        const struct change *change = &journal->changes.items[i];
        struct swap swap;
        if (change->kind == CHANGE_SWAP ? swap_open(journal, change, &swap) || swap.half_done || !swap.moves.len
                                        : change->kind == CHANGE_FILE || change->kind == CHANGE_LINK ||
                                              (change->kind == CHANGE_PROJECT && !change->after))
            return i;
    }
    return journal->changes.len;
}

/* What could not be rolled back and is still whole is no longer pending, so it does not stop the next fix. */
const char *undo_fix(struct journal *journal, size_t first)
{
    bool was_settled = journal->settled == journal->changes.len;
    const char *problem = roll_back(journal, first, false);
    if (problem && was_settled && first_half_done(journal) == journal->changes.len)
        journal_settle(journal);
    /* The run that was cut off may have saved files, and never said so. */
    const char *backups = path_join(journal->arena, journal->directory, BACKUPS_NAME);
    if (!was_settled && os_exists(path_join(journal->arena, backups, "kept-1")) &&
        !text_ends(journal->undone.rescued, "/kept-1"))
        journal->undone.rescued = backups;
    return problem;
}

bool undo_can_forget(const struct journal *journal)
{
    vec_each (change, journal->changes)
        if (change->kind >= CHANGE_SWAP)
            return true;
    return undo_bytes_held(journal);
}

/* The record changes before the files go, so it never names what is gone. */
const char *undo_forget(struct journal *journal)
{
    const char *backups = path_join(journal->arena, journal->directory, BACKUPS_NAME);
    size_t first = first_half_done(journal), kept = 0;
    const char *problem = first < journal->changes.len ? undo_changes(journal, first) : NULL;
    if (problem)
        return problem;
    bool has_rules = false;
    vec_each (change, journal->changes)
        if (change->kind < CHANGE_SWAP && !text_eq(change->path, backups)) {
            journal->changes.items[kept++] = *change;
            has_rules |= change->kind != CHANGE_DIRECTORY;
        }
    /* A directory goes with the next preload rule, so that no undo is spent on it alone. */
    for (size_t i = kept; i-- > 1;)
        if (journal->changes.items[i - 1].kind == CHANGE_DIRECTORY)
            journal->changes.items[i - 1].fix = journal->changes.items[i].fix;
    journal->changes.len = journal->settled = kept;
    problem = has_rules ? journal_save(journal) : remove_record(journal, 0);
    if (!problem)
        os_remove_tree(journal->arena, backups);
    return problem;
}
