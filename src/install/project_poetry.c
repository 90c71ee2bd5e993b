/* A project of Poetry's. It has no way to leave out a package that another requires. */
#include "install/project.h"

static argv_list edit(const struct plan *plan, struct project project, const struct order *order, bool install)
{
    struct arena *arena = plan->machine->arena;
    names served = requirements_served(plan, order, true), others = requirements_served(plan, order, false);
    const char *index = order_index(plan, order), *name = served.len ? index_name(plan->machine, index) : NULL;
    argv_list steps = {0};
    vec_each (key, order->removals)
        if (project_names(plan, project, *key)) {
            vec_push(arena, &steps, project_command(plan, project, install ? "remove" : "remove --lock"));
            vec_push(arena, &vec_last(steps), *key);
        }
    if (name) {
        vec_push(arena, &steps, project_command(plan, project, "source add --priority=explicit"));
        vec_push(arena, &vec_last(steps), name);
        vec_push(arena, &vec_last(steps), index);
        vec_push(arena, &steps, project_command(plan, project, install ? "add" : "add --lock"));
        names_extend(arena, &vec_last(steps), served);
        vec_push(arena, &vec_last(steps), "--source");
        vec_push(arena, &vec_last(steps), name);
    }
    if (others.len) {
        vec_push(arena, &steps, project_command(plan, project, install ? "add" : "add --lock"));
        names_extend(arena, &vec_last(steps), others);
    }
    return steps;
}

/* It writes "  - Installing NAME (1.0)" and "  - Downgrading NAME (2.0 -> 1.0)". A path may follow a version. */
static struct resolution pending(struct install_session *s, struct project project)
{
    struct resolution result =
        project_call(s, project, project_command(s->plan, project, "install --dry-run --no-root"), false);
    for (struct str rest = result.said, line; str_line(&rest, &line);) {
        names words = names_words(s->arena, text_copy(s->arena, line));
        if (words.len < 4 || !text_among(words.items[1], "Installing Updating Downgrading") || !str_ends(line, ")"))
            continue;
        struct str to = str_has(line, " -> ") ? str_after(line, " -> ") : str_after(line, "(");
        const char *key = package_key(s->arena, words.items[2]);
        to = str_cut(&to, ')');
        struct str version = str_cut(&to, ' ');
        const struct package *package = session_package(s, key);
        if (!to.len || !package || !is_from_directory(s->plan, package))
            vec_push(s->arena, &result.moves,
                     {.key = key,
                      .to = text_copy(s->arena, version),
                      .address = str_has(to, ".whl") ? text_copy(s->arena, to) : NULL});
    }
    return result;
}

static names sync(const struct plan *plan, struct project project, move_list moves)
{
    return project_command(plan, project, "install --no-root");
}

/* Poetry takes its own options before `run`. */
static names run(const struct plan *plan, struct project project)
{
    names command = project_command(plan, project, "");
    vec_push(plan->machine->arena, &command, "run");
    return command;
}

static names settings(const struct plan *plan)
{
    struct arena *arena = plan->machine->arena;
    names list = names_words(arena, "CONDA_PREFIX CONDA_DEFAULT_ENV POETRY_NO_INTERACTION=1 "
                                    "POETRY_INSTALLER_ONLY_BINARY=:all:");
    vec_push(arena, &list,
             text_format(arena, "VIRTUAL_ENV=%s", fs_spelt(plan->machine->fs, plan->python->lasting_prefix)));
    return list;
}

const struct project_tool poetry_project = {
    .name = "poetry",
    .lock = "poetry.lock",
    .directory_option = "-C",
    .edit = edit,
    .pending = pending,
    .sync = sync,
    .run = run,
    .settings = settings,
    .versions = lock_versions,
    .locate = lock_describe,
};
