/* LoadLibraryEx: every import is bound at once, each in the DLL that it names. */
#include "loader/windows.h"

#include "binary/soname.h"

enum { FORWARD_LIMIT = 16, MISSING_LIMIT = 64 };

static void fail_need(struct process *process, struct load *load, const struct need *need)
{
    bool refused = need->attempts.len && vec_last(need->attempts).outcome == OUTCOME_REFUSED, incompatible = refused;
    vec_each (attempt, need->attempts)
        incompatible |= attempt->outcome == OUTCOME_OTHER_PROCESSOR;
    vec_push(process->arena, &load->failures,
             {.kind = refused ? FAILURE_REFUSED : FAILURE_NOT_FOUND,
              .load = load,
              .need = need,
              .object = need->from,
              .message = incompatible ? "%1 is not a valid Win32 application (error 193)"
                                      : "The specified module could not be found (error 126)"});
}

static void resolve(struct process *process, struct load *load, struct need *need)
{
    windows_search(process, load, need);
    if (need->how.image && !need->to)
        need->to = process_find_file(process, need->how.image);
    if (need->how.image && !need->to)
        need->to = process_add(process, load, need);
    if (need->to)
        process_add_name(process, need->to, text_lower(process->arena, path_name(need->name)));
    else if (need->how.via != VIA_SYSTEM)
        fail_need(process, load, need);
}

/* NULL if it is missing, or the system's own. */
static struct object *dependency(struct process *process, struct load *load, struct object *from, const char *name)
{
    vec_each (known, from->needs)
        if (soname_same_but_case(str_of((*known)->name), str_of(name)) && (*known)->to && !(*known)->to->unloaded)
            return (*known)->to;
    vec_each (failure, load->failures)
        if (failure->need && failure->object == from && text_eq(failure->need->name, name))
            return NULL;
    if (windows_owns(name))
        return NULL;
    struct need *need = arena_new(process->arena, struct need);
    *need = (struct need){.name = name, .from = from};
    resolve(process, load, need);
    if (need->how.via != VIA_SYSTEM)
        vec_push(process->arena, &from->needs, need);
    return need->to;
}

/* Windows's own DLLs are taken to be in order. */
static bool is_trusted(const struct object *object)
{
    return windows_is_wines(object->image) ||
           (object->first_need->how.via == VIA_DEFAULT && windows_ships(object_name(object)));
}

static void fail_symbol(struct process *process, struct load *load, const struct object *object,
                        const struct object *provider, struct pe_symbol symbol)
{
    if (load->failures.len < MISSING_LIMIT)
        vec_push(process->arena, &load->failures,
                 {.kind = FAILURE_SYMBOL,
                  .load = load,
                  .object = object,
                  .provider = provider,
                  .symbol = symbol.by_ordinal ? text_format(process->arena, "ordinal %u", symbol.ordinal)
                                              : text_copy(process->arena, symbol.name),
                  .message = symbol.by_ordinal ? "The operating system cannot run %1 (error 182)"
                                               : "The specified procedure could not be found (error 127)"});
}

/* A forwarder's target is a dependency that no import table lists. */
static void bind(struct process *process, struct load *load, const struct object *object, struct object *provider,
                 struct pe_symbol symbol)
{
    for (unsigned hops = 0; provider && !is_trusted(provider); hops++) {
        struct pe_export found;
        if (hops == FORWARD_LIMIT || !pe_find_export(provider->image->pe, symbol, &found)) {
            fail_symbol(process, load, object, provider, symbol);
            return;
        }
        if (!found.forward_module.len)
            return;
        const char *extension = str_has(found.forward_module, ".") ? "" : ".dll";
        provider = dependency(process, load, provider,
                              text_concat(process->arena, found.forward_module, extension, str_of("")));
        symbol = found.forward;
    }
}

static void load_imports(struct process *process, struct load *load)
{
    for (size_t i = load->objects_before; i < process->objects.len; i++) {
        struct object *object = process->objects.items[i];
        const struct pe *pe = object->image->pe;
        if (is_trusted(object))
            continue;
        vec_each (import, pe->imports) {
            struct object *provider = dependency(process, load, object, import->name);
            for (uint32_t index = 0; provider && process->binds && index < import->count; index++)
                bind(process, load, object, provider, pe_imported(pe, import, index));
        }
    }
}

static struct load *load_library(struct process *process, struct load_request request)
{
    struct load *load = process_begin_load(process, request);
    resolve(process, load, &load->need);
    load_imports(process, load);
    process_end_load(process, load);
    return load;
}

static void start(struct process *process, const char *program)
{
    struct load *load = process_begin_load(process, (struct load_request){.name = program ? program : "kernel32.dll"});
    resolve(process, load, &load->need);
    process->program = load->need.to;
    if (process->program)
        load->need.how.via = VIA_PROGRAM;
    load_imports(process, load);
    process_end_load(process, load);
}

static void search(struct process *process, struct need *need)
{
    windows_search(process, NULL, need);
}

struct loader *windows_open(struct images *images, const struct image *image)
{
    struct fs *fs = images->fs;
    struct windows *windows = arena_new(fs->arena, struct windows);
    bool emulated = !image->pe->wide && fs_is_directory(fs, "/Windows/SysWOW64");
    windows->loader = (struct loader){LOADER_WINDOWS, images, image, NULL, start, load_library, search};
    windows->fs = fs;
    windows->system_directory = fs_real(fs, emulated ? "/Windows/SysWOW64" : "/Windows/System32");
    windows->whole = fs_is_file(fs, path_join(fs->arena, windows->system_directory, "ntdll.dll"));
    return &windows->loader;
}
