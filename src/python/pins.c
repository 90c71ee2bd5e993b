#include "python/pins.h"

#include "python/stored.h"

#define DATA_KEY "cuda_data" /* a fixed name */

enum { PINS_FORMAT = 2 };

static bool is_stated(struct fs *fs, const struct pin *pin)
{
    names stated = package_headers(fs, &(struct package){.record = pin->package}, "Version");
    return names_has(&stated, pin->version);
}

static bool is_hidden(const struct packages *packages, const struct pin *pin)
{
    struct fs *fs = packages->fs;
    vec_each (package, packages->python)
        if (text_eq(fs_real(fs, (*package)->record), fs_real(fs, pin->package)))
            return !text_eq(packages_named(packages->python, (*package)->key)->folder, (*package)->folder);
    return false;
}

/* As python/embedded/pins.py judges it. */
static void judge_pin(const struct python *python, const struct packages *packages, struct pin *pin)
{
    struct fs *fs = python->fs;
    pin->other_python = !pin->prefix || !text_eq(fs_real(fs, pin->prefix), fs_real(fs, python->lasting_prefix));
    if (pin->other_python)
        pin->aside = text_format(fs->arena, "it belongs to the Python in %s",
                                 pin->prefix ? fs_spelt(fs, pin->prefix) : "another directory");
    if (pin->other_python || !pin->package)
        return;
    const char *release = text_replace(fs->arena, path_name(pin->package), ".dist-info", "");
    if (!fs_exists(fs, pin->package) || (pin->build && !fs_exists(fs, pin->build)) ||
        (pin->version && !is_stated(fs, pin)))
        pin->aside = text_format(fs->arena, "it was made for %s, which is no longer installed", release);
    else if ((pin->other_python = is_hidden(packages, pin)))
        pin->aside = text_format(fs->arena, "it was made for %s, and Python now finds another version first", release);
}

static const char *from_folder(struct arena *arena, const char *folder, const char *path)
{
    return path && *path != '/' ? path_tidy(arena, path_join(arena, folder, path)) : path;
}

static names paths_in(struct arena *arena, const char *folder, struct json_object *entry, const char *key)
{
    names paths = stored_texts(arena, entry, key);
    vec_each (path, paths)
        *path = from_folder(arena, folder, *path);
    return paths;
}

/* Format 1 has no `version` or `build`, and only absolute paths. */
pin_list pins_installed(const struct python *python, const struct packages *packages)
{
    struct arena *arena = python->fs->arena;
    pin_list pins = {0};
    if (!python->pin_folders.len)
        return pins;
    /* Python imports the module once, from the first folder that has it. */
    const char *folder = python->pin_folders.items[0];
    struct str rest = str_after(fs_text(python->fs, path_join(arena, folder, PINS_MODULE ".py")), "\nSTORED = ");
    struct json_object *stored = json_read(str_cut(&rest, '\n')), *list = json_member(stored, "pins");
    int format = json_object_get_int(json_member(stored, "format"));
    for (size_t i = 0; format >= 1 && format <= PINS_FORMAT && i < json_count(list); i++) {
        struct json_object *entry = json_object_array_get_idx(list, i);
        struct pin pin = {.prefix = from_folder(arena, folder, stored_text(arena, entry, "prefix")),
                          .package = from_folder(arena, folder, stored_text(arena, entry, "package")),
                          .version = stored_text(arena, entry, "version"),
                          .build = from_folder(arena, folder, stored_text(arena, entry, "build")),
                          .triggers = stored_texts(arena, entry, "triggers"),
                          .libraries = paths_in(arena, folder, entry, "libraries"),
                          .folders = paths_in(arena, folder, entry, "folders"),
                          .compiler_data = from_folder(arena, folder, stored_text(arena, entry, DATA_KEY))};
        judge_pin(python, packages, &pin);
        vec_push(arena, &pins, pin);
    }
    json_object_put(stored);
    return pins;
}

pin_list pins_changed(struct arena *arena, pin_list pins, const struct pin *added, const struct pin *dropped)
{
    pin_list changed = {0};
    vec_each (pin, pins)
        if (pin != dropped)
            vec_push(arena, &changed, *pin);
    if (added)
        vec_push(arena, &changed, *added);
    return changed;
}

const char *pins_folder(const struct python *python)
{
    struct fs *fs = python->fs;
    bool overlaid = !text_eq(python->prefix, python->lasting_prefix);
    if (python->user_site && fs_exists(fs, path_join(fs->arena, python->user_site, PINS_MODULE ".py")))
        return python->user_site;
    vec_each (folder, python->site_folders)
        if (!text_eq(*folder, python->user_site) && !text_starts(*folder, "/usr/lib") && fs_may_write(fs, *folder) &&
            (!overlaid || path_below(*folder, python->lasting_prefix)))
            return *folder;
    return python->user_site;
}

const char *pins_portable_path(const struct python *python, const char *folder, const char *path)
{
    struct fs *fs = python->fs;
    const char *prefix = python->lasting_prefix, *real = fs_real(fs, prefix), *depth = path_below(folder, prefix);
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

static void add_path(const struct python *python, const char *folder, struct json_object *entry, const char *key,
                     const char *path)
{
    stored_add_text(python->fs->arena, entry, key, pins_portable_path(python, folder, path));
}

static void add_paths(const struct python *python, const char *folder, struct json_object *entry, const char *key,
                      names paths)
{
    names portable = {0};
    vec_each (path, paths)
        vec_push(python->fs->arena, &portable, pins_portable_path(python, folder, *path));
    stored_add_texts(python->fs->arena, entry, key, portable);
}

const char *pins_literal(const struct python *python, const char *folder, pin_list pins)
{
    struct arena *arena = python->fs->arena;
    struct json_object *stored = json_object_new_object(), *list = json_object_new_array();
    json_object_object_add(stored, "format", json_object_new_int(PINS_FORMAT));
    json_object_object_add(stored, "pins", list);
    vec_each (pin, pins) {
        struct json_object *entry = stored_add_entry(list);
        add_path(python, folder, entry, "prefix", pin->prefix);
        add_path(python, folder, entry, "package", pin->package);
        stored_add_text(arena, entry, "version", pin->version);
        add_path(python, folder, entry, "build", pin->build);
        stored_add_texts(arena, entry, "triggers", pin->triggers);
        add_paths(python, folder, entry, "libraries", pin->libraries);
        add_paths(python, folder, entry, "folders", pin->folders);
        add_path(python, folder, entry, DATA_KEY, pin->compiler_data);
    }
    const char *text = json_object_to_json_string_ext(stored, JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE);
    text = text_copy(arena, str_of(text));
    json_object_put(stored);
    return text;
}
