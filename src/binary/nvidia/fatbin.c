#include "binary/nvidia/fatbin.h"
#include "binary/nvidia/cubin.h"

#define CONTAINER_MAGIC 0xBA55ED50u

enum { KIND_PTX = 1, KIND_CUBIN = 2, CONTAINER_HEADER = 16, ENTRY_HEADER = 48, LONG_ENTRY_HEADER = 64 };
enum { FLAG_LZ4 = 0x2000, FLAG_ZSTD = 0x8000, FLAG_EXACT = 0x100000, FLAG_FAMILY = 0x200000 };
enum { KIND_LIMIT = 256, PADDING_LIMIT = 4096, CONTAINER_LIMIT = 100000, GROUP_LIMIT = 4096, TOOLKIT_SAMPLE = 8 };
enum { UNPACKING_LIMIT = 8192 };

struct entry {
    struct gpu_code code;
    struct cubin content;
};

/* Takes the entries of the next container. What is left in `*section` after the last is damage. */
static bool next_container(struct bytes *section, struct bytes *entries)
{
    section->big_endian = false;
    for (unsigned padding = 0; section->len && !*section->ptr && padding < PADDING_LIMIT; padding++)
        *section = bytes_from(*section, 1);
    uint64_t header = bytes_u16(*section, 6), size = bytes_u64(*section, 8);
    if (bytes_u32(*section, 0) != CONTAINER_MAGIC || header < CONTAINER_HEADER || !bytes_hold(*section, header, size))
        return false;
    *entries = bytes_slice(*section, header, size);
    *section = bytes_from(*section, header + size);
    return true;
}

/* Passes over the kinds that the driver does not load. */
static bool next_entry(struct bytes *entries, struct entry *entry)
{
    while (entries->len >= ENTRY_HEADER) {
        struct bytes at = *entries;
        uint64_t kind = bytes_u16(at, 0), header = bytes_u32(at, 4), size = bytes_u64(at, 8), flags = bytes_u64(at, 40);
        if (header < ENTRY_HEADER || !bytes_hold(at, header, size))
            return false;
        *entries = bytes_from(at, header + size);
        if (kind != KIND_PTX && kind != KIND_CUBIN)
            continue;
        bool packed = flags & (FLAG_LZ4 | FLAG_ZSTD) && header >= LONG_ENTRY_HEADER;
        entry->code =
            (struct gpu_code){.capability = bytes_u32(at, 28),
                              .ptx = kind == KIND_PTX,
                              .suffix = (char)(flags & FLAG_EXACT    ? 'a'
                                               : flags & FLAG_FAMILY ? 'f'
                                                                     : 0),
                              .ptx_version = kind == KIND_PTX ? bytes_u16(at, 26) * 10u + bytes_u16(at, 24) : 0};
        entry->content = (struct cubin){.payload = bytes_slice(at, header, packed ? bytes_u32(at, 16) : size),
                                        .packing = !packed            ? CUBIN_PLAIN
                                                   : flags & FLAG_LZ4 ? CUBIN_LZ4
                                                                      : CUBIN_ZSTD,
                                        .size = packed ? bytes_u64(at, 56) : size};
        return true;
    }
    return false;
}

static bool has_code(gpu_code_list codes, struct gpu_code code)
{
    vec_each (known, codes)
        if (known->capability == code.capability && known->ptx == code.ptx && known->suffix == code.suffix &&
            known->ptx_version == code.ptx_version)
            return true;
    return false;
}

void gpu_code_add(struct arena *arena, gpu_code_list *codes, struct gpu_code code)
{
    if (codes->len < KIND_LIMIT && !has_code(*codes, code))
        vec_push(arena, codes, code);
}

/* Leaves `object->codes` empty if no architecture has a function. */
static void read_object(struct arena *arena, struct bytes entries, struct fatbin_group *object, size_t *unpacked)
{
    bool any_full = false, any_empty = false;
    for (struct entry entry; object->codes.len < KIND_LIMIT && next_entry(&entries, &entry);) {
        gpu_code_add(arena, &object->codes, entry.code);
        if (entry.code.ptx)
            object->ptx_size = entry.content.size;
        else if (!any_full && ++*unpacked < UNPACKING_LIMIT && cubin_is_empty(entry.content))
            any_empty = true;
        else
            any_full = true;
    }
    if (any_empty && !any_full)
        object->codes.len = 0;
}

static void add_object(struct arena *arena, struct fatbin *fatbin, struct fatbin_group object)
{
    struct fatbin_group *last = fatbin->groups.len ? &vec_last(fatbin->groups) : NULL;
    bool same = last && last->codes.len == object.codes.len;
    vec_each (code, object.codes)
        same = same && has_code(last->codes, *code);
    if (!same) {
        vec_push(arena, &fatbin->groups, {.objects = 0});
        last = &vec_last(fatbin->groups);
        vec_each (code, object.codes)
            vec_push(arena, &last->codes, *code);
    }
    last->objects++;
    last->ptx_size += object.ptx_size;
}

struct fatbin fatbin_read(struct arena *arena, struct bytes section, size_t most)
{
    struct fatbin fatbin = {0};
    struct fatbin_group object = {0};
    struct bytes entries;
    size_t unpacked = 0;
    for (size_t i = 0; most && i < CONTAINER_LIMIT && next_container(&section, &entries); i++) {
        object.codes.len = object.ptx_size = 0;
        read_object(arena, entries, &object, &unpacked);
        if (object.codes.len == KIND_LIMIT || fatbin.groups.len == GROUP_LIMIT)
            return fatbin;
        if (object.codes.len) {
            add_object(arena, &fatbin, object);
            most--;
        }
    }
    fatbin.whole = section.len < CONTAINER_HEADER;
    return fatbin;
}

/* PTX 7.x came with CUDA 11.x, 8.x with 12.x and 9.x with 13.x. */
static unsigned toolkit_of(const struct entry *entry)
{
    unsigned version = entry->code.ptx_version;
    return !entry->code.ptx ? cubin_toolkit(entry->content) : version >= 70 && version < 900 ? version + 40 : 0;
}

unsigned fatbin_toolkit(struct bytes section)
{
    unsigned stated[2] = {0, 0};
    struct bytes entries;
    struct entry entry;
    for (size_t i = 0; i < TOOLKIT_SAMPLE && next_container(&section, &entries); i++)
        for (size_t k = 0; k < TOOLKIT_SAMPLE * 4 && next_entry(&entries, &entry); k++) {
            stated[entry.code.ptx] = stated[entry.code.ptx] ? stated[entry.code.ptx] : toolkit_of(&entry);
            if (stated[0])
                return stated[0];
        }
    return stated[1];
}

struct bytes fatbin_section(const struct image *image)
{
    return image_section(image, ".nv_fatbin", ".nv_fatb", "__nv_fatbin");
}
