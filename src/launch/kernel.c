/* A Jupyter kernel: the server's own variables, with those of kernel.json on top. */
#include "base/json.h"
#include "launch/privacy.h"

/* jupyter_core.paths: the active environment comes before the user's own, unless it is conda's base. */
static names kernel_directories(const struct launch_request *request)
{
    struct arena *arena = request->fs->arena;
    const char *path = launch_variable(request, "JUPYTER_PATH"), *data = launch_variable(request, "JUPYTER_DATA_DIR"),
               *home = launch_home(request), *venv = launch_variable(request, "VIRTUAL_ENV"),
               *conda = launch_variable(request, "CONDA_PREFIX"),
               *wanted = launch_variable(request, "JUPYTER_PREFER_ENV_PATH");
    const char *active = venv || conda ? path_join(arena, venv ? venv : conda, "share/jupyter") : NULL;
    bool first = wanted ? !text_among(text_lower(arena, wanted), "no n false off 0 0.0")
                        : venv || !text_eq(launch_variable(request, "CONDA_DEFAULT_ENV"), "base");
    names directories = path ? fs_path_list(request->fs, path) : (names){0},
          own = names_words(arena, home && !data ? ".local/share/jupyter Library/Jupyter AppData/Roaming/jupyter" : "");
    if (active && first)
        vec_push(arena, &directories, active);
    if (data)
        vec_push(arena, &directories, data);
    vec_each (directory, own)
        vec_push(arena, &directories, path_join(arena, home, *directory));
    if (active && !first)
        vec_push(arena, &directories, active);
    names_extend(arena, &directories, names_words(arena, "/usr/local/share/jupyter /usr/share/jupyter"));
    return directories;
}

static names kernel_files(const struct launch_request *request)
{
    names files = {0}, directories = kernel_directories(request);
    vec_each (directory, directories)
        names_extend(request->fs->arena, &files, fs_glob(request->fs, *directory, "kernels/*/kernel.json"));
    return files;
}

names launch_kernel_names(const struct launch_request *request)
{
    names found = {0}, files = kernel_files(request);
    struct map seen = {0};
    vec_each (file, files)
        if (str_has(fs_text(request->fs, *file), "python") &&
            map_add(request->fs->arena, &seen, path_name(path_directory(request->fs->arena, *file))))
            vec_push(request->fs->arena, &found, path_name(path_directory(request->fs->arena, *file)));
    return found;
}

static const char *read_kernel(struct launch *launch, const char *path)
{
    struct arena *arena = launch->request.fs->arena;
    struct str text = fs_text(launch->request.fs, path);
    struct json_object *kernel = json_read(text), *arguments = json_member(kernel, "argv"),
                       *variables = json_member(kernel, "env");
    const struct environment *server = launch->environment =
        environment_assign(arena, launch->request.current, launch->request.assignments);
    names command = {0};
    for (size_t i = 0; i < json_count(arguments); i++) {
        const char *word = json_text(arena, json_object_array_get_idx(arguments, i));
        vec_push(arena, &command, word ? text_replace(arena, word, "{resource_dir}", path_directory(arena, path)) : "");
    }
    names keys = json_keys(arena, variables);
    vec_each (key, keys) {
        const char *value = json_field(arena, variables, *key);
        launch_set(launch, *key, value ? launch_expand(arena, server, value) : NULL, path,
                   variable_may_be_shown(*key) ? launch_line_of(text, text_format(arena, "\"%s\"", *key)) : 0);
    }
    json_object_put(kernel);
    const char *program = command.len ? command.items[0] = fs_path(launch->request.fs, command.items[0]) : NULL;
    launch->python_source = path;
    /* Jupyter takes a bare `python` to mean the one that it runs on itself. */
    if (!text_starts(program, "python"))
        launch_follow(launch, command, path);
    return program ? NULL : text_format(arena, "%s is not a valid kernel.json", path);
}

const char *launch_kernel(struct launch *launch, const char *name)
{
    struct arena *arena = launch->request.fs->arena;
    names directories = kernel_directories(&launch->request);
    vec_each (directory, directories) {
        const char *path = text_format(arena, "%s/kernels/%s/kernel.json", *directory, name);
        if (!strchr(name, '/') && fs_is_file(launch->request.fs, path))
            return read_kernel(launch, path);
    }
    names files = kernel_files(&launch->request), known = launch_kernel_names(&launch->request);
    vec_each (file, files)
        if (text_eq(text_lower(arena, path_name(path_directory(arena, *file))), text_lower(arena, name)))
            return read_kernel(launch, *file);
    return known.len ? text_format(arena, "there is no such kernel, only %s", text_list(arena, known, 8))
                     : "no kernel is installed";
}
