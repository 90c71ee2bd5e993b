#include "host/fs.h"

#include "host/thread.h"

enum { LINK_LIMIT = 40 /* Linux's own */, PATH_LIMIT = 4096, NAME_LIMIT = 1024 };

#ifdef _WIN32
enum { HOST_IS_WINDOWS = 1 };
#else
enum { HOST_IS_WINDOWS = 0 };
#endif

static bool holds_windows(struct fs *fs)
{
    return fs_glob(fs, "/", "[Ww][Ii][Nn][Dd][Oo][Ww][Ss]/[Ss][Yy][Ss][Tt][Ee][Mm]32").len;
}

static struct fs *fs_new(struct arena *arena, const struct source *source, const char *cwd)
{
    struct fs *fs = arena_new(arena, struct fs);
    *fs = (struct fs){.arena = arena, .source = source, .cwd = cwd};
    fs->top = (struct file){.path = "/", .parent = &fs->top, .status.kind = FILE_DIRECTORY};
    return fs;
}

struct fs *fs_twin(struct arena *arena, struct fs *fs, struct answers *listings)
{
    struct fs *twin = fs_new(arena, fs->source, fs->cwd);
    twin->windows = fs->windows;
    twin->macos = fs->macos;
    twin->listings = fs->listings = listings;
    return twin;
}

struct fs *fs_open_windows(struct arena *arena, const struct source *source, const char *cwd)
{
    struct fs *fs = fs_new(arena, source, cwd);
    fs->windows = true;
    fs->cwd = fs_path(fs, cwd);
    return fs;
}

struct fs *fs_open(struct arena *arena, const struct source *source, const char *cwd)
{
    struct fs *fs = fs_new(arena, source, cwd);
    if (source->here ? HOST_IS_WINDOWS : holds_windows(fs))
        return fs_open_windows(arena, source, cwd);
    fs->macos = fs_is_file(fs, "/System/Library/CoreServices/SystemVersion.plist");
    return fs;
}

struct fs *fs_open_here(struct arena *arena)
{
    return fs_open(arena, source_directory(arena, ""), "/");
}

void fs_close(struct fs *fs)
{
    vec_each (file, fs->mapped)
        fs->source->unmap((*file)->mapping);
    if (fs->earlier)
        fs_close(fs->earlier);
}

const struct file_status *fs_status(struct fs *fs, struct file *file)
{
    if (!file->has_status)
        file->error = fs->source->status(fs->source, file->path, &file->status);
    file->has_status = true;
    return &file->status;
}

/* A listing leaves only the kind of each entry, as most are never asked for. */
static struct file *listed_as(enum file_kind kind)
{
    static const struct file marks[FILE_SPECIAL + 1] = {
        {.status.kind = FILE_UNKNOWN}, {.status.kind = FILE_REGULAR}, {.status.kind = FILE_DIRECTORY},
        {.status.kind = FILE_LINK},    {.status.kind = FILE_SPECIAL},
    };
    return (struct file *)&marks[kind];
}

/* The spelling that `directory` has for `name`. A tree that was copied to Linux may hold several, so the exact one
 * wins.
 */
static struct str listed_name(struct fs *fs, struct file *directory, struct str name)
{
    names listing = fs_list_directory(fs, directory);
    char lower[NAME_LIMIT];
    if (map_get(&directory->children, name) || name.len > sizeof lower)
        return name;
    if (!directory->folded.len)
        vec_each (entry, listing)
            *map_at(fs->arena, &directory->folded, str_of(text_lower(fs->arena, *entry))) = entry;
    for (size_t i = 0; i < name.len; i++)
        lower[i] = name.ptr[i] >= 'A' && name.ptr[i] <= 'Z' ? (char)(name.ptr[i] | 0x20) : name.ptr[i];
    const char **entry = map_get(&directory->folded, (struct str){lower, name.len});
    return entry ? str_of(*entry) : name;
}

static struct file *child_of(struct fs *fs, struct file *directory, struct str name)
{
    name = fs->windows || fs->macos ? listed_name(fs, directory, name) : name;
    struct file *known = map_get(&directory->children, name);
    /* No listing holds the other drives, or the short names such as PROGRA~1. */
    bool unlisted = fs->windows && (str_ends(name, ":") || str_has(name, "~"));
    if (known ? known->path != NULL : directory->complete && !unlisted)
        return known;
    struct file *child = arena_new(fs->arena, struct file);
    child->path = text_concat(fs->arena, str_of(directory->path), directory == &fs->top ? "" : "/", name);
    child->parent = directory;
    child->status.kind = known ? known->status.kind : FILE_UNKNOWN;
    *map_at(fs->arena, &directory->children, str_of(path_name(child->path))) = child;
    if (child->status.kind == FILE_UNKNOWN)
        fs_status(fs, child);
    if (child->status.kind == FILE_LINK)
        child->link_target = fs->source->link_target(fs->source, fs->arena, child->path);
    return child;
}

struct walk {
    struct fs *fs;
    int links;
    enum file_error error;
};

static struct file *fail(struct walk *walk, enum file_error error)
{
    walk->error = error;
    return NULL;
}

static struct file *follow(struct walk *walk, struct file *at, struct str path)
{
    if (str_starts(path, "/"))
        at = &walk->fs->top;
    while (at && path.len) {
        struct str name = str_cut(&path, '/');
        if (at->status.kind != FILE_DIRECTORY)
            return fail(walk, FILE_ABSENT);
        if (!name.len || str_is(name, "."))
            continue;
        struct file *next = str_is(name, "..") ? at->parent : child_of(walk->fs, at, name);
        if (!next || next->error)
            return fail(walk, next ? next->error : FILE_ABSENT);
        if (next->status.kind != FILE_LINK)
            at = next;
        else if (!next->link_target)
            return fail(walk, FILE_DENIED);
        else if (++walk->links > LINK_LIMIT)
            return fail(walk, FILE_LOOP);
        else
            at = follow(walk, at, str_of(next->link_target));
    }
    return at;
}

struct file *fs_find_in(struct fs *fs, struct file *directory, struct str path, enum file_error *error)
{
    struct walk walk = {.fs = fs};
    bool possible = directory && path.len && path.len < PATH_LIMIT && !memchr(path.ptr, '\0', path.len);
    struct file *found = possible ? follow(&walk, directory, path) : fail(&walk, FILE_ABSENT);
    if (error)
        *error = walk.error;
    return found;
}

struct file *fs_find(struct fs *fs, const char *path, enum file_error *error)
{
    path = fs_path(fs, path);
    struct file *start = path[0] == '/' ? &fs->top : fs_find_in(fs, &fs->top, str_of(fs->cwd), NULL);
    return fs_find_in(fs, start, str_of(path), error);
}

struct file *fs_find_again(struct fs *fs, const char *path)
{
    struct file *file = map_get(&fs->found, str_of(path));
    if (!file && (file = fs_find(fs, path, NULL)) && *path == '/')
        *map_at(fs->arena, &fs->found, str_of(text_copy(fs->arena, str_of(path)))) = file;
    return file;
}

bool fs_exists(struct fs *fs, const char *path)
{
    return fs_find(fs, path, NULL) != NULL;
}

static bool is_kind(struct fs *fs, const char *path, enum file_kind kind)
{
    const struct file *file = fs_find(fs, path, NULL);
    return file && file->status.kind == kind;
}

bool fs_is_file(struct fs *fs, const char *path)
{
    return is_kind(fs, path, FILE_REGULAR);
}

bool fs_is_directory(struct fs *fs, const char *path)
{
    return is_kind(fs, path, FILE_DIRECTORY);
}

const char *fs_absolute(struct fs *fs, const char *path)
{
    return path_join(fs->arena, fs->cwd, fs_path(fs, path));
}

static struct file *directory_of(struct fs *fs, const char *path)
{
    struct file *directory = fs_find(fs, path_directory(fs->arena, fs_absolute(fs, path)), NULL);
    return directory && directory->status.kind == FILE_DIRECTORY ? directory : NULL;
}

const char *fs_link_target(struct fs *fs, const char *path)
{
    path = fs_path(fs, path);
    struct file *directory = directory_of(fs, path);
    const char *name = path_name(path);
    const struct file *file =
        directory && *name && !text_among(name, ". ..") ? child_of(fs, directory, str_of(name)) : NULL;
    return file ? file->link_target : NULL;
}

const char *fs_real(struct fs *fs, const char *path)
{
    const struct file *file = fs_find(fs, path, NULL);
    return file ? file->path : path;
}

const char *fs_real_directory(struct fs *fs, const char *path)
{
    path = fs_path(fs, path);
    const struct file *directory = directory_of(fs, path);
    return directory ? path_join(fs->arena, directory->path, path_name(path)) : path;
}

bool fs_may_open(struct fs *fs, const char *path)
{
    return !fs->source->here || os_may_open(path);
}

bool fs_may_write(struct fs *fs, const char *path)
{
    return !fs->source->here ? fs_exists(fs, path) : os_may_write(path);
}

bool fs_forbids_execution(struct fs *fs, const struct file *file)
{
    /* How the host has mounted another machine's files says nothing about that machine. */
    if (!fs->source->here)
        return false;
    const char *directory = file->parent->path;
    if (map_get(&fs->executable_directories, str_of(directory)))
        return false;
    return os_forbids_execution(file->path) || !map_add(fs->arena, &fs->executable_directories, directory);
}

struct listing {
    os_entries entries;
    names sorted;
    enum file_error error;
};

static void *list_source(void *context, const char *path)
{
    const struct fs *fs = context;
    struct arena *arena = fs->arena;
    struct listing *listing = arena_new(arena, struct listing);
    listing->error = fs->source->list(fs->source, arena, path, FS_DIRECTORY_LIMIT, &listing->entries);
    listing->sorted = (names){arena_array(arena, const char *, listing->entries.len), 0, listing->entries.len};
    vec_each (entry, listing->entries)
        vec_push(arena, &listing->sorted, entry->name);
    names_sort(&listing->sorted);
    return listing;
}

names fs_list_directory(struct fs *fs, struct file *directory)
{
    if (!directory || directory->status.kind != FILE_DIRECTORY)
        return (names){0};
    if (directory->listed)
        return directory->listing;
    const char *path = directory->path;
    const struct listing *listing =
        fs->listings ? answers_get(fs->listings, fs->arena, path, list_source, fs) : list_source(fs, path);
    map_reserve(fs->arena, &directory->children, listing->entries.len);
    vec_each (entry, listing->entries) {
        void **child = map_at(fs->arena, &directory->children, str_of(entry->name));
        if (!*child)
            *child = listed_as(entry->kind);
    }
    if (listing->error == FILE_TOO_LARGE)
        vec_push(fs->arena, &fs->too_large, directory->path);
    directory->listed = true;
    directory->complete = listing->error == FILE_OK;
    return directory->listing = listing->sorted;
}

names fs_list(struct fs *fs, const char *path)
{
    return fs_list_directory(fs, fs_find(fs, path, NULL));
}

/* Opening a device can act on it, so only what is known to be a regular file is opened. */
static enum file_error require_regular(const struct file *file)
{
    if (file->status.kind == FILE_REGULAR)
        return FILE_OK;
    return file->status.kind == FILE_DIRECTORY ? FILE_IS_DIRECTORY : FILE_IS_SPECIAL;
}

static enum file_error noted(struct fs *fs, const struct file *file, enum file_error error)
{
    fs->starved = error == FILE_NO_MEANS && !fs->starved ? file->path : fs->starved;
    return error;
}

enum file_error fs_map(struct fs *fs, struct file *file)
{
    enum file_error error = require_regular(file);
    if (error || file->mapping.ptr)
        return error;
    error = noted(fs, file, fs->source->map(fs->source, file->path, &file->mapping, &file->status));
    if (!error) {
        file->has_status = true;
        vec_push(fs->arena, &fs->mapped, file);
    }
    return error;
}

enum file_error fs_read(struct fs *fs, const char *path, struct buffer *into, struct str *text)
{
    enum file_error error;
    const struct file *file = fs_find(fs, path, &error);
    if (file)
        error = require_regular(file);
    if (file && !error)
        error = noted(fs, file, fs->source->read(fs->source, file->path, FS_TEXT_LIMIT, into));
    *text = error ? str_of("") : (struct str){into->ptr, into->len};
    if (str_starts(*text, "\xef\xbb\xbf"))
        *text = str_drop(*text, 3);
    return error;
}

struct str fs_text(struct fs *fs, const char *path)
{
    struct buffer buffer = {.arena = fs->arena};
    struct str text;
    if (fs_read(fs, path, &buffer, &text) == FILE_TOO_LARGE)
        names_add_once(fs->arena, &fs->too_large, fs_real(fs, path));
    return text;
}
