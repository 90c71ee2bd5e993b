#include "simulate/survey.h"
#include "base/table.h"
#include "binary/soname.h"

enum { HELPER_DEPTH_LIMIT = 8, HELPER_LIMIT = 16 };

struct surveyor {
    struct run *run;
    struct fs *fs;
    const struct stack *stack;
    struct map loaded;        /* the real paths of what the run has loaded */
    struct map refused;       /* the run's failed steps, by the real path of what they open */
    bool thorough;            /* something is amiss, so one file that loads does not speak for its package */
    const struct load *first; /* of the package in hand */
};

/* The extensions of a package, or its other libraries. */
struct tally {
    step_list failures;
    bool works, in_use; /* one can load; the import loads one */
};

static bool suits(const struct surveyor *s, const struct image *image)
{
    const struct image *native = s->run->process->loader->native;
    return image && image->format == native->format && image_same_processor(image, native) && !image_is_program(image);
}

/* Any package's code may load a library of that name first. */
static const char *holder_of_library(struct surveyor *s, const char *name)
{
    const struct listed_file *file = stack_library(s->run->arena, s->stack, name);
    listed_files others = file ? (listed_files){0} : packages_libraries(s->run->plan.packages, name);
    vec_each (other, others)
        file = !file && text_eq(path_name(other->path), name) ? other : file;
    return file && suits(s, image_open(&s->run->plan.machine->images, file->path)) ? file->path : NULL;
}

static const char *holder_of_symbol(struct surveyor *s, const struct layer *layer, const struct failure *failure)
{
    vec_each (object, s->run->process->objects)
        if (!(*object)->global && image_exports((*object)->image, failure->symbol))
            return (*object)->path;
    vec_each (file, layer->natives) {
        const struct image *image = image_open(&s->run->plan.machine->images, file->path);
        if (suits(s, image) && image_exports(image, failure->symbol))
            return file->path;
    }
    return NULL;
}

/* The file that would fix the failure if it were loaded first, or NULL. */
static const char *helper_for(struct surveyor *s, const struct layer *layer, const struct failure *failure)
{
    if (failure->kind == FAILURE_NOT_FOUND && failure->need != &failure->load->need)
        return holder_of_library(s, path_name(failure->need->name));
    return failure->kind == FAILURE_SYMBOL && !failure->provider ? holder_of_symbol(s, layer, failure) : NULL;
}

/* Gives the step that settles it, which is a helper's if that cannot load. */
static struct step *try_file(struct surveyor *s, const struct layer *layer, const char *path, const char *module,
                             unsigned depth)
{
    const char *last = NULL;
    for (unsigned helpers = 0;; helpers++) {
        struct step *step = run_step(
            s->run, (struct step){.kind = module ? STEP_EXTENSION : STEP_LIBRARY,
                                  .source = STEP_LISTED,
                                  .reachability = REACH_DEFERRED,
                                  .name = path,
                                  .module_name = module,
                                  .caller = s->run->interpreter,
                                  .global = depth && !module,
                                  .doubtful = true,
                                  .has_dll_flags = true,
                                  .dll_flags = DLL_OWN_DIRECTORY | DLL_DEFAULT_DIRECTORIES | DLL_THEN_STANDARD});
        s->first = s->first ? s->first : step->load;
        const struct failure *failure = load_error(step->load);
        /* Room for thread-local data runs out only because of what else has been tried. */
        step->superseded = failure && failure->kind == FAILURE_STATIC_TLS;
        const char *helper =
            failure && depth < HELPER_DEPTH_LIMIT && helpers < HELPER_LIMIT ? helper_for(s, layer, failure) : NULL;
        if (!helper || text_eq(helper, last) || text_eq(helper, path))
            return step;
        step->superseded = true;
        struct step *first = try_file(s, layer, last = helper, NULL, depth + 1);
        if (first->failed)
            return first;
    }
}

/* The dotted name, if the file is named as an extension of this Python. */
static const char *module_of(struct surveyor *s, const struct listed_file *file)
{
    const char *below = path_in_site(file->path);
    struct str name = finder_extension_name(s->run->plan.python, path_name(file->path));
    if (!name.len || below == file->path)
        return NULL;
    return text_replace(s->run->arena,
                        text_copy(s->run->arena, (struct str){below, (size_t)(name.ptr + name.len - below)}), "/", ".");
}

/* Libraries for ctypes, and ordinary ones, have the same suffixes. */
static bool is_extension(struct surveyor *s, const struct listed_file *file, const struct image *image)
{
    const char *name = path_name(file->path);
    struct str module = finder_extension_name(s->run->plan.python, name);
    if (!module.len || (file->condition == CONDITION_BROKEN && !text_starts(name, "lib")))
        return module.len;
    return image && extension_has_entry(s->run->arena, image, module);
}

static void try_listed(struct surveyor *s, const struct layer *layer, const struct listed_file *file, bool extension,
                       struct tally *tally)
{
    const struct file *found = fs_find(s->fs, file->path, NULL);
    if (!found || finder_is_for_another(s->run->plan.python, path_name(file->path)))
        return;
    const struct image *image = image_open(&s->run->plan.machine->images, file->path);
    if (is_extension(s, file, image) != extension || (file->condition != CONDITION_BROKEN && !suits(s, image)))
        return;
    if (map_get(&s->loaded, str_of(found->path)) || (image && process_find_file(s->run->process, image))) {
        tally->works = true;
        tally->in_use |= map_get(&s->loaded, str_of(found->path)) != NULL;
        return;
    }
    struct step *twin = map_get(&s->refused, str_of(found->path)), *step = twin;
    /* What the code is seen to load and do without has been tried as it really is. */
    if (!twin || !step_is_sure(twin))
        step = try_file(s, layer, file->path, extension ? module_of(s, file) : NULL, 0);
    if (twin && step->source == STEP_LISTED) {
        step->at = twin->at;
        step->reachability = twin->reachability == REACH_CAUGHT ? REACH_CAUGHT : step->reachability;
    }
    if (step->failed && !step->superseded)
        vec_push(s->run->arena, &tally->failures, step);
    else
        tally->works = true;
    if (image)
        image_forget(image);
}

static bool has_loaded_extension(struct surveyor *s, const struct layer *layer)
{
    vec_each (file, layer->natives) {
        const struct step *step = map_get(&s->loaded, str_of(fs_real(s->fs, file->path)));
        if (step && step->module_name && text_eq(path_name(step->name), path_name(file->path)))
            return true;
    }
    return false;
}

/*
 * Where other files would load, it still matters that every one which the code tries does not. If the code is seen to
 * try some, what only the others lack is not the cause.
 */
static void mark_vital(const struct tally *tally)
{
    bool carries_on = false, tried = false;
    vec_each (step, tally->failures) {
        carries_on |= (*step)->reachability == REACH_CAUGHT;
        tried |= (*step)->at.module != NULL;
    }
    vec_each (step, tally->failures) {
        (*step)->vital = !tally->works || (!tally->in_use && (*step)->reachability == REACH_CAUGHT);
        (*step)->vital &= !tried || (*step)->at.module;
        if (carries_on && !tally->works && (*step)->source == STEP_LISTED)
            (*step)->reachability = REACH_CAUGHT;
    }
}

static struct str without_digits(struct arena *arena, const char *path)
{
    struct buffer rest = {.arena = arena};
    for (; *path; path++)
        if (!is_digit(*path))
            buffer_put(&rest, *path);
    return str_of(buffer_text(&rest));
}

/* A package may bring a library for each version of its host. The code takes the one that fits, or needs none. */
static void excuse_other_versions(struct arena *arena, const struct tally *libraries)
{
    struct map first = {0};
    vec_each (step, libraries->failures) {
        if ((*step)->at.module || load_error((*step)->load)->kind != FAILURE_SYMBOL)
            continue;
        struct step **twin = (struct step **)map_at(arena, &first, without_digits(arena, (*step)->name));
        if (*twin && *twin != *step && !text_has(path_name((*step)->name), ".so."))
            (*twin)->superseded = (*step)->superseded = true;
        *twin = *step;
    }
}

static void survey_layer(struct surveyor *s, const struct layer *layer)
{
    bool all = s->thorough || layer->named || layer->strained;
    struct tally extensions = {.works = has_loaded_extension(s, layer)}, libraries = {0};
    extensions.in_use = extensions.works;
    vec_each (file, layer->natives)
        if ((all || !extensions.works) && finder_extension_name(s->run->plan.python, path_name(file->path)).len)
            try_listed(s, layer, file, true, &extensions);
    bool has_extensions = extensions.works || extensions.failures.len;
    vec_each (file, layer->natives)
        libraries.works |= map_get(&s->loaded, str_of(fs_real(s->fs, file->path))) != NULL;
    vec_each (file, layer->natives)
        if (all || (!has_extensions && !libraries.works))
            try_listed(s, layer, file, false, &libraries);
    if (!has_extensions && !s->stack->flawed.len)
        excuse_other_versions(s->run->arena, &libraries);
    /* What is left of a package that has lost files says nothing of the whole. */
    vec_each (file, layer->natives)
        if (file->condition == CONDITION_GONE)
            return;
    /* Of a package that is only required, libraries that nothing links are for its code to choose among, or do without.
     */
    if (has_extensions || layer->named || libraries.failures.len == 1)
        mark_vital(has_extensions ? &extensions : &libraries);
}

/* Whether a variable puts a namesake ahead of one of the stack's libraries. */
static bool has_rivals(const struct surveyor *s)
{
    const struct environment *environment = s->run->plan.environment;
    const char *list = environment_nonempty(environment, s->fs->macos ? "DYLD_LIBRARY_PATH" : "LD_LIBRARY_PATH");
    names directories = list ? fs_path_list(s->fs, list) : (names){0};
    vec_each (directory, directories) {
        names listing = fs_list(s->fs, *directory);
        vec_each (name, listing)
            if (stack_library(s->run->arena, s->stack, *name))
                return true;
    }
    return environment_nonempty(environment, "LD_PRELOAD");
}

/* Native code imports by names that no scan sees, and mostly from the standard library. */
static void survey_standard(struct surveyor *s)
{
    const struct python *python = s->run->plan.python;
    const char *directory = path_join(s->run->arena, python->stdlib, "lib-dynload");
    names listing = fs_list(s->fs, directory);
    s->first = NULL;
    vec_each (name, listing) {
        const char *module = text_copy(s->run->arena, finder_extension_name(python, *name)),
                   *path = path_join(s->run->arena, directory, *name);
        if (!*module || list_begins("seldom-imported", str_of(module)) ||
            map_get(&s->loaded, str_of(fs_real(s->fs, path))))
            continue;
        struct step *step = try_file(s, &(struct layer){0}, path, module, HELPER_DEPTH_LIMIT);
        /* A Python may well have been installed without a library that one of these needs. */
        step->superseded |= step->failed && load_error(step->load)->kind == FAILURE_NOT_FOUND &&
                            !stack_library(s->run->arena, s->stack, load_error(step->load)->need->name);
    }
    if (s->first)
        process_undo(s->run->process, s->first);
}

static void note_steps(struct surveyor *s)
{
    struct arena *arena = s->run->arena;
    vec_each (each, s->run->log.loads) {
        struct step *step = *each;
        vec_each (object, step->load->tree)
            if (!(*object)->unloaded && (*object)->load == step->load)
                *map_at(arena, &s->loaded, str_of((*object)->image->file->path)) = step;
        if (!step->failed || step->superseded || !text_has(step->name, "/"))
            continue;
        struct step **known = (struct step **)map_at(arena, &s->refused, str_of(fs_real(s->fs, step->name)));
        if (!*known || (step_is_sure(step) && (!step_is_sure(*known) || step->reachability < (*known)->reachability)))
            *known = step;
    }
}

void survey(struct run *run)
{
    run->log.stack = stack_of_run(run);
    struct surveyor s = {.run = run, .fs = run->plan.machine->fs, .stack = &run->log.stack};
    s.thorough = s.stack->flawed.len || has_rivals(&s);
    note_steps(&s);
    bool native = false;
    vec_each (layer, s.stack->layers)
        native |= (*layer)->natives.len;
    if (native && (!run->plan.digests || map_add(run->arena, run->plan.digests, run->plan.python->stdlib)))
        survey_standard(&s);
    vec_each (layer, s.stack->layers) {
        s.first = NULL;
        if (!(*layer)->package->build)
            survey_layer(&s, *layer);
        if (s.first)
            process_undo(run->process, s.first);
    }
}
