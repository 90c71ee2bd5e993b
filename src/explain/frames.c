#include "explain/frames.h"

#include "base/table.h"
#include "explain/words.h"

enum { LONGEST_MODULE = 120 };

static bool holds_path(struct str line, const char *starts)
{
    for (struct str rest = str_of(starts), start; (start = str_cut(&rest, ' ')).len;)
        for (size_t at = 0; at + start.len <= line.len; at++)
            if (line.ptr[at] == '/' && (!at || strchr(" \"'(=", line.ptr[at - 1])) &&
                !memcmp(line.ptr + at, start.ptr, start.len))
                return true;
    return false;
}

static const char *system_of(struct str line)
{
    struct str drive = str_find(line, ":\\");
    if (drive.len && drive.ptr > line.ptr && fold(drive.ptr[-1]) && (drive.ptr - line.ptr == 1 || !fold(drive.ptr[-2])))
        return "windows";
    if (holds_path(line, "/Users/ /opt/homebrew/ /Library/ /Applications/ /private/"))
        return "macos";
    return holds_path(line, "/home/ /root/ /usr/lib/python /usr/local/lib/ /opt/conda/ /content/ /workspace/ /mnt/")
               ? "linux"
               : NULL;
}

/* Up to the file's suffix, in the forms of Python, IPython, pytest and Rich. Empty if the line is no frame. */
static struct str path_of_frame(struct str line)
{
    static const char *const ends[] = {".py\", line ", ".pyx\", line ", ".py in ", ".py](", ".py:"};
    for (size_t i = 0; i < countof(ends); i++) {
        struct str end = str_find(line, ends[i]);
        if (!end.len || (text_eq(ends[i], ".py:") && !str_starts(str_trim(line), "File ") && !str_has(end, " in <")))
            continue;
        struct str path = str_take(line, (size_t)(end.ptr - line.ptr));
        return str_has(path, "File \"") ? str_after(path, "File \"") : str_trim(path);
    }
    return (struct str){0};
}

/* From the directory that Python imports it from. Empty for the user's own file. */
static struct str inside_of(struct str path)
{
    if (str_starts(path, "build/bdist."))
        return str_after(path, "/egg/");
    struct str inside = str_after(path, str_has(path, "site-packages") ? "site-packages" : "dist-packages");
    return str_drop(str_has(inside, ".egg") ? str_after(inside, ".egg") : inside, 1);
}

static bool is_pythons_own(struct str path)
{
    return str_has(path, "lib/python") || str_has(path, "lib64/python") || str_has(path, "\\Lib\\") ||
           str_has(path, "\\lib\\") || str_starts(path, "importlib");
}

/* A project may have a directory called lib too. */
static bool is_surely_pythons(struct str path)
{
    return is_pythons_own(path) && (str_has(path, "ython") || str_has(path, "conda")) && !inside_of(path).len;
}

static const char *module_of(struct arena *arena, struct str inside)
{
    const char *name = text_replace(arena, text_replace(arena, text_copy(arena, inside), "\\", "."), "/", ".");
    /* Markdown swallows the backslash before it. */
    name = text_replace(arena, text_replace(arena, name, ".__init__", ""), "__init__", "");
    return is_plain_name(name) ? name : NULL;
}

static const char *plugin_of(struct arena *arena, struct str path)
{
    names parts = names_split(arena, text_replace(arena, text_copy(arena, path), "\\", "/"), "/");
    for (size_t i = 1; i < parts.len; i++)
        if (list_has("plugin-directories", str_of(parts.items[i - 1])) && is_plain_name(parts.items[i]))
            return parts.items[i];
    return NULL;
}

static bool is_import(struct str statement)
{
    return str_starts(statement, "import ") || str_starts(statement, "from ");
}

static void add_users_frame(struct arena *arena, struct frame_walk *walk, struct str path, bool at_top)
{
    struct str statement = str_trim(walk->below);
    walk->found.in_users_code |= !walk->found.raiser;
    if (!walk->past_caller)
        walk->found.plugin = plugin_of(arena, path);
    walk->past_caller = true;
    /* The outermost file lies where Python looks first, as does one that the frame above it imported by name. */
    struct str imported = str_after(statement, " ");
    imported = str_cut(&imported, ' ');
    walk->script_imported |= walk->found.script && str_is(str_cut(&imported, '.'), walk->found.script);
    if (!walk->script_imported)
        walk->found.script = text_copy(arena, file_name_of(path));
    bool imports = at_top && is_import(statement) && !walk->found.plugin && !str_ends(path, "__init__") &&
                   path.len <= 8 * (size_t)LONGEST_MODULE;
    walk->importer = imports ? text_format(arena, "%.*s.py", STR_ARG(file_name_of(path))) : NULL;
    if (!walk->found.target && file_name_of(path).len == path.len)
        walk->found.target = walk->importer;
}

static void add_package_frame(struct arena *arena, struct frame_walk *walk, const char *module, bool at_top)
{
    struct frames *found = &walk->found;
    struct str package = str_take(str_of(module), strcspn(module, "."));
    if (list_has("bystanders", package) || found->in_users_code)
        return;
    if (!found->raiser) {
        found->raiser = text_copy(arena, package);
    } else if (!found->caller && !walk->past_caller && !str_is(package, found->raiser)) {
        found->caller = text_copy(arena, package);
        found->importing = false;
    }
    if (at_top && !text_ends(module, "__main__")) {
        found->importing = true;
        found->target = module;
    }
}

/* IPython puts an arrow and a number before the line that was running. */
static struct str marked_code(struct str line)
{
    struct str code = str_starts(str_trim(line), "-") ? str_trim(str_after(line, "> ")) : (struct str){0};
    return code.len && is_digit(code.ptr[0]) ? str_trim(str_after(code, " ")) : (struct str){0};
}

static const char *package_holding(struct arena *arena, struct str path, struct str from)
{
    names parts = names_split(arena, text_replace(arena, text_copy(arena, path), "\\", "/"), "/");
    if (str_starts(from, "."))
        return parts.len > 1 ? parts.items[parts.len - 2] : NULL;
    struct str top = str_cut(&from, '.');
    for (size_t i = 0; i + 1 < parts.len; i++)
        if (str_is(top, parts.items[i]))
            return parts.items[i];
    return NULL;
}

static void read_statement(struct arena *arena, struct frames *found, struct str path, struct str statement)
{
    found->file = path.len ? text_copy(arena, path) : NULL;
    found->statement = text_copy(arena, statement);
    struct str verb = str_cut(&statement, ' '), from = str_cut(&statement, ' ');
    if (!str_among(verb, "from import") || !from.len)
        return;
    const char *name = text_copy(arena, from);
    const char *within = !found->raiser ? package_holding(arena, path, from)
                         : name[0] == '.' || str_is(str_cut(&from, '.'), found->raiser) ? found->raiser
                                                                                        : NULL;
    found->from = is_plain_name(name) ? name : NULL;
    found->within = within && is_plain_name(within) ? within : NULL;
}

static bool is_prompt(struct str line)
{
    return str_has(line, "\"<stdin>\"") || str_has(line, "python-input-") || str_has(line, "<pyshell#") ||
           str_starts(str_trim(line), "Cell In");
}

/* A package, or a part of Python, seldom means to import a file of the user's. */
static void read_hider(struct arena *arena, struct frame_walk *walk, struct str path, bool users, bool at_top)
{
    struct str statement = walk->marked.len ? walk->marked : str_trim(walk->below);
    struct str verb = str_cut(&statement, ' '), imported = str_cut(&statement, ' ');
    if ((inside_of(path).len || is_surely_pythons(path)) && walk->users_module.len && str_among(verb, "from import") &&
        str_eq(str_cut(&imported, '.'), walk->users_module))
        walk->found.hider = text_copy(arena, walk->users_module);
    walk->users_module = users && at_top ? file_name_of(path) : (struct str){0};
}

/* Cython gives the path that a package's module had when it was built, and calls its body "init NAME". */
static bool is_compiled_module(struct str line, struct str path)
{
    struct str name = str_after(line, ", in init "), package = str_cut(&name, '.');
    return name.len && path.len > package.len && str_eq(str_take(path, package.len), package) &&
           strchr("/\\", path.ptr[package.len]);
}

/* A launcher or a logger puts the same prefix before a frame and before its line of code. */
static struct str without_prefix(struct str frame, struct str code)
{
    struct str start = str_find(frame, "File \"");
    struct str prefix = str_take(frame, start.len ? (size_t)(start.ptr - frame.ptr) : 0);
    while (str_ends(prefix, " "))
        prefix.len--;
    bool same = prefix.len && code.len > prefix.len && code.ptr[0] == prefix.ptr[0] &&
                code.ptr[prefix.len - 1] == prefix.ptr[prefix.len - 1];
    return same ? str_drop(code, prefix.len) : code;
}

void frames_add_prompt(struct arena *arena, struct frame_walk *walk, struct str line)
{
    struct str code = str_trim(str_after(line, ">>>"));
    if (walk->found.typed && !walk->found.statement && is_import(code))
        read_statement(arena, &walk->found, (struct str){0}, code);
}

void frames_end(struct arena *arena, struct frame_walk *walk)
{
    if (walk->past_frame || !walk->marked.len || walk->found.statement)
        return;
    read_statement(arena, &walk->found, (struct str){0}, walk->marked);
}

void frames_add_line(struct arena *arena, struct frame_walk *walk, struct str line)
{
    walk->found.system = walk->found.system ? walk->found.system : system_of(line);
    while (str_starts(line, ">"))
        line = str_trim(str_drop(line, 1));
    /* Only the file that was started can be expected in the working directory. */
    if (!walk->found.target && str_has(line, "Traceback (most recent"))
        walk->found.target = walk->importer;
    /* The message may name a file too. */
    bool message = !walk->lines && str_has(line, "Error: ") && !str_has(line, "File ");
    struct str path = message ? (struct str){0} : path_of_frame(line), inside = inside_of(path);
    if (path.len)
        walk->below = without_prefix(line, walk->below);
    bool at_top = str_has(line, "<module>") || (str_has(line, ".py:") && !str_has(line, " in "));
    /* People cut the start of each path off before they post a traceback. */
    if (!inside.len && path.len && fold(path.ptr[0]) && !str_has(line, "File ") && str_has(path, "/") &&
        !is_pythons_own(path))
        inside = path;
    if (!inside.len && is_compiled_module(line, path))
        inside = path;
    const char *module = inside.len && inside.len <= LONGEST_MODULE ? module_of(arena, inside) : NULL;
    bool users = path.len && !inside.len && !is_pythons_own(path);
    if (module)
        add_package_frame(arena, walk, module, at_top);
    else if (users)
        add_users_frame(arena, walk, path, at_top);
    if (path.len)
        read_hider(arena, walk, path, users, at_top);
    if (!walk->past_frame && (path.len || is_prompt(line))) {
        walk->found.typed = !path.len;
        walk->found.in_python = is_surely_pythons(path) && at_top;
        walk->past_frame = true;
    }
    bool in_doubt = path.len && !inside.len && !is_surely_pythons(path) && is_import(str_trim(walk->below));
    if (!walk->past_innermost && (walk->found.raiser || walk->found.in_users_code || in_doubt)) {
        read_statement(arena, &walk->found, path, walk->marked.len ? walk->marked : str_trim(walk->below));
        walk->past_innermost = true;
    } else if (!walk->found.statement && walk->lines == 1 && is_import(str_trim(line))) {
        /* People post the last two lines, with no frame above them. */
        read_statement(arena, &walk->found, (struct str){0}, str_trim(line));
    } else if (!walk->found.statement && walk->marked.len && is_prompt(line)) {
        read_statement(arena, &walk->found, (struct str){0}, walk->marked);
    }
    if (!walk->found.statement && walk->found.typed && is_prompt(line) && is_import(str_trim(walk->below)))
        read_statement(arena, &walk->found, (struct str){0}, str_trim(walk->below));
    walk->lines += str_trim(line).len != 0;
    walk->found.building |=
        (!inside.len && str_is(file_name_of(path), "setup")) || str_among(file_name_of(path), "build_meta _in_process");
    walk->marked = path.len ? (struct str){0} : marked_code(line).len ? marked_code(line) : walk->marked;
    if (str_trim(line).len)
        walk->below = line;
}
