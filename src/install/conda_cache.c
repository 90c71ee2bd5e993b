/* What conda's new packages hold, read from its cache before any of them is installed. */
#include "base/json.h"
#include "host/change.h"
#include "install/backend.h"

enum { CACHE_DEPTH = 14 };

names conda_loose_files(const struct journal *journal)
{
    os_entries entries = {0};
    names paths = {0};
    os_list(journal->arena, path_join(journal->arena, journal->base, "conda-meta"), FS_DIRECTORY_LIMIT, &entries);
    vec_each (entry, entries)
        if (!text_matches(entry->name, "*-*-*.json") && entry->kind != FILE_DIRECTORY)
            vec_push(journal->arena, &paths, path_join(journal->arena, "conda-meta", entry->name));
    return paths;
}

static names caches(struct install_session *s)
{
    if (s->conda_caches.len)
        return s->conda_caches;
    struct tool_call call = {
        .who = "conda", .command = names_of(s->arena, conda_program(s->plan)), .only_output = true};
    command_add(s->arena, &call.command, "info --json");
    struct json_object *answer = json_read(str_find(tool_run(s, call).said, "{"));
    s->conda_caches = json_texts(s->arena, json_member(answer, "pkgs_dirs"));
    names_extend(s->arena, &s->conda_caches, json_texts(s->arena, json_member(answer, "package cache")));
    json_object_put(answer);
    return s->conda_caches;
}

/* conda keeps a package at the top of its cache, and mamba below directories that spell its channel's address. */
static void find_unpacked(struct arena *arena, const char *directory, unsigned depth, struct map *by_title)
{
    os_entries entries = {0};
    os_list(arena, directory, FS_DIRECTORY_LIMIT, &entries);
    vec_each (entry, entries) {
        const char *path = path_join(arena, directory, entry->name);
        if (entry->kind == FILE_REGULAR || entry->kind == FILE_LINK)
            continue;
        if (text_matches(entry->name, "*-*-*") && os_exists(path_join(arena, path, "info"))) {
            if (!map_get(by_title, str_of(entry->name)))
                *map_at(arena, by_title, str_of(entry->name)) = (void *)path;
        } else if (depth < CACHE_DEPTH) {
            find_unpacked(arena, path, depth + 1, by_title);
        }
    }
}

/* A package for any Python holds site-packages and python-scripts, which conda puts where this Python has them. */
static void add_files(struct install_session *s, const char *directory, struct conda_files *found)
{
    const struct python *python = s->plan->python;
    const char *site = path_below(preload_rules_directory(python), python->prefix);
    os_entries tree = os_list_tree(s->arena, directory);
    vec_each (entry, tree) {
        const char *module = path_below(entry->name, "site-packages"),
                   *script = path_below(entry->name, "python-scripts"),
                   *path = module && site ? path_join(s->arena, site, module)
                           : script       ? path_join(s->arena, python->image->pe ? "Scripts" : "bin", script)
                                          : entry->name;
        if (entry->kind == FILE_DIRECTORY || path_below(entry->name, "info"))
            continue;
        found->pure &= !is_native_file(str_of(path)) && entry->kind != FILE_LINK;
        vec_push(s->arena, &found->files, {path, path_join(s->arena, directory, entry->name)});
    }
}

/* micromamba takes --force-reinstall to mean the installed build, so packages that move have a call of their own. */
static struct resolution download(struct install_session *s, const struct order *order, move_list moves, bool again)
{
    struct tool_call call = {
        .who = path_name(conda_program(s->plan)),
        .command = conda_command(s->plan, "install -y --download-only --no-deps", s->plan->python->prefix),
        .downloads = true};
    struct order named = *order;
    named.reinstalls = (names){0};
    command_add(s->arena, &call.command, again ? "--force-reinstall" : "");
    vec_each (move, moves)
        if (again == (text_eq(move->from, move->to) && text_eq(move->from_build, move->to_build))) {
            vec_push(s->arena, &named.reinstalls, move->key);
            vec_push(s->arena, &call.command, move_requirement(s->arena, move));
        }
    if (!named.reinstalls.len)
        return (struct resolution){0};
    conda_add_channels(s->plan, &named, &call.command);
    session_progress(s, "downloading %s", text_list(s->arena, named.reinstalls, 3));
    return tool_run(s, call);
}

/* The directory of each new package, or none at all if one is not in the cache. */
static bool find_all(struct install_session *s, move_list moves, names *unpacked)
{
    struct map by_title = {0};
    names directories = caches(s);
    vec_each (directory, directories)
        find_unpacked(s->arena, fs_path(s->plan->machine->fs, *directory), 0, &by_title);
    vec_each (move, moves) {
        const char *directory =
            map_get(&by_title, str_of(text_format(s->arena, "%s-%s-%s", move->key, move->to, move->to_build)));
        if (!directory) {
            unpacked->len = 0;
            return false;
        }
        vec_push(s->arena, unpacked, directory);
    }
    return true;
}

struct conda_files conda_fetch(struct install_session *s, const struct order *order, move_list moves)
{
    struct conda_files found = {.pure = true};
    move_list coming = {0};
    names unpacked = {0};
    vec_each (move, moves)
        if (move->to)
            vec_push(s->arena, &coming, *move);
    if (coming.len && !find_all(s, coming, &unpacked)) {
        found.result = download(s, order, coming, false);
        found.result = found.result.failure ? found.result : download(s, order, coming, true);
        found.pure = !found.result.failure && find_all(s, coming, &unpacked);
    }
    vec_each (directory, unpacked)
        add_files(s, *directory, &found);
    return found;
}
