/* Which project governs an environment, and what its tools have in common. */
#include "install/project.h"

#include "host/change.h"

static bool has_file(const struct plan *plan, const char *directory, const char *name)
{
    return fs_exists(plan->machine->fs, path_join(plan->machine->arena, directory, name));
}

/* The nearest directory with `name`, from the working directory up. Or NULL. */
static const char *directory_with(const struct plan *plan, const char *name)
{
    struct fs *fs = plan->machine->fs;
    for (struct file *directory = fs_find(fs, ".", NULL); directory && directory != &fs->top;
         directory = directory->parent)
        if (has_file(plan, directory->path, name))
            return directory->path;
    return NULL;
}

/* Poetry names an environment outside its project NAME-HASH-pyX.Y, from the project's real path. */
static bool is_poetrys_for(const struct plan *plan, const char *directory)
{
    struct fs *fs = plan->machine->fs;
    const char *path = fs_spelt(fs, fs_real(fs, directory)),
               *hash = digest_of(fs->arena, str_of(fs->windows ? text_lower(fs->arena, path) : path)).base64;
    return text_has(path_name(plan->python->lasting_prefix), text_format(fs->arena, "-%.8s-py", hash));
}

struct project project_of(const struct plan *plan)
{
    struct fs *fs = plan->machine->fs;
    const char *prefix = plan->python->lasting_prefix, *parent = path_directory(fs->arena, prefix),
               *chosen = fs_path(fs, environment_nonempty(plan->environment, "UV_PROJECT_ENVIRONMENT")),
               *near = chosen ? directory_with(plan, uv_project.lock) : NULL;
    bool usual = text_eq(path_name(prefix), ".venv");
    if (text_ends(parent, "/.pixi/envs"))
        return (struct project){&pixi_project, path_directory(fs->arena, path_directory(fs->arena, parent))};
    if (near && text_eq(fs_real(fs, path_join(fs->arena, near, chosen)), fs_real(fs, prefix)))
        return (struct project){&uv_project, near};
    if (usual && !chosen && has_file(plan, parent, uv_project.lock))
        return (struct project){&uv_project, parent};
    if (usual && has_file(plan, parent, poetry_project.lock))
        return (struct project){&poetry_project, parent};
    near = text_has(path_name(prefix), "-py") ? directory_with(plan, poetry_project.lock) : NULL;
    return near && is_poetrys_for(plan, near) ? (struct project){&poetry_project, near} : (struct project){0};
}

const char *project_elsewhere(const struct plan *plan)
{
    return !project_of(plan).tool && text_matches(plan->python->lasting_prefix, "*/pypoetry/*virtualenvs/*")
               ? "this environment belongs to a Poetry project; run whyload in that project's directory"
               : NULL;
}

const char *project_manifest(const struct plan *plan, struct project project)
{
    const char *own = project.tool->own_manifest;
    return path_join(plan->machine->arena, project.directory,
                     own && has_file(plan, project.directory, own) ? own : "pyproject.toml");
}

const char *project_lock(const struct plan *plan, struct project project)
{
    return path_join(plan->machine->arena, project.directory, project.tool->lock);
}

names project_command(const struct plan *plan, struct project project, const char *verb)
{
    struct arena *arena = plan->machine->arena;
    names command =
        names_words(arena, text_format(arena, "%s %s %s", project.tool->name, verb, project.tool->directory_option));
    vec_push(arena, &command, project.directory);
    return command;
}

struct resolution project_call(struct install_session *s, struct project project, names command, bool only_output)
{
    const char *lock = path_join(s->arena, s->plan->python->lasting_prefix, ".lock");
    bool was_there = os_exists(lock);
    struct resolution result = tool_run(s, (struct tool_call){.who = project.tool->name,
                                                              .command = command,
                                                              .directory = project.directory,
                                                              .settings = project.tool->settings(s->plan),
                                                              .only_output = only_output,
                                                              .downloads = true});
    if (!was_there)
        os_remove(lock);
    return uv_classify(s->arena, result);
}

/* As a requirement in a string, a key, or the last part of a table's name. */
bool project_names(const struct plan *plan, struct project project, const char *key)
{
    struct arena *arena = plan->machine->arena;
    struct str rest = fs_text(plan->machine->fs, project_manifest(plan, project));
    for (struct str line; str_line(&rest, &line);) {
        line = str_trim(str_cut(&line, '#'));
        if (str_starts(line, "name") || str_starts(line, "description") || str_has(line, "never'"))
            continue;
        names pieces = names_split(arena, text_copy(arena, line), "\"'");
        vec_each (piece, pieces) {
            const char *start = str_starts(line, "[") && strrchr(*piece, '.') ? strrchr(*piece, '.') + 1 : *piece;
            if (text_eq(package_key(arena, text_copy(arena, (struct str){start, strcspn(start, " =<>!~[];(@")})), key))
                return true;
        }
    }
    return false;
}

static names snippet_command(const struct plan *plan, struct project project, const char *code)
{
    names command = names_of(plan->machine->arena, lasting_python(plan));
    vec_push(plan->machine->arena, &command, "-IBc");
    vec_push(plan->machine->arena, &command, python_snippet(plan, code));
    vec_push(plan->machine->arena, &command, project_manifest(plan, project));
    return command;
}

names manifest_append(const struct plan *plan, struct project project, const char *lines)
{
    names command = snippet_command(plan, project,
                                    "import sys; print('', *sys.argv[2:], sep=chr(10), file=open(sys.argv[1], 'a'))");
    names_extend(plan->machine->arena, &command, names_split(plan->machine->arena, lines, "|"));
    return command;
}

names manifest_insert(const struct plan *plan, struct project project, const char *start, const char *line)
{
    names command = snippet_command(
        plan, project,
        "import os, sys; path, at, new = map(os.fsencode, sys.argv[1:]); text = b'\\n' + open(path, 'rb').read(); "
        "open(path, 'wb').write(text.replace(b'\\n' + at, b'\\n' + at + b'\\n' + new, 1)[1:])");
    vec_push(plan->machine->arena, &command, start);
    vec_push(plan->machine->arena, &command, line);
    return command;
}

/* Windows PowerShell drops the double quotes of an argument. */
const char *toml_string(const struct plan *plan, const char *text)
{
    return text_format(plan->machine->arena,
                       !plan->machine->fs->windows ? "\"%s\""
                       : strchr(text, '\'')        ? "'''%s '''"
                                                   : "'%s'",
                       text);
}

names requirements_served(const struct plan *plan, const struct order *order, bool served)
{
    struct arena *arena = plan->machine->arena;
    names keys = order_served(plan, order, order_index(plan, order)), chosen = {0};
    vec_each (text, order->requirements)
        if (served == (requirement_key(arena, *text) && names_has(&keys, requirement_key(arena, *text))))
            vec_push(arena, &chosen, *text);
    return chosen;
}

static const char *string_after(struct arena *arena, struct str text, const char *lead)
{
    struct str rest = str_after(text, lead);
    return rest.len ? text_copy(arena, str_cut(&rest, '"')) : NULL;
}

/* The tools write these files themselves, always in the same form. */
struct str lock_entry(struct arena *arena, struct str lock, const char *key, const char *version)
{
    while ((lock = str_after(lock, "[[package]]")).len) {
        struct str entry = str_take(lock, lock.len - str_find(lock, "[[package]]").len);
        const char *name = string_after(arena, entry, "\nname = \"");
        if (name && text_eq(package_key(arena, name), key) &&
            (!version || is_same_version(arena, string_after(arena, entry, "\nversion = \""), version)))
            return entry;
    }
    return (struct str){0};
}

static const char *lock_index(struct arena *arena, struct str entry)
{
    const char *address = string_after(arena, entry, "\nsource = { registry = \"");
    address = address ? address : string_after(arena, str_find(entry, "\ntype = \"legacy\""), "\nurl = \"");
    /* Anything else is a directory of wheels, which the tool's own settings name. */
    return text_has(address, "://") ? address : NULL;
}

struct str lock_text(struct install_session *s, struct project project)
{
    struct buffer text = {.arena = s->arena};
    return str_of(os_read(project_lock(s->plan, project), FS_TEXT_LIMIT, &text) ? "" : buffer_text(&text));
}

void lock_describe(struct install_session *s, struct project project, move_list moves)
{
    struct str lock = moves.len ? lock_text(s, project) : (struct str){0};
    vec_each (move, moves) {
        struct str entry = move->to && !move->index ? lock_entry(s->arena, lock, move->key, move->to) : (struct str){0};
        bool locked = entry.len;
        move->index = move->index || !move->to
                          ? move->index
                          : lock_index(s->arena, locked ? entry : lock_entry(s->arena, lock, move->key, NULL));
        while (!move->address && (entry = str_find(entry, "\"sha256:")).len) {
            entry = str_drop(entry, 1);
            names_add_once(s->arena, &move->hashes, text_copy(s->arena, str_cut(&entry, '"')));
        }
    }
}

struct available lock_versions(struct install_session *s, const char *key)
{
    move_list any = {0};
    vec_push(s->arena, &any, {.key = key, .to = ""});
    s->project.tool->locate(s, s->project, any);
    /* pip would ask its own index, which a project with sources of its own may not use. */
    if (!any.items[0].index && !lock_entry(s->arena, lock_text(s, s->project), key, NULL).len &&
        s->project.tool != &uv_project &&
        str_has(fs_text(s->plan->machine->fs, project_manifest(s->plan, s->project)), "poetry.source"))
        return (struct available){{0}, INSTALL_UNSUPPORTED, "the lock file does not say which index has that package"};
    return wheel_tool_of(s->plan)->versions(s, key, any.items[0].index);
}
