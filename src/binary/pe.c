#include "binary/pe.h"

enum { DOS_HEADER_SIZE = 64, FILE_HEADER_SIZE = 24, SECTION_HEADER_SIZE = 40 };
enum { SIGNATURE = 0x4550, MAGIC_32 = 0x10b, MAGIC_64 = 0x20b, IMAGE_FILE_DLL = 0x2000, RT_VERSION = 16 };
#define RESOURCE_IS_DIRECTORY 0x80000000u
#define FIXED_INFO_SIGNATURE 0xfeef04bdu

static void add_section(struct arena *arena, struct pe *pe, struct bytes header)
{
    struct str name = bytes_str(bytes_slice(header, 0, 8));
    uint64_t offset = bytes_u32(header, 20);
    uint32_t file_size = offset ? bytes_u32(header, 16) : 0;
    uint32_t memory_size = bytes_u32(header, 8) ? bytes_u32(header, 8) : file_size;
    if (file_size && offset + file_size > pe->full_size)
        pe->full_size = offset + file_size;
    vec_push(arena, &pe->sections,
             {.name = str_cut(&name, '\0'),
              .address = bytes_u32(header, 12),
              .memory_size = memory_size,
              .contents = bytes_slice(pe->file, offset, file_size)});
}

static enum pe_damage read_sections(struct arena *arena, struct pe *pe, uint64_t offset, unsigned count)
{
    if (count > PE_SECTION_LIMIT)
        return PE_PAST_LIMITS;
    if (!bytes_hold(pe->file, offset, count * SECTION_HEADER_SIZE))
        return PE_HEADERS_CUT;
    for (unsigned i = 0; i < count; i++)
        add_section(arena, pe, bytes_from(pe->file, offset + i * SECTION_HEADER_SIZE));
    return pe->full_size > pe->file.len ? PE_CUT_SHORT : PE_SOUND;
}

static enum pe_damage read_optional_header(struct pe *pe, struct bytes header)
{
    uint16_t magic = bytes_u16(header, 0);
    pe->wide = magic == MAGIC_64;
    unsigned directories = pe->wide ? 112 : 96;
    if ((magic != MAGIC_32 && magic != MAGIC_64) || header.len < directories)
        return PE_BAD_HEADERS;
    pe->linker_major = bytes_u8(header, 2);
    pe->linker_minor = bytes_u8(header, 3);
    pe->base = pe->wide ? bytes_u64(header, 24) : bytes_u32(header, 28);
    pe->headers = bytes_slice(pe->file, 0, bytes_u32(header, 60));
    pe->directories = bytes_slice(header, directories, 8 * (uint64_t)bytes_u32(header, directories - 4));
    return PE_SOUND;
}

static enum pe_damage read_headers(struct arena *arena, struct pe *pe)
{
    if (pe->file.len < DOS_HEADER_SIZE)
        return PE_TOO_SHORT;
    if (!str_starts(bytes_str(pe->file), "MZ"))
        return PE_NOT_PE;
    uint64_t start = bytes_u32(pe->file, 60), optional = start + FILE_HEADER_SIZE;
    if (!bytes_hold(pe->file, start, FILE_HEADER_SIZE))
        return PE_HEADERS_CUT;
    if (bytes_u32(pe->file, start) != SIGNATURE)
        return PE_NOT_PE;
    pe->machine = bytes_u16(pe->file, start + 4);
    pe->dll = bytes_u16(pe->file, start + 22) & IMAGE_FILE_DLL;
    uint16_t size = bytes_u16(pe->file, start + 20);
    if (!bytes_hold(pe->file, optional, size))
        return PE_HEADERS_CUT;
    enum pe_damage damage = read_optional_header(pe, bytes_slice(pe->file, optional, size));
    return damage ? damage : read_sections(arena, pe, optional + size, bytes_u16(pe->file, start + 6));
}

void pe_read(struct arena *arena, struct str file, struct pe *pe)
{
    *pe = (struct pe){.file = bytes_of(file)};
    pe->damage = read_headers(arena, pe);
    if (!pe->damage)
        pe_read_symbols(arena, pe);
}

struct bytes pe_at(const struct pe *pe, uint64_t address)
{
    vec_each (section, pe->sections)
        if (address >= section->address && address - section->address < section->memory_size)
            return bytes_from(section->contents, address - section->address);
    return address ? bytes_from(pe->headers, address) : (struct bytes){0};
}

struct bytes pe_section(const struct pe *pe, const char *name)
{
    vec_each (section, pe->sections)
        if (str_eq(section->name, str_take(str_of(name), 8)))
            return bytes_slice(section->contents, 0, section->memory_size);
    return (struct bytes){0};
}

struct pe_directory pe_directory(const struct pe *pe, enum pe_directory_kind kind)
{
    return (struct pe_directory){bytes_u32(pe->directories, 8 * kind), bytes_u32(pe->directories, 8 * kind + 4)};
}

/* Where the entry with `id` leads, or with zero the first entry. Zero if there is none. */
static uint32_t resource_child(struct bytes tree, uint32_t parent, uint32_t id)
{
    struct bytes directory = bytes_from(tree, parent & ~RESOURCE_IS_DIRECTORY);
    unsigned count = parent & RESOURCE_IS_DIRECTORY ? bytes_u16(directory, 12) + bytes_u16(directory, 14) : 0;
    for (unsigned i = 0; i < count; i++)
        if (!id || bytes_u32(directory, 16 + 8 * i) == id)
            return bytes_u32(directory, 20 + 8 * i);
    return 0;
}

/* The tree has three levels: type, name and language. */
static struct bytes first_resource(const struct pe *pe, uint32_t type)
{
    struct bytes tree = pe_at(pe, pe_directory(pe, PE_RESOURCES).address);
    uint32_t leaf = resource_child(tree, resource_child(tree, resource_child(tree, RESOURCE_IS_DIRECTORY, type), 0), 0);
    if (!leaf)
        return (struct bytes){0};
    return bytes_slice(pe_at(pe, bytes_u32(tree, leaf)), 0, bytes_u32(tree, leaf + (uint64_t)4));
}

const char *pe_file_version(struct arena *arena, const struct pe *pe)
{
    /* VS_FIXEDFILEINFO follows three lengths and the key "VS_VERSION_INFO" in UTF-16. */
    struct bytes info = bytes_from(first_resource(pe, RT_VERSION), 40);
    if (bytes_u32(info, 0) != FIXED_INFO_SIGNATURE || info.len < 16)
        return NULL;
    return text_format(arena, "%u.%u.%u.%u", bytes_u16(info, 10), bytes_u16(info, 8), bytes_u16(info, 14),
                       bytes_u16(info, 12));
}

const char *pe_machine_name(struct arena *arena, const struct pe *pe)
{
    switch (pe->machine) {
    case PE_X86_64: return "x86-64";
    case PE_I386: return "32-bit x86";
    case PE_ARM64: return "ARM64";
    case PE_ARM: return "32-bit Arm";
    case PE_ITANIUM: return "Itanium";
    default: return text_format(arena, "processor type 0x%x", pe->machine);
    }
}
