/*
 * A package is rolled back whole or not at all. It stays if the user has edited, replaced or removed it since, or if a
 * package that stays needs it. Where a rollback would then break a requirement that is met now, there is none.
 */
#include "host/change.h"
#include "install/backend.h"

/* One package's requirement on another. */
struct dependency {
    const char *by, *by_version, *key, *text;
    const struct requirement *python; /* NULL for conda's */
    const char *holder;               /* the key that decides whether `by` stays */
};

typedef VEC(struct dependency) dependency_list;

struct survey {
    const struct journal *journal;
    const struct swap *swap;
    struct arena *arena;
    struct fs *fs;
    struct since *since;
    struct map files;   /* the swap's, by path */
    struct map ours;    /* by key: the packages that are as the swap installed them */
    struct map holders; /* by the record of such a package: the key of its move */
    package_list now;
    names going;
};

static bool is_in(const struct map *map, const char *key)
{
    return key && map_get(map, str_of(key));
}

const char *since_mark(struct arena *arena, struct since *since, const char *path)
{
    void **known = map_at(arena, &since->marks, str_of(path));
    *known = *known ? *known : (void *)swap_mark(arena, path);
    return *known;
}

enum standing { STANDING_UNCHANGED, STANDING_OURS, STANDING_LATER };

/* An old record kept no files, so there only the version can tell. */
static enum standing standing_by_version(struct survey *s, const struct package *package, const char **holder)
{
    const struct move *move = move_of(s->swap->moves, package_move_key(package));
    bool conda = s->swap->moves.len && s->swap->moves.items[0].by_conda;
    *holder = package_move_key(package);
    if (conda ? !package->build && text_eq(package_installer(s->fs, package), "conda") : package->build != NULL)
        return STANDING_UNCHANGED;
    if (move && is_same_version(s->arena, move->to, package->version))
        return STANDING_OURS;
    return names_has(&s->swap->before, package_title(s->arena, package)) && !move ? STANDING_UNCHANGED : STANDING_LATER;
}

static bool lists_conda(names titles)
{
    vec_each (title, titles)
        if (!text_has(*title, "=="))
            return true;
    return false;
}

/* The list of a package's files tells one installation of a version from another, such as an editable one. */
static enum standing standing_of(struct survey *s, const struct package *package, const char **holder)
{
    if (!s->swap->directory)
        return standing_by_version(s, package, holder);
    const char *list = package_list_path(s->journal, s->fs, package),
               *now = list ? since_mark(s->arena, s->since, swap_whole(s->journal, list)) : NULL;
    const struct swapped_file *file = list ? map_get(&s->files, str_of(list)) : NULL;
    if (!file)
        return names_has(&s->swap->before, package_title(s->arena, package)) ||
                       (package->build && !lists_conda(s->swap->before))
                   ? STANDING_UNCHANGED
                   : STANDING_LATER;
    const char *backup = swap_backup_path(s->journal, s->swap, file);
    *holder = file->package;
    if (s->swap->half_done && backup &&
        (!os_exists(backup) || (!text_eq(now, file->mark) && text_eq(now, swap_mark(s->arena, backup)))))
        return STANDING_UNCHANGED;
    /* What is left of a record, without its list, is no installation. */
    if (!now)
        return file->mark ? STANDING_OURS : STANDING_UNCHANGED;
    return text_eq(now, file->mark) || text_eq(file->mark, MARK_UNKNOWN) ? STANDING_OURS : STANDING_LATER;
}

static void protect(struct survey *s, const struct package *package)
{
    names paths = package_paths(s->journal, s->fs, package);
    vec_each (path, paths)
        map_add(s->arena, &s->since->protected, *path);
}

static void sort_packages(struct survey *s)
{
    vec_each (each, s->now) {
        const struct package *package = *each;
        const char *key = package_move_key(package), *holder = key;
        enum standing standing = standing_of(s, package, &holder);
        map_add(s->arena, &s->since->present, key);
        if (standing == STANDING_OURS && holder) {
            map_add(s->arena, &s->ours, holder);
            *map_at(s->arena, &s->holders, str_of(package->record)) = (void *)holder;
        }
        if (standing != STANDING_LATER || names_has(&s->going, key))
            continue;
        map_add(s->arena, &s->since->later, key);
        protect(s, package);
        key = move_of(s->swap->moves, key) ? key : holder;
        if (move_of(s->swap->moves, key) && map_add(s->arena, &s->since->staying, key))
            vec_push(s->arena, &s->since->left,
                     text_format(s->arena, "%s %s, which you installed after the fix", key, package->version));
    }
}

static void keep_whole(struct survey *s, const struct move *move, const char *why)
{
    map_add(s->arena, &s->since->staying, move->key);
    map_add(s->arena, &s->since->whole, move->key);
    vec_push(s->arena, &s->since->kept, text_format(s->arena, "%s %s, %s", move->key, move->to, why));
    vec_each (package, s->now)
        if (text_eq(map_get(&s->holders, str_of((*package)->record)), move->key))
            protect(s, *package);
}

static bool is_edited(struct survey *s, const struct swapped_file *file)
{
    const char *path = swap_whole(s->journal, file->path), *backup = swap_backup_path(s->journal, s->swap, file);
    struct file_status status;
    if (text_ends(path, ".pyc") || is_in(&s->since->protected, file->path) || os_status(path, &status) ||
        status.kind == FILE_DIRECTORY)
        return false;
    const char *now = since_mark(s->arena, s->since, path);
    return !text_eq(now, file->mark) && !(backup && text_eq(now, swap_mark(s->arena, backup)));
}

static void find_users_changes(struct survey *s)
{
    vec_each (move, s->swap->moves)
        if (move->to && !is_in(&s->ours, move->key) && !names_has(&s->going, move->key) &&
            map_add(s->arena, &s->since->staying, move->key) && move->from)
            vec_push(s->arena, &s->since->left,
                     text_format(s->arena, "%s uninstalled, since you removed it after the fix", move->key));
    vec_each (file, s->swap->files) {
        const struct move *move = move_of(s->swap->moves, file->package);
        if (move && move->to && !is_in(&s->since->staying, move->key) && !names_has(&s->going, move->key) &&
            is_edited(s, file))
            keep_whole(s, move,
                       text_format(s->arena, "since you edited %s",
                                   fs_spelt(s->journal->plan->machine->fs, swap_whole(s->journal, file->path))));
    }
}

static void add_conda_needs(struct survey *s, struct dependency need, struct str record, dependency_list *needs)
{
    struct json_object *json = json_read(record);
    names specs = json_texts(s->arena, json_member(json, "depends"));
    json_object_put(json);
    vec_each (spec, specs) {
        need.key = conda_spec_name(s->arena, *spec);
        need.text = *spec;
        vec_push(s->arena, needs, need);
    }
}

static void add_python_need(struct survey *s, struct dependency need, const struct requirement *requirement,
                            dependency_list *needs)
{
    need.key = requirement->key;
    need.text = requirement_bounds(s->arena, requirement);
    need.python = requirement;
    vec_push(s->arena, needs, need);
}

static struct dependency need_by(struct survey *s, const struct package *package)
{
    const char *holder = map_get(&s->holders, str_of(package->record));
    return (struct dependency){
        .by = package->name, .by_version = package->version, .holder = holder ? holder : package_move_key(package)};
}

/* Those of the later packages and of the swap's own. */
static dependency_list needs_now(struct survey *s)
{
    struct python python = *s->journal->plan->python;
    package_list distributions = {0};
    dependency_list needs = {0};
    python.fs = s->fs;
    vec_each (package, s->now) {
        struct dependency need = need_by(s, *package);
        if (!(*package)->build)
            vec_push(s->arena, &distributions, *package);
        else if (is_in(&s->since->later, need.holder) || move_of(s->swap->moves, need.holder))
            add_conda_needs(s, need, fs_text(s->fs, (*package)->record), &needs);
    }
    demand_list demands = demands_of(&python, distributions);
    vec_each (demand, demands)
        add_python_need(s, need_by(s, demand->by), &demand->requirement, &needs);
    return needs;
}

/* Those of the old versions that would come back, from their backups. */
static dependency_list needs_before(struct survey *s)
{
    dependency_list needs = {0};
    vec_each (file, s->swap->files) {
        const struct move *move = move_of(s->swap->moves, file->package);
        bool states_needs = move && (move->by_conda ? text_starts(file->path, "conda-meta/")
                                                    : text_ends(file->path, ".dist-info/METADATA"));
        if (!states_needs || !file->backup || !move->from || is_in(&s->since->staying, move->key))
            continue;
        struct dependency need = {.by = move->key, .by_version = move->from, .holder = move->key};
        struct str rest = fs_text(s->fs, swap_backup_path(s->journal, s->swap, file));
        if (move->by_conda)
            add_conda_needs(s, need, rest, &needs);
        for (struct str line; !move->by_conda && str_line(&rest, &line) && line.len;) {
            struct requirement *requirement = arena_new(s->arena, struct requirement);
            if (str_is(str_cut(&line, ':'), "Requires-Dist") &&
                requirement_parse(s->arena, text_copy(s->arena, str_trim(line)), requirement) &&
                marker_holds(s->journal->plan->python, requirement->marker, NULL) == HOLDS)
                add_python_need(s, need, requirement, &needs);
        }
    }
    return needs;
}

static bool allows(struct survey *s, const struct dependency *need, const char *version, const char *build)
{
    return version && (need->python ? requirement_allows(s->arena, need->python, version)
                                    : conda_spec_allows(s->arena, need->text, version, build));
}

/* The move whose rollback would leave the need unmet, or NULL. */
static const struct move *move_needed(struct survey *s, const struct dependency *need)
{
    const struct move *move = move_of(s->swap->moves, need->key);
    bool counts = is_in(&s->since->later, need->holder) || is_in(&s->since->whole, need->holder);
    return counts && move && (need->python || move->by_conda) && !is_in(&s->since->staying, move->key) &&
                   is_in(&s->ours, move->key) && allows(s, need, move->to, move->to_build) &&
                   !allows(s, need, move->from, move->from_build)
               ? move
               : NULL;
}

static bool is_complete(struct survey *s, const struct move *move)
{
    vec_each (file, s->swap->files) {
        const char *backup = text_eq(file->package, move->key) ? swap_backup_path(s->journal, s->swap, file) : NULL;
        if (text_eq(file->package, move->key) && !text_ends(file->path, ".pyc") &&
            ((file->mark && !os_exists(swap_whole(s->journal, file->path))) || (backup && !os_exists(backup))))
            return false;
    }
    return true;
}

/* A newcomer that is needed stays. A swap that is half done must be finished, so there any whole package may. */
static void keep_needed(struct survey *s, dependency_list needs)
{
    for (size_t before = SIZE_MAX; before != s->since->kept.len;) {
        before = s->since->kept.len;
        vec_each (need, needs) {
            const struct move *move = move_needed(s, need);
            if (move && (s->swap->half_done ? is_complete(s, move) : !move->from))
                keep_whole(s, move, text_format(s->arena, "which %s needs", need->by));
        }
    }
}

static const struct package *provider_now(struct survey *s, const struct dependency *need)
{
    vec_each (package, s->now)
        if (((*package)->build == NULL) == (need->python != NULL) && text_eq(package_move_key(*package), need->key))
            return *package;
    return NULL;
}

static bool is_unmet_already(struct survey *s, dependency_list needs, const struct dependency *old)
{
    const struct package *provider = provider_now(s, old);
    vec_each (need, needs)
        if (text_eq(need->holder, old->holder) && text_eq(need->key, old->key) &&
            !(provider && allows(s, need, provider->version, provider->build)))
            return true;
    return false;
}

static const char *obstacle_in(struct survey *s, dependency_list needs)
{
    vec_each (need, needs) {
        const struct move *move = move_needed(s, need);
        if (move)
            return text_format(s->arena, "%s %s, %s, requires %s, and before the fix there was %s %s", need->by,
                               need->by_version,
                               is_in(&s->since->later, need->holder) ? "installed since" : "which stays", need->text,
                               move->key, move->from);
    }
    dependency_list old_needs = needs_before(s);
    vec_each (need, old_needs) {
        const struct package *provider = provider_now(s, need);
        bool goes_back = (move_of(s->swap->moves, need->key) && !is_in(&s->since->staying, need->key)) ||
                         names_has(&s->going, need->key);
        if (goes_back || !allows(s, need, version_among(s->arena, s->swap->before, need->key, !need->python), NULL) ||
            (provider && allows(s, need, provider->version, provider->build)) || is_unmet_already(s, needs, need))
            continue;
        return text_format(s->arena, "%s %s would come back and requires %s, but %s is %s%s now", need->by,
                           need->by_version, need->text, need->key, provider ? "at " : "uninstalled",
                           provider ? provider->version : "");
    }
    return NULL;
}

struct since since_swap(const struct journal *journal, const struct swap *swap, bool forced, names going)
{
    struct since since = {0};
    struct survey s = {.journal = journal,
                       .swap = swap,
                       .arena = journal->arena,
                       .fs = fs_open_here(journal->arena),
                       .since = &since,
                       .going = going};
    s.now = packages_now(journal, s.fs);
    vec_each (file, swap->files)
        *map_at(s.arena, &s.files, str_of(file->path)) = file;
    sort_packages(&s);
    vec_each (key, swap->staying) {
        const struct move *move = move_of(swap->moves, *key);
        if (move && move->to && !is_in(&since.staying, *key) && (is_in(&s.ours, *key) || is_in(&since.present, *key)))
            keep_whole(&s, move, "as the earlier undo chose");
        map_add(s.arena, &since.staying, *key);
    }
    if (forced)
        return since;
    if (!swap->half_done)
        find_users_changes(&s);
    dependency_list needs = needs_now(&s);
    keep_needed(&s, needs);
    since.obstacle = swap->half_done ? NULL : obstacle_in(&s, needs);
    return since;
}
