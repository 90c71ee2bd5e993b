/* Native code imports by name too, and the names lie in its read-only data. Being guesses, they never make an error. */
#include "binary/cython.h"
#include "python/scan/frame.h"

enum { DATA_LIMIT = 2 << 20, NAME_LIMIT = 128, STEM_LIMIT = 63, INITIALS = 1024 };

/* The names in some directories, each up to its first dot. Nearly every string is none of them. */
struct stems {
    names directories;
    struct map all;             /* to a stem */
    uint64_t lengths[INITIALS]; /* of those that begin with two given letters, a bit for each */
};

/* Looked up once, as thousands of strings may begin alike. */
struct stem {
    bool looked_up;
    struct module_file file;
    const struct stems *inside; /* of a package */
};

struct guesser {
    struct scan *scan;
    const struct module *package; /* of the extension, or NULL */
    const struct stems *on_path, *beside;
    bool takes_capsules;
};

static size_t initials(const char *text)
{
    return (size_t)(text[0] & 31) << 5 | (text[1] & 31);
}

static const struct stems *stems_of(struct scan *scan, const char *key, names directories)
{
    struct stems *stems = map_get(&scan->stems, str_of(key));
    if (stems)
        return stems;
    stems = *map_at(scan->arena, &scan->stems, str_of(key)) = arena_new(scan->arena, struct stems);
    stems->directories = directories;
    vec_each (directory, directories) {
        names listing = fs_list(scan->fs, *directory);
        vec_each (entry, listing) {
            struct str name = {*entry, strcspn(*entry, ".")};
            if (name.len < 2 || name.len > STEM_LIMIT)
                continue;
            *map_at(scan->arena, &stems->all, name) = arena_new(scan->arena, struct stem);
            stems->lengths[initials(name.ptr)] |= (uint64_t)1 << name.len;
        }
    }
    return stems;
}

static struct stem *find_stem(struct scan *scan, const struct stems *stems, struct str name)
{
    struct stem *stem = stems && name.len > 1 && stems->lengths[initials(name.ptr)] ? map_get(&stems->all, name) : NULL;
    if (stem && !stem->looked_up) {
        stem->file = finder_find(scan->python, stems->directories, name);
        stem->looked_up = true;
    }
    return stem;
}

static const struct stems *inside_of(struct scan *scan, struct stem *stem)
{
    if (stem && !stem->inside && stem->file.directories.len)
        stem->inside = stems_of(scan, stem->file.directories.items[0], stem->file.directories);
    return stem ? stem->inside : NULL;
}

/* Whether every part of a dotted name is a file or a package, which no mere word in a message is likely to be. */
static const struct module_file *locate(struct scan *scan, const struct stems *stems, struct str name)
{
    struct stem *stem = find_stem(scan, stems, str_cut(&name, '.'));
    while (stem && name.len)
        stem = find_stem(scan, inside_of(scan, stem), str_cut(&name, '.'));
    return stem && stem->file.path ? &stem->file : NULL;
}

static void import_guess(struct scan *scan, const char *name)
{
    if (!scan_find(scan, name))
        import_module(scan, name, false);
    scan->raising = false;
}

static bool is_dotted_name(struct str text)
{
    for (size_t i = 0; i < text.len; i++)
        if (text.ptr[i] & 0x80 || (!is_name_char(text.ptr[i]) && (text.ptr[i] != '.' || !i || i + 1 == text.len)))
            return false;
    return text.len <= NAME_LIMIT;
}

/* A single word counts only as a standard module or an extension: any other package's name may be there by chance. */
static void guess_name(const struct guesser *g, struct str name)
{
    struct scan *scan = g->scan;
    const struct module_file *sibling = locate(scan, g->beside, name), *file = locate(scan, g->on_path, name);
    /* Cython puts this name into every module, and imports it only when asked whether a function is a coroutine. */
    if ((!sibling && !file) || !is_dotted_name(name) || str_is(name, "asyncio.coroutines"))
        return;
    if (sibling && sibling->kind == MODULE_EXTENSION)
        import_guess(scan, text_concat(scan->arena, str_of(g->package->name), ".", name));
    else if (file && !map_get(&scan->by_name, name) &&
             (str_has(name, ".") || file->kind == MODULE_EXTENSION ||
              (python_in_stdlib(scan->python, file->path) && !str_among(name, "test this site code trace profile"))))
        import_guess(scan, text_copy(scan->arena, name));
}

/* PyCapsule_Import takes a module's name followed by that of its table of functions. */
static struct str without_capsule(struct str text)
{
    size_t len = str_ends(text, "API") ? text.len : 0;
    while (len && text.ptr[len - 1] != '.')
        len--;
    return len ? str_take(text, len - 1) : text;
}

static void guess_from_strings(const struct guesser *g, struct str data, bool runs_code)
{
    while (data.len) {
        struct str text = *data.ptr ? str_cut(&data, '\0') : (struct str){0};
        if (!text.len)
            data = str_drop(data, 1);
        else if (runs_code && (str_starts(text, "import ") || str_starts(text, "from ")))
            run_imports_in(g->scan, str_of(text_copy(g->scan->arena, text)));
        else if (text.len > 2)
            guess_name(g, g->takes_capsules ? without_capsule(text) : text);
    }
}

/* The names are in order, so the one after a name begins with the same letter or a slightly later one. */
static bool may_end_at(struct str text, size_t len)
{
    return len == text.len || (unsigned)(text.ptr[len] - *text.ptr) <= 3;
}

/* The name so far is the first `start` letters of `text`, and `stems` may come next. */
static void guess_at(const struct guesser *g, const struct stems *stems, struct str text, size_t start)
{
    uint64_t lengths =
        stems && start + 2 <= text.len && start < NAME_LIMIT ? stems->lengths[initials(text.ptr + start)] : 0;
    for (; lengths; lengths &= lengths - 1) {
        size_t end = start + (size_t)__builtin_ctzll(lengths);
        bool dotted = end < text.len && text.ptr[end] == '.';
        if (end > text.len || !(dotted || (end > 3 && may_end_at(text, end))))
            continue;
        struct stem *stem = find_stem(g->scan, stems, str_drop(str_take(text, end), start));
        if (dotted)
            guess_at(g, inside_of(g->scan, stem), text, end + 1);
        else if (stem)
            guess_name(g, str_take(text, end));
    }
}

static void guess_from_cython(const struct guesser *g, struct bytes data)
{
    struct scan *scan = g->scan;
    /* The imports that follow unpack other modules into the same room. */
    struct str text = str_of(text_copy(scan->arena, cython_strings(data, &scan->unpacked)));
    for (; text.len > 2; text = str_drop(text, 1)) {
        guess_at(g, g->beside, text, 0);
        guess_at(g, g->on_path, text, 0);
    }
}

void guess_extension_imports(struct scan *scan, const struct module *extension, const struct image *image)
{
    struct bytes data = image_constants(image);
    struct guesser g = {.scan = scan,
                        .package = *extension->package ? scan_find(scan, extension->package) : NULL,
                        .takes_capsules = image_may_import(image, "PyCapsule_Import")};
    bool runs_code = image_may_import(image, "PyRun_");
    if (!g.takes_capsules && !runs_code && !image_may_import(image, "PyImport_Import"))
        return;
    if (data.len > DATA_LIMIT) {
        event_note(
            scan, STEP_PASSED_OVER,
            text_format(scan->arena, "%s has over 2 MB of data, so its own imports were not checked", extension->name));
        return;
    }
    g.on_path = stems_of(scan, "", scan_sys_path(scan));
    names directories = g.package ? g.package->file.directories : (names){0};
    g.beside = directories.len ? stems_of(scan, directories.items[0], directories) : NULL;
    struct context outer = scan->context;
    scan->context.guessed = scan->context.doubt_nearby = true;
    guess_from_strings(&g, bytes_str(data), runs_code);
    if (image_may_import(image, "PyUnicode_InternInPlace") && str_has(bytes_str(data), "cython_runtime"))
        guess_from_cython(&g, data);
    scan->context = outer;
}
