/* An ELF file's dynamic symbols and the relocations that name them. */
#ifndef WHYLOAD_BINARY_ELF_SYMBOLS_H
#define WHYLOAD_BINARY_ELF_SYMBOLS_H

#include "binary/elf.h"

struct elf_symbol {
    uint32_t index;
    struct str name;
    uint64_t value;
    bool undefined, weak;
    bool exported;                     /* another object can bind to it */
    const struct elf_version *version; /* NULL if it has none */
    uint16_t version_index;
    bool version_hidden;
};

/* A name with its hash, worked out once for a search through many files. */
struct elf_key {
    struct str name;
    uint32_t gnu_hash;
};

/* A walk over the symbols of one name, one for each version. Start from zero. */
struct elf_cursor {
    uint32_t next, steps;
    bool started;
};

enum elf_relocation_kind {
    RELOCATION_OTHER,
    RELOCATION_CALL,
    RELOCATION_COPY,
    RELOCATION_STATIC_TLS,
    RELOCATION_TLS_DESCRIPTOR
};

struct elf_relocation {
    enum elf_relocation_kind kind;
    uint32_t symbol;
};

struct elf_key elf_key(struct str name);
struct elf_symbol elf_symbol(const struct elf *elf, uint32_t index);
/* Names lie in no order, so a walk through the symbols waits for each unless it asks ahead. Any index will do. */
void elf_prefetch_name(const struct elf *elf, uint32_t index);
bool elf_symbol_undefined(const struct elf *elf, uint32_t index);
/* No undefined symbol lies at or past this index. */
uint32_t elf_import_bound(const struct elf *elf);
uint32_t elf_symbol_count(const struct elf *elf);
bool elf_next_export(const struct elf *elf, const struct elf_key *key, struct elf_cursor *cursor,
                     struct elf_symbol *symbol);
/* Whether the file defines `name`, in any version. `symbol` may be NULL. */
bool elf_exports(const struct elf *elf, const char *name, struct elf_symbol *symbol);
/* Whether some undefined symbol begins with `prefix`. */
bool elf_imports_like(const struct elf *elf, const char *prefix);
bool elf_defines_version(const struct elf *elf, const char *name);

/* elf_relocations.c */
/* Those that may name a symbol: the leading relative ones are left out. */
uint64_t elf_relocation_count(const struct elf *elf);
struct elf_relocation elf_relocation(const struct elf *elf, uint64_t index);
/* The pointer stored at `address`, as it will be once the file is loaded at zero. */
uint64_t elf_pointer(const struct elf *elf, uint64_t address);

#endif
