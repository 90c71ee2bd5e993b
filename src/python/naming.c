#include "python/naming.h"
#include "python/finder.h"

bool is_module_name(const char *text)
{
    for (const char *at = text; *at; at++)
        if (!is_name_char(*at) && (*at != '.' || at == text || at[-1] == '.' || !at[1]))
            return false;
    return *text && !is_digit(*text);
}

enum { NAMESPACE_DEPTH_LIMIT = 4, NEAR_LIMIT = 64 };

/* A namespace is shared, so the distribution's own are the packages in it whose __init__.py it lists. */
static void add_modules(const struct python *python, const struct package *package, const char *name,
                        const char *directory, unsigned depth, names *modules)
{
    struct arena *arena = python->fs->arena;
    const char *last = strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
    struct module_file file = finder_find(python, names_of(arena, directory), str_of(last));
    bool own = file.path && (!depth || package_lists(python->fs, package, file.path));
    if (own || (!depth && file.kind != MODULE_SOURCE && map_get(&python->editables, str_of(name)))) {
        vec_push(arena, modules, name);
        return;
    }
    names inside = file.kind == MODULE_NAMESPACE && depth < NAMESPACE_DEPTH_LIMIT
                       ? fs_list(python->fs, file.directories.items[0])
                       : (names){0};
    vec_each (part, inside)
        if (is_module_name(*part) && !strchr(*part, '.') && **part != '_')
            add_modules(python, package, text_format(arena, "%s.%s", name, *part), file.directories.items[0], depth + 1,
                        modules);
}

static unsigned rank_of(const struct python *python, const struct package *package, const char *module)
{
    struct arena *arena = python->fs->arena;
    if (text_eq(package_key(arena, module), package->key))
        return 3;
    if (*module == '_' || is_digit(*module) || text_among(module, "test tests docs examples benchmarks"))
        return 0;
    const char *start = path_join(arena, package->directory, text_replace(arena, module, ".", "/"));
    listed_files natives = package_natives(python->fs, package);
    vec_each (file, natives)
        if (text_starts(file->path, start))
            return 2;
    return 1;
}

names package_modules(const struct python *python, const struct package *package)
{
    struct arena *arena = python->fs->arena;
    const char *plain = text_replace(arena, package->key, "-", "_");
    const char *start = finder_find(python, names_of(arena, package->directory), str_of(plain)).path;
    if (start && package_lists(python->fs, package, start))
        return names_of(arena, plain);
    names tops = package_top_names(python->fs, package), all = {0}, best = {0};
    names_add_once(arena, &tops, plain);
    vec_each (top, tops)
        if (is_module_name(*top) && !strchr(*top, '.') && (!text_eq(*top, plain) || !start))
            add_modules(python, package, *top, package->directory, 0, &all);
    unsigned highest = 0;
    vec_each (module, all) {
        unsigned rank = rank_of(python, package, *module);
        best.len = rank > highest ? 0 : best.len;
        highest = rank > highest ? rank : highest;
        if (rank == highest)
            vec_push(arena, &best, *module);
    }
    return best;
}

/* One letter added, dropped or changed, or two swapped. */
static bool is_one_slip(const char *a, const char *b)
{
    for (; *a && *a == *b; a++)
        b++;
    if (!*a || !*b)
        return strlen(a) + strlen(b) <= 1;
    return text_eq(a + 1, b) || text_eq(a, b + 1) || text_eq(a + 1, b + 1) ||
           (a[0] == b[1] && a[1] == b[0] && text_eq(a + 2, b + 2));
}

static bool is_near(const char *key, const char *other)
{
    return text_eq(key, other) || (strlen(key) > 3 && is_one_slip(key, other)) ||
           (text_starts(key, "py") && text_eq(key + 2, other));
}

const char *module_meant(const struct python *python, struct packages *packages, const char *name)
{
    struct arena *arena = python->fs->arena;
    const char *key = package_key(arena, name);
    const struct package *package = strlen(key) < NEAR_LIMIT ? packages_named(packages->python, key) : NULL;
    vec_each (site, python->site_directories) {
        names listing = package || strlen(key) >= NEAR_LIMIT ? (names){0} : fs_list(python->fs, *site);
        vec_each (entry, listing) {
            const char *module = module_top_name(arena, *entry);
            if (is_module_name(module) && !text_eq(module, name) && is_near(key, package_key(arena, module)) &&
                finder_find(python, names_of(arena, *site), str_of(module)).path)
                return module;
        }
    }
    vec_each (other, packages->python)
        package = !package && is_near(key, (*other)->key) ? *other : package;
    names modules = package ? package_modules(python, package) : (names){0};
    return modules.len && !text_eq(modules.items[0], name) ? modules.items[0] : NULL;
}
