#include "loader/loader.h"

#include "loader/dyld.h"
#include "loader/glibc.h"
#include "loader/musl.h"
#include "loader/windows.h"

static struct loader *open_loader(struct images *images, const struct image *image, const char **problem)
{
    const struct fs *fs = images->fs;
    if (!image->pe && !image->macho) {
        struct loader *loader =
            musl_runs(image) ? musl_open(images, image, problem) : glibc_open(images, image, problem);
        return loader ? loader : static_open(images, image);
    }
    if (!image_is_sound(image))
        *problem = "the file is damaged";
    else if (image->pe && !fs->windows)
        *problem = "it is built for Windows; give --root the directory that holds Windows/System32";
    else if (image->macho && !fs->macos && fs->source->here)
        *problem = "it is built for macOS; give --root the directory that is that machine's /";
    else
        return image->pe ? windows_open(images, image) : dyld_open(images, image);
    return NULL;
}

struct loader *loader_for(struct images *images, struct map *known, const struct image *image, const char **problem)
{
    struct loader *loader = map_get(known, str_of(image->file->path));
    if (!loader && (loader = open_loader(images, image, problem)))
        *map_at(images->fs->arena, known, str_of(image->file->path)) = loader;
    if (!loader)
        *problem = text_format(images->fs->arena, "cannot check %s: %s", image->file->path, *problem);
    return loader;
}

struct process *process_start(struct arena *arena, struct loader *loader, const struct environment *environment,
                              const char *program, substitute_list substitutes, bool binds)
{
    struct process *process = arena_new(arena, struct process);
    *process = (struct process){
        .arena = arena, .loader = loader, .environment = environment, .substitutes = substitutes, .binds = binds};
    loader->start(process, program);
    process->started = true;
    return process;
}

struct load *process_open(struct process *process, struct load_request request)
{
    return process->loader->open(process, request);
}

bool process_finds(struct process *process, struct load_request request)
{
    struct need need = {.name = request.name, .from = request.caller ? request.caller : process->program};
    if (process->loader->kind == LOADER_WINDOWS)
        windows_search(process, &(struct load){.request = request}, &need);
    else
        process->loader->search(process, &need);
    return need.how.image || need.how.via == VIA_SYSTEM;
}

const char *loader_cached_like(struct loader *loader, const char *start)
{
    struct glibc *system = (struct glibc *)loader;
    for (uint32_t i = 0; loader->kind == LOADER_GLIBC && i < system->cache.count; i++) {
        struct str name = ld_cache_entry(&system->cache, i).name;
        if (str_starts(name, start) && glibc_cached(system, text_copy(system->fs->arena, name)))
            return text_copy(system->fs->arena, name);
    }
    return NULL;
}

names loader_default_directories(struct loader *loader)
{
    return loader->kind == LOADER_GLIBC ? ((struct glibc *)loader)->default_directories : (names){0};
}

bool loader_owns(const char *name)
{
    return windows_owns(name) || windows_ships(name) || text_starts(name, "libc.musl-") ||
           text_starts(name, "ld-musl-") || text_starts(name, "ld-linux") || text_starts(name, "ld64.so") ||
           text_among(name, "libc.so.6 libm.so.6 libpthread.so.0 libdl.so.2 librt.so.1 libutil.so.1 libresolv.so.2 "
                            "libmvec.so.1 libanl.so.1");
}
