/* ELF files as a loader sees them: through program headers. Both classes and both byte orders are read. */
#ifndef WHYLOAD_BINARY_ELF_H
#define WHYLOAD_BINARY_ELF_H

#include "base/text.h"
#include "binary/bytes.h"

enum { ELF_RELOCATABLE = 1, ELF_EXECUTABLE = 2, ELF_SHARED = 3 };
enum { ELF_I386 = 3, ELF_PPC64 = 21, ELF_S390 = 22, ELF_ARM = 40, ELF_X86_64 = 62, ELF_AARCH64 = 183, ELF_RISCV = 243 };
enum { ELF_NEED_LIMIT = 4096, ELF_VERSION_LIMIT = 8192 };

enum elf_damage {
    ELF_SOUND,
    ELF_TOO_SHORT, /* for a header */
    ELF_NOT_ELF,
    ELF_BAD_IDENT, /* the class or the byte order is no known one */
    ELF_BAD_HEADERS,
    ELF_HEADERS_CUT,
    ELF_NO_SEGMENTS,
    ELF_MISALIGNED,
    ELF_CUT_SHORT, /* a segment reaches past the end of the file */
    ELF_BAD_DYNAMIC,
    ELF_PAST_LIMITS,
};

enum elf_need_kind { NEED_PLAIN, NEED_FILTER, NEED_AUXILIARY };

struct elf_need {
    const char *name;
    enum elf_need_kind kind;
};

struct elf_version {
    const char *name;
    const char *file; /* that it is needed from; NULL for a definition */
    uint16_t index;
    bool weak, base, hidden;
};

struct elf_segment {
    uint64_t address, offset, file_size;
};

struct elf {
    struct bytes file;
    enum elf_damage damage;
    bool wide; /* 64-bit */
    uint8_t os_abi, abi_version;
    uint16_t type, machine;
    uint64_t full_size; /* what its segments call for */
    VEC(struct elf_segment) segments;

    const char *interpreter;
    bool has_stack_header, stack_executable;
    uint64_t tls_size, tls_align;
    uint32_t isa_needed; /* x86-64 levels, a bit each from the baseline up */

    bool dynamic, pie, no_open, no_default_libraries, bind_now, static_tls;
    const char *soname, *rpath, *runpath;
    VEC(struct elf_need) needs;
    VEC(struct elf_version) versions;
    uint16_t *version_slots; /* by index: the place in `versions`, plus one */
    size_t version_slot_count;
    bool defines_versions;

    struct bytes strings, symbols, symbol_versions, gnu_hash, sysv_hash;
    struct bytes relocations, call_relocations; /* the first without its leading relative ones */
    struct bytes all_relocations;
    unsigned relocation_size;
};

void elf_read(struct arena *arena, struct str file, struct elf *elf);
/* The file's bytes from a virtual address to the end of its segment. */
struct bytes elf_at(const struct elf *elf, uint64_t address);
/* Section headers play no part in loading; they only tell where to find data. */
struct bytes elf_section(const struct elf *elf, const char *name);
/* The description of the first note of this owner and type. */
struct bytes elf_note(struct bytes notes, const char *owner, uint32_t type, unsigned alignment);
const char *elf_machine_name(struct arena *arena, const struct elf *elf);

static inline uint64_t elf_word(const struct elf *elf, struct bytes b, uint64_t index)
{
    return elf->wide ? bytes_u64(b, index * 8) : bytes_u32(b, index * 4);
}

/* elf_dynamic.c */
void elf_read_dynamic(struct arena *arena, struct elf *elf, struct bytes entries);

#endif
