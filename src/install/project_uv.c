/* A project of uv's. */
#include "install/project.h"

#define OVERRIDES "override-dependencies"

static bool is_required_by_another(const struct plan *plan, const char *key)
{
    demand_list demands = demands_of(plan->python, plan->packages->python);
    vec_each (demand, demands)
        if (text_eq(demand->requirement.key, key) && !is_from_directory(plan, demand->by))
            return true;
    return false;
}

/* A marker that never holds is how uv is told to leave out what a dependency requires. */
static names override_command(const struct plan *plan, struct project project, names keys)
{
    struct arena *arena = plan->machine->arena;
    struct str rest = fs_text(plan->machine->fs, project_manifest(plan, project)), header = {0};
    names entries = {0};
    vec_each (key, keys)
        vec_push(arena, &entries, toml_string(plan, text_format(arena, "%s; sys_platform == 'never'", *key)));
    const char *list = names_join(arena, entries, ", "), *setting = text_format(arena, OVERRIDES " = [%s]", list);
    bool inside = false;
    for (struct str line; str_line(&rest, &line);) {
        inside = str_starts(str_trim(line), "[") ? str_starts(str_trim(line), "[tool.uv]") : inside;
        header = inside && !header.ptr ? line : header;
        if (inside && str_starts(str_trim(line), OVERRIDES) && str_has(line, "["))
            return manifest_insert(plan, project, text_copy(arena, str_take(line, line.len - str_after(line, "[").len)),
                                   text_format(arena, "    %s,", list));
    }
    return header.ptr ? manifest_insert(plan, project, text_copy(arena, header), setting)
                      : manifest_append(plan, project, text_format(arena, "[tool.uv]|%s", setting));
}

static void forbid_builds(struct arena *arena, names requirements, names *command)
{
    vec_each (text, requirements)
        if (requirement_key(arena, *text))
            vec_push(arena, command, text_format(arena, "--no-build-package=%s", requirement_key(arena, *text)));
}

/*
 * uv takes every package that it can from an index that is not `explicit`. So the index is written first, and nothing
 * is resolved until the project names it for these packages alone.
 */
static argv_list edit(const struct plan *plan, struct project project, const struct order *order, bool install)
{
    struct arena *arena = plan->machine->arena;
    names served = requirements_served(plan, order, true), others = requirements_served(plan, order, false),
          overridden = {0}, removed = {0};
    const char *index = order_index(plan, order), *name = served.len ? index_name(plan->machine, index) : NULL;
    argv_list steps = {0};
    vec_each (key, order->removals)
        if (is_required_by_another(plan, *key))
            vec_push(arena, &overridden, *key);
        else if (project_names(plan, project, *key))
            vec_push(arena, &removed, *key);
    if (overridden.len)
        vec_push(arena, &steps, override_command(plan, project, overridden));
    if (name && !str_has(fs_text(plan->machine->fs, project_manifest(plan, project)), index))
        vec_push(arena, &steps,
                 manifest_append(plan, project,
                                 text_format(arena, "[[tool.uv.index]]|name = %s|url = %s|explicit = true",
                                             toml_string(plan, name), toml_string(plan, index))));
    if (removed.len) {
        vec_push(arena, &steps, project_command(plan, project, "remove --frozen"));
        names_extend(arena, &vec_last(steps), removed);
    }
    if (name) {
        vec_push(arena, &steps, project_command(plan, project, "add --frozen"));
        names_extend(arena, &vec_last(steps), served);
        vec_push(arena, &vec_last(steps), "--index");
        vec_push(arena, &vec_last(steps), text_format(arena, "%s=%s", name, index));
    }
    if (others.len) {
        vec_push(arena, &steps, project_command(plan, project, install ? "add" : "add --no-sync"));
        names_extend(arena, &vec_last(steps), others);
    } else if (steps.len) {
        vec_push(arena, &steps, project_command(plan, project, install ? "sync --inexact" : "lock"));
    }
    if (!install && steps.len)
        forbid_builds(arena, order->requirements, &vec_last(steps));
    return steps;
}

static struct resolution pending(struct install_session *s, struct project project)
{
    struct resolution result = project_call(
        s, project, project_command(s->plan, project, "sync --inexact --dry-run --frozen --no-install-workspace"),
        false);
    move_list moves = uv_moves(s->arena, result.said);
    if (str_has(result.said, "Would replace "))
        return resolution_failed(s->arena, INSTALL_UNSUPPORTED,
                                 "uv would make this environment anew, for another Python; run `uv sync` first");
    vec_each (move, moves)
        if (!text_starts(move->address, "file:") || text_has(move->address, ".whl"))
            vec_push(s->arena, &result.moves, *move);
    return result;
}

static names sync(const struct plan *plan, struct project project, move_list moves)
{
    names command = project_command(plan, project, "sync --inexact --locked"), keys = {0};
    vec_each (move, moves)
        vec_push(plan->machine->arena, &keys, move->key);
    forbid_builds(plan->machine->arena, keys, &command);
    return command;
}

static names run(const struct plan *plan, struct project project)
{
    return project_command(plan, project, "run");
}

static names settings(const struct plan *plan)
{
    struct arena *arena = plan->machine->arena;
    names list = names_words(arena, "VIRTUAL_ENV UV_FROZEN UV_LOCKED UV_NO_SYNC UV_PYTHON_DOWNLOADS=never");
    vec_push(arena, &list, text_format(arena, "UV_PYTHON=%s", fs_spelt(plan->machine->fs, lasting_python(plan))));
    vec_push(
        arena, &list,
        text_format(arena, "UV_PROJECT_ENVIRONMENT=%s", fs_spelt(plan->machine->fs, plan->python->lasting_prefix)));
    return list;
}

const struct project_tool uv_project = {
    .name = "uv",
    .lock = "uv.lock",
    .directory_option = "--project",
    .edit = edit,
    .pending = pending,
    .sync = sync,
    .run = run,
    .settings = settings,
    .versions = lock_versions,
    .locate = lock_describe,
};
