/* From a name to a file: _dl_map_object in dl-load.c. */
#include "loader/glibc.h"

/* Past this many tries, a list is no longer walked for each name, and `why` shows only the directories that count. */
enum { TRIES_BEFORE_INDEX = 20000 };

struct search_directory {
    const char *path, *entry;
    const names *subdirectories;
};

struct search_list {
    VEC(struct search_directory) directories;
    size_t tries;
    struct map holders; /* from a name to the `places` that hold it; from no name to those that cannot be listed */
};

typedef VEC(size_t) places;

struct search {
    struct process *process;
    struct glibc *system;
    struct need *need;
    const char *name;
};

/* The program's directory has its links resolved, as it comes from /proc/self/exe. A library's does not. */
static const char *origin_of(const struct process *process, const struct object *object)
{
    if (!object || (process->secure && object == process->program))
        return NULL;
    if (object == process->program)
        return object->image->file->parent->path;
    return path_directory(process->arena, fs_absolute(glibc_of(process)->fs, object->path));
}

static bool take_token(struct str *text, const char *token)
{
    bool braced = str_starts(*text, "{");
    struct str name = str_drop(*text, braced), rest = str_drop(name, strlen(token));
    if (!str_starts(name, token) ||
        (braced ? !str_starts(rest, "}") : rest.len && is_name_char(*rest.ptr) && !(*rest.ptr & 0x80)))
        return false;
    *text = str_drop(rest, braced);
    return true;
}

/* NULL if a token has no value, which drops the whole entry. */
static const char *expand_tokens(struct process *process, const char *text, const struct object *owner)
{
    struct buffer expanded = {.arena = process->arena};
    struct str rest = str_of(text);
    while (memchr(rest.ptr, '$', rest.len)) {
        buffer_add(&expanded, str_cut(&rest, '$'));
        const char *value = take_token(&rest, "ORIGIN")     ? origin_of(process, owner)
                            : take_token(&rest, "PLATFORM") ? glibc_platform(glibc_of(process))
                            : take_token(&rest, "LIB")      ? glibc_of(process)->lib_token
                                                            : "$";
        if (!value || expanded.len > 4096)
            return NULL;
        buffer_add(&expanded, str_of(value));
    }
    buffer_add(&expanded, rest);
    return buffer_text(&expanded);
}

static struct search_directory search_directory(struct glibc *system, const char *path, const char *entry)
{
    struct arena *lasting = system->fs->arena;
    names *subdirectories = map_get(&system->directories, str_of(path));
    if (!subdirectories) {
        subdirectories = arena_new(lasting, names);
        *subdirectories = glibc_subdirectories(system, path);
        *map_at(lasting, &system->directories, str_of(text_copy(lasting, str_of(path)))) = subdirectories;
    }
    return (struct search_directory){path, entry, subdirectories};
}

static struct search_list *parse_list(struct process *process, const char *text, const char *separators,
                                      const struct object *owner)
{
    struct search_list *list = arena_new(process->arena, struct search_list);
    struct map seen = {0};
    names entries = text && *text ? names_split(process->arena, text, separators) : (names){0};
    vec_each (entry, entries) {
        const char *path = expand_tokens(process, *entry, owner);
        while (text_ends(path, "/") && path[1])
            path = text_copy(process->arena, (struct str){path, strlen(path) - 1});
        if (path && map_add(process->arena, &seen, path))
            vec_push(process->arena, &list->directories, search_directory(glibc_of(process), path, *entry));
    }
    return list;
}

static bool hidden_by_what_if(const struct search *s, const struct file *file)
{
    vec_each (substitute, s->process->substitutes)
        if (!substitute->name && fs_find(s->system->fs, substitute->path, NULL) == file)
            return true;
    return false;
}

static enum outcome try_file(struct search *s, struct attempt attempt)
{
    enum file_error error;
    struct file *file = fs_find(s->system->fs, attempt.path, &error);
    if (file && !hidden_by_what_if(s, file))
        glibc_verify(s->system, file, &attempt);
    else if (error == FILE_LOOP || error == FILE_DENIED)
        attempt.outcome = error == FILE_LOOP ? OUTCOME_LOOP : OUTCOME_DENIED;
    else
        attempt.outcome = !file && fs_link_target(s->system->fs, attempt.path) ? OUTCOME_DANGLING : OUTCOME_ABSENT;
    vec_push(s->process->arena, &s->need->attempts, attempt);
    return attempt.outcome;
}

static bool ends_search(enum outcome outcome)
{
    return outcome == OUTCOME_TAKEN || outcome == OUTCOME_REFUSED;
}

static enum outcome search_directory_for(struct search *s, const struct search_directory *directory, enum via via,
                                         const struct object *owner)
{
    enum outcome outcome = OUTCOME_ABSENT;
    for (size_t i = 0; i <= directory->subdirectories->len && !ends_search(outcome); i++) {
        const char *place = i < directory->subdirectories->len ? directory->subdirectories->items[i] : directory->path;
        outcome = try_file(s, (struct attempt){.path = path_join(s->process->arena, place, s->name),
                                               .via = via,
                                               .owner = owner,
                                               .entry = directory->entry});
    }
    return outcome;
}

static void note_holder(struct arena *arena, struct search_list *list, const char *name, size_t place)
{
    void **known = map_at(arena, &list->holders, str_of(name));
    places *holders = *known = *known ? *known : arena_new(arena, places);
    vec_push(arena, holders, place);
}

static void index_list(struct search *s, struct search_list *list)
{
    for (size_t i = 0; i < list->directories.len; i++) {
        const struct search_directory *directory = &list->directories.items[i];
        enum file_error error;
        struct file *file = fs_find(s->system->fs, *directory->path ? directory->path : ".", &error);
        names listing = fs_list_directory(s->system->fs, file);
        if (file ? !file->complete || directory->subdirectories->len : error != FILE_ABSENT)
            listing = names_of(s->process->arena, "");
        vec_each (name, listing)
            note_holder(s->process->arena, list, *name, i);
    }
    note_holder(s->process->arena, list, "", list->directories.len);
}

static size_t first_from(const places *sorted, size_t least, size_t bound)
{
    size_t low = 0;
    for (size_t high = sorted->len; low < high;) {
        size_t middle = (low + high) / 2;
        *(sorted->items[middle] < least ? &low : &high) = middle + (sorted->items[middle] < least);
    }
    return low < sorted->len && sorted->items[low] < bound ? sorted->items[low] : bound;
}

/* The first place from `at` on that is worth a try. */
static size_t next_place(struct search *s, struct search_list *list, size_t at)
{
    if (list->tries++ == TRIES_BEFORE_INDEX)
        index_list(s, list);
    const places *lists[] = {map_get(&list->holders, str_of("")), map_get(&list->holders, str_of(s->name))};
    size_t next = lists[0] ? list->directories.len : at;
    for (size_t i = 0; i < countof(lists) && lists[i]; i++)
        next = first_from(lists[i], at, next);
    return next;
}

static bool search_list(struct search *s, struct search_list *list, enum via via, const struct object *owner)
{
    for (size_t at = 0; (at = next_place(s, list, at)) < list->directories.len; at++) {
        const struct search_directory *directory = &list->directories.items[at];
        enum outcome outcome = search_directory_for(s, directory, via, owner);
        if (ends_search(outcome))
            return true;
        /* Any error but "absent" or "denied", in a directory that exists, abandons this list but not the search. */
        if (outcome == OUTCOME_LOOP && fs_is_directory(s->system->fs, *directory->path ? directory->path : "."))
            return false;
    }
    return false;
}

static bool search_run_path(struct search *s, struct object *owner, enum via via)
{
    const char *text = !owner ? NULL : via == VIA_RPATH ? owner->image->elf.rpath : owner->image->elf.runpath;
    if (text && !owner->run_path)
        owner->run_path = parse_list(s->process, text, ":", owner);
    return text && search_list(s, owner->run_path, via, owner);
}

static bool search_rpath_chain(struct search *s, struct object *requester)
{
    for (struct object *owner = requester; owner && owner != s->process->program; owner = owner->parent)
        if (search_run_path(s, owner, VIA_RPATH))
            return true;
    return search_run_path(s, s->process->program, VIA_RPATH);
}

static bool search_library_path(struct search *s)
{
    struct process *process = s->process;
    if (!process->library_path) {
        const char *text = process->secure ? NULL : environment_get(process->environment, "LD_LIBRARY_PATH");
        process->library_path = parse_list(process, text, ":;", process->program);
    }
    return search_list(s, process->library_path, VIA_LD_LIBRARY_PATH, NULL);
}

/* The cache gives one path. If that file is gone, its other entries for the name are not tried. */
static bool search_cache(struct search *s, bool no_defaults)
{
    const char *path = glibc_cached(s->system, s->name);
    vec_each (directory, s->system->default_directories)
        if (no_defaults && path && path_below(path, *directory))
            path = NULL;
    if (path)
        return ends_search(try_file(s, (struct attempt){.path = path, .via = VIA_CACHE}));
    vec_push(s->process->arena, &s->need->attempts,
             {.path = s->system->cache_path, .via = VIA_CACHE, .outcome = OUTCOME_NOT_CACHED});
    return false;
}

static bool search_defaults(struct search *s)
{
    struct search_list list = {0};
    vec_each (directory, s->system->default_directories)
        vec_push(s->process->arena, &list.directories, search_directory(s->system, *directory, *directory));
    return search_list(s, &list, VIA_DEFAULT, NULL);
}

static bool search_what_if(struct search *s)
{
    vec_each (substitute, s->process->substitutes)
        if (text_eq(substitute->name, s->name))
            return ends_search(try_file(s, (struct attempt){.path = substitute->path, .via = VIA_WHAT_IF}));
    return false;
}

/* The order of ld.so(8). RUNPATH on the requester switches off every RPATH above it. */
static bool search_everywhere(struct search *s, struct object *requester)
{
    bool has_runpath = requester && requester->image->elf.runpath;
    bool no_defaults = requester && requester->image->elf.no_default_libraries;
    if (strchr(s->name, '/'))
        return ends_search(try_file(s, (struct attempt){.path = s->name, .via = VIA_PATH}));
    return (!has_runpath && search_rpath_chain(s, requester)) || search_library_path(s) ||
           search_run_path(s, requester, VIA_RUNPATH) || search_cache(s, no_defaults) ||
           (!no_defaults && search_defaults(s));
}

void glibc_search(struct process *process, struct need *need)
{
    const char *expanded = strchr(need->name, '$') ? expand_tokens(process, need->name, need->from) : need->name;
    struct search s = {process, glibc_of(process), need, expanded ? expanded : need->name};
    need->to = process_find(process, s.name);
    if (need->to)
        need->how = (struct attempt){.path = need->to->path, .via = VIA_LOADED, .image = need->to->image};
    else if ((search_what_if(&s) || search_everywhere(&s, need->from)) &&
             vec_last(need->attempts).outcome == OUTCOME_TAKEN)
        need->how = vec_last(need->attempts);
}
