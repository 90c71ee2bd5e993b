/* Whether the loader takes a file, passes over it, or gives up: open_verify and _dl_map_object_from_fd in dl-load.c. */
#include "loader/glibc.h"

static const char *identity_refusal(const struct elf *elf, const struct elf *own)
{
    if (bytes_u8(elf->file, 5) != bytes_u8(own->file, 5))
        return own->file.big_endian ? "ELF file data encoding not big-endian"
                                    : "ELF file data encoding not little-endian";
    if (bytes_u8(elf->file, 6) != 1)
        return "ELF file version ident does not match current one";
    if (elf->os_abi != 0 && elf->os_abi != 3)
        return "ELF file OS ABI invalid";
    if (elf->abi_version > (elf->os_abi ? 3 : 0))
        return "ELF file ABI version invalid";
    if (bytes_u64(elf->file, 8) >> 8 && !elf->file.big_endian)
        return "nonzero padding in e_ident";
    return NULL;
}

static const char *content_refusal(struct glibc *system, const struct image *image)
{
    const struct elf *elf = &image->elf;
    if (elf->type != ELF_SHARED && elf->type != ELF_EXECUTABLE)
        return "only ET_DYN and ET_EXEC can be loaded";
    switch (elf->damage) {
    case ELF_BAD_HEADERS: return "ELF file's phentsize not the expected size";
    case ELF_HEADERS_CUT: return "cannot read file data";
    case ELF_NO_SEGMENTS: return "object file has no loadable segments";
    case ELF_MISALIGNED: return "ELF load command address/offset not page-aligned";
    case ELF_SOUND: break;
    default: return ""; /* the loader does not notice, and crashes */
    }
    if (elf->type == ELF_EXECUTABLE)
        return "cannot dynamically load executable";
    if (!elf->dynamic)
        return "object file has no dynamic section";
    if (fs_forbids_execution(system->fs, image->file))
        return "failed to map segment from shared object";
    if (elf->pie && glibc_at_least(system, "2.30"))
        return "cannot dynamically load position-independent executable";
    return glibc_cpu_runs(system, elf) ? NULL : "CPU ISA level is lower than required";
}

static enum outcome refuse(struct attempt *attempt, const char *refusal)
{
    attempt->refusal = refusal;
    return refusal ? OUTCOME_REFUSED : OUTCOME_TAKEN;
}

static enum outcome judge(struct glibc *system, struct attempt *attempt)
{
    const struct elf *elf = &attempt->image->elf, *own = &system->image->elf;
    if (attempt->image->error == FILE_DENIED)
        return OUTCOME_DENIED;
    if (attempt->image->error)
        return refuse(attempt, attempt->image->error == FILE_IS_DIRECTORY ? "cannot read file data: Is a directory"
                                                                          : "cannot read file data");
    if (elf->file.len < (own->wide ? 64 : 52) || elf->damage == ELF_TOO_SHORT)
        return refuse(attempt, "file too short");
    if (elf->damage == ELF_NOT_ELF)
        return refuse(attempt, "invalid ELF header");
    if (bytes_u8(elf->file, 4) != bytes_u8(own->file, 4))
        return OUTCOME_OTHER_CLASS;

    /* The loader reads the header in its own byte order. */
    struct bytes header = {elf->file.ptr, elf->file.len, own->file.big_endian};
    bool other_processor = bytes_u16(header, 18) != own->machine;
    const char *refusal = identity_refusal(elf, own);
    if (refusal)
        return other_processor && glibc_at_least(system, "2.32") ? OUTCOME_OTHER_PROCESSOR : refuse(attempt, refusal);
    if (bytes_u32(header, 20) != 1)
        return refuse(attempt, "ELF file version does not match current one");
    return other_processor ? OUTCOME_OTHER_PROCESSOR : refuse(attempt, content_refusal(system, attempt->image));
}

void glibc_verify(struct glibc *system, struct file *file, struct attempt *attempt)
{
    attempt->image = image_of(system->loader.images, file);
    attempt->outcome = judge(system, attempt);
}

/* Problems that show once the file has been accepted are reported under the name asked for, not its path. */
static bool found_while_mapping(const char *refusal)
{
    return text_starts(refusal, "cannot dynamically") || text_starts(refusal, "object file") ||
           text_starts(refusal, "ELF load") || text_starts(refusal, "failed to map") ||
           text_starts(refusal, "shared object");
}

const char *glibc_need_error(struct arena *arena, const struct need *need)
{
    const char *reason = "No such file or directory";
    const struct attempt *other_class = NULL;
    vec_each (attempt, need->attempts) {
        if (attempt->outcome == OUTCOME_REFUSED && !*attempt->refusal)
            return attempt->image->elf.damage == ELF_CUT_SHORT ? "Bus error (Python crashes)"
                                                               : "Segmentation fault (Python crashes)";
        if (attempt->outcome == OUTCOME_REFUSED)
            return text_format(arena, "%s: %s", found_while_mapping(attempt->refusal) ? need->name : attempt->path,
                               attempt->refusal);
        if (attempt->outcome == OUTCOME_OTHER_CLASS)
            other_class = attempt;
        if (attempt->via == VIA_PATH && attempt->outcome == OUTCOME_DENIED)
            reason = "Permission denied";
        if (attempt->via == VIA_PATH && attempt->outcome == OUTCOME_LOOP)
            reason = "Too many levels of symbolic links";
    }
    if (other_class)
        return text_format(arena, "%s: wrong ELF class: ELFCLASS%d", need->name,
                           other_class->image->elf.wide ? 64 : 32);
    return text_format(arena, "%s: cannot open shared object file: %s", need->name, reason);
}
