#include "python/packages.h"

static struct package *new_package(struct arena *arena, struct str name, struct str version, const char *directory,
                                   const char *record)
{
    struct package *package = arena_new(arena, struct package);
    *package = (struct package){
        .name = text_copy(arena, name), .version = text_copy(arena, version), .directory = directory, .record = record};
    package->key = package_key(arena, package->name);
    package->index = arena_new(arena, struct file_index);
    return package;
}

names package_headers(struct fs *fs, const struct package *package, const char *header)
{
    const char *path =
        path_join(fs->arena, package->record, text_ends(package->record, ".dist-info") ? "METADATA" : "PKG-INFO");
    names values = {0};
    struct str rest = fs_text(fs, fs_is_file(fs, package->record) ? package->record : path), line;
    while (str_line(&rest, &line) && line.len)
        if (str_is(str_cut(&line, ':'), header))
            vec_push(fs->arena, &values, text_copy(fs->arena, str_trim(line)));
    return values;
}

/* NAME-VERSION.dist-info, NAME[-VERSION[-pyX.Y]].egg-info, or an egg's own directory. */
static struct package *distribution(struct fs *fs, const char *directory, const char *title, const char *record)
{
    struct str rest = {title, (size_t)(strrchr(title, '.') - title)}, name = str_cut(&rest, '-');
    struct package *package = new_package(fs->arena, name, str_cut(&rest, '-'), directory, record);
    package->name = text_replace(fs->arena, package->name, "_", "-");
    names stated = *package->version ? (names){0} : package_headers(fs, package, "Version");
    if (stated.len)
        package->version = stated.items[0];
    return package;
}

package_list packages_in_site(struct fs *fs, const char *directory)
{
    package_list found = {0};
    names listing = fs_list(fs, directory);
    vec_each (name, listing) {
        if (text_ends(*name, ".dist-info") || text_ends(*name, ".egg-info"))
            vec_push(fs->arena, &found, distribution(fs, directory, *name, path_join(fs->arena, directory, *name)));
        else if (text_eq(*name, "EGG-INFO") && text_ends(directory, ".egg"))
            vec_push(fs->arena, &found,
                     distribution(fs, directory, path_name(directory), path_join(fs->arena, directory, *name)));
    }
    return found;
}

/* conda-meta/NAME-VERSION-BUILD.json, where only NAME may hold a hyphen. */
package_list packages_in_conda(struct fs *fs, const char *prefix)
{
    package_list found = {0};
    names records = fs_glob(fs, fs_real(fs, prefix), "conda-meta/*-*-*.json");
    vec_each (record, records) {
        const char *title = path_name(*record), *build = strrchr(title, '-'), *version = build - 1;
        while (*version != '-')
            version--;
        struct package *package =
            new_package(fs->arena, (struct str){title, (size_t)(version - title)},
                        (struct str){version + 1, (size_t)(build - version - 1)}, fs_real(fs, prefix), *record);
        package->build = text_copy(fs->arena, (struct str){build + 1, strlen(build + 1) - strlen(".json")});
        vec_push(fs->arena, &found, package);
    }
    return found;
}

struct packages *packages_open(const struct python *python)
{
    struct fs *fs = python->fs;
    struct packages *packages = arena_new(fs->arena, struct packages);
    struct map seen = {0};
    packages->fs = fs;
    vec_each (entry, python->path) {
        const char *directory = fs_real(fs, *entry);
        package_list found = python_in_stdlib(python, *entry) || !map_add(fs->arena, &seen, directory)
                                 ? (package_list){0}
                                 : packages_in_site(fs, directory);
        vec_each (package, found)
            vec_push(fs->arena, &packages->python, *package);
    }
    packages->conda = packages_in_conda(fs, python->conda ? python->prefix : python->base_prefix);
    return packages;
}

struct package *packages_named(package_list list, const char *key)
{
    vec_each (package, list)
        if (text_eq((*package)->key, key))
            return *package;
    return NULL;
}

const char *package_installer(struct fs *fs, const struct package *package)
{
    return package->build
               ? "conda"
               : text_copy(fs->arena, str_trim(fs_text(fs, path_join(fs->arena, package->record, "INSTALLER"))));
}

requirement_list package_requirements(struct fs *fs, const struct package *package)
{
    if (!package)
        return (requirement_list){0};
    names lines = package->index->requirements_read ? (names){0} : package_headers(fs, package, "Requires-Dist");
    package->index->requirements_read = true;
    vec_each (line, lines) {
        struct requirement requirement;
        if (requirement_parse(fs->arena, *line, &requirement))
            vec_push(fs->arena, &package->index->requirements, requirement);
    }
    return package->index->requirements;
}

const struct requirement *package_requirement(const struct python *python, const struct package *package,
                                              const char *pattern)
{
    requirement_list all = package_requirements(python->fs, package);
    const struct requirement *optional = NULL;
    vec_each (requirement, all) {
        if (!text_matches(requirement->key, pattern))
            continue;
        if (marker_holds(python, requirement->marker, NULL) != HOLDS_NOT)
            return requirement;
        if (!optional && marker_holds(python, requirement->marker, ANY_EXTRA) != HOLDS_NOT)
            optional = requirement;
    }
    return optional;
}
