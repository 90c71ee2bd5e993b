/*
 * dump_binary FILE [SYMBOL...] prints what the PE or the Mach-O reader sees in FILE, one fact a line, and looks up each
 * SYMBOL among a Mach-O file's exports. A SYMBOL of "-" stands for the lines of standard input.
 */
#include "binary/macho.h"
#include "binary/pe.h"
#include "host/os.h"

#include <stdio.h>

static const char *shown(struct arena *arena, struct str s)
{
    return s.len ? text_copy(arena, s) : "-";
}

static const char *pe_symbol_text(struct arena *arena, struct pe_symbol symbol)
{
    return symbol.by_ordinal ? text_format(arena, "#%u", symbol.ordinal) : shown(arena, symbol.name);
}

static void dump_pe_imports(struct arena *arena, const struct pe *pe, const char *label, pe_import_list imports)
{
    vec_each (import, imports)
        for (uint32_t i = 0; i < import->count; i++)
            printf("%s %s %s\n", label, import->name, pe_symbol_text(arena, pe_imported(pe, import, i)));
}

static void dump_pe_exports(struct arena *arena, const struct pe *pe)
{
    struct pe_export found;
    for (uint32_t i = 0; i < pe->export_name_count; i++) {
        const char *name = shown(arena, pe_exported_name(pe, i));
        if (pe_exports(pe, name, &found))
            printf("export %s %u\n", name, found.ordinal);
    }
    for (uint32_t i = 0; i < pe->export_count; i++) {
        if (!pe_exports_ordinal(pe, pe->first_ordinal + i, &found))
            continue;
        printf("ordinal %u 0x%X\n", found.ordinal, found.address);
        if (found.forward_module.len)
            printf("forward %u %s %s\n", found.ordinal, shown(arena, found.forward_module),
                   pe_symbol_text(arena, found.forward));
    }
}

static void dump_pe(struct arena *arena, const struct pe *pe)
{
    const char *version = pe_file_version(arena, pe);
    printf("format PE\ndamage %d\nprocessor %s\nbits %d\ndll %d\nlinker %u.%u\n", pe->damage,
           pe_machine_name(arena, pe), pe->wide ? 64 : 32, pe->dll, pe->linker_major, pe->linker_minor);
    printf("name %s\nversion %s\n", pe->export_name ? pe->export_name : "-", version ? version : "-");
    vec_each (section, pe->sections)
        printf("section %s %zu\n", shown(arena, section->name),
               bytes_str(pe_section(pe, shown(arena, section->name))).len);
    dump_pe_imports(arena, pe, "import", pe->imports);
    dump_pe_imports(arena, pe, "delay", pe->delay_imports);
    dump_pe_exports(arena, pe);
}

static void dump_dylib(struct arena *arena, const char *label, const struct macho_dylib *dylib)
{
    printf("%s %s %s %s\n", label, dylib->name, macho_version(arena, dylib->compatibility_version),
           macho_version(arena, dylib->current_version));
}

static void dump_macho_symbols(struct arena *arena, const struct macho *macho, names symbols)
{
    struct macho_imports imports = macho_imports(arena, macho);
    struct macho_export found;
    printf("encoding %s%s\n",
           macho->has_chained_fixups ? "chained"
           : macho->has_dyld_info    ? "opcodes"
                                     : "symbols",
           imports.incomplete ? " incomplete" : "");
    vec_each (import, imports.list)
        printf("import %s %d%s%s\n", shown(arena, import->name), import->library, import->weak ? " weak" : "",
               import->lazy ? " lazy" : "");
    vec_each (symbol, symbols)
        if (macho_exports(macho, str_of(*symbol), &found))
            printf("export %s %d %s%s\n", *symbol, found.library, shown(arena, found.name), found.weak ? " weak" : "");
}

static void dump_slice(struct arena *arena, const struct macho *macho, names symbols)
{
    static const char *const links[] = {"needs", "weak", "reexport", "upward", "lazy"};
    printf("slice %s\ndamage %d\ntype %u\ntwo-level %d\nsigned %d\n", macho_cpu_name(arena, macho->cpu, macho->subtype),
           macho->damage, macho->type, macho->two_level, macho->has_signature);
    printf("platform %u %s %s\n", macho->platform, macho_version(arena, macho->minimum_os),
           macho_version(arena, macho->sdk));
    printf("section __cstring %zu\n", bytes_str(macho_section(macho, "__TEXT", "__cstring")).len);
    if (macho->id.name)
        dump_dylib(arena, "id", &macho->id);
    vec_each (dylib, macho->dylibs)
        dump_dylib(arena, links[dylib->link], dylib);
    vec_each (rpath, macho->rpaths)
        printf("rpath %s\n", *rpath);
    dump_macho_symbols(arena, macho, symbols);
}

static bool dump(struct arena *arena, struct str file, names symbols)
{
    struct pe pe;
    struct macho whole, part;
    if (str_starts(file, "MZ")) {
        pe_read(arena, file, &pe);
        dump_pe(arena, &pe);
        return true;
    }
    macho_read(arena, file, MACHO_ANY_CPU, &whole);
    if (whole.slices.len)
        printf("format Mach-O\nfat %d\n", whole.fat);
    vec_each (slice, whole.slices) {
        macho_read(arena, file, slice->cpu, &part);
        dump_slice(arena, &part, symbols);
    }
    return whole.slices.len != 0;
}

static struct str read_all(struct arena *arena, FILE *stream)
{
    struct buffer all = {.arena = arena};
    char block[1 << 16];
    for (size_t count; (count = fread(block, 1, sizeof block, stream));)
        buffer_add(&all, (struct str){block, count});
    return (struct str){all.ptr, all.len};
}

int main(int argc, char **argv)
{
    struct arena arena = {0};
    names symbols = {0};
    struct str file;
    struct file_status status;
    if (argc < 2 || os_map(argv[1], &file, &status)) {
        fputs("usage: dump_binary FILE [SYMBOL...], with a FILE that can be read\n", stderr);
        return 2;
    }
    for (int i = 2; i < argc; i++)
        names_extend(&arena, &symbols,
                     text_eq(argv[i], "-") ? names_split(&arena, text_copy(&arena, read_all(&arena, stdin)), "\n")
                                           : names_of(&arena, argv[i]));
    bool known = dump(&arena, file, symbols);
    if (!known)
        puts("format unknown");
    os_unmap(file);
    arena_release(&arena);
    return !known;
}
