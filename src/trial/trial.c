#include "trial/trial.h"

#include "base/table.h"

#include <stdlib.h>

static const char mark[] = "\n@whyload\t";

static void add_step(struct diagnosis *d, step_list *steps, const char *kind, const char *what)
{
    vec_each (step, *steps)
        if (text_eq(step->what, what))
            return;
    vec_push(d->arena, steps, {.kind = kind, .what = what});
}

/* A script is never run: only the installed modules and the native code that it surely loads are. */
static void add_imports_of(struct diagnosis *d, step_list *steps, const struct target *script)
{
    add_step(d, steps, "path", path_folder(d->arena, script->name));
    vec_each (each, d->run->scan->modules) {
        const struct module *module = *each, *importer = module->imported_at.module;
        bool installed = module->in_stdlib || text_has(module->file.path, "-packages/");
        bool from_project = !importer->in_stdlib && !text_has(importer->file.path, "-packages/");
        if ((installed || module->file.kind == MODULE_EXTENSION) && from_project &&
            module->escapes & 1u << EXCEPTION_IMPORT && !text_eq(module->name, "__main__"))
            add_step(d, steps, "import", module->name);
    }
    vec_each (each, d->run->scan->events) {
        const struct event *event = *each;
        const struct module *opener = event->site.module;
        if (event->kind == EVENT_LIBRARY && event->fate == FATE_FATAL && !opener->in_stdlib &&
            !text_has(opener->file.path, "-packages/"))
            add_step(d, steps, "open", event->name);
    }
}

/* ctypes has not the framework's run path, so what that finds is opened by path; the rest must be found by name. */
static void add_later(struct diagnosis *d, step_list *steps, bool has_driver)
{
    vec_each (use, d->run->uses) {
        const struct event *event = (*use)->event;
        const struct need *need = &event->load->need;
        bool needs_driver = false;
        vec_each (failure, event->load->failures)
            needs_driver |= failure->need && text_eq(catalog_product(d->machine, failure->need->name), "driver");
        if (!(*use)->later || event->fate == FATE_DEFERRED || (event->failed && event->fate != FATE_FATAL) ||
            (needs_driver && !has_driver) || text_eq(catalog_product(d->machine, event->name), "driver"))
            continue;
        bool by_run_path = need->how.via == VIA_RPATH || need->how.via == VIA_RUNPATH;
        add_step(d, steps, "later", by_run_path ? need->how.path : event->name);
    }
}

step_list trial_steps(struct diagnosis *d)
{
    step_list steps = {0};
    const struct hardware *hardware = hardware_of(d->machine);
    bool has_gpu = hardware_has_gpu(hardware) && !hardware->assumed && d->uses_gpu;
    bool has_driver = has_gpu || (hardware_has_gpu(hardware) && process_find(d->run->process, "libcuda.so.1"));
    vec_each (target, d->plan->targets) {
        if (target->kind == TARGET_SCRIPT)
            add_imports_of(d, &steps, target);
        else
            add_step(d, &steps, target->kind == TARGET_MODULE ? "import" : "open", target->name);
    }
    add_later(d, &steps, has_driver);
    if (has_driver)
        add_step(d, &steps, "driver", plan_loader(d->plan)->kind == LOADER_WINDOWS ? "nvcuda.dll" : "libcuda.so.1");
    names works = names_words(d->arena, "product convolution kernel");
    vec_each (build, d->run->builds)
        vec_each (work, works)
            if (has_gpu && (*build)->accelerator == ACCELERATOR_CUDA &&
                text_among((*build)->framework->module, "torch tensorflow jax cupy"))
                add_step(d, &steps, "gpu", text_format(d->arena, "%s %s", (*build)->framework->module, *work));
    return steps;
}

static void read_report(struct arena *arena, struct trial *trial, const struct ending *ending)
{
    struct trial_step *running = NULL;
    for (struct str rest = ending->output, next; (next = str_find(rest, mark)).ptr || running;) {
        if (running)
            running->output = str_take(rest, rest.len - next.len);
        if (!next.ptr)
            break;
        rest = str_drop(next, strlen(mark));
        struct str fields = str_cut(&rest, '\n'), word = str_cut(&fields, '\t');
        size_t number = str_is(word, "object") ? SIZE_MAX : strtoul(text_copy(arena, str_cut(&fields, '\t')), NULL, 10);
        running = NULL;
        if (str_is(word, "object"))
            vec_push(arena, &trial->objects, text_copy(arena, fields));
        else if (number < trial->steps.len && str_is(word, "start"))
            running = &trial->steps.items[number];
        else if (number < trial->steps.len)
            trial->steps.items[number].state = str_is(word, "passed") ? STEP_PASSED : STEP_FAILED;
        if (number < trial->steps.len && str_is(word, "failed"))
            trial->steps.items[number].error = text_copy(arena, str_trim(fields));
    }
    /* With no report at all, the interpreter itself did not start. */
    if (!running && trial->steps.len && !trial->steps.items[0].state) {
        running = trial->steps.items;
        running->output = ending->output;
    }
    if (running) {
        running->state = ending->timed_out ? STEP_HUNG : STEP_CRASHED;
        running->error = ending->timed_out ? "no answer in time"
                         : ending->signal  ? os_signal_name(ending->signal)
                                           : text_format(arena, "exit status %d", ending->status);
    }
}

static void remove_tree(struct arena *arena, const char *path, unsigned depth)
{
    os_entries entries = {0};
    struct file_status status;
    if (depth < 16 && !os_status(path, &status) && status.kind == FILE_FOLDER)
        os_list(arena, path, FS_FOLDER_LIMIT, &entries);
    vec_each (entry, entries)
        remove_tree(arena, path_join(arena, path, entry->name), depth + 1);
    os_remove(path);
}

struct trial trial_run(const struct plan *plan, const struct environment *environment, step_list steps,
                       unsigned seconds)
{
    struct arena *arena = plan->machine->arena;
    struct trial trial = {0};
    /* Frameworks write caches and settings as they start; those go into a folder that is thrown away. */
    const char *scratch = os_temporary_folder(arena);
    names caches = names_words(arena, scratch ? "KERAS_HOME CUPY_CACHE_DIR TRITON_CACHE_DIR CUDA_CACHE_PATH "
                                                "PYTORCH_KERNEL_CACHE_PATH NUMBA_CACHE_DIR MPLCONFIGDIR"
                                              : "");
    vec_each (name, caches)
        environment = environment_set(arena, environment, *name, scratch);
    environment = environment_assign(
        arena, environment,
        names_words(arena,
                    "PYTHONDONTWRITEBYTECODE=1 XLA_PYTHON_CLIENT_PREALLOCATE=false TF_FORCE_GPU_ALLOW_GROWTH=true"));
    struct program program = {.arguments = names_of(arena, plan->python->executable),
                              .environment = environment_list(arena, environment),
                              .folder = plan->machine->fs->cwd,
                              .seconds = seconds,
                              .heartbeat = mark + 1};
    vec_push(arena, &program.arguments, "-c");
    vec_push(arena, &program.arguments, embedded_text("python/probe"));
    vec_each (step, steps) {
        vec_push(arena, &trial.steps, {.kind = step->kind, .what = step->what});
        vec_push(arena, &program.arguments, step->kind);
        vec_push(arena, &program.arguments, step->what);
    }
    struct ending ending = os_run(arena, &program);
    if (scratch)
        remove_tree(arena, scratch, 0);
    trial.problem = ending.problem
                        ? text_format(arena, "%s cannot be started: %s", plan->python->executable, ending.problem)
                        : NULL;
    read_report(arena, &trial, &ending);
    return trial;
}

const struct trial_step *trial_find(const struct trial *trial, const struct trial_step *like)
{
    vec_each (step, trial->steps)
        if (text_eq(step->kind, like->kind) && text_eq(path_name(step->what), path_name(like->what)))
            return step;
    return NULL;
}
