/* --root: a directory, or an image. */
#include "engine/engine.h"
#include "host/container/container.h"
#include "machine/mounts.h"

/* As skopeo names one: TRANSPORT:PATH:TAG. A tag may itself hold a colon. */
static const char *find_root(struct fs *fs, const char *given, const char **choice)
{
    struct str rest = str_of(given);
    if (!fs_exists(fs, given) && str_among(str_cut(&rest, ':'), "oci oci-archive docker-archive"))
        given = rest.ptr;
    for (const char *end = given + strlen(given); end > given; end--) {
        const char *path =
            !*end || *end == ':' ? text_copy(fs->arena, (struct str){given, (size_t)(end - given)}) : NULL;
        if (path && fs_exists(fs, path)) {
            *choice = *end ? end + 1 : NULL;
            return fs_real(fs, path);
        }
    }
    return NULL;
}

bool engine_open_root(struct engine *e)
{
    struct fs *here = e->here;
    const struct machine_choice *o = &e->choice;
    const char *choice = NULL, *root = find_root(here, o->root, &choice);
    if (!root)
        return engine_refuse(e, "--root %s is not a directory or a file%s", o->root,
                             strchr(o->root, ':') ? "; to check an image, save it first, as with `docker save -o`"
                                                  : "");
    if (fs_is_directory(here, root) && !choice && !container_is_directory(e->arena, root)) {
        e->source = source_directory(e->arena, root[1] ? root : "/.");
        return true;
    }
    struct launch outside = {.request.fs = here, .environment = e->own};
    e->host = machine_open(here, &outside);
    e->container = container_open(e->arena, root, choice, e->listener.progress);
    e->source = &e->container->files->source;
    vec_push(e->arena, &e->archives, {o->root, e->container->files});
    if (e->container->kind == CONTAINER_APPTAINER)
        e->source = mounts_of_apptainer(e->host, e->source, !o->gpus.len && !o->driver && !o->likes.len);
    return engine_is_sound(e);
}

bool engine_is_sound(struct engine *e)
{
    vec_each (archive, e->archives)
        if (archive->files->problem)
            return engine_refuse(e, "%s: %s", archive->name, archive->files->problem);
    const char *starved = e->machine ? e->machine->fs->starved : NULL;
    return !starved || engine_refuse(e, "%s: %s", starved, file_error_text(FILE_NO_MEANS));
}
