/* Environments that a project's manifest governs: the next sync reverts whatever is not in it. */
#include "install/commands.h"

static bool has_file(const struct plan *plan, const char *folder, const char *name)
{
    return fs_exists(plan->machine->fs, path_join(plan->machine->arena, folder, name));
}

/* The nearest folder with `name`, from the working folder up. Or NULL. */
static const char *folder_with(const struct plan *plan, const char *name)
{
    struct fs *fs = plan->machine->fs;
    for (struct file *folder = fs_find(fs, ".", NULL); folder && folder != &fs->top; folder = folder->parent)
        if (has_file(plan, folder->path, name))
            return folder->path;
    return NULL;
}

struct project project_of(const struct plan *plan)
{
    struct fs *fs = plan->machine->fs;
    const char *prefix = plan->python->lasting_prefix, *parent = path_folder(fs->arena, prefix),
               *chosen = environment_nonempty(plan->environment, "UV_PROJECT_ENVIRONMENT"),
               *near = chosen ? folder_with(plan, "uv.lock") : NULL;
    bool usual = text_eq(path_name(prefix), ".venv");
    if (text_ends(parent, "/.pixi/envs"))
        return (struct project){PROJECT_PIXI, path_folder(fs->arena, path_folder(fs->arena, parent))};
    if (near && text_eq(fs_real(fs, path_join(fs->arena, near, chosen)), fs_real(fs, prefix)))
        return (struct project){PROJECT_UV, near};
    if (usual && !chosen && has_file(plan, parent, "uv.lock"))
        return (struct project){PROJECT_UV, parent};
    if (usual && has_file(plan, parent, "poetry.lock"))
        return (struct project){PROJECT_POETRY, parent};
    near = text_has(prefix, "/pypoetry/virtualenvs/") ? folder_with(plan, "poetry.lock") : NULL;
    return (struct project){near ? PROJECT_POETRY : PROJECT_NONE, near};
}

names project_command(const struct plan *plan, struct project project, const char *verb)
{
    struct arena *arena = plan->machine->arena;
    names command = names_words(arena, text_format(arena,
                                                   project.kind == PROJECT_UV     ? "uv %s --project"
                                                   : project.kind == PROJECT_PIXI ? "pixi %s --manifest-path"
                                                                                  : "poetry %s -C",
                                                   verb));
    vec_push(arena, &command, project.folder);
    return command;
}

/* Neither uv nor pixi has an option for all that their manifests can say. `lines` are parted by `|`. */
static names append_lines(const struct plan *plan, const char *manifest, const char *lines)
{
    struct arena *arena = plan->machine->arena;
    names command = names_of(arena, lasting_python(plan));
    vec_push(arena, &command, "-Ic");
    vec_push(arena, &command, "import sys; print(*sys.argv[2:], sep=chr(10), file=open(sys.argv[1], \"a\"))");
    vec_push(arena, &command, manifest);
    names_extend(arena, &command, names_split(arena, lines, "|"));
    return command;
}

/* pixi is told each package's index in the manifest. */
static void add_to_pixi(const struct plan *plan, struct project project, struct installation *installation,
                        names requirements, const char *index)
{
    struct arena *arena = plan->machine->arena;
    bool own = has_file(plan, project.folder, "pixi.toml");
    const char *manifest = path_join(arena, project.folder, own ? "pixi.toml" : "pyproject.toml");
    struct str text = fs_text(plan->machine->fs, manifest);
    struct buffer lines = {.arena = arena};
    names removal = project_command(plan, project, "remove --pypi --no-install");
    size_t bare = removal.len;
    vec_each (each, requirements) {
        struct requirement wanted;
        if (!requirement_parse(arena, *each, &wanted))
            continue;
        const char *bounds = requirement_bounds(arena, &wanted) + strlen(wanted.name);
        if (str_has(text, text_format(arena, "\n%s =", wanted.name)) ||
            str_has(text, text_format(arena, ".%s]", wanted.name)) ||
            (!own && str_has(text, text_format(arena, "\"%s", wanted.name))))
            vec_push(arena, &removal, wanted.name);
        buffer_format(&lines, "|[%spypi-dependencies.%s]|version = \"%s\"|index = \"%s\"", own ? "" : "tool.pixi.",
                      wanted.name, *bounds ? bounds : "*", index);
    }
    if (removal.len > bare)
        vec_push(arena, &installation->steps, removal);
    vec_push(arena, &installation->steps, append_lines(plan, manifest, buffer_text(&lines)));
    vec_push(arena, &installation->steps, project_command(plan, project, "install"));
}

/*
 * uv takes every package that it can from an index that is not `explicit`. So the index is written first, and nothing
 * is resolved until the project names it for these packages alone.
 */
struct installation *project_addition(const struct plan *plan, struct project project, enum installer installer,
                                      names requirements, const char *index)
{
    struct arena *arena = plan->machine->arena;
    struct installation *installation = arena_new(arena, struct installation);
    const char *manifest = path_join(arena, project.folder, "pyproject.toml"),
               *name = index ? index_name(plan->machine, index) : NULL;
    names command = project_command(
        plan, project, project.kind == PROJECT_PIXI && installer != INSTALLER_CONDA ? "add --pypi" : "add");
    *installation = (struct installation){.installer = installer, .by_hand = true};
    if (index && project.kind == PROJECT_PIXI) {
        add_to_pixi(plan, project, installation, requirements, index);
        return installation;
    }
    names_extend(arena, &command, requirements);
    if (index && project.kind == PROJECT_POETRY) {
        names source = project_command(plan, project, "source add --priority=explicit");
        names_extend(arena, &source, names_words(arena, text_format(arena, "%s %s", name, index)));
        vec_push(arena, &installation->steps, source);
    } else if (index && project.kind == PROJECT_UV && !str_has(fs_text(plan->machine->fs, manifest), index)) {
        vec_push(arena, &installation->steps,
                 append_lines(
                     plan, manifest,
                     text_format(arena, "|[[tool.uv.index]]|name = \"%s\"|url = \"%s\"|explicit = true", name, index)));
    }
    if (index)
        names_extend(arena, &command,
                     names_words(arena, project.kind == PROJECT_UV
                                            ? text_format(arena, "--frozen --index %s=%s", name, index)
                                            : text_format(arena, "--source %s", name)));
    vec_push(arena, &installation->steps, command);
    if (index && project.kind == PROJECT_UV)
        vec_push(arena, &installation->steps, project_command(plan, project, "sync --inexact"));
    return installation;
}
