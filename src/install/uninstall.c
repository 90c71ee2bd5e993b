/* Taking an installation back, without harm to what the user has installed since. */
#include "base/json.h"
#include "host/change.h"
#include "install/install.h"
#include "python/demands.h"

/* What has become of the packages since a change. */
struct since {
    const struct journal *journal;
    struct arena *arena;
    struct fs *fs;
    package_list now;
    struct map later; /* the keys of those that the user has installed or moved */
    demand_list demands;
};

static bool is_version(struct arena *arena, const struct package *package, const char *version)
{
    struct release a = release_parse(arena, str_of(package->version)),
                   b = release_parse(arena, str_of(version ? version : ""));
    return version && !release_compare(&a, &b);
}

static struct since look_again(const struct journal *journal, names before, move_list moves)
{
    struct python python = *journal->plan->python;
    struct since s = {.journal = journal, .arena = journal->arena, .fs = python.fs = fs_open_here(journal->arena)};
    struct map old = {0};
    vec_each (package, before)
        map_add(s.arena, &old, *package);
    vec_each (site, python.site_folders) {
        package_list found = packages_in_site(s.fs, *site);
        vec_each (package, found) {
            const struct move *move = move_of(moves, (*package)->key);
            vec_push(s.arena, &s.now, *package);
            if (!map_get(&old, str_of(text_format(s.arena, "%s==%s", (*package)->key, (*package)->version))) &&
                !(move && is_version(s.arena, *package, move->to)))
                map_add(s.arena, &s.later, (*package)->key);
        }
    }
    s.demands = demands_of(&python, s.now);
    return s;
}

/* The demand, by a later package or by one that stays for such, which undoing `move` would leave unmet. */
static const struct demand *needed_by(const struct since *s, const struct move *move)
{
    vec_each (demand, s->demands)
        if (move->to && text_eq(demand->requirement.key, move->key) && map_get(&s->later, str_of(demand->by->key)) &&
            requirement_allows(s->arena, &demand->requirement, move->to) &&
            (!move->from || !requirement_allows(s->arena, &demand->requirement, move->from)))
            return demand;
    return NULL;
}

/* A newcomer that is needed stays, and counts as a later package from then on. Gives those, in words. */
static names keep_needed(struct since *s, move_list moves)
{
    names kept = {0};
    for (size_t before = SIZE_MAX; before != kept.len;) {
        before = kept.len;
        vec_each (move, moves) {
            const struct demand *demand =
                move->from || map_get(&s->later, str_of(move->key)) ? NULL : needed_by(s, move);
            if (!demand)
                continue;
            map_add(s->arena, &s->later, move->key);
            vec_push(s->arena, &kept,
                     text_format(s->arena, "%s %s, which %s needs", move->key, move->to, demand->by->name));
        }
    }
    return kept;
}

const char *uninstall_obstacle(const struct journal *journal, const struct change *change, names going)
{
    struct swap swap;
    const char *problem = swap_open(journal, change, &swap);
    if (problem)
        return problem;
    if (!swap.moves.len)
        return text_format(journal->arena, "the files that were set aside in %s are gone", change->path);
    struct since s = look_again(journal, change->packages_before, swap.moves);
    vec_each (key, going)
        *map_at(s.arena, &s.later, str_of(*key)) = NULL;
    keep_needed(&s, swap.moves);
    vec_each (move, swap.moves) {
        const struct demand *demand = map_get(&s.later, str_of(move->key)) ? NULL : needed_by(&s, move);
        if (demand)
            return text_format(s.arena, "%s %s, installed since, requires %s, and before the fix there was %s %s",
                               demand->by->name, demand->by->version, requirement_bounds(s.arena, &demand->requirement),
                               move->key, move->from);
    }
    return NULL;
}

const char *uninstall_swap(struct journal *journal, const struct change *change)
{
    struct swap swap;
    const char *problem = swap_open(journal, change, &swap);
    if (problem)
        return problem;
    struct since s = look_again(journal, change->packages_before, swap.moves);
    names_extend(s.arena, &journal->kept, keep_needed(&s, swap.moves));
    struct map staying = map_copy(s.arena, &s.later);
    vec_each (package, s.now) {
        names files = map_get(&s.later, str_of((*package)->key)) ? package_files(s.fs, *package, "") : (names){0};
        vec_each (file, files)
            if (path_below(*file, journal->base))
                map_add(s.arena, &staying, path_below(*file, journal->base));
    }
    problem = swap_out(journal, &swap, &staying);
    if (!problem)
        swap_discard(s.arena, swap.folder);
    return problem;
}

static move_list moves_between(struct arena *arena, names before, names after)
{
    move_list moves = {0}, changed = {0};
    const names sides[] = {before, after};
    for (size_t side = 0; side < countof(sides); side++)
        vec_each (package, sides[side]) {
            const char *key = text_copy(arena, (struct str){*package, strcspn(*package, "=")}),
                       *version = *package + strlen(key);
            if (!move_of(moves, key))
                vec_push(arena, &moves, {.key = key});
            struct move *move = (struct move *)move_of(moves, key);
            *(side ? &move->to : &move->from) = version + strspn(version, "=");
        }
    vec_each (move, moves)
        if (!text_eq(move->from, move->to) && *move->key != '-')
            vec_push(arena, &changed, *move);
    return changed;
}

/* What conda's later packages depend on, by name. */
static void keep_condas_needs(const struct journal *journal, const struct change *change, struct map *needed)
{
    struct fs *fs = fs_open_here(journal->arena);
    package_list all = packages_in_conda(fs, journal->plan->python->prefix);
    for (size_t before = SIZE_MAX; before != needed->len;) {
        before = needed->len;
        vec_each (each, all) {
            const char *text = text_format(fs->arena, "%s=%s=%s", (*each)->name, (*each)->version, (*each)->build);
            if ((names_has(&change->packages_after, text) || names_has(&change->packages_before, text)) &&
                !map_get(needed, str_of((*each)->name)))
                continue;
            struct json_object *record = json_read(fs_text(fs, (*each)->record)),
                               *depends = json_member(record, "depends");
            for (size_t i = 0; i < json_count(depends); i++) {
                const char *line = json_text(fs->arena, json_object_array_get_idx(depends, i));
                if (line)
                    map_add(fs->arena, needed, text_copy(fs->arena, (struct str){line, strcspn(line, " ")}));
            }
            json_object_put(record);
        }
    }
}

static struct map newcomers_needed(struct journal *journal, const struct change *change, move_list moves)
{
    struct map needed = {0};
    if (change->installer == INSTALLER_CONDA) {
        keep_condas_needs(journal, change, &needed);
        return needed;
    }
    struct since s = look_again(journal, change->packages_before, moves);
    keep_needed(&s, moves);
    return s.later;
}

/* Only what the fix itself changed, and what has not changed again since. `==` would take 1.0+cu128 for 1.0. */
const char *uninstall_packages(struct journal *journal, const struct change *change)
{
    struct arena *arena = journal->arena;
    bool conda = change->installer == INSTALLER_CONDA;
    names now = installer_packages(journal->plan, change->installer), removals = {0}, restorations = {0};
    /* Format 1 does not say what an installer that was killed had done, so only what is gone is put back. */
    move_list moves = moves_between(arena, change->packages_before, change->packages_after),
              drift = moves_between(arena, change->packages_after, now);
    struct map needed = newcomers_needed(journal, change, moves);
    const char *index = NULL;
    vec_each (move, moves) {
        const struct move *again = move_of(drift, move->key);
        if (again && (again->to || !move->from))
            continue;
        if (move->from)
            vec_push(arena, &restorations, text_format(arena, conda ? "%s=%s" : "%s===%s", move->key, move->from));
        else if (map_get(&needed, str_of(move->key)))
            vec_push(arena, &journal->kept,
                     text_format(arena, "%s %s, which a later package needs", move->key, move->to));
        else
            vec_push(arena, &removals, move->key);
        index = index || !move->from ? index : own_index(journal->plan->machine, move->key, move->from);
    }
    names removal = removal_command(journal->plan, change->installer),
          restore = installer_command(journal->plan, change->installer, "install");
    names_extend(arena, &removal, names_words(arena, conda ? "--force" : ""));
    names_extend(arena, &removal, removals);
    names_extend(arena, &restore,
                 names_words(arena, index ? text_format(arena, "--no-deps --extra-index-url %s", index) : "--no-deps"));
    names_extend(arena, &restore, restorations);
    /* The old releases come first: if they cannot be had, nothing is lost. */
    const char *problem = restorations.len ? installer_run(journal->plan, restore, change->installer, true) : NULL;
    return problem || !removals.len ? problem : installer_run(journal->plan, removal, change->installer, true);
}
