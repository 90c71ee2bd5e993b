/* A static program on a machine with no C library. The kernel starts it, and nothing can be loaded into it. */
#include "loader/loader.h"

static void start(struct process *process, const char *program)
{
    struct load *load = process_begin_load(process, (struct load_request){.name = program});
    process->program = process_add_given(process, load, &load->need, program);
    process_end_load(process, load);
}

static void search(struct process *process, struct need *need)
{
    const struct image *image = image_open(process->loader->images, need->name);
    if (image)
        vec_push(process->arena, &need->attempts,
                 {.path = need->name,
                  .via = VIA_PATH,
                  .outcome = OUTCOME_REFUSED,
                  .image = image,
                  .refusal = "the program is static, and this machine has no loader"});
}

static struct load *refuse(struct process *process, struct load_request request)
{
    struct load *load = process_begin_load(process, request);
    search(process, &load->need);
    vec_push(process->arena, &load->failures,
             {.kind = FAILURE_REFUSED,
              .load = load,
              .need = &load->need,
              .object = process->program,
              .message = "Dynamic loading not supported"});
    return load;
}

struct loader *static_open(struct images *images, const struct image *image)
{
    if (!image_is_sound(image) || !image_is_program(image) || image->elf.interpreter || image->elf.needs.len)
        return NULL;
    struct loader *loader = arena_new(images->fs->arena, struct loader);
    *loader = (struct loader){
        .kind = LOADER_GLIBC, .images = images, .native = image, .start = start, .open = refuse, .search = search};
    return loader;
}
