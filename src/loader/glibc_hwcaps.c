/* Builds of one library for better processors: which of them this processor takes, in a directory or in the cache. */
#include "loader/glibc.h"

struct cpu {
    unsigned level;       /* x86-64: 1 to 4 */
    const char *platform; /* $PLATFORM */
    names hwcaps;         /* under glibc-hwcaps, best first */
    names legacy;         /* the parts of the older subdirectory names, outermost first */
    uint64_t legacy_bits; /* the same, as the cache marks them */
};

enum { BIT_X86_64 = 1, BIT_AVX512 = 2, BIT_ATOMICS = 8, BIT_HASWELL = 50, BIT_TLS = 63 };

static const char *cpu_field(struct arena *arena, struct str cpuinfo, const char *key)
{
    for (struct str line; str_line(&cpuinfo, &line);)
        if (str_is(str_trim(str_cut(&line, ':')), key))
            return text_copy(arena, str_trim(line));
    return NULL;
}

static bool has_all(const char *flags, const char *wanted)
{
    for (struct str rest = str_of(wanted); rest.len;)
        if (!flags || !str_among(str_cut(&rest, ' '), flags))
            return false;
    return true;
}

static void add_legacy(struct arena *arena, struct cpu *cpu, const char *name, unsigned bit)
{
    vec_push(arena, &cpu->legacy, name);
    cpu->legacy_bits |= (uint64_t)1 << bit;
}

static void describe_x86(struct arena *arena, struct cpu *cpu, struct str cpuinfo)
{
    static const char *const levels[] = {
        "cx16 lahf_lm popcnt pni sse4_1 sse4_2 ssse3",
        "avx avx2 bmi1 bmi2 f16c fma abm movbe xsave",
        "avx512f avx512bw avx512cd avx512dq avx512vl",
    };
    const char *flags = cpu_field(arena, cpuinfo, "flags");
    for (cpu->level = 1; cpu->level < 4 && has_all(flags ? flags : levels[0], levels[cpu->level - 1]);)
        cpu->level++;
    for (unsigned level = cpu->level; level > 1; level--)
        vec_push(arena, &cpu->hwcaps, text_format(arena, "x86-64-v%u", level));
    bool intel = text_eq(cpu_field(arena, cpuinfo, "vendor_id"), "GenuineIntel"), haswell = intel && cpu->level >= 3;
    cpu->platform = haswell ? "haswell" : "x86_64";
    add_legacy(arena, cpu, cpu->platform, haswell ? BIT_HASWELL : BIT_X86_64);
    if (intel && cpu->level == 4)
        add_legacy(arena, cpu, "avx512_1", BIT_AVX512);
    add_legacy(arena, cpu, "x86_64", BIT_X86_64);
}

/* Read on first use: with hundreds of cores /proc/cpuinfo is slow, and most checks never ask. */
static const struct cpu *cpu_of(struct glibc *system)
{
    if (system->cpu)
        return system->cpu;
    struct arena *arena = system->fs->arena;
    struct cpu *cpu = arena_new(arena, struct cpu);
    struct str cpuinfo = fs_text(system->fs, "/proc/cpuinfo");
    add_legacy(arena, cpu, "tls", BIT_TLS);
    if (system->image->elf.machine == ELF_X86_64) {
        describe_x86(arena, cpu, cpuinfo);
    } else if (system->image->elf.machine == ELF_AARCH64) {
        cpu->platform = "aarch64";
        vec_push(arena, &cpu->legacy, cpu->platform);
        if (has_all(cpu_field(arena, cpuinfo, "Features"), "atomics"))
            add_legacy(arena, cpu, "atomics", BIT_ATOMICS);
    } else if (system->image->elf.machine == ELF_PPC64) {
        const char *model = cpu_field(arena, cpuinfo, "cpu");
        cpu->hwcaps = names_words(arena, text_starts(model, "POWER1")   ? "power10 power9"
                                         : text_starts(model, "POWER9") ? "power9"
                                                                        : "");
    }
    if (!glibc_at_least(system, "2.33"))
        cpu->hwcaps.len = 0;
    if (glibc_at_least(system, "2.37"))
        cpu->legacy.len = cpu->legacy_bits = 0;
    return system->cpu = cpu;
}

const char *glibc_platform(struct glibc *system)
{
    return cpu_of(system)->platform;
}

bool glibc_cpu_runs(struct glibc *system, const struct elf *elf)
{
    return elf->isa_needed <= 1 || !glibc_at_least(system, "2.33") || elf->isa_needed >> cpu_of(system)->level == 0;
}

static void add_if_present(struct fs *fs, names *found, const char *directory, const char *subdirectory)
{
    const char *path = path_join(fs->arena, directory, subdirectory);
    if (fs_is_directory(fs, path))
        names_add_once(fs->arena, found, path);
}

static bool has_any_subdirectory(struct glibc *system, const char *path)
{
    struct file *directory = fs_find(system->fs, *path ? path : ".", NULL);
    const char *arm = "glibc-hwcaps tls aarch64 atomics", *x86 = "glibc-hwcaps tls x86_64 haswell avx512_1";
    struct str rest = str_of(glibc_at_least(system, "2.37")              ? "glibc-hwcaps"
                             : system->image->elf.machine == ELF_AARCH64 ? arm
                                                                         : x86);
    while (rest.len)
        if (fs_find_in(system->fs, directory, str_cut(&rest, ' '), NULL))
            return true;
    return false;
}

names glibc_subdirectories(struct glibc *system, const char *directory)
{
    struct arena *arena = system->fs->arena;
    names found = {0};
    if (!has_any_subdirectory(system, directory))
        return found;
    const struct cpu *cpu = cpu_of(system);
    vec_each (name, cpu->hwcaps)
        add_if_present(system->fs, &found, directory, path_join(arena, "glibc-hwcaps", *name));
    for (size_t count = cpu->legacy.len, chosen = ((size_t)1 << count) - 1; chosen; chosen--) {
        const char *subdirectory = "";
        for (size_t i = 0; i < count; i++)
            if (chosen >> (count - 1 - i) & 1)
                subdirectory = path_join(arena, subdirectory, cpu->legacy.items[i]);
        add_if_present(system->fs, &found, directory, subdirectory);
    }
    return found;
}

static bool flags_fit(const struct elf *elf, uint32_t flags)
{
    switch (elf->machine) {
    case ELF_X86_64: return flags == (elf->wide ? 0x303 : 0x803);
    case ELF_AARCH64: return flags == 0xa03;
    case ELF_PPC64: return flags == 0x503;
    case ELF_S390: return flags == 0x403;
    case ELF_RISCV: return flags == 0x1003;
    case ELF_ARM: return flags == 0x903 || flags == 3;
    default: return flags == 3 || flags == 1;
    }
}

/* Higher is better; 0 if this processor cannot use the entry. */
static size_t rank_of(struct glibc *system, const struct ld_cache_entry *entry)
{
    if (!entry->hwcaps.len)
        return !entry->legacy_hwcaps || !(entry->legacy_hwcaps & ~cpu_of(system)->legacy_bits);
    const struct cpu *cpu = cpu_of(system);
    for (size_t i = 0; i < cpu->hwcaps.len; i++)
        if (str_is(entry->hwcaps, cpu->hwcaps.items[i]) && (!entry->isa_level || entry->isa_level < cpu->level))
            return 1 + cpu->hwcaps.len - i;
    return 0;
}

const char *glibc_cached(struct glibc *system, const char *name)
{
    struct str best = {0};
    size_t best_rank = 0;
    for (uint32_t i = ld_cache_find(&system->cache, str_of(name)); i < system->cache.count; i++) {
        struct ld_cache_entry entry = ld_cache_entry(&system->cache, i);
        if (ld_cache_compare(entry.name, str_of(name)) != 0)
            break;
        size_t rank = entry.path.len && flags_fit(&system->image->elf, entry.flags) ? rank_of(system, &entry) : 0;
        if (rank > best_rank) {
            best = entry.path;
            best_rank = rank;
        }
    }
    return best_rank ? text_copy(system->fs->arena, best) : NULL;
}
