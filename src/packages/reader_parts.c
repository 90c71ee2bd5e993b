/* Which files of a run are GPU code that no package file describes. */
#include "packages/framework.h"
#include "packages/reader.h"

struct finder {
    struct run *run;
    struct machine *machine;
    struct map parts, seen;
    bool has_gpu;
};

static bool is_described(const struct build *build)
{
    return build && (build->kernels || build->archs || build->compiler.xla || (build->accelerator && !build->vendor));
}

static bool is_named(const struct run *run, const struct package *package)
{
    const struct layer *layer = package ? map_get(&run->log.stack.by_record, str_of(package->record)) : NULL;
    return layer && layer->named;
}

static struct gpu_part *part_for(struct finder *f, const struct gpu_file *file, const struct package *package)
{
    struct run *run = f->run;
    const char *key = text_format(run->arena, "%u %s", file->vendor->index, package ? package->record : file->path);
    void **place = map_at(run->arena, &f->parts, str_of(key));
    if (*place)
        return *place;
    struct gpu_part *part = *place = arena_new(run->arena, struct gpu_part);
    *part = (struct gpu_part){.package = package, .vendor = file->vendor, .named = is_named(run, package)};
    vec_each (target, run->plan.targets)
        part->named |= text_eq(target->name, file->path);
    vec_push(run->arena, &run->gpu_parts, part);
    return part;
}

static void add_to_part(struct finder *f, struct gpu_part *part, const struct gpu_file *file)
{
    vec_push(f->run->arena, &part->files, file);
    if (file->code_size > part->files.items[0]->code_size) {
        vec_last(part->files) = part->files.items[0];
        part->files.items[0] = file;
    }
    if (file->toolkit && (!part->toolkit || version_field(file->toolkit, 0) < version_field(part->toolkit, 0)))
        part->toolkit = file->toolkit;
    part->build = part->build ? part->build : run_build_of(f->run, file->path);
}

/* Vendors' own libraries keep code in places that cannot be listed. `package` is NULL for a loaded file. */
static void consider(struct finder *f, const char *path, const struct package *package)
{
    struct run *run = f->run;
    bool loaded = !package;
    if (vendor_product(f->machine, path_name(path)) || !map_add(run->arena, &f->seen, fs_real(f->machine->fs, path)))
        return;
    struct gpu_file *file = reader_file(&run->plan, path);
    if (!file->image || !image_same_processor(file->image, run->process->loader->native) ||
        (!loaded && image_is_program(file->image)))
        return;
    /* The system's libraries name GPU libraries for features that no Python package asks them for. */
    if (f->has_gpu && (file->vendor || !loaded || !run->plan.python || text_has(path, "-packages/")))
        reader_read_strings(&run->plan, file);
    const struct vendor *opened = file->opens.len ? vendor_of_library(f->machine, file->opens.items[0]) : NULL;
    if (!file->vendor && !opened)
        return;
    package = loaded ? packages_distribution(run->plan.packages, fs_real_directory(f->machine->fs, path)) : package;
    if (vendor_wheels_directory(run->arena, file->image->file->path) && !is_named(run, package))
        return;
    if (!file->vendor) {
        if (is_named(run, package))
            vec_push(run->arena, &run->gpu_callers, file);
        return;
    }
    struct gpu_part *part = part_for(f, file, package);
    add_to_part(f, part, file);
    part->loaded |= loaded;
}

static void consider_package(struct finder *f, const struct package *package, listed_files natives)
{
    vec_each (build, f->run->builds)
        if ((*build)->package == package && (is_described(*build) || (*build)->framework->first_use))
            return;
    vec_each (listed, natives)
        consider(f, listed->path, package);
}

/* A project may keep its libraries in a distribution, or a conda package, that bears its name: libNAME, NAME-libs. */
static const struct package *target_behind(const struct run *run, const struct layer *layer)
{
    vec_each (target, run->log.stack.layers) {
        const char *key = (*target)->package->key, *other = layer->package->key;
        if ((*target)->named && layer->natives.len &&
            (text_eq(other + (text_starts(other, "lib") ? 3 : 0), key) ||
             (text_starts(other, key) && other[strlen(key)] == '-')))
            return (*target)->package;
    }
    return NULL;
}

void reader_find_parts(struct run *run)
{
    struct finder f = {.run = run, .machine = run->plan.machine, .has_gpu = hardware_usable(run->plan.machine).len};
    vec_each (each, run->process->objects) {
        const struct object *object = *each;
        if (object->when != WHEN_OPTIONAL && !(run->plan.python && python_in_stdlib(run->plan.python, object->path)) &&
            !is_described(run_build_of(run, object->path)) &&
            !is_described(run_build_of(run, object->load->request.name)))
            consider(&f, object->path, NULL);
    }
    /* A package may load its GPU code late, or hold a file for each GPU. */
    vec_each (layer, run->log.stack.layers) {
        bool relevant = (*layer)->named;
        vec_each (part, run->gpu_parts)
            relevant |= (*part)->package == (*layer)->package;
        const struct package *package = relevant ? (*layer)->package : target_behind(run, *layer);
        if (package)
            consider_package(&f, package, (*layer)->natives);
    }
}
