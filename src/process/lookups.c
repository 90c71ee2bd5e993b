/* What a program looks for without loading it: a symbol, or a library by its short name. */
#include "binary/soname.h"
#include "loader/windows.h"
#include "process/run.h"

/* Python/importdl.c. A name outside ASCII is spelt in Punycode there, and is not checked. */
static const char *entry_point(const struct run *run, const char *module)
{
    const char *name = strrchr(module, '.') ? strrchr(module, '.') + 1 : module;
    for (const char *at = name; *at; at++)
        if (*at & 0x80)
            return NULL;
    return text_format(run->arena, python_at_least(run->plan.python, "3") ? "PyInit_%s" : "init%s", name);
}

/* dlsym searches all that the library needs, too. */
static bool defines(struct run *run, struct object *library, const char *symbol)
{
    if (image_exports(library->image, symbol))
        return true;
    object_list tree = process_tree(run->process, library);
    vec_each (object, tree)
        if (image_exports((*object)->image, symbol))
            return true;
    return false;
}

void run_look_up(struct run *run, struct step *step)
{
    struct object *library = step->load->need.to;
    const char *symbol = step->symbol ? step->symbol : step->module_name ? entry_point(run, step->module_name) : NULL;
    if (!library || !symbol || !run->process->binds || defines(run, library, symbol))
        return;
    if (!step->symbol && python_at_least(run->plan.python, "3.15") &&
        defines(run, library, text_replace(run->arena, symbol, "PyInit_", "PyModExport_")))
        return;
    const char *message = step->symbol
                              ? text_format(run->arena, "%s: undefined symbol: %s", library->path, symbol)
                              : text_format(run->arena, "dynamic module does not define %s function (%s)",
                                            python_at_least(run->plan.python, "3") ? "module export" : "init", symbol);
    vec_push(run->arena, &step->load->failures,
             {.kind = FAILURE_SYMBOL,
              .load = step->load,
              .object = library,
              .provider = library,
              .symbol = symbol,
              .message = message,
              .looked_up = true});
}

/* Where gcc or ld would find the link that has no version in its name. */
static const char *link_for_linker(struct run *run, const char *name)
{
    struct fs *fs = run->plan.machine->fs;
    names directories = fs_path_list(fs, run_getenv(run, "LD_LIBRARY_PATH"));
    names_extend(run->arena, &directories, fs_path_list(fs, run_getenv(run, "LIBRARY_PATH")));
    names_extend(run->arena, &directories, loader_default_directories(run->process->loader));
    vec_push(run->arena, &directories, "/usr/local/lib");
    vec_each (directory, directories)
        if (fs_is_file(fs, path_join(run->arena, *directory, name)))
            return path_join(run->arena, *directory, name);
    return NULL;
}

static void find_nothing(struct run *run, struct step *step, struct str asked)
{
    step->failed = true;
    step->load = process_begin_load(
        run->process, (struct load_request){.name = step->name, .caller = step->caller, .when = WHEN_OPTIONAL});
    process_fail_need(run->process, step->load, &step->load->need,
                      text_format(run->arena, "find_library(\"%.*s\") gives None", STR_ARG(asked)));
    vec_push(run->arena, &run->log.loads, step);
}

/* On Windows, Lib/ctypes/util.py looks only on PATH. Since Python 3.5 it has no answer for the C library. */
static void seek_on_path(struct run *run, struct step *step)
{
    struct fs *fs = run->plan.machine->fs;
    names directories = fs_path_list(fs, run_getenv(run, "PATH"));
    bool c_library = text_among(step->name, "c.dll m.dll");
    if (c_library ? !python_at_least(run->plan.python, "3.5")
                  : !directories.len || windows_owns(step->name) || windows_ships(step->name))
        return;
    vec_each (directory, directories)
        if (!c_library && !step->value && fs_is_file(fs, path_join(run->arena, *directory, step->name)))
            step->value = fs_absolute(fs, path_join(run->arena, *directory, step->name));
    if (!step->value)
        find_nothing(run, step, str_take(str_of(step->name), strlen(step->name) - strlen(".dll")));
}

/* Lib/ctypes/util.py asks ldconfig, and then the linker. The ways of macOS and of conda are left unknown. */
void run_seek(struct run *run, struct step *step)
{
    if (run_on_windows(run)) {
        if (run->plan.python && !process_substitute(run->process, step->name))
            seek_on_path(run, step);
        return;
    }
    struct machine *machine = run->plan.machine;
    const struct python *python = run->plan.python;
    const char *start = text_copy(run->arena, str_take(str_of(step->name), strlen(step->name) - strlen("so")));
    bool known = run->process->loader->kind == LOADER_GLIBC && python && !process_substitute(run->process, step->name);
    if (!known || (step->value = loader_cached_like(run->process->loader, start)))
        return;
    if (fs_exists(machine->fs, path_join(run->arena, python->base_prefix, "conda-meta")) &&
        fs_glob(machine->fs, python->base_prefix, text_format(run->arena, "lib/%s*", step->name)).len)
        return;
    const char *link = link_for_linker(run, step->name);
    if (link && find_program(machine->fs, run->variables, "ld") &&
        find_program(machine->fs, run->variables, "objdump")) {
        const struct image *image = image_open(&machine->images, link);
        step->value = image ? image_soname(image) : NULL;
        return;
    }
    /* With no cache at all, the system has some way of its own. */
    if (!loader_cached_like(run->process->loader, "libc.") && step->source != STEP_OBSERVED)
        return;
    find_nothing(run, step, (struct str){start + strlen("lib"), strlen(start) - strlen("lib.")});
}
