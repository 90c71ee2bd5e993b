/* What the parts that the reader found would open at first use of the GPU. */
#include "binary/soname.h"
#include "packages/framework.h"
#include "packages/reader.h"

/* Code that names one of these cannot work without it. Others, such as NCCL, NVRTC and profilers, serve one feature. */
#define NEEDED_STEMS                                                                                             \
    "libcudart libcublas libcudnn libcufft libcurand libcusolver libcusparse cudart64 cublas64 cudnn64 cufft64 " \
    "curand64 cusolver64 cusparse64"

static const struct mark later = {.later = true};

/* The last attempt to load the file, if none has worked. */
static struct step *failed_attempt(const struct run *run, const struct gpu_file *file)
{
    struct step *failed = NULL;
    vec_each (step, run->log.loads) {
        const char *name = (*step)->name;
        if ((*step)->superseded || !name || !text_eq(path_name(name), path_name(file->path)) ||
            (strchr(name, '/') && fs_find(run->plan.machine->fs, name, NULL) != file->image->file))
            continue;
        if (!(*step)->failed)
            return NULL;
        failed = *step;
    }
    return failed;
}

/* A package that goes on without its GPU code imports well, and silently stays on the CPU. */
static void check_loading(struct run *run, const struct gpu_part *part)
{
    bool has_kernels = part->files.items[0]->code_size;
    vec_each (file, part->files)
        if (((*file)->code_size || !has_kernels) && !failed_attempt(run, *file))
            return;
    struct step *step = failed_attempt(run, part->files.items[0]);
    if (step->reachability == REACH_FATAL || (step->vital && step->reachability != REACH_CAUGHT))
        return;
    if (step->source == STEP_LISTED) {
        step->mark = later;
        step->reachability = REACH_MAYBE;
    } else {
        run_open(run, later, step->name, step->caller, REACH_MAYBE, false);
    }
}

/* Code that requires a library's wheel has its own way to it. */
static bool requires_holder(struct run *run, const struct gpu_file *file, const char *name)
{
    struct packages *packages = run->plan.packages;
    const struct package *package =
        packages_distribution(packages, fs_real_directory(run->plan.machine->fs, file->path));
    listed_files copies = package ? packages_libraries(packages, name) : (listed_files){0};
    vec_each (copy, copies)
        if (copy->owner == package || package_requirement(run->plan.python, package, copy->owner->key))
            return true;
    return false;
}

/* The names with one stem are tried in turn, so any of them will do. One without a version is for developers. */
static void open_named(struct run *run, const struct gpu_file *file, struct object *caller, struct str stem)
{
    const char *wanted = NULL;
    vec_each (name, file->opens) {
        if (!str_eq(soname_stem(*name), stem))
            continue;
        if (run_finds(run, *name, caller)) {
            run_open(run, later, *name, caller, REACH_MAYBE, false);
            return;
        }
        if (*soname_version(*name) || soname_is_dll(*name))
            wanted = !wanted || (file->toolkit && vendor_numbers_by_release(run->plan.machine, *name) &&
                                 version_field(soname_version(*name), 0) == version_field(file->toolkit, 0))
                         ? *name
                         : wanted;
    }
    if (wanted && !requires_holder(run, file, wanted))
        run_step(run, (struct step){.kind = STEP_LIBRARY,
                                    .source = STEP_MODELLED,
                                    .reachability = REACH_MAYBE,
                                    .name = wanted,
                                    .caller = caller,
                                    .mark = {.later = true, .from_strings = true}});
}

static void open_all_named(struct run *run, const struct gpu_file *file)
{
    const struct build *build = run_build_of(run, file->path);
    struct object *caller = process_find_file(run->process, file->image);
    names stems = {0};
    vec_each (name, file->opens)
        if (str_among(soname_stem(*name), NEEDED_STEMS))
            names_add_once(run->arena, &stems, text_copy(run->arena, soname_stem(*name)));
    if (!stems.len || (build && build->framework->first_use))
        return;
    if (!caller && run_finds(run, file->path, NULL))
        caller = run_open(run, later, file->path, NULL, REACH_MAYBE, false)->load->need.to;
    vec_each (stem, stems)
        if (caller)
            open_named(run, file, caller, str_of(*stem));
}

/* AMD's code is judged among the objects that the process surely holds. A file counts as one if it is seen to load. */
static void load_kernels(struct run *run, struct gpu_part *part)
{
    vec_each (file, part->files)
        if ((*file)->code_size &&
            !run_open(run, (struct mark){0}, (*file)->path, NULL, REACH_DEFERRED, false)->failed) {
            const struct object *object = run_open(run, later, (*file)->path, NULL, REACH_FATAL, false)->load->need.to;
            part->loaded |= object && object->when != WHEN_OPTIONAL;
        }
}

static void open_driver(struct run *run, const struct gpu_part *part)
{
    const char *name = vendor_driver_name(run->plan.machine, part->vendor);
    bool used = false;
    for (size_t i = 0; i < VENDOR_COUNT; i++)
        used |= run->uses[i];
    /* A program that stands on one vendor's GPUs may well hold idle code for another's. */
    if (used && !run->uses[part->vendor->index])
        return;
    run->vendor = used ? run->vendor : part->vendor;
    run->uses[part->vendor->index] = true;
    vec_each (step, run->log.loads)
        if ((*step)->mark.later && text_eq((*step)->name, name))
            return;
    if (part->vendor == &vendor_nvidia)
        run_open(run, later, name, process_find_file(run->process, part->files.items[0]->image), REACH_FATAL, false);
}

void reader_first_use(struct run *run)
{
    if (run->process->loader->kind == LOADER_DYLD)
        return;
    vec_each (each, run->gpu_parts) {
        struct gpu_part *part = *each;
        bool here = hardware_has_gpu(hardware_of(run->plan.machine, part->vendor));
        if (here && !part->loaded && part->vendor == &vendor_amd)
            load_kernels(run, part);
        if (part->loaded || part->vendor == &vendor_nvidia)
            open_driver(run, part);
        if (here && !part->loaded)
            check_loading(run, part);
        for (size_t i = 0; here && i < part->files.len; i++)
            if (!i || process_find_file(run->process, part->files.items[i]->image))
                open_all_named(run, part->files.items[i]);
    }
    vec_each (file, run->gpu_callers)
        if (hardware_has_gpu(
                hardware_of(run->plan.machine, vendor_of_library(run->plan.machine, (*file)->opens.items[0]))))
            open_all_named(run, *file);
}
