/* Starting a program (rtld.c) and opening a library in it (dl-open.c, dl-deps.c). */
#include "loader/glibc.h"

static void resolve(struct process *process, struct load *load, struct need *need)
{
    glibc_search(process, need);
    if (need->how.image && !need->to)
        need->to = process_find_file(process, need->how.image);
    if (need->how.image && !need->to && process->started && need->how.image->elf.no_open) {
        vec_last(need->attempts).outcome = OUTCOME_REFUSED;
        vec_last(need->attempts).refusal = "shared object cannot be dlopen()ed";
        need->how = (struct attempt){0};
    }
    if (need->how.image && !need->to) {
        need->to = process_add(process, load, need);
        glibc_check_stack(process, load, need->to);
    }
    if (need->to) {
        process_add_name(process, need->to, need->name);
    } else if (!need->dispensable) {
        process_fail_need(process, load, need, glibc_need_error(process->arena, need));
    }
}

static struct need *add_need(struct process *process, struct load *load, struct object *from, const char *name,
                             bool dispensable)
{
    struct need *need = arena_new(process->arena, struct need);
    *need = (struct need){.name = name, .from = from, .dispensable = dispensable};
    if (from)
        vec_push(process->arena, &from->needs, need);
    resolve(process, load, need);
    return need;
}

/* New objects join the list as they are found, so walking it is breadth first. */
static void load_dependencies(struct process *process, struct load *load)
{
    for (size_t i = load->objects_before; i < process->objects.len; i++) {
        struct object *object = process->objects.items[i];
        vec_each (wanted, object->image->elf.needs)
            add_need(process, load, object, wanted->name, wanted->kind == NEED_AUXILIARY);
    }
}

/* Dependencies come first, which decides the error that the loader stops at. No recursion: chains can be long. */
static void relocate_from(struct process *process, struct load *load, struct object *start)
{
    VEC(struct {
        struct object *object;
        size_t next;
    })
    stack = {0};
    start->relocated = true;
    vec_push(process->arena, &stack, {start, 0});
    while (stack.len) {
        struct object *top = vec_last(stack).object;
        if (vec_last(stack).next == top->needs.len) {
            glibc_bind(process, load, top);
            glibc_check_tls(process, load, top);
            stack.len--;
            continue;
        }
        struct object *next = top->needs.items[vec_last(stack).next++]->to;
        if (next && !next->relocated) {
            next->relocated = true;
            vec_push(process->arena, &stack, {next, 0});
        }
    }
}

static void link_new_objects(struct process *process, struct load *load)
{
    for (size_t i = load->objects_before; i < process->objects.len; i++)
        glibc_check_versions(process, load, process->objects.items[i]);
    if (!process->binds)
        return;
    glibc_look_up(process, load);
    for (size_t i = process->objects.len; i > load->objects_before; i--)
        if (!process->objects.items[i - 1]->relocated)
            relocate_from(process, load, process->objects.items[i - 1]);
}

struct load *glibc_dlopen(struct process *process, struct load_request request)
{
    struct load *load = process_begin_load(process, request);
    resolve(process, load, &load->need);
    load_dependencies(process, load);
    process_end_load(process, load);
    link_new_objects(process, load);
    process_share_load(process, load);
    return load;
}

/* A preload that cannot be loaded gets a warning from the loader, and the program starts without it. */
static void add_preloads(struct process *process, struct load *load, const char *list, bool trusted)
{
    names preloads = names_split(process->arena, list ? list : "", " :\t\r\n");
    vec_each (name, preloads) {
        if (!**name || (!trusted && process->secure))
            continue;
        struct need *need = add_need(process, load, process->program, *name, true);
        if (need->to)
            need->how.via = VIA_PRELOAD;
    }
}

static const char *preload_file(const struct process *process)
{
    struct buffer list = {.arena = process->arena};
    for (struct str rest = fs_text(glibc_of(process)->fs, glibc_of(process)->preload_path), line;
         str_line(&rest, &line);) {
        buffer_add(&list, str_cut(&line, '#'));
        buffer_put(&list, ' ');
    }
    return buffer_text(&list);
}

void glibc_start(struct process *process, const char *program)
{
    struct load *load =
        process_begin_load(process, (struct load_request){.name = "libc.so.6", .global = true, .lazy = true});
    if (program) {
        process->program = process_add_given(process, load, &load->need, program);
        process->secure = process->program->image->file->status.set_id;
        glibc_check_stack(process, load, process->program);
    }
    process_add_given(process, load, arena_new(process->arena, struct need), glibc_of(process)->path);
    add_preloads(process, load, environment_get(process->environment, "LD_PRELOAD"), false);
    add_preloads(process, load, preload_file(process), true);
    if (!program)
        resolve(process, load, &load->need);
    load_dependencies(process, load);
    process_make_global(process, process->objects);
    load->tree = process->globals;
    link_new_objects(process, load);
    glibc_set_limits(process);
}
