/* Two things that a program has at its start and a library opened later may be denied: an executable stack, and static
 * TLS. */
#include "loader/glibc.h"

#include <stdlib.h>

/* From dl-tls.c: what is kept free for late arrivals, of which OPTIONAL_TLS is the tunable part. */
enum { TLS_SURPLUS = 1664, OPTIONAL_TLS = 512, TLS_ALIGN = 64, LARGEST_TLS = 1 << 30 };

static uint64_t tunable(const struct process *process, const char *name, uint64_t otherwise)
{
    const char *list = process->secure ? NULL : environment_get(process->environment, "GLIBC_TUNABLES");
    for (struct str rest = str_of(list ? list : ""); rest.len;) {
        struct str setting = str_cut(&rest, ':');
        if (str_is(str_cut(&setting, '='), name))
            otherwise = strtoull(text_copy(process->arena, setting), NULL, 0);
    }
    return otherwise;
}

static bool wants_executable_stack(const struct elf *elf)
{
    bool by_default =
        elf->machine == ELF_X86_64 || elf->machine == ELF_I386 || elf->machine == ELF_ARM || elf->machine == ELF_S390;
    return elf->has_stack_header ? elf->stack_executable : by_default;
}

void glibc_check_stack(struct process *process, struct load *load, const struct object *object)
{
    if (!wants_executable_stack(&object->image->elf) || process->stack_executable)
        return;
    if (!process->started || !glibc_at_least(glibc_of(process), "2.41")) {
        process->stack_executable = true;
        return;
    }
    const char *message =
        text_format(process->arena, "%s: cannot enable executable stack as shared object requires: Invalid argument",
                    object->first_need->name);
    vec_push(process->arena, &load->failures,
             {.kind = FAILURE_EXEC_STACK, .load = load, .object = object, .message = message});
}

static uint64_t round_up(uint64_t value, uint64_t alignment)
{
    return (value + alignment - 1) / alignment * alignment;
}

static uint64_t end_of_block(uint64_t used, const struct elf *elf)
{
    if (elf->tls_size > LARGEST_TLS || elf->tls_align > LARGEST_TLS)
        return used + LARGEST_TLS;
    /* On x86 the blocks grow down from the thread pointer, so it is their end that is aligned. */
    if (elf->machine == ELF_X86_64 || elf->machine == ELF_I386)
        return round_up(used + elf->tls_size, elf->tls_align);
    return round_up(used, elf->tls_align) + elf->tls_size;
}

void glibc_set_limits(struct process *process)
{
    process->static_tls_align = TLS_ALIGN;
    vec_each (object, process->objects) {
        const struct elf *elf = &(*object)->image->elf;
        if (!elf->tls_size)
            continue;
        (*object)->has_static_tls = true;
        process->static_tls_used = end_of_block(process->static_tls_used, elf);
        if (elf->tls_align > process->static_tls_align && elf->tls_align <= LARGEST_TLS)
            process->static_tls_align = elf->tls_align;
    }
    bool tunable_reserve = glibc_at_least(glibc_of(process), "2.32");
    uint64_t optional =
        tunable_reserve ? tunable(process, "glibc.rtld.optional_static_tls", OPTIONAL_TLS) : OPTIONAL_TLS;
    process->optional_tls_left = tunable_reserve ? optional : TLS_SURPLUS;
    process->static_tls_size =
        round_up(process->static_tls_used + TLS_SURPLUS - OPTIONAL_TLS + optional, process->static_tls_align);
    if (tunable(process, "glibc.rtld.execstack", 1) == 2)
        process->stack_executable = true;
}

/* A TLS descriptor takes static space if there is some to spare, and does without otherwise. */
static bool reserve(struct process *process, struct object *owner, bool optional)
{
    const struct elf *elf = &owner->image->elf;
    uint64_t end = end_of_block(process->static_tls_used, elf), taken = end - process->static_tls_used;
    if (end > process->static_tls_size || elf->tls_align > process->static_tls_align ||
        (optional && taken > process->optional_tls_left))
        return optional;
    process->optional_tls_left -= optional ? taken : 0;
    process->static_tls_used = end;
    return owner->has_static_tls = true;
}

void glibc_check_tls(struct process *process, struct load *load, struct object *object)
{
    const struct elf *elf = &object->image->elf;
    /* Linkers for x86-64 flag such files, which spares reading every relocation of the others. */
    if (!process->started || !(elf->static_tls || (elf->machine != ELF_X86_64 && elf->tls_size)))
        return;
    for (uint64_t i = 0, count = elf_relocation_count(elf); i < count; i++) {
        struct elf_relocation relocation = elf_relocation(elf, i);
        if (relocation.kind != RELOCATION_STATIC_TLS && relocation.kind != RELOCATION_TLS_DESCRIPTOR)
            continue;
        struct elf_symbol symbol = elf_symbol(elf, relocation.symbol);
        struct object *owner =
            relocation.symbol && (symbol.undefined || symbol.exported) ? glibc_definer(process, load, &symbol) : object;
        if (!owner || owner->has_static_tls || !owner->image->elf.tls_size ||
            reserve(process, owner, relocation.kind == RELOCATION_TLS_DESCRIPTOR))
            continue;
        owner->has_static_tls = true; /* reported once */
        vec_push(
            process->arena, &load->failures,
            {.kind = FAILURE_STATIC_TLS,
             .load = load,
             .object = owner,
             .message = text_format(process->arena, "%s: cannot allocate memory in static TLS block", owner->path)});
    }
}
