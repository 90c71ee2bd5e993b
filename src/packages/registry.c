#include "packages/registry.h"

#include "host/os.h"

enum { FILE_SIZE_LIMIT = 128 << 10, USUAL_ORDER = 100 };

static const char embedded_directory[] = "packages/";

struct package_file *registry_add(struct machine *machine, const char *module, const char *path, struct str text)
{
    struct arena *arena = machine->arena;
    struct registry *registry = registry_of(machine);
    struct package_file *file = map_get(&registry->by_module, str_of(module));
    if (!file) {
        void **first = map_at(arena, &registry->by_top, (struct str){module, strcspn(module, ".")});
        file = arena_new(arena, struct package_file);
        file->sibling = *first;
        *first = file;
        *map_at(arena, &registry->by_module, str_of(module)) = file;
        vec_push(arena, &registry->files, file);
    }
    *file = (struct package_file){.module = module, .path = path, .text = text, .sibling = file->sibling};
    return file;
}

static bool is_module_name(struct arena *arena, const char *name)
{
    names parts = names_split(arena, name, ".");
    vec_each (part, parts) {
        size_t len = 0;
        while (is_name_char((*part)[len]))
            len++;
        if (!len || (*part)[len])
            return false;
    }
    return true;
}

static const char *add_own_file(struct machine *machine, struct fs *here, const char *directory, const char *name)
{
    struct arena *arena = machine->arena;
    const char *path = path_join(arena, directory, name), *shown = fs_spelt(here, path),
               *module = text_copy(arena, str_take(str_of(name), strlen(name) - strlen(".yaml")));
    struct buffer room = {.arena = arena};
    struct str text = {0};
    if (!text_ends(name, ".yaml") || !is_module_name(arena, module))
        return text_format(arena, "%s: name the file after the module that is imported, as in my_module.yaml", shown);
    if (!fs_is_file(here, path) || fs_read(here, path, &room, &text))
        return text_format(arena, "%s cannot be read", shown);
    if (text.len > FILE_SIZE_LIMIT)
        return text_format(arena, "%s is larger than %d KiB", shown, FILE_SIZE_LIMIT >> 10);
    registry_add(machine, module, shown, text);
    return NULL;
}

/* The variable and the files are those of whyload's own process, whatever machine is examined. */
static const char *add_own_files(struct machine *machine)
{
    struct arena *arena = machine->arena;
    const char *directory = NULL, *problem = NULL;
    names variables = os_environment(arena);
    vec_each (variable, variables)
        if (text_starts(*variable, "WHYLOAD_DATA="))
            directory = strchr(*variable, '=') + 1;
    if (!directory || !*directory)
        return NULL;
    struct fs *here = fs_open_here(arena);
    const char *cwd = os_working_directory(arena), *path = path_join(arena, cwd ? cwd : "/", fs_path(here, directory));
    if (!fs_is_directory(here, path) || !fs_may_open(here, path))
        problem = text_format(arena, "WHYLOAD_DATA names %s, which is not a readable directory", directory);
    names listing = fs_list(here, path);
    vec_each (name, listing)
        if (!problem && **name != '.' && (text_ends(*name, ".yaml") || text_ends(*name, ".yml")))
            problem = add_own_file(machine, here, path, *name);
    fs_close(here);
    return problem;
}

struct registry *registry_of(struct machine *machine)
{
    if (machine->registry)
        return machine->registry;
    machine->registry = arena_new(machine->arena, struct registry);
    for (const struct embedded_file *file = embedded_files; file->name; file++)
        if (text_starts(file->name, embedded_directory))
            registry_add(machine, file->name + strlen(embedded_directory), NULL, (struct str){file->text, file->len});
    machine->registry->problem = add_own_files(machine);
    return machine->registry;
}

static const struct node *tree_of(struct machine *machine, struct package_file *file)
{
    if (!file->parsed)
        file->root = yaml_read(machine->arena, file->text, &file->problem);
    file->parsed = true;
    return file->root;
}

const struct node *registry_tree(struct machine *machine, const char *module)
{
    struct package_file *file = map_get(&registry_of(machine)->by_module, str_of(module));
    return file ? tree_of(machine, file) : NULL;
}

static void note_moment(struct arena *arena, struct framework *framework, const struct node *entry, const char *at)
{
    framework->hooks_imports |= text_starts(at, "import ");
    framework->first_use |= text_eq(at, "first-gpu-use");
    if (!text_starts(at, "call "))
        return;
    const char *name = at + strlen("call "), *dot = strrchr(name, '.');
    vec_push(arena, &framework->stand_ins,
             {{name, dot ? (size_t)(dot - name) : 0}, str_of(dot ? dot + 1 : name), entry});
}

static void note_loads(struct arena *arena, struct framework *framework)
{
    node_list entries = node_items(node_get(framework->file, "loads"));
    vec_each (entry, entries) {
        node_list moments = node_items(node_get(entry, "at"));
        framework->first_use |= !moments.len;
        vec_each (at, moments)
            note_moment(arena, framework, entry, at->text);
        if (node_text(entry, "or_import"))
            framework->or_import = node_text(entry, "or_import");
    }
}

static const struct framework *framework_from(struct arena *arena, const char *module, const struct node *file)
{
    struct framework *framework = arena_new(arena, struct framework);
    const struct node *conda = node_get(file, "conda"), *exports = node_get(file, "exports");
    names traits = node_texts(arena, node_get(file, "traits")), systems = node_texts(arena, node_get(file, "systems")),
          libraries = node_texts(arena, node_get(exports, "libraries"));
    *framework = (struct framework){
        .module = module,
        .title = node_text(file, "title"),
        .distributions = node_texts(arena, node_get(file, "distributions")),
        .parts = node_texts(arena, node_get(file, "parts")),
        .project = node_text(file, "releases"),
        .says = node_text(file, "error"),
        .outcome = node_text(file, "outcome"),
        .alias = node_text(conda, "name"),
        .shares = node_text(exports, "directory"),
        .linked = libraries.len ? names_join(arena, libraries, " ") : NULL,
        .variants = node_text(file, "per_toolkit"),
        .order = node_text(file, "order") ? version_field(node_text(file, "order"), 0) : USUAL_ORDER,
        .for_gpu = !text_eq(node_text(file, "gpu"), "none"),
        .mostly_cpu = text_eq(node_text(file, "gpu"), "optional"),
        .helper = text_eq(node_text(file, "helper"), "true"),
        .linux_only = systems.len && !names_has(&systems, "windows"),
        .one_conda_build = text_eq(node_text(conda, "one_build"), "true"),
        .exact_toolkit = names_has(&traits, "exact-toolkit"),
        .compiles_kernels = names_has(&traits, "compiles-kernels"),
        .needs_no_gpu = names_has(&traits, "cpu-device"),
        .file = file,
    };
    note_loads(arena, framework);
    node_list recipes = node_items(node_get(file, "compile"));
    vec_each (entry, recipes)
        framework->builds_unasked |= node_get(entry, "needed") != NULL;
    return framework;
}

const struct framework *registry_open(struct machine *machine, struct package_file *file)
{
    if (!file->checked && tree_of(machine, file) && schema_check(machine, file->root, &file->problem))
        file->framework = framework_from(machine->arena, file->module, file->root);
    file->checked = true;
    return file->framework;
}

framework_list registry_with(struct machine *machine, const char *key)
{
    framework_list found = {0};
    const char *line = text_format(machine->arena, "\n%s:", key);
    vec_each (each, registry_of(machine)->files) {
        struct package_file *file = *each;
        const struct framework *framework =
            file->path || str_has(file->text, line) ? registry_open(machine, file) : NULL;
        if (framework && node_get(framework->file, key))
            vec_push(machine->arena, &found, framework);
    }
    return found;
}

const char *frameworks_problem(struct machine *machine)
{
    const struct registry *registry = registry_of(machine);
    vec_each (file, registry->files)
        if (!registry->problem && (*file)->path && !registry_open(machine, *file))
            return text_format(machine->arena, "%s:%zu: %s", (*file)->path, (*file)->problem.line,
                               (*file)->problem.text);
    return registry->problem;
}

const struct framework *framework_named(struct machine *machine, const char *module)
{
    struct package_file *file = map_get(&registry_of(machine)->by_module, str_of(module));
    return file ? registry_open(machine, file) : NULL;
}

static bool is_called(struct arena *arena, const struct framework *framework, const char *key)
{
    bool called = text_eq(key, framework->project) || text_eq(key, framework->alias);
    vec_each (pattern, framework->distributions)
        called |= text_matches(key, package_key(arena, *pattern));
    return called;
}

const struct framework *framework_of_project(struct machine *machine, const char *name)
{
    const struct framework *found = framework_named(machine, name);
    const char *key = package_key(machine->arena, name);
    vec_each (file, registry_of(machine)->files) {
        const struct framework *framework = found ? NULL : registry_open(machine, *file);
        found = framework && is_called(machine->arena, framework, key) ? framework : found;
    }
    return found;
}

const struct framework *framework_sharing(struct machine *machine, const char *path)
{
    framework_list exporters = registry_with(machine, "exports");
    vec_each (each, exporters)
        if ((*each)->shares && text_has(path, text_format(machine->arena, "/%s/%s/", (*each)->module, (*each)->shares)))
            return *each;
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
