#include "python/preload_rules.h"

#include "python/stored.h"

#define DATA_KEY "cuda_data" /* a fixed name */

enum { PRELOAD_RULES_FORMAT = 2 };

static bool is_stated(struct fs *fs, const struct preload_rule *rule)
{
    names stated = package_headers(fs, &(struct package){.record = rule->package}, "Version");
    return names_has(&stated, rule->version);
}

static bool is_hidden(const struct packages *packages, const struct preload_rule *rule)
{
    struct fs *fs = packages->fs;
    vec_each (package, packages->python)
        if (text_eq(fs_real(fs, (*package)->record), fs_real(fs, rule->package)))
            return !text_eq(packages_named(packages->python, (*package)->key)->directory, (*package)->directory);
    return false;
}

/* As python/embedded/pins.py judges it. */
static void judge_preload_rule(const struct python *python, const struct packages *packages, struct preload_rule *rule)
{
    struct fs *fs = python->fs;
    rule->other_python = !rule->prefix || !text_eq(fs_real(fs, rule->prefix), fs_real(fs, python->lasting_prefix));
    if (rule->other_python)
        rule->aside = text_format(fs->arena, "it belongs to the Python in %s",
                                  rule->prefix ? fs_spelt(fs, rule->prefix) : "another directory");
    if (rule->other_python || !rule->package)
        return;
    const char *release = text_replace(fs->arena, path_name(rule->package), ".dist-info", "");
    if (!fs_exists(fs, rule->package) || (rule->build && !fs_exists(fs, rule->build)) ||
        (rule->version && !is_stated(fs, rule)))
        rule->aside = text_format(fs->arena, "it was made for %s, which is no longer installed", release);
    else if ((rule->other_python = is_hidden(packages, rule)))
        rule->aside = text_format(fs->arena, "it was made for %s, and Python now finds another version first", release);
}

static const char *from_directory(struct arena *arena, const char *directory, const char *path)
{
    return path && *path != '/' ? path_tidy(arena, path_join(arena, directory, path)) : path;
}

static names paths_in(struct arena *arena, const char *directory, struct json_object *entry, const char *key)
{
    names paths = stored_texts(arena, entry, key);
    vec_each (path, paths)
        *path = from_directory(arena, directory, *path);
    return paths;
}

/* Format 1 has no `version` or `build`, and only absolute paths. */
preload_rule_list preload_rules_installed(const struct python *python, const struct packages *packages)
{
    struct arena *arena = python->fs->arena;
    preload_rule_list rules = {0};
    if (!python->preload_rule_directories.len)
        return rules;
    /* Python imports the module once, from the first directory that has it. */
    const char *directory = python->preload_rule_directories.items[0];
    struct str rest =
        str_after(fs_text(python->fs, path_join(arena, directory, PRELOAD_RULES_MODULE ".py")), "\nSTORED = ");
    struct json_object *stored = json_read(str_cut(&rest, '\n')), *list = json_member(stored, "pins");
    int format = json_object_get_int(json_member(stored, "format"));
    for (size_t i = 0; format >= 1 && format <= PRELOAD_RULES_FORMAT && i < json_count(list); i++) {
        struct json_object *entry = json_object_array_get_idx(list, i);
        struct preload_rule rule = {.prefix = from_directory(arena, directory, stored_text(arena, entry, "prefix")),
                                    .package = from_directory(arena, directory, stored_text(arena, entry, "package")),
                                    .version = stored_text(arena, entry, "version"),
                                    .build = from_directory(arena, directory, stored_text(arena, entry, "build")),
                                    .triggers = stored_texts(arena, entry, "triggers"),
                                    .libraries = paths_in(arena, directory, entry, "libraries"),
                                    .directories = paths_in(arena, directory, entry, "folders"),
                                    .compiler_data =
                                        from_directory(arena, directory, stored_text(arena, entry, DATA_KEY))};
        judge_preload_rule(python, packages, &rule);
        vec_push(arena, &rules, rule);
    }
    json_object_put(stored);
    return rules;
}

preload_rule_list preload_rules_changed(struct arena *arena, preload_rule_list rules, const struct preload_rule *added,
                                        const struct preload_rule *dropped)
{
    preload_rule_list changed = {0};
    vec_each (rule, rules)
        if (rule != dropped)
            vec_push(arena, &changed, *rule);
    if (added)
        vec_push(arena, &changed, *added);
    return changed;
}

const char *preload_rules_directory(const struct python *python)
{
    struct fs *fs = python->fs;
    bool overlaid = !text_eq(python->prefix, python->lasting_prefix);
    if (python->user_site && fs_exists(fs, path_join(fs->arena, python->user_site, PRELOAD_RULES_MODULE ".py")))
        return python->user_site;
    vec_each (directory, python->site_directories)
        if (!text_eq(*directory, python->user_site) && !text_starts(*directory, "/usr/lib") &&
            fs_may_write(fs, *directory) && (!overlaid || path_below(*directory, python->lasting_prefix)))
            return *directory;
    return python->user_site;
}

const char *preload_rules_portable_path(const struct python *python, const char *directory, const char *path)
{
    struct fs *fs = python->fs;
    const char *prefix = python->lasting_prefix, *real = fs_real(fs, prefix), *depth = path_below(directory, prefix);
    if (!path || !depth)
        return path;
    const char *inside = text_eq(path, prefix) || text_eq(path, real) ? "."
                         : path_below(path, prefix)                   ? path_below(path, prefix)
                                                                      : path_below(path, real);
    names steps = names_split(fs->arena, depth, "/");
    vec_each (step, steps)
        *step = "..";
    return inside ? path_join(fs->arena, names_join(fs->arena, steps, "/"), inside) : path;
}

static void add_path(const struct python *python, const char *directory, struct json_object *entry, const char *key,
                     const char *path)
{
    stored_add_text(python->fs->arena, entry, key, preload_rules_portable_path(python, directory, path));
}

static void add_paths(const struct python *python, const char *directory, struct json_object *entry, const char *key,
                      names paths)
{
    names portable = {0};
    vec_each (path, paths)
        vec_push(python->fs->arena, &portable, preload_rules_portable_path(python, directory, *path));
    stored_add_texts(python->fs->arena, entry, key, portable);
}

const char *preload_rules_literal(const struct python *python, const char *directory, preload_rule_list rules)
{
    struct arena *arena = python->fs->arena;
    struct json_object *stored = json_object_new_object(), *list = json_object_new_array();
    json_object_object_add(stored, "format", json_object_new_int(PRELOAD_RULES_FORMAT));
    json_object_object_add(stored, "pins", list);
    vec_each (rule, rules) {
        struct json_object *entry = stored_add_entry(list);
        add_path(python, directory, entry, "prefix", rule->prefix);
        add_path(python, directory, entry, "package", rule->package);
        stored_add_text(arena, entry, "version", rule->version);
        add_path(python, directory, entry, "build", rule->build);
        stored_add_texts(arena, entry, "triggers", rule->triggers);
        add_paths(python, directory, entry, "libraries", rule->libraries);
        add_paths(python, directory, entry, "folders", rule->directories);
        add_path(python, directory, entry, DATA_KEY, rule->compiler_data);
    }
    const char *text = json_object_to_json_string_ext(stored, JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE);
    text = text_copy(arena, str_of(text));
    json_object_put(stored);
    return text;
}
