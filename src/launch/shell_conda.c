/* What conda does to the variables, since its own shell code runs programs and cannot be followed. */
#include "base/json.h"
#include "launch/shell.h"

/* A package's, and then those of `conda env config vars set`. */
static void export_stored(struct shell_reader *shell, const char *prefix, enum reach reach)
{
    names files = fs_glob(shell->fs, prefix, "etc/conda/env_vars.d/*");
    vec_push(shell->arena, &files, path_join(shell->arena, prefix, "conda-meta/state"));
    vec_each (file, files) {
        struct str text = fs_text(shell->fs, *file);
        struct json_object *whole = shell_spend_on_text(shell, text.len) ? json_read(text) : NULL,
                           *stored = file == &vec_last(files) ? json_member(whole, "env_vars") : whole;
        names keys = json_keys(shell->arena, stored);
        vec_each (key, keys) {
            const char *value = json_field(shell->arena, stored, *key);
            shell->file = *file;
            shell->line = 0;
            shell->statement = NULL;
            if (value && !text_eq(value, "***unset***") && shell_spend(shell, 1))
                shell_assign(shell, *key, (struct expansion){value, false}, true, reach);
        }
        json_object_put(whole);
    }
}

static void activate(struct shell_reader *shell, const char *prefix, enum reach reach)
{
    struct expansion path = shell_value(shell, "PATH");
    names scripts = fs_glob(shell->fs, prefix, "etc/conda/activate.d/*.sh");
    shell_assign(shell, "CONDA_PREFIX", (struct expansion){prefix, false}, true, reach);
    shell_assign(
        shell, "PATH",
        (struct expansion){text_format(shell->arena, "%s/bin:%s", prefix, path.text ? path.text : ""), path.unknown},
        true, reach);
    shell->front = reach == RUNS_YES ? path_join(shell->arena, prefix, "bin") : NULL;
    export_stored(shell, prefix, reach);
    vec_each (script, scripts)
        shell_source(shell, *script, reach);
}

void shell_activate(struct shell_reader *shell, const char *name, enum reach reach)
{
    const char *program = shell_value(shell, "CONDA_EXE").text, *home = shell_value(shell, "HOME").text;
    const char *root = program ? path_directory(shell->arena, path_directory(shell->arena, program))
                               : shell_value(shell, "MAMBA_ROOT_PREFIX").text;
    names found = strchr(name, '/') ? names_of(shell->arena, name) : (names){0};
    if (root)
        vec_push(shell->arena, &found,
                 text_eq(name, "base") ? root : text_format(shell->arena, "%s/envs/%s", root, name));
    if (home)
        names_extend(shell->arena, &found, fs_glob(shell->fs, home, text_format(shell->arena, "*/envs/%s", name)));
    if (home)
        vec_push(shell->arena, &found, text_format(shell->arena, "%s/.conda/envs/%s", home, name));
    vec_each (prefix, found)
        if (fs_is_directory(shell->fs, path_join(shell->arena, *prefix, "conda-meta"))) {
            activate(shell, *prefix, reach);
            return;
        }
    shell_forget_paths(shell);
}

/* The block that `conda init` writes asks conda for code, and that code activates the base environment. */
void shell_conda_hook(struct shell_reader *shell, const char *word, enum reach reach)
{
    struct str rest = str_after(str_of(word), "$('");
    const char *program = text_copy(shell->arena, str_cut(&rest, '\'')), *home = shell_value(shell, "HOME").text;
    struct str settings = home ? fs_text(shell->fs, path_join(shell->arena, home, ".condarc")) : (struct str){0};
    shell_assign(shell, "CONDA_EXE", (struct expansion){program, false}, true, reach);
    if (!str_has(settings, "auto_activate_base: false") && !str_has(settings, "auto_activate: false"))
        shell_activate(shell, "base", reach);
    shell->has_conda = true;
    shell_assign(shell, "?", (struct expansion){"0", false}, false, RUNS_YES);
}

void shell_conda_found(struct shell_reader *shell, const char *word, enum reach reach)
{
    struct str command = str_after(str_of(word ? word : "$(conda "), "$(");
    const char *program = shell_program(shell, shell_expand(shell, str_cut(&command, ' ')).text);
    shell->has_conda = true;
    if (program && !text_ends(program, "micromamba"))
        shell_assign(shell, "CONDA_EXE", (struct expansion){fs_real(shell->fs, program), false}, true, reach);
    if (text_has(word, "conda shell.") && !shell_value(shell, "CONDA_PREFIX").text)
        shell_activate(shell, "base", reach);
}
