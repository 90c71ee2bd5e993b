#include "loader/loader.h"

#include "loader/glibc.h"

struct loader *loader_for(struct images *images, struct map *known, const struct image *image, const char **problem)
{
    struct loader *loader = map_get(known, str_of(image->file->path));
    if (!loader && (loader = glibc_open(images, image, problem)))
        *map_at(images->fs->arena, known, str_of(image->file->path)) = loader;
    if (!loader)
        *problem = text_format(images->fs->arena, "cannot check %s: %s", image->file->path, *problem);
    return loader;
}

struct process *process_start(struct arena *arena, struct loader *loader, const struct environment *environment,
                              const char *program, substitute_list substitutes)
{
    struct process *process = arena_new(arena, struct process);
    *process =
        (struct process){.arena = arena, .loader = loader, .environment = environment, .substitutes = substitutes};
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
    process->loader->search(process, &need);
    return need.how.image != NULL;
}

bool loader_owns(const char *name)
{
    return text_starts(name, "ld-linux") || text_starts(name, "ld64.so") ||
           text_among(name, "libc.so.6 libm.so.6 libpthread.so.0 libdl.so.2 librt.so.1 libutil.so.1 libresolv.so.2 "
                            "libmvec.so.1 libanl.so.1");
}
