/* The scan passes over much of a module, so its text is searched for every way in which it could bind a name. */
#include "binary/cython.h"
#include "python/scan/lacks.h"

enum { STAR_DEPTH_LIMIT = 16, INDEX_LIMIT = 512 /* bytes */ };

/* The next line that can run. */
static size_t next_line(const struct outline *outline, size_t index)
{
    while (index < outline->lines.len) {
        struct str text = line_text(&outline->lines.items[index]);
        if (!str_starts(text, "if ") || !str_ends(text, "TYPE_CHECKING") || str_has(str_drop(text, 3), " "))
            break;
        index = outline_block_end(outline, index);
    }
    return index;
}

#define each_line(line, outline)                                                     \
    for (const struct line *line = (outline)->lines.items + next_line((outline), 0); \
         line < (outline)->lines.items + (outline)->lines.len;                       \
         line = (outline)->lines.items + next_line((outline), (size_t)(line - (outline)->lines.items) + 1))

static bool line_may_bind(const struct line *line, struct str name)
{
    struct lexer lexer = lexer_start(line_text(line));
    lexer_accept(&lexer, "async");
    if (lexer_accept(&lexer, "def") || lexer_accept(&lexer, "class"))
        return str_eq(lexer.token.text, name);
    bool plain_import = lexer_at(&lexer, "import"), any_import = plain_import || lexer_at(&lexer, "from");
    for (struct str before = {0}; lexer.token.kind != TOKEN_END;) {
        struct str word = lexer_take(&lexer).text;
        bool used = lexer_at(&lexer, "(") || (lexer_at(&lexer, ".") && !plain_import) ||
                    (any_import && lexer_at(&lexer, "as")) || str_is(before, ".") || str_is(before, "from");
        if (str_eq(word, name) && !used)
            return true;
        before = word;
    }
    return false;
}

bool source_may_bind(const struct module *module, struct str name)
{
    vec_each (global, module->outline->globals)
        if (str_is(name, *global))
            return true;
    char word[128];
    if (name.len >= sizeof word)
        return true;
    memcpy(word, name.ptr, name.len);
    word[name.len] = '\0';
    if (!module->outline->lines.len)
        return false;
    each_line(line, module->outline) if (text_has(line->text, word) && line_may_bind(line, name)) return true;
    return false;
}

/* Whether the scan has judged the write at that place itself: as a statement, or as a part of `__getattr__`. */
static bool is_followed(const struct outline *outline, size_t offset)
{
    vec_each (line, outline->lines)
        if (line->body ? text_starts(line->text, "def __getattr__") && offset - line->body->offset < line->body->len
                       : line->offset == offset)
            return true;
    return false;
}

/* `after` follows `globals()`, and `before` is all that precedes it. */
static bool only_reads(struct str before, struct lexer after)
{
    static const char *const readers[] = {" in ", "list(", "set(", "sorted(", "tuple(", "dict(", "len(", "*"};
    for (size_t i = 0; i < countof(readers); i++)
        if (str_ends(before, readers[i]))
            return true;
    if (lexer_accept(&after, "."))
        return str_among(after.token.text, "keys get items values copy");
    if (!lexer_accept(&after, "["))
        return false;
    lexer_skip_to(&after, "");
    if (!lexer_accept(&after, "]"))
        return false;
    struct str rest = lexer_rest(&after);
    return !lexer_at(&after, "=") && !(lexer_at(&after, ",") && str_has(str_cut(&rest, '\n'), " = "));
}

static bool writes_globals(struct scan *scan, const struct outline *outline, struct str source)
{
    for (struct str rest = source; (rest = str_find(rest, "globals()")).ptr; rest = str_drop(rest, 1)) {
        size_t offset = (size_t)(rest.ptr - source.ptr);
        struct lexer after = lexer_start(str_drop(rest, strlen("globals()")));
        if (!may_search(scan, source.len))
            return true;
        if (!only_reads(str_take(source, offset), after) && !(lexer_at(&after, "[") && is_followed(outline, offset)))
            return true;
    }
    return false;
}

/* As `sys.modules[__name__]`, other than to put a known object in its place. */
static bool takes_itself(const struct module *module, struct str source)
{
    static const char *const forms[] = {"modules[", "modules.get(", "import_module(", "__import__("};
    for (size_t i = 0; i < countof(forms); i++)
        for (struct str rest = source; (rest = str_after(rest, forms[i])).ptr;) {
            struct lexer lexer = lexer_start(rest);
            struct str first = lexer_take(&lexer).text;
            bool own = str_among(first, "__name__ __package__ __spec__") ||
                       str_is(str_drop(str_take(first, first.len - 1), 1), module->name);
            if (own && !lexer_at(&lexer, "+") &&
                !(module->stand_in.kind && lexer_accept(&lexer, "]") && lexer_at(&lexer, "=")))
                return true;
        }
    return false;
}

static const struct module *home_of(struct value callee)
{
    return callee.kind == VALUE_FUNCTION ? callee.function->module
           : callee.kind == VALUE_CLASS  ? callee.scope->module
                                         : NULL;
}

/* From the opening bracket of a call. */
static bool is_given_name(const struct module *module, struct lexer call)
{
    for (lexer_take(&call); call.token.kind != TOKEN_END && !lexer_at(&call, ")"); lexer_take(&call)) {
        struct str given = str_trim(lexer_skip_to(&call, ","));
        if ((str_ends(given, "__name__") && !str_ends(given, ".__name__")) ||
            (!str_has(given, "(") && source_quotes(given, str_of(module->name))))
            return true;
    }
    return false;
}

/* A function finds its caller's module by the name that it is given, or on the stack. */
static bool hands_itself_over(struct scan *scan, const struct module *module, const struct line *line)
{
    struct lexer lexer = lexer_start(line_text(line));
    bool decorates = lexer_accept(&lexer, "@");
    struct str callee = lexer_take_dotted(&lexer);
    bool bare = !decorates && lexer_at(&lexer, "(");
    bool named = text_has(line->text, "__name__") || source_quotes(line_text(line), str_of(module->name));
    if (!bare && !decorates) {
        lexer_skip_to(&lexer, "=");
        if (!named || !lexer_accept(&lexer, "=") || text_has(line->text, "__getattr__") ||
            (module->stand_in.kind && str_ends(callee, "modules")))
            return false;
        callee = lexer_take_dotted(&lexer);
    }
    if (str_ends(callee, "ogger") || str_has(callee, "warn") || str_among(callee, "delattr print"))
        return false;
    struct value value = resolve_quietly(&module->scope, callee, NULL, NULL);
    const struct module *home = home_of(value);
    if ((bare && named && is_given_name(module, lexer)) || str_ends(callee, "global_enum"))
        return true;
    if (!home || !home->outline || home->in_stdlib)
        return false;
    if (!may_search(scan, outline_source(scan->fs, home->outline).len))
        return true;
    if (value.kind == VALUE_FUNCTION && !named) {
        struct str body = function_source(scan, value.function);
        return str_has(body, "f_globals") || str_has(body, "f_locals") ||
               (str_has(body, "__module__") && source_writes_to_modules(scan, body));
    }
    return named && source_writes_to_modules(scan, outline_source(scan->fs, home->outline));
}

static bool runs_text(const struct line *line)
{
    if (!text_has(line->text, "exec") && !text_has(line->text, "eval(") && !text_has(line->text, "s()"))
        return false;
    struct str before = {0};
    for (struct lexer lexer = lexer_start(line_text(line)); lexer.token.kind != TOKEN_END;) {
        struct str word = lexer_take(&lexer).text;
        if (!str_is(before, ".") && (str_among(word, "exec execfile eval") ||
                                     (str_among(word, "locals vars") && str_starts(lexer_rest(&lexer), "()"))))
            return true;
        before = word;
    }
    return false;
}

static bool has_run_star(const struct module *module, const struct line *line)
{
    vec_each (star, module->stars)
        if (star->line == line)
            return true;
    return false;
}

static bool computes_names(struct scan *scan, const struct module *module)
{
    struct str source = outline_source(scan->fs, module->outline);
    if (writes_globals(scan, module->outline, source) || takes_itself(module, source) || str_has(source, "f_globals") ||
        str_has(source, "__globals__"))
        return true;
    if (!module->outline->lines.len)
        return false;
    each_line(line, module->outline)
    {
        if (line->body)
            continue;
        if (text_starts(line->text, "from ") || text_starts(line->text, "import ")) {
            if (strchr(line->text, '*') && (!may_search(scan, module->stars.len) || !has_run_star(module, line)))
                return true;
        } else if (runs_text(line) || (!line->header && hands_itself_over(scan, module, line))) {
            return true;
        }
    }
    return false;
}

/* A list that is written out in one place. A decorator may still add what it defines. */
static bool all_leaves_out(struct scan *scan, const struct module *module, struct str name)
{
    const struct value *all = scope_get(&module->scope, str_of("__all__"));
    bool complete = all != NULL;
    names listed = all ? value_texts(scan->arena, *all, &complete) : (names){0};
    const struct value *bound = scope_get(&module->scope, name);
    struct str source = outline_source(scan->fs, module->outline);
    return complete && !names_has(&listed, text_copy(scan->arena, name)) &&
           !str_has(str_after(source, "__all__"), "__all__") && !(bound && home_of(*bound) == module);
}

/* Cython spells each name that it binds. Its strings may be packed, and every module's hold `__test__`. */
static bool extension_may_have(struct scan *scan, const struct module *extension, struct str name)
{
    if (!extension->image)
        return true;
    const char *word = text_copy(scan->arena, name);
    struct bytes constants = image_constants(extension->image);
    struct str plain = bytes_str(constants);
    if (!may_search(scan, plain.len) || str_has(plain, word) || !str_has(plain, "cython_runtime") ||
        str_has(plain, "from-import-*"))
        return true;
    struct str strings = str_has(plain, "__test__") ? plain : cython_strings(constants, &scan->unpacked);
    return !str_has(strings, "__test__") || str_has(strings, word);
}

static bool may_make(struct scan *scan, struct module *module, struct str name, struct map *seen, unsigned depth)
{
    if (module->makes_names == TRUTH_UNKNOWN)
        module->makes_names = computes_names(scan, module) ? TRUTH_YES : TRUTH_NO;
    if (module->makes_names == TRUTH_YES || depth == STAR_DEPTH_LIMIT)
        return true;
    vec_each (star, module->stars) {
        struct module *from = star->from ? module_as_read(scan, star->from) : NULL;
        if (from && from->file.kind == MODULE_EXTENSION && !extension_may_have(scan, from, name))
            continue;
        if (!from || from->file.kind != MODULE_SOURCE || !from->outline || from->outline->unreadable)
            return true;
        if (!may_search(scan, outline_source(scan->fs, from->outline).len))
            return true;
        if (!map_add(scan->arena, seen, from->name) || all_leaves_out(scan, from, name))
            continue;
        if (scope_get(&from->scope, name) || source_may_bind(from, name) || from->stand_in.kind ||
            scope_get(&from->scope, str_of("__getattr__")) ||
            (from->file.directories.len && finder_find(scan->python, from->file.directories, name).kind) ||
            may_make(scan, from, name, seen, depth + 1))
            return true;
    }
    return false;
}

bool module_may_make(struct scan *scan, struct module *module, struct str name)
{
    return may_make(scan, module, name, &(struct map){0}, 0);
}

/* Whether it puts into sys.modules anything but itself. */
static bool registers_modules(struct str source)
{
    for (struct str rest = source; (rest = str_after(rest, "modules")).ptr;) {
        if (str_starts(rest, ".setdefault") || str_starts(rest, ".update"))
            return true;
        if (!str_starts(rest, "[") || str_starts(rest, "[__name__]"))
            continue;
        struct lexer lexer = lexer_start(str_take(str_drop(rest, 1), INDEX_LIMIT));
        lexer_skip_to(&lexer, "");
        if (!lexer_accept(&lexer, "]") || lexer_at(&lexer, "="))
            return true;
    }
    return false;
}

bool package_may_make_modules(struct scan *scan, struct module *package, const char *name)
{
    if (package->file.kind != MODULE_SOURCE || !package->outline || package->outline->unreadable)
        return true;
    struct str source = outline_source(scan->fs, package->outline);
    for (struct str rest = source; (rest = str_after(rest, "__path__")).ptr;)
        if (str_among(lexer_start(rest).token.text, "= += . [ :"))
            return true;
    /* An extension may register its submodules under the package's name. */
    vec_each (star, package->stars)
        if (!star->from || (star->from->file.kind != MODULE_SOURCE && package == package->root &&
                            text_ends(star->from->name, package->name)))
            return true;
    if (str_has(source, "declare_namespace"))
        return true;
    if (package->outline->lines.len)
        each_line(line, package->outline) if (!line->header && !text_starts(line->text, "from ") &&
                                              hands_itself_over(scan, package, line)) return true;
    /* It may give another package's modules its own name. */
    bool copies = str_has(source, "(sys.modules)") || str_has(source, "modules.copy()") ||
                  str_has(source, "modules.items()") || str_has(source, "modules.keys()") ||
                  str_has(source, "_packages(") || str_has(source, "iter_modules(");
    return registers_modules(source) &&
           (copies || scope_get(&package->scope, str_of(name)) || source_quotes(source, str_of(name)));
}
