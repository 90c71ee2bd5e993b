/* Where CPython on macOS differs: universal programs and framework builds. */
#include "python/interpreter.h"

/* pip installs for the processor that the interpreter runs as. */
static uint32_t cpu_of_wheels(struct fs *fs, const char *prefix)
{
    names records = fs_glob(fs, prefix, "lib/python*/site-packages/*.dist-info/WHEEL");
    long lead = 0;
    vec_each (record, records) {
        struct str text = fs_text(fs, *record);
        lead += str_has(text, "_arm64") - str_has(text, "_x86_64");
    }
    bool arm = lead ? lead > 0 : fs_exists(fs, "/opt/homebrew") || fs_exists(fs, "/Library/Apple/usr/libexec/oah");
    return arm ? MACHO_ARM64 : MACHO_X86_64;
}

const struct image *macos_python_slice(struct images *images, const struct image *image, const char *prefix)
{
    prefix = prefix ? prefix : image->file->parent->parent->path;
    return image_choose_slice(images, image, image->macho->fat ? cpu_of_wheels(images->fs, prefix) : image->macho->cpu);
}

const char *macos_python_framework(struct fs *fs, const struct image *image)
{
    names needs = image_needs(fs->arena, image);
    vec_each (need, needs) {
        if (!text_matches(*need, "*Python*.framework/Versions/*/Python*") && !text_matches(*need, "@*/Python*"))
            continue;
        const char *path = text_replace(fs->arena, *need, "@executable_path", image->file->parent->path);
        path = text_replace(fs->arena, path, "@loader_path", image->file->parent->path);
        if (*path == '/')
            return fs_real(fs, path_directory(fs->arena, path));
    }
    return NULL;
}
