/* Mach-O files as dyld sees them: thin or fat, 32-bit or 64-bit, in either byte order. */
#ifndef WHYLOAD_BINARY_MACHO_H
#define WHYLOAD_BINARY_MACHO_H

#include "base/text.h"
#include "binary/bytes.h"

enum { MACHO_OBJECT = 1, MACHO_EXECUTABLE = 2, MACHO_DYLIB = 6, MACHO_BUNDLE = 8 };
enum {
    MACHO_ANY_CPU = 0,
    MACHO_I386 = 7,
    MACHO_ARM = 12,
    MACHO_PPC = 18,
    MACHO_X86_64 = 0x1000007,
    MACHO_ARM64 = 0x100000c,
    MACHO_PPC64 = 0x1000012,
};
enum { MACHO_NO_PLATFORM, MACHO_MACOS, MACHO_IOS, MACHO_TVOS, MACHO_WATCHOS, MACHO_CATALYST = 6 };
/* Library ordinals from 1 up count through `dylibs`. */
enum { MACHO_FROM_SELF = 0, MACHO_FROM_PROGRAM = -1, MACHO_FROM_ANY = -2, MACHO_FROM_WEAK_DEFINITION = -3 };
enum { MACHO_COMMAND_LIMIT = 8192, MACHO_NAME_LIMIT = 4096, MACHO_IMPORT_LIMIT = 1 << 20 };

enum macho_damage {
    MACHO_SOUND,
    MACHO_TOO_SHORT, /* for a header */
    MACHO_NOT_MACHO,
    MACHO_NO_SLICE, /* for the processor that was asked for */
    MACHO_BAD_SLICE,
    MACHO_HEADERS_CUT,
    MACHO_BAD_COMMANDS,
    MACHO_CUT_SHORT, /* a slice, a segment or a table reaches past the end of the file */
    MACHO_PAST_LIMITS,
};

struct macho_slice {
    uint32_t cpu, subtype;
    uint64_t offset, size;
};

enum macho_link { MACHO_LINK_PLAIN, MACHO_LINK_WEAK, MACHO_LINK_REEXPORT, MACHO_LINK_UPWARD, MACHO_LINK_LAZY };

/* Versions are packed as 16, 8 and 8 bits, so they compare as numbers. */
struct macho_dylib {
    const char *name;
    uint32_t current_version, compatibility_version;
    enum macho_link link;
};

struct macho {
    enum macho_damage damage;
    bool fat;
    VEC(struct macho_slice) slices; /* a thin file has one */

    /* All that follows is of the chosen slice. */
    struct bytes file, commands;
    bool wide; /* 64-bit */
    uint32_t cpu, subtype, type;
    uint64_t full_size; /* what its segments and tables call for */
    bool two_level, bind_now, has_signature;
    uint32_t platform, minimum_os, sdk; /* zero where the file does not say */
    struct macho_dylib id;              /* `name` is the install name; NULL unless it is a library */
    VEC(struct macho_dylib) dylibs;
    names rpaths;        /* repeats are kept, as newer systems refuse them */
    names umbrellas;     /* LC_SUB_UMBRELLA and LC_SUB_LIBRARY, by which files for 10.4 re-export a dependency */
    const char *part_of; /* LC_SUB_FRAMEWORK: the umbrella that re-exports this file */

    bool has_dyld_info, has_chained_fixups, has_trie;
    struct bytes binds, lazy_binds, chained_fixups, trie, signature;
    struct bytes symbols, strings, contents_table;
    uint32_t first_defined, defined_count;
};

/* Reads the slice for `cpu`, or with MACHO_ANY_CPU the first. `slices` is filled even if none fits. */
void macho_read(struct arena *arena, struct str file, uint32_t cpu, struct macho *macho);
/* Empty if there is none. A NULL `segment` stands for any. */
struct bytes macho_section(const struct macho *macho, const char *segment, const char *name);
/* As Apple's tools and dyld's messages spell it: "x86_64", "arm64". */
const char *macho_cpu_name(struct arena *arena, uint32_t cpu, uint32_t subtype);
/* Always three fields: "10.9.0". */
const char *macho_version(struct arena *arena, uint32_t packed);

/* macho_symbols.c */
struct macho_import {
    struct str name; /* with the underscore that C names get */
    int32_t library; /* in a file that is not two-level, always MACHO_FROM_ANY in place of a positive one */
    bool weak;       /* it may be missing */
    bool lazy;       /* it is bound at the first call, unless the load asks otherwise */
};

struct macho_imports {
    VEC(struct macho_import) list; /* a symbol that is bound in many places is listed once */
    bool incomplete;               /* the rest is damaged, past the limits, or in an unknown encoding */
};

struct macho_export {
    bool weak;
    int32_t library; /* the dependency that it is re-exported from, or MACHO_FROM_SELF */
    struct str name; /* that it has there */
};

struct macho_imports macho_imports(struct arena *arena, const struct macho *macho);
/* Libraries that are re-exported whole are not searched. `found` may be NULL. */
bool macho_exports(const struct macho *macho, struct str name, struct macho_export *found);

#endif
