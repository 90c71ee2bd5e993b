/* The lists of files that installers keep: RECORD, installed-files.txt and conda-meta. */
#include "base/json.h"
#include "python/packages.h"

#include <stdlib.h>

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

static const char *absolute(struct arena *arena, const char *directory, const char *path)
{
    path = path_join(arena, directory, path);
    return text_has(path, "/.") ? path_tidy(arena, path) : path;
}

/* The listed paths that hold `needle`. Lists run to megabytes, so most are ruled out before they are parsed. */
static names listed_paths(struct arena *arena, const struct package *package, struct str listing, const char *needle)
{
    names paths = {0};
    if (package->build) {
        struct json_object *record = str_has(listing, needle) ? json_read(listing) : NULL,
                           *files = json_member(record, "files");
        for (size_t i = 0; i < json_count(files); i++) {
            const char *path = json_object_get_string(json_object_array_get_idx(files, i));
            if (text_has(path, needle))
                vec_push(arena, &paths, absolute(arena, package->directory, text_copy(arena, str_of(path))));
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
                 has_record(package) ? absolute(arena, package->directory, record_path(arena, &line))
                                     : absolute(arena, package->record, text_copy(arena, line)));
    }
    return paths;
}

names package_files(struct fs *fs, const struct package *package, const char *needle)
{
    struct arena scratch = {0};
    struct buffer room = {.arena = &scratch};
    names paths = listed_paths(fs->arena, package, read_listing(fs, package, &room), needle);
    arena_release(&scratch);
    return paths;
}

bool is_native_file(struct str path)
{
    return str_ends(path, ".so") || str_ends(path, ".dll") || str_ends(path, ".pyd") || str_ends(path, ".dylib") ||
           (!str_ends(path, ".py") && !str_ends(path, ".pyc") && !str_ends(path, ".h") && str_has(path, ".so.") &&
            !str_has(str_after(path, ".so."), "/") && is_digit(path.ptr[path.len - 1]));
}

static void note_top(struct fs *fs, const struct package *package, struct str path)
{
    names *tops = &package->index->tops;
    struct str top = str_cut(&path, '/');
    if (!tops->len || !str_is(top, vec_last(*tops)))
        vec_push(fs->arena, tops, text_copy(fs->arena, top));
}

static void index_file(struct fs *fs, const struct package *package, const char *path, struct str size)
{
    const char *below = path_below(path, package->directory);
    if (below)
        note_top(fs, package, str_of(below));
    if (is_native_file(str_of(path)) && !package->build)
        vec_push(fs->arena, &package->index->natives,
                 {text_copy(fs->arena, str_of(path)), size.len ? strtoll(text_copy(fs->arena, size), NULL, 10) : -1,
                  (struct package *)package, CONDITION_UNSEEN});
    else if (below)
        vec_push(fs->arena, &package->index->checksums, str_checksum(str_of(below)));
}

/* Most lines are plain, and need no copy. */
static void index_record(struct fs *fs, struct arena *scratch, const struct package *package, struct str listing)
{
    for (struct str line; str_line(&listing, &line);) {
        struct str rest = line, path = str_cut(&rest, ',');
        if (path.len && !strchr("\"./", *path.ptr) && !is_native_file(path)) {
            note_top(fs, package, path);
            vec_push(fs->arena, &package->index->checksums, str_checksum(path));
        } else if (line.len) {
            const char *full = absolute(scratch, package->directory, record_path(scratch, &line));
            str_cut(&line, ',');
            index_file(fs, package, full, line);
        }
    }
}

/* Parsing one of conda's lists is dear, so that is put off while the list does not mention `needle`. */
static const struct file_index *index_of(struct fs *fs, const struct package *package, const char *needle)
{
    struct file_index *index = package->index;
    if (index->read)
        return index;
    struct arena scratch = {0};
    struct str listing = read_listing(fs, package, &(struct buffer){.arena = &scratch});
    index->read = !package->build || !needle || str_has(listing, needle);
    names paths = index->read && !has_record(package) ? listed_paths(&scratch, package, listing, "") : (names){0};
    vec_each (path, paths)
        index_file(fs, package, *path, str_of(""));
    if (has_record(package))
        index_record(fs, &scratch, package, listing);
    arena_release(&scratch);
    if (!package->build)
        vec_each (file, index->natives)
            *map_at(fs->arena, &index->by_path, str_of(file->path)) = file;
    return index;
}

listed_files package_natives(struct fs *fs, const struct package *package)
{
    return (package->build ? conda_record(fs, package) : index_of(fs, package, NULL))->natives;
}

bool package_lists(struct fs *fs, const struct package *package, const char *path)
{
    const char *below = path_below(path, package->directory);
    const struct file_index *index = !below ? NULL
                                     : package->build && is_native_file(str_of(path))
                                         ? conda_record(fs, package)
                                         : index_of(fs, package, path_name(path));
    if (!index || is_native_file(str_of(path)))
        return index && map_get(&index->by_path, str_of(path));
    uint64_t wanted = str_checksum(str_of(below));
    vec_each (checksum, index->checksums)
        if (*checksum == wanted)
            return true;
    return false;
}

int64_t package_recorded_size(struct fs *fs, const struct package *package, const char *path)
{
    const struct listed_file *file =
        has_record(package) ? map_get(&index_of(fs, package, NULL)->by_path, str_of(fs_real_directory(fs, path)))
                            : NULL;
    return file ? file->size : -1;
}

names package_top_names(struct fs *fs, const struct package *package)
{
    struct arena *arena = fs->arena;
    names tops = names_words(arena, text_copy(arena, fs_text(fs, path_join(arena, package->record, "top_level.txt")))),
          files = package_files(fs, package, "");
    struct map seen = {0};
    vec_each (top, tops)
        map_add(arena, &seen, *top);
    vec_each (file, files) {
        const char *below = path_below(*file, package->directory);
        struct str top = {below, below ? strcspn(below, "/.") : 0};
        if (top.len && !str_has(top, "-") && !str_starts(top, "__") && !map_get(&seen, top)) {
            vec_push(arena, &tops, text_copy(arena, top));
            map_add(arena, &seen, vec_last(tops));
        }
    }
    return tops.len ? tops : names_of(arena, text_replace(arena, package->key, "-", "_"));
}

struct map package_hashes(struct fs *fs, const struct package *package)
{
    struct buffer room = {.arena = fs->arena};
    struct map hashes = {0};
    for (struct str rest = has_record(package) ? read_listing(fs, package, &room) : (struct str){0}, line;
         str_line(&rest, &line);) {
        const char *path = record_path(fs->arena, &line);
        struct str hash = str_cut(&line, ',');
        if (hash.len)
            *map_at(fs->arena, &hashes, str_of(path)) = (void *)text_copy(fs->arena, hash);
    }
    return hashes;
}
