#include "python/read_ahead.h"

#include "host/thread.h"
#include "python/finder.h"
#include "python/token.h"

#include <stdatomic.h>

enum { FILES_BEFORE_START = 16, DEPTH_LIMIT = 200, NAME_LIMIT = 128, MEMORY_LIMIT = 128 << 20 };

/* The second thread's own. It shares only finished outlines and directory listings. */
struct reader {
    struct read_ahead *ahead;
    struct arena arena;
    struct python python;
    struct map seen;     /* files */
    struct map packages; /* from an absolute name to its directories */
    size_t leads_taken;
    unsigned depth;
};

struct read_ahead {
    struct python *python;
    struct thread *thread;
    struct reader reader;
    struct answers outlines, listings;
    struct monitor *monitor; /* of `leads` */
    names leads;             /* the files that the scan had to read itself */
    atomic_size_t lead_count;
    atomic_bool stopping;
};

static void *read_outline(void *python, const char *path)
{
    return outline_read(python, path);
}

static void follow_file(struct reader *r, const char *path);

static names follow_part(struct reader *r, names directories, struct str name)
{
    struct module_file file = directories.len ? finder_find(&r->python, directories, name) : (struct module_file){0};
    if (file.kind == MODULE_SOURCE)
        follow_file(r, file.path);
    return file.directories;
}

/* The same few packages are named in thousands of statements. */
static names follow_absolute(struct reader *r, struct str name)
{
    names *known = map_get(&r->packages, name);
    if (known)
        return *known;
    size_t start = name.len;
    while (start && name.ptr[start - 1] != '.')
        start--;
    known = *map_at(&r->arena, &r->packages, name) = arena_new(&r->arena, names);
    if (start)
        *known = follow_part(r, follow_absolute(r, str_take(name, start - 1)), str_drop(name, start));
    else if (!map_get(&r->python.builtin_modules, name))
        *known = follow_part(r, r->python.path, name);
    return *known;
}

/* Gives the directories of the module, which are none unless it is a package. */
static names follow_name(struct reader *r, const char *importer, struct str name)
{
    if (!str_starts(name, "."))
        return follow_absolute(r, name);
    for (; str_starts(name, "."); name = str_drop(name, 1))
        importer = path_directory(&r->arena, importer);
    names directories = names_of(&r->arena, importer);
    while (name.len)
        directories = follow_part(r, directories, str_cut(&name, '.'));
    return directories;
}

static void follow_statement(struct reader *r, const char *importer, struct str text)
{
    bool from = str_is(str_cut(&text, ' '), "from");
    struct str name = str_cut(&text, ' ');
    names package = name.len <= NAME_LIMIT ? follow_name(r, importer, name) : (names){0};
    if (!from || !package.len)
        return;
    for (struct lexer lexer = lexer_start(str_drop(text, strlen("import"))); lexer.token.kind != TOKEN_END;) {
        struct token token = lexer_take(&lexer);
        if (str_is(token.text, "as"))
            lexer_take(&lexer);
        else if (token.kind == TOKEN_NAME)
            follow_part(r, package, token.text);
    }
}

/* Where the scan is now matters more than where it will be, so these come before whatever was being followed. */
static void follow_leads(struct reader *r)
{
    struct read_ahead *ahead = r->ahead;
    while (r->leads_taken < ahead->lead_count && r->depth < DEPTH_LIMIT / 2) {
        monitor_enter(ahead->monitor);
        const char *path = ahead->leads.items[r->leads_taken++];
        monitor_leave(ahead->monitor);
        follow_file(r, path);
    }
}

/* Only imports that nearly always run are followed, so that hardly a file is read in vain. */
static void follow_file(struct reader *r, const char *path)
{
    struct read_ahead *ahead = r->ahead;
    if (ahead->stopping || r->depth >= DEPTH_LIMIT || r->arena.total >= MEMORY_LIMIT ||
        !map_add(&r->arena, &r->seen, path))
        return;
    const struct outline *outline = answers_get(&ahead->outlines, &r->arena, path, read_outline, &r->python);
    r->depth++;
    for (size_t i = 0; i < outline->lines.len && !ahead->stopping;) {
        const struct line *line = &outline->lines.items[i];
        struct str text = line_text(line);
        if (str_starts(text, "from ") || str_starts(text, "import ")) {
            follow_leads(r);
            follow_statement(r, path, text);
        }
        i = !line->header || str_among(text, "try else") ? i + 1 : outline_block_end(outline, i);
    }
    r->depth--;
}

static void read_until_stopped(void *context)
{
    struct reader *r = context;
    struct read_ahead *ahead = r->ahead;
    while (!ahead->stopping) {
        follow_leads(r);
        monitor_enter(ahead->monitor);
        while (r->leads_taken == ahead->leads.len && !ahead->stopping)
            monitor_wait(ahead->monitor);
        monitor_leave(ahead->monitor);
    }
}

/* Each field is named, so that a table which the scan fills can never come to be shared unawares. */
static struct python python_for_reader(struct reader *r, const struct python *python)
{
    struct python own = {.fs = fs_twin(&r->arena, python->fs, &r->ahead->listings),
                         .series = python->series,
                         .suffixes = python->suffixes,
                         .stdlib_directories = python->stdlib_directories,
                         .stdlib_extensions = python->stdlib_extensions,
                         .site_directories = python->site_directories,
                         .builtin_modules = map_copy(&r->arena, &python->builtin_modules),
                         .source.arena = &r->arena};
    /* A module in an archive is unpacked by the scan as it is found, so there is nothing to read ahead. */
    vec_each (entry, python->path)
        if (fs_is_directory(python->fs, *entry))
            vec_push(&r->arena, &own.path, *entry);
    return own;
}

static void start_thread(struct read_ahead *ahead)
{
    struct reader *r = &ahead->reader;
    struct fs *fs = ahead->python->fs;
    *r = (struct reader){.ahead = ahead, .arena.will_fill = fs->arena->will_fill};
    r->python = python_for_reader(r, ahead->python);
    ahead->thread = thread_start(fs->arena, read_until_stopped, r);
}

struct read_ahead *read_ahead_new(struct python *python)
{
    struct arena *arena = python->fs->arena;
    struct read_ahead *ahead = arena_new(arena, struct read_ahead);
    ahead->python = python;
    ahead->monitor = monitor_new(arena);
    ahead->outlines.monitor = monitor_new(arena);
    ahead->listings.monitor = monitor_new(arena);
    return ahead;
}

static void *read_as_lead(void *context, const char *path)
{
    struct read_ahead *ahead = context;
    struct outline *outline = outline_read(ahead->python, path);
    monitor_enter(ahead->monitor);
    vec_push(ahead->python->fs->arena, &ahead->leads, path);
    ahead->lead_count++;
    monitor_wake(ahead->monitor);
    monitor_leave(ahead->monitor);
    if (ahead->leads.len == FILES_BEFORE_START && !ahead->stopping && thread_capacity() > 1)
        start_thread(ahead);
    return outline;
}

const struct outline *read_ahead_outline(struct read_ahead *ahead, const char *path)
{
    struct python *python = ahead->python;
    struct outline *outline = map_get(&python->outlines, str_of(path));
    if (!outline) {
        outline = answers_get(&ahead->outlines, python->fs->arena, path, read_as_lead, ahead);
        *map_at(python->fs->arena, &python->outlines, str_of(outline->path)) = outline;
    }
    return outline;
}

void read_ahead_stop(struct read_ahead *ahead)
{
    struct fs *fs = ahead->python->fs, *twin = ahead->reader.python.fs;
    monitor_enter(ahead->monitor);
    ahead->stopping = true;
    monitor_wake(ahead->monitor);
    monitor_leave(ahead->monitor);
    if (ahead->thread)
        thread_join(ahead->thread);
    if (twin) {
        fs->starved = fs->starved ? fs->starved : twin->starved;
        fs_close(twin);
    }
    fs->listings = NULL;
    arena_adopt(fs->arena, &ahead->reader.arena);
}
