/* Starting a program and opening a library in it. */
#include "loader/dyld.h"

#include "base/version.h"

enum { DEPTH_LIMIT = 512 };

bool dyld_at_least(const struct loader *loader, const char *version)
{
    return !loader->version || version_compare(loader->version, version) >= 0;
}

bool dyld_owns(const char *path)
{
    return text_starts(path, "/usr/lib/") || text_starts(path, "/System/Library/");
}

static const char *reason_of(const struct process *process, const struct attempt *attempt)
{
    if (attempt->outcome != OUTCOME_OTHER_PROCESSOR)
        return attempt->refusal ? attempt->refusal : "no such file";
    return text_format(process->arena, "mach-o file, but is an incompatible architecture (have '%s', need '%s')",
                       image_processor(process->arena, attempt->image),
                       image_processor(process->arena, process->loader->native));
}

static void fail_need(struct process *process, struct load *load, const struct need *need)
{
    const struct attempt *incompatible = NULL;
    vec_each (attempt, need->attempts)
        incompatible = !incompatible && attempt->image ? attempt : incompatible;
    const char *start =
        text_format(process->arena, need == &load->need ? "dlopen(%s)" : "Library not loaded: %s", need->name);
    vec_push(process->arena, &load->failures,
             {.kind = incompatible && incompatible->refusal ? FAILURE_REFUSED : FAILURE_NOT_FOUND,
              .load = load,
              .need = need,
              .object = need->from,
              .message = incompatible ? text_format(process->arena, "%s: %s", start, reason_of(process, incompatible))
                                      : start});
}

/* True if it has brought in a new object. */
static bool resolve(struct process *process, struct load *load, struct need *need)
{
    dyld_search(process, need, need != &load->need);
    if (need->how.image && !need->to)
        need->to = process_find_file(process, need->how.image);
    if (!need->how.image && need->how.via != VIA_SYSTEM && !need->dispensable)
        fail_need(process, load, need);
    if (need->to || !need->how.image)
        return false;
    need->to = process_add(process, load, need);
    if (need->to->image->macho->id.name)
        process_add_name(process, need->to, need->to->image->macho->id.name);
    return true;
}

/* All of an image's own dependencies come first, and then each is expanded in turn. */
static void load_dependents(struct process *process, struct load *load, struct object *object, unsigned depth)
{
    object_list fresh = {0};
    if (depth == DEPTH_LIMIT)
        vec_push(process->arena, &process->unchecked, object);
    if (depth == DEPTH_LIMIT || (dyld_owns(object->path) && object != process->program))
        return;
    vec_each (dylib, object->image->macho->dylibs) {
        struct need *need = arena_new(process->arena, struct need);
        *need = (struct need){.name = dylib->name,
                              .from = object,
                              .dispensable = dylib->link == MACHO_LINK_WEAK || dylib->link == MACHO_LINK_LAZY};
        if (resolve(process, load, need))
            vec_push(process->arena, &fresh, need->to);
        if (need->to)
            need->to->global = true;
        if (need->how.via != VIA_SYSTEM)
            vec_push(process->arena, &object->needs, need);
    }
    vec_each (next, fresh)
        load_dependents(process, load, *next, depth + 1);
}

static void link_new_objects(struct process *process, struct load *load)
{
    for (size_t i = load->objects_before; i < process->objects.len; i++)
        if (process->binds && !dyld_owns(process->objects.items[i]->path))
            dyld_bind(process, load, process->objects.items[i]);
    process_end_load(process, load);
}

/* RTLD_LOCAL hides only the image that is opened, not its dependencies. */
static struct load *open_library(struct process *process, struct load_request request)
{
    struct load *load = process_begin_load(process, request);
    if (resolve(process, load, &load->need))
        load_dependents(process, load, load->need.to, 0);
    if (load->need.to)
        load->need.to->global |= request.global;
    link_new_objects(process, load);
    return load;
}

/* System Integrity Protection takes the DYLD_ variables away from Apple's programs. */
static bool is_restricted(const struct loader *loader, const struct file *file)
{
    return file->status.set_id || (dyld_at_least(loader, "10.11") &&
                                   (text_starts(file->path, "/usr/bin/") || text_starts(file->path, "/System/")));
}

static void insert_libraries(struct process *process, struct load *load)
{
    const char *list = process->secure ? NULL : environment_get(process->environment, "DYLD_INSERT_LIBRARIES");
    names paths = fs_path_list(process->loader->images->fs, list);
    vec_each (path, paths) {
        struct need *need = arena_new(process->arena, struct need);
        *need = (struct need){.name = *path, .from = process->program, .dispensable = true};
        if (!**path || !resolve(process, load, need))
            continue;
        need->how.via = VIA_PRELOAD;
        need->to->global = true;
        vec_push(process->arena, &process->program->needs, need);
        load_dependents(process, load, need->to, 0);
    }
}

static void start(struct process *process, const char *program)
{
    const struct loader *loader = process->loader;
    struct load *load = process_begin_load(
        process,
        (struct load_request){.name = program ? program : "/usr/lib/libSystem.B.dylib", .global = true, .lazy = true});
    if (!program)
        return;
    load->need.how = (struct attempt){.path = program, .via = VIA_PROGRAM, .image = loader->native};
    process->program = load->need.to = process_add(process, load, &load->need);
    process->program->global = true;
    process->secure = is_restricted(loader, loader->native->file);
    insert_libraries(process, load);
    load_dependents(process, load, process->program, 0);
    link_new_objects(process, load);
}

static void search(struct process *process, struct need *need)
{
    dyld_search(process, need, false);
}

struct loader *dyld_open(struct images *images, const struct image *image)
{
    struct fs *fs = images->fs;
    struct loader *loader = arena_new(fs->arena, struct loader);
    struct str list = fs_text(fs, "/System/Library/CoreServices/SystemVersion.plist");
    const char *version = version_in(fs->arena, str_take(str_after(list, "<key>ProductVersion</key>"), 64), 2);
    *loader = (struct loader){LOADER_DYLD, images, image, version, start, open_library, search};
    return loader;
}
