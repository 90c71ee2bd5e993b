/* Imports and exports in their three forms: the symbol table, dyld's opcodes (10.6 on) and chained fixups (12 on). */
#include "base/map.h"
#include "binary/macho.h"

enum {
    BIND_DONE,
    BIND_SET_ORDINAL,
    BIND_SET_ORDINAL_ULEB,
    BIND_SET_SPECIAL_ORDINAL,
    BIND_SET_SYMBOL,
    BIND_SET_TYPE,
    BIND_SET_ADDEND,
    BIND_SET_SEGMENT,
    BIND_ADD_ADDRESS,
    BIND_DO,
    BIND_DO_ADD,
    BIND_DO_ADD_SCALED,
    BIND_DO_TIMES,
    BIND_THREADED,
};
enum { BIND_WEAK_IMPORT = 1, EXPORT_WEAK = 4, EXPORT_REEXPORT = 8, EMPTY_EDGE_LIMIT = 128 };
enum { CHAINED_PLAIN = 1, CHAINED_ADDEND = 2, CHAINED_ADDEND_64 = 3 };
enum {
    N_EXT = 1,
    N_TYPE = 0xe,
    N_STAB = 0xe0,
    N_UNDF = 0,
    N_PBUD = 0xc,
    N_LAZY = 1,
    N_WEAK_REF = 0x40,
    N_WEAK_DEF = 0x80
};
/* Many entries can share one long name, so the work is bounded by the names' total length too. */
enum { NAME_BYTES_LIMIT = 128 << 20 };

struct stream {
    struct bytes rest;
    bool failed;
};

static void skip(struct stream *s, uint64_t count)
{
    s->failed |= count > s->rest.len;
    s->rest = bytes_from(s->rest, count);
}

static uint8_t take_byte(struct stream *s)
{
    uint8_t byte = bytes_u8(s->rest, 0);
    skip(s, 1);
    return byte;
}

static uint64_t take_uleb(struct stream *s)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = take_byte(s);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return value;
    }
    s->failed = true;
    return 0;
}

static struct str take_string(struct stream *s)
{
    struct str text = bytes_string(s->rest, 0);
    s->failed |= !text.ptr;
    skip(s, text.len + 1);
    return text;
}

static int32_t take_ordinal(struct stream *s)
{
    uint64_t ordinal = take_uleb(s);
    return ordinal > INT32_MAX ? INT32_MAX : (int32_t)ordinal;
}

struct collector {
    struct arena *arena;
    const struct macho *macho;
    struct macho_imports imports;
    struct map places; /* by name: the latest place in the list, plus one */
    uint64_t name_bytes;
};

static bool add_import(struct collector *c, struct macho_import import)
{
    if (!c->macho->two_level && import.library > 0)
        import.library = MACHO_FROM_ANY;
    c->name_bytes += import.name.len;
    if (!import.name.len || import.library < MACHO_FROM_WEAK_DEFINITION ||
        import.library > (int32_t)c->macho->dylibs.len || c->name_bytes > NAME_BYTES_LIMIT ||
        c->imports.list.len == MACHO_IMPORT_LIMIT)
        return false;
    void **place = map_at(c->arena, &c->places, import.name);
    struct macho_import *earlier = *place ? &c->imports.list.items[(uintptr_t)*place - 1] : NULL;
    if (earlier && earlier->library == import.library) {
        earlier->weak &= import.weak;
        earlier->lazy &= import.lazy;
    } else {
        vec_push(c->arena, &c->imports.list, import);
        *place = (void *)(uintptr_t)c->imports.list.len;
    }
    return true;
}

/* Where a symbol is bound does not matter here, so addresses and addends are passed over. */
static unsigned unused_operands(unsigned opcode, unsigned immediate)
{
    switch (opcode) {
    case BIND_SET_ADDEND:
    case BIND_SET_SEGMENT:
    case BIND_ADD_ADDRESS:
    case BIND_DO_ADD: return 1;
    case BIND_DO_TIMES: return 2;
    case BIND_THREADED: return immediate == 0;
    default: return 0;
    }
}

static bool read_opcodes(struct collector *c, struct bytes opcodes, bool lazy)
{
    struct stream s = {.rest = opcodes};
    struct macho_import import = {.lazy = lazy};
    bool added = false;
    while (s.rest.len && !s.failed) {
        uint8_t byte = take_byte(&s), opcode = byte >> 4, immediate = byte & 15;
        for (unsigned left = unused_operands(opcode, immediate); left; left--)
            take_uleb(&s);
        /* In the lazy table, DONE ends each entry. */
        if ((opcode == BIND_DONE && !lazy) || opcode > BIND_THREADED)
            return opcode == BIND_DONE;
        if (opcode == BIND_SET_ORDINAL || opcode == BIND_SET_ORDINAL_ULEB)
            import.library = opcode == BIND_SET_ORDINAL ? immediate : take_ordinal(&s);
        if (opcode == BIND_SET_SPECIAL_ORDINAL)
            import.library = immediate ? immediate - 16 : 0;
        if (opcode == BIND_SET_SYMBOL) {
            import.name = take_string(&s);
            import.weak = immediate & BIND_WEAK_IMPORT;
        }
        if (opcode >= BIND_SET_ORDINAL && opcode <= BIND_SET_SYMBOL)
            added = false;
        if (opcode >= BIND_DO && opcode <= BIND_DO_TIMES && !added && !(added = add_import(c, import)))
            return false;
    }
    return !s.failed;
}

/* The last 15 values of the field stand for the negative ordinals. */
static int32_t chained_ordinal(uint64_t entry, int32_t range)
{
    int32_t ordinal = (int32_t)(entry & (uint64_t)(range - 1));
    return ordinal > range - 16 ? ordinal - range : ordinal;
}

static bool read_chained_fixups(struct collector *c, struct bytes header)
{
    uint32_t count = bytes_u32(header, 16), format = bytes_u32(header, 20);
    struct bytes entries = bytes_from(header, bytes_u32(header, 8)),
                 strings = bytes_from(header, bytes_u32(header, 12));
    bool wide = format == CHAINED_ADDEND_64, compressed = bytes_u32(header, 24);
    uint64_t size = wide ? 16 : format == CHAINED_ADDEND ? 8 : 4;
    if (bytes_u32(header, 0) || format < CHAINED_PLAIN || format > CHAINED_ADDEND_64 || compressed)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t entry = bytes_number(entries, i * size, wide ? 8 : 4);
        struct macho_import import = {.name = bytes_string(strings, entry >> (wide ? 32 : 9)),
                                      .library = chained_ordinal(entry, wide ? 1 << 16 : 1 << 8),
                                      .weak = entry >> (wide ? 16 : 8) & 1};
        if (!bytes_hold(entries, i * size, size) || !add_import(c, import))
            return false;
    }
    return true;
}

static struct bytes symbol_entry(const struct macho *macho, uint64_t index)
{
    unsigned size = macho->wide ? 16 : 12;
    return bytes_slice(macho->symbols, index * size, size);
}

static bool is_import(const struct macho *macho, struct bytes entry)
{
    uint8_t type = bytes_u8(entry, 4);
    /* An undefined symbol with a value is a common block. */
    bool undefined = (type & N_TYPE) == N_UNDF && !bytes_number(entry, 8, macho->wide ? 8 : 4);
    return !(type & N_STAB) && (type & N_EXT) && (undefined || (type & N_TYPE) == N_PBUD);
}

static bool read_symbol_table(struct collector *c)
{
    struct bytes entry;
    for (uint64_t i = 0; (entry = symbol_entry(c->macho, i)).len; i++) {
        if (!is_import(c->macho, entry))
            continue;
        uint16_t description = bytes_u16(entry, 6);
        int32_t ordinal = description >> 8 >= 0xfe ? (description >> 8) - 256 : description >> 8;
        struct macho_import import = {.name = bytes_string(c->macho->strings, bytes_u32(entry, 0)),
                                      .library = c->macho->two_level ? ordinal : MACHO_FROM_ANY,
                                      .weak = description & N_WEAK_REF,
                                      .lazy = (description & 3) == N_LAZY};
        if (!add_import(c, import))
            return false;
    }
    return true;
}

/* The table of weak binds is left out: it only replaces bindings that have been made already. */
struct macho_imports macho_imports(struct arena *arena, const struct macho *macho)
{
    struct collector c = {.arena = arena, .macho = macho};
    bool complete;
    if (macho->has_chained_fixups)
        complete = read_chained_fixups(&c, macho->chained_fixups);
    else if (macho->has_dyld_info)
        complete = read_opcodes(&c, macho->binds, false) && read_opcodes(&c, macho->lazy_binds, true);
    else
        complete = read_symbol_table(&c);
    c.imports.incomplete = !complete;
    return c.imports;
}

/* Takes the first edge that `*name` begins with. */
static bool follow_edge(struct bytes trie, struct stream *node, struct str *name)
{
    for (unsigned edges = take_byte(node); edges && !node->failed; edges--) {
        struct str label = take_string(node);
        uint64_t child = take_uleb(node);
        if (str_eq(label, str_take(*name, label.len))) {
            *name = str_drop(*name, label.len);
            node->rest = bytes_from(trie, child);
            return !node->failed;
        }
    }
    return false;
}

/* Older linkers wrote edges with empty labels, so a step need not shorten the name. */
static bool find_terminal(struct bytes trie, struct stream *node, struct str name)
{
    for (size_t steps = name.len + EMPTY_EDGE_LIMIT; steps; steps--) {
        uint64_t size = take_uleb(node);
        if (size && !name.len)
            return true;
        skip(node, size);
        if (!follow_edge(trie, node, &name))
            return false;
    }
    return false;
}

static bool find_in_trie(struct bytes trie, struct str name, struct macho_export *found)
{
    struct stream node = {.rest = trie};
    if (!find_terminal(trie, &node, name))
        return false;
    uint64_t flags = take_uleb(&node);
    *found = (struct macho_export){.weak = flags & EXPORT_WEAK, .name = name};
    if (flags & EXPORT_REEXPORT) {
        found->library = take_ordinal(&node);
        struct str other = take_string(&node);
        found->name = other.len ? other : name;
    }
    return !node.failed;
}

/* The definitions are sorted by name, unless a table of contents gives that order. */
static bool find_in_symbol_table(const struct macho *macho, struct str name, struct macho_export *found)
{
    struct bytes contents = macho->contents_table;
    for (uint64_t low = 0, high = contents.len ? contents.len / 8 : macho->defined_count; low < high;) {
        uint64_t middle = (low + high) / 2;
        struct bytes entry =
            symbol_entry(macho, contents.len ? bytes_u32(contents, 8 * middle) : macho->first_defined + middle);
        struct str text = entry.len ? bytes_string(macho->strings, bytes_u32(entry, 0)) : (struct str){0};
        size_t shared = text.len < name.len ? text.len : name.len;
        int order = shared ? memcmp(text.ptr, name.ptr, shared) : 0;
        if (!order && text.len == name.len) {
            *found = (struct macho_export){.weak = bytes_u16(entry, 6) & N_WEAK_DEF, .name = name};
            return true;
        }
        if (order ? order < 0 : text.len < name.len)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

bool macho_exports(const struct macho *macho, struct str name, struct macho_export *found)
{
    struct macho_export unused;
    if (!found)
        found = &unused;
    if (!name.len)
        return false;
    if (!macho->has_trie)
        return find_in_symbol_table(macho, name, found);
    return find_in_trie(macho->trie, name, found) && found->library <= (int32_t)macho->dylibs.len;
}
