/* Binary files of the examined machine, each mapped and parsed once. */
#ifndef WHYLOAD_BINARY_IMAGE_H
#define WHYLOAD_BINARY_IMAGE_H

#include "binary/elf_symbols.h"
#include "host/fs.h"

struct image {
    struct file *file;
    enum file_error error; /* if set, `elf` is empty */
    struct elf elf;
};

struct images {
    struct fs *fs;
    struct map by_path;
};

const struct image *image_of(struct images *images, struct file *file);
/* NULL unless `path` leads to an undamaged ELF file. */
const struct image *image_open(struct images *images, const char *path);
/* By device and inode, as loaders compare files. */
bool image_same_file(const struct image *a, const struct image *b);
bool image_same_processor(const struct image *a, const struct image *b);
/* The strings in the file's read-only data that begin with `prefix`. */
names image_strings(struct arena *arena, const struct image *image, const char *prefix);
const char *image_soname(const struct image *image);
names image_needs(struct arena *arena, const struct image *image);
bool image_exports(const struct image *image, const char *symbol);
const char *image_processor(struct arena *arena, const struct image *image);
/* Its fat binary containers; empty if it has none. */
struct bytes image_gpu_code(const struct image *image);

#endif
