/* From what the user typed to a plan. */
#include "binary/soname.h"
#include "python/naming.h"
#include "python/notebook.h"
#include "python/zipped.h"
#include "simulate/simulate.h"

static bool names_a_file(const char *text)
{
    return strpbrk(text, "/\\") || soname_is_dll(text) || text_ends(text, ".pyd") || text_ends(text, ".exe") ||
           text_ends(text, ".dylib") || text_ends(text, ".py") || text_ends(text, ".ipynb") ||
           text_ends(text, ".pyz") || text_ends(text, ".so") || text_has(text, ".so.");
}

static const char *classify_file(struct plan *plan, struct target *target)
{
    struct machine *machine = plan->machine;
    enum file_error error = FILE_OK;
    struct file *file = fs_find(machine->fs, target->name, &error);
    const struct image *image = file ? image_of(&machine->images, file) : NULL;
    if (image)
        error = image->error;
    if (error || !image)
        return text_format(machine->arena, "%s: %s", target->name, file_error_text(error));
    if (image->format != IMAGE_OTHER || soname_is_library(path_name(target->name)) ||
        text_has(path_name(target->name), ".so.")) {
        if (!plan->targets.len)
            image = image_choose_slice(&machine->images, image, MACHO_ARM64);
        target->kind = image_is_program(image) && image_is_sound(image) ? TARGET_PROGRAM : TARGET_LIBRARY;
        return NULL;
    }
    target->kind = TARGET_SCRIPT;
    if (text_ends(target->name, ".py") || text_ends(target->name, ".ipynb") || str_starts(file->mapping, "PK\3\4") ||
        launch_script_python(machine->fs, target->name))
        return NULL;
    return text_format(machine->arena, "%s is not a Python script, a notebook or a binary", target->name);
}

static const char *read_script(struct plan *plan, struct target *target)
{
    struct fs *fs = plan->machine->fs;
    struct buffer room = {.arena = fs->arena};
    struct str text;
    bool source = text_ends(target->name, ".py") || text_ends(target->name, ".ipynb");
    struct module_file start = !source && zipped_is_place(plan->python, target->name, fs_find(fs, target->name, NULL))
                                   ? zipped_find(plan->python, target->name, str_of("__main__"))
                                   : (struct module_file){0};
    if (start.kind) {
        target->script = start.path ? map_get(&plan->python->outlines, str_of(start.path)) : NULL;
        return target->script ? NULL : text_format(fs->arena, "%s holds no __main__.py that can be read", target->name);
    }
    enum file_error error = fs_read(fs, target->name, &room, &text);
    if (!error && str_starts(text, "PK\3\4"))
        return text_format(fs->arena, "%s is an archive with no __main__.py, so Python cannot run it", target->name);
    if (error)
        return text_format(fs->arena, "%s: %s", target->name, file_error_text(error));
    if (text.len && memchr(text.ptr, 0, text.len))
        return text_format(fs->arena, "%s holds NUL bytes; if it was saved as UTF-16, save it as UTF-8", target->name);
    if (!text_ends(target->name, ".ipynb")) {
        target->script = outline_of_file(plan->python, target->name);
        return NULL;
    }
    const char *cells = notebook_source(fs->arena, text);
    target->script = cells ? outline_of_text(plan->python, target->name, str_of(cells)) : NULL;
    return cells ? NULL
                 : text_format(fs->arena, "%s is not a Jupyter notebook, or its outputs are more than whyload reads",
                               target->name);
}

static bool uses_python(const struct image *image)
{
    if (image && image->format != IMAGE_ELF)
        return text_ends(image->file->path, ".pyd") || image_may_import(image, "_PyInit_");
    for (uint32_t i = 1, count = image ? elf_symbol_count(&image->elf) : 0; i < count; i++) {
        struct elf_symbol symbol = elf_symbol(&image->elf, i);
        if (!symbol.weak && (symbol.undefined ? str_starts(symbol.name, "Py") || str_starts(symbol.name, "_Py")
                                              : str_starts(symbol.name, "PyInit_")))
            return true;
    }
    return false;
}

bool plan_open_python(struct plan *plan, const char *wanted, const char **problem)
{
    struct images *images = &plan->machine->images;
    const char *executable = python_locate(images, plan->environment, wanted, problem);
    plan->python = executable ? python_open(images, plan->environment, executable, problem) : NULL;
    if (!plan->python)
        return false;
    plan->packages = packages_open(plan->python);
    plan->rules = preload_rules_installed(plan->python, plan->packages);
    return loader_for(images, &plan->machine->systems, plan->python->image, problem) != NULL;
}

static bool read_scripts(struct plan *plan, const char **problem)
{
    vec_each (target, plan->targets)
        if (target->kind == TARGET_SCRIPT && (*problem = read_script(plan, target)))
            return false;
    return true;
}

/* A library of a Python package is judged in the interpreter that it belongs to. */
static bool choose_python(struct plan *plan, const char *wanted, const char **problem)
{
    struct machine *machine = plan->machine;
    bool needed = wanted || !plan->targets.len;
    vec_each (target, plan->targets) {
        bool extension = target->kind == TARGET_LIBRARY && uses_python(image_open(&machine->images, target->name));
        needed |= target->kind <= TARGET_SCRIPT || extension;
        if (extension && !wanted)
            wanted = python_owning(machine->fs, target->name);
        /* A file that ends in .py is mostly given to some `python`, whatever its first line says. */
        if (target->kind == TARGET_SCRIPT && !wanted && !text_ends(target->name, ".py"))
            wanted = launch_script_python(machine->fs, target->name);
    }
    if (needed && (!plan->targets.len || plan->targets.items[0].kind != TARGET_PROGRAM))
        return plan_open_python(plan, wanted, problem);
    const struct image *first = image_of(&machine->images, fs_find(machine->fs, plan->targets.items[0].name, NULL));
    return loader_for(&machine->images, &machine->systems, first, problem) != NULL;
}

void plan_add_package(struct plan *plan, struct package *package)
{
    struct arena *arena = plan->machine->arena;
    names modules = package_modules(plan->python, package);
    vec_each (module, modules)
        vec_push(arena, &plan->targets, {TARGET_MODULE, *module, NULL, package});
    if (!modules.len)
        vec_push(arena, &plan->targets, {TARGET_PACKAGE, package->name, NULL, package});
}

void plan_add_text(struct plan *plan, const char *text)
{
    vec_push(
        plan->machine->arena, &plan->targets,
        {TARGET_SCRIPT, fs_absolute(plan->machine->fs, "-c"), outline_of_text(plan->python, "-c", str_of(text)), NULL});
}

const char *plan_add_plugin(struct plan *plan, const struct plugin *plugin)
{
    vec_push(plan->machine->arena, &plan->targets, {.kind = TARGET_SCRIPT, .name = plugin->file, .plugin = plugin});
    return read_script(plan, &vec_last(plan->targets));
}

static bool is_importable(const struct plan *plan, const char *name)
{
    const struct python *python = plan->python;
    const char *top = module_top_name(python->fs->arena, name);
    return is_module_name(name) &&
           (finder_find(python, python->path, str_of(top)).kind || map_get(&python->editables, str_of(top)) ||
            (finder_find(python, names_of(python->fs->arena, python->fs->cwd), str_of(top)).kind &&
             !fs_is_file(python->fs, name)));
}

/* A file here, or a command that is written in Python. Or NULL. */
static const char *file_meant(const struct plan *plan, const char *name)
{
    struct fs *fs = plan->machine->fs;
    const char *own = path_join(fs->arena, path_directory(fs->arena, plan->python->executable), name);
    const char *command = fs_is_file(fs, own) ? own : find_program(fs, plan->environment, name);
    return fs_is_file(fs, name) ? fs_absolute(fs, name) : command && launch_script_python(fs, command) ? command : NULL;
}

/* What Python would not find under a name may be a distribution, a file or a command. Sets `*refiled` if any is a file.
 */
static const char *settle_names(struct plan *plan, bool *refiled)
{
    struct arena *arena = plan->machine->arena;
    target_list given = plan->targets;
    struct map distributions = packages_by_key(arena, plan->packages->python);
    plan->targets = (target_list){0};
    vec_each (target, given) {
        bool open = target->kind == TARGET_MODULE && !is_importable(plan, target->name);
        struct package *package = open ? map_get(&distributions, str_of(package_key(arena, target->name))) : NULL;
        const char *path = open && !package ? file_meant(plan, target->name) : NULL, *problem = NULL;
        if (package && (!is_module_name(target->name) || module_meant(plan->python, plan->packages, target->name) ||
                        package_natives(plan->machine->fs, package).len)) {
            plan_add_package(plan, package);
            continue;
        }
        if (path) {
            target->name = fs_real_directory(plan->machine->fs, path);
            problem = classify_file(plan, target);
            *refiled = true;
        } else if (open && !is_module_name(target->name)) {
            const char *meant = module_meant(plan->python, plan->packages, target->name);
            problem = text_format(arena, "'%s' is no module, installed package, command or file; %s%s%s", target->name,
                                  meant ? "did you mean " : "give the name that you import", meant ? meant : "",
                                  meant ? "?" : "");
        }
        if (problem)
            return problem;
        vec_push(arena, &plan->targets, *target);
    }
    return NULL;
}

static const char *misordered(const struct plan *plan)
{
    vec_each (target, plan->targets)
        if (target != plan->targets.items &&
            (target->kind == TARGET_PROGRAM ||
             (plan->targets.items[0].kind == TARGET_PROGRAM && target->kind != TARGET_LIBRARY)))
            return "a program comes first, and only libraries can follow it";
    return NULL;
}

bool plan_make(struct plan *plan, names targets, const char *python, const char **problem)
{
    struct fs *fs = plan->machine->fs;
    bool refiled = false;
    vec_each (name, targets) {
        struct target target = {.kind = TARGET_MODULE, .name = *name};
        if (names_a_file(*name) && (target.plugin = plugin_at(fs, *name))) {
            target.kind = TARGET_SCRIPT;
            target.name = target.plugin->file;
        } else if (names_a_file(*name) || (!is_module_name(*name) && fs_is_file(fs, *name))) {
            target.name = fs_real_directory(fs, fs_absolute(fs, *name));
            if ((*problem = classify_file(plan, &target)))
                return false;
        }
        vec_push(fs->arena, &plan->targets, target);
    }
    if ((*problem = misordered(plan)) || !choose_python(plan, python, problem))
        return false;
    if (plan->python && ((*problem = settle_names(plan, &refiled)) || (*problem = misordered(plan))))
        return false;
    if (refiled && plan->targets.len == 1) {
        plan->python = NULL;
        plan->packages = NULL;
        if (!choose_python(plan, python, problem))
            return false;
    }
    return read_scripts(plan, problem);
}

bool plan_relaunch(struct plan *plan, const struct environment *environment, const char *python, const char **problem)
{
    plan->environment = environment;
    if (!plan->python)
        return true;
    const struct python *before = plan->python;
    if (!plan_open_python(plan, python ? python : before->executable, problem))
        return false;
    plan->python->outlines = map_copy(plan->machine->arena, &before->outlines);
    return true;
}
