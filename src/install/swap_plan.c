/* From the installer's staged files to the list of what must move. */
#include "host/change.h"
#include "install/swap.h"

struct new_files {
    const char *top;
    os_entries tree;
    package_list packages;
    struct map owners; /* by path, below `top` */
};

static struct new_files read_stage(struct lister *l)
{
    struct new_files new = {.top = fs_real(l->fs, l->swap->staged)};
    new.tree = os_list_tree(l->arena, new.top);
    vec_each (entry, new.tree) {
        package_list found = entry->kind == FILE_DIRECTORY && text_ends(entry->name, "-packages")
                                 ? packages_in_site(l->fs, path_join(l->arena, new.top, entry->name))
                                 : (package_list){0};
        vec_each (package, found) {
            if (!move_of(l->swap->moves, (*package)->key))
                continue;
            names files = package_files(l->fs, *package, "");
            vec_push(l->arena, &new.packages, *package);
            vec_each (file, files)
                if (path_below(*file, new.top))
                    *map_at(l->arena, &new.owners, str_of(path_below(*file, new.top))) = *package;
        }
    }
    return new;
}

/* Bytecode belongs with its source. */
static const char *owner_of(struct arena *arena, const struct new_files *new, const char *path)
{
    const struct package *owner = map_get(&new->owners, str_of(path));
    if (!owner && text_has(path, "/__pycache__/"))
        owner = map_get(&new->owners,
                        str_of(text_format(arena, "%s/%.*s.py", path_directory(arena, path_directory(arena, path)),
                                           (int)strcspn(path_name(path), "."), path_name(path))));
    return (owner ? owner : new->packages.items[0])->key;
}

static bool is_new_file(const struct os_entry *entry)
{
    return entry->kind != FILE_DIRECTORY && !text_eq(entry->name, ".lock");
}

static bool is_replaced(const struct lister *l, const struct package *package)
{
    return !package->build && move_of(l->swap->moves, package->key);
}

/* A file that a package which stays lists too is that package's as well. */
static void list_old_files(struct lister *l)
{
    package_list packages = packages_now(l->journal, l->fs);
    struct map staying = {0};
    vec_each (package, packages) {
        names paths =
            is_replaced(l, *package) || (*package)->build ? (names){0} : package_paths(l->journal, l->fs, *package);
        vec_each (path, paths)
            map_add(l->arena, &staying, *path);
    }
    vec_each (package, packages) {
        names paths = is_replaced(l, *package) ? package_paths(l->journal, l->fs, *package) : (names){0};
        vec_each (path, paths)
            if (!map_get(&staying, str_of(*path)))
                lister_add_old(l, *path, (*package)->key);
    }
}

void swap_list_files(const struct journal *journal, struct swap *swap)
{
    struct lister l = lister_open(journal, swap);
    struct new_files new = read_stage(&l);
    vec_each (entry, new.tree) {
        if (entry->kind == FILE_DIRECTORY && !fs_is_directory(l.fs, swap_whole(journal, entry->name)))
            vec_push(l.arena, &swap->made, entry->name);
        if (!is_new_file(entry) || !new.packages.len)
            continue;
        const char *owner = owner_of(l.arena, &new, entry->name);
        lister_add(&l, entry->name, owner)->mark = swap_mark(l.arena, path_join(l.arena, new.top, entry->name));
        lister_add_old(&l, entry->name, owner);
    }
    list_old_files(&l);
    lister_add_bytecode(&l);
    lister_add_old_directories(&l);
}

static bool same_header(struct fs *fs, const struct package *a, const struct package *b, const char *header)
{
    return text_eq(names_join(fs->arena, package_headers(fs, a, header), " "),
                   names_join(fs->arena, package_headers(fs, b, header), " "));
}

static struct str wheel_tags(struct fs *fs, const struct package *package)
{
    return str_trim(str_find(fs_text(fs, path_join(fs->arena, package->record, "WHEEL")), "Tag:"));
}

/* Nothing records which index a wheel came from, and another may hold a stranger's of the same name and version. */
static bool is_same_wheel(struct fs *fs, const struct package *old, const struct package *new)
{
    if (!str_eq(wheel_tags(fs, old), wheel_tags(fs, new)))
        return same_header(fs, old, new, "Summary") && same_header(fs, old, new, "Author") &&
               same_header(fs, old, new, "Author-email");
    struct map before = package_hashes(fs, old), after = package_hashes(fs, new);
    for (uint32_t i = 0; i < after.cap; i++) {
        struct str path = {after.slots[i].key, after.slots[i].key_len};
        bool installers_own =
            !path.ptr || str_starts(path, "../") || (str_has(path, ".dist-info/") && !str_ends(path, "/METADATA"));
        if (!installers_own && before.len && !text_eq(map_get(&before, path), after.slots[i].value))
            return false;
    }
    return true;
}

/* A package that lists a group of entry points is loaded by whichever names that group. */
static void add_touched(const struct journal *journal, const char *top, const char *path, struct touch *touch)
{
    vec_push(journal->arena, &touch->files, swap_whole(journal, path));
    const char *text = text_ends(path, "-info/entry_points.txt")
                           ? journal_read_file(journal, path_join(journal->arena, top, path))
                           : NULL;
    for (struct str rest = str_of(text ? text : ""), line; str_line(&rest, &line);)
        if (str_starts(line, "[") && !str_ends(str_trim(line), "_scripts]")) {
            line = str_drop(line, 1);
            vec_push(journal->arena, &touch->words, text_copy(journal->arena, str_cut(&line, ']')));
        }
}

const char *swap_inspect(const struct journal *journal, struct swap *swap, struct touch *touch)
{
    struct lister l = lister_open(journal, swap);
    struct new_files new = read_stage(&l);
    vec_each (move, swap->moves)
        if (move->to && !packages_named(new.packages, move->key))
            return text_format(l.arena, "the installer is set up to put %s somewhere outside this environment",
                               move->key);
    vec_each (entry, new.tree)
        if (is_new_file(entry))
            add_touched(journal, new.top, entry->name, touch);
    package_list packages = packages_now(journal, l.fs);
    vec_each (each, packages) {
        const struct package *old = *each;
        const struct move *move = is_replaced(&l, old) ? move_of(swap->moves, old->key) : NULL;
        names paths = move ? package_paths(journal, l.fs, old) : (names){0};
        if (move && !paths.len && package_list_path(journal, l.fs, old))
            return text_format(l.arena, "%s has no list of its files, so they cannot be backed up", old->name);
        if (move && !move->address && !move->other_build && text_eq(old->version, move->to) &&
            !is_same_wheel(l.fs, old, packages_named(new.packages, old->key)))
            return text_format(
                l.arena,
                "the index's %s %s is not the wheel that was installed here; install that one again from "
                "where it came",
                old->name, old->version);
        vec_each (path, paths)
            add_touched(journal, journal->base, *path, touch);
    }
    return NULL;
}
