/*
 * A module is touched if its files change, or if it requires, imports or links one that is. One that names it only in a
 * function or a string is tried too, and speaks for those that stand on it.
 */
#include "trial/reach.h"

#include "binary/soname.h"
#include "host/change.h"
#include "python/demands.h"
#include "python/finder.h"

enum { NAMESPACE_DEPTH = 3, CONSTANTS_LIMIT = 8 << 20 };

/* Importing one of these may run a test or a script. */
#define NOT_FOR_IMPORT "setup conftest test tests testing examples benchmarks docs scripts sitecustomize usercustomize"

/* A package, a lone module, or a directory of libraries. */
struct unit {
    const char *module; /* NULL if there is nothing to import */
    const char *top, *path;
    names files, libraries; /* the second by stem */
    struct map mentions;    /* all */
    struct map uses;        /* those that its import may well come to */
    bool touched, direct;   /* the second where nothing stands between it and the change */
};

struct survey {
    struct arena *arena;
    const struct python *python;
    VEC(struct unit) units;
    struct map known, touched; /* words that stand for a module or a library */
    names changed_libraries;   /* by stem; not those of extensions, or those that a wheel keeps to itself */
};

static bool is_for_import(struct str name)
{
    for (size_t i = 0; i < name.len; i++)
        if (!is_name_char(name.ptr[i]))
            return false;
    return name.len && *name.ptr != '_' && !is_digit(*name.ptr) && !str_among(name, NOT_FOR_IMPORT);
}

static bool is_package(const struct survey *s, const char *directory)
{
    return fs_glob(s->python->fs, directory, "__init__.*").len;
}

static bool is_native(const char *name)
{
    return soname_is_library(name) || text_ends(name, ".pyd");
}

static void add_unit(struct survey *s, const char *module, const char *top, const char *path)
{
    struct unit unit = {.module = module, .top = top, .path = path};
    const char *real = fs_real(s->python->fs, path);
    os_entries tree = os_list_tree(s->arena, real);
    if (!tree.len)
        vec_push(s->arena, &unit.files, real);
    vec_each (entry, tree)
        if (text_ends(entry->name, ".py") || is_native(path_name(entry->name)))
            vec_push(s->arena, &unit.files, path_join(s->arena, real, entry->name));
    vec_each (file, unit.files)
        if (is_native(path_name(*file)))
            vec_push(s->arena, &unit.libraries, text_copy(s->arena, soname_stem(path_name(*file))));
    vec_each (stem, unit.libraries)
        map_add(s->arena, &s->known, *stem);
    map_add(s->arena, &s->known, top);
    vec_push(s->arena, &s->units, unit);
}

/* A lone source file counts only where an installer has put it: elsewhere it may be a script. */
static void survey_directory(struct survey *s, const char *directory, const char *above, bool installed, unsigned depth)
{
    struct fs *fs = s->python->fs;
    names listing = fs_list(fs, directory);
    vec_each (name, listing) {
        const char *path = path_join(s->arena, directory, *name);
        struct str stem = {*name, strcspn(*name, ".")};
        const char *module = text_concat(s->arena, str_of(above), *above ? "." : "", stem),
                   *top = module_top_name(s->arena, module);
        bool plain = is_for_import(stem), is_directory = fs_is_directory(fs, path), dotless = !(*name)[stem.len];
        if (is_directory
                ? dotless && is_package(s, path)
                : finder_extension_name(s->python, *name).len ||
                      (text_eq(*name + stem.len, ".py") && !depth &&
                       (installed || packages_named(packages_in_site(fs, directory), package_key(s->arena, top)))))
            add_unit(s, plain ? module : NULL, top, path);
        else if (is_directory && installed && dotless && plain && depth < NAMESPACE_DEPTH)
            survey_directory(s, path, module, installed, depth + 1);
        else if (installed && (is_directory ? text_ends(*name, "libs") : is_native(*name)))
            add_unit(s, NULL, top, path);
    }
}

static void note_word(struct survey *s, struct unit *unit, struct str word, bool used)
{
    if (!map_get(&s->known, word) || map_get(used ? &unit->uses : &unit->mentions, word))
        return;
    const char *copy = text_copy(s->arena, word);
    map_add(s->arena, &unit->mentions, copy);
    if (used)
        map_add(s->arena, &unit->uses, copy);
}

/* Each word of a text that imports, and otherwise the first after a quote or a NUL. */
static void note_words(struct survey *s, struct unit *unit, struct str text, bool imports, bool used)
{
    for (size_t at = 0, end; at < text.len; at = end + 1) {
        for (end = at; end < text.len && is_name_char(text.ptr[end]);)
            end++;
        if (end > at && (imports || (at && strchr("\"'", text.ptr[at - 1]))))
            note_word(s, unit, (struct str){text.ptr + at, end - at}, used);
    }
}

static void read_native(struct survey *s, struct unit *unit, const char *path)
{
    struct arena scratch = {0};
    struct images images = {.fs = fs_open_here(&scratch)};
    const struct image *image = image_open(&images, path);
    names needs = image ? image_needs(&scratch, image) : (names){0};
    vec_each (need, needs)
        note_word(s, unit, soname_stem(path_name(*need)), true);
    if (image && (text_ends(path, ".pyd") || image_may_import(image, "PyImport_")))
        note_words(s, unit, str_take(bytes_str(image_constants(image)), CONSTANTS_LIMIT), false, false);
    fs_close(images.fs);
    arena_release(&scratch);
}

/* An example in a docstring, or a comment, is never run. */
static void read_source(struct survey *s, struct unit *unit, struct str rest)
{
    size_t function_indent = SIZE_MAX;
    for (struct str line; str_line(&rest, &line);) {
        struct str code = str_trim(line);
        if (!code.len || str_starts(code, "#") || str_starts(code, ">>>"))
            continue;
        size_t indent = (size_t)(code.ptr - line.ptr);
        if (indent <= function_indent && !str_starts(code, ")"))
            function_indent = str_starts(code, "def ") || str_starts(code, "async def ") ? indent : SIZE_MAX;
        bool imports = str_has(code, "import");
        note_words(s, unit, code, imports,
                   function_indent == SIZE_MAX && imports &&
                       (str_starts(code, "import ") || str_starts(code, "from ") || str_has(code, ": import ") ||
                        str_has(code, ": from ") || str_has(code, "import_module(") || str_has(code, "__import__(")));
    }
}

/* No import comes to a package's own tests. */
static void read_unit(struct survey *s, struct unit *unit, struct buffer *room)
{
    const char *top = fs_real(s->python->fs, unit->path);
    vec_each (file, unit->files) {
        if (!text_ends(*file, ".py"))
            read_native(s, unit, *file);
        else if (!text_has(text_starts(*file, top) ? *file + strlen(top) : "", "/tests/") &&
                 !os_read(*file, FS_TEXT_LIMIT, room))
            read_source(s, unit, (struct str){room->ptr, room->len});
    }
}

static bool any_touched(const struct survey *s, const struct map *words)
{
    for (uint32_t i = 0; i < words->cap; i++)
        if (words->slots[i].key && map_get(&s->touched, (struct str){words->slots[i].key, words->slots[i].key_len}))
            return true;
    return false;
}

static bool is_touched(const struct survey *s, const struct unit *unit)
{
    return map_get(&s->touched, str_of(unit->top)) || any_touched(s, &unit->uses);
}

static bool spread_by_mention(struct survey *s)
{
    bool spread = false;
    vec_each (unit, s->units) {
        if (unit->touched || !is_touched(s, unit))
            continue;
        spread = unit->touched = true;
        map_add(s->arena, &s->touched, unit->top);
        vec_each (stem, unit->libraries)
            map_add(s->arena, &s->touched, *stem);
    }
    return spread;
}

/* A package's key is kept among the touched words after a blank, which no module's name has. */
static bool touch_package(struct survey *s, const struct package *package)
{
    if (!map_add(s->arena, &s->touched, text_format(s->arena, " %s", package->key)))
        return false;
    names tops = package_top_names(s->python->fs, package);
    vec_each (top, tops)
        map_add(s->arena, &s->touched, *top);
    return true;
}

static bool spread_by_demand(struct survey *s, demand_list demands)
{
    bool spread = false;
    vec_each (demand, demands)
        if (map_get(&s->touched, str_of(text_format(s->arena, " %s", demand->requirement.key))))
            spread |= touch_package(s, demand->by);
    return spread;
}

/* True if the file is one that Python runs as it starts. */
static bool touch_file(struct survey *s, const char *path, struct map *changed_tops)
{
    const char *name = path_name(path);
    if (is_native(name))
        map_add(s->arena, &s->touched, text_copy(s->arena, soname_stem(name)));
    if (is_native(name) && (text_starts(name, "lib") || soname_is_dll(name)) && !text_has(path, ".libs/"))
        names_add_once(s->arena, &s->changed_libraries, text_copy(s->arena, soname_stem(name)));
    vec_each (site, s->python->site_directories) {
        const char *below = path_below(path, *site);
        const char *top = below ? text_copy(s->arena, (struct str){below, strcspn(below, "/.-")}) : NULL;
        if (!top || text_has(below, "-info/") || text_eq(top, "__pycache__"))
            continue;
        map_add(s->arena, &s->touched, top);
        map_add(s->arena, changed_tops, top);
        if (!strchr(below, '/') &&
            (text_ends(name, ".pth") || text_ends(name, ".start") || text_ends(top, "customize")))
            return true;
    }
    return false;
}

static struct dependent dependent_of(const struct survey *s, const struct unit *unit, bool with_parts)
{
    struct dependent dependent = {.module = unit->module};
    vec_each (stem, s->changed_libraries)
        dependent.alone |= map_get(&unit->mentions, str_of(*stem)) != NULL;
    names listing = with_parts ? fs_list(s->python->fs, unit->path) : (names){0};
    vec_each (name, listing)
        if (is_for_import(str_of(*name)) && is_package(s, path_join(s->arena, unit->path, *name)))
            vec_push(s->arena, &dependent.parts, text_format(s->arena, "%s.%s", unit->module, *name));
    return dependent;
}

static void spread(struct survey *s, const struct packages *packages, struct touch touch)
{
    struct buffer room = {.arena = s->arena};
    demand_list demands = demands_of(s->python, packages->python);
    vec_each (word, touch.words)
        map_add(s->arena, &s->touched, module_top_name(s->arena, *word));
    vec_each (key, touch.packages)
        map_add(s->arena, &s->touched, text_format(s->arena, " %s", *key));
    for (uint32_t i = 0; i < s->touched.cap; i++)
        if (s->touched.slots[i].key)
            map_add(s->arena, &s->known, s->touched.slots[i].key);
    vec_each (unit, s->units)
        if (!map_get(&s->touched, str_of(unit->top)))
            read_unit(s, unit, &room);
    vec_each (unit, s->units)
        unit->direct = any_touched(s, &unit->uses);
    vec_each (demand, demands) {
        names tops = names_has(&touch.packages, demand->requirement.key) ? package_top_names(s->python->fs, demand->by)
                                                                         : (names){0};
        vec_each (unit, s->units)
            unit->direct |= names_has(&tops, unit->top);
    }
    for (bool more = true; more;) {
        more = spread_by_demand(s, demands);
        more |= spread_by_mention(s);
    }
}

dependent_list reach_of(const struct python *python, const struct packages *packages, struct touch touch)
{
    struct survey s = {.arena = python->fs->arena, .python = python};
    struct map changed_tops = {0}, seen = {0};
    dependent_list dependents = {0};
    vec_each (entry, python->path)
        if (!python_in_stdlib(python, *entry))
            survey_directory(&s, *entry, "", names_has(&python->site_directories, *entry), 0);
    for (uint32_t i = 0; i < python->editables.cap; i++) {
        const char *name = python->editables.slots[i].key, *dot = name ? strrchr(name, '.') : NULL;
        if (name && !(dot && map_get(&python->editables, (struct str){name, (size_t)(dot - name)})))
            add_unit(&s, name, module_top_name(s.arena, name), python->editables.slots[i].value);
    }
    vec_each (file, touch.files)
        touch.all |= touch_file(&s, *file, &changed_tops);
    if (!touch.all)
        spread(&s, packages, touch);
    vec_each (unit, s.units) {
        if (!unit->module ||
            !(touch.all || unit->touched || any_touched(&s, &unit->mentions) ||
              (touch.all_native && unit->libraries.len)) ||
            !map_add(s.arena, &seen, unit->module))
            continue;
        bool changes = map_get(&changed_tops, str_of(unit->top));
        vec_push(s.arena, &dependents,
                 dependent_of(&s, unit, changes ? touch.own_parts : touch.files.len && (touch.all || unit->direct)));
        vec_last(dependents).changes = changes;
    }
    return dependents;
}
