/* The import, delay import and export directories. */
#include "binary/pe.h"

enum { IMPORT_SIZE = 20, DELAY_IMPORT_SIZE = 32, EXPORT_HEADER_SIZE = 40 };

struct reader {
    struct arena *arena;
    struct pe *pe;
    uint32_t symbols;
};

static uint64_t table_entry(const struct pe *pe, struct bytes table, uint64_t index)
{
    return pe->wide ? bytes_u64(table, 8 * index) : bytes_u32(table, 4 * index);
}

static enum pe_damage add_import(struct reader *r, pe_import_list *list, uint32_t name, uint32_t table, uint64_t bias)
{
    struct str text = bytes_string(pe_at(r->pe, name - bias), 0);
    struct pe_import import = {.table = pe_at(r->pe, table - bias), .bias = bias};
    if (!text.len || !import.table.len)
        return PE_BAD_IMPORTS;
    while (r->symbols + import.count <= PE_SYMBOL_LIMIT && table_entry(r->pe, import.table, import.count))
        import.count++;
    r->symbols += import.count;
    if (r->symbols > PE_SYMBOL_LIMIT || text.len > PE_NAME_LIMIT || list->len == PE_IMPORT_LIMIT)
        return PE_PAST_LIMITS;
    import.name = text_copy(r->arena, text);
    vec_push(r->arena, list, import);
    return PE_SOUND;
}

/* The loader ignores the directory's size, and stops at an entry without a name or an address table. */
static enum pe_damage read_imports(struct reader *r)
{
    uint32_t address = pe_directory(r->pe, PE_IMPORTS).address;
    struct bytes entry = pe_at(r->pe, address);
    enum pe_damage damage = address && !entry.len ? PE_BAD_IMPORTS : PE_SOUND;
    for (; !damage && bytes_u32(entry, 12) && bytes_u32(entry, 16); entry = bytes_from(entry, IMPORT_SIZE)) {
        /* Some linkers leave out the lookup table. Until loading, the address table holds the same. */
        uint32_t table = bytes_u32(entry, 0) ? bytes_u32(entry, 0) : bytes_u32(entry, 16);
        damage = add_import(r, &r->pe->imports, bytes_u32(entry, 12), table, 0);
    }
    return damage;
}

/* The loader never reads these, so a bad one ends the list and the file stays sound. */
static void read_delay_imports(struct reader *r)
{
    struct bytes entry = pe_at(r->pe, pe_directory(r->pe, PE_DELAY_IMPORTS).address);
    for (; bytes_u32(entry, 4); entry = bytes_from(entry, DELAY_IMPORT_SIZE)) {
        /* Visual C++ 6 wrote absolute addresses, and left the first flag clear. */
        uint64_t bias = !(bytes_u32(entry, 0) & 1) && bytes_u32(entry, 4) >= r->pe->base ? r->pe->base : 0;
        if (add_import(r, &r->pe->delay_imports, bytes_u32(entry, 4), bytes_u32(entry, 16), bias))
            return;
    }
}

static enum pe_damage read_exports(struct arena *arena, struct pe *pe)
{
    uint32_t address = pe_directory(pe, PE_EXPORTS).address;
    struct bytes header = pe_at(pe, address);
    if (header.len < EXPORT_HEADER_SIZE)
        return address ? PE_BAD_EXPORTS : PE_SOUND;
    uint32_t count = bytes_u32(header, 20), name_count = bytes_u32(header, 24);
    struct str name = bytes_string(pe_at(pe, bytes_u32(header, 12)), 0);
    pe->export_name = name.len ? text_copy(arena, name) : NULL;
    pe->first_ordinal = bytes_u32(header, 16);
    pe->export_addresses = pe_at(pe, bytes_u32(header, 28));
    pe->export_names = pe_at(pe, bytes_u32(header, 32));
    pe->export_ordinals = pe_at(pe, bytes_u32(header, 36));
    if (pe->export_addresses.len / 4 < count || pe->export_names.len / 4 < name_count ||
        pe->export_ordinals.len / 2 < name_count)
        return PE_BAD_EXPORTS;
    pe->export_count = count;
    pe->export_name_count = name_count;
    return PE_SOUND;
}

void pe_read_symbols(struct arena *arena, struct pe *pe)
{
    struct reader r = {arena, pe, 0};
    pe->damage = read_imports(&r);
    if (pe->damage)
        return;
    read_delay_imports(&r);
    pe->damage = read_exports(arena, pe);
}

struct pe_symbol pe_imported(const struct pe *pe, const struct pe_import *import, uint32_t index)
{
    uint64_t entry = table_entry(pe, import->table, index);
    if (entry >> (pe->wide ? 63 : 31))
        return (struct pe_symbol){.by_ordinal = true, .ordinal = (uint16_t)entry};
    struct bytes record = pe_at(pe, entry - import->bias);
    return (struct pe_symbol){.name = bytes_string(record, 2), .hint = bytes_u16(record, 0)};
}

struct str pe_exported_name(const struct pe *pe, uint32_t index)
{
    return bytes_string(pe_at(pe, bytes_u32(pe->export_names, 4 * (uint64_t)index)), 0);
}

static struct pe_symbol forwarded_symbol(struct str text)
{
    if (!str_starts(text, "#"))
        return (struct pe_symbol){.name = text};
    struct pe_symbol symbol = {.by_ordinal = true};
    for (size_t i = 1; i < text.len && is_digit(text.ptr[i]); i++)
        symbol.ordinal = (uint16_t)(symbol.ordinal * 10 + text.ptr[i] - '0');
    return symbol;
}

/* The split is at the last dot: a module may be called mkl_rt.2.dll. */
static bool read_forwarder(struct str text, struct pe_export *export)
{
    size_t cut = text.len;
    while (cut && text.ptr[cut - 1] != '.')
        cut--;
    if (cut < 2)
        return false;
    export->forward_module = str_take(text, cut - 1);
    export->forward = forwarded_symbol(str_drop(text, cut));
    return true;
}

static bool export_at(const struct pe *pe, uint32_t index, struct pe_export *found)
{
    struct pe_directory directory = pe_directory(pe, PE_EXPORTS);
    struct pe_export export = {.ordinal = pe->first_ordinal + index,
                               .address = bytes_u32(pe->export_addresses, 4 * (uint64_t)index)};
    if (index >= pe->export_count || !export.address)
        return false;
    bool forwarded = export.address >= directory.address && export.address - directory.address < directory.size;
    if (forwarded && !read_forwarder(bytes_string(pe_at(pe, export.address), 0), &export))
        return false;
    if (found)
        *found = export;
    return true;
}

/* The loader tries the hint and then halves the table, so it too misses a name that is out of order. */
static bool find_name(const struct pe *pe, struct pe_symbol symbol, uint32_t *place)
{
    *place = symbol.hint;
    if (*place < pe->export_name_count && str_eq(pe_exported_name(pe, *place), symbol.name))
        return true;
    for (uint32_t low = 0, high = pe->export_name_count; low < high;) {
        *place = low + (high - low) / 2;
        struct str name = pe_exported_name(pe, *place);
        size_t shared = name.len < symbol.name.len ? name.len : symbol.name.len;
        int order = shared ? memcmp(name.ptr, symbol.name.ptr, shared) : 0;
        if (!order && name.len == symbol.name.len)
            return true;
        if (order ? order < 0 : name.len < symbol.name.len)
            low = *place + 1;
        else
            high = *place;
    }
    return false;
}

bool pe_find_export(const struct pe *pe, struct pe_symbol symbol, struct pe_export *found)
{
    uint32_t place;
    if (symbol.by_ordinal)
        return pe_exports_ordinal(pe, symbol.ordinal, found);
    return symbol.name.len && find_name(pe, symbol, &place) &&
           export_at(pe, bytes_u16(pe->export_ordinals, 2 * (uint64_t)place), found);
}

bool pe_exports(const struct pe *pe, const char *name, struct pe_export *found)
{
    return pe_find_export(pe, (struct pe_symbol){.name = str_of(name)}, found);
}

bool pe_exports_ordinal(const struct pe *pe, uint32_t ordinal, struct pe_export *found)
{
    return ordinal >= pe->first_ordinal && export_at(pe, ordinal - pe->first_ordinal, found);
}
