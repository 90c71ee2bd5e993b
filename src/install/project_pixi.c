/* A workspace of pixi's, which installs conda's packages and wheels itself. */
#include "install/project.h"

static names command_here(const struct plan *plan, struct project project, const char *verb)
{
    names command = project_command(plan, project, verb);
    vec_push(plan->machine->arena, &command, "-e");
    vec_push(plan->machine->arena, &command, path_name(plan->python->lasting_prefix));
    return command;
}

static void add_step(const struct plan *plan, struct project project, const char *verb, names words, argv_list *steps)
{
    if (!words.len)
        return;
    vec_push(plan->machine->arena, steps, project_command(plan, project, verb));
    names_extend(plan->machine->arena, &vec_last(*steps), words);
}

/* pixi is told each package's index in the manifest. */
static void add_with_index(const struct plan *plan, struct project project, const struct order *order, argv_list *steps)
{
    struct arena *arena = plan->machine->arena;
    bool own = text_ends(project_manifest(plan, project), project.tool->own_manifest);
    names served = requirements_served(plan, order, true), listed = {0}, lines = {0};
    vec_each (text, served) {
        struct requirement wanted;
        requirement_parse(arena, *text, &wanted);
        const char *bounds = requirement_bounds(arena, &wanted) + strlen(wanted.name);
        if (project_names(plan, project, wanted.key))
            vec_push(arena, &listed, wanted.name);
        vec_push(arena, &lines,
                 text_format(arena, "[%spypi-dependencies.%s]|version = %s|index = %s", own ? "" : "tool.pixi.",
                             wanted.key, toml_string(plan, *bounds ? bounds : "*"),
                             toml_string(plan, order_index(plan, order))));
    }
    add_step(plan, project, "remove --pypi --no-install", listed, steps);
    if (lines.len)
        vec_push(arena, steps, manifest_append(plan, project, names_join(arena, lines, "|")));
}

static argv_list edit(const struct plan *plan, struct project project, const struct order *order, bool install)
{
    struct split_order parts = conda_split(plan, order);
    names wheels = requirements_served(plan, &parts.wheels, false);
    argv_list steps = {0};
    add_step(plan, project, "remove --no-install", parts.conda.removals, &steps);
    add_step(plan, project, "remove --pypi --no-install", parts.wheels.removals, &steps);
    add_with_index(plan, project, &parts.wheels, &steps);
    bool unfinished = steps.len;
    add_step(plan, project, install ? "add" : "add --no-install", parts.conda.requirements, &steps);
    add_step(plan, project, install ? "add --pypi" : "add --pypi --no-install", wheels, &steps);
    if (unfinished && !wheels.len && !parts.conda.requirements.len)
        vec_push(plan->machine->arena, &steps,
                 install ? command_here(plan, project, "install")
                         : project_command(plan, project, "lock --no-install"));
    return steps;
}

static void add_difference(struct install_session *s, struct json_object *entry, move_list *moves, struct map *locked)
{
    struct arena *arena = s->arena;
    const char *name = json_field(arena, entry, "name"), *version = json_field(arena, entry, "version"),
               *build = json_field(arena, entry, "build");
    bool conda = text_eq(json_field(arena, entry, "kind"), "conda");
    const char *key = name ? package_key(arena, name) : "";
    const struct package *old = conda ? packages_named(s->plan->packages->conda, key) : session_package(s, key);
    int64_t size = json_object_get_int64(json_member(entry, "size_bytes"));
    if (old)
        map_add(arena, locked, old->record);
    if (!name || !version ||
        (old && (conda ? text_eq(old->version, version) && text_eq(old->build, build)
                       : is_same_version(arena, old->version, version) || is_from_directory(s->plan, old))))
        return;
    vec_push(arena, moves,
             {.key = conda ? name : key,
              .from = old ? old->version : NULL,
              .to = version,
              .bytes = size > 0 ? (uint64_t)size : 0,
              .by_conda = conda,
              .from_build = old ? old->build : NULL,
              .to_build = conda ? build : NULL});
}

/* pixi has no dry run, so its list of what is locked is held against what is installed. */
static struct resolution pending(struct install_session *s, struct project project)
{
    struct resolution result =
        project_call(s, project, command_here(s->plan, project, "list --json --frozen --no-install"), true);
    struct json_object *list = json_read(str_find(result.said, "["));
    struct map locked = {0};
    for (size_t i = 0; i < json_count(list); i++)
        add_difference(s, json_object_array_get_idx(list, i), &result.moves, &locked);
    json_object_put(list);
    vec_each (each, s->plan->packages->conda)
        if (!map_get(&locked, str_of((*each)->record)))
            vec_push(s->arena, &result.moves,
                     {.key = (*each)->name, .from = (*each)->version, .by_conda = true, .from_build = (*each)->build});
    vec_each (each, s->plan->packages->python)
        if (!map_get(&locked, str_of((*each)->record)) &&
            text_has(package_installer(s->plan->machine->fs, *each), "pixi"))
            vec_push(s->arena, &result.moves, {.key = (*each)->key, .from = (*each)->version});
    return result;
}

static names sync(const struct plan *plan, struct project project, move_list moves)
{
    return command_here(plan, project, "install --locked");
}

static names run(const struct plan *plan, struct project project)
{
    return command_here(plan, project, "run --executable");
}

static names settings(const struct plan *plan)
{
    return names_words(plan->machine->arena, "PIXI_FROZEN PIXI_LOCKED PIXI_PROJECT_MANIFEST PIXI_NO_PROGRESS=true");
}

static names reinstall(const struct plan *plan, struct project project, names keys)
{
    struct split_order parts = conda_split(plan, &(struct order){.reinstalls = keys});
    names command = command_here(plan, project, "reinstall");
    names_extend(plan->machine->arena, &command, parts.conda.reinstalls);
    names_extend(plan->machine->arena, &command, parts.wheels.reinstalls);
    return command;
}

/* The environment's part of the lock file lists its indexes, and a wheel's entry may name one of its own. */
static void locate(struct install_session *s, struct project project, move_list moves)
{
    struct str lock = lock_text(s, project),
               part = str_after(lock, text_format(s->arena, "\n  %s:", path_name(s->plan->python->lasting_prefix))),
               first = str_after(str_after(part, "    indexes:"), "- ");
    const char *usual = text_copy(s->arena, str_trim(str_cut(&first, '\n')));
    vec_each (move, moves) {
        struct str entry = str_after(lock, text_format(s->arena, "\n  name: %s\n", move->key));
        entry.len -= str_find(entry, "\n- ").len;
        struct str own = str_after(entry, "\n  index: ");
        const char *index = own.len ? text_copy(s->arena, str_trim(str_cut(&own, '\n'))) : usual;
        move->index = move->by_conda || !text_has(index, "://") ? NULL : index;
    }
}

static struct available versions(struct install_session *s, const char *key)
{
    names specs = conda_split(s->plan, &(struct order){.requirements = names_of(s->arena, key)}).conda.requirements;
    if (!specs.len)
        return lock_versions(s, key);
    names command = project_command(s->plan, s->project, "search --json");
    vec_push(s->arena, &command, specs.items[0]);
    struct resolution result = project_call(s, s->project, command, true);
    struct json_object *answer = json_read(str_find(result.said, "{"));
    struct available found = {conda_versions_in(s, answer, specs.items[0]), result.failure, result.obstacle};
    json_object_put(answer);
    return found;
}

const struct project_tool pixi_project = {
    .name = "pixi",
    .lock = "pixi.lock",
    .own_manifest = "pixi.toml",
    .directory_option = "--manifest-path",
    .edit = edit,
    .pending = pending,
    .sync = sync,
    .run = run,
    .settings = settings,
    .reinstall = reinstall,
    .versions = versions,
    .locate = locate,
};
