/* Brings the package files into a run: as the scan imports and calls, and at first use. */
#include "packages/loads.h"

static struct package_file *files_under(const struct model *m, const char *module)
{
    return map_get(&registry_of(m->plan->machine)->by_top, (struct str){module, strcspn(module, ".")});
}

static bool is_within(const char *module, const char *package)
{
    return text_starts(module, package) && strchr(".", module[strlen(package)]);
}

static struct build *build_in_play(const struct model *m, const struct framework *framework)
{
    struct build *build = run_build(m->run, framework->module);
    const struct module *top = build ? NULL : scan_find(m->scan, module_top_name(m->arena, framework->module));
    if (top && (build = build_describe(m->arena, m->plan, framework, top->file, 0)))
        vec_push(m->arena, &m->run->builds, build);
    return build;
}

static const struct framework *framework_around(const struct model *m, struct package_file *file, const char *module)
{
    return is_within(module, file->module) ? registry_open(m->plan->machine, file) : NULL;
}

static bool stands_in(const struct framework *framework, const struct module *module, struct str function)
{
    vec_each (stand_in, framework->stand_ins)
        if (stand_in_fits(stand_in, module, function))
            return true;
    return false;
}

bool frameworks_call(const struct model *m, struct module *module, struct str function, const char *argument)
{
    for (struct package_file *file = files_under(m, module->name); file; file = file->sibling) {
        const struct framework *framework = framework_around(m, file, module->name);
        struct build *build = framework && stands_in(framework, module, function) ? build_in_play(m, framework) : NULL;
        if (build && loads_call(m, build, module, function, argument))
            return true;
    }
    return false;
}

void frameworks_importing(const struct model *m, const char *module)
{
    for (struct package_file *file = files_under(m, module); file; file = file->sibling) {
        const struct framework *framework = text_eq(module, file->module) ? NULL : framework_around(m, file, module);
        struct build *build = framework && framework->hooks_imports ? build_in_play(m, framework) : NULL;
        if (build)
            loads_importing(m, build, module);
    }
}

/* The frameworks say whose GPUs it is for, and failing them the libraries that it wants. */
void frameworks_settle_vendors(struct run *run)
{
    run->vendor = NULL;
    vec_each (build, run->builds)
        if ((*build)->vendor) {
            run->vendor = run->vendor ? run->vendor : (*build)->vendor;
            run->uses[(*build)->vendor->index] = true;
        }
    for (size_t i = 0; i < VENDOR_COUNT; i++) {
        vec_each (object, run->process->objects)
            run->uses[i] |=
                (*object)->when != WHEN_OPTIONAL && vendor_matches(vendors[i]->runtime, image_soname((*object)->image));
        run->vendor = run->vendor || !run->uses[i] ? run->vendor : vendors[i];
    }
    run->vendor = run->vendor ? run->vendor : vendors[0];
}

/* A framework that some package merely tries to import is not one that the program runs on. */
static bool is_used(const struct model *m, const char *name)
{
    const struct module *module = scan_find(m->scan, name);
    return module && module->escapes & 1u << EXCEPTION_IMPORT;
}

static build_list builds_used(const struct model *m)
{
    build_list used = {0};
    vec_each (file, registry_of(m->plan->machine)->files) {
        const struct framework *framework = is_used(m, (*file)->module) ? registry_open(m->plan->machine, *file) : NULL;
        struct build *build = framework ? build_in_play(m, framework) : NULL;
        if (build)
            vec_push(m->arena, &used, build);
    }
    builds_sort(used.items, used.len);
    return used;
}

static void find_kernels(const struct model *m, struct build *build)
{
    struct query q = query_start(m->arena, m->plan, build, m->run);
    names patterns = query_list(&q, build->variant, "kernels", AS_PATTERN);
    vec_each (pattern, patterns)
        build->kernels = build->kernels ? build->kernels : run_object(m->run, path_name(*pattern));
}

static bool is_wanted(const struct model *m, const char *module)
{
    const struct run *run = m->run;
    const struct module *importer = scan_find(m->scan, module)->imported_at.module;
    if (importer && importer->file.path && !importer->in_stdlib && !text_has(importer->file.path, "-packages/"))
        return true;
    vec_each (target, run->plan.targets)
        if (target->kind == TARGET_MODULE && is_within(target->name, module))
            return true;
    vec_each (step, run->log.steps)
        if ((*step)->kind == STEP_ASKED && (*step)->source == STEP_SCANNED && is_within((*step)->name, module))
            return true;
    vec_each (build, run->all_builds)
        vec_each (late, (*build)->late_imports)
            if ((*build)->wanted && is_within(*late, module))
                return true;
    return false;
}

static void use_first(struct model model, struct build *build)
{
    const struct framework *framework = build->framework;
    enum loader_kind kind = model.run->process->loader->kind;
    build->wanted = is_wanted(&model, framework->module);
    model.mark = (struct mark){.build = build};
    loads_at(&model, build, "imported");
    model.mark = (struct mark){.build = build, .later = true, .any_device = true, .says = framework->says};
    loads_at(&model, build, "first-use");
    model.mark.any_device = false;
    if (build->accelerator == ACCELERATOR_GPU && kind != LOADER_DYLD &&
        (kind != LOADER_WINDOWS || !framework->linux_only))
        loads_at(&model, build, "first-gpu-use");
    find_kernels(&model, build);
}

/* The first use of one package may import another. */
static struct build *next_unused(const struct model *m)
{
    build_list used = builds_used(m);
    vec_each (build, used) {
        bool taken = false;
        vec_each (earlier, m->run->all_builds)
            taken |= *earlier == *build;
        if (!taken)
            return *build;
    }
    return NULL;
}

void frameworks_first_use(struct model model)
{
    struct run *run = model.run;
    for (struct build *build; model.scan && (build = next_unused(&model));) {
        vec_push(model.arena, &run->all_builds, build);
        use_first(model, build);
    }
    builds_sort(run->all_builds.items, run->all_builds.len);
    run->builds.len = 0;
    vec_each (build, run->all_builds)
        if ((*build)->framework->for_gpu)
            vec_push(model.arena, &run->builds, *build);
    if (run->process->loader->kind != LOADER_DYLD)
        nvidia_first_use(model);
    if (run->process->loader->kind <= LOADER_MUSL)
        intel_first_use(model);
}
