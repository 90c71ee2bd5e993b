/* Starting a program (__dls3) and opening a library in it (dlopen). */
#include "loader/musl.h"

static void resolve(struct process *process, struct load *load, struct need *need, const struct object *requester)
{
    musl_search_from(process, need, requester);
    if (need->how.image && !need->to)
        need->to = process_find_file(process, need->how.image);
    if (need->how.image && !need->to)
        need->to = process_add(process, load, need);
    if (need->to) {
        musl_remember(process, need);
    } else if (!need->dispensable) {
        process_fail_need(process, load, need, musl_need_error(process->arena, need, need != &load->need));
    }
}

static struct need *add_need(struct process *process, struct object *from, const char *name)
{
    struct need *need = arena_new(process->arena, struct need);
    *need = (struct need){.name = name, .from = from};
    if (from)
        vec_push(process->arena, &from->needs, need);
    return need;
}

/* New objects join the list as they are found, so walking it is breadth first. Filters mean nothing to musl. */
static void load_dependencies(struct process *process, struct load *load)
{
    for (size_t i = load->objects_before; i < process->objects.len; i++) {
        struct object *object = process->objects.items[i];
        vec_each (wanted, object->image->elf.needs)
            if (wanted->kind == NEED_PLAIN)
                resolve(process, load, add_need(process, object, wanted->name), object);
    }
}

/* In load order, but the program last. */
static void relocate_new_objects(struct process *process, struct load *load)
{
    if (!process->binds)
        return;
    for (size_t i = load->objects_before; i < process->objects.len; i++) {
        struct object *object = process->objects.items[i];
        object->relocated = true;
        if (object != process->program)
            musl_bind(process, load, object);
    }
    if (!process->started && process->program)
        musl_bind(process, load, process->program);
}

struct load *musl_dlopen(struct process *process, struct load_request request)
{
    struct load *load = process_begin_load(process, request);
    resolve(process, load, &load->need, process->program);
    load_dependencies(process, load);
    process_end_load(process, load);
    if (load->tree.len)
        relocate_new_objects(process, load);
    process_share_load(process, load);
    return load;
}

/* No run path serves a preload, and one that cannot be loaded is passed over in silence. */
static void add_preloads(struct process *process, struct load *load)
{
    const char *list = process->secure ? NULL : environment_get(process->environment, "LD_PRELOAD");
    names preloads = names_split(process->arena, list ? list : "", " :\t\n\v\f\r");
    vec_each (name, preloads) {
        if (!**name)
            continue;
        struct need *need = add_need(process, process->program, *name);
        need->dispensable = true;
        resolve(process, load, need, NULL);
        if (need->to)
            need->how.via = VIA_PRELOAD;
    }
}

void musl_start(struct process *process, const char *program)
{
    struct load *load = process_begin_load(process, (struct load_request){.name = "libc.so", .global = true});
    if (program) {
        process->program = process_add_given(process, load, &load->need, program);
        process->secure = process->program->image->file->status.set_id;
    }
    process_add_given(process, load, program ? arena_new(process->arena, struct need) : &load->need,
                      musl_of(process)->path);
    add_preloads(process, load);
    load_dependencies(process, load);
    process_make_global(process, process->objects);
    load->tree = process->globals;
    vec_each (object, process->objects)
        (*object)->has_static_tls = (*object)->image->elf.tls_size != 0;
    relocate_new_objects(process, load);
}
