/* The PE reader, on a DLL built in memory and on damaged copies of it. */
#undef NDEBUG
#include "binary/pe.h"

#include <assert.h>

/* Offsets in the file. Its one section begins at SECTION and is loaded SHIFT bytes higher. */
enum { HEADER = 0x80, OPTIONAL = HEADER + 24, SECTION = 0x200, SIZE = 0x800, SHIFT = 0x1000 - SECTION };
enum { IMPORTS = 0x200, LOOKUP = 0x240, DELAYS = 0x2c0, EXPORTS = 0x400, EXPORTS_SIZE = 0x100, RESOURCES = 0x600 };
enum { BASE = 0x400000, CODE = 0x780 + SHIFT };

struct sample {
    bool wide;
    char bytes[SIZE];
};

static void put(struct sample *s, unsigned offset, unsigned size, uint64_t value)
{
    for (unsigned i = 0; i < size; i++)
        s->bytes[offset + i] = (char)(value >> 8 * i);
}

static void point(struct sample *s, unsigned offset, unsigned target)
{
    put(s, offset, 4, target + SHIFT);
}

static void point_at_text(struct sample *s, unsigned offset, unsigned target, const char *text)
{
    point(s, offset, target);
    strcpy(s->bytes + target, text);
}

static unsigned directory(const struct sample *s, unsigned index)
{
    return OPTIONAL + (s->wide ? 112 : 96) + 8 * index;
}

static void add_headers(struct sample *s)
{
    unsigned section = directory(s, 16);
    strcpy(s->bytes, "MZ");
    put(s, 60, 4, HEADER);
    strcpy(s->bytes + HEADER, "PE");
    put(s, HEADER + 4, 2, s->wide ? PE_X86_64 : PE_I386);
    put(s, HEADER + 6, 2, 1);
    put(s, HEADER + 20, 2, section - OPTIONAL);
    put(s, HEADER + 22, 2, 0x2002);
    put(s, OPTIONAL, 2, s->wide ? 0x20b : 0x10b);
    put(s, OPTIONAL + 2, 2, 14 | 29 << 8);
    put(s, OPTIONAL + (s->wide ? 24 : 28), 4, BASE);
    put(s, OPTIONAL + 60, 4, SECTION);
    put(s, directory(s, 0) - 4, 4, 16);
    memcpy(s->bytes + section, ".nv_fatb", 8);
    put(s, section + 8, 4, SIZE - SECTION - 1);
    point(s, section + 12, SECTION);
    put(s, section + 16, 4, SIZE - SECTION);
    put(s, section + 20, 4, SECTION);
}

static void add_imports(struct sample *s)
{
    unsigned width = s->wide ? 8 : 4;
    point(s, directory(s, PE_IMPORTS), IMPORTS);
    point(s, IMPORTS, LOOKUP);
    point_at_text(s, IMPORTS + 12, 0x280, "KERNEL32.dll");
    point(s, IMPORTS + 16, LOOKUP);
    point(s, LOOKUP, 0x290);
    put(s, 0x290, 2, 5);
    strcpy(s->bytes + 0x292, "Sleep");
    put(s, LOOKUP + width, width, (uint64_t)1 << (8 * width - 1) | 17);

    point(s, directory(s, PE_DELAY_IMPORTS), DELAYS);
    put(s, DELAYS, 4, 1);
    point_at_text(s, DELAYS + 4, 0x2a0, "nvcuda.dll");
    point(s, DELAYS + 16, LOOKUP);
}

/* Ordinal 10 is code, 11 is unused, and 12 and 13 are forwarders. */
static void add_exports(struct sample *s)
{
    point(s, directory(s, PE_EXPORTS), EXPORTS);
    put(s, directory(s, PE_EXPORTS) + 4, 4, EXPORTS_SIZE);
    point_at_text(s, EXPORTS + 12, 0x460, "sample.dll");
    put(s, EXPORTS + 16, 4, 10);
    put(s, EXPORTS + 20, 4, 4);
    put(s, EXPORTS + 24, 4, 2);
    point(s, EXPORTS + 28, 0x430);
    point(s, EXPORTS + 32, 0x440);
    point(s, EXPORTS + 36, 0x450);
    put(s, 0x430, 4, CODE);
    point_at_text(s, 0x438, 0x470, "mkl_rt.2.dll.dgemm");
    point_at_text(s, 0x43c, 0x490, "other.#42");
    point_at_text(s, 0x440, 0x4a0, "alpha");
    point_at_text(s, 0x444, 0x4b0, "gemm");
    put(s, 0x452, 2, 2);
}

static void add_version(struct sample *s)
{
    point(s, directory(s, PE_RESOURCES), RESOURCES);
    for (unsigned at = 0; at < 72; at += 24) {
        put(s, RESOURCES + at + 14, 2, 1);
        put(s, RESOURCES + at + 16, 4, at ? 1 : 16);
        put(s, RESOURCES + at + 20, 4, (at < 48 ? 0x80000000u : 0) | (at + 24));
    }
    point(s, RESOURCES + 72, 0x680);
    put(s, RESOURCES + 76, 4, 92);
    put(s, 0x680 + 40, 4, 0xfeef04bdu);
    put(s, 0x680 + 48, 4, 31 << 16);
    put(s, 0x680 + 52, 4, 15 << 16 | 1601);
}

static struct sample sample(bool wide)
{
    struct sample s = {.wide = wide};
    add_headers(&s);
    add_imports(&s);
    add_exports(&s);
    add_version(&s);
    return s;
}

static struct pe read_cut(struct arena *arena, const struct sample *s, size_t size)
{
    struct pe pe;
    pe_read(arena, (struct str){text_copy(arena, (struct str){s->bytes, size}), size}, &pe);
    return pe;
}

static struct pe read_changed(struct arena *arena, struct sample s, unsigned offset, unsigned size, uint64_t value)
{
    put(&s, offset, size, value);
    return read_cut(arena, &s, SIZE);
}

static void test_headers(struct arena *arena, struct sample s)
{
    struct pe pe = read_cut(arena, &s, SIZE);
    assert(!pe.damage && pe.wide == s.wide && pe.dll && pe.linker_major == 14 && pe.linker_minor == 29);
    assert(text_eq(pe_machine_name(arena, &pe), s.wide ? "x86-64" : "32-bit x86"));
    assert(text_eq(pe_file_version(arena, &pe), "31.0.15.1601"));
    assert(pe_section(&pe, ".nv_fatb").len == SIZE - SECTION - 1 && pe_section(&pe, ".nv_fatbin").len);
    assert(!pe_section(&pe, ".rdata").len);
    pe = read_changed(arena, s, RESOURCES + 20, 4, 0x80000000u); /* a directory that holds itself */
    assert(!pe.damage && !pe_file_version(arena, &pe));
}

static void check_import(const struct pe *pe, pe_import_list list, const char *name)
{
    assert(!pe->damage && list.len == 1 && text_eq(list.items[0].name, name) && list.items[0].count == 2);
    struct pe_symbol first = pe_imported(pe, list.items, 0), second = pe_imported(pe, list.items, 1);
    assert(str_is(first.name, "Sleep") && first.hint == 5 && !first.by_ordinal);
    assert(second.by_ordinal && second.ordinal == 17);
}

static void test_imports(struct arena *arena, struct sample s)
{
    struct pe pe = read_cut(arena, &s, SIZE);
    check_import(&pe, pe.imports, "KERNEL32.dll");
    check_import(&pe, pe.delay_imports, "nvcuda.dll");
    pe = read_changed(arena, s, IMPORTS, 4, 0); /* no lookup table */
    check_import(&pe, pe.imports, "KERNEL32.dll");
    pe = read_changed(arena, s, DELAYS + 4, 4, 0xffffff);
    assert(!pe.damage && !pe.delay_imports.len);

    put(&s, DELAYS + 4, 4, BASE + SHIFT + 0x2a0);
    put(&s, DELAYS + 16, 4, BASE + SHIFT + LOOKUP);
    put(&s, LOOKUP, 4, BASE + SHIFT + 0x290);
    pe = read_changed(arena, s, DELAYS, 4, 0); /* absolute addresses */
    check_import(&pe, pe.delay_imports, "nvcuda.dll");
}

static void test_exports(struct arena *arena, struct sample s)
{
    struct pe pe = read_cut(arena, &s, SIZE);
    struct pe_export found;
    assert(text_eq(pe.export_name, "sample.dll"));
    assert(pe_exports(&pe, "alpha", &found) && found.ordinal == 10 && found.address == CODE &&
           !found.forward_module.len);
    assert(pe_exports(&pe, "gemm", &found) && str_is(found.forward_module, "mkl_rt.2.dll"));
    assert(str_is(found.forward.name, "dgemm"));
    assert(pe_exports_ordinal(&pe, 13, &found) && found.forward.by_ordinal && found.forward.ordinal == 42);
    assert(pe_find_export(&pe, (struct pe_symbol){.name = str_of("alpha"), .hint = 999}, NULL));
    assert(!pe_exports(&pe, "gem", NULL) && !pe_exports(&pe, "Alpha", NULL) && !pe_exports(&pe, "", NULL));
    assert(!pe_exports_ordinal(&pe, 9, NULL) && !pe_exports_ordinal(&pe, 11, NULL) &&
           !pe_exports_ordinal(&pe, 14, NULL));
}

static void test_damage(struct arena *arena, struct sample s)
{
    assert(read_cut(arena, &s, 63).damage == PE_TOO_SHORT);
    assert(read_cut(arena, &s, OPTIONAL + 8).damage == PE_HEADERS_CUT);
    assert(read_cut(arena, &s, SIZE - 1).damage == PE_CUT_SHORT && read_cut(arena, &s, SIZE - 1).full_size == SIZE);
    assert(read_changed(arena, s, 0, 1, 'X').damage == PE_NOT_PE);
    assert(read_changed(arena, s, HEADER, 1, 'N').damage == PE_NOT_PE);
    assert(read_changed(arena, s, 60, 4, UINT32_MAX).damage == PE_HEADERS_CUT);
    assert(read_changed(arena, s, OPTIONAL, 2, 0x107).damage == PE_BAD_HEADERS);
    assert(read_changed(arena, s, HEADER + 6, 2, UINT16_MAX).damage == PE_PAST_LIMITS);
    assert(read_changed(arena, s, IMPORTS + 12, 4, UINT32_MAX).damage == PE_BAD_IMPORTS);
    assert(read_changed(arena, s, EXPORTS + 24, 4, UINT32_MAX).damage == PE_BAD_EXPORTS);
    for (size_t size = 0; size < SIZE; size++)
        assert(read_cut(arena, &s, size).damage);
}

static void test_any_byte_may_be_wrong(struct arena *arena, struct sample s)
{
    for (unsigned offset = 0; offset < SIZE; offset++) {
        struct pe pe = read_changed(arena, s, offset, 1, 0xff);
        vec_each (import, pe.imports)
            for (uint32_t i = 0; i < import->count; i++)
                assert(pe_imported(&pe, import, i).name.len < SIZE);
        pe_exports(&pe, "gemm", NULL);
        pe_file_version(arena, &pe);
    }
}

int main(void)
{
    struct arena arena = {0};
    for (int wide = 0; wide < 2; wide++) {
        test_headers(&arena, sample(wide));
        test_imports(&arena, sample(wide));
        test_exports(&arena, sample(wide));
        test_damage(&arena, sample(wide));
        test_any_byte_may_be_wrong(&arena, sample(wide));
    }
    arena_release(&arena);
    return 0;
}
