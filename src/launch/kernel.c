/* A Jupyter kernel: the server's own variables, with those of kernel.json on top. */
#include "base/json.h"
#include "launch/launcher.h"

static names kernel_folders(const struct launch_request *request)
{
    struct arena *arena = request->fs->arena;
    const char *path = launch_variable(request, "JUPYTER_PATH"), *data = launch_variable(request, "JUPYTER_DATA_DIR"),
               *home = launch_home(request);
    const char *prefixes[] = {launch_variable(request, "VIRTUAL_ENV"), launch_variable(request, "CONDA_PREFIX"),
                              "/usr/local", "/usr"};
    names folders = path ? names_split(arena, path, ":") : (names){0};
    if (data)
        vec_push(arena, &folders, data);
    if (home) {
        vec_push(arena, &folders, path_join(arena, home, ".local/share/jupyter"));
        vec_push(arena, &folders, path_join(arena, home, "Library/Jupyter"));
        vec_push(arena, &folders, path_join(arena, home, "AppData/Roaming/jupyter"));
    }
    for (size_t i = 0; i < countof(prefixes); i++)
        if (prefixes[i])
            vec_push(arena, &folders, path_join(arena, prefixes[i], "share/jupyter"));
    return folders;
}

static names kernel_files(const struct launch_request *request)
{
    names files = {0}, folders = kernel_folders(request);
    vec_each (folder, folders)
        names_extend(request->fs->arena, &files, fs_glob(request->fs, *folder, "kernels/*/kernel.json"));
    return files;
}

names launch_kernel_names(const struct launch_request *request)
{
    names found = {0}, files = kernel_files(request);
    vec_each (file, files)
        if (str_has(fs_text(request->fs, *file), "python"))
            names_add_once(request->fs->arena, &found, path_name(path_folder(request->fs->arena, *file)));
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
    const char *program = json_count(arguments) ? json_text(arena, json_object_array_get_idx(arguments, 0)) : NULL;
    /* Jupyter takes a bare `python` to mean the one that it runs on itself. */
    launch->python = program && strchr(program, '/') && text_starts(path_name(program), "python") ? program : NULL;
    launch->python_source = path;
    names keys = json_keys(arena, variables);
    vec_each (key, keys) {
        const char *value = json_text(arena, json_member(variables, *key));
        launch_set(launch, *key, value ? launch_expand(arena, server, value) : NULL, path,
                   launch_line_of(text, text_format(arena, "\"%s\"", *key)));
    }
    json_object_put(kernel);
    return program ? NULL : text_format(arena, "%s is not a kernel's description", path);
}

const char *launch_kernel(struct launch *launch, const char *name)
{
    struct arena *arena = launch->request.fs->arena;
    names files = kernel_files(&launch->request), known = launch_kernel_names(&launch->request);
    vec_each (file, files)
        if (text_eq(text_lower(arena, path_name(path_folder(arena, *file))), text_lower(arena, name)))
            return read_kernel(launch, *file);
    return known.len ? text_format(arena, "there is no such kernel, only %s", text_list(arena, known, 8))
                     : "no kernel is installed";
}
