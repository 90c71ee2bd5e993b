#include "binary/elf.h"

enum {
    PT_LOAD = 1,
    PT_DYNAMIC = 2,
    PT_INTERP = 3,
    PT_TLS = 7,
    PT_GNU_STACK = 0x6474e551,
    PT_GNU_PROPERTY = 0x6474e553
};
enum { PF_X = 1, SHT_NOBITS = 8, NT_GNU_PROPERTY = 5, SMALLEST_PAGE = 4096, SEGMENT_LIMIT = 512 };
#define GNU_PROPERTY_X86_ISA_1_NEEDED 0xc0008002u

struct program_header {
    uint32_t type, flags;
    uint64_t offset, address, file_size, memory_size, align;
};

static struct program_header program_header(const struct elf *elf, struct bytes b)
{
    return (struct program_header){
        .type = bytes_u32(b, 0),
        .flags = bytes_u32(b, elf->wide ? 4 : 24),
        .offset = elf_word(elf, b, 1),
        .address = elf_word(elf, b, 2),
        .file_size = elf_word(elf, b, 4),
        .memory_size = elf_word(elf, b, 5),
        .align = elf_word(elf, b, elf->wide ? 6 : 7),
    };
}

static uint64_t round_up(uint64_t value, unsigned alignment)
{
    return (value + alignment - 1) / alignment * alignment;
}

struct bytes elf_note(struct bytes notes, const char *owner, uint32_t type, unsigned alignment)
{
    while (notes.len >= 12) {
        uint64_t description = round_up(12 + (uint64_t)bytes_u32(notes, 0), alignment), size = bytes_u32(notes, 4);
        if (bytes_u32(notes, 8) == type && str_is(bytes_string(notes, 12), owner))
            return bytes_slice(notes, description, size);
        if (!bytes_u32(notes, 0))
            break;
        notes = bytes_from(notes, round_up(description + size, alignment));
    }
    return (struct bytes){0};
}

static uint32_t isa_needed(const struct elf *elf, struct bytes notes)
{
    unsigned alignment = elf->wide ? 8 : 4;
    struct bytes list = elf_note(notes, "GNU", NT_GNU_PROPERTY, alignment);
    for (; bytes_u32(list, 0); list = bytes_from(list, 8 + round_up(bytes_u32(list, 4), alignment)))
        if (bytes_u32(list, 0) == GNU_PROPERTY_X86_ISA_1_NEEDED)
            return bytes_u32(list, 8);
    return 0;
}

static void add_segment(struct arena *arena, struct elf *elf, const struct program_header *header)
{
    uint64_t end;
    if (__builtin_add_overflow(header->offset, header->file_size, &end))
        end = UINT64_MAX;
    if (header->file_size && end > elf->full_size)
        elf->full_size = end;
    if ((header->address - header->offset) % SMALLEST_PAGE)
        elf->damage = ELF_MISALIGNED;
    vec_push(arena, &elf->segments, {header->address, header->offset, header->file_size});
}

static void read_program_headers(struct arena *arena, struct elf *elf, struct bytes headers, unsigned size)
{
    struct program_header dynamic = {0};
    for (uint64_t offset = 0; offset < headers.len; offset += size) {
        struct program_header header = program_header(elf, bytes_from(headers, offset));
        struct bytes contents = bytes_slice(elf->file, header.offset, header.file_size);
        if (header.type == PT_LOAD) {
            add_segment(arena, elf, &header);
        } else if (header.type == PT_DYNAMIC) {
            dynamic = header;
        } else if (header.type == PT_INTERP) {
            elf->interpreter = text_copy(arena, bytes_string(contents, 0));
        } else if (header.type == PT_TLS) {
            elf->tls_size = header.memory_size;
            elf->tls_align = header.align ? header.align : 1;
        } else if (header.type == PT_GNU_STACK) {
            elf->has_stack_header = true;
            elf->stack_executable = header.flags & PF_X;
        } else if (header.type == PT_GNU_PROPERTY && elf->machine == ELF_X86_64) {
            elf->isa_needed = isa_needed(elf, contents);
        }
    }
    if (!elf->segments.len)
        elf->damage = ELF_NO_SEGMENTS;
    else if (!elf->damage && elf->full_size > elf->file.len)
        elf->damage = ELF_CUT_SHORT;
    elf->dynamic = dynamic.file_size != 0;
    if (!elf->damage && elf->dynamic)
        elf_read_dynamic(arena, elf, elf_at(elf, dynamic.address));
}

static enum elf_damage read_identity(struct elf *elf)
{
    uint8_t width = bytes_u8(elf->file, 4), order = bytes_u8(elf->file, 5);
    if (elf->file.len < (width == 1 ? 52 : 64))
        return ELF_TOO_SHORT;
    if (!str_starts(bytes_str(elf->file), "\177ELF"))
        return ELF_NOT_ELF;
    elf->wide = width == 2;
    elf->file.big_endian = order == 2;
    elf->os_abi = bytes_u8(elf->file, 7);
    elf->abi_version = bytes_u8(elf->file, 8);
    elf->type = bytes_u16(elf->file, 16);
    elf->machine = bytes_u16(elf->file, 18);
    return width < 1 || width > 2 || order < 1 || order > 2 ? ELF_BAD_IDENT : ELF_SOUND;
}

void elf_read(struct arena *arena, struct str file, struct elf *elf)
{
    *elf = (struct elf){.file = bytes_of(file)};
    elf->damage = read_identity(elf);
    if (elf->damage)
        return;
    uint64_t offset = elf->wide ? bytes_u64(elf->file, 32) : bytes_u32(elf->file, 28);
    unsigned size = bytes_u16(elf->file, elf->wide ? 54 : 42), count = bytes_u16(elf->file, elf->wide ? 56 : 44);
    if (size != (elf->wide ? 56 : 32))
        elf->damage = ELF_BAD_HEADERS;
    else if (!bytes_hold(elf->file, offset, (uint64_t)size * count))
        elf->damage = ELF_HEADERS_CUT;
    else if (count > SEGMENT_LIMIT)
        elf->damage = ELF_PAST_LIMITS;
    else
        read_program_headers(arena, elf, bytes_slice(elf->file, offset, (uint64_t)size * count), size);
}

struct bytes elf_at(const struct elf *elf, uint64_t address)
{
    vec_each (segment, elf->segments)
        if (address >= segment->address && address - segment->address < segment->file_size)
            return bytes_from(bytes_slice(elf->file, segment->offset, segment->file_size), address - segment->address);
    return (struct bytes){0};
}

static struct bytes section_contents(const struct elf *elf, struct bytes header)
{
    unsigned at = elf->wide ? 3 : 4;
    if (bytes_u32(header, 4) == SHT_NOBITS)
        return (struct bytes){0};
    return bytes_slice(elf->file, elf_word(elf, header, at), elf_word(elf, header, at + 1));
}

struct bytes elf_section(const struct elf *elf, const char *name)
{
    uint64_t size = elf->wide ? 64 : 40, counts = elf->wide ? 60 : 48;
    uint64_t offset = elf->wide ? bytes_u64(elf->file, 40) : bytes_u32(elf->file, 32);
    struct bytes headers = bytes_slice(elf->file, offset, size * bytes_u16(elf->file, counts));
    struct bytes titles = section_contents(elf, bytes_from(headers, size * bytes_u16(elf->file, counts + 2)));
    for (; headers.len >= size; headers = bytes_from(headers, size))
        if (str_is(bytes_string(titles, bytes_u32(headers, 0)), name))
            return section_contents(elf, headers);
    return (struct bytes){0};
}

const char *elf_machine_name(struct arena *arena, const struct elf *elf)
{
    switch (elf->machine) {
    case ELF_I386: return "32-bit x86";
    case ELF_X86_64: return elf->wide ? "x86-64" : "32-bit x86 (x32)";
    case ELF_ARM: return "32-bit Arm";
    case ELF_AARCH64: return "64-bit Arm (aarch64)";
    case ELF_PPC64: return elf->file.big_endian ? "PowerPC 64 (ppc64)" : "PowerPC 64 (ppc64le)";
    case ELF_S390: return "IBM Z (s390x)";
    case ELF_RISCV: return "RISC-V";
    default: return text_format(arena, "processor type %u", elf->machine);
    }
}
