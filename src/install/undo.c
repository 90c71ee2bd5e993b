/* Taking changes back. Each step can be repeated, so an undo that is cut off is finished by the next. */
#include "host/change.h"
#include "install/install.h"

static const char *undo_file(struct journal *journal, const struct change *change)
{
    const char *now = journal_read_file(journal, change->path);
    os_remove(text_format(journal->arena, "%s" OS_TEMPORARY_SUFFIX, change->path));
    if (now && !text_eq(now, change->after)) {
        if (!text_eq(now, change->before))
            names_add_once(journal->arena, &journal->kept, change->path);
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

/* One that conda had only begun to make is no environment to it. */
static const char *undo_environment(struct journal *journal, const struct change *change)
{
    if (!os_exists(path_join(journal->arena, change->path, "conda-meta")) ||
        !list_matches(journal->arena, "beside", path_name(change->path)))
        return NULL;
    names command = installer_command(journal->plan, INSTALLER_CONDA, "env remove");
    vec_last(command) = change->path;
    return installer_run(journal->plan, command, INSTALLER_CONDA, true);
}

static const char *undo_change(struct journal *journal, const struct change *change)
{
    switch (change->kind) {
    case CHANGE_FILE: return undo_file(journal, change);
    case CHANGE_LINK: return undo_link(journal, change);
    case CHANGE_SWAP: return uninstall_swap(journal, change);
    case CHANGE_PACKAGES: return uninstall_packages(journal, change);
    case CHANGE_ENVIRONMENT: return undo_environment(journal, change);
    default: os_remove(change->path); return NULL; /* a folder that holds something else by now stays */
    }
}

static const char *remove_record(struct journal *journal, size_t count)
{
    const char *path = path_join(journal->arena, journal->folder, JOURNAL_NAME), *mark = journal_mark(journal);
    if (mark)
        os_make_folder(mark);
    os_remove(text_format(journal->arena, "%s" OS_TEMPORARY_SUFFIX, path));
    const char *problem = os_remove(path);
    for (size_t i = count; i--;)
        if (journal->changes.items[i].kind == CHANGE_FOLDER)
            os_remove(journal->changes.items[i].path);
    if (mark)
        os_remove(mark);
    journal->changes.len = journal->settled = 0;
    return problem;
}

/* They are marked as pending first, so that the next command goes on after a kill. A full disk must not stop this. */
const char *undo_changes(struct journal *journal, size_t first)
{
    size_t count = journal->changes.len;
    if (first < journal->settled) {
        journal->settled = first;
        journal_save(journal);
    }
    for (size_t i = count; i > first; i--) {
        const struct change *change = &journal->changes.items[i - 1];
        const char *problem = undo_change(journal, change);
        if (problem)
            return text_format(journal->arena, "cannot undo the change to %s: %s", change->path, problem);
        /* The folders that hold the record go with it, and it must name them to the end. */
        if (change->kind != CHANGE_FOLDER && i > 1) {
            journal->changes.len = i - 1;
            journal_save(journal);
        }
    }
    if (!first)
        return remove_record(journal, journal->changes.len);
    journal->changes.len = first;
    return journal_save(journal);
}

static void describe(const struct journal *journal, const struct change *change, struct last_fix *last)
{
    struct arena *arena = journal->arena;
    struct swap swap;
    if (change->kind == CHANGE_PACKAGES) {
        names_add_once(arena, &last->steps, "put the packages back as they were");
    } else if (change->kind == CHANGE_SWAP) {
        swap_open(journal, change, &swap);
        vec_each (move, swap.moves)
            vec_push(arena, &last->steps,
                     move->from ? text_format(arena, "put back %s %s as it was", move->key, move->from)
                                : text_format(arena, "remove %s %s", move->key, move->to));
        last->obstacle = last->obstacle ? last->obstacle : uninstall_obstacle(journal, change, last->moved);
        vec_each (move, swap.moves)
            vec_push(arena, &last->moved, move->key);
    } else if (change->kind != CHANGE_FOLDER) {
        names_add_once(arena, &last->steps,
                       text_format(arena, "%s %s", change->before ? "restore" : "remove",
                                   fs_spelt(journal->plan->machine->fs, change->path)));
    }
}

struct last_fix undo_last_fix(const struct journal *journal)
{
    const struct python *python = journal->plan->python;
    struct last_fix last = {.first = journal->changes.len};
    for (; last.first && journal->changes.items[last.first - 1].fix == vec_last(journal->changes).fix; last.first--)
        describe(journal, &journal->changes.items[last.first - 1], &last);
    /* Interpreters of one version share the user's site folder, and its changes come off in order. */
    const char *prefix = journal->changes.len ? vec_last(journal->changes).prefix : python->lasting_prefix;
    if (!text_eq(fs_real(python->fs, prefix), fs_real(python->fs, python->lasting_prefix)) &&
        fs_exists(python->fs, prefix))
        last.other_python = prefix;
    return last;
}

bool undo_pending_is_plain(const struct journal *journal)
{
    struct file_status folder, record;
    for (size_t i = journal->settled; i < journal->changes.len; i++)
        if (journal->changes.items[i].kind >= CHANGE_PACKAGES)
            return false;
    return !os_status(path_join(journal->arena, journal->folder, "."), &folder) &&
           folder.inode == journal->pending_here &&
           !os_status(path_join(journal->arena, journal->folder, JOURNAL_NAME), &record) && record.owner == os_user();
}

uint64_t undo_bytes_held(const struct journal *journal)
{
    const char *aside = path_join(journal->arena, journal->folder, ASIDE_NAME);
    os_entries tree = os_list_tree(journal->arena, aside);
    uint64_t bytes = 0;
    vec_each (entry, tree) {
        struct file_status status;
        if (entry->kind == FILE_REGULAR && is_digit(*path_name(entry->name)) &&
            !os_status(path_join(journal->arena, aside, entry->name), &status))
            bytes += status.size;
    }
    return bytes;
}

/* A swap that is half made cannot be kept. The record changes before the files go, so it never names what is gone. */
const char *undo_forget(struct journal *journal)
{
    const char *aside = path_join(journal->arena, journal->folder, ASIDE_NAME);
    const char *problem = undo_changes(journal, journal->settled);
    if (problem && vec_last(journal->changes).kind < CHANGE_PACKAGES)
        return problem;
    size_t kept = 0;
    bool has_pins = false;
    vec_each (change, journal->changes)
        if (change->kind < CHANGE_SWAP && !text_eq(change->path, aside)) {
            journal->changes.items[kept++] = *change;
            has_pins |= change->kind != CHANGE_FOLDER;
        }
    /* A folder goes with the next pin, so that no undo is spent on it alone. */
    for (size_t i = kept; i-- > 1;)
        if (journal->changes.items[i - 1].kind == CHANGE_FOLDER)
            journal->changes.items[i - 1].fix = journal->changes.items[i].fix;
    journal->changes.len = journal->settled = kept;
    problem = has_pins ? journal_save(journal) : remove_record(journal, 0);
    if (!problem)
        os_remove_tree(journal->arena, aside);
    return problem;
}
