/* sys.path: Lib/site.py, with the directories that Debian and Fedora add to it. */
#include "base/quote.h"
#include "launch/launcher.h"
#include "python/preload_rules.h"
#include "python/token.h"

enum { SITE_DEPTH_LIMIT = 16 };

struct builder {
    struct python *python;
    struct fs *fs;
    struct arena *arena;
    struct map seen;
    const struct environment *environment;
    unsigned depth;
    bool debian, fedora, skips_mark;
};

static const char *add_entry(struct builder *b, const char *path)
{
    path = path_tidy(b->arena, fs_absolute(b->fs, path));
    if (!fs_exists(b->fs, path) || !map_add(b->arena, &b->seen, path))
        return NULL;
    vec_push(b->arena, &b->python->path, path);
    return path;
}

/* easy-install.pth ends with a line that moves the entries it added ahead of the standard library. */
static void move_to_front(names *path, size_t from, size_t to)
{
    for (; from < path->len; from++, to++) {
        const char *moved = path->items[from];
        memmove(path->items + to + 1, path->items + to, (from - to) * sizeof moved);
        path->items[to] = moved;
    }
}

static void add_site(struct builder *b, const char *directory);

/* A line of nothing but site.addsitedir() on literal paths, as uv writes. False for any other. */
static bool read_added_sites(struct builder *b, struct str line)
{
    names directories = {0};
    if (!str_starts(line, "import site;") || b->depth == SITE_DEPTH_LIMIT)
        return false;
    for (struct lexer lexer = lexer_start(str_after(line, ";")); lexer.token.kind != TOKEN_END;
         lexer_accept(&lexer, ";")) {
        struct str call = str_after(lexer_skip_to(&lexer, ";"), "site.addsitedir(");
        struct lexer argument = lexer_start(str_has(call, ".fsdecode(") ? str_after(call, ".fsdecode(") : call);
        const char *directory =
            argument.token.kind == TOKEN_STRING ? token_string(b->arena, lexer_take(&argument)) : NULL;
        if (!directory || !lexer_at(&argument, ")"))
            return false;
        vec_push(b->arena, &directories, fs_absolute(b->fs, fs_path(b->fs, directory)));
    }
    b->depth++;
    vec_each (directory, directories)
        add_site(b, *directory);
    b->depth--;
    return true;
}

/* What Python makes of a .pth file's bytes has changed twice. Its own site.py tells whether it skips a byte order mark.
 */
static names pth_lines(struct builder *b, const char *path)
{
    struct buffer room = {.arena = b->arena};
    struct str text;
    if (fs_read(b->fs, path, &room, &text) == FILE_TOO_LARGE)
        names_add_once(b->arena, &b->fs->too_large, path);
    const char *whole = text_copy(b->arena, b->skips_mark || !room.len ? text : (struct str){room.ptr, room.len});
    if (python_at_least(b->python, "3") && !b->fs->windows && !text_eq(quote_utf8(b->arena, whole), whole))
        vec_push(b->arena, &b->python->doubts,
                 text_format(b->arena, "%s is not UTF-8, which under most locales stops Python from starting", path));
    names lines = names_split(b->arena, whole, "\r\n");
    vec_each (line, lines) {
        struct str kept = str_trim(str_of(*line));
        if (kept.len && !python_at_least(b->python, "3.15"))
            kept = (struct str){*line, (size_t)(kept.ptr + kept.len - *line)};
        *line = text_copy(b->arena, kept);
    }
    return lines;
}

/* setuptools serves its own distutils, as `os.environ.get(var, 'local') == 'local'` in its line decides. */
static void read_distutils_line(struct builder *b, const char *directory, const char *line)
{
    static const char variable[] = "SETUPTOOLS_USE_DISTUTILS", copy[] = "setuptools/_distutils"; /* a fixed name */
    const char *choice = environment_get(b->environment, variable);
    if ((choice ? text_eq(choice, "local") : !text_has(line, "'stdlib'")) &&
        fs_is_directory(b->fs, path_join(b->arena, directory, copy)))
        names_add_once(b->arena, &b->python->supplied, "distutils");
}

static void read_import_line(struct builder *b, const char *directory, const char *path, const char *line)
{
    const char *name = path_name(path);
    if (text_eq(name, PRELOAD_RULES_STARTER))
        names_add_once(b->arena, &b->python->preload_rule_directories, directory);
    else if (text_eq(name, "distutils-precedence.pth"))
        read_distutils_line(b, directory, line);
    else if (!text_ends(name, "-nspkg.pth") && !text_eq(name, "_virtualenv.pth") &&
             !editables_read(b->python, directory, line) && !read_added_sites(b, str_of(line)))
        vec_push(b->arena, &b->python->startup_lines, {path, line});
}

/* PEP 829: each line names a function to call, and the file takes the place of its namesake's import lines. */
static const char *start_file_for(struct builder *b, const char *path)
{
    const char *start = text_format(b->arena, "%.*s.start", (int)(strrchr(path, '.') - path), path);
    return python_at_least(b->python, "3.15") && !text_eq(path_name(path), PRELOAD_RULES_STARTER) &&
                   fs_is_file(b->fs, start)
               ? start
               : NULL;
}

static void read_start(struct builder *b, const char *directory, const char *path)
{
    for (struct str rest = fs_text(b->fs, path), line; str_line(&rest, &line);) {
        struct str function = str_trim(line), module = str_cut(&function, ':');
        if (function.len && !str_starts(module, "#") && !str_starts(module, "_whyload"))
            read_import_line(
                b, directory, path,
                text_format(b->arena, "import %.*s; %.*s.%.*s()", STR_ARG(module), STR_ARG(module), STR_ARG(function)));
    }
}

static void read_pth(struct builder *b, const char *directory, const char *path)
{
    size_t before = b->python->path.len;
    names lines = pth_lines(b, path);
    vec_each (line, lines) {
        if (!**line || **line == '#')
            continue;
        if (!text_starts(*line, "import ") && !text_starts(*line, "import\t"))
            add_entry(b, path_join(b->arena, directory, fs_path(b->fs, *line)));
        else if (text_has(*line, "__egginsert"))
            move_to_front(&b->python->path, before, 0);
        else if (!start_file_for(b, path))
            read_import_line(b, directory, path, *line);
    }
}

static void add_site(struct builder *b, const char *directory)
{
    directory = path_tidy(b->arena, directory);
    if (!fs_is_directory(b->fs, directory) || names_has(&b->python->site_directories, directory))
        return;
    add_entry(b, directory);
    vec_push(b->arena, &b->python->site_directories, directory);
    names listing = fs_list(b->fs, directory);
    vec_each (name, listing)
        if (text_ends(*name, ".pth") && **name != '.')
            read_pth(b, directory, path_join(b->arena, directory, *name));
        else if (text_ends(*name, ".start") && **name != '.' && python_at_least(b->python, "3.15"))
            read_start(b, directory, path_join(b->arena, directory, *name));
}

/* Homebrew's Python and Apple's keep their packages outside the framework. */
static void add_macos_sites(struct builder *b, const char *prefix)
{
    struct str brewed = str_find(str_of(fs_real(b->fs, prefix)), "/Cellar/");
    if (brewed.ptr) {
        const char *real = fs_real(b->fs, prefix);
        add_site(b, text_format(b->arena, "%.*s/lib/%s/site-packages", (int)(strlen(real) - brewed.len), real,
                                b->python->library_name));
    }
    if (text_starts(prefix, "/System/") || text_has(prefix, "/Python3.framework/"))
        add_site(b, text_format(b->arena, "/Library/Python/%s/site-packages", b->python->series));
    add_site(b, path_join(b->arena, prefix, "Extras/lib/python"));
}

static void add_sites_of(struct builder *b, const char *prefix)
{
    const struct python *python = b->python;
    const char *name = python->library_name;
    if (python->image->pe) {
        add_entry(b, prefix);
        add_site(b, path_join(b->arena, prefix, "Lib/site-packages"));
        return;
    }
    if (python->image->macho)
        add_macos_sites(b, prefix);
    bool lib64 = text_eq(path_name(path_directory(b->arena, python->stdlib)), "lib64");
    if (b->fedora && !python->virtual_environment) {
        add_site(b, text_format(b->arena, "%s/local/lib64/%s/site-packages", prefix, name));
        add_site(b, text_format(b->arena, "%s/local/lib/%s/site-packages", prefix, name));
    }
    if (lib64)
        add_site(b, text_format(b->arena, "%s/lib64/%s/site-packages", prefix, name));
    if (!b->debian || python->virtual_environment)
        add_site(b, text_format(b->arena, "%s/lib/%s/site-packages", prefix, name));
    if (b->debian) {
        add_site(b, text_format(b->arena, "%s/local/lib/%s/dist-packages", prefix, name));
        if (python_at_least(python, "3"))
            add_site(b, text_format(b->arena, "%s/lib/python3/dist-packages", prefix));
        add_site(b, text_format(b->arena, "%s/lib/%s/dist-packages", prefix, name));
    }
}

static void add_stdlib(struct builder *b)
{
    struct python *python = b->python;
    names *directories = &python->stdlib_directories;
    const char *archive = add_entry(b, text_format(b->arena, "%s/%s.zip", path_directory(b->arena, python->stdlib),
                                                   text_replace(b->arena, python->library_name, ".", "")));
    if (archive)
        vec_push(b->arena, directories, archive);
    if (python->image->pe)
        vec_push(b->arena, directories, path_join(b->arena, python->base_prefix, "DLLs"));
    names_add_once(b->arena, directories, python->stdlib);
    if (!python_at_least(python, "3")) {
        names_extend(b->arena, directories,
                     fs_glob(b->fs, python->stdlib, python->image->macho ? "plat-[dm]a*" : "plat-*linux*"));
        vec_push(b->arena, directories, path_join(b->arena, python->stdlib, "lib-tk"));
    }
    vec_push(b->arena, directories, path_join(b->arena, python->stdlib, "lib-dynload"));
    vec_each (directory, *directories)
        add_entry(b, *directory);
}

static const char *user_site(struct builder *b, const struct environment *environment)
{
    const struct python *python = b->python;
    const char *base = environment_nonempty(environment, "PYTHONUSERBASE"),
               *home = environment_nonempty(environment, python->image->pe ? "APPDATA" : "HOME");
    if (!home && b->fs->source->here && !python->image->pe)
        home = launch_home_of(b->fs, text_format(b->arena, "%u", os_user()));
    bool off = python_at_least(python, "3.7") ? environment_is_on(environment, "PYTHONNOUSERSITE")
                                              : environment_nonempty(environment, "PYTHONNOUSERSITE") != NULL;
    if (off || !python->system_site_packages || !(base || home))
        return NULL;
    const char *usual = ".local", *below = path_join(b->arena, "lib", python->library_name);
    if (python->image->pe) {
        usual = "Python";
        below = text_format(b->arena, "Python%s%s", text_replace(b->arena, python->series, ".", ""),
                            python->image->pe->wide || !python_at_least(python, "3.10") ? "" : "-32");
    } else if (text_has(python->base_prefix, ".framework/") && python_at_least(python, "2.7")) {
        usual = path_join(b->arena, "Library/Python", python->series);
        below = "lib/python";
    }
    base = base ? fs_absolute(b->fs, base) : path_join(b->arena, fs_path(b->fs, home), usual);
    return path_tidy(b->arena, text_format(b->arena, "%s/%s/site-packages", base, below));
}

/* Applications unpack the archive, or add Lib and DLLs from an ordinary installation. */
static void add_listed_entry(struct builder *b, const char *home, const char *entry)
{
    const char *path = add_entry(b, path_join(b->arena, home, entry));
    const char *name = path ? text_lower(b->arena, path_name(path)) : NULL;
    if (text_eq(path, home))
        b->python->stdlib_extensions = path;
    else if (path && (text_matches(name, "python3*.zip") ||
                      (text_among(name, "lib dlls") && text_eq(path_directory(b->arena, path), home)) ||
                      fs_is_directory(b->fs, path_join(b->arena, path, "encodings"))))
        vec_push(b->arena, &b->python->stdlib_directories, path);
}

/* A ._pth file lists all of sys.path, and switches off the variables and, unless it asks for them, the site
 * directories. */
static void read_path_file(struct builder *b, const char *path)
{
    for (struct str rest = fs_text(b->fs, path), line; str_line(&rest, &line);) {
        const char *entry = fs_path(b->fs, text_copy(b->arena, str_trim(str_cut(&line, '#'))));
        if (text_eq(entry, "import site"))
            add_sites_of(b, b->python->prefix);
        else if (*entry)
            add_listed_entry(b, path_directory(b->arena, path), entry);
    }
}

void python_build_path(struct python *python, const struct environment *environment)
{
    struct builder b = {.python = python, .fs = python->fs, .arena = python->fs->arena, .environment = environment};
    struct str site = fs_text(b.fs, path_join(b.arena, python->stdlib, "site.py"));
    b.debian = str_has(site, "\"dist-packages\"");
    b.skips_mark = str_has(site, "utf-8-sig") || python_at_least(python, "3.13");
    b.fedora = str_has(site, "RPM_BUILD_ROOT");

    if (python->image->pe && windows_python_path_file(python)) {
        read_path_file(&b, windows_python_path_file(python));
        return;
    }
    names entries = fs_path_list(b.fs, environment_nonempty(environment, "PYTHONPATH"));
    vec_each (entry, entries)
        add_entry(&b, *entry);
    names_extend(b.arena, &python->python_path, python->path);
    add_stdlib(&b);
    if (python->virtual_environment)
        add_sites_of(&b, python->prefix);
    python->user_site = user_site(&b, environment);
    if (python->user_site)
        add_site(&b, python->user_site);
    if (python->system_site_packages)
        add_sites_of(&b, python->base_prefix);
}
