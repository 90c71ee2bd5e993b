/* Which of the installed packages are meant for a GPU. */
#include "packages/framework.h"
#include "python/naming.h"

/* Packages with no model are known by what they ask for: a CUDA wheel, or a framework, beside native code of their own.
 */
static bool asks_for_gpu(const struct plan *plan, const struct package *package)
{
    requirement_list requirements = package_requirements(plan->machine->fs, package);
    vec_each (requirement, requirements)
        if ((text_starts(requirement->key, "nvidia-cu") || text_eq(requirement->key, "torch")) &&
            marker_holds(plan->python, requirement->marker, NULL) != HOLDS_NOT)
            return true;
    return text_has(package->version, "+cu") || text_has(package->key, "-cuda") || text_ends(package->key, "-gpu") ||
           text_has(package->version, "+rocm") || text_has(package->version, "+xpu") || text_has(package->key, "-rocm");
}

static void add_native_modules(const struct plan *plan, const struct package *package, names *modules)
{
    names own = package_natives(plan->machine->fs, package).len ? package_modules(plan->python, package) : (names){0};
    vec_each (module, own)
        if (!text_starts(*module, "jax_") && !strchr(*module, '.'))
            names_add_once(plan->machine->arena, modules, *module);
}

/* Numba and the CPU build of ONNX Runtime mostly come in as helpers of other packages. */
static bool is_meant_for_gpu(const struct plan *plan, const struct build *build, size_t installed)
{
    if (build->accelerator == ACCELERATOR_GPU)
        return true;
    if (build->framework == &framework_onnxruntime)
        return installed == 1 || packages_named(plan->packages->python, "onnxruntime-gpu");
    return build->framework != &framework_numba;
}

names frameworks_gpu_modules(const struct plan *plan)
{
    names modules = {0};
    build_list builds = frameworks_installed(plan);
    vec_each (build, builds)
        if (is_meant_for_gpu(plan, *build, builds.len))
            vec_push(plan->machine->arena, &modules, (*build)->framework->module);
    struct map modelled = {0};
    vec_each (build, builds)
        if ((*build)->package)
            map_add(plan->machine->arena, &modelled, (*build)->package->key);
    vec_each (package, plan->packages->python)
        if (!map_get(&modelled, str_of((*package)->key)) && !maker_has_wheel((*package)->key) &&
            !text_starts((*package)->key, "numba") && asks_for_gpu(plan, *package))
            add_native_modules(plan, *package, &modules);
    return modules;
}
