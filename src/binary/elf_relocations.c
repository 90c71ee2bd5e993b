/* The relocations that name symbols. */
#include "binary/elf_symbols.h"

static enum elf_relocation_kind kind_of(uint16_t machine, uint32_t type)
{
    static const struct {
        uint16_t machine;
        uint32_t call, copy, static_tls, tls_descriptor;
    } known[] = {
        {ELF_X86_64, 7, 5, 18, 36}, {ELF_AARCH64, 1026, 1024, 1030, 1031},
        {ELF_I386, 7, 5, 14, 41},   {ELF_ARM, 22, 20, 19, 13},
        {ELF_PPC64, 21, 19, 73, 0}, {ELF_S390, 11, 9, 56, 0},
        {ELF_RISCV, 5, 4, 11, 12},
    };
    for (size_t i = 0; i < countof(known) && type; i++) {
        if (known[i].machine != machine)
            continue;
        if (type == known[i].call || type == known[i].copy)
            return type == known[i].call ? RELOCATION_CALL : RELOCATION_COPY;
        if (type == known[i].static_tls || type == known[i].tls_descriptor)
            return type == known[i].static_tls ? RELOCATION_STATIC_TLS : RELOCATION_TLS_DESCRIPTOR;
        break;
    }
    return RELOCATION_OTHER;
}

uint64_t elf_relocation_count(const struct elf *elf)
{
    unsigned size = elf->relocation_size;
    return size ? elf->relocations.len / size + elf->call_relocations.len / size : 0;
}

static struct elf_relocation decode(const struct elf *elf, struct bytes entry)
{
    uint64_t info = elf_word(elf, entry, 1);
    if (elf->wide)
        return (struct elf_relocation){kind_of(elf->machine, (uint32_t)info), (uint32_t)(info >> 32)};
    return (struct elf_relocation){kind_of(elf->machine, info & 0xff), (uint32_t)(info >> 8)};
}

struct elf_relocation elf_relocation(const struct elf *elf, uint64_t index)
{
    uint64_t at = index * elf->relocation_size;
    if (bytes_hold(elf->relocations, at, elf->relocation_size))
        return decode(elf, bytes_from(elf->relocations, at));
    return decode(elf, bytes_from(elf->call_relocations,
                                  at - elf->relocations.len / elf->relocation_size * elf->relocation_size));
}

uint64_t elf_pointer(const struct elf *elf, uint64_t address)
{
    uint64_t stored = elf_word(elf, elf_at(elf, address), 0);
    /* lld, and every linker where a symbol is involved, leaves the value only in the relocation. */
    for (struct bytes entry = elf->all_relocations; !stored && entry.len;
         entry = bytes_from(entry, elf->relocation_size)) {
        if (elf_word(elf, entry, 0) == address) {
            bool addend = elf->relocation_size == (elf->wide ? 24 : 12);
            return elf_symbol(elf, decode(elf, entry).symbol).value + (addend ? elf_word(elf, entry, 2) : 0);
        }
    }
    return stored;
}
