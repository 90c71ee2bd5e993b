/* Whether a change would let other users reach this one, or reach them. */
#include "remedy/journal.h"

/* Whoever owns the interpreter can run code in it anyway. A sticky folder such as /tmp protects what is in it. */
static const char *replaceable_part(const struct plan *plan, const char *path)
{
    struct fs *fs = plan->machine->fs;
    uint32_t trusted = fs_status(fs, fs_find(fs, plan->python->prefix, NULL))->owner;
    const char *routes[] = {path, path_folder(fs->arena, path)};
    for (size_t i = 0; i < countof(routes); i++)
        for (struct file *file = fs_find(fs, routes[i], NULL); file && file != &fs->top; file = file->parent) {
            const struct file_status *status = fs_status(fs, file);
            if ((status->owner && status->owner != os_user() && status->owner != trusted) || status->open_to_others)
                return file->path;
        }
    return NULL;
}

const char *pin_unsafe_file(const struct plan *plan, const struct pin *pin)
{
    const char *unsafe = pin->cuda_data && !pin->links.len ? replaceable_part(plan, pin->cuda_data) : NULL;
    vec_each (path, pin->libraries)
        unsafe = unsafe ? unsafe : replaceable_part(plan, *path);
    vec_each (link, pin->links)
        unsafe = unsafe ? unsafe : replaceable_part(plan, link->target);
    return unsafe;
}

bool environment_is_shared(const struct plan *plan)
{
    struct fs *fs = plan->machine->fs;
    const char *folder = pins_folder(plan->python), *home = plan->machine->home;
    struct file *file = folder ? fs_find(fs, folder, NULL) : NULL;
    if (!file)
        return false;
    const struct file_status *status = fs_status(fs, file);
    return status->open_to_others || status->owner != os_user() ||
           (!plan->python->virtual_environment && !(home && path_below(file->path, fs_real(fs, home))));
}
