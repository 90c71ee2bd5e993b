/* An editable install's finder serves modules from outside sys.path. Each back end writes the paths into its source. */
#include "base/json.h"
#include "python/finder.h"
#include "python/token.h"

static void add_module(struct python *python, const char *name, const char *path)
{
    struct arena *arena = python->fs->arena;
    *map_at(arena, &python->editables, str_of(name)) =
        (void *)(text_starts(path_name(path), "__init__.") ? path_directory(arena, path) : path);
}

static bool is_module_file(const struct python *python, const char *path)
{
    return text_ends(path, ".py") || finder_extension_name(python, path_name(path)).len;
}

/* From a path below site-packages, such as demo/_core.abi3.so. */
static const char *name_of(struct arena *arena, const char *relative)
{
    const char *file = path_name(relative);
    size_t len = (size_t)(file - relative) + strcspn(file, ".");
    if (text_starts(file, "__init__.") && file != relative)
        len = (size_t)(file - relative) - 1;
    return text_replace(arena, text_copy(arena, (struct str){relative, len}), "/", ".");
}

/* meson-python names only its build directory, where Meson keeps the plan of the installation. */
static void read_install_plan(struct python *python, const char *directory)
{
    struct arena *arena = python->fs->arena;
    struct json_object *plan =
        json_read(fs_text(python->fs, path_join(arena, directory, "meson-info/intro-install_plan.json")));
    names kinds = json_keys(arena, plan);
    vec_each (kind, kinds) {
        names sources = json_keys(arena, json_member(plan, *kind));
        vec_each (source, sources) {
            const char *target =
                json_text(arena, json_member(json_member(json_member(plan, *kind), *source), "destination"));
            const char *relative = text_starts(target, "{py_p") ? strchr(target, '/') : NULL;
            if (relative && (is_module_file(python, relative) || text_eq(*kind, "install_subdirs")))
                add_module(python, name_of(arena, relative + 1), fs_path(python->fs, *source));
        }
    }
    json_object_put(plan);
}

static bool is_dotted_name(const char *text)
{
    for (const char *at = text; at && *at; at++)
        if (!is_name_char(*at) && *at != '.')
            return false;
    return text && *text;
}

/* setuptools, Hatch, PDM and scikit-build-core each put a module's name just before its path. */
static void take_literal(struct python *python, const char *site, const char *before, const char *literal)
{
    struct fs *fs = python->fs;
    const char *path = strpbrk(literal, "/\\") || is_module_file(python, literal) ? fs_path(fs, literal) : NULL;
    if (!path || (*path != '/' && !is_module_file(python, path)))
        return;
    path = path_join(fs->arena, site, path);
    if (fs_is_directory(fs, path_join(fs->arena, path, "meson-info")))
        read_install_plan(python, path);
    else if (is_dotted_name(before) && (fs_exists(fs, path) ? !fs_is_file(fs, path) || is_module_file(python, path)
                                                            : fs_is_file(fs, text_format(fs->arena, "%s.py", path))))
        add_module(python, before, path);
    else if (text_ends(path, "/__init__.py") && fs_is_file(fs, path))
        add_module(python, path_name(path_directory(fs->arena, path)), path);
}

bool editables_read(struct python *python, const char *site, const char *line)
{
    struct arena *arena = python->fs->arena;
    struct str rest = str_drop(str_of(line), strlen("import ")), module = str_trim(str_cut(&rest, ';'));
    struct str source = str_has(module, "editable") || str_starts(module, "_")
                            ? fs_text(python->fs, text_format(arena, "%s/%.*s.py", site, STR_ARG(module)))
                            : (struct str){0};
    if (!source.len || !(str_has(module, "editable") || str_has(source, "RedirectingFinder")))
        return false;
    size_t known = python->editables.len;
    const char *before = NULL;
    for (struct lexer lexer = lexer_start(source); lexer.token.kind != TOKEN_END;) {
        struct token token = lexer_take(&lexer);
        const char *literal = token.kind == TOKEN_STRING ? token_string(arena, token) : NULL;
        if (literal)
            take_literal(python, site, before, literal);
        before = literal ? literal : token.kind == TOKEN_OPERATOR && strchr(":,", *token.text.ptr) ? before : NULL;
    }
    return python->editables.len > known || str_starts(module, "__editable__");
}
