#include "binary/macho.h"

#define MAGIC_32 0xfeedfaceu
#define MAGIC_64 0xfeedfacfu
#define FAT_MAGIC_32 0xcafebabeu
#define FAT_MAGIC_64 0xcafebabfu
#define LC_REQ_DYLD 0x80000000u

/* Without LC_REQ_DYLD. */
enum {
    LC_SEGMENT = 0x1,
    LC_SYMTAB = 0x2,
    LC_DYSYMTAB = 0xb,
    LC_LOAD_DYLIB = 0xc,
    LC_ID_DYLIB = 0xd,
    LC_SUB_FRAMEWORK = 0x12,
    LC_SUB_UMBRELLA = 0x13,
    LC_SUB_LIBRARY = 0x15,
    LC_LOAD_WEAK_DYLIB = 0x18,
    LC_SEGMENT_64 = 0x19,
    LC_RPATH = 0x1c,
    LC_CODE_SIGNATURE = 0x1d,
    LC_REEXPORT_DYLIB = 0x1f,
    LC_LAZY_LOAD_DYLIB = 0x20,
    LC_DYLD_INFO = 0x22,
    LC_LOAD_UPWARD_DYLIB = 0x23,
    LC_VERSION_MIN_MACOSX = 0x24,
    LC_VERSION_MIN_IPHONEOS = 0x25,
    LC_VERSION_MIN_TVOS = 0x2f,
    LC_VERSION_MIN_WATCHOS = 0x30,
    LC_BUILD_VERSION = 0x32,
    LC_DYLD_EXPORTS_TRIE = 0x33,
    LC_DYLD_CHAINED_FIXUPS = 0x34,
};
enum { MH_BINDATLOAD = 0x8, MH_TWOLEVEL = 0x80, SUBTYPE_MASK = 0xffffff, SUBTYPE_X86_64H = 8, SUBTYPE_ARM64E = 2 };
enum { DYLIB_USE_MARKER = 0x1a741800, DYLIB_USE_WEAK = 1, DYLIB_USE_REEXPORT = 2, DYLIB_USE_UPWARD = 4 };
enum { S_ZEROFILL = 0x1, S_GB_ZEROFILL = 0xc, S_THREAD_LOCAL_ZEROFILL = 0x12 };
/* A Java class file has the fat magic too, and in place of the count its version, which is 45 or more. */
enum { SLICE_LIMIT = 44, SMALLEST_HEADER = 28 };

struct reader {
    struct arena *arena;
    struct macho *macho;
    struct bytes command;
};

static uint32_t field(const struct reader *r, unsigned offset)
{
    if (!bytes_hold(r->command, offset, 4))
        r->macho->damage = MACHO_BAD_COMMANDS;
    return bytes_u32(r->command, offset);
}

static const char *command_text(const struct reader *r)
{
    struct str text = bytes_string(r->command, field(r, 8));
    if (!text.ptr || text.len > MACHO_NAME_LIMIT)
        r->macho->damage = text.ptr ? MACHO_PAST_LIMITS : MACHO_BAD_COMMANDS;
    return text_copy(r->arena, text);
}

static struct bytes claim(struct macho *macho, uint64_t offset, uint64_t size)
{
    uint64_t end;
    if (__builtin_add_overflow(offset, size, &end))
        end = UINT64_MAX;
    if (size && end > macho->full_size)
        macho->full_size = end;
    return bytes_slice(macho->file, offset, size);
}

/* A table that the command gives as an offset and a count. */
static struct bytes table_at(const struct reader *r, unsigned offset, unsigned item_size)
{
    return claim(r->macho, field(r, offset), (uint64_t)field(r, offset + 4) * item_size);
}

static struct macho_dylib dylib(const struct reader *r, enum macho_link link)
{
    /* From macOS 15, a marker in place of the time stamp says that flags follow the versions. */
    uint32_t flags = field(r, 8) == 28 && field(r, 12) == DYLIB_USE_MARKER ? field(r, 24) : 0;
    if (flags & DYLIB_USE_WEAK)
        link = MACHO_LINK_WEAK;
    else if (flags & (DYLIB_USE_REEXPORT | DYLIB_USE_UPWARD))
        link = flags & DYLIB_USE_REEXPORT ? MACHO_LINK_REEXPORT : MACHO_LINK_UPWARD;
    return (struct macho_dylib){command_text(r), field(r, 16), field(r, 20), link};
}

static void add_dylib(const struct reader *r, enum macho_link link)
{
    vec_push(r->arena, &r->macho->dylibs, dylib(r, link));
}

/* A library that also serves Mac Catalyst names both platforms. */
static void set_platform(const struct reader *r, uint32_t platform, unsigned versions)
{
    if (r->macho->platform == MACHO_MACOS)
        return;
    r->macho->platform = platform;
    r->macho->minimum_os = field(r, versions);
    r->macho->sdk = field(r, versions + 4);
}

static void read_table_command(const struct reader *r, uint32_t kind)
{
    struct macho *macho = r->macho;
    if (kind == LC_SYMTAB) {
        macho->symbols = table_at(r, 8, macho->wide ? 16 : 12);
        macho->strings = table_at(r, 16, 1);
    } else if (kind == LC_DYSYMTAB) {
        macho->first_defined = field(r, 16);
        macho->defined_count = field(r, 20);
        macho->contents_table = table_at(r, 32, 8);
    } else if (kind == LC_DYLD_INFO) {
        macho->has_dyld_info = macho->has_trie = true;
        macho->binds = table_at(r, 16, 1);
        macho->lazy_binds = table_at(r, 32, 1);
        macho->trie = table_at(r, 40, 1);
    } else if (kind == LC_DYLD_CHAINED_FIXUPS) {
        macho->has_chained_fixups = true;
        macho->chained_fixups = table_at(r, 8, 1);
    } else if (kind == LC_DYLD_EXPORTS_TRIE) {
        macho->has_trie = true;
        macho->trie = table_at(r, 8, 1);
    } else if (kind == LC_CODE_SIGNATURE) {
        macho->signature = table_at(r, 8, 1);
        macho->has_signature = macho->signature.len != 0;
    }
}

static void read_command(const struct reader *r)
{
    struct macho *macho = r->macho;
    uint32_t kind = field(r, 0) & ~LC_REQ_DYLD;
    switch (kind) {
    case LC_SEGMENT: table_at(r, 32, 1); break;
    case LC_SEGMENT_64: claim(macho, bytes_u64(r->command, 40), bytes_u64(r->command, 48)); break;
    case LC_ID_DYLIB: macho->id = dylib(r, MACHO_LINK_PLAIN); break;
    case LC_LOAD_DYLIB: add_dylib(r, MACHO_LINK_PLAIN); break;
    case LC_LOAD_WEAK_DYLIB: add_dylib(r, MACHO_LINK_WEAK); break;
    case LC_REEXPORT_DYLIB: add_dylib(r, MACHO_LINK_REEXPORT); break;
    case LC_LOAD_UPWARD_DYLIB: add_dylib(r, MACHO_LINK_UPWARD); break;
    case LC_LAZY_LOAD_DYLIB: add_dylib(r, MACHO_LINK_LAZY); break;
    case LC_RPATH: vec_push(r->arena, &macho->rpaths, command_text(r)); break;
    case LC_SUB_UMBRELLA:
    case LC_SUB_LIBRARY: vec_push(r->arena, &macho->umbrellas, command_text(r)); break;
    case LC_SUB_FRAMEWORK: macho->part_of = command_text(r); break;
    case LC_BUILD_VERSION: set_platform(r, field(r, 8), 12); break;
    case LC_VERSION_MIN_MACOSX: set_platform(r, MACHO_MACOS, 8); break;
    case LC_VERSION_MIN_IPHONEOS: set_platform(r, MACHO_IOS, 8); break;
    case LC_VERSION_MIN_TVOS: set_platform(r, MACHO_TVOS, 8); break;
    case LC_VERSION_MIN_WATCHOS: set_platform(r, MACHO_WATCHOS, 8); break;
    default: read_table_command(r, kind);
    }
}

static bool take_command(struct bytes *rest, struct bytes *command)
{
    uint32_t size = bytes_u32(*rest, 4);
    if (size < 8 || size > rest->len)
        return false;
    *command = bytes_slice(*rest, 0, size);
    *rest = bytes_from(*rest, size);
    return true;
}

static void read_commands(struct arena *arena, struct macho *macho, uint32_t count)
{
    struct reader r = {.arena = arena, .macho = macho};
    struct bytes rest = macho->commands;
    for (uint32_t i = 0; i < count && !macho->damage; i++) {
        if (take_command(&rest, &r.command))
            read_command(&r);
        else
            macho->damage = MACHO_BAD_COMMANDS;
    }
    macho->commands.len -= rest.len;
    if (!macho->damage && macho->full_size > macho->file.len)
        macho->damage = MACHO_CUT_SHORT;
}

static bool has_magic(struct bytes file)
{
    return bytes_u32(file, 0) == MAGIC_32 || bytes_u32(file, 0) == MAGIC_64;
}

static struct bytes in_own_order(struct bytes file)
{
    if (!has_magic(file))
        file.big_endian = !file.big_endian;
    return file;
}

static enum macho_damage read_header(struct macho *macho, struct bytes whole, const struct macho_slice *slice)
{
    struct bytes file = macho->file = in_own_order(bytes_slice(whole, slice->offset, slice->size));
    macho->cpu = slice->cpu;
    macho->subtype = slice->subtype;
    if (!bytes_hold(whole, slice->offset, slice->size))
        return MACHO_CUT_SHORT;
    if (!has_magic(file) || bytes_u32(file, 4) != slice->cpu)
        return MACHO_BAD_SLICE;
    macho->wide = bytes_u32(file, 0) == MAGIC_64;
    macho->type = bytes_u32(file, 12);
    macho->two_level = bytes_u32(file, 24) & MH_TWOLEVEL;
    macho->bind_now = bytes_u32(file, 24) & MH_BINDATLOAD;
    unsigned size = macho->wide ? 32 : 28;
    if (!bytes_hold(file, size, bytes_u32(file, 20)))
        return MACHO_HEADERS_CUT;
    if (bytes_u32(file, 16) > MACHO_COMMAND_LIMIT)
        return MACHO_PAST_LIMITS;
    macho->commands = bytes_slice(file, size, bytes_u32(file, 20));
    return MACHO_SOUND;
}

static enum macho_damage list_fat_slices(struct arena *arena, struct macho *macho, struct bytes file)
{
    unsigned width = bytes_u32(file, 0) == FAT_MAGIC_64 ? 8 : 4, size = width == 8 ? 32 : 20;
    uint32_t count = bytes_u32(file, 4);
    if (!count || count > SLICE_LIMIT)
        return MACHO_NOT_MACHO;
    macho->fat = true;
    if (!bytes_hold(file, 8, count * size))
        return MACHO_HEADERS_CUT;
    for (uint32_t i = 0; i < count; i++) {
        struct bytes entry = bytes_from(file, 8 + i * size);
        vec_push(arena, &macho->slices,
                 {bytes_u32(entry, 0), bytes_u32(entry, 4) & SUBTYPE_MASK, bytes_number(entry, 8, width),
                  bytes_number(entry, 8 + width, width)});
    }
    return MACHO_SOUND;
}

static enum macho_damage list_slices(struct arena *arena, struct macho *macho, struct bytes file)
{
    struct bytes fat = {file.ptr, file.len, true}, thin = in_own_order(file);
    if (file.len < SMALLEST_HEADER)
        return MACHO_TOO_SHORT;
    if (bytes_u32(fat, 0) == FAT_MAGIC_32 || bytes_u32(fat, 0) == FAT_MAGIC_64)
        return list_fat_slices(arena, macho, fat);
    if (!has_magic(thin))
        return MACHO_NOT_MACHO;
    vec_push(arena, &macho->slices, {bytes_u32(thin, 4), bytes_u32(thin, 8) & SUBTYPE_MASK, 0, file.len});
    return MACHO_SOUND;
}

static const char *variant_name(uint32_t cpu, uint32_t subtype)
{
    if (cpu == MACHO_X86_64 && subtype == SUBTYPE_X86_64H)
        return "x86_64h";
    return cpu == MACHO_ARM64 && subtype == SUBTYPE_ARM64E ? "arm64e" : NULL;
}

/* The plain slice is preferred, as not every process of the family can take a variant. */
static const struct macho_slice *choose_slice(const struct macho *macho, uint32_t cpu)
{
    const struct macho_slice *variant = NULL;
    vec_each (slice, macho->slices) {
        if (cpu == MACHO_ANY_CPU || (slice->cpu == cpu && !variant_name(cpu, slice->subtype)))
            return slice;
        if (slice->cpu == cpu)
            variant = slice;
    }
    return variant;
}

void macho_read(struct arena *arena, struct str file, uint32_t cpu, struct macho *macho)
{
    *macho = (struct macho){0};
    macho->damage = list_slices(arena, macho, bytes_of(file));
    if (macho->damage)
        return;
    const struct macho_slice *slice = choose_slice(macho, cpu);
    macho->damage = slice ? read_header(macho, bytes_of(file), slice) : MACHO_NO_SLICE;
    if (!macho->damage)
        read_commands(arena, macho, bytes_u32(macho->file, 16));
}

/* A name of the full 16 bytes has no NUL. */
static bool is_named(struct bytes header, unsigned offset, const char *name)
{
    struct str padded = bytes_str(bytes_slice(header, offset, 16));
    return str_is(str_cut(&padded, '\0'), name);
}

static struct bytes section_contents(const struct macho *macho, struct bytes header)
{
    uint8_t type = (uint8_t)bytes_u32(header, macho->wide ? 64 : 56);
    if (type == S_ZEROFILL || type == S_GB_ZEROFILL || type == S_THREAD_LOCAL_ZEROFILL)
        return (struct bytes){0};
    return macho->wide ? bytes_slice(macho->file, bytes_u32(header, 48), bytes_u64(header, 40))
                       : bytes_slice(macho->file, bytes_u32(header, 40), bytes_u32(header, 36));
}

struct bytes macho_section(const struct macho *macho, const char *segment, const char *name)
{
    unsigned size = macho->wide ? 80 : 68;
    for (struct bytes rest = macho->commands, command; take_command(&rest, &command);) {
        if (bytes_u32(command, 0) != (macho->wide ? LC_SEGMENT_64 : LC_SEGMENT))
            continue;
        struct bytes header = bytes_from(command, macho->wide ? 72 : 56);
        for (; header.len >= size; header = bytes_from(header, size))
            if (is_named(header, 0, name) && (!segment || is_named(header, 16, segment)))
                return section_contents(macho, header);
    }
    return (struct bytes){0};
}

const char *macho_cpu_name(struct arena *arena, uint32_t cpu, uint32_t subtype)
{
    if (variant_name(cpu, subtype))
        return variant_name(cpu, subtype);
    switch (cpu) {
    case MACHO_X86_64: return "x86_64";
    case MACHO_ARM64: return "arm64";
    case MACHO_I386: return "i386";
    case MACHO_ARM: return "arm";
    case MACHO_PPC: return "ppc";
    case MACHO_PPC64: return "ppc64";
    default: return text_format(arena, "processor type 0x%x", cpu);
    }
}

const char *macho_version(struct arena *arena, uint32_t packed)
{
    return text_format(arena, "%u.%u.%u", packed >> 16, packed >> 8 & 0xff, packed & 0xff);
}
