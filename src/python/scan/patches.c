/* Code outside a module may add to it. These searches read many files, so they are made only for a suspicion. */
#include "python/scan/lacks.h"

enum { PACKAGE_FILE_LIMIT = 20000, DEFINITION_LIMIT = 16, DECORATORS_LIMIT = 4096 /* bytes */ };

static struct str line_around(struct str source, const char *place)
{
    struct str before = {source.ptr, (size_t)(place - source.ptr)};
    while (before.len && before.ptr[before.len - 1] != '\n')
        before.len--;
    struct str rest = str_drop(source, before.len);
    return str_cut(&rest, '\n');
}

/* The line takes a module, and writes to it at once or through the name that it gives it. */
static bool line_writes(struct scan *scan, struct str source, struct str line)
{
    static const char *const forms[] = {"setattr(", ".__dict__", "vars("};
    struct lexer lexer = lexer_start(line);
    struct str name = lexer_take_dotted(&lexer);
    bool kept = name.len && (lexer_at(&lexer, "=") || lexer_at(&lexer, ":"));
    for (size_t i = 0; i < countof(forms); i++) {
        const char *use = !kept              ? NULL
                          : *forms[i] == '.' ? text_concat(scan->arena, name, forms[i], str_of(""))
                                             : text_concat(scan->arena, str_of(""), forms[i], name);
        if (str_has(line, forms[i]) || (use && str_has(source, use)))
            return true;
    }
    return false;
}

/* Code mostly looks at a frame's variables only to learn who has called it. */
static bool may_write_to(struct str source, const char *variables)
{
    while ((source = str_after(source, variables)).ptr)
        if (!str_starts(source, ".get(") && !str_starts(source, "['__") && !str_starts(source, "[\"__"))
            return true;
    return false;
}

bool source_writes_to_modules(struct scan *scan, struct str source)
{
    static const char *const takers[] = {"modules[", "modules.get(", "import_module(", "__import__(", "getmodule("};
    if (!may_search(scan, source.len))
        return true;
    if (may_write_to(source, "f_globals") || may_write_to(source, "f_locals"))
        return true;
    for (size_t i = 0; i < countof(takers); i++)
        for (struct str rest = source; (rest = str_find(rest, takers[i])).ptr; rest = str_drop(rest, 1))
            if (!may_search(scan, source.len) || line_writes(scan, source, line_around(source, rest.ptr)))
                return true;
    return false;
}

/* Moves `*at` to the next place where `name` is a whole word. */
static bool next_word(struct str source, const char *name, size_t *at)
{
    size_t len = strlen(name);
    for (struct str rest = str_drop(source, *at + 1); (rest = str_find(rest, name)).ptr; rest = str_drop(rest, 1))
        if (!is_name_char(rest.ptr[-1]) && (rest.len == len || !is_name_char(rest.ptr[len]))) {
            *at = (size_t)(rest.ptr - source.ptr);
            return true;
        }
    return false;
}

static bool is_quote(char c)
{
    return c == '"' || c == '\'';
}

static bool is_quoted(struct str source, size_t at, size_t len)
{
    return at + len < source.len && is_quote(source.ptr[at + len]) && is_quote(source.ptr[at - 1]);
}

bool source_quotes(struct str source, struct str name)
{
    char word[256];
    if (name.len >= sizeof word)
        return true;
    memcpy(word, name.ptr, name.len);
    word[name.len] = '\0';
    for (size_t at = 0; next_word(source, word, &at);)
        if (is_quoted(source, at, name.len))
            return true;
    return false;
}

static bool is_defined(struct str source, size_t at)
{
    return str_ends(str_take(source, at), "def ") || str_ends(str_take(source, at), "class ");
}

static struct str dotted_before(struct str text)
{
    size_t start = text.len;
    while (start && (is_name_char(text.ptr[start - 1]) || text.ptr[start - 1] == '.'))
        start--;
    return str_drop(text, start);
}

/* A module's text, as it is searched for one provider. */
struct reading {
    const struct module *file, *provider;
    struct str source;
    const char *last; /* part of the provider's name */
    bool renames;     /* it imports that `as` something */
    bool hands_on;    /* it takes that from sys.modules, and so may give it to any function */
};

/* A function may import the provider itself, under any name. */
static bool may_stand_for(struct scan *scan, const struct reading *r, struct str receiver)
{
    struct value value = resolve_quietly(&r->file->scope, receiver, NULL, NULL);
    if (value.kind || !receiver.len)
        return value.kind == VALUE_MODULE ? text_eq(value.module->name, r->provider->name) : !value.kind;
    struct str before = str_take(receiver, receiver.len - strlen(r->last));
    if (r->hands_on || (str_ends(receiver, r->last) && (!before.len || str_ends(before, ".") || str_is(before, "_"))))
        return true;
    return r->renames && (!may_search(scan, r->source.len) ||
                          str_has(r->source, text_format(scan->arena, "%s as %.*s", r->last, STR_ARG(receiver))));
}

/* As `setattr(provider, name, …)`, or through its `__dict__`. */
static bool sets_any_name(struct scan *scan, const struct reading *r, const struct suspicion *suspicion)
{
    struct str source = r->source;
    for (struct str rest = source; (rest = str_after(rest, "setattr(")).ptr;) {
        struct lexer lexer = lexer_start(rest);
        struct str receiver = lexer_take_dotted(&lexer);
        if (!receiver.len || !lexer_accept(&lexer, ",") || str_among(receiver, "self cls"))
            continue;
        const char *literal = lexer.token.kind == TOKEN_STRING && !token_is_format_string(lexer.token)
                                  ? token_string(scan->arena, lexer_take(&lexer))
                                  : NULL;
        if ((!literal || !lexer_at(&lexer, ",") || text_eq(literal, suspicion->want->name)) &&
            may_stand_for(scan, r, receiver))
            return true;
    }
    for (struct str rest = source; (rest = str_find(rest, ".__dict__")).ptr; rest = str_drop(rest, 1)) {
        struct str receiver = dotted_before((struct str){source.ptr, (size_t)(rest.ptr - source.ptr)});
        struct str after = str_drop(rest, strlen(".__dict__"));
        bool writes = str_starts(after, ".update") || str_starts(after, ".setdefault") ||
                      (str_starts(after, "[") && str_has(str_cut(&after, '\n'), "] ="));
        if (writes && receiver.len && !str_among(receiver, "self cls") && may_stand_for(scan, r, receiver))
            return true;
    }
    return false;
}

static bool is_decorated(struct str source, size_t at)
{
    struct str before = str_take(source, at);
    /* The statement before it ends at the nearest empty line. */
    while (at - before.len < DECORATORS_LIMIT && before.len && !str_ends(before, "\n\n") &&
           !str_ends(before, "\n\r\n") && !str_ends(before, "\n@"))
        before.len--;
    return str_ends(before, "\n@") || str_starts(source, "@") || at - before.len == DECORATORS_LIMIT;
}

/* Its decorators may export what it defines. */
static bool imports_writer(struct scan *scan, const struct module *file)
{
    vec_each (effect, file->effects) {
        const struct module *used = effect->module ? module_as_read(scan, effect->module) : NULL;
        if (used && used->outline && !used->in_stdlib &&
            source_writes_to_modules(scan, outline_source(scan->fs, used->outline)))
            return true;
    }
    return false;
}

static bool takes_from_modules(struct str source, const char *name)
{
    while ((source = str_after(source, "modules[")).ptr)
        if (str_starts(str_drop(source, 1), name) && is_quoted(source, 1, strlen(name)))
            return true;
    return false;
}

static void search_for_name(struct scan *scan, const struct module *file, struct str source,
                            struct suspicion *suspicion)
{
    const char *name = suspicion->want->name;
    bool in_package = !suspicion->refused && text_eq(file->root->name, suspicion->provider->root->name);
    const char *dot = strrchr(suspicion->provider->name, '.'), *last = dot ? dot + 1 : suspicion->provider->name;
    const struct reading *r =
        &(struct reading){file,
                          suspicion->provider,
                          source,
                          last,
                          str_has(source, text_concat(scan->arena, str_of(last), " as ", str_of(""))),
                          takes_from_modules(source, suspicion->provider->name)};
    suspicion->cleared |= sets_any_name(scan, r, suspicion);
    bool quoted = false, decorated = false;
    for (size_t at = 0, definitions = 0; !suspicion->cleared && next_word(source, name, &at);) {
        struct str after = str_drop(source, at + strlen(name));
        if (source.ptr[at - 1] == '.' &&
            (str_starts(after, " =") || str_starts(after, "=") || str_starts(after, "  ")) &&
            !str_starts(after, " ==") && !str_starts(after, "=="))
            suspicion->cleared = may_stand_for(scan, r, dotted_before(str_take(source, at - 1)));
        quoted |= is_quoted(source, at, strlen(name));
        decorated =
            decorated || (is_defined(source, at) && (++definitions > DEFINITION_LIMIT || is_decorated(source, at)));
    }
    if (in_package && !suspicion->cleared && (quoted || decorated))
        suspicion->cleared = source_writes_to_modules(scan, source) || (decorated && imports_writer(scan, file));
}

static void search_for_module(struct scan *scan, const struct module *file, struct str source,
                              struct suspicion *suspicion)
{
    const char *name = suspicion->want->name, *parent = suspicion->provider->name;
    bool in_package = text_eq(file->root->name, suspicion->provider->root->name);
    if (!str_has(source, "sys.modules") && !str_has(source, "meta_path"))
        return;
    for (size_t at = 0; next_word(source, name, &at);) {
        bool ends_text = at + strlen(name) < source.len && is_quote(source.ptr[at + strlen(name)]);
        if (ends_text && (in_package || str_ends(str_take(source, at - 1), parent)))
            suspicion->cleared = true;
    }
}

/* Native code builds names such as FloatTensor and int8 from their parts. */
static const char *last_word(struct scan *scan, const char *name)
{
    size_t end = strlen(name);
    while (end > 1 && is_digit(name[end - 1]))
        end--;
    size_t start = end - 1;
    while (start && (name[start] < 'A' || name[start] > 'Z'))
        start--;
    return text_copy(scan->arena, (struct str){name + start, end - start});
}

static bool native_code_may_add(struct scan *scan, const struct suspicion *suspicion)
{
    const struct module *provider = suspicion->provider, *root = provider->root;
    const char *name = suspicion->want->name;
    if (suspicion->refused || !root->file.directories.len)
        return false;
    bool module = suspicion->want->kind == WANT_MODULE;
    return scan->hooks.natives_hold(scan->hooks.context, root->file.directories.items[0],
                                    module ? text_concat(scan->arena, str_of(provider->name), ".", str_of(name))
                                           : provider->name,
                                    module             ? NULL
                                    : provider == root ? name
                                                       : last_word(scan, name));
}

/* An extension may add a name to another package, for its own to use. */
static bool asker_may_add(struct scan *scan, const struct suspicion *suspicion)
{
    const struct want *want = suspicion->want;
    names directories = want->asker->root->file.directories;
    return want->kind == WANT_ATTRIBUTE && !suspicion->refused && directories.len &&
           scan->hooks.natives_hold(scan->hooks.context, directories.items[0], suspicion->provider->name, want->name);
}

static bool any_left(suspicion_list suspicions, bool needing_table)
{
    vec_each (suspicion, suspicions)
        if (!suspicion->cleared && (suspicion->needs_table || !needing_table))
            return true;
    return false;
}

void clear_if_patched(struct scan *scan, suspicion_list suspicions)
{
    struct buffer room = {.arena = scan->arena};
    vec_each (suspicion, suspicions)
        suspicion->cleared =
            suspicion->cleared || native_code_may_add(scan, suspicion) || asker_may_add(scan, suspicion);
    for (size_t i = 0; i < scan->modules.len && any_left(suspicions, false); i++) {
        const struct module *file = module_as_read(scan, scan->modules.items[i]);
        if (!file->outline || file->in_stdlib)
            continue;
        struct str source = file->outline->source;
        if (!source.ptr)
            fs_read(scan->fs, file->outline->path, &room, &source);
        vec_each (suspicion, suspicions)
            if (!suspicion->cleared && !may_search(scan, source.len))
                suspicion->cleared = true;
            else if (!suspicion->cleared && suspicion->want->kind == WANT_MODULE)
                search_for_module(scan, file, source, suspicion);
            else if (!suspicion->cleared && file != suspicion->provider)
                search_for_name(scan, file, source, suspicion);
    }
}

/* Tables are written out, or made from a stub file or from what the package's modules define. */
static void search_file(struct str source, bool any_word, suspicion_list suspicions, const struct module *root)
{
    vec_each (suspicion, suspicions) {
        const char *name = suspicion->want->name;
        if (!suspicion->needs_table || suspicion->provider->root != root)
            continue;
        suspicion->cleared |= str_starts(source, name);
        for (size_t at = 0; !suspicion->cleared && next_word(source, name, &at);)
            suspicion->cleared =
                any_word || is_quoted(source, at, strlen(name)) || is_defined(source, at) || source.ptr[at - 1] == '\n';
    }
}

static bool any_left_in(suspicion_list suspicions, const struct module *root)
{
    vec_each (suspicion, suspicions)
        if (!suspicion->cleared && suspicion->needs_table && suspicion->provider->root == root)
            return true;
    return false;
}

/* False if it could not all be read. The names that a package offers are mostly listed near its top. */
static bool search_package(struct scan *scan, suspicion_list suspicions, const struct module *root, struct buffer *room)
{
    names directories = {0};
    size_t count = 0;
    names_extend(scan->arena, &directories, root->file.directories);
    for (size_t i = 0; i < directories.len && any_left_in(suspicions, root); i++) {
        names listing = fs_list(scan->fs, directories.items[i]);
        for (size_t k = 0; k < listing.len && any_left_in(suspicions, root); k++) {
            const char *name = listing.items[k], *path = path_join(scan->arena, directories.items[i], name);
            struct str source;
            if (++count > PACKAGE_FILE_LIMIT)
                return false;
            if (text_ends(name, ".py") || text_ends(name, ".pyi") || text_ends(name, ".json")) {
                if (fs_read(scan->fs, path, room, &source) || !may_search(scan, source.len * suspicions.len / 4))
                    return false;
                search_file(source, text_ends(name, ".pyi"), suspicions, root);
            } else if (!text_eq(name, "__pycache__") && fs_is_directory(scan->fs, path)) {
                vec_push(scan->arena, &directories, path);
            }
        }
    }
    return directories.len;
}

void clear_if_listed(struct scan *scan, suspicion_list suspicions)
{
    struct buffer room = {.arena = scan->arena};
    struct map searched = {0};
    vec_each (suspicion, suspicions) {
        size_t at = 0;
        suspicion->cleared |=
            suspicion->needs_table &&
            next_word(outline_source(scan->fs, suspicion->provider->outline), suspicion->want->name, &at);
    }
    for (size_t i = 0; i < suspicions.len && any_left(suspicions, true); i++) {
        const struct module *root = suspicions.items[i].provider->root;
        if (!any_left_in(suspicions, root) || !map_add(scan->arena, &searched, root->name) ||
            search_package(scan, suspicions, root, &room))
            continue;
        vec_each (suspicion, suspicions)
            suspicion->cleared |= suspicion->needs_table && suspicion->provider->root == root;
    }
}
