/* The user's own changes to installed files, which an installation would replace. */
#include "host/change.h"
#include "install/backend.h"

/* Text is what people edit. A damaged library is what a reinstall is for. */
enum { EDITABLE_LIMIT = 1 << 20 };

static bool is_editable(const char *path)
{
    return !text_has(path, ".dist-info/") && !text_starts(path, "../") &&
           text_among(strrchr(path, '.'), ".py .pyi .json .yaml .yml .toml .cfg .ini .txt");
}

/* RECORD has base64, and conda hexadecimal. */
static bool has_digest(struct arena *arena, struct str bytes, const char *digest)
{
    struct digest found = digest_of(arena, bytes);
    return text_eq(digest, found.base64) || text_eq(digest, found.hex);
}

/* Two packages may install the same file, and then one overwrites the other's. */
static bool is_shared(struct install_session *s, const char *path)
{
    size_t owners = 0;
    vec_each (package, s->plan->packages->python)
        owners += package_lists(s->plan->machine->fs, *package, path);
    return owners > 1;
}

static void check_file(struct install_session *s, const char *path, const char *digest, struct buffer *room,
                       names *edited)
{
    if (digest && !os_read(path, EDITABLE_LIMIT, room) &&
        !has_digest(s->arena, (struct str){room->ptr, room->len}, digest) && !is_shared(s, path))
        vec_push(s->arena, edited, fs_spelt(s->plan->machine->fs, path));
}

static void check_wheel(struct install_session *s, const struct package *package, struct buffer *room, names *edited)
{
    struct map hashes = package_hashes(s->plan->machine->fs, package);
    for (uint32_t i = 0; i < hashes.cap; i++) {
        const char *path = hashes.slots[i].key
                               ? text_copy(s->arena, (struct str){hashes.slots[i].key, hashes.slots[i].key_len})
                               : NULL;
        if (path && is_editable(path) && text_starts(hashes.slots[i].value, "sha256="))
            check_file(s, path_join(s->arena, package->directory, path),
                       (char *)hashes.slots[i].value + strlen("sha256="), room, edited);
    }
}

/* conda writes the environment's path into some files, and then records a second digest. */
static void check_conda(struct install_session *s, const struct package *package, struct buffer *room, names *edited)
{
    struct json_object *record = json_read(fs_text(s->plan->machine->fs, package->record)),
                       *paths = json_member(json_member(record, "paths_data"), "paths");
    for (size_t i = 0; i < json_count(paths); i++) {
        struct json_object *entry = json_object_array_get_idx(paths, i);
        const char *path = json_field(s->arena, entry, "_path"),
                   *digest = json_field(s->arena, entry, "sha256_in_prefix");
        digest = digest || json_member(entry, "prefix_placeholder") ? digest : json_field(s->arena, entry, "sha256");
        if (path && is_editable(path))
            check_file(s, path_join(s->arena, package->directory, path), digest, room, edited);
    }
    json_object_put(record);
}

names installer_edited_files(struct install_session *s, const struct resolution *resolution)
{
    struct buffer room = {.arena = s->arena};
    names edited = {0};
    vec_each (move, resolution->moves) {
        const struct package *package = !move->from ? NULL
                                        : move->by_conda
                                            ? packages_named(s->plan->packages->conda, package_key(s->arena, move->key))
                                            : session_package(s, move->key);
        if (package)
            (package->build ? check_conda : check_wheel)(s, package, &room, &edited);
    }
    names_sort(&edited);
    return edited;
}
