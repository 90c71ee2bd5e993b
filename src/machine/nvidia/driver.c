/* What a copy of the driver's library says about itself. */
#include "base/json.h"
#include "base/version.h"
#include "binary/soname.h"
#include "machine/nvidia/hardware.h"

/* Windows numbers the driver 32.0.15.6094 where NVIDIA says 560.94. */
const char *driver_version_on_windows(struct arena *arena, const char *version)
{
    long number = version ? version_field(version, 2) % 10 * 10000 + version_field(version, 3) % 10000 : 0;
    return number > 10000 ? text_format(arena, "%ld.%02ld", number / 100, number % 100) : NULL;
}

static void read_note(struct machine *machine, const struct image *image, struct driver_library *library)
{
    struct bytes note = elf_note(elf_section(&image->elf, ".note.cuda.fwd_compatibility"), "NVIDIA Corporation", 0, 4);
    const char *text = text_lower(machine->arena, text_copy(machine->arena, bytes_str(bytes_slice(note, 0, 4096))));
    struct json_object *json = json_read(str_of(text)), *branches = json_member(json, "driver");
    library->cuda = json_field(machine->arena, json, "cuda version");
    for (size_t i = 0; i < json_count(branches); i++)
        vec_push(machine->arena, &library->branches,
                 text_format(machine->arena, "%d", json_object_get_int(json_object_array_get_idx(branches, i))));
    json_object_put(json);
}

/* The real driver's text holds "stub library" and WSL's is small, so neither words nor size can tell a stub. */
static bool is_stub(const struct image *image)
{
    struct elf_symbol start;
    if (text_has(image->file->path, "/stubs/"))
        return true;
    if (!elf_exports(&image->elf, "cuInit", &start))
        return false;
    struct str code = bytes_str(bytes_slice(elf_at(&image->elf, start.value), 0, 10));
    code = str_starts(code, "\xf3\x0f\x1e\xfa") ? str_drop(code, 4) : code;
    return code.len >= 6 &&
           (!memcmp(code.ptr, "\xb8\x22\0\0\0\xc3", 6) || !memcmp(code.ptr, "\x40\x04\x80\x52\xc0\x03", 6));
}

struct driver_library driver_library_read(struct machine *machine, const struct image *image)
{
    if (image->format != IMAGE_ELF)
        return (struct driver_library){
            .version = image->pe ? driver_version_on_windows(machine->arena, pe_file_version(machine->arena, image->pe))
                                 : NULL};
    const char *number = soname_version(path_name(image->file->path));
    struct driver_library library = {.version =
                                         version_fields(number) >= 2 && version_field(number, 0) > 100 ? number : NULL,
                                     .stub = is_stub(image),
                                     .compat = text_has(image->file->path, "compat")};
    /* The older container runtime mounts the image's own copy into the system's directory. */
    if (!library.compat && library.version)
        library.compat = fs_glob(machine->fs, "/usr/local",
                                 text_format(machine->arena, "cuda*/compat/%s", path_name(image->file->path)))
                             .len &&
                         !text_eq(library.version, nvidia_hardware(machine)->kernel_module);
    read_note(machine, image, &library);
    return library;
}
