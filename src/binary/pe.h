/* Windows executables and DLLs, 32-bit and 64-bit. Addresses are relative to the image's base. */
#ifndef WHYLOAD_BINARY_PE_H
#define WHYLOAD_BINARY_PE_H

#include "base/text.h"
#include "binary/bytes.h"

enum { PE_I386 = 0x14c, PE_ARM = 0x1c4, PE_ITANIUM = 0x200, PE_X86_64 = 0x8664, PE_ARM64 = 0xaa64 };
/* The last holds for all of a file's imports together. */
enum { PE_SECTION_LIMIT = 256, PE_IMPORT_LIMIT = 4096, PE_NAME_LIMIT = 4096, PE_SYMBOL_LIMIT = 1 << 18 };

enum pe_damage {
    PE_SOUND,
    PE_TOO_SHORT, /* for a header */
    PE_NOT_PE,
    PE_BAD_HEADERS,
    PE_HEADERS_CUT,
    PE_CUT_SHORT, /* a section reaches past the end of the file */
    PE_BAD_IMPORTS,
    PE_BAD_EXPORTS,
    PE_PAST_LIMITS,
};

struct pe_section {
    struct str name; /* cut to 8 bytes */
    uint32_t address, memory_size;
    struct bytes contents;
};

/* What a file takes from one DLL. The same DLL may be listed more than once. */
struct pe_import {
    const char *name;
    struct bytes table;
    uint32_t count;
    uint64_t bias; /* the image's base, where the table holds absolute addresses */
};

typedef VEC(struct pe_import) pe_import_list;

/* A reference to an export. */
struct pe_symbol {
    struct str name;
    bool by_ordinal;
    uint16_t ordinal;
    uint16_t hint; /* the place among the exported names to try first */
};

struct pe_export {
    uint32_t ordinal, address;
    struct str forward_module; /* empty unless it is a forwarder; as written, so often without ".dll" */
    struct pe_symbol forward;
};

struct pe {
    struct bytes file;
    enum pe_damage damage;
    bool wide; /* 64-bit */
    bool dll;
    uint16_t machine;
    uint8_t linker_major, linker_minor;
    uint64_t base;
    uint64_t full_size; /* what its sections call for */
    struct bytes headers, directories;
    VEC(struct pe_section) sections;

    pe_import_list imports, delay_imports;

    const char *export_name; /* which the loader ignores; NULL if there is none */
    uint32_t first_ordinal, export_count, export_name_count;
    struct bytes export_addresses, export_names, export_ordinals;
};

void pe_read(struct arena *arena, struct str file, struct pe *pe);
/* The file's bytes from an address to the end of its section. */
struct bytes pe_at(const struct pe *pe, uint64_t address);
/* The first section of this name; empty if there is none. */
struct bytes pe_section(const struct pe *pe, const char *name);
/* Four dotted numbers, or NULL if the file states none. */
const char *pe_file_version(struct arena *arena, const struct pe *pe);
const char *pe_machine_name(struct arena *arena, const struct pe *pe);

enum pe_directory_kind { PE_EXPORTS = 0, PE_IMPORTS = 1, PE_RESOURCES = 2, PE_CERTIFICATES = 4, PE_DELAY_IMPORTS = 13 };

struct pe_directory {
    uint32_t address, size;
};

struct pe_directory pe_directory(const struct pe *pe, enum pe_directory_kind kind);

/* pe_symbols.c */
void pe_read_symbols(struct arena *arena, struct pe *pe);
/* For an `index` below `import->count`. A damaged entry has neither a name nor an ordinal. */
struct pe_symbol pe_imported(const struct pe *pe, const struct pe_import *import, uint32_t index);
/* For an `index` below `pe->export_name_count`. */
struct str pe_exported_name(const struct pe *pe, uint32_t index);
/* In these three, `found` may be NULL. */
bool pe_find_export(const struct pe *pe, struct pe_symbol symbol, struct pe_export *found);
bool pe_exports(const struct pe *pe, const char *name, struct pe_export *found);
bool pe_exports_ordinal(const struct pe *pe, uint32_t ordinal, struct pe_export *found);

#endif
