/* The dynamic section: what a file needs, where it says to look, and its symbol versions. */
#include "binary/elf.h"

enum {
    DT_NEEDED = 1,
    DT_PLTRELSZ = 2,
    DT_HASH = 4,
    DT_STRTAB = 5,
    DT_SYMTAB = 6,
    DT_RELA = 7,
    DT_RELASZ = 8,
    DT_SONAME = 14,
    DT_RPATH = 15,
    DT_REL = 17,
    DT_RELSZ = 18,
    DT_PLTREL = 20,
    DT_JMPREL = 23,
    DT_BIND_NOW = 24,
    DT_RUNPATH = 29,
    DT_FLAGS = 30,
    DT_GNU_HASH = 0x6ffffef5,
    DT_VERSYM = 0x6ffffff0,
    DT_RELACOUNT = 0x6ffffff9,
    DT_RELCOUNT = 0x6ffffffa,
    DT_FLAGS_1 = 0x6ffffffb,
    DT_VERDEF = 0x6ffffffc,
    DT_VERNEED = 0x6ffffffe,
    DT_AUXILIARY = 0x7ffffffd,
    DT_FILTER = 0x7fffffff,
};
enum {
    DF_BIND_NOW = 8,
    DF_STATIC_TLS = 0x10,
    DF_1_NOW = 1,
    DF_1_NOOPEN = 0x40,
    DF_1_NODEFLIB = 0x800,
    DF_1_PIE = 0x8000000
};
enum { VER_FLG_BASE = 1, VER_FLG_WEAK = 2, ENTRY_LIMIT = 2 * ELF_NEED_LIMIT, NAME_LIMIT = 4096 };

struct reader {
    struct arena *arena;
    struct elf *elf;
    struct bytes entries;
    uint64_t count;
};

/* As in the loader, the last entry with a tag counts. */
static bool find_tag(const struct reader *r, uint64_t tag, uint64_t *value)
{
    for (uint64_t i = r->count; i--;) {
        if (elf_word(r->elf, r->entries, 2 * i) == tag) {
            *value = elf_word(r->elf, r->entries, 2 * i + 1);
            return true;
        }
    }
    return false;
}

static uint64_t number(const struct reader *r, uint64_t tag)
{
    uint64_t value = 0;
    find_tag(r, tag, &value);
    return value;
}

static struct bytes contents(const struct reader *r, uint64_t tag)
{
    uint64_t address;
    if (!find_tag(r, tag, &address))
        return (struct bytes){0};
    struct bytes found = elf_at(r->elf, address);
    if (!found.len && tag != DT_RELA && tag != DT_REL && tag != DT_JMPREL)
        r->elf->damage = ELF_BAD_DYNAMIC;
    return found;
}

static const char *string_at(const struct reader *r, uint64_t offset)
{
    struct str string = bytes_string(r->elf->strings, offset);
    if (!string.ptr)
        r->elf->damage = ELF_BAD_DYNAMIC;
    return text_copy(r->arena, string);
}

/* Thousands of entries can point at one long string. */
static const char *name_at(const struct reader *r, uint64_t offset)
{
    const char *name = string_at(r, offset);
    if (strlen(name) > NAME_LIMIT)
        r->elf->damage = ELF_PAST_LIMITS;
    return name;
}

static const char *string(const struct reader *r, uint64_t tag)
{
    uint64_t offset;
    return find_tag(r, tag, &offset) ? string_at(r, offset) : NULL;
}

static void read_needs(const struct reader *r)
{
    struct elf *elf = r->elf;
    for (uint64_t i = 0; i < r->count && !elf->damage; i++) {
        uint64_t tag = elf_word(elf, r->entries, 2 * i);
        if (tag != DT_NEEDED && tag != DT_FILTER && tag != DT_AUXILIARY)
            continue;
        enum elf_need_kind kind = tag == DT_NEEDED ? NEED_PLAIN : tag == DT_FILTER ? NEED_FILTER : NEED_AUXILIARY;
        vec_push(r->arena, &elf->needs, {name_at(r, elf_word(elf, r->entries, 2 * i + 1)), kind});
        if (elf->needs.len > ELF_NEED_LIMIT)
            elf->damage = ELF_PAST_LIMITS;
    }
}

static void add_version(const struct reader *r, struct elf_version version)
{
    vec_push(r->arena, &r->elf->versions, version);
    if (r->elf->versions.len > ELF_VERSION_LIMIT)
        r->elf->damage = ELF_PAST_LIMITS;
}

/* Records are chained by a distance, which is zero in the last. */
static struct bytes next_record(const struct reader *r, struct bytes record, unsigned field)
{
    uint32_t distance = bytes_u32(record, field);
    return distance && !r->elf->damage ? bytes_from(record, distance) : (struct bytes){0};
}

static void read_versions(const struct reader *r)
{
    struct elf *elf = r->elf;
    for (struct bytes need = contents(r, DT_VERNEED); need.len; need = next_record(r, need, 12)) {
        const char *file = name_at(r, bytes_u32(need, 4));
        struct bytes item = bytes_from(need, bytes_u32(need, 8));
        if (bytes_u16(need, 0) != 1 || !item.len)
            elf->damage = ELF_BAD_DYNAMIC;
        for (; item.len; item = next_record(r, item, 12))
            add_version(r, (struct elf_version){.name = name_at(r, bytes_u32(item, 8)),
                                                .file = file,
                                                .index = bytes_u16(item, 6) & 0x7fff,
                                                .hidden = bytes_u16(item, 6) & 0x8000,
                                                .weak = bytes_u16(item, 4) & VER_FLG_WEAK});
    }
    for (struct bytes item = contents(r, DT_VERDEF); item.len; item = next_record(r, item, 16)) {
        elf->defines_versions = true;
        add_version(r, (struct elf_version){.name = name_at(r, bytes_u32(item, bytes_u32(item, 12))),
                                            .index = bytes_u16(item, 4) & 0x7fff,
                                            .base = bytes_u16(item, 2) & VER_FLG_BASE});
    }
    vec_each (version, elf->versions)
        if (version->index >= elf->version_slot_count)
            elf->version_slot_count = version->index + 1u;
    elf->version_slots = arena_array(r->arena, uint16_t, elf->version_slot_count);
    for (size_t i = 0; i < elf->versions.len; i++)
        if (!elf->versions.items[i].base)
            elf->version_slots[elf->versions.items[i].index] = (uint16_t)(i + 1);
}

static void read_relocations(const struct reader *r)
{
    struct elf *elf = r->elf;
    bool addends = number(r, DT_RELASZ) || number(r, DT_PLTREL) == DT_RELA;
    elf->relocation_size = (addends ? 3 : 2) * (elf->wide ? 8 : 4);
    elf->all_relocations =
        bytes_slice(contents(r, addends ? DT_RELA : DT_REL), 0, number(r, addends ? DT_RELASZ : DT_RELSZ));
    elf->relocations =
        bytes_from(elf->all_relocations, number(r, addends ? DT_RELACOUNT : DT_RELCOUNT) * elf->relocation_size);
    elf->call_relocations = bytes_slice(contents(r, DT_JMPREL), 0, number(r, DT_PLTRELSZ));
}

static void read_flags(const struct reader *r)
{
    uint64_t flags = number(r, DT_FLAGS), more = number(r, DT_FLAGS_1), unused;
    r->elf->bind_now = (flags & DF_BIND_NOW) || (more & DF_1_NOW) || find_tag(r, DT_BIND_NOW, &unused);
    r->elf->static_tls = flags & DF_STATIC_TLS;
    r->elf->no_open = more & DF_1_NOOPEN;
    r->elf->no_default_libraries = more & DF_1_NODEFLIB;
    r->elf->pie = more & DF_1_PIE;
}

void elf_read_dynamic(struct arena *arena, struct elf *elf, struct bytes entries)
{
    struct reader r = {arena, elf, entries, 0};
    while (r.count <= ENTRY_LIMIT && elf_word(elf, entries, 2 * r.count))
        r.count++;
    elf->strings = contents(&r, DT_STRTAB);
    elf->symbols = contents(&r, DT_SYMTAB);
    if (r.count > ENTRY_LIMIT || !elf->strings.len || !elf->symbols.len) {
        elf->damage = r.count > ENTRY_LIMIT ? ELF_PAST_LIMITS : ELF_BAD_DYNAMIC;
        return;
    }
    elf->symbol_versions = contents(&r, DT_VERSYM);
    elf->gnu_hash = contents(&r, DT_GNU_HASH);
    elf->sysv_hash = contents(&r, DT_HASH);
    elf->soname = string(&r, DT_SONAME);
    elf->runpath = string(&r, DT_RUNPATH);
    elf->rpath = elf->runpath ? NULL : string(&r, DT_RPATH);
    read_flags(&r);
    read_needs(&r);
    read_versions(&r);
    read_relocations(&r);
}
