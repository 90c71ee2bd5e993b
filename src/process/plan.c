#include "process/plan.h"

struct loader *plan_loader(const struct plan *plan)
{
    struct machine *machine = plan->machine;
    const char *problem;
    const struct image *image =
        plan->python ? plan->python->image
                     : image_of(&machine->images, fs_find(machine->fs, plan->targets.items[0].name, NULL));
    return loader_for(&machine->images, &machine->systems, image, &problem);
}

const char *target_directory(struct fs *fs, const struct target *script)
{
    if (script->plugin)
        return script->plugin->application;
    return path_directory(fs->arena, text_starts(script->script->path, script->name) &&
                                             !text_eq(script->script->path, script->name)
                                         ? script->script->path
                                         : fs_real(fs, script->name));
}
