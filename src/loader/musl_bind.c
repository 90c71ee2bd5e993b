/* Symbols: do_relocs and find_sym. Version needs are ignored. */
#include "loader/musl.h"

/* Enough to tell the cause. One wrong library can leave thousands. */
enum { FAILURES_PER_OBJECT = 64 };

enum state { UNSEEN, MISSING, DEFERRED, SETTLED };

struct binding {
    struct process *process;
    struct load *load;
    const struct object *object;
    const struct elf *elf;
    uint8_t *states; /* by symbol */
    uint32_t symbol_count;
    bool scope_has_hole, tls_refused;
};

static uint64_t other_count(const struct elf *elf)
{
    return elf->relocation_size ? elf->relocations.len / elf->relocation_size : 0;
}

static uint32_t type_in(const struct elf *elf, struct bytes table, uint64_t index)
{
    uint64_t info = elf_word(elf, bytes_from(table, index * elf->relocation_size), 1);
    return (uint32_t)(elf->wide ? info : info & 0xff);
}

uint32_t musl_first_relocation(const struct elf *elf)
{
    return type_in(elf, elf->call_relocations.len ? elf->call_relocations : elf->all_relocations, 0);
}

static bool fills_offset_table(const struct elf *elf, uint64_t index)
{
    uint32_t type = type_in(elf, elf->relocations, index);
    switch (elf->machine) {
    case ELF_X86_64:
    case ELF_I386: return type == 6;
    case ELF_AARCH64: return type == 1025;
    case ELF_ARM: return type == 21;
    case ELF_PPC64: return type == 20;
    case ELF_S390: return type == 10;
    default: return false;
    }
}

static bool defines(const struct object *object, const struct elf_key *key)
{
    struct elf_cursor cursor = {0};
    struct elf_symbol found;
    while (elf_next_export(&object->image->elf, key, &cursor, &found))
        if (!found.version_hidden)
            return true;
    return false;
}

static const struct object *first_in_scope(const struct binding *b, struct str name, const struct object *except)
{
    struct elf_key key = elf_key(name);
    vec_each (object, b->process->globals)
        if (*object != except && defines(*object, &key))
            return *object;
    vec_each (object, b->load->tree)
        if (!(*object)->global && defines(*object, &key))
            return *object;
    return NULL;
}

/* RTLD_LAZY postpones variables as well as calls, and has no effect at the start. */
static bool can_wait(const struct binding *b, struct elf_relocation relocation, uint64_t index)
{
    return b->process->started && b->load->request.lazy && !b->elf->bind_now &&
           (relocation.kind == RELOCATION_CALL || fills_offset_table(b->elf, index));
}

static enum state look_up(const struct binding *b, struct elf_relocation relocation)
{
    bool copy = relocation.kind == RELOCATION_COPY;
    if (!copy && !elf_symbol_undefined(b->elf, relocation.symbol))
        return SETTLED;
    struct elf_symbol symbol = elf_symbol(b->elf, relocation.symbol);
    return !symbol.name.len || (symbol.weak && !copy) || first_in_scope(b, symbol.name, copy ? b->object : NULL)
               ? SETTLED
               : MISSING;
}

static void check_symbol(struct binding *b, struct elf_relocation relocation, uint64_t index)
{
    uint8_t *state = &b->states[relocation.symbol];
    if (*state == UNSEEN)
        *state = (uint8_t)look_up(b, relocation);
    if (*state == SETTLED || (*state == DEFERRED && can_wait(b, relocation, index)))
        return;
    *state = can_wait(b, relocation, index) ? DEFERRED : SETTLED;
    struct arena *arena = b->process->arena;
    const char *name = text_copy(arena, elf_symbol(b->elf, relocation.symbol).name);
    vec_push(arena, &b->load->failures,
             {.kind = FAILURE_SYMBOL,
              .load = b->load,
              .object = b->object,
              .symbol = name,
              .message = text_format(arena, "Error relocating %s: %s: symbol not found", b->object->path, name),
              .deferred = *state == DEFERRED});
}

/* There is no reserve: only the objects of the start have static thread-local storage. */
static void check_static_tls(struct binding *b, uint32_t index)
{
    struct arena *arena = b->process->arena;
    struct elf_symbol symbol = elf_symbol(b->elf, index);
    bool local = !index || (!symbol.undefined && !symbol.exported);
    const struct object *definer = local ? b->object : first_in_scope(b, symbol.name, NULL);
    if (!definer || definer->has_static_tls || !definer->image->elf.tls_size)
        return;
    b->tls_refused = true;
    const char *message =
        text_format(arena, "Error relocating %s: %s: initial-exec TLS resolves to dynamic definition in %s",
                    b->object->path, text_copy(arena, symbol.name), definer->path);
    vec_push(arena, &b->load->failures,
             {.kind = FAILURE_STATIC_TLS, .load = b->load, .object = definer, .message = message});
}

void musl_bind(struct process *process, struct load *load, const struct object *object)
{
    const struct elf *elf = &object->image->elf;
    struct binding b = {process,
                        load,
                        object,
                        elf,
                        .symbol_count = elf_symbol_count(elf),
                        .scope_has_hole = process_scope_has_hole(process, load)};
    b.states = arena_array(process->arena, uint8_t, b.symbol_count);
    size_t before = load->failures.len;
    uint64_t count = elf_relocation_count(elf), others = other_count(elf);
    for (uint64_t i = 0; i < count && load->failures.len - before < FAILURES_PER_OBJECT; i++) {
        /* Calls are bound first, which decides the error that the loader stops at. */
        uint64_t index = (i + others) % count;
        struct elf_relocation relocation = elf_relocation(elf, index);
        if (relocation.symbol && relocation.symbol < b.symbol_count && !b.scope_has_hole)
            check_symbol(&b, relocation, index);
        if (relocation.kind == RELOCATION_STATIC_TLS && !b.tls_refused)
            check_static_tls(&b, relocation.symbol);
    }
}
