#include "base/version.h"
#include "loader/glibc.h"

enum { LOADER_SIZE_LIMIT = 16 << 20, DEFAULT_DIRECTORY_LIMIT = 32 };

static const char *usual_loader(const struct elf *elf)
{
    switch (elf->machine) {
    case ELF_X86_64: return elf->wide ? "/lib64/ld-linux-x86-64.so.2" : "/libx32/ld-linux-x32.so.2";
    case ELF_I386: return "/lib/ld-linux.so.2";
    case ELF_AARCH64: return "/lib/ld-linux-aarch64.so.1";
    case ELF_ARM: return "/lib/ld-linux-armhf.so.3";
    case ELF_PPC64: return elf->file.big_endian ? "/lib64/ld64.so.1" : "/lib64/ld64.so.2";
    case ELF_S390: return "/lib/ld64.so.1";
    case ELF_RISCV: return "/lib/ld-linux-riscv64-lp64d.so.1";
    default: return NULL;
    }
}

static bool is_path_char(char c)
{
    return (is_name_char(c) && !(c & 0x80)) || (c && strchr("/.-+", c));
}

/* The path in `file` that `inside` points into, if a NUL ends it. */
static struct str path_around(struct str file, const char *inside)
{
    const char *start = inside, *end = inside;
    while (start > file.ptr && inside - start < 256 && is_path_char(start[-1]))
        start--;
    while (end < file.ptr + file.len && end - inside < 256 && is_path_char(*end))
        end++;
    if (end == file.ptr + file.len || *end)
        return (struct str){0};
    return str_find((struct str){start, (size_t)(end - start)}, "/");
}

/* The default directories are one run of strings, and the only paths in the loader that end in a slash. */
static names default_directories(struct arena *arena, struct str file)
{
    names directories = {0};
    struct str directory = {0};
    for (struct str rest = file; !str_ends(directory, "/") && (rest = str_find(rest, "/lib")).ptr;
         rest = str_drop(rest, 1))
        directory = path_around(file, rest.ptr);
    while (directory.len > 1 && str_starts(directory, "/") && str_ends(directory, "/") &&
           directories.len < DEFAULT_DIRECTORY_LIMIT) {
        vec_push(arena, &directories, text_copy(arena, str_take(directory, directory.len - 1)));
        directory = bytes_string(bytes_of(file), (uint64_t)(directory.ptr - file.ptr) + directory.len + 1);
    }
    return directories;
}

/* Nix and Homebrew build the loader with a prefix before /etc. */
static const char *built_in_path(struct arena *arena, struct str file, const char *usual)
{
    struct str found = str_find(file, usual), path = found.ptr ? path_around(file, found.ptr) : found;
    return str_ends(path, usual) ? text_copy(arena, path) : usual;
}

static const char *stated_version(struct arena *arena, const struct image *image)
{
    return image ? version_in(arena, str_take(str_after(image->file->mapping, "release version "), 16), 2) : NULL;
}

/* Before 2.33 only the C library states the version. */
static const char *find_version(struct glibc *system)
{
    struct arena *arena = system->fs->arena;
    const char *version = stated_version(arena, system->image);
    if (!version)
        version = stated_version(
            arena, image_open(system->loader.images, path_join(arena, system->image->file->parent->path, "libc.so.6")));
    vec_each (directory, system->default_directories)
        if (!version)
            version =
                stated_version(arena, image_open(system->loader.images, path_join(arena, *directory, "libc.so.6")));
    return version;
}

static void read_built_in(struct glibc *system)
{
    struct arena *arena = system->fs->arena;
    struct str file = str_take(system->image->file->mapping, LOADER_SIZE_LIMIT);
    system->default_directories = default_directories(arena, file);
    system->cache_path = built_in_path(arena, file, "/etc/ld.so.cache");
    system->preload_path = built_in_path(arena, file, "/etc/ld.so.preload");
    system->loader.version = find_version(system);
    /* $LIB is the first default directory, from its last part that begins with "lib". */
    for (const char *at = system->default_directories.len ? system->default_directories.items[0] : "";
         (at = strstr(at, "/lib"));)
        system->lib_token = ++at;
    struct file *cache = fs_find(system->fs, system->cache_path, NULL);
    if (cache && !fs_map(system->fs, cache))
        system->cache = ld_cache_read(cache->mapping, system->image->elf.file.big_endian);
}

struct loader *glibc_open(struct images *images, const struct image *image, const char **problem)
{
    struct arena *arena = images->fs->arena;
    struct glibc *system = arena_new(arena, struct glibc);
    *system = (struct glibc){.loader = {.kind = LOADER_GLIBC,
                                        .images = images,
                                        .start = glibc_start,
                                        .open = glibc_dlopen,
                                        .search = glibc_search},
                             .fs = images->fs};
    system->path = image->elf.interpreter ? image->elf.interpreter : usual_loader(&image->elf);
    system->image = system->path ? image_open(images, system->path) : NULL;
    if (!system->image || !image_same_processor(system->image, image)) {
        *problem = text_format(arena, "it is built for %s, and this machine has no usable loader for it (%s)",
                               elf_machine_name(arena, &image->elf), system->path ? system->path : "unknown");
        return NULL;
    }
    system->loader.native = system->image;
    read_built_in(system);
    if (!system->default_directories.len) {
        *problem = text_format(arena, "its loader, %s, is not one that whyload knows", system->path);
        return NULL;
    }
    return &system->loader;
}

bool glibc_at_least(const struct glibc *system, const char *version)
{
    return system->loader.version && version_compare(system->loader.version, version) >= 0;
}
