/* Reasons not to say "it has no GPU code" or "it can use the GPU". They are guesses, so they make no finding. */
#include "packages/framework.h"
#include "packages/reader.h"

enum { PATH_LIMIT = 4096 };

/* Each line of RECORD begins with a path, which a comma ends. */
static bool lists_any(const struct run *run, const struct package *package, const char *needles)
{
    struct str listing = fs_text(run->plan.machine->fs, path_join(run->arena, package->record, "RECORD"));
    names each = names_words(run->arena, needles);
    vec_each (needle, each)
        for (struct str rest = listing; (rest = str_find(rest, *needle)).ptr; rest = str_drop(rest, 1)) {
            const char *at = rest.ptr;
            while (at > listing.ptr && rest.ptr - at < PATH_LIMIT && at[-1] != '\n' && at[-1] != ',')
                at--;
            if (at == listing.ptr || at[-1] != ',')
                return true;
        }
    return false;
}

static bool asks_for_gpu_package(const struct run *run, const struct package *package)
{
    requirement_list requirements = package_requirements(run->plan.machine->fs, package);
    vec_each (requirement, requirements) {
        if (!packages_named(run->plan.packages->python, requirement->key))
            continue;
        const struct framework *framework = framework_of_project(run->plan.machine, requirement->key);
        if (vendor_has_wheel(requirement->key) || (framework && framework->for_gpu))
            return true;
    }
    return false;
}

static bool hints_at_gpu(const struct run *run, const char *path)
{
    struct gpu_file *file = reader_file(&run->plan, path);
    if (!file->vendor && !file->may_use_gpu)
        reader_read_strings(&run->plan, file);
    return file->vendor || file->may_use_gpu;
}

bool reader_suspects_gpu(const struct run *run)
{
    vec_each (step, run->log.steps)
        if ((*step)->kind == STEP_LIBRARY && (*step)->name && vendor_of_library(run->plan.machine, (*step)->name))
            return true;
    vec_each (each, run->log.stack.layers) {
        const struct layer *layer = *each;
        if (layer->named && (asks_for_gpu_package(run, layer->package) ||
                             lists_any(run, layer->package, list_text(run->arena, "gpu-words"))))
            return true;
        vec_each (file, layer->natives)
            if (hints_at_gpu(run, file->path))
                return true;
    }
    vec_each (object, run->process->objects)
        if (hints_at_gpu(run, (*object)->path))
            return true;
    return false;
}

bool reader_sees_loose_kernels(const struct run *run)
{
    vec_each (layer, run->log.stack.layers) {
        const struct package *package = (*layer)->package;
        bool judged = !(*layer)->named;
        vec_each (build, run->builds)
            judged |= (*build)->package == package;
        vec_each (part, run->gpu_parts)
            judged |= (*part)->package == package && (*part)->files.items[0]->code_size;
        if (!judged && lists_any(run, package, ".cu, .cubin, .fatbin, .ptx, .hsaco,"))
            return true;
    }
    return false;
}
