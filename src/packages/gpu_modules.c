/* Which of the installed packages are meant for a GPU. */
#include "packages/reader.h"
#include "packages/registry.h"
#include "python/naming.h"

/* Packages with no model are known by what they ask for: a CUDA wheel, or a framework, beside native code of their own.
 */
static bool asks_for_gpu(const struct plan *plan, const struct package *package, framework_list exporters)
{
    requirement_list requirements = package_requirements(plan->machine->fs, package);
    vec_each (requirement, requirements) {
        bool telling = text_starts(requirement->key, "nvidia-cu");
        vec_each (exporter, exporters)
            telling |= names_has(&(*exporter)->distributions, requirement->key);
        if (telling && marker_holds(plan->python, requirement->marker, NULL) != HOLDS_NOT)
            return true;
    }
    return text_has(package->version, "+cu") || text_has(package->key, "-cuda") || text_ends(package->key, "-gpu") ||
           text_has(package->version, "+rocm") || text_has(package->version, "+xpu") || text_has(package->key, "-rocm");
}

static bool holds_kernels(const struct plan *plan, const struct package *package)
{
    listed_files natives = package_natives(plan->machine->fs, package);
    vec_each (file, natives)
        if (!vendor_product(plan->machine, path_name(file->path)) && reader_file(plan, file->path)->code_size)
            return true;
    return false;
}

static void add_native_modules(const struct plan *plan, const struct package *package, names *modules)
{
    names own = package_natives(plan->machine->fs, package).len ? package_modules(plan->python, package) : (names){0};
    vec_each (module, own)
        if (!strchr(*module, '.'))
            names_add_once(plan->machine->arena, modules, *module);
}

/* The CPU build of a helper counts where it is all there is, or has taken the place of a twin. */
static bool is_meant_for_gpu(const struct plan *plan, const struct build *build, size_t installed)
{
    if (build->accelerator == ACCELERATOR_GPU || !build->framework->helper)
        return true;
    size_t twins = 0;
    vec_each (package, plan->packages->python)
        twins += package_is_among(plan->machine->arena, *package, build->framework->distributions);
    return build->accelerator != ACCELERATOR_UNKNOWN && (installed == 1 || twins > 1);
}

static bool is_part_of(struct arena *arena, build_list builds, const struct package *package)
{
    vec_each (build, builds)
        if (((*build)->package && text_eq((*build)->package->key, package->key)) ||
            package_is_among(arena, package, (*build)->framework->parts))
            return true;
    return false;
}

names frameworks_gpu_modules(const struct plan *plan)
{
    names modules = {0};
    build_list builds = frameworks_installed(plan);
    vec_each (build, builds)
        if (is_meant_for_gpu(plan, *build, builds.len))
            vec_push(plan->machine->arena, &modules, (*build)->framework->module);
    framework_list exporters = registry_with(plan->machine, "exports");
    vec_each (package, plan->packages->python)
        if (!vendor_has_wheel((*package)->key) && asks_for_gpu(plan, *package, exporters) &&
            !is_part_of(plan->machine->arena, builds, *package))
            add_native_modules(plan, *package, &modules);
    /* With no module so far, every package with native code is checked anyway. */
    vec_each (package, plan->packages->python)
        if (modules.len && !vendor_has_wheel((*package)->key) && !is_part_of(plan->machine->arena, builds, *package) &&
            holds_kernels(plan, *package))
            add_native_modules(plan, *package, &modules);
    return modules;
}
