#include "binary/image.h"

enum { STRING_COUNT_LIMIT = 4096, STRING_LENGTH_LIMIT = 256 };

const struct image *image_of(struct images *images, struct file *file)
{
    struct arena *arena = images->fs->arena;
    void **known = map_at(arena, &images->by_path, str_of(file->path));
    if (*known)
        return *known;
    struct image *image = arena_new(arena, struct image);
    *known = image;
    image->file = file;
    image->error = fs_map(images->fs, file);
    if (!image->error)
        elf_read(arena, file->mapping, &image->elf);
    return image;
}

const struct image *image_open(struct images *images, const char *path)
{
    struct file *file = fs_find(images->fs, path, NULL);
    const struct image *image = file ? image_of(images, file) : NULL;
    return image && !image->error && !image->elf.damage ? image : NULL;
}

bool image_same_file(const struct image *a, const struct image *b)
{
    return a->file->status.inode == b->file->status.inode && a->file->status.device == b->file->status.device;
}

bool image_same_processor(const struct image *a, const struct image *b)
{
    return a->elf.machine == b->elf.machine && a->elf.wide == b->elf.wide &&
           a->elf.file.big_endian == b->elf.file.big_endian;
}

names image_strings(struct arena *arena, const struct image *image, const char *prefix)
{
    names found = {0};
    struct map seen = {0};
    struct str rest = bytes_str(elf_section(&image->elf, ".rodata"));
    for (; found.len < STRING_COUNT_LIMIT && (rest = str_find(rest, prefix)).ptr;
         rest = str_drop(rest, strlen(prefix))) {
        struct str string = bytes_string(bytes_of(str_take(rest, STRING_LENGTH_LIMIT)), 0);
        if (!string.ptr || map_get(&seen, string))
            continue;
        vec_push(arena, &found, text_copy(arena, string));
        map_add(arena, &seen, vec_last(found));
    }
    os_forget(image->file->mapping);
    return found;
}

const char *image_soname(const struct image *image)
{
    return image->elf.soname;
}

names image_needs(struct arena *arena, const struct image *image)
{
    names needs = {0};
    vec_each (need, image->elf.needs)
        vec_push(arena, &needs, need->name);
    return needs;
}

bool image_exports(const struct image *image, const char *symbol)
{
    return elf_exports(&image->elf, symbol, NULL);
}

const char *image_processor(struct arena *arena, const struct image *image)
{
    return elf_machine_name(arena, &image->elf);
}

struct bytes image_gpu_code(const struct image *image)
{
    return elf_section(&image->elf, ".nv_fatbin");
}
