/* A swap around an installer that works in place. Such installers replace files and do not write into them. */
#include "host/change.h"
#include "install/swap.h"

static const struct move *move_for(const struct swap *swap, const struct package *package)
{
    vec_each (move, swap->moves)
        if (move->by_conda == (package->build != NULL) && text_eq(move->key, package_move_key(package)))
            return move;
    return NULL;
}

static void list_package(struct lister *l, const struct package *package)
{
    names paths = package_paths(l->journal, l->fs, package);
    vec_each (path, paths)
        lister_add_old(l, *path, package_move_key(package));
}

static void list_before(struct lister *l, struct in_place what)
{
    package_list packages = packages_now(l->journal, l->fs);
    vec_each (package, packages)
        if (move_for(l->swap, *package))
            list_package(l, *package);
    vec_each (path, what.written) {
        const char *owner = lister_add(l, *path, l->swap->moves.items[0].key)->package;
        lister_add_old(l, *path, owner);
    }
    lister_add_bytecode(l);
    lister_add_old_directories(l);
    vec_each (path, what.loose)
        lister_add_old(l, *path, NULL);
    vec_each (package, packages)
        if (what.unknown && !move_for(l->swap, *package))
            list_package(l, *package);
}

static bool is_of_moves(const struct swap *swap, const struct swapped_file *file)
{
    return move_of(swap->moves, file->package);
}

/* A log is added to, so it is copied. The files of other packages are backed up only where a link does it. */
static const char *back_up(const struct journal *journal, const struct swap *swap, const struct swapped_file *file)
{
    const char *path = swap_whole(journal, file->path), *backup = swap_backup_path(journal, swap, file),
               *text = file->package ? NULL : journal_read_file(journal, path),
               *problem = text ? os_write(journal->arena, backup, str_of(text))
                               : os_duplicate(journal->arena, path, backup, is_of_moves(swap, file));
    return problem && is_of_moves(swap, file) ? text_format(journal->arena, "cannot back up %s: %s",
                                                            fs_spelt(journal->plan->machine->fs, path), problem)
                                              : NULL;
}

const char *in_place_begin(struct journal *journal, struct in_place what, struct swap *swap)
{
    const char *problem = swap_begin(journal, what.moves, swap);
    if (problem)
        return problem;
    struct lister l = lister_open(journal, swap);
    list_before(&l, what);
    swap->unmarked = true;
    problem = swap_save(journal, swap);
    vec_each (file, swap->files)
        problem = problem || !file->backup ? problem : back_up(journal, swap, file);
    return problem;
}

static bool is_same_file(const char *a, const char *b)
{
    struct file_status first, second;
    return a && !os_status(a, &first) && !os_status(b, &second) && first.inode == second.inode &&
           first.device == second.device;
}

static bool is_as_moved(struct arena *arena, const struct move *move, const struct package *package)
{
    return move && is_same_version(arena, move->to, package->version) &&
           (!package->build || text_eq(move->to_build, package->build));
}

/* A file that no moved package had before takes its owner from the new packages. */
static void list_new_package(struct lister *l, const struct package *package, const char *mark)
{
    names paths = package_paths(l->journal, l->fs, package);
    vec_each (path, paths) {
        if (!os_exists(swap_whole(l->journal, *path)))
            continue;
        struct swapped_file *file = lister_add(l, *path, package_move_key(package));
        if (file->package && file->backup && !text_eq(file->package, package_move_key(package)))
            names_add_once(l->arena, &file->sharers, file->package);
        file->package = package_move_key(package);
        file->mark = mark;
    }
}

static void list_made_directories(struct arena *arena, struct swap *swap)
{
    struct map seen = {0};
    vec_each (file, swap->files)
        for (const char *directory = file->path; !file->backup && strchr(directory, '/') &&
                                                 map_add(arena, &seen, directory = path_directory(arena, directory));)
            vec_push(arena, &swap->made, directory);
    names_sort(&swap->made);
}

void in_place_recover(const struct journal *journal, struct swap *swap)
{
    struct lister l = lister_open(journal, swap);
    package_list packages = packages_now(journal, l.fs);
    vec_each (package, packages)
        if (is_as_moved(l.arena, move_for(swap, *package), *package))
            list_new_package(&l, *package, MARK_UNKNOWN);
    list_made_directories(l.arena, swap);
    swap->unmarked = false;
    swap_save(journal, swap);
}

static bool has_backups(const struct swap *swap, const char *key)
{
    vec_each (file, swap->files)
        if (file->backup && text_eq(file->package, key))
            return true;
    return false;
}

/* The installer resolves again as it installs, and its index may have changed. Gives what cannot be rolled back. */
static const char *add_surprises(struct lister *l, package_list packages)
{
    const char *problem = NULL;
    names now = installed_now(l->journal);
    vec_each (each, packages) {
        const struct package *package = *each;
        struct move *move = (struct move *)move_for(l->swap, package);
        const char *key = package_move_key(package),
                   *from = version_among(l->arena, l->swap->before, key, package->build);
        if (names_has(&l->swap->before, package_title(l->arena, package)) ||
            (!package->build && text_eq(package_installer(l->fs, package), "conda")) ||
            (!move && move_of(l->swap->moves, key)))
            continue;
        if (!move && from && !has_backups(l->swap, key)) {
            problem = text_format(l->arena, "the installer also moved %s from %s to %s, and that was not backed up",
                                  key, from, package->version);
            continue;
        }
        if (!move)
            vec_push(l->arena, &l->swap->moves, {.key = key, .from = from, .by_conda = package->build != NULL});
        move = move ? move : &vec_last(l->swap->moves);
        move->to = package->version;
        move->to_build = package->build;
    }
    vec_each (title, l->swap->before) {
        const char *key = text_copy(l->arena, (struct str){*title, strcspn(*title, "=")});
        bool conda = !text_has(*title, "==");
        if (!move_of(l->swap->moves, key) && !version_among(l->arena, now, key, conda) && has_backups(l->swap, key))
            vec_push(l->arena, &l->swap->moves,
                     {.key = key, .from = version_among(l->arena, l->swap->before, key, conda), .by_conda = conda});
    }
    return problem;
}

/* A package that the installer turned out to leave alone is no part of the swap. */
static void drop_idle_moves(struct lister *l, package_list packages)
{
    move_list made = {0};
    vec_each (move, l->swap->moves) {
        bool idle = false;
        vec_each (package, packages) {
            const char *path =
                move_for(l->swap, *package) == move ? package_list_path(l->journal, l->fs, *package) : NULL;
            idle |= path && is_same_file(swap_backup_path(l->journal, l->swap, lister_add(l, path, move->key)),
                                         swap_whole(l->journal, path));
        }
        if (!idle || !text_eq(move->from, move->to) || move->by_conda)
            vec_push(l->arena, &made, *move);
    }
    l->swap->moves = made;
}

const char *in_place_end(const struct journal *journal, struct swap *swap, const char *problem)
{
    struct lister l = lister_open(journal, swap);
    package_list packages = packages_now(journal, l.fs);
    const char *surprise = add_surprises(&l, packages);
    drop_idle_moves(&l, packages);
    vec_each (package, packages)
        if (is_as_moved(l.arena, move_for(swap, *package), *package))
            list_new_package(&l, *package, NULL);
    names unneeded = {0};
    size_t count = 0;
    vec_each (file, swap->files) {
        const char *path = swap_whole(journal, file->path), *backup = swap_backup_path(journal, swap, file);
        bool untouched = !is_of_moves(swap, file) && backup && (!os_exists(backup) || is_same_file(backup, path));
        file->mark = untouched ? NULL : swap_mark(l.arena, path);
        if (untouched)
            vec_push(l.arena, &unneeded, backup);
        else if (file->mark || backup)
            swap->files.items[count++] = *file;
    }
    swap->files.len = count;
    list_made_directories(l.arena, swap);
    swap->unmarked = false;
    const char *unsaved = swap_save(journal, swap);
    vec_each (backup, unneeded)
        os_remove(*backup);
    problem = problem ? problem : surprise ? surprise : unsaved;
    return problem ? problem : swap_set_half_done(journal, swap, false);
}
