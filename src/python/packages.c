#include "python/packages.h"

#include "base/json.h"

#include <stdlib.h>

const char *package_key(struct arena *arena, const char *name)
{
    return text_replace(arena, text_replace(arena, text_lower(arena, name), "_", "-"), ".", "-");
}

static struct package *new_package(struct arena *arena, struct str name, struct str version, const char *folder,
                                   const char *record)
{
    struct package *package = arena_new(arena, struct package);
    *package = (struct package){
        .name = text_copy(arena, name), .version = text_copy(arena, version), .folder = folder, .record = record};
    package->key = package_key(arena, package->name);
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

/* NAME-VERSION.dist-info, NAME[-VERSION[-pyX.Y]].egg-info, or an egg's own folder. */
static struct package *distribution(struct fs *fs, const char *folder, const char *title, const char *record)
{
    struct str rest = {title, (size_t)(strrchr(title, '.') - title)}, name = str_cut(&rest, '-');
    struct package *package = new_package(fs->arena, name, str_cut(&rest, '-'), folder, record);
    package->name = text_replace(fs->arena, package->name, "_", "-");
    names stated = *package->version ? (names){0} : package_headers(fs, package, "Version");
    if (stated.len)
        package->version = stated.items[0];
    return package;
}

package_list packages_in_site(struct fs *fs, const char *folder)
{
    package_list found = {0};
    names listing = fs_list(fs, folder);
    vec_each (name, listing) {
        if (text_ends(*name, ".dist-info") || text_ends(*name, ".egg-info"))
            vec_push(fs->arena, &found, distribution(fs, folder, *name, path_join(fs->arena, folder, *name)));
        else if (text_eq(*name, "EGG-INFO") && text_ends(folder, ".egg"))
            vec_push(fs->arena, &found,
                     distribution(fs, folder, path_name(folder), path_join(fs->arena, folder, *name)));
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
        const char *folder = fs_real(fs, *entry);
        package_list found = python_in_stdlib(python, *entry) || !map_add(fs->arena, &seen, folder)
                                 ? (package_list){0}
                                 : packages_in_site(fs, folder);
        vec_each (package, found)
            vec_push(fs->arena, &packages->python, *package);
    }
    packages->conda = packages_in_conda(fs, python->base_prefix);
    return packages;
}

struct package *packages_named(package_list list, const char *key)
{
    vec_each (package, list)
        if (text_eq((*package)->key, key))
            return *package;
    return NULL;
}

static bool has_record(const struct package *package)
{
    return text_ends(package->record, ".dist-info");
}

static struct str read_listing(struct fs *fs, const struct package *package, struct buffer *room)
{
    const char *name = has_record(package) ? "RECORD" : "installed-files.txt";
    struct str text;
    fs_read(fs, package->build ? package->record : path_join(fs->arena, package->record, name), room, &text);
    return text;
}

/* RECORD is CSV: path, hash, size. A path with a comma or a quote in it is quoted. */
static const char *record_path(struct arena *arena, struct str *line)
{
    if (!str_starts(*line, "\""))
        return text_copy(arena, str_cut(line, ','));
    struct buffer path = {.arena = arena};
    for (*line = str_drop(*line, 1); line->len; *line = str_drop(*line, 1)) {
        buffer_add(&path, str_cut(line, '"'));
        if (!str_starts(*line, "\""))
            break;
        buffer_put(&path, '"');
    }
    *line = str_drop(*line, 1);
    return buffer_text(&path);
}

static const char *absolute(struct arena *arena, const char *folder, const char *path)
{
    path = path_join(arena, folder, path);
    return text_has(path, "/.") ? path_tidy(arena, path) : path;
}

/* The listed paths that hold `needle`. Lists run to megabytes, so most are ruled out before they are parsed. */
static names listed_paths(struct fs *fs, const struct package *package, struct str listing, const char *needle)
{
    struct arena *arena = fs->arena;
    names paths = {0};
    if (package->build) {
        struct json_object *record = str_has(listing, needle) ? json_read(listing) : NULL,
                           *files = json_member(record, "files");
        for (size_t i = 0; i < json_count(files); i++) {
            const char *path = json_object_get_string(json_object_array_get_idx(files, i));
            if (text_has(path, needle))
                vec_push(arena, &paths, absolute(arena, package->folder, text_copy(arena, str_of(path))));
        }
        json_object_put(record);
        return paths;
    }
    for (struct str line; (line = str_find(listing, needle)).ptr;) {
        while (line.ptr > listing.ptr && line.ptr[-1] != '\n')
            line.ptr--;
        listing = str_drop(listing, (size_t)(line.ptr - listing.ptr));
        str_line(&listing, &line);
        vec_push(arena, &paths,
                 has_record(package) ? absolute(arena, package->folder, record_path(arena, &line))
                                     : absolute(arena, package->record, text_copy(arena, line)));
    }
    return paths;
}

names package_files(struct fs *fs, const struct package *package, const char *needle)
{
    struct arena scratch = {0};
    struct buffer room = {.arena = &scratch};
    names paths = listed_paths(fs, package, read_listing(fs, package, &room), needle);
    arena_release(&scratch);
    return paths;
}

/* Debian and old setuptools keep no list of files, only the names of the top-level modules. */
static bool claims_top_level(struct fs *fs, const struct package *package, const char *below)
{
    if (has_record(package) ? fs_exists(fs, path_join(fs->arena, package->record, "RECORD")) : package->build != NULL)
        return false;
    names tops = names_words(fs->arena,
                             text_copy(fs->arena, fs_text(fs, path_join(fs->arena, package->record, "top_level.txt"))));
    return text_ends(package->folder, ".egg") ||
           names_has(&tops, text_copy(fs->arena, (struct str){below, strcspn(below, "/.")}));
}

static bool owns(struct fs *fs, const struct package *package, const char *path)
{
    const char *below = path_below(path, package->folder);
    if (!below)
        return false;
    names matches = package_files(fs, package, strchr(below, '"') || package->build ? path_name(path) : below);
    return names_has(&matches, path) || claims_top_level(fs, package, below);
}

static bool named_like(const struct package *package, const char *path)
{
    const char *below = path_below(path, package->folder);
    return below && strncmp(below, package->key, strcspn(package->key, "-")) == 0;
}

/* The package is usually named after its folder, so those are asked first. */
static struct package *first_owner(struct fs *fs, package_list list, const char *path)
{
    for (int likely = 1; likely >= 0; likely--)
        vec_each (package, list)
            if (named_like(*package, path) == likely && owns(fs, *package, path))
                return *package;
    return NULL;
}

struct package *packages_distribution(struct packages *packages, const char *path)
{
    struct fs *fs = packages->fs;
    /* That no package owns a file is the dearest answer, so it is kept as well. */
    struct package **known = map_get(&packages->distributions, str_of(path));
    if (!known) {
        known = arena_new(fs->arena, struct package *);
        *known = first_owner(fs, packages->python, fs_real_folder(fs, path));
        *map_at(fs->arena, &packages->distributions, str_of(text_copy(fs->arena, str_of(path)))) = known;
    }
    return *known;
}

struct package *packages_owner(struct packages *packages, const char *path)
{
    struct package *package = packages_distribution(packages, path);
    if (package && !text_eq(package_installer(packages->fs, package), "conda") && has_record(package))
        return package;
    struct package *managed = first_owner(packages->fs, packages->conda, fs_real_folder(packages->fs, path));
    return managed ? managed : package;
}

struct listed_file {
    const char *path;
    struct package *owner;
};

typedef VEC(struct listed_file) listed_files;

static void index_by_name(struct packages *packages, package_list list, const char *needle)
{
    struct arena *arena = packages->fs->arena;
    vec_each (package, list) {
        names paths = package_files(packages->fs, *package, needle);
        vec_each (path, paths) {
            void **slot = map_at(arena, &packages->files_by_name, str_of(path_name(*path)));
            listed_files *namesakes = *slot = *slot ? *slot : arena_new(arena, listed_files);
            vec_push(arena, namesakes, {*path, *package});
        }
    }
}

/* One reading of the lists serves every library of a system, however many are missing. */
const char *packages_lost_file(struct packages *packages, const char *name, struct package **owner)
{
    struct arena *arena = packages->fs->arena;
    const char *needle = text_has(name, ".so")       ? ".so"
                         : text_ends(name, ".dll")   ? ".dll"
                         : text_ends(name, ".dylib") ? ".dylib"
                                                     : text_copy(arena, str_of(name));
    if (map_add(arena, &packages->indexed, needle)) {
        index_by_name(packages, packages->conda, needle);
        index_by_name(packages, packages->python, needle);
    }
    const listed_files *namesakes = map_get(&packages->files_by_name, str_of(name));
    for (size_t i = 0; namesakes && i < namesakes->len; i++) {
        *owner = namesakes->items[i].owner;
        if (!fs_exists(packages->fs, namesakes->items[i].path))
            return namesakes->items[i].path;
    }
    return NULL;
}

int64_t package_recorded_size(struct fs *fs, const struct package *package, const char *path)
{
    const char *below = path_below(fs_real_folder(fs, path), package->folder);
    struct buffer room = {.arena = fs->arena};
    struct str rest = below && has_record(package) ? read_listing(fs, package, &room) : (struct str){0};
    for (struct str line; str_line(&rest, &line);) {
        if (str_has(line, below) && text_eq(record_path(fs->arena, &line), below)) {
            str_cut(&line, ',');
            return line.len ? strtoll(text_copy(fs->arena, line), NULL, 10) : -1;
        }
    }
    return -1;
}

const char *package_installer(struct fs *fs, const struct package *package)
{
    return package->build
               ? "conda"
               : text_copy(fs->arena, str_trim(fs_text(fs, path_join(fs->arena, package->record, "INSTALLER"))));
}

names package_requirements(struct fs *fs, const struct package *package)
{
    names lines = package ? package_headers(fs, package, "Requires-Dist") : (names){0}, requirements = {0};
    vec_each (line, lines) {
        struct str rest = str_of(*line);
        names parts = names_split(fs->arena, text_copy(fs->arena, str_cut(&rest, ';')), " ()");
        vec_push(fs->arena, &requirements, names_join(fs->arena, parts, ""));
    }
    return requirements;
}
