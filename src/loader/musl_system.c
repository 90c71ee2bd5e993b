/* Which file is the loader, and the directories that it searches last. */
#include "loader/musl.h"

enum { LOADER_SIZE_LIMIT = 16 << 20, DEFAULT_DIRECTORY_LIMIT = 1024 };

bool musl_runs(const struct image *image)
{
    if (text_has(image->elf.interpreter, "ld-musl-"))
        return true;
    vec_each (need, image->elf.needs)
        if (text_starts(need->name, "libc.musl-") || text_eq(need->name, "libc.so"))
            return true;
    return false;
}

static const char *processor_tag(const struct elf *elf)
{
    switch (elf->machine) {
    case ELF_X86_64: return elf->wide ? "x86_64" : "x32";
    case ELF_I386: return "i386";
    case ELF_AARCH64: return "aarch64";
    case ELF_ARM: return "armhf";
    case ELF_PPC64: return elf->file.big_endian ? "powerpc64" : "powerpc64le";
    case ELF_S390: return "s390x";
    case ELF_RISCV: return "riscv64";
    default: return "unknown";
    }
}

/* Under the parent of the loader's directory, with links not resolved. */
static const char *list_path(struct arena *arena, const char *loader, const struct elf *elf)
{
    struct str rest = str_after(str_of(path_name(loader)), "ld-musl-");
    struct str tag = rest.len ? str_cut(&rest, '.') : str_of(processor_tag(elf));
    const char *prefix = *loader == '/' ? path_directory(arena, path_directory(arena, loader)) : "/";
    return path_join(arena, prefix, text_format(arena, "etc/ld-musl-%.*s.path", STR_ARG(tag)));
}

/* A list that exists replaces the built-in directories, even if it is empty or cannot be read. */
static names default_directories(struct fs *fs, const char *path)
{
    enum file_error error;
    bool absent = !fs_find(fs, path, &error) && error == FILE_ABSENT;
    const char *text =
        absent ? "/lib:/usr/local/lib:/usr/lib" : text_copy(fs->arena, str_take(fs_text(fs, path), 1 << 16));
    names directories = names_split(fs->arena, text, ":\n");
    if (directories.len > DEFAULT_DIRECTORY_LIMIT)
        directories.len = DEFAULT_DIRECTORY_LIMIT;
    return directories;
}

/* The version is a string of its own, with no label before it. */
static const char *find_version(struct arena *arena, const struct image *image)
{
    struct str file = str_take(image->file->mapping, LOADER_SIZE_LIMIT);
    for (struct str rest = file; (rest = str_find(rest, "1.")).ptr; rest = str_drop(rest, 1)) {
        struct str text = bytes_string(bytes_of(str_take(rest, 32)), 0);
        if (text.ptr && text_matches(text.ptr, "1.[0-9].[0-9]*"))
            return text_copy(arena, text);
    }
    return NULL;
}

struct loader *musl_open(struct images *images, const struct image *image, const char **problem)
{
    struct arena *arena = images->fs->arena;
    const char *path = image->elf.interpreter ? image->elf.interpreter
                                              : text_format(arena, "/lib/ld-musl-%s.so.1", processor_tag(&image->elf));
    const struct image *native = image_open(images, path);
    if (!native || !image_same_processor(native, image)) {
        *problem = text_format(arena, "it is built for musl on %s, and this machine has no usable loader for it (%s)",
                               elf_machine_name(arena, &image->elf), path);
        return NULL;
    }
    struct musl *system = arena_new(arena, struct musl);
    *system = (struct musl){
        .loader = {.kind = LOADER_MUSL,
                   .images = images,
                   .native = native,
                   .version = find_version(arena, native),
                   .start = musl_start,
                   .open = musl_dlopen,
                   .search = musl_search},
        .fs = images->fs,
        .path = path,
        .list_path = list_path(arena, path, &image->elf),
    };
    system->default_directories = default_directories(system->fs, system->list_path);
    return &system->loader;
}
