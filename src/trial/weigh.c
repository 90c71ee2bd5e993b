/* Which of the failures in a trace matter. */
#include "binary/soname.h"
#include "trial/trace.h"

/* Printing the error that ends a program may load a few more libraries. */
enum { LAST_TURNS = 8 };

bool trace_may_have_failed(const struct trace *trace)
{
    vec_each (load, trace->loads)
        if (!trace_has_loaded(trace, (*load)->replay.name) || (*load)->replay.symbol)
            return true;
    return false;
}

/* As glibc and musl word it. NULL if the error is about no library. */
static const char *library_in(struct arena *arena, const char *error)
{
    struct str rest = str_of(error);
    if (str_starts(rest, "Error loading shared library "))
        rest = str_after(rest, "library ");
    else if (!str_has(rest, "cannot open shared object"))
        return NULL;
    return path_name(text_copy(arena, str_cut(&rest, ':')));
}

/*
 * A name may lead to a file that was loaded already under another, and not every program asks what went wrong. So where
 * the loader's words do not name a library, the simulation is asked.
 */
static const char *what_failed(struct arena *arena, const struct heard_load *load, const struct load *simulated)
{
    const char *named = load->error ? library_in(arena, load->error) : NULL;
    const struct failure *failure = simulated ? load_error(simulated) : NULL;
    if (named || !failure)
        return named || !load->error || text_has(load->error, "symbol") ? named : path_name(load->replay.name);
    return path_name(text_copy(arena, str_of(failure->need ? failure->need->name : load->replay.name)));
}

static replay_list failures_in(struct arena *arena, const struct trace *trace, const struct plan *plan)
{
    struct arena scratch = {0};
    struct plan replaying = plan ? *plan : (struct plan){0};
    replay_list loads = {0};
    vec_each (load, trace->loads)
        vec_push(arena, &loads,
                 (*load)->replay.symbol && !trace_has_loaded(trace, (*load)->replay.name)
                     ? (struct replay){.kind = STEP_OPAQUE_LOAD, .name = ""}
                     : (*load)->replay);
    replaying.replays = loads;
    const struct run *run = plan ? run_plan(&scratch, replaying) : NULL;
    struct map simulated = {0};
    if (run)
        vec_each (step, run->log.loads)
            if ((*step)->replay && !(*step)->symbol)
                *map_at(&scratch, &simulated, str_of((*step)->name)) = (*step)->load;
    for (size_t i = 0; i < loads.len; i++) {
        struct replay *load = &loads.items[i];
        if (load->symbol || load->kind == STEP_SOUGHT)
            load->failed = path_name(load->name);
        else if (*load->name && !trace_has_loaded(trace, load->name))
            load->failed = what_failed(arena, trace->loads.items[i], map_get(&simulated, str_of(load->name)));
        load->trusted = !load->failed;
    }
    arena_release(&scratch);
    return loads;
}

/* Frameworks try several names for one library, and a miss counts only if none was found. */
static bool found_later(const struct trace *trace, const char *name)
{
    vec_each (path, trace->objects)
        if (str_eq(soname_stem(path_name(*path)), soname_stem(name)))
            return true;
    return false;
}

struct weighed trace_weigh(struct machine *machine, const struct trace *trace, const struct plan *plan, bool failed)
{
    struct arena *arena = machine->arena;
    struct weighed result = {.loads = failures_in(arena, trace, plan)};
    struct buffer errors = {.arena = arena};
    uint64_t last = 0;
    for (size_t i = 0; i < result.loads.len; i++)
        if (result.loads.items[i].failed && trace->loads.items[i]->turn > last)
            last = trace->loads.items[i]->turn;
    for (size_t i = 0; i < result.loads.len; i++) {
        struct replay *load = &result.loads.items[i];
        const struct heard_load *heard = trace->loads.items[i];
        if (!load->failed || (!strchr(load->name, '/') && !load->symbol && found_later(trace, load->failed)))
            continue;
        bool no_gpu = vendor_lacks_gpu_for(machine, load->failed);
        load->for_gpu = load->kind != STEP_SOUGHT && vendor_product(machine, load->failed) &&
                        !vendor_is_optional(machine, load->failed) && !no_gpu && !found_later(trace, load->failed);
        load->fatal = failed && heard->turn == last && trace->turns - last < LAST_TURNS;
        /* Programs ask for these as a matter of course, and no error of the loader's says that one mattered. */
        if ((load->symbol || load->kind == STEP_SOUGHT) && !load->for_gpu) {
            result.matters |= load->blamed = load->fatal;
            load->fatal = false;
            continue;
        }
        result.matters |= load->for_gpu || load->fatal;
        if (!load->for_gpu && !load->fatal && !found_later(trace, load->failed))
            names_add_once(arena, &result.done_without, load->failed);
        else if ((load->for_gpu || load->fatal) && heard->error)
            buffer_format(&errors, "\n%s\n", heard->error);
    }
    result.errors = buffer_text(&errors);
    return result;
}
