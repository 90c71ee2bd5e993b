/* From a name to a file: load_library, path_open, fixup_rpath and map_library. */
#include "loader/musl.h"

/* The loader builds each path in a buffer of 2 * NAME_MAX + 2 bytes, and passes over one that does not fit. */
enum { PATH_BUFFER = 512, RUN_PATH_LIMIT = 1 << 20 };

struct search {
    struct process *process;
    struct musl *system;
    struct need *need;
};

bool musl_owns(const char *name)
{
    struct str rest = str_of(name);
    return strchr(name, '.') && str_among(str_cut(&rest, '.'), "libc libm libpthread librt libdl libutil libxnet");
}

/* The process also knows objects by their sonames, which musl never reads. The prefix keeps the two apart. */
static const char *search_key(struct process *process, const char *name)
{
    return text_format(process->arena, "\nsearched\n%s", name);
}

/* A file that was loaded already, under another name, goes on answering only to its own. */
void musl_remember(struct process *process, const struct need *need)
{
    if (need->how.via == VIA_LOADED || strchr(need->name, '/'))
        return;
    const char *name = need->how.via == VIA_WHAT_IF ? need->name : path_name(need->to->path);
    process_add_name(process, need->to, search_key(process, name));
}

/* Neither the magic number, the class nor the processor is examined, so some files fail only when they are used. */
static const char *refusal_of(const struct search *s, const struct image *image)
{
    const struct elf *elf = &image->elf, *own = &s->system->loader.native->elf;
    if (image->error)
        return image->error == FILE_IS_DIRECTORY ? "Is a directory" : "I/O error";
    if ((elf->type != ELF_SHARED && elf->type != ELF_EXECUTABLE) || elf->wide != own->wide ||
        elf->file.big_endian != own->file.big_endian)
        return "Exec format error";
    if (elf->damage == ELF_MISALIGNED || elf->damage == ELF_CUT_SHORT || elf->damage == ELF_BAD_DYNAMIC ||
        elf->damage == ELF_PAST_LIMITS)
        return ""; /* the loader does not notice, and crashes */
    if (elf->damage || !elf->dynamic)
        return "Exec format error";
    if (fs_forbids_execution(s->system->fs, image->file))
        return "Operation not permitted";
    if (elf->machine != own->machine)
        return text_format(s->process->arena, "unsupported relocation type %u", musl_first_relocation(elf));
    return NULL;
}

static bool hidden_by_what_if(const struct search *s, const struct file *file)
{
    vec_each (substitute, s->process->substitutes)
        if (!substitute->name && fs_find(s->system->fs, substitute->path, NULL) == file)
            return true;
    return false;
}

static enum outcome judge(const struct search *s, struct attempt *attempt)
{
    enum file_error error;
    struct file *file = fs_find(s->system->fs, attempt->path, &error);
    if (!file && (error == FILE_LOOP || error == FILE_DENIED))
        return error == FILE_LOOP ? OUTCOME_LOOP : OUTCOME_DENIED;
    if (!file || hidden_by_what_if(s, file))
        return !file && fs_link_target(s->system->fs, attempt->path) ? OUTCOME_DANGLING : OUTCOME_ABSENT;
    attempt->image = image_of(s->system->loader.images, file);
    if (attempt->image->error == FILE_DENIED)
        return OUTCOME_DENIED;
    attempt->refusal = refusal_of(s, attempt->image);
    return attempt->refusal ? OUTCOME_REFUSED : OUTCOME_TAKEN;
}

/* Whether the search ends here: the first file that opens is final, and so is a loop of links. */
static bool try_file(struct search *s, struct attempt attempt)
{
    attempt.outcome = judge(s, &attempt);
    vec_push(s->process->arena, &s->need->attempts, attempt);
    return attempt.outcome == OUTCOME_TAKEN || attempt.outcome == OUTCOME_REFUSED || attempt.outcome == OUTCOME_LOOP;
}

static bool try_directory(struct search *s, const char *directory, struct attempt attempt)
{
    if (!*directory || strlen(directory) + 1 + strlen(s->need->name) >= PATH_BUFFER)
        return false;
    attempt.path = text_format(s->process->arena, "%s/%s", directory, s->need->name);
    return try_file(s, attempt);
}

static bool search_list(struct search *s, names directories, enum via via)
{
    vec_each (directory, directories)
        if (try_directory(s, *directory, (struct attempt){.via = via, .entry = *directory}))
            return true;
    return false;
}

/* The program's directory has its links resolved, as it comes from /proc/self/exe. A library's does not. */
static const char *origin_of(const struct process *process, const struct object *object)
{
    if (process->secure && (object == process->program || *object->path != '/'))
        return NULL;
    return object == process->program ? object->image->file->parent->path
                                      : path_directory(process->arena, object->path);
}

/* NULL if `text` holds any other `$` than that of $ORIGIN, or the origin is unknown. */
static const char *expand_origin(struct arena *arena, const char *text, const char *origin)
{
    struct buffer expanded = {.arena = arena};
    struct str rest = str_of(text);
    while (memchr(rest.ptr, '$', rest.len)) {
        buffer_add(&expanded, str_cut(&rest, '$'));
        size_t length = str_starts(rest, "ORIGIN") ? 6 : str_starts(rest, "{ORIGIN}") ? 8 : 0;
        if (!length || !origin || expanded.len > RUN_PATH_LIMIT)
            return NULL;
        buffer_add(&expanded, str_of(origin));
        rest = str_drop(rest, length);
    }
    buffer_add(&expanded, rest);
    return buffer_text(&expanded);
}

/* The two tags mean the same. One entry that cannot be expanded voids the whole path. */
static bool search_run_path(struct search *s, const struct object *owner)
{
    struct arena *arena = s->process->arena;
    const struct elf *elf = &owner->image->elf;
    const char *text = elf->runpath ? elf->runpath : elf->rpath, *origin = text ? origin_of(s->process, owner) : NULL;
    if (!text || !expand_origin(arena, text, origin))
        return false;
    names entries = names_split(arena, text, ":\n");
    vec_each (entry, entries) {
        struct attempt attempt = {.via = elf->runpath ? VIA_RUNPATH : VIA_RPATH, .owner = owner, .entry = *entry};
        if (try_directory(s, expand_origin(arena, *entry, origin), attempt))
            return true;
    }
    return false;
}

/* What dlopen loads hangs from the program, and a preload from nothing. */
static const struct object *needed_by(const struct process *process, const struct object *object)
{
    if (object == process->program || object->first_need->how.via == VIA_PRELOAD)
        return NULL;
    return object->parent ? object->parent : process->program;
}

static bool search_run_paths(struct search *s, const struct object *requester)
{
    for (const struct object *owner = requester; owner; owner = needed_by(s->process, owner))
        if (search_run_path(s, owner))
            return true;
    return false;
}

static bool search_library_path(struct search *s)
{
    const char *text = s->process->secure ? NULL : environment_get(s->process->environment, "LD_LIBRARY_PATH");
    return text && search_list(s, names_split(s->process->arena, text, ":\n"), VIA_LD_LIBRARY_PATH);
}

static bool search_what_if(struct search *s)
{
    const char *path = process_substitute(s->process, s->need->name);
    return path && try_file(s, (struct attempt){.path = path, .via = VIA_WHAT_IF});
}

static bool search_everywhere(struct search *s, const struct object *requester)
{
    if (strchr(s->need->name, '/'))
        return try_file(s, (struct attempt){.path = s->need->name, .via = VIA_PATH});
    return search_library_path(s) || search_run_paths(s, requester) ||
           search_list(s, s->system->default_directories, VIA_DEFAULT);
}

/* Any other C library, glibc's too, is dropped in favour of musl. */
static bool is_c_library(const struct image *image)
{
    return image_exports(image, "__libc_start_main") && image_exports(image, "stdin");
}

static void reuse(struct need *need, struct object *object)
{
    need->to = object;
    need->how = (struct attempt){.path = object->path, .via = VIA_LOADED, .image = object->image};
}

void musl_search_from(struct process *process, struct need *need, const struct object *requester)
{
    struct search s = {process, musl_of(process), need};
    struct object *self = process_find_file(process, process->loader->native);
    bool is_self = musl_owns(need->name) || text_eq(need->name, s.system->path);
    struct object *known = is_self ? self : process_find(process, search_key(process, need->name));
    if (known)
        reuse(need, known);
    else if (*need->name && (search_what_if(&s) || search_everywhere(&s, requester)) &&
             vec_last(need->attempts).outcome == OUTCOME_TAKEN)
        need->how = vec_last(need->attempts);
    if (need->how.image && !need->to && !process_find_file(process, need->how.image) && is_c_library(need->how.image))
        reuse(need, self);
}

void musl_search(struct process *process, struct need *need)
{
    musl_search_from(process, need, process->program);
}

/* The message gives errno, which the last attempt left. */
static const char *reason_of(const struct need *need)
{
    if (!need->attempts.len)
        return *need->name ? "No such file or directory" : "Invalid argument";
    switch (vec_last(need->attempts).outcome) {
    case OUTCOME_REFUSED: return vec_last(need->attempts).refusal;
    case OUTCOME_DENIED: return "Permission denied";
    case OUTCOME_LOOP: return "Symbolic link loop";
    default: return "No such file or directory";
    }
}

const char *musl_need_error(struct arena *arena, const struct need *need, bool dependency)
{
    const char *reason = reason_of(need);
    if (!*reason)
        return vec_last(need->attempts).image->elf.damage == ELF_CUT_SHORT ? "Bus error (Python crashes)"
                                                                           : "Segmentation fault (Python crashes)";
    if (text_starts(reason, "unsupported relocation"))
        return text_format(arena, "Error relocating %s: %s", vec_last(need->attempts).path, reason);
    if (dependency)
        return text_format(arena, "Error loading shared library %s: %s (needed by %s)", need->name, reason,
                           need->from->path);
    return text_format(arena, "Error loading shared library %s: %s", need->name, reason);
}
