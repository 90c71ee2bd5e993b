#include "loader/process.h"

#include "binary/soname.h"
#include "loader/loader.h"

enum { LARGE_FILE = 128 << 10 };

static struct object *if_loaded(struct object *object)
{
    return object && !object->unloaded ? object : NULL;
}

static struct str identity(const struct image *image)
{
    _Static_assert(offsetof(struct file_status, inode) == offsetof(struct file_status, device) + 8, "one key");
    return (struct str){(const char *)&image->file->status + offsetof(struct file_status, device), 16};
}

struct object *process_find(const struct process *process, const char *name)
{
    return if_loaded(map_get(&process->by_name, str_of(name)));
}

struct object *process_find_file(const struct process *process, const struct image *image)
{
    return if_loaded(map_get(&process->by_file, identity(image)));
}

void process_add_name(struct process *process, struct object *object, const char *name)
{
    void **slot = map_at(process->arena, &process->by_name, str_of(name));
    if (!if_loaded(*slot))
        *slot = object;
}

struct object *process_add(struct process *process, struct load *load, const struct need *need)
{
    struct object *object = arena_new(process->arena, struct object);
    *object = (struct object){
        .path = need->how.path,
        .image = need->how.image,
        .first_need = need,
        .load = load,
        .parent = need == &load->need ? NULL : need->from,
        .when = load->request.when,
    };
    vec_push(process->arena, &process->objects, object);
    *map_at(process->arena, &process->by_file, identity(object->image)) = object;
    process_add_name(process, object, object->path);
    if (object->image->elf.soname)
        process_add_name(process, object, object->image->elf.soname);
    return object;
}

object_list process_tree(struct process *process, struct object *root)
{
    object_list tree = {0};
    root->stamp = ++process->stamp;
    vec_push(process->arena, &tree, root);
    for (size_t i = 0; i < tree.len; i++) {
        vec_each (need, tree.items[i]->needs) {
            struct object *next = (*need)->to;
            if (next && next->stamp != process->stamp) {
                next->stamp = process->stamp;
                vec_push(process->arena, &tree, next);
            }
        }
    }
    return tree;
}

struct load *process_begin_load(struct process *process, struct load_request request)
{
    struct load *load = arena_new(process->arena, struct load);
    *load = (struct load){
        .request = request,
        .need = {.name = request.name, .from = request.caller ? request.caller : process->program},
        .objects_before = process->objects.len,
        .globals_before = process->globals.len,
        .static_tls_before = process->static_tls_used,
    };
    vec_push(process->arena, &process->loads, load);
    return load;
}

void process_fail_need(struct process *process, struct load *load, const struct need *need, const char *message)
{
    bool refused = need->attempts.len && vec_last(need->attempts).outcome == OUTCOME_REFUSED;
    vec_push(process->arena, &load->failures,
             {.kind = refused ? FAILURE_REFUSED : FAILURE_NOT_FOUND,
              .load = load,
              .need = need,
              .object = need->from,
              .message = message});
}

void process_end_load(struct process *process, struct load *load)
{
    struct object *root = load->need.to;
    bool fresh = process->objects.len > load->objects_before;
    if (!root || (!fresh && root->when <= load->request.when))
        return;
    object_list tree = process_tree(process, root);
    if (fresh)
        load->tree = tree;
    vec_each (object, tree)
        if (load->request.when < (*object)->when)
            (*object)->when = load->request.when;
}

const char *process_substitute(const struct process *process, const char *name)
{
    vec_each (substitute, process->substitutes)
        if (substitute->name && (soname_is_dll(name) ? soname_same_but_case(str_of(substitute->name), str_of(name))
                                                     : text_eq(substitute->name, name)))
            return substitute->path;
    return NULL;
}

bool process_hides(const struct process *process, const char *path)
{
    vec_each (substitute, process->substitutes)
        if (!substitute->name && text_eq(substitute->path, path))
            return true;
    return false;
}

void process_undo(struct process *process, const struct load *load)
{
    while (process->globals.len > load->globals_before)
        process->globals.items[--process->globals.len]->global = false;
    while (process->objects.len > load->objects_before)
        process->objects.items[--process->objects.len]->unloaded = true;
    process->static_tls_used = load->static_tls_before;
}

const struct failure *load_error(const struct load *load)
{
    vec_each (failure, load->failures)
        if (!failure->deferred)
            return failure;
    return NULL;
}

bool failure_crashes(const struct failure *failure)
{
    return failure->kind == FAILURE_REFUSED && text_eq(vec_last(failure->need->attempts).refusal, "");
}

const char *object_name(const struct object *object)
{
    return path_name(object->first_need->name);
}

const char *via_name(enum via via)
{
    static const char *const texts[] = {
        [VIA_NONE] = NULL,
        [VIA_PROGRAM] = "program",
        [VIA_PATH] = "path",
        [VIA_PRELOAD] = "preload",
        [VIA_LOADED] = "loaded",
        [VIA_RPATH] = "RPATH",
        [VIA_LD_LIBRARY_PATH] = "LD_LIBRARY_PATH",
        [VIA_RUNPATH] = "RUNPATH",
        [VIA_CACHE] = "ld.so.cache",
        [VIA_DEFAULT] = "default",
        [VIA_PRELOAD_RULE] = "pin",
        [VIA_WHAT_IF] = "what-if",
        [VIA_SYSTEM] = "system",
        [VIA_DLL_DIRECTORY] = "DLL's directory",
        [VIA_PROGRAM_DIRECTORY] = "program's directory",
        [VIA_ADDED_DIRECTORY] = "added directory",
        [VIA_WORKING_DIRECTORY] = "working directory",
        [VIA_PATH_VARIABLE] = "PATH",
        [VIA_DYLD_VARIABLE] = "DYLD_LIBRARY_PATH",
        [VIA_FALLBACK] = "fallback",
    };
    return texts[via];
}

const char *when_name(enum when when)
{
    return when == WHEN_IMPORT ? "import" : when == WHEN_LATER ? "later" : "optional";
}

void process_make_global(struct process *process, object_list tree)
{
    vec_each (object, tree) {
        if (!(*object)->global)
            vec_push(process->arena, &process->globals, *object);
        (*object)->global = true;
    }
}

void process_share_load(struct process *process, const struct load *load)
{
    struct object *root = load->need.to;
    if (load->request.global && root && !root->global)
        process_make_global(process, process_tree(process, root));
}

void process_forget_tables(object_list objects)
{
    vec_each (object, objects)
        if ((*object)->image->file->mapping.len > LARGE_FILE)
            image_forget((*object)->image);
}

struct object *process_add_given(struct process *process, struct load *load, struct need *need, const char *path)
{
    need->name = path;
    need->how = (struct attempt){.path = path, .via = VIA_PROGRAM, .image = image_open(process->loader->images, path)};
    return need->to = process_add(process, load, need);
}

static bool has_hole(object_list scope)
{
    vec_each (object, scope)
        vec_each (need, (*object)->needs)
            if (!(*need)->to && !(*need)->dispensable)
                return true;
    return false;
}

/* An RTLD_GLOBAL library that failed to load would have been in scope too. */
bool process_scope_has_hole(const struct process *process, const struct load *load)
{
    vec_each (earlier, process->loads)
        if ((*earlier)->request.global && (*earlier)->request.when == WHEN_IMPORT && !(*earlier)->need.to)
            return true;
    return has_hole(process->globals) || has_hole(load->tree);
}
