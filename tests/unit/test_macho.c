/* The Mach-O reader, on libraries built in memory and on damaged copies of them. */
#undef NDEBUG
#include "binary/macho.h"

#include <assert.h>

/* Offsets in the file. */
enum { BINDS = 0x300, LAZY = 0x340, TRIE = 0x360, FIXUPS = 0x3a0, SYMBOLS = 0x420, STRINGS = 0x480, SIZE = 0x500 };

enum encoding { SYMBOL_TABLE, OPCODES, CHAINED };

struct sample {
    bool wide, big_endian;
    unsigned end, commands;
    char bytes[SIZE];
};

#define WORDS(...) (const uint32_t[]){__VA_ARGS__}, countof(((const uint32_t[]){__VA_ARGS__}))
#define PUT_BYTES(s, offset, literal) memcpy((s)->bytes + (offset), literal, sizeof(literal))

static void put(struct sample *s, unsigned offset, unsigned size, uint64_t value)
{
    for (unsigned i = 0; i < size; i++)
        s->bytes[offset + (s->big_endian ? size - 1 - i : i)] = (char)(value >> 8 * i);
}

static void put_words(struct sample *s, unsigned offset, const uint32_t *words, size_t count)
{
    for (unsigned i = 0; i < count; i++)
        put(s, offset + 4 * i, 4, words[i]);
}

static unsigned header_size(const struct sample *s)
{
    return s->wide ? 32 : 28;
}

static unsigned begin_command(struct sample *s, uint32_t kind, unsigned size)
{
    unsigned start = s->end;
    s->end += size;
    put_words(s, start, WORDS(kind, size));
    put_words(s, 16, WORDS(++s->commands, s->end - header_size(s)));
    return start;
}

static void add_command(struct sample *s, uint32_t kind, const char *text, const uint32_t *words, size_t count)
{
    unsigned fixed = 8 + 4 * (unsigned)count,
             start = begin_command(s, kind, (fixed + (unsigned)strlen(text) + 8) & ~7u);
    put_words(s, start + 8, words, count);
    strcpy(s->bytes + start + fixed, text);
}

static void add_segment(struct sample *s)
{
    unsigned width = s->wide ? 8 : 4, start = begin_command(s, s->wide ? 0x19 : 0x1, s->wide ? 152 : 124);
    unsigned section = start + 40 + 4 * width;
    put(s, start + 24 + 3 * width, width, SIZE);
    put(s, section - 8, 4, 1);
    memcpy(s->bytes + section, "__sixteen_letter__TEXT", 22);
    put(s, section + 32 + width, width, 7);
    put(s, section + 32 + 2 * width, 4, STRINGS);
}

static void add_symbol_table(struct sample *s)
{
    static const struct {
        uint8_t name, type;
        uint16_t description;
    } symbols[] = {{1, 0xf, 0}, {4, 0xf, 0x80}, {8, 1, 0x100}, {14, 1, 0x240}, {21, 1, 0xfe01}};
    PUT_BYTES(s, STRINGS, "\0_a\0_ab\0_data\0_maybe\0_call");
    for (unsigned i = 0; i < countof(symbols); i++) {
        unsigned entry = SYMBOLS + i * (s->wide ? 16 : 12);
        put(s, entry, 4, symbols[i].name);
        put(s, entry + 4, 1, symbols[i].type);
        put(s, entry + 6, 2, symbols[i].description);
    }
    add_command(s, 0x2, "", WORDS(SYMBOLS, countof(symbols), STRINGS, 32));
    add_command(s, 0xb, "", WORDS(0, 0, 0, 2, 2, 3, 0, 0));
}

/* The trie holds _a, a weak _ab, and _r, which is library 3's _other. */
static void add_dyld_tables(struct sample *s, enum encoding encoding)
{
    PUT_BYTES(s, BINDS, "\x11\x40_data\0\x51\x71\x80\x01\x90\xc0\x02\x08\x20\x02\x41_maybe\0\xb1\x11\x40_data\0\x90");
    PUT_BYTES(s, LAZY, "\x71\x08\x11\x40_data\0\x90\0\x71\x10\x3e\x40_call\0\x90");
    PUT_BYTES(s, TRIE,
              "\0\2_a\0\x0a_r\0\x15"
              "\2\0\1\1b\0\x11"
              "\2\4\1\0"
              "\x09\x08\3_other\0");
    put_words(s, FIXUPS, WORDS(0, 0, 32, STRINGS - FIXUPS, 3, 1, 0, 0, 8 << 9 | 1, 14 << 9 | 0x102, 21 << 9 | 0xfe));
    if (encoding == OPCODES)
        add_command(s, 0x80000022, "", WORDS(0, 0, BINDS, LAZY - BINDS, 0, 0, LAZY, TRIE - LAZY, TRIE, FIXUPS - TRIE));
    if (encoding == CHAINED) {
        add_command(s, 0x80000034, "", WORDS(FIXUPS, SIZE - FIXUPS));
        add_command(s, 0x80000033, "", WORDS(TRIE, FIXUPS - TRIE));
    }
}

static struct sample sample(uint32_t cpu, enum encoding encoding)
{
    struct sample s = {.wide = cpu >> 24, .big_endian = (cpu & 0xff) == MACHO_PPC};
    s.end = header_size(&s);
    put_words(&s, 0, WORDS(0xfeedface + s.wide, cpu, 0, MACHO_DYLIB, 0, 0, 0x80));
    add_command(&s, 0xd, "@rpath/libs.dylib", WORDS(24, 0, 0x20304, 0x10000));
    add_command(&s, 0xc, "/usr/lib/libSystem.B.dylib", WORDS(24, 0, 0x50000, 0x30000));
    add_command(&s, 0x80000018, "weak", WORDS(24, 0, 0, 0));
    add_command(&s, 0x8000001f, "inner", WORDS(24, 0, 0, 0));
    add_command(&s, 0x80000023, "up", WORDS(24, 0, 0, 0));
    add_command(&s, 0xc, "flagged", WORDS(28, 0x1a741800, 0, 0, 1));
    add_command(&s, 0x8000001c, "@loader_path", WORDS(12));
    add_command(&s, 0x32, "", WORDS(MACHO_MACOS, 0xb0000, 0xe0500, 0));
    if (cpu == MACHO_ARM64)
        add_command(&s, 0x1d, "", WORDS(SIZE - 16, 16));
    add_segment(&s);
    add_symbol_table(&s);
    add_dyld_tables(&s, encoding);
    assert(s.end <= BINDS);
    return s;
}

static struct macho read_cut(struct arena *arena, const char *bytes, size_t size, uint32_t cpu)
{
    struct macho macho;
    macho_read(arena, (struct str){text_copy(arena, (struct str){bytes, size}), size}, cpu, &macho);
    return macho;
}

static struct macho read_changed(struct arena *arena, struct sample s, unsigned offset, unsigned size, uint64_t value)
{
    put(&s, offset, size, value);
    return read_cut(arena, s.bytes, SIZE, MACHO_ANY_CPU);
}

static void check_commands(struct arena *arena, const struct macho *m)
{
    static const enum macho_link links[] = {MACHO_LINK_PLAIN, MACHO_LINK_WEAK, MACHO_LINK_REEXPORT, MACHO_LINK_UPWARD,
                                            MACHO_LINK_WEAK};
    assert(!m->damage && m->type == MACHO_DYLIB && m->two_level && m->has_signature == (m->cpu == MACHO_ARM64));
    assert(text_eq(m->id.name, "@rpath/libs.dylib") && text_eq(macho_version(arena, m->id.current_version), "2.3.4"));
    assert(m->dylibs.len == countof(links) && m->dylibs.items[0].compatibility_version == 0x30000);
    for (size_t i = 0; i < countof(links); i++)
        assert(m->dylibs.items[i].link == links[i]);
    assert(m->rpaths.len == 1 && text_eq(m->rpaths.items[0], "@loader_path"));
    assert(m->platform == MACHO_MACOS && m->minimum_os == 0xb0000 && m->sdk == 0xe0500);
    assert(macho_section(m, "__TEXT", "__sixteen_letter").len == 7 && macho_section(m, NULL, "__sixteen_letter").len);
    assert(!macho_section(m, "__DATA", "__sixteen_letter").len);
}

static bool is_import(struct macho_import import, const char *name, int32_t library, bool weak, bool lazy)
{
    return str_is(import.name, name) && import.library == library && import.weak == weak && import.lazy == lazy;
}

static void check_symbols(struct arena *arena, const struct macho *m, enum encoding encoding)
{
    struct macho_imports imports = macho_imports(arena, m);
    struct macho_export found;
    assert(!imports.incomplete && imports.list.len == 3);
    assert(is_import(imports.list.items[0], "_data", 1, false, false));
    assert(is_import(imports.list.items[1], "_maybe", 2, true, false));
    assert(is_import(imports.list.items[2], "_call", MACHO_FROM_ANY, false, encoding != CHAINED));
    assert(macho_exports(m, str_of("_a"), &found) && !found.weak && !found.library);
    assert(macho_exports(m, str_of("_ab"), &found) && found.weak);
    assert(!macho_exports(m, str_of("_"), NULL) && !macho_exports(m, str_of("_abc"), NULL));
    assert(!macho_exports(m, str_of("_data"), NULL));
    if (encoding != SYMBOL_TABLE)
        assert(macho_exports(m, str_of("_r"), &found) && found.library == 3 && str_is(found.name, "_other"));
}

static void test_damage(struct arena *arena, struct sample s)
{
    assert(read_cut(arena, s.bytes, 27, 0).damage == MACHO_TOO_SHORT);
    assert(read_cut(arena, s.bytes, 100, 0).damage == MACHO_HEADERS_CUT);
    assert(read_cut(arena, s.bytes, SIZE - 1, 0).damage == MACHO_CUT_SHORT);
    assert(read_cut(arena, s.bytes, SIZE, MACHO_ARM).damage == MACHO_NO_SLICE);
    assert(read_changed(arena, s, 0, 4, 0x7f454c46).damage == MACHO_NOT_MACHO);
    assert(read_changed(arena, s, 16, 4, UINT32_MAX).damage == MACHO_PAST_LIMITS);
    assert(read_changed(arena, s, 16, 4, s.commands + 1).damage == MACHO_BAD_COMMANDS);
    assert(read_changed(arena, s, header_size(&s) + 4, 4, 0).damage == MACHO_BAD_COMMANDS);
    assert(read_changed(arena, s, header_size(&s) + 8, 4, 999).damage == MACHO_BAD_COMMANDS);
    for (unsigned offset = 0; offset < SIZE; offset++) {
        struct macho m = read_changed(arena, s, offset, 1, 0xff);
        struct macho_imports imports = macho_imports(arena, &m);
        vec_each (import, imports.list)
            assert(import->library <= (int32_t)m.dylibs.len);
        macho_exports(&m, str_of("_ab"), NULL);
        macho_section(&m, NULL, "__absent");
        assert(read_cut(arena, s.bytes, offset, 0).damage);
    }
}

static void test_thin(struct arena *arena, uint32_t cpu, enum encoding encoding)
{
    struct sample s = sample(cpu, encoding);
    struct macho m = read_cut(arena, s.bytes, SIZE, cpu);
    assert(!m.fat && m.slices.len == 1 && m.cpu == cpu && m.wide == s.wide);
    check_commands(arena, &m);
    check_symbols(arena, &m, encoding);
    m = read_changed(arena, s, 24, 4, 0);
    assert(!m.two_level && macho_imports(arena, &m).list.items[0].library == MACHO_FROM_ANY);
    test_damage(arena, s);
}

static void test_damaged_tables(struct arena *arena)
{
    struct macho m = read_changed(arena, sample(MACHO_ARM64, OPCODES), BINDS, 1, 0x1f); /* no such library */
    assert(!m.damage && macho_imports(arena, &m).incomplete);
    m = read_changed(arena, sample(MACHO_ARM64, CHAINED), FIXUPS + 16, 4, UINT32_MAX);
    assert(macho_imports(arena, &m).incomplete);
    m = read_changed(arena, sample(MACHO_ARM64, CHAINED), TRIE + 2, 2, 0); /* an empty edge back to the root */
    assert(!macho_exports(&m, str_of("_a"), NULL));
}

static void test_empty_edge(struct arena *arena)
{
    struct sample s = sample(MACHO_I386, OPCODES);
    PUT_BYTES(&s, TRIE,
              "\0\1_f\0\6"
              "\0\2ill\0\x0f\0\x0f"
              "\2\0\1");
    struct macho m = read_cut(arena, s.bytes, SIZE, MACHO_I386);
    assert(macho_exports(&m, str_of("_f"), NULL) && macho_exports(&m, str_of("_fill"), NULL));
    assert(!macho_exports(&m, str_of("_fi"), NULL));
}

static void test_fat(struct arena *arena)
{
    struct sample head = {.big_endian = true};
    char file[3 * SIZE];
    put_words(&head, 0,
              WORDS(0xcafebabe, 3, MACHO_PPC, 0, SIZE, SIZE, 0, MACHO_X86_64, 8, 0, SIZE, 0, MACHO_X86_64, 0x80000003,
                    2 * SIZE, SIZE, 0));
    struct sample ppc = sample(MACHO_PPC, SYMBOL_TABLE), intel = sample(MACHO_X86_64, OPCODES);
    memcpy(file, head.bytes, SIZE);
    memcpy(file + SIZE, ppc.bytes, SIZE);
    memcpy(file + 2 * SIZE, intel.bytes, SIZE);
    struct macho m = read_cut(arena, file, sizeof file, MACHO_X86_64);
    assert(m.fat && text_eq(macho_cpu_name(arena, m.cpu, m.subtype), "x86_64"));
    check_symbols(arena, &m, OPCODES);
    m = read_cut(arena, file, sizeof file, MACHO_ANY_CPU);
    assert(text_eq(macho_cpu_name(arena, m.cpu, m.subtype), "ppc"));
    check_symbols(arena, &m, SYMBOL_TABLE);
    m = read_cut(arena, file, sizeof file, MACHO_ARM64);
    assert(m.damage == MACHO_NO_SLICE && m.slices.len == 3);
    assert(read_cut(arena, file, sizeof file - 1, MACHO_X86_64).damage == MACHO_CUT_SHORT);
    assert(read_changed(arena, head, 4, 4, 52).damage == MACHO_NOT_MACHO); /* a Java class */
    assert(read_changed(arena, head, 16, 4, 0).damage == MACHO_BAD_SLICE);

    put_words(&head, 0, WORDS(0xcafebabf, 1, MACHO_PPC, 0, 0, SIZE, 0, SIZE, 0, 0));
    memcpy(file, head.bytes, SIZE);
    m = read_cut(arena, file, sizeof file, MACHO_PPC);
    check_commands(arena, &m);
}

int main(void)
{
    struct arena arena = {0};
    test_thin(&arena, MACHO_PPC, SYMBOL_TABLE);
    test_thin(&arena, MACHO_PPC64, SYMBOL_TABLE);
    test_thin(&arena, MACHO_I386, OPCODES);
    test_thin(&arena, MACHO_X86_64, OPCODES);
    test_thin(&arena, MACHO_ARM64, CHAINED);
    test_damaged_tables(&arena);
    test_empty_edge(&arena);
    test_fat(&arena);
    arena_release(&arena);
    return 0;
}
