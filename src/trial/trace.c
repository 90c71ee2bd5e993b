/* What each process of a command has loaded, from the watcher's news. */
#include "trial/trace.h"

#include <stdio.h>

/* A job may start millions of processes. Those that are least likely to matter are forgotten. */
enum { PROCESS_LIMIT = 256 };

struct listener {
    struct trace store[PROCESS_LIMIT];
    struct machine *machine;
    uint64_t clock;
    bool keeps_one; /* for a GPU library that it went without */
    size_t lost;
};

static struct trace *trace_of(struct listener *l, uint32_t process)
{
    for (struct trace *trace = l->store; trace < l->store + PROCESS_LIMIT; trace++)
        if (trace->last_heard && trace->process == process)
            return trace;
    return NULL;
}

enum worth { WORTH_ENDED_WELL, WORTH_ENDED_AFTER_FAILURE, WORTH_RUNNING, WORTH_KEPT };

static enum worth worth_of(struct trace *trace)
{
    struct file_status status;
    char path[32];
    if (trace->kept)
        return WORTH_KEPT;
    snprintf(path, sizeof path, "/proc/%u", trace->process);
    trace->has_ended = trace->has_ended || !trace->process || os_status(path, &status) == FILE_ABSENT;
    if (!trace->has_ended)
        return WORTH_RUNNING;
    vec_each (load, trace->loads)
        if ((*load)->error && !trace_has_loaded(trace, (*load)->replay.name))
            return WORTH_ENDED_AFTER_FAILURE;
    return WORTH_ENDED_WELL;
}

static struct trace *least_wanted(struct listener *l, const struct trace *spared)
{
    struct trace *least = NULL;
    enum worth lowest = WORTH_KEPT;
    for (struct trace *trace = l->store; trace < l->store + PROCESS_LIMIT; trace++)
        if (!trace->last_heard)
            return trace;
    for (struct trace *trace = l->store; trace < l->store + PROCESS_LIMIT; trace++) {
        if (trace == spared || (lowest == WORTH_ENDED_WELL && trace->last_heard > least->last_heard))
            continue;
        enum worth worth = worth_of(trace);
        if (!least || worth < lowest || (worth == lowest && trace->last_heard < least->last_heard)) {
            least = trace;
            lowest = worth;
        }
    }
    l->lost += lowest > WORTH_ENDED_WELL;
    return least;
}

/* A process that starts another program keeps its number, and what it loaded before stays on record. */
static struct trace *new_trace(struct listener *l, uint32_t process, const struct trace *spared)
{
    struct trace *earlier = trace_of(l, process);
    if (earlier)
        earlier->process = 0;
    struct trace *oldest = least_wanted(l, spared);
    arena_release(&oldest->arena);
    *oldest = (struct trace){.process = process, .last_heard = ++l->clock};
    return oldest;
}

static void take_program(struct trace *trace, const struct news *news)
{
    struct arena *arena = &trace->arena;
    /* For a script, the kernel puts its interpreter first among the arguments. */
    trace->program = text_copy(arena, str_starts(news->fields[3], "/") ? news->fields[3] : news->fields[0]);
    trace->directory = news->fields[1].len ? text_copy(arena, news->fields[1]) : NULL;
    trace->search_path = news->fields[2].len ? text_copy(arena, str_after(news->fields[2], "=")) : NULL;
}

static void take_object(struct trace *trace, struct str path)
{
    if (map_get(&trace->seen, path))
        return;
    vec_push(&trace->arena, &trace->objects, text_copy(&trace->arena, path));
    map_add(&trace->arena, &trace->seen, vec_last(trace->objects));
    map_add(&trace->arena, &trace->seen, path_name(vec_last(trace->objects)));
}

/* A program that polls for a library makes one entry, however often it asks. */
static struct heard_load *take_load(struct trace *trace, struct str name, struct str caller)
{
    struct arena *arena = &trace->arena;
    struct heard_load *load = map_get(&trace->by_name, name);
    while (load && !str_is(caller, load->replay.caller))
        load = load->namesake;
    if (load)
        return load;
    load = arena_new(arena, struct heard_load);
    *load = (struct heard_load){
        .replay = {.kind = STEP_LIBRARY, .name = text_copy(arena, name), .caller = text_copy(arena, caller)},
        .namesake = map_get(&trace->by_name, name)};
    *map_at(arena, &trace->by_name, str_of(load->replay.name)) = load;
    vec_push(arena, &trace->loads, load);
    return load;
}

/* The copy has what its parent had loaded. What the parent failed to load is the parent's own affair. */
static void take_fork(struct listener *l, const struct news *news)
{
    const struct trace *parent = trace_of(l, news->thread);
    if (!parent)
        return;
    struct trace *child = new_trace(l, news->process, parent);
    struct arena *arena = &child->arena;
    child->program = text_copy(arena, str_of(parent->program));
    child->directory = parent->directory ? text_copy(arena, str_of(parent->directory)) : NULL;
    child->search_path = parent->search_path ? text_copy(arena, str_of(parent->search_path)) : NULL;
    vec_each (path, parent->objects)
        take_object(child, str_of(*path));
    vec_each (each, parent->loads) {
        struct replay was = (*each)->replay;
        struct heard_load *load = trace_has_loaded(parent, was.name) && !was.symbol
                                      ? take_load(child, str_of(was.name), str_of(was.caller))
                                      : NULL;
        if (load) {
            load->replay.global = was.global;
            load->replay.lazy = was.lazy;
        }
    }
}

static void take_error(struct listener *l, struct trace *trace, const struct news *news)
{
    struct heard_load *load = trace->latest;
    struct str symbol = str_after(news->fields[0], ": undefined symbol: "), path = news->fields[0];
    path = str_cut(&path, ':');
    /* If that library turns out to have loaded, this is dlsym's error. Only the latest of each library is kept. */
    if (symbol.len) {
        struct heard_load *lookup = take_load(trace, path, str_of("dlsym"));
        lookup->replay.symbol = lookup->replay.symbol && str_is(symbol, lookup->replay.symbol)
                                    ? lookup->replay.symbol
                                    : text_copy(&trace->arena, symbol);
        lookup->replay.lazy = true;
        lookup->turn = ++trace->turns;
    }
    if (!load || load->thread != news->thread || load->error)
        return;
    load->error = text_copy(&trace->arena, news->fields[0]);
    if (!l->keeps_one && vendor_product(l->machine, load->replay.name))
        l->keeps_one = trace->kept = true;
}

/* The news comes from the child that was to become the linker, and `thread` is its parent. */
static void take_search(struct listener *l, const struct news *news)
{
    struct trace *trace = trace_of(l, news->thread);
    if (!trace)
        return;
    struct heard_load *load =
        take_load(trace, str_of(text_format(&trace->arena, "lib%.*s.so", STR_ARG(news->fields[0]))), str_of("ld"));
    load->replay.kind = STEP_SOUGHT;
    load->turn = ++trace->turns;
}

static void hear(void *context, const struct news *news)
{
    struct listener *l = context;
    if (news->kind == NEWS_PROCESS)
        take_program(new_trace(l, news->process, NULL), news);
    else if (news->kind == NEWS_SOUGHT)
        take_search(l, news);
    else if (news->kind == NEWS_FORKED)
        take_fork(l, news);
    struct trace *trace = trace_of(l, news->process);
    if (!trace)
        return;
    trace->last_heard = ++l->clock;
    if (news->kind == NEWS_OBJECT) {
        take_object(trace, news->fields[0]);
    } else if (news->kind == NEWS_ERROR) {
        take_error(l, trace, news);
    } else if (news->kind == NEWS_OPENING) {
        struct heard_load *load = trace->latest = take_load(trace, news->fields[0], news->fields[1]);
        load->replay.global |= str_has(news->fields[2], "g");
        load->replay.lazy = str_has(news->fields[2], "l");
        load->thread = news->thread;
        load->turn = ++trace->turns;
    }
}

bool trace_has_loaded(const struct trace *trace, const char *name)
{
    return map_get(&trace->seen, str_of(name));
}

struct traces trace_command(struct machine *machine, struct program program)
{
    struct arena *arena = machine->arena;
    struct listener *l = arena_new(arena, struct listener);
    l->machine = machine;
    struct watched watched = os_watch(arena, program, hear, l);
    struct traces result = {.ending = watched.ending, .heard = watched.heard, .lost = l->lost};
    if (watched.unstarted.kind) {
        result.unstarted = arena_new(arena, struct trace);
        take_program(result.unstarted, &watched.unstarted);
        arena_adopt(arena, &result.unstarted->arena);
    }
    for (struct trace *trace = l->store; trace < l->store + PROCESS_LIMIT; trace++) {
        if (!trace->last_heard)
            continue;
        size_t place = result.latest_first.len;
        arena_adopt(arena, &trace->arena);
        vec_push(arena, &result.latest_first, trace);
        for (struct trace **list = result.latest_first.items; place && list[place - 1]->last_heard < trace->last_heard;
             place--) {
            list[place] = list[place - 1];
            list[place - 1] = trace;
        }
    }
    return result;
}
