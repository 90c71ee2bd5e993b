/* A record in conda-meta lists each of up to tens of thousands of files twice, and a check asks about hundreds of
 * records. So only the values that mention a native file are handed to the parser. */
#include "base/json.h"
#include "python/packages.h"

/* From the last `opening` before `hit` to the first `closing` after it. Moves `*rest` past that. */
static struct json_object *value_around(struct str *rest, struct str hit, char opening, const char *closing)
{
    const char *start = hit.ptr;
    while (start > rest->ptr && *start != opening)
        start--;
    *rest = str_after(hit, closing);
    bool whole = rest->ptr && *start == opening && start[-1] != '\\';
    return whole ? json_read((struct str){start, (size_t)(rest->ptr - start)}) : NULL;
}

/* An array of strings ends at the first bracket that a quote or its own start precedes. */
static struct str strings_of(struct str record, const char *key)
{
    struct str array = str_find(str_after(record, key), "[");
    for (struct str end = array; (end = str_after(end, "]")).ptr;) {
        struct str before = str_trim((struct str){array.ptr, (size_t)(end.ptr - 1 - array.ptr)});
        if (before.len == 1 || str_ends(before, "\""))
            return (struct str){array.ptr, (size_t)(end.ptr - array.ptr)};
    }
    return (struct str){0};
}

static names strings_with(struct arena *arena, struct str array, const char *needle)
{
    names found = {0};
    for (struct str hit; (hit = str_find(array, needle)).ptr;) {
        struct json_object *string = value_around(&array, hit, '"', "\"");
        const char *text = json_text(arena, string);
        if (text)
            vec_push(arena, &found, text);
        json_object_put(string);
    }
    return found;
}

static void read_sizes(struct arena *scratch, const struct package *package, struct str entries, const char *needle)
{
    for (struct str hit; (hit = str_find(entries, needle)).ptr;) {
        struct json_object *entry = value_around(&entries, hit, '{', "}"), *size = json_member(entry, "size_in_bytes");
        const char *path = json_field(scratch, entry, "_path");
        struct listed_file *file =
            path ? map_get(&package->index->by_path, str_of(path_join(scratch, package->directory, path))) : NULL;
        if (file && size && text_eq(json_field(scratch, entry, "path_type"), "hardlink"))
            file->size = json_object_get_int64(size);
        json_object_put(entry);
    }
}

static void read_natives(struct fs *fs, struct arena *scratch, const struct package *package, struct str record)
{
    struct file_index *index = package->index;
    struct str files = strings_of(record, "\"files\":");
    names needles = names_words(scratch, fs->windows ? ".dll .pyd" : fs->macos ? ".so .dylib" : ".so");
    vec_each (needle, needles) {
        names paths = strings_with(scratch, files, *needle);
        vec_each (path, paths)
            if (is_native_file(str_of(*path)))
                vec_push(fs->arena, &index->natives,
                         {path_join(fs->arena, package->directory, text_copy(fs->arena, str_of(*path))), -1,
                          (struct package *)package, CONDITION_UNSEEN});
    }
    vec_each (file, index->natives)
        *map_at(fs->arena, &index->by_path, str_of(file->path)) = file;
    for (size_t i = 0; i < needles.len && index->natives.len; i++)
        read_sizes(scratch, package, str_after(record, "\"paths_data\":"), needles.items[i]);
    names described = strings_with(scratch, files, "-info");
    vec_each (path, described) {
        const char *directory = text_ends(*path, "-info") ? *path : path_directory(scratch, *path);
        if (text_ends(directory, "-info") && !names_has(&index->distributions, path_name(directory)))
            vec_push(fs->arena, &index->distributions, text_copy(fs->arena, str_of(path_name(directory))));
    }
}

const struct file_index *conda_record(struct fs *fs, const struct package *package)
{
    struct file_index *index = package->index;
    if (index->conda_read)
        return index;
    index->conda_read = true;
    struct arena scratch = {0};
    struct str record;
    fs_read(fs, package->record, &(struct buffer){.arena = &scratch}, &record);
    struct json_object *depends = json_read(strings_of(record, "\"depends\":"));
    for (size_t i = 0; i < json_count(depends); i++) {
        const char *spec = json_text(&scratch, json_object_array_get_idx(depends, i));
        if (spec)
            vec_push(fs->arena, &index->depends,
                     package_key(fs->arena, text_copy(&scratch, (struct str){spec, strcspn(spec, " <>=!~[")})));
    }
    json_object_put(depends);
    read_natives(fs, &scratch, package, record);
    arena_release(&scratch);
    return index;
}
