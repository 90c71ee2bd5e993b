/* Which file answers to a DLL's name. */
#include "loader/windows.h"

enum {
    SEARCH_FLAGS = DLL_OWN_DIRECTORY | DLL_PROGRAM_DIRECTORY | DLL_ADDED_DIRECTORIES | DLL_SYSTEM_DIRECTORY |
                   DLL_DEFAULT_DIRECTORIES
};

struct search {
    struct process *process;
    const struct windows *windows;
    struct need *need;
    const char *name;          /* with its extension */
    const char *own_directory; /* of the DLL that the load began with; it serves the whole tree */
    const char *program_directory;
};

static enum outcome judge(const struct search *s, struct attempt *attempt)
{
    struct file *file = fs_find(s->windows->fs, attempt->path, NULL);
    if (!file || file->status.kind != FILE_REGULAR)
        return OUTCOME_ABSENT;
    attempt->path =
        path_join(s->process->arena, fs_real(s->windows->fs, path_directory(s->process->arena, attempt->path)),
                  fs_link_target(s->windows->fs, attempt->path) ? path_name(attempt->path) : path_name(file->path));
    if (process_hides(s->process, attempt->path))
        return OUTCOME_ABSENT;
    const struct image *image = attempt->image = image_of(s->windows->loader.images, file);
    if (image->error == FILE_DENIED)
        return OUTCOME_DENIED;
    if (!image->pe || !image_is_sound(image)) {
        attempt->refusal = "not a valid Win32 application";
        return OUTCOME_REFUSED;
    }
    /* On Arm, the system's DLLs hold Intel code as well. */
    bool hybrid = image->pe->machine == PE_ARM64 && path_below(attempt->path, s->windows->system_directory);
    return hybrid || image_same_processor(image, s->windows->loader.native) ? OUTCOME_TAKEN : OUTCOME_OTHER_PROCESSOR;
}

/* Each of these is true if it ends the search. */
static bool try_file(struct search *s, const char *path, enum via via, const char *entry)
{
    struct attempt attempt = {.path = fs_absolute(s->windows->fs, path), .via = via, .entry = entry};
    attempt.outcome = judge(s, &attempt);
    vec_push(s->process->arena, &s->need->attempts, attempt);
    if (attempt.outcome == OUTCOME_TAKEN)
        s->need->how = attempt;
    return attempt.outcome == OUTCOME_TAKEN || attempt.outcome == OUTCOME_REFUSED;
}

static bool try_directory(struct search *s, const char *directory, enum via via)
{
    return directory && try_file(s, path_join(s->process->arena, directory, s->name), via, directory);
}

static bool assume_present(struct search *s)
{
    s->need->how = (struct attempt){.via = VIA_SYSTEM};
    return true;
}

static bool try_system(struct search *s)
{
    return try_directory(s, s->windows->system_directory, VIA_DEFAULT) ||
           (!s->windows->whole && windows_ships(s->name) && assume_present(s));
}

static bool try_standard(struct search *s, const char *first, enum via via)
{
    const struct dll_search *dlls = &s->process->dlls;
    if (try_directory(s, first, via) || try_directory(s, dlls->directory, VIA_ADDED_DIRECTORY) || try_system(s) ||
        try_directory(s, "/Windows/System", VIA_DEFAULT) || try_directory(s, "/Windows", VIA_DEFAULT) ||
        (!dlls->directory && try_directory(s, s->windows->fs->cwd, VIA_WORKING_DIRECTORY)))
        return true;
    names path =
        fs_path_list(s->windows->fs, dlls->path ? dlls->path : environment_get(s->process->environment, "PATH"));
    vec_each (directory, path)
        if (try_directory(s, *directory, VIA_PATH_VARIABLE))
            return true;
    return false;
}

/* Microsoft leaves their order open. This is Wine's. */
static bool try_added(struct search *s)
{
    const struct dll_search *dlls = &s->process->dlls;
    for (size_t i = dlls->added.len; i--;)
        if (try_directory(s, dlls->added.items[i], VIA_ADDED_DIRECTORY))
            return true;
    return try_directory(s, dlls->directory, VIA_ADDED_DIRECTORY);
}

static bool try_selected(struct search *s, unsigned flags)
{
    if (flags & DLL_DEFAULT_DIRECTORIES)
        flags |= DLL_PROGRAM_DIRECTORY | DLL_ADDED_DIRECTORIES | DLL_SYSTEM_DIRECTORY;
    return (flags & DLL_OWN_DIRECTORY && try_directory(s, s->own_directory, VIA_DLL_DIRECTORY)) ||
           (flags & DLL_PROGRAM_DIRECTORY && try_directory(s, s->program_directory, VIA_PROGRAM_DIRECTORY)) ||
           (flags & DLL_ADDED_DIRECTORIES && try_added(s)) || (flags & DLL_SYSTEM_DIRECTORY && try_system(s));
}

static bool try_directories(struct search *s, unsigned flags)
{
    if (flags & SEARCH_FLAGS && try_selected(s, flags))
        return true;
    if (flags & SEARCH_FLAGS && !(flags & DLL_THEN_STANDARD))
        return false;
    return flags & DLL_ALTERED_PATH && s->own_directory ? try_standard(s, s->own_directory, VIA_DLL_DIRECTORY)
                                                        : try_standard(s, s->program_directory, VIA_PROGRAM_DIRECTORY);
}

static bool try_loaded(struct search *s)
{
    struct object *object = process_find(s->process, text_lower(s->process->arena, s->name));
    if (object) {
        s->need->to = object;
        s->need->how = (struct attempt){.path = object->path, .via = VIA_LOADED, .image = object->image};
    }
    return object;
}

void windows_search(struct process *process, const struct load *load, struct need *need)
{
    struct arena *arena = process->arena;
    const struct object *top = load && load->need.how.via == VIA_PATH ? load->need.to : NULL;
    struct search s = {.process = process,
                       .windows = windows_of(process),
                       .need = need,
                       .own_directory = top ? path_directory(arena, top->path) : NULL,
                       .program_directory = process->program ? path_directory(arena, process->program->path) : NULL};
    s.name = need->name = fs_path(s.windows->fs, need->name);
    if (!strchr(path_name(s.name), '.'))
        s.name = need->name = text_format(arena, "%s.dll", s.name);
    const char *substitute = process_substitute(process, s.name);
    if (substitute)
        try_file(&s, substitute, VIA_WHAT_IF, NULL);
    else if (*s.name == '/' || (strchr(s.name, '/') && fs_is_file(s.windows->fs, s.name)))
        try_file(&s, s.name, VIA_PATH, NULL);
    else if (windows_owns(s.name))
        assume_present(&s);
    else if (!try_loaded(&s) && !try_directories(&s, load ? load->request.dll_flags : 0) &&
             windows_is_side_by_side(s.name))
        assume_present(&s);
}
