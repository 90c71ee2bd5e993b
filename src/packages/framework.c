#include "packages/model.h"

#define LISTED(name) &framework_##name,
static const struct framework *const frameworks[] = {FRAMEWORKS(LISTED)};

const struct interface *frameworks_interface(size_t index)
{
    return index ? NULL : &interface_numpy;
}

const struct framework *framework_sharing(struct arena *arena, const char *path)
{
    for (size_t i = 0; i < countof(frameworks); i++)
        if (frameworks[i]->shares &&
            text_has(path, text_format(arena, "/%s/%s/", frameworks[i]->module, frameworks[i]->shares)))
            return frameworks[i];
    return NULL;
}

const struct framework *framework_of_project(struct arena *arena, const char *name)
{
    const char *key = package_key(arena, name);
    for (size_t i = 0; i < countof(frameworks); i++) {
        const char *project = frameworks[i]->project;
        if (project && (text_eq(key, project) || text_eq(key, frameworks[i]->alias) ||
                        text_starts(key, text_format(arena, "%s-", project))))
            return frameworks[i];
    }
    return NULL;
}

names frameworks_projects(struct arena *arena)
{
    names projects = {0};
    table releases = table_open(arena, "releases");
    vec_each (row, releases)
        names_add_once(arena, &projects, row_get(row, "project"));
    return projects;
}

static struct build *describe(struct arena *arena, const struct plan *plan, const struct framework *framework,
                              struct module_file file)
{
    struct build *build = arena_new(arena, struct build);
    build->framework = framework;
    build->folder = file.folders.items[0];
    build->package = packages_distribution(plan->packages, file.path);
    build->version = build->package ? build->package->version : NULL;
    framework->describe(plan, build);
    /* No build for a Mac has CUDA any more, so that is no mark against one. */
    if (plan->python->image->macho && build->accelerator == ACCELERATOR_NONE)
        build->accelerator = ACCELERATOR_OTHER;
    return build;
}

struct build *run_build(const struct run *run, const char *module)
{
    vec_each (build, run->builds)
        if (text_eq((*build)->framework->module, module))
            return *build;
    return NULL;
}

struct build *run_build_of(const struct run *run, const char *path)
{
    path = path ? fs_real_folder(run->plan.machine->fs, path) : NULL;
    vec_each (build, run->builds)
        if (text_starts(path, fs_real(run->plan.machine->fs, (*build)->folder)) &&
            strchr("/.", path[strlen(fs_real(run->plan.machine->fs, (*build)->folder))]))
            return *build;
    return NULL;
}

static struct build *build_in_play(const struct model *m, const struct framework *framework)
{
    struct build *build = run_build(m->run, framework->module);
    const struct module *top = build ? NULL : scan_find(m->scan, module_top_name(m->arena, framework->module));
    if (top && top->file.path && top->file.folders.len) {
        build = describe(m->arena, m->plan, framework, top->file);
        vec_push(m->arena, &m->run->builds, build);
    }
    return build;
}

static bool call_pathfinder(const struct model *m, struct str function, const char *argument)
{
    if (argument && str_is(function, "load_nvidia_dynamic_lib"))
        pathfinder_open(m, argument, NULL, FATE_DEFERRED);
    return true;
}

bool frameworks_call(const struct model *m, struct module *module, struct str function, const char *argument)
{
    if (text_starts(module->name, "cuda.pathfinder"))
        return call_pathfinder(m, function, argument);
    struct str top = {module->name, strcspn(module->name, ".")};
    for (size_t i = 0; i < countof(frameworks); i++) {
        struct build *build =
            frameworks[i]->call && str_is(top, frameworks[i]->module) ? build_in_play(m, frameworks[i]) : NULL;
        if (build)
            return frameworks[i]->call(m, build, module, function, argument);
    }
    return false;
}

void frameworks_importing(const struct model *m, const char *module)
{
    struct str top = {module, strcspn(module, ".")};
    for (size_t i = 0; i < countof(frameworks) && module[top.len]; i++) {
        struct build *build =
            frameworks[i]->importing && str_is(top, frameworks[i]->module) ? build_in_play(m, frameworks[i]) : NULL;
        if (build)
            frameworks[i]->importing(m, build, module);
    }
}

/* A framework that some package merely tries to import is not one that the program runs on. */
static bool is_used(const struct model *m, const struct framework *framework)
{
    const struct module *module = scan_find(m->scan, framework->module);
    return module && module->escapes & 1u << EXCEPTION_IMPORT;
}

static bool knows_first_use(const struct model *m, const struct framework *framework)
{
    enum loader_kind kind = m->run->process->loader->kind;
    return framework->first_use && kind != LOADER_DYLD && (kind != LOADER_WINDOWS || !framework->linux_only);
}

/* The frameworks say whose GPUs it is for, and failing them the libraries that it wants. */
void frameworks_settle_makers(struct run *run)
{
    run->maker = NULL;
    vec_each (build, run->builds)
        if ((*build)->maker) {
            run->maker = run->maker ? run->maker : (*build)->maker;
            run->uses[(*build)->maker->index] = true;
        }
    for (size_t i = 0; i < MAKER_COUNT; i++) {
        vec_each (object, run->process->objects)
            run->uses[i] |=
                (*object)->when != WHEN_OPTIONAL && maker_matches(makers[i]->runtime, image_soname((*object)->image));
        run->maker = run->maker || !run->uses[i] ? run->maker : makers[i];
    }
    run->maker = run->maker ? run->maker : makers[0];
}

void frameworks_first_use(struct model model)
{
    struct run *run = model.run;
    size_t kept = 0;
    vec_each (build, run->builds)
        if (is_used(&model, (*build)->framework))
            run->builds.items[kept++] = *build;
    run->builds.len = kept;
    for (size_t i = 0; i < countof(frameworks) && model.scan; i++) {
        struct build *build = is_used(&model, frameworks[i]) ? build_in_play(&model, frameworks[i]) : NULL;
        struct model own = model;
        own.mark = (struct mark){.build = build, .later = true, .says = frameworks[i]->says};
        if (build && build->accelerator == ACCELERATOR_GPU && knows_first_use(&model, frameworks[i]))
            frameworks[i]->first_use(&own, build);
    }
    if (run->process->loader->kind != LOADER_DYLD)
        nvidia_first_use(model);
    if (run->process->loader->kind <= LOADER_MUSL)
        intel_first_use(model);
}

build_list frameworks_installed(const struct plan *plan)
{
    struct arena *arena = plan->machine->arena;
    build_list builds = {0};
    for (size_t i = 0; i < countof(frameworks); i++) {
        struct module_file file =
            finder_find(plan->python, plan->python->path, str_of(module_top_name(arena, frameworks[i]->module)));
        if (file.path && file.folders.len)
            vec_push(arena, &builds, describe(arena, plan, frameworks[i], file));
    }
    return builds;
}
