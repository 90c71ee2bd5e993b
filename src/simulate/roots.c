/* The packages that the targets are, or surely import. */
#include "simulate/survey.h"

static bool lists_below(struct fs *fs, const struct package *package, const char *directory)
{
    listed_files natives = path_below(directory, package->directory) ? package_natives(fs, package) : (listed_files){0};
    vec_each (file, natives)
        if (path_below(file->path, directory))
            return true;
    return false;
}

/* A package that has lost its __init__.py passes for a namespace, and one that has lost everything for absent. */
static struct package *former_owner(const struct plan *plan, const char *name, names directories)
{
    struct arena *arena = plan->machine->arena;
    names places = directories;
    if (!directories.len)
        vec_each (site, plan->python->site_directories)
            vec_push(arena, &places,
                     path_join(arena, fs_real(plan->machine->fs, *site), text_replace(arena, name, ".", "/")));
    vec_each (place, places) {
        struct package *package = packages_distribution(plan->packages, path_join(arena, *place, "__init__.py"));
        if (package)
            return package;
    }
    return NULL;
}

package_list distributions_of(const struct plan *plan, const char *name, struct module_file file)
{
    struct fs *fs = plan->machine->fs;
    package_list found = {0};
    struct package *own =
        file.path ? packages_distribution(plan->packages, file.path) : former_owner(plan, name, file.directories);
    if (!own && file.path && map_get(&plan->python->editables, str_of(name)))
        own = packages_named(plan->packages->python, package_key(fs->arena, name));
    if (own)
        vec_push(fs->arena, &found, own);
    else if (file.kind == MODULE_NAMESPACE)
        vec_each (package, plan->packages->python)
            if (lists_below(fs, *package, fs_real(fs, file.directories.items[0])))
                vec_push(fs->arena, &found, *package);
    return found;
}

static void add_distributions(struct run *run, package_list *list, const char *name, struct module_file file)
{
    package_list found = distributions_of(&run->plan, name, file);
    vec_each (package, found)
        vec_push(run->arena, list, *package);
}

struct stack stack_of_run(struct run *run)
{
    const struct plan *plan = &run->plan;
    package_list named = {0}, also = {0};
    vec_each (target, plan->targets) {
        if (target->package)
            vec_push(run->arena, &named, target->package);
        if (target->kind != TARGET_MODULE || target->package)
            continue;
        const char *top = module_top_name(run->arena, target->name);
        const struct import *module = log_module(&run->log, target->name);
        module = module ? module : log_module(&run->log, top);
        if (!module || !module->in_stdlib)
            add_distributions(run, &named, module ? module->name : top,
                              module ? module->file : (struct module_file){0});
    }
    vec_each (each, run->log.imports) {
        const struct import *module = *each, *by = module->by;
        if (!module->needed || !module->file.path || module->in_stdlib || !by || import_is_users(module))
            continue;
        /* Below the first part of a name there is another owner only in a namespace. */
        const struct import *top =
            strchr(module->name, '.') ? log_module(&run->log, module_top_name(run->arena, module->name)) : NULL;
        bool direct = import_is_users(by) && by->file.path;
        if (direct || !top || !top->file.path)
            add_distributions(run, direct ? &named : &also, module->name, module->file);
    }
    return stack_of(run->arena, plan->python, plan->packages, &plan->machine->images, named, also);
}
