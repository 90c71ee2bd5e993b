#include "binary/elf_symbols.h"

enum {
    STB_GLOBAL = 1,
    STB_WEAK = 2,
    STB_GNU_UNIQUE = 10,
    STT_TLS = 6,
    STV_INTERNAL = 1,
    STV_HIDDEN = 2,
    SHN_ABS = 0xfff1
};
/* NOTYPE, OBJECT, FUNC, COMMON, TLS and IFUNC. */
enum { BINDABLE_TYPES = 1 << 0 | 1 << 1 | 1 << 2 | 1 << 5 | 1 << STT_TLS | 1 << 10 };
/* Linkers aim at a handful of symbols in a chain. One this long is damage, and may never end. */
enum { CHAIN_LIMIT = 4096 };

/* The GNU hash, four letters at a time: C++ names run to hundreds, and each step waits for the one before. */
struct elf_key elf_key(struct str name)
{
    const unsigned char *p = (const unsigned char *)name.ptr;
    uint32_t hash = 5381;
    size_t i = 0;
    for (; i + 4 <= name.len; i += 4)
        hash = hash * (33 * 33 * 33 * 33) + (p[i] * 33u * 33 * 33 + p[i + 1] * 33u * 33 + p[i + 2] * 33u + p[i + 3]);
    for (; i < name.len; i++)
        hash = hash * 33 + (unsigned char)name.ptr[i];
    return (struct elf_key){name, hash};
}

static uint32_t sysv_hash(struct str name)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < name.len; i++) {
        hash = (hash << 4) + (unsigned char)name.ptr[i];
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    return hash;
}

static uint64_t entry_size(const struct elf *elf)
{
    return elf->wide ? 24 : 16;
}

bool elf_symbol_undefined(const struct elf *elf, uint32_t index)
{
    return !bytes_u16(elf->symbols, index * entry_size(elf) + (elf->wide ? 6 : 14));
}

void elf_prefetch_name(const struct elf *elf, uint32_t index)
{
    __builtin_prefetch(bytes_slice(elf->strings, bytes_u32(elf->symbols, index * entry_size(elf)), 1).ptr);
}

struct elf_symbol elf_symbol(const struct elf *elf, uint32_t index)
{
    struct bytes entry = bytes_slice(elf->symbols, index * entry_size(elf), entry_size(elf));
    unsigned at = elf->wide ? 4 : 12, binding = bytes_u8(entry, at) >> 4, type = bytes_u8(entry, at) & 15;
    unsigned visibility = bytes_u8(entry, at + 1) & 3, section = bytes_u16(entry, at + 2);
    uint16_t version = bytes_u16(elf->symbol_versions, 2 * (uint64_t)index);
    struct elf_symbol symbol = {
        .index = index,
        .name = bytes_string(elf->strings, bytes_u32(entry, 0)),
        .value = elf_word(elf, entry, 1),
        .undefined = !section,
        .weak = binding == STB_WEAK,
        .version_index = version & 0x7fff,
        .version_hidden = version & 0x8000,
    };
    symbol.exported = section && (symbol.value || section == SHN_ABS || type == STT_TLS) &&
                      (BINDABLE_TYPES >> type & 1) &&
                      (binding == STB_GLOBAL || binding == STB_WEAK || binding == STB_GNU_UNIQUE) &&
                      visibility != STV_HIDDEN && visibility != STV_INTERNAL;
    if (symbol.version_index < elf->version_slot_count && elf->version_slots[symbol.version_index])
        symbol.version = &elf->versions.items[elf->version_slots[symbol.version_index] - 1];
    return symbol;
}

/* A GNU hash table: four counts, a Bloom filter, the buckets, and a hash for each symbol from the first hashed one on.
 */
static uint64_t gnu_buckets(const struct elf *elf)
{
    return 16 + (uint64_t)bytes_u32(elf->gnu_hash, 8) * (elf->wide ? 8 : 4);
}

static uint32_t gnu_chain(const struct elf *elf, uint32_t index)
{
    uint64_t at = gnu_buckets(elf) + 4 * ((uint64_t)bytes_u32(elf->gnu_hash, 0) + index - bytes_u32(elf->gnu_hash, 4));
    return bytes_hold(elf->gnu_hash, at, 4) ? bytes_u32(elf->gnu_hash, at) : 1;
}

static uint32_t gnu_first(const struct elf *elf, uint32_t hash)
{
    struct bytes table = elf->gnu_hash;
    uint32_t buckets = bytes_u32(table, 0), shift = elf->wide ? 6 : 5, bit = (1u << shift) - 1;
    uint64_t word = elf_word(elf, table, (elf->wide ? 2 : 4) + (uint64_t)(hash >> shift & (bytes_u32(table, 8) - 1)));
    if (!buckets || !(word >> (hash & bit) & word >> (hash >> (bytes_u32(table, 12) & 31) & bit) & 1))
        return 0;
    return bytes_u32(table, gnu_buckets(elf) + 4 * (uint64_t)(hash % buckets));
}

static uint32_t sysv_first(const struct elf *elf, struct str name)
{
    uint32_t buckets = bytes_u32(elf->sysv_hash, 0);
    return buckets ? bytes_u32(elf->sysv_hash, 8 + 4 * (uint64_t)(sysv_hash(name) % buckets)) : 0;
}

bool elf_next_export(const struct elf *elf, const struct elf_key *key, struct elf_cursor *cursor,
                     struct elf_symbol *symbol)
{
    if (!cursor->started)
        cursor->next = elf->gnu_hash.len ? gnu_first(elf, key->gnu_hash) : sysv_first(elf, key->name);
    cursor->started = true;
    while (cursor->next && cursor->steps++ < CHAIN_LIMIT) {
        uint32_t index = cursor->next;
        if (elf->gnu_hash.len) {
            uint32_t hash = gnu_chain(elf, index);
            cursor->next = hash & 1 ? 0 : index + 1;
            if ((hash ^ key->gnu_hash) >> 1)
                continue;
        } else {
            cursor->next = bytes_u32(elf->sysv_hash, 8 + 4 * ((uint64_t)bytes_u32(elf->sysv_hash, 0) + index));
        }
        *symbol = elf_symbol(elf, index);
        if (symbol->exported && str_eq(symbol->name, key->name))
            return true;
    }
    return false;
}

bool elf_exports(const struct elf *elf, const char *name, struct elf_symbol *symbol)
{
    struct elf_key key = elf_key(str_of(name));
    struct elf_cursor cursor = {0};
    struct elf_symbol unused;
    return elf_next_export(elf, &key, &cursor, symbol ? symbol : &unused);
}

bool elf_defines_version(const struct elf *elf, const char *name)
{
    vec_each (version, elf->versions)
        if (!version->file && text_eq(version->name, name))
            return true;
    return false;
}

static uint32_t within_table(const struct elf *elf, uint64_t count)
{
    uint64_t room = elf->symbols.len / entry_size(elf);
    return (uint32_t)(count < room ? count : room);
}

/* With nothing to hash, a linker leaves the table's counts arbitrary; then only the relocations tell. */
static uint32_t count_by_relocations(const struct elf *elf)
{
    uint64_t highest = 0;
    for (uint64_t i = 0, count = elf_relocation_count(elf); i < count; i++) {
        uint32_t symbol = elf_relocation(elf, i).symbol;
        highest = symbol > highest ? symbol : highest;
    }
    return within_table(elf, highest + 1);
}

uint32_t elf_symbol_count(const struct elf *elf)
{
    if (!elf->gnu_hash.len)
        return elf->sysv_hash.len ? within_table(elf, bytes_u32(elf->sysv_hash, 4)) : count_by_relocations(elf);
    struct bytes buckets = bytes_slice(elf->gnu_hash, gnu_buckets(elf), 4 * (uint64_t)bytes_u32(elf->gnu_hash, 0));
    uint32_t last = 0;
    for (uint64_t at = buckets.len; at >= 4 && !last; at -= 4)
        last = bytes_u32(buckets, at - 4);
    if (!last)
        return count_by_relocations(elf);
    for (unsigned steps = 0; steps < CHAIN_LIMIT && !(gnu_chain(elf, last) & 1); steps++)
        last++;
    return within_table(elf, last + (uint64_t)1);
}

uint32_t elf_import_bound(const struct elf *elf)
{
    /* A program also hashes the undefined functions whose address it takes. */
    uint32_t first_hashed = bytes_u32(elf->gnu_hash, 4);
    return first_hashed > 1 && elf->type == ELF_SHARED && !elf->pie ? within_table(elf, first_hashed)
                                                                    : elf_symbol_count(elf);
}

bool elf_imports_like(const struct elf *elf, const char *prefix)
{
    struct str wanted = str_of(prefix);
    for (uint32_t i = 1, bound = elf_import_bound(elf); i < bound; i++) {
        struct bytes name = bytes_slice(elf->strings, bytes_u32(elf->symbols, i * entry_size(elf)), wanted.len);
        if (str_eq(bytes_str(name), wanted) && elf_symbol_undefined(elf, i))
            return true;
    }
    return false;
}
