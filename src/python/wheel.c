/* The binary distribution format, and the platform compatibility tags. */
#include "python/wheel.h"

#include "base/version.h"
#include "binary/zip.h"

static void remove_if_empty(struct source *overlay, struct fs *fs, struct map *gone, const char *directory,
                            const char *top)
{
    for (; path_below(directory, top) && !text_eq(directory, top); directory = path_directory(fs->arena, directory)) {
        names left = fs_list(fs, directory);
        vec_each (name, left)
            if (!text_eq(*name, "__pycache__") && !map_get(gone, str_of(path_join(fs->arena, directory, *name))))
                return;
        map_add(fs->arena, gone, directory);
        overlay_remove(overlay, directory);
    }
}

void overlay_uninstall(struct source *overlay, const struct python *python, struct packages *packages, const char *key)
{
    struct fs *fs = python->fs;
    const struct package *package = packages_named(packages->python, key);
    struct map gone = {0}, seen = {0};
    names directories = {0};
    if (!package || (python->virtual_environment && !path_below(package->directory, fs_real(fs, python->prefix))))
        return;
    names files = package_files(fs, package, "");
    vec_each (file, files) {
        const char *real = fs_real_directory(fs, *file), *directory = path_directory(fs->arena, real);
        map_add(fs->arena, &gone, real);
        overlay_remove(overlay, real);
        if (map_add(fs->arena, &seen, directory))
            vec_push(fs->arena, &directories, directory);
    }
    vec_each (directory, directories)
        remove_if_empty(overlay, fs, &gone, *directory, package->directory);
    overlay_remove(overlay, package->record);
}

static bool suits_python(const struct python *python, const char *tag, const char *abi)
{
    long major = version_field(python->series, 0), minor = version_field(python->series, 1),
         theirs = strlen(tag) > 3 ? version_field(tag + 3, 0) : 0;
    bool free_threaded = text_ends(python->library_name, "t"), stable = text_has(abi, "abi3");
    if (strlen(tag) < 3 || tag[2] - '0' != major || (!text_starts(tag, "py") && !text_starts(tag, "cp")))
        return false;
    return (*tag == 'p' || stable ? theirs <= minor : theirs == minor) &&
           (text_eq(abi, "none") || free_threaded == text_ends(abi, "t") || text_eq(abi, "abi3.abi3t"));
}

static bool suits_system(const struct python *python, const char *libc, const char *tag)
{
    const struct image *image = python->image;
    bool arm = image->pe      ? image->pe->machine == PE_ARM64
               : image->macho ? image->macho->cpu == MACHO_ARM64
                              : image->elf.machine == ELF_AARCH64,
         intel = image->pe || image->macho ? !arm : image->elf.machine == ELF_X86_64;
    if (text_ends(tag, "x86_64") || text_ends(tag, "amd64") ? !intel
        : text_ends(tag, "aarch64") || text_ends(tag, "arm64")
            ? !arm
            : (text_ends(tag, "i686") || text_ends(tag, "win32")) && image_is_wide(image))
        return false;
    if (text_eq(tag, "any") || image->pe || image->macho)
        return text_eq(tag, "any") || text_starts(tag, image->pe ? "win" : "macosx");
    if (text_starts(tag, "manylinux_2_") && libc)
        return version_field(tag + strlen("manylinux_2_"), 0) <= version_field(libc, 1);
    return text_starts(tag, "linux") || text_starts(tag, libc ? "manylinux" : "musllinux");
}

/* The name ends in three tags, each of which may be several with dots between. */
static const char *incompatible_by_name(const struct python *python, const char *libc, names parts)
{
    struct arena *arena = python->fs->arena;
    const char *interpreters = parts.items[parts.len - 3], *abi = parts.items[parts.len - 2];
    names pythons = names_split(arena, interpreters, "."), systems = names_split(arena, vec_last(parts), ".");
    bool runs = false, here = false;
    vec_each (tag, pythons)
        runs |= suits_python(python, *tag, abi);
    vec_each (tag, systems)
        here |= suits_system(python, libc, *tag);
    return !runs  ? text_format(arena, "is for %s-%s, and this is Python %s", interpreters, abi, python->version)
           : here ? NULL
                  : text_format(arena, "is for %s, and this is %s%s%s", vec_last(systems),
                                image_processor(arena, python->image), libc ? " with glibc " : "", libc ? libc : "");
}

static const char *incompatible_by_metadata(const struct python *python, struct str metadata)
{
    struct arena *arena = python->fs->arena;
    struct str rest = str_after(metadata, "\nRequires-Python:");
    const char *bounds = text_copy(arena, str_trim(str_cut(&rest, '\n')));
    struct requirement wanted;
    return version_fields(python->version) > 2 &&
                   requirement_parse(arena, text_format(arena, "python%s", bounds), &wanted) &&
                   !requirement_allows(arena, &wanted, python->version)
               ? text_format(arena, "needs Python %s, and this is %s", bounds, python->version)
               : NULL;
}

struct unpacking {
    struct members *files;
    struct extent room;
};

static bool write_piece(void *context, uint64_t at, struct str piece)
{
    const struct unpacking *unpacking = context;
    return members_write(unpacking->files, unpacking->room, at, piece);
}

static bool unpack_member(struct members *files, uint64_t ticket, struct extent room)
{
    return zip_stream((const void *)(uintptr_t)ticket, write_piece, &(struct unpacking){files, room});
}

/* NULL for scripts and headers, which nothing loads. */
static const char *place_of(const struct python *python, const char *site, struct str name)
{
    struct arena *arena = python->fs->arena;
    struct str rest = name, top = str_cut(&rest, '/'), kind = str_ends(top, ".data") ? str_cut(&rest, '/') : str_of("");
    const char *base = !kind.len || str_among(kind, "purelib platlib") ? site
                       : str_is(kind, "data")                          ? fs_real(python->fs, python->prefix)
                                                                       : NULL;
    const char *path = base ? path_tidy(arena, path_join(arena, base, text_copy(arena, kind.len ? rest : name))) : NULL;
    return path && path_below(path, base) && !text_eq(path, base) && !str_ends(name, "/") ? path : NULL;
}

/* An installer writes RECORD anew, with each file where it has gone. */
static void write_record(struct members *files, const char *path, const struct buffer *record)
{
    struct member *member = members_add(files, str_of(path), FILE_REGULAR);
    if (member && members_reserve(files, record->len, &member->data))
        members_write(files, member->data, 0, (struct str){record->ptr, record->len});
}

static void add_members(struct source *overlay, const struct python *python, struct members *files, struct map index)
{
    struct arena *arena = python->fs->arena;
    const char *site = fs_real(python->fs, python->site_directories.items[0]), *record_path = NULL;
    struct buffer record = {.arena = arena};
    for (const struct map_slot *slot = index.slots; slot < index.slots + index.cap; slot++) {
        const char *path = slot->key ? place_of(python, site, (struct str){slot->key, slot->key_len}) : NULL;
        struct member *member = path ? members_add(files, str_of(path), FILE_REGULAR) : NULL;
        if (!member)
            continue;
        member->packed = true;
        member->data = (struct extent){.offset = (uintptr_t)slot->value, .size = zip_size(slot->value)};
        overlay_add(overlay, path, &files->source, path);
        record_path = text_matches(path + strlen(site), "/*.dist-info/RECORD") &&
                              text_eq(path_directory(arena, path_directory(arena, path)), site)
                          ? path
                          : record_path;
        buffer_format(&record, "\"%s\",,%llu\n",
                      text_replace(arena, path_below(path, site) ? path_below(path, site) : path, "\"", "\"\""),
                      (unsigned long long)member->data.size);
    }
    if (record_path)
        write_record(files, record_path, &record);
    else
        members_fail(files, "it is no wheel, or is truncated");
}

struct wheel wheel_lay_over(struct source *overlay, const struct python *python, struct packages *packages,
                            const char *libc, const char *file_name, struct str archive)
{
    struct arena *arena = python->fs->arena;
    names parts =
        names_split(arena, text_copy(arena, (struct str){file_name, strlen(file_name) - strlen(".whl")}), "-");
    struct wheel wheel = {package_key(arena, parts.items[0]), NULL, members_new(arena)};
    struct map index = zip_index(arena, archive);
    if (parts.len < 5 || !python->site_directories.len || !index.len) {
        members_fail(wheel.files, !index.len      ? "it is no wheel, or is truncated"
                                  : parts.len < 5 ? "a wheel's name has five parts, and installers refuse one without"
                                                  : "this Python has no site-packages");
        return wheel;
    }
    wheel.incompatible = incompatible_by_name(python, libc, parts);
    for (const struct map_slot *slot = index.slots; slot < index.slots + index.cap && !wheel.incompatible; slot++) {
        struct str rest = {slot->key, slot->key_len};
        if (str_ends(str_cut(&rest, '/'), ".dist-info") && str_is(rest, "METADATA"))
            wheel.incompatible = incompatible_by_metadata(python, zip_read(arena, slot->value, FS_TEXT_LIMIT));
    }
    if (wheel.incompatible)
        return wheel;
    wheel.files->unpack = unpack_member;
    overlay_uninstall(overlay, python, packages, wheel.name);
    add_members(overlay, python, wheel.files, index);
    return wheel;
}
